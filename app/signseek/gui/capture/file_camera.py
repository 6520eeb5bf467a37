"""A camera source that plays a video file once, in real time."""

import time
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from signseek.gui.capture.camera import CameraSource
from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.util.filesystem import sanitise_file_name
from signseek_engine.video import Frame, read_frames

# The maximum delay of cancellation while waiting for the timestamp of the next frame.
POLL_INTERVAL_SECONDS = 0.05


class FileCamera(CameraSource):
    _frame_decoded = Signal(object, object)

    def __init__(self, path: Path, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._path = path
        self._worker = BackgroundWorker(self)
        self._playback_task: BackgroundTask | None = None
        self._has_ended = False
        self._frame_decoded.connect(self._forward_frame)

    def list_devices(self) -> dict[str, str]:
        return {"file": sanitise_file_name(self._path.name)}

    def open_device(self, device_id: str) -> None:
        if self._has_ended:
            self.stream_ended.emit()
        else:
            self._playback_task = self._worker.submit_task(
                self._play_video, self._on_playback_finished, self.error_occurred.emit
            )

    def close_device(self) -> None:
        if self._playback_task:
            self._playback_task.cancel()

    def rewind_stream(self) -> bool:
        self._has_ended = False
        return True

    def shut_down(self) -> None:
        self._worker.cancel_and_stop()

    def _play_video(self, task: BackgroundTask) -> None:
        start_time = None
        for frame in read_frames(self._path, FEATURE_FPS):
            start_time = start_time or time.monotonic()
            while (
                not task.is_cancelled
                and (remaining_seconds := start_time + frame.time - time.monotonic()) > 0
            ):
                time.sleep(min(remaining_seconds, POLL_INTERVAL_SECONDS))
            if task.is_cancelled:
                return
            self._frame_decoded.emit(task, frame)

    def _forward_frame(self, task: BackgroundTask, frame: Frame) -> None:
        if not task.is_cancelled:
            self.frame_captured.emit(frame.time, lambda: frame.pixels)

    def _on_playback_finished(self, _: None) -> None:
        self._has_ended = True
        self.stream_ended.emit()
