"""Capture of a screen or a window into a replay buffer. Nothing is tracked or written to disk."""

import sys
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QImage, QScreen

from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek_engine.clips.clip import downscale_image
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.util.arrays import ImageArray
from signseek_engine.video.region import WHOLE_FRAME, Region
from signseek_engine.video.replay_buffer import JpegFrame, ReplayBuffer

if TYPE_CHECKING:  # QtMultimedia is slow to load
    from PySide6.QtMultimedia import QCapturableWindow, QScreenCapture, QVideoFrame, QWindowCapture

MAX_CAPTURE_SIDE_PIXELS = 1920  # an interpreter in a corner stays large enough to track
PREVIEW_SIDE_PIXELS = 960
EXPIRY_INTERVAL_MS = 500  # some platforms send no frames while the picture is unchanged
FIRST_FRAME_TIMEOUT_MS = 60_000  # allows for the desktop's own permission dialog


@dataclass(frozen=True)
class CaptureSource:
    name: str  # shown during the capture
    list_text: str  # shown in the list of sources
    target: QScreen | QCapturableWindow


def list_capture_sources() -> list[CaptureSource]:
    """Return the titled windows of other programs, then the screens."""
    from PySide6.QtMultimedia import QWindowCapture

    if _is_wayland():  # the compositor shows its own chooser, and ignores the screen that is set
        name = QCoreApplication.translate("ScreenCapture", "The window or screen that you chose")
        list_text = QCoreApplication.translate(
            "ScreenCapture", "A window or screen that you choose next"
        )
        return [CaptureSource(name, list_text, QGuiApplication.primaryScreen())]
    excluded_titles = {"", *(window.title() for window in QGuiApplication.topLevelWindows())}
    screen_name = QCoreApplication.translate("ScreenCapture", "Screen {number}")
    screen_text = QCoreApplication.translate("ScreenCapture", "Screen {number}, or a region of it")
    return [
        *(
            CaptureSource(window.description(), window.description(), window)
            for window in QWindowCapture.capturableWindows()
            if window.description() not in excluded_titles
        ),
        *(
            CaptureSource(
                screen_name.format(number=number), screen_text.format(number=number), screen
            )
            for number, screen in enumerate(QGuiApplication.screens(), 1)
        ),
    ]


def get_platform_advice() -> str:
    """Return the likely remedy for a capture that fails on this platform."""
    if sys.platform == "darwin":
        return QCoreApplication.translate(
            "ScreenCapture",
            "Allow SignSeek in System Settings > Privacy & Security > Screen Recording, "
            "then start it again.",
        )
    if _is_wayland():
        return QCoreApplication.translate(
            "ScreenCapture",
            "Allow sharing when the desktop asks. Wayland needs PipeWire and xdg-desktop-portal.",
        )
    return QCoreApplication.translate(
        "ScreenCapture", "Keep the window open and on the screen, or capture the whole screen."
    )


class ScreenCapture(QObject):
    """Encodes one frame at a time and keeps only the newest pending frame, to bound memory."""

    state_changed = Signal()  # `source` changed
    region_changed = Signal()
    preview_ready = Signal(object)  # RGB pixels of the whole source, while `is_preview_enabled`
    error_occurred = Signal(str)  # the capture has stopped

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.source: CaptureSource | None = None
        self.buffer = ReplayBuffer()
        self.is_preview_enabled = False
        self.region = WHOLE_FRAME
        self._worker = BackgroundWorker(self)
        self._capture: QScreenCapture | QWindowCapture | None = None
        self._encoding_task: BackgroundTask | None = None
        self._pending_frame: tuple[float, QVideoFrame] | None = None
        self._expiry_timer = QTimer(self, interval=EXPIRY_INTERVAL_MS)
        self._expiry_timer.timeout.connect(
            lambda: self.buffer.discard_expired_frames(time.monotonic())
        )
        self._first_frame_timer = QTimer(self, singleShot=True, interval=FIRST_FRAME_TIMEOUT_MS)
        self._first_frame_timer.timeout.connect(
            lambda: self._abort_capture(self.tr("no picture arrived"))
        )

    def start_capture(self, source: CaptureSource) -> None:
        from PySide6.QtMultimedia import (
            QMediaCaptureSession,
            QScreenCapture,
            QVideoSink,
            QWindowCapture,
        )

        self.stop_capture()
        session = QMediaCaptureSession(self)
        capture: QScreenCapture | QWindowCapture
        if isinstance(source.target, QScreen):
            capture = QScreenCapture(session, screen=source.target)
            session.setScreenCapture(capture)
        else:
            capture = QWindowCapture(session)
            capture.setWindow(source.target)
            session.setWindowCapture(capture)
        capture.setMaximumFrameRate(FEATURE_FPS)
        sink = QVideoSink(session)
        session.setVideoSink(sink)
        sink.videoFrameChanged.connect(self._on_frame_captured)
        capture.errorChanged.connect(self._on_capture_error, Qt.ConnectionType.QueuedConnection)
        self._capture = capture
        self.source = source
        self._expiry_timer.start()
        self._first_frame_timer.start()
        self.state_changed.emit()
        capture.start()
        if not capture.isActive():
            self._abort_capture(
                capture.errorString() or self.tr("this desktop does not support it")
            )

    def stop_capture(self) -> None:
        """Stop capturing, and drop every frame."""
        if (capture := self._capture) is None:
            return
        self._capture = self.source = None
        capture.stop()
        capture.captureSession().deleteLater()
        self._expiry_timer.stop()
        self._first_frame_timer.stop()
        self.set_region(WHOLE_FRAME)
        self.state_changed.emit()

    def set_region(self, region: Region) -> None:
        """Keep only `region` of later frames, and drop the earlier ones."""
        if self._encoding_task:
            self._encoding_task.cancel()
        self._encoding_task = self._pending_frame = None
        self.region = region
        self.buffer.clear_frames()
        self.region_changed.emit()

    def shut_down(self) -> None:
        self.stop_capture()
        self._worker.cancel_and_stop()

    def _on_capture_error(self) -> None:
        if self._capture and self._capture.errorString():
            self._abort_capture(self._capture.errorString())

    def _abort_capture(self, reason: str) -> None:
        self.stop_capture()
        message = self.tr("The screen is not being captured ({reason}). {advice}")
        self.error_occurred.emit(message.format(reason=reason, advice=get_platform_advice()))

    def _on_frame_captured(self, frame: QVideoFrame) -> None:
        if self._capture and frame.isValid():
            self._first_frame_timer.stop()
            # `frame` is valid only during this call. The copy is shallow and shares its pixels.
            self._pending_frame = time.monotonic(), type(frame)(frame)
            self._encode_pending_frame()

    def _encode_pending_frame(self) -> None:
        if self._encoding_task or self._pending_frame is None:
            return
        time_seconds, frame = self._pending_frame
        self._pending_frame = None
        region, with_preview = self.region, self.is_preview_enabled
        self._encoding_task = self._worker.submit_task(
            lambda _: _encode_frame(time_seconds, frame, region, with_preview=with_preview),
            self._store_frame,
            self._abort_capture,
        )

    def _store_frame(self, result: tuple[JpegFrame | None, ImageArray | None]) -> None:
        jpeg_frame, preview_pixels = result
        self._encoding_task = None
        self._encode_pending_frame()
        if jpeg_frame:
            self.buffer.append_frame(jpeg_frame)
        if preview_pixels is not None:
            self.preview_ready.emit(preview_pixels)


def _encode_frame(
    time_seconds: float, frame: QVideoFrame, region: Region, *, with_preview: bool
) -> tuple[JpegFrame | None, ImageArray | None]:
    """Return `region` of `frame` as JPEG, and the whole frame as small RGB pixels."""
    image = frame.toImage().convertToFormat(QImage.Format.Format_RGB32)
    if image.isNull():
        return None, None
    # Format_RGB32 is BGRA in memory on a little-endian machine, and has no row padding.
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    crop = downscale_image(region.crop_pixels(pixels), MAX_CAPTURE_SIDE_PIXELS)
    preview_pixels = None
    if with_preview:
        scale = min(PREVIEW_SIDE_PIXELS / max(pixels.shape), 1)
        small_pixels = cv2.resize(pixels, None, fx=scale, fy=scale)
        preview_pixels = np.asarray(cv2.cvtColor(small_pixels, cv2.COLOR_BGRA2RGB), np.uint8)
    return JpegFrame.from_bgr(time_seconds, crop), preview_pixels


def _is_wayland() -> bool:
    return QGuiApplication.platformName().startswith("wayland")
