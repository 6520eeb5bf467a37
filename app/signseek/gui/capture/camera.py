"""The camera interface, implemented by the webcam and by a video file that replaces it."""

from enum import Enum

from PySide6.QtCore import QT_TRANSLATE_NOOP, QCoreApplication, QObject, Signal

from signseek.camera_access import BUNDLE_REQUIRED_MESSAGE, PERMISSION_DENIED_MESSAGE
from signseek_engine.errors import SignSeekError


class CameraErrorCode(Enum):
    NOT_FOUND = QT_TRANSLATE_NOOP(
        "CameraErrorCode", "No camera was found. Plug one in, or open a video or try the sample."
    )
    BUSY = QT_TRANSLATE_NOOP(
        "CameraErrorCode",
        "The camera gives no picture. Close any program that is using it, or open a video.",
    )
    PERMISSION_DENIED = PERMISSION_DENIED_MESSAGE
    BUNDLE_REQUIRED = BUNDLE_REQUIRED_MESSAGE
    UNPLUGGED = QT_TRANSLATE_NOOP(
        "CameraErrorCode",
        "The camera was unplugged. Plug it in again, or open a video or try the sample.",
    )

    @property
    def text(self) -> str:
        return QCoreApplication.translate("CameraErrorCode", str(self.value))


class UndecodableFrameError(SignSeekError):
    """One frame has no image, as when an MJPEG frame is truncated."""


class CameraSource(QObject):
    # A timestamp in seconds, and a function that returns the frame's RGB pixels on any thread.
    frame_captured = Signal(float, object)
    error_occurred = Signal(str)  # a message to display
    stream_ended = Signal()  # emitted only by a file source
    devices_changed = Signal()  # the device list or the camera permission changed

    def load_backend(self) -> None:
        """Import slow dependencies. This is the only method called off the GUI thread."""

    def list_devices(self) -> dict[str, str]:
        """Return device names by id, with the system default first."""
        raise NotImplementedError

    def check_permission(self) -> bool | None:
        """Return whether camera access is granted, or None while the request is pending."""
        return True

    def get_denial_reason(self) -> CameraErrorCode:
        """Return why `check_permission` returned False."""
        return CameraErrorCode.PERMISSION_DENIED

    def open_device(self, device_id: str) -> None:
        raise NotImplementedError

    def close_device(self) -> None:
        raise NotImplementedError

    def rewind_stream(self) -> bool:
        """Make the next `open_device` start at the first frame. Return False if unsupported."""
        return False

    def shut_down(self) -> None:
        """Stop any threads of this source. Called after `close_device`."""
