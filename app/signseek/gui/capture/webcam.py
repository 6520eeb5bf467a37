"""Webcam access through QtMultimedia, which is imported lazily because it is slow to load."""

import importlib
import time
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QCameraPermission, QCoreApplication, QObject, Qt
from PySide6.QtGui import QImage

from signseek.gui.capture.camera import CameraErrorCode, CameraSource, UndecodableFrameError
from signseek_engine.errors import SignSeekError
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.util.arrays import ImageArray
from signseek_engine.video import MAX_FRAME_SIDE_PIXELS

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QCameraDevice, QCameraFormat, QMediaDevices, QVideoFrame


class Webcam(CameraSource):
    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._capture_session: QObject | None = None
        self._has_requested_permission = self._is_request_answered = False

    def load_backend(self) -> None:
        try:
            importlib.import_module("PySide6.QtMultimedia")
        except ImportError as error:
            raise SignSeekError(
                f"The camera cannot be used ({error}). Install that library, or open a video."
            ) from error

    def list_devices(self) -> dict[str, str]:
        return {
            device_id: device.description()
            for device_id, device in self._get_video_inputs().items()
        }

    def check_permission(self) -> bool | None:
        status = _get_application().checkPermission(QCameraPermission())
        if status is not Qt.PermissionStatus.Undetermined:
            return status is Qt.PermissionStatus.Granted
        if not self._has_requested_permission:
            self._has_requested_permission = True
            _get_application().requestPermission(
                QCameraPermission(), self, self._on_permission_result
            )
            return None  # `devices_changed` reports the result, possibly before this returns
        return False if self._is_request_answered else None

    def get_denial_reason(self) -> CameraErrorCode:
        """Return PERMISSION_DENIED, or BUNDLE_REQUIRED if the user was never prompted.

        The status stays Undetermined if Qt denies the request without a prompt.
        """
        status = _get_application().checkPermission(QCameraPermission())
        return (
            CameraErrorCode.PERMISSION_DENIED
            if status is Qt.PermissionStatus.Denied
            else CameraErrorCode.BUNDLE_REQUIRED
        )

    def open_device(self, device_id: str) -> None:
        from PySide6.QtMultimedia import QCamera, QMediaCaptureSession, QVideoSink

        if (device := self._get_video_inputs().get(device_id)) is None:
            self.error_occurred.emit(CameraErrorCode.UNPLUGGED.text)
            return
        self._capture_session = session = QMediaCaptureSession(self)
        camera = QCamera(device, session)
        sink = QVideoSink(session)
        if formats := device.videoFormats():
            camera.setCameraFormat(min(formats, key=_get_format_sort_key))
        session.setCamera(camera)
        session.setVideoSink(sink)
        sink.videoFrameChanged.connect(self._forward_frame)
        camera.errorOccurred.connect(self._on_camera_error, Qt.ConnectionType.QueuedConnection)
        camera.start()

    def close_device(self) -> None:
        from PySide6.QtMultimedia import QCamera

        if self._capture_session is not None:
            for camera in self._capture_session.findChildren(QCamera):
                camera.stop()
            self._capture_session.deleteLater()
            self._capture_session = None

    @cached_property
    def _media_devices(self) -> QMediaDevices:
        from PySide6.QtMultimedia import QMediaDevices

        media_devices = QMediaDevices(self)
        media_devices.videoInputsChanged.connect(self.devices_changed)
        return media_devices

    def _get_video_inputs(self) -> dict[str, QCameraDevice]:
        devices = sorted(
            self._media_devices.videoInputs(), key=lambda device: not device.isDefault()
        )
        return {bytes(device.id().data()).hex(): device for device in devices}

    def _on_permission_result(self, _permission: object = None) -> None:
        self._is_request_answered = True
        self.devices_changed.emit()

    def _on_camera_error(self) -> None:
        self.error_occurred.emit(CameraErrorCode.BUSY.text)

    def _forward_frame(self, frame: QVideoFrame) -> None:
        if frame.isValid():
            # `frame` is valid only during this call. The copy is shallow and shares its pixels.
            self.frame_captured.emit(
                time.monotonic(), partial(convert_frame_to_rgb, type(frame)(frame))
            )


def _get_application() -> QCoreApplication:
    application = QCoreApplication.instance()
    assert application is not None
    return application


def _get_format_sort_key(camera_format: QCameraFormat) -> tuple[bool, bool, int, float]:
    """Return a sort key under which the preferred format is the smallest.

    The criteria are a rate of at least `FEATURE_FPS`, then landscape, then a longer side nearest to
    `MAX_FRAME_SIDE_PIXELS`, then a rate nearest to 30 fps. A portrait or square format crops the
    sides of the signing space.
    """
    frame_rate = camera_format.maxFrameRate()
    width = camera_format.resolution().width()
    height = camera_format.resolution().height()
    size_difference = abs(max(width, height) - MAX_FRAME_SIDE_PIXELS)
    return frame_rate < FEATURE_FPS, width <= height, size_difference, abs(frame_rate - 30)


def convert_frame_to_rgb(frame: QVideoFrame) -> ImageArray:
    """Return uint8 RGB of shape (height, width, 3), at most `MAX_FRAME_SIDE_PIXELS` a side."""
    image = frame.toImage()
    if image.isNull():
        raise UndecodableFrameError("The camera's picture cannot be read. Choose another camera.")
    if max(image.width(), image.height()) > MAX_FRAME_SIDE_PIXELS:
        image = image.scaled(
            MAX_FRAME_SIDE_PIXELS,
            MAX_FRAME_SIDE_PIXELS,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
    image = image.convertToFormat(QImage.Format.Format_RGB888)
    rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)
    return rows[:, : 3 * image.width()].reshape(image.height(), -1, 3).copy()
