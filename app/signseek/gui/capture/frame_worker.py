"""A thread that holds one video open, and reads frames from it on request."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from signseek.gui.core.services import ignore_result
from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek_engine.video import Frame
from signseek_engine.video.seekable_reader import SeekableReader


class FrameWorker(QObject):
    """Runs one read at a time. While `is_busy`, callers keep only their newest request."""

    error_occurred = Signal(str)

    def __init__(self, parent: QObject, max_side_pixels: int, cache_bytes: int = 0) -> None:
        super().__init__(parent)
        self._reader_options = max_side_pixels, cache_bytes
        self._worker = BackgroundWorker(self)
        self._reader: SeekableReader | None = None  # accessed only on the worker's thread
        self._task: BackgroundTask | None = None
        self.video: Path | bytes | None = None

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def set_video(self, video: Path | bytes | None) -> None:
        if self._task:
            self._task.cancel()
        if self.video is not None:
            self._worker.submit_task(lambda _: self._close_reader(), ignore_result, ignore_result)
        self._task = None
        self.video = video

    def read_frame(
        self,
        on_success: Callable[[Frame], object],
        time_seconds: float,
        frame_offset: int = 0,
        max_lead_seconds: float = 0,
    ) -> None:
        """Call `on_success` with the result of `SeekableReader.read_frame`."""
        video = self.video
        assert video is not None

        def read_from_video(task: BackgroundTask) -> Frame:
            self._reader = self._reader or SeekableReader(video, *self._reader_options)
            return self._reader.read_frame(
                time_seconds, frame_offset, max_lead_seconds, task.cancellation_token
            )

        def deliver_frame(frame: Frame) -> None:
            self._task = None
            on_success(frame)

        def report_error(message: str) -> None:
            self._task = None
            self.error_occurred.emit(message)

        self._task = self._worker.submit_task(read_from_video, deliver_frame, report_error)

    def shut_down(self) -> None:
        self._worker.cancel_and_stop()
        self._close_reader()

    def _close_reader(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None
