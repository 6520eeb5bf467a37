"""The zoomable timeline of an open clip: a ruler, thumbnails, the marked range and the playhead."""

import math
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from signseek.gui.capture.frame_worker import FrameWorker
from signseek.gui.capture.preview import RECORDING_COLOUR
from signseek.gui.capture.time_view import TimeView
from signseek_engine.phrases.segment_editing import TimeRange
from signseek_engine.timeline.time_ranges import format_time
from signseek_engine.video import Frame

RULER_HEIGHT_PIXELS = 16
THUMBNAIL_HEIGHT_PIXELS = 46
THUMBNAIL_SIDE_PIXELS = 160  # decoded size of the longer side, sufficient at 200% scaling
MIN_TILE_WIDTH_PIXELS = 48
MAX_CACHED_THUMBNAILS = 200
MIN_TICK_SPACING_PIXELS = 64
TICK_INTERVALS_SECONDS = (0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600)
WHEEL_STEP_UNITS = 120  # of `QWheelEvent.angleDelta`
WHEEL_ZOOM_FACTOR = 1.4
WHEEL_SCROLL_FRACTION = 0.1
SKIP_SECONDS = 5


class Filmstrip(QWidget):
    seek_requested = Signal(float)
    step_requested = Signal(int)

    def __init__(self, view: TimeView) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Timeline of the video"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(RULER_HEIGHT_PIXELS + THUMBNAIL_HEIGHT_PIXELS)
        self._view = view
        self.frame_worker = FrameWorker(self, THUMBNAIL_SIDE_PIXELS)
        self.thumbnails: dict[float, QImage] = {}  # by the centre time of the tile, oldest first
        self.playhead_seconds = 0.0
        self.marked_range: TimeRange | None = None
        self.detected_range: TimeRange | None = None
        self._is_readable = True
        view.range_changed.connect(self.update)
        self.frame_worker.error_occurred.connect(self._stop_reading)

    def set_video(self, video: Path | bytes | None) -> None:
        self.frame_worker.set_video(video)
        self.thumbnails = {}
        self.marked_range = self.detected_range = None
        self._is_readable = True
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        fraction = min(max(event.position().x() / self.width(), 0), 1)
        self.seek_requested.emit(self._view.get_time(fraction))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom around the pointer. A horizontal wheel, or Shift, scrolls."""
        delta = QPointF(event.angleDelta()) / WHEEL_STEP_UNITS
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(delta.x()) > abs(delta.y()):
            self._view.scroll_by(-(delta.x() + delta.y()) * WHEEL_SCROLL_FRACTION)
        else:
            pointer_seconds = self._view.get_time(event.position().x() / self.width())
            self._view.zoom_around(pointer_seconds, WHEEL_ZOOM_FACTOR ** delta.y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        seek_targets = {
            Qt.Key.Key_Up: self.playhead_seconds + SKIP_SECONDS,
            Qt.Key.Key_Down: self.playhead_seconds - SKIP_SECONDS,
            Qt.Key.Key_PageUp: self.playhead_seconds - self._view.span_seconds,
            Qt.Key.Key_PageDown: self.playhead_seconds + self._view.span_seconds,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: self._view.clip_seconds,
        }
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.step_requested.emit(1 if event.key() == Qt.Key.Key_Right else -1)
        elif event.key() in seek_targets:
            self.seek_requested.emit(seek_targets[Qt.Key(event.key())])
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        strip = QRectF(0, RULER_HEIGHT_PIXELS, self.width(), THUMBNAIL_HEIGHT_PIXELS)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(strip, self.palette().alternateBase())
            if not self.isEnabled():
                return
            self._paint_thumbnails(painter, strip)
            self._paint_ruler(painter)
            self._paint_ranges(painter, strip)
            if self.hasFocus():
                painter.setPen(QPen(self.palette().text(), 1, Qt.PenStyle.DotLine))
                painter.drawRect(strip.adjusted(0, 0, -1, -1))
            playhead_x = min(max(self._map_time_to_x(self.playhead_seconds), -2), self.width() + 2)
            painter.fillRect(QRectF(playhead_x - 1.5, 0, 3, self.height()), RECORDING_COLOUR)

    def _paint_thumbnails(self, painter: QPainter, strip: QRectF) -> None:
        """Paint each tile's thumbnail or the nearest one, and request the first that is missing."""
        min_tile_seconds = self._view.span_seconds * MIN_TILE_WIDTH_PIXELS / self.width()
        # Few distinct durations, so that the cache survives zooming and resizing.
        tile_seconds = 2 ** (math.ceil(2 * math.log2(min_tile_seconds)) / 2)
        start, end = self._view.time_range
        for index in range(int(start / tile_seconds), math.ceil(end / tile_seconds)):
            centre_seconds = (index + 0.5) * tile_seconds
            if centre_seconds not in self.thumbnails:
                self._request_thumbnail(centre_seconds, tile_seconds / 2)
            nearest_seconds = min(
                self.thumbnails, key=lambda time: abs(time - centre_seconds), default=math.inf
            )
            if abs(nearest_seconds - centre_seconds) < tile_seconds:
                tile = self._get_range_rect(
                    (index * tile_seconds, (index + 1) * tile_seconds), strip
                )
                _draw_covering_image(
                    painter, tile.adjusted(0, 0, -1, 0), self.thumbnails[nearest_seconds]
                )

    def _request_thumbnail(self, time_seconds: float, max_lead_seconds: float) -> None:
        def store_thumbnail(frame: Frame) -> None:
            height, width = frame.pixels.shape[:2]
            image = QImage(frame.pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
            self.thumbnails[time_seconds] = image.copy()
            if len(self.thumbnails) > MAX_CACHED_THUMBNAILS:
                del self.thumbnails[next(iter(self.thumbnails))]
            self.update()

        if self.frame_worker.video and self._is_readable and not self.frame_worker.is_busy:
            self.frame_worker.read_frame(store_thumbnail, time_seconds, 0, max_lead_seconds)

    def _stop_reading(self) -> None:
        self._is_readable = False  # or each repaint would repeat the failed read

    def _paint_ruler(self, painter: QPainter) -> None:
        min_interval = self._view.span_seconds * MIN_TICK_SPACING_PIXELS / self.width()
        interval = next(
            (step for step in TICK_INTERVALS_SECONDS if step >= min_interval), min_interval
        )
        font = self.font()
        font.setPointSizeF(8)
        painter.setFont(font)
        painter.setPen(self.palette().placeholderText().color())
        start, end = self._view.time_range
        for index in range(math.ceil(start / interval), int(end / interval) + 1):
            x = round(self._map_time_to_x(index * interval))
            painter.drawLine(x, 3, x, RULER_HEIGHT_PIXELS)
            text = format_time(index * interval, 1 if interval < 1 else 0)
            if x + 3 + painter.fontMetrics().horizontalAdvance(text) <= self.width():
                painter.drawText(x + 3, RULER_HEIGHT_PIXELS - 4, text)

    def _paint_ranges(self, painter: QPainter, strip: QRectF) -> None:
        accent_colour = self.palette().highlight().color()
        bounds = strip.adjusted(-4, 0, 4, 0)
        if self.detected_range:
            tint = QColor(accent_colour)
            tint.setAlpha(90)
            rect = self._get_range_rect(self.detected_range, strip).intersected(bounds)
            painter.fillRect(rect, tint)
            painter.fillRect(rect.adjusted(0, rect.height() - 6, 0, 0), accent_colour)
        if self.marked_range:
            rect = self._get_range_rect(self.marked_range, strip).intersected(bounds)
            if not rect.isEmpty():
                painter.setPen(QPen(accent_colour, 3))
                painter.drawRect(rect.adjusted(1, 1, -1, -1))

    def _map_time_to_x(self, time_seconds: float) -> float:
        return self._view.get_fraction(time_seconds) * self.width()

    def _get_range_rect(self, time_range: TimeRange, strip: QRectF) -> QRectF:
        left, right = map(self._map_time_to_x, time_range)
        return QRectF(left, strip.top(), max(right - left, 2), strip.height())


def _draw_covering_image(painter: QPainter, rect: QRectF, image: QImage) -> None:
    """Fill `rect` with the centre of `image`, without distortion."""
    source = QRectF(
        QPointF(), rect.size().scaled(image.size().toSizeF(), Qt.AspectRatioMode.KeepAspectRatio)
    )
    source.moveCenter(image.rect().toRectF().center())
    painter.drawImage(rect, image, source)
