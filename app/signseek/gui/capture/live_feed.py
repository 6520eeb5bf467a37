"""The pipeline that passes camera frames to a `LiveSession` on a worker and emits the results."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from signseek.gui.capture.camera import UndecodableFrameError
from signseek.gui.core.services import ignore_result
from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek_engine.clips.clip import FULL_RATE_FPS
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.live.session import CapturedSegment, FrameResult, LiveSession
from signseek_engine.util.arrays import ImageArray
from signseek_engine.video import Frame, FrameRateLimiter

MAX_CONSECUTIVE_UNDECODABLE_FRAMES = 2 * FEATURE_FPS  # two seconds


class LiveTrackingPipeline(QObject):
    """Tracks one frame at a time and keeps only the newest pending frame, to bound latency."""

    frame_tracked = Signal(object)  # a FrameResult
    sign_ended = Signal()
    segment_captured = Signal(object)  # a CapturedSegment, which may hold several signs
    attempt_captured = Signal(object, bool)
    attempt_rejected = Signal(str)  # why a manual recording contains no sign
    error_occurred = Signal(str)

    def __init__(self, worker: BackgroundWorker, parent: QObject) -> None:
        super().__init__(parent)
        self.is_hands_free = True
        self.reads_spelling = False  # in each attempt
        self.is_full_rate = False
        self._worker = worker
        self._session: LiveSession  # accessed only on the worker's thread
        self._undecodable_frame_count = 0  # consecutive; also only on the worker's thread
        self._rate_limiter: FrameRateLimiter | None = None
        # Holds more than one task only immediately after `finish_recording`.
        self._tracking_tasks: deque[BackgroundTask] = deque()
        self._pending_frame: tuple[float, Callable[[], ImageArray]] | None = None

    def start_session(self) -> None:
        def create_session(_: BackgroundTask) -> None:
            self._session = LiveSession()
            self._undecodable_frame_count = 0

        self.abort_session()
        self._rate_limiter = self._create_rate_limiter()
        self._worker.submit_task(create_session, ignore_result, self.error_occurred.emit)

    def abort_session(self) -> None:
        """Discard the sign in progress, and ignore frames until `start_session`."""
        while self._tracking_tasks:
            self._tracking_tasks.pop().cancel()
        self._rate_limiter = self._pending_frame = None

    def set_full_rate(self, *, full_rate: bool) -> None:
        self.is_full_rate = full_rate
        if self._rate_limiter:
            self._rate_limiter = self._create_rate_limiter()

    def submit_frame(self, time_seconds: float, get_pixels: Callable[[], ImageArray]) -> None:
        if self._rate_limiter and self._rate_limiter.accept_frame(time_seconds):
            self._pending_frame = time_seconds, get_pixels
            if not self._tracking_tasks:
                self._track_pending_frame()

    def start_recording(self) -> None:
        self._worker.submit_task(
            lambda _: self._session.start_recording(), ignore_result, self.error_occurred.emit
        )

    def finish_recording(self, *, emit_attempt: bool = True) -> None:
        """End the sign in progress, after tracking any pending frame."""
        self._track_pending_frame()
        on_stopped = self._build_attempt if emit_attempt else ignore_result
        self._worker.submit_task(
            lambda _: self._session.stop_recording(), on_stopped, self.error_occurred.emit
        )

    def _create_rate_limiter(self) -> FrameRateLimiter:
        return FrameRateLimiter(FULL_RATE_FPS if self.is_full_rate else FEATURE_FPS)

    def _track_pending_frame(self) -> None:
        if self._pending_frame is None:
            return
        time_seconds, get_pixels = self._pending_frame
        self._pending_frame = None
        hands_free = self.is_hands_free
        task = self._worker.submit_task(
            lambda _: self._track_frame(time_seconds, get_pixels, hands_free=hands_free),
            self._on_frame_tracked,
            self.error_occurred.emit,
        )
        self._tracking_tasks.append(task)

    def _track_frame(
        self, time_seconds: float, get_pixels: Callable[[], ImageArray], *, hands_free: bool
    ) -> FrameResult | None:
        """Return None for an undecodable frame, unless the camera delivers no other kind."""
        try:
            pixels = get_pixels()
        except UndecodableFrameError:
            self._undecodable_frame_count += 1
            if self._undecodable_frame_count > MAX_CONSECUTIVE_UNDECODABLE_FRAMES:
                raise
            return None
        self._undecodable_frame_count = 0
        return self._session.process_frame(
            Frame(time_seconds, pixels),
            hands_free=hands_free,
            dense_inference=self.is_full_rate,
            reads_spelling=self.reads_spelling,
        )

    def _on_frame_tracked(self, frame_result: FrameResult | None) -> None:
        self._tracking_tasks.popleft()
        if frame_result:
            # Submit this before the next frame, because the user is waiting for the result.
            self._build_attempt(frame_result.captured_segment)
        if not self._tracking_tasks:
            self._track_pending_frame()
        if frame_result:
            self.frame_tracked.emit(frame_result)

    def _build_attempt(self, segment: CapturedSegment | None) -> None:
        if segment is None:
            return
        self.sign_ended.emit()
        self.segment_captured.emit(segment)
        self._worker.submit_task(
            lambda _: segment.to_attempt(reads_spelling=self.reads_spelling),
            lambda attempt: self.attempt_captured.emit(attempt, segment.is_manual),
            self.attempt_rejected.emit if segment.is_manual else ignore_result,
        )
