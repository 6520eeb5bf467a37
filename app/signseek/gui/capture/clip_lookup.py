"""The lookups in an open clip: of a marked range, of a phrase, and of the sign just seen."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from signseek.gui.capture.clip_tasks import ClipTasks
from signseek.gui.capture.view_scanner import CONTEXT_SECONDS, ScannedRange, ViewScanner
from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek_engine.clips.attempt import Attempt
from signseek_engine.errors import NoSignError
from signseek_engine.phrases.recogniser import PhraseRecogniser, RecognisedSegment
from signseek_engine.phrases.segment_editing import TimeRange
from signseek_engine.timeline.last_sign import find_last_sign
from signseek_engine.timeline.open_clip import OpenClip, TrackedPart
from signseek_engine.video.region import WHOLE_FRAME, Region

LOOK_BACK_SECONDS = 5  # before the playhead, in which the sign just seen is sought


class ClipLookup(QObject):
    """Each lookup cancels the previous one, and suspends `scanner` until it has ended."""

    range_looked_up = Signal(object)  # the Attempt of a marked range
    last_sign_found = Signal(object)  # an Attempt
    clip_recognised = Signal(object)  # the RecognisedSegment list of a whole clip

    def __init__(self, worker: BackgroundWorker, scanner: ViewScanner, parent: QObject) -> None:
        super().__init__(parent)
        self.tasks = ClipTasks(worker, self)
        self._scanner = scanner
        self._clip: OpenClip | None = None
        self._region = WHOLE_FRAME
        self._latest_part: TrackedPart | None = None
        for signal in (self.range_looked_up, self.last_sign_found, self.tasks.error_occurred):
            signal.connect(scanner.schedule_scan)

    def set_clip(self, clip: OpenClip | None, region: Region = WHOLE_FRAME) -> None:
        self.tasks.cancel_tasks()
        self._scanner.set_clip(clip, region)
        self._clip = clip
        self._region = region
        self._latest_part = None

    def cancel_lookup(self) -> None:
        self._scanner.cancel_scan()
        self.tasks.cancel_tasks()

    def find_part(self, time_seconds: float) -> TrackedPart | None:
        part = self._latest_part
        if part and part.start_seconds <= time_seconds <= part.end_seconds:
            return part
        scanned_range = self._scanner.find_scanned_range(time_seconds)
        return scanned_range.part if scanned_range else None

    def look_up_range(self, time_range: TimeRange) -> None:
        self._track_range(time_range, self._extract_attempt)

    def look_up_clip(self) -> None:
        """Look the whole clip up as one sign, and then recognise it as a phrase."""

        def extract_and_recognise(part: TrackedPart) -> None:
            self._extract_attempt(part)
            self._recognise_clip(part)

        self._track_clip(extract_and_recognise)

    def recognise_clip(self, *, then_look_up_last_sign: bool) -> None:
        """Recognise the whole clip as a phrase."""
        on_recognised = self._find_last_sign if then_look_up_last_sign else None
        self._track_clip(lambda part: self._recognise_clip(part, on_recognised))

    def look_up_last_sign(self, time_seconds: float) -> None:
        """Look up the last sign that starts before `time_seconds`."""

        def recognise_part(part: TrackedPart) -> None:
            self.tasks.submit_phrase_recognition(
                part, lambda segments: self._find_last_sign(part, segments, time_seconds)
            )

        if scanned := self._scanner.find_scanned_range(time_seconds):
            self.cancel_lookup()
            self._find_last_sign(scanned.part, scanned.segments, time_seconds)
        else:
            time_range = time_seconds - LOOK_BACK_SECONDS, time_seconds + CONTEXT_SECONDS
            self._track_range(time_range, recognise_part)

    def _track_clip(self, on_tracked: Callable[[TrackedPart], object]) -> None:
        assert self._clip is not None
        self._track_range((0, self._clip.duration_seconds), on_tracked)

    def _track_range(
        self, time_range: TimeRange, on_tracked: Callable[[TrackedPart], object]
    ) -> None:
        def store_part(part: TrackedPart) -> None:
            self._latest_part = part
            on_tracked(part)

        assert self._clip is not None
        self.cancel_lookup()
        self.tasks.submit_tracking(self._clip, time_range, self._region, store_part)

    def _extract_attempt(self, part: TrackedPart) -> None:
        self.tasks.submit_task(lambda _: part.extract_attempt(), self.range_looked_up.emit)

    def _recognise_clip(
        self,
        part: TrackedPart,
        on_recognised: Callable[[TrackedPart, list[RecognisedSegment]], object] | None = None,
    ) -> None:
        def add_segments(segments: list[RecognisedSegment]) -> None:
            self._scanner.cancel_scan()
            time_range = 0, part.clip.duration_seconds
            self._scanner.add_scanned_range(ScannedRange(time_range, part, segments))
            self.clip_recognised.emit(segments)
            if on_recognised:
                on_recognised(part, segments)

        self.tasks.submit_phrase_recognition(part, add_segments)

    def _find_last_sign(
        self,
        part: TrackedPart,
        segments: list[RecognisedSegment],
        time_seconds: float | None = None,
    ) -> None:
        # The engine's messages advise the person at the camera.
        message = self.tr("No sign was found there. If the signer is small, drag a box round them.")

        def create_attempt(recogniser: PhraseRecogniser, _: BackgroundTask) -> Attempt:
            try:
                sign = find_last_sign(part.track, segments, recogniser.searcher, time_seconds)
                return part.create_attempt(sign)
            except NoSignError as error:
                raise NoSignError(message) from error

        self.tasks.submit_recognition(create_attempt, self.last_sign_found.emit)
