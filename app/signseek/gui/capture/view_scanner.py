"""Tracking and recognition of the visible part of a clip, once for each time range."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal

from signseek.gui.capture.clip_tasks import ClipTasks
from signseek.gui.capture.time_view import TimeView
from signseek.gui.core.worker import BackgroundWorker
from signseek_engine.phrases.recogniser import RecognisedSegment
from signseek_engine.phrases.segment_editing import TimeRange
from signseek_engine.timeline.open_clip import OpenClip, TrackedPart
from signseek_engine.timeline.time_ranges import subtract_ranges
from signseek_engine.video.region import WHOLE_FRAME, Region

MAX_SCANNED_VIEW_SECONDS = 40
MIN_SCANNED_GAP_SECONDS = 0.3
CONTEXT_SECONDS = 1.5  # tracked on each side, so that a sign at the edge of the view is whole
SCAN_DELAY_MS = 400  # debounces scrolling


@dataclass(frozen=True)
class ScannedRange:
    """`part` and `segments` extend beyond `time_range` by their context."""

    time_range: TimeRange
    part: TrackedPart
    segments: list[RecognisedSegment]


class ViewScanner(QObject):
    range_scanned = Signal(object)  # a ScannedRange

    def __init__(self, worker: BackgroundWorker, view: TimeView, parent: QObject) -> None:
        super().__init__(parent)
        self.tasks = ClipTasks(worker, self)
        self.scanned_ranges: list[ScannedRange] = []
        self._view = view
        self._clip: OpenClip | None = None
        self._region = WHOLE_FRAME
        self._is_enabled = False
        self._running_range: TimeRange | None = None
        self._delay_timer = QTimer(self, singleShot=True, interval=SCAN_DELAY_MS)
        self._delay_timer.timeout.connect(self._scan_next_gap)
        view.range_changed.connect(self.schedule_scan)
        self.tasks.error_occurred.connect(self.cancel_scan)

    @property
    def is_view_too_long(self) -> bool:
        return self._view.span_seconds > MAX_SCANNED_VIEW_SECONDS

    def set_clip(self, clip: OpenClip | None, region: Region) -> None:
        self.cancel_scan()
        self._clip = clip
        self._region = region
        self.scanned_ranges = []

    def set_enabled(self, *, enabled: bool) -> None:
        self._is_enabled = enabled
        self.cancel_scan()
        self.schedule_scan()

    def schedule_scan(self) -> None:
        if self._is_enabled:
            self._delay_timer.start()

    def cancel_scan(self) -> None:
        """Stop until the view changes."""
        self._delay_timer.stop()
        self._running_range = None
        self.tasks.cancel_tasks()

    def add_scanned_range(self, scanned_range: ScannedRange) -> None:
        self.scanned_ranges.append(scanned_range)
        self.range_scanned.emit(scanned_range)

    def find_scanned_range(self, time_seconds: float) -> ScannedRange | None:
        return next(
            (
                scanned_range
                for scanned_range in self.scanned_ranges
                if scanned_range.time_range[0] <= time_seconds <= scanned_range.time_range[1]
            ),
            None,
        )

    def _scan_next_gap(self) -> None:
        view_start, view_end = self._view.time_range
        running_range = self._running_range
        if running_range and running_range[0] < view_end and view_start < running_range[1]:
            return
        self.cancel_scan()
        gaps = subtract_ranges(
            (view_start, view_end), (scanned.time_range for scanned in self.scanned_ranges)
        )
        gap = next((gap for gap in gaps if gap[1] - gap[0] >= MIN_SCANNED_GAP_SECONDS), None)
        if gap is None or self._clip is None or self.is_view_too_long:
            return

        def finish_scan(part: TrackedPart, segments: list[RecognisedSegment]) -> None:
            self._running_range = None
            self.add_scanned_range(ScannedRange(gap, part, segments))
            self.schedule_scan()

        self._running_range = gap
        self.tasks.submit_tracking(
            self._clip,
            (gap[0] - CONTEXT_SECONDS, gap[1] + CONTEXT_SECONDS),
            self._region,
            lambda part: self.tasks.submit_phrase_recognition(
                part, lambda segments: finish_scan(part, segments)
            ),
        )
