"""Camera lifecycle: device selection, failure detection and retries."""

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from signseek.camera_access import append_privacy_hint
from signseek.gui.capture.camera import CameraErrorCode, CameraSource
from signseek.gui.core.settings import CAMERA_DEVICE_ID

RETRY_INTERVAL_MS = 2000  # no signal reports that another process released the camera
FRAME_TIMEOUT_MS = 6000  # a busy camera may report no error; a slow one starts within this time


class CameraController(QObject):
    stream_started = Signal()  # subsequent frames belong to a new stream
    stream_closed = Signal()
    state_changed = Signal()  # `device_names`, `active_device_id` or `error_message` changed

    def __init__(self, camera: CameraSource, settings: QSettings, parent: QObject) -> None:
        super().__init__(parent)
        self._camera = camera
        self._settings = settings
        self.device_names: dict[str, str] = {}
        self.active_device_id: str | None = None  # None while no device is open
        self.error_message = ""
        self._is_enabled = self._has_received_frame = False
        self._retry_timer = QTimer(self, singleShot=True, interval=RETRY_INTERVAL_MS)
        self._retry_timer.timeout.connect(self._update_camera_state)
        self._frame_timeout_timer = QTimer(self, singleShot=True, interval=FRAME_TIMEOUT_MS)
        self._frame_timeout_timer.timeout.connect(
            lambda: self.handle_error(CameraErrorCode.BUSY.text)
        )
        camera.devices_changed.connect(self._update_camera_state)
        camera.error_occurred.connect(self.handle_error)
        camera.frame_captured.connect(self._on_frame_captured)
        camera.stream_ended.connect(self._frame_timeout_timer.stop)

    def set_enabled(self, *, enabled: bool) -> None:
        self._is_enabled = enabled
        self._update_camera_state()

    def select_device(self, device_id: str) -> None:
        CAMERA_DEVICE_ID.write_value(self._settings, device_id)
        self._update_camera_state()

    def restart_camera(self) -> None:
        self._close_camera()
        self._update_camera_state()

    def handle_error(self, message: str) -> None:
        """Close the camera, publish `message` and schedule a retry."""
        self._close_camera()
        self.error_message = message
        self._retry_timer.start()
        self.state_changed.emit()

    def clear_error(self) -> None:
        """Clear the error after a frame is tracked.

        `frame_captured` is not sufficient, because it is also emitted for undecodable frames.
        """
        if self.error_message:
            self.error_message = ""
            self.state_changed.emit()

    def _update_camera_state(self) -> None:
        if not self._is_enabled:
            self._retry_timer.stop()
            self._close_camera()
            return
        self.device_names = self._camera.list_devices()
        is_permitted = self._camera.check_permission() if self.device_names else True
        preferred_id = CAMERA_DEVICE_ID.read_value(self._settings)
        device_id = next(
            (
                candidate_id
                for candidate_id in (preferred_id, self.active_device_id, *self.device_names)
                if candidate_id in self.device_names
            ),
            None,
        )
        if device_id is None:
            error_code = (
                CameraErrorCode.UNPLUGGED if self._has_received_frame else CameraErrorCode.NOT_FOUND
            )
            self.handle_error(append_privacy_hint(error_code.text))
        elif is_permitted is False:
            self.handle_error(self._camera.get_denial_reason().text)
        elif is_permitted and device_id != self.active_device_id:
            self._close_camera()
            self.active_device_id = device_id
            self._frame_timeout_timer.start()
            self.stream_started.emit()
            self._camera.open_device(device_id)
        self.state_changed.emit()

    def _close_camera(self) -> None:
        self._frame_timeout_timer.stop()
        if self.active_device_id is not None:
            self.active_device_id = None
            self._camera.close_device()
            self.stream_closed.emit()

    def _on_frame_captured(self) -> None:
        if self.active_device_id is None:
            return
        self._has_received_frame = True
        self._frame_timeout_timer.start()
