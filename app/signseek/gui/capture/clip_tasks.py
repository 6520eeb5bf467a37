"""A group of tracking and recognition tasks that are cancelled together."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from signseek.gui.core.services import WindowServices
from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek_engine.clips.clip import get_sign_network
from signseek_engine.errors import NoSignError
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.recogniser import PhraseRecogniser, RecognisedSegment
from signseek_engine.phrases.segment_editing import TimeRange
from signseek_engine.phrases.spelled_segments import insert_spelled_segments
from signseek_engine.search.searcher import Searcher
from signseek_engine.timeline.open_clip import OpenClip, TrackedPart
from signseek_engine.video.region import Region


class ClipTasks(QObject):
    """Recognition runs only after `services` has been set."""

    tracking_progressed = Signal(int)  # a percentage
    tracking_ended = Signal()  # for any reason
    error_occurred = Signal(str)

    def __init__(self, worker: BackgroundWorker, parent: QObject) -> None:
        super().__init__(parent)
        self.services: WindowServices | None = None
        self._worker = worker
        self._tasks: list[BackgroundTask] = []

    def cancel_tasks(self) -> None:
        while self._tasks:
            self._tasks.pop().cancel()
        self.tracking_ended.emit()

    def submit_task[Result](
        self, operation: Callable[[BackgroundTask], Result], on_success: Callable[[Result], object]
    ) -> None:
        self._tasks.append(
            self._worker.submit_task(operation, on_success, self.error_occurred.emit)
        )

    def submit_tracking(
        self,
        clip: OpenClip,
        time_range: TimeRange,
        region: Region,
        on_success: Callable[[TrackedPart], object],
    ) -> None:
        start, end = max(time_range[0], 0), min(time_range[1], clip.duration_seconds)

        lexicon = self.services.lexicon if self.services else None

        def track_part(task: BackgroundTask) -> TrackedPart:
            part = clip.track_part(start, end, region, task.cancellation_token)
            is_asl = lexicon is not None and lexicon.is_asl
            return part.add_spelled_words(task.cancellation_token) if is_asl else part

        def report_progress(time_seconds: int, _: int) -> None:
            percentage = round(100 * (time_seconds - start) / max(end - start, 1))
            self.tracking_progressed.emit(min(max(percentage, 0), 100))

        def deliver_part(part: TrackedPart) -> None:
            self.tracking_ended.emit()
            on_success(part)

        def report_error(message: str) -> None:
            self.tracking_ended.emit()
            self.error_occurred.emit(message)

        self.tracking_progressed.emit(0)
        self._tasks.append(
            self._worker.submit_task(track_part, deliver_part, report_error, report_progress)
        )

    def submit_phrase_recognition(
        self, part: TrackedPart, on_success: Callable[[list[RecognisedSegment]], object]
    ) -> None:
        """Recognise every sign of `part`. The list is empty if nobody signs."""

        def recognise_signs(
            recogniser: PhraseRecogniser, task: BackgroundTask
        ) -> list[RecognisedSegment]:
            try:
                phrase_clip = PhraseClip.from_track(part.track)
                segments = recogniser.recognise_signs(phrase_clip, task.cancellation_token)
                return insert_spelled_segments(
                    segments, part.spelled_words, recogniser, phrase_clip
                )
            except NoSignError:
                return []

        self.submit_recognition(recognise_signs, on_success)

    def submit_recognition[Result](
        self,
        operation: Callable[[PhraseRecogniser, BackgroundTask], Result],
        on_success: Callable[[Result], object],
    ) -> None:
        """Get the searcher from the search thread, and run `operation` on this group's worker.

        Recognition of a long clip is slow, and would otherwise block searches.
        """

        def submit_operation(searcher: Searcher) -> None:
            self.submit_task(
                lambda task: operation(PhraseRecogniser(searcher, get_sign_network()), task),
                on_success,
            )

        if self.services:
            self._tasks.append(
                self.services.submit_search(lambda service: service.searcher, submit_operation)
            )
