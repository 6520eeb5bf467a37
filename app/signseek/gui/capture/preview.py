"""The preview of a frame, with the tracked hands and a text overlay."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QTransform,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from signseek_engine.tracking.track import (
    ARM_WRISTS,
    ELBOWS,
    EYES,
    HAND_SLICES,
    MOUTH,
    PARENT_JOINTS,
    SHOULDERS,
)
from signseek_engine.util.arrays import FloatArray, ImageArray

CORNER_RADIUS_PIXELS = 10  # same as a card
OVERLAY_INSET_PIXELS = 12  # between the widget's edge and the overlay text
# Theme colours lack contrast over video, so these are the same in both themes.
HAND_COLOURS = (QColor("#ffc247"), QColor("#4fdcf7"))
RECORDING_COLOUR = QColor("#d92d20")
OVERLAY_BACKGROUND_COLOUR = QColor(12, 16, 20, 190)

_HAND_BONES = list(enumerate(PARENT_JOINTS))[1:]
_ARM_BONES = [
    SHOULDERS,
    *zip(SHOULDERS, ELBOWS, strict=True),
    *zip(ELBOWS, ARM_WRISTS, strict=True),
]
_CENTRED_TEXT_FLAGS = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


class TrackingPreview(QWidget):
    """A frame with an overlay of `badge` (top left), `advice` (bottom) and `countdown_text`.

    A non-empty `message` is displayed instead of the frame.
    """

    def __init__(self, accessible_name: str, *, mirrored: bool) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(160)
        self._is_mirrored = mirrored
        self.pixels: ImageArray | None = None
        self.points: FloatArray | None = None
        self._scene_rect = QRectF()
        self.message = self.badge = self.advice = self.countdown_text = ""
        self.is_recording = False

    def sizeHint(self) -> QSize:
        return QSize(400, 300)

    def show_frame(self, pixels: ImageArray | None, points: FloatArray | None = None) -> None:
        """Show a frame, or clear the preview if both arguments are None.

        Args:
            pixels: RGB, uint8, shape (height, width, 3).
            points: Landmarks of one track frame, one per row, with x and y in frame heights.
        """
        self.pixels = pixels
        self.points = points
        if pixels is not None:
            self._scene_rect = QRectF(0, 0, pixels.shape[1] / len(pixels), 1)
        self.update()

    def show_figure(self, points: FloatArray | None, scene_rect: QRectF) -> None:
        """Show landmarks without a frame. `scene_rect` is the visible region, in frame heights."""
        self.pixels = None
        self.points = points
        self._scene_rect = scene_rect
        self.update()

    def set_overlay(
        self,
        message: str = "",
        badge: str = "",
        advice: str = "",
        countdown_text: str = "",
        *,
        is_recording: bool = False,
    ) -> None:
        self.message = message
        self.badge = badge
        self.advice = advice
        self.countdown_text = countdown_text
        self.is_recording = is_recording
        self.setAccessibleDescription(message or advice or badge)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            hints = QPainter.RenderHint
            painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
            viewport = QRectF(self.rect())
            outline = QPainterPath()
            outline.addRoundedRect(viewport, CORNER_RADIUS_PIXELS, CORNER_RADIUS_PIXELS)
            painter.fillPath(outline, self.palette().alternateBase())
            if self.message:
                painter.drawText(
                    viewport.adjusted(28, 0, -28, 0), _CENTRED_TEXT_FLAGS, self.message
                )
                return
            painter.setClipPath(outline)
            if not self._scene_rect.isEmpty():
                self._paint_scene(painter, viewport)
            self._paint_overlay(painter, viewport)
            if self.is_recording:
                painter.strokePath(outline, QPen(RECORDING_COLOUR, 7))

    def _paint_scene(self, painter: QPainter, viewport: QRectF) -> None:
        scale = min(
            viewport.width() / self._scene_rect.width(),
            viewport.height() / self._scene_rect.height(),
        )
        transform = QTransform().translate(viewport.center().x(), viewport.center().y())
        transform.scale(-scale if self._is_mirrored else scale, scale)
        transform.translate(-self._scene_rect.center().x(), -self._scene_rect.center().y())
        painter.save()
        painter.setTransform(transform, combine=True)
        if self.pixels is not None:
            height, width = self.pixels.shape[:2]
            image = QImage(self.pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
            painter.drawImage(self._scene_rect, image)
            painter.setClipRect(self._scene_rect, Qt.ClipOperation.IntersectClip)
        elif self.points is not None:
            self._paint_body(painter, self.points, 1 / scale)
        if self.points is not None:
            for hand, colour in zip(HAND_SLICES, HAND_COLOURS, strict=True):
                bones = _build_lines(self.points[hand], _HAND_BONES)
                _draw_lines(painter, bones, OVERLAY_BACKGROUND_COLOUR, 4 / scale)
                _draw_lines(painter, bones, colour, 2 / scale)
        painter.restore()

    def _paint_body(self, painter: QPainter, points: FloatArray, units_per_pixel: float) -> None:
        _draw_lines(
            painter,
            _build_lines(points, _ARM_BONES),
            self.palette().mid().color(),
            12 * units_per_pixel,
            Qt.PenCapStyle.RoundCap,
        )
        for shoulders in _build_lines(points, [SHOULDERS]):
            for face in _build_lines(points, [(eye, MOUTH) for eye in EYES[:1]]):
                eyes = _build_lines(points, [EYES])
                centre = QPointF(eyes[0].center().x(), face.pointAt(0.2).y()) if eyes else face.p2()
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(self.palette().mid())
                painter.drawEllipse(centre, shoulders.length() * 0.26, shoulders.length() * 0.34)

    def _paint_overlay(self, painter: QPainter, viewport: QRectF) -> None:
        bounds = viewport.adjusted(
            OVERLAY_INSET_PIXELS, OVERLAY_INSET_PIXELS, -OVERLAY_INSET_PIXELS, -OVERLAY_INSET_PIXELS
        )
        if self.advice:
            advice_rect = self._measure_text_box(painter, bounds, self.advice)
            advice_rect.moveCenter(bounds.center())
            advice_rect.moveBottom(bounds.bottom())
            _draw_text_box(painter, advice_rect, self.advice, OVERLAY_BACKGROUND_COLOUR)
        font = QFont(self.font())
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        if self.badge:
            colour = RECORDING_COLOUR if self.is_recording else OVERLAY_BACKGROUND_COLOUR
            _draw_text_box(
                painter, self._measure_text_box(painter, bounds, self.badge), self.badge, colour
            )
        if self.countdown_text:
            font.setPointSize(44)
            painter.setFont(font)
            countdown_rect = QRectF(0, 0, 104, 104)
            countdown_rect.moveCenter(viewport.center())
            _draw_text_box(
                painter,
                countdown_rect,
                self.countdown_text,
                OVERLAY_BACKGROUND_COLOUR,
                corner_radius=countdown_rect.width() / 2,
            )

    @staticmethod
    def _measure_text_box(painter: QPainter, bounds: QRectF, text: str) -> QRectF:
        text_rect = painter.boundingRect(
            bounds.adjusted(OVERLAY_INSET_PIXELS, 0, -OVERLAY_INSET_PIXELS, 0),
            _CENTRED_TEXT_FLAGS,
            text,
        )
        return QRectF(
            bounds.topLeft(),
            text_rect.size() + QSizeF(2 * OVERLAY_INSET_PIXELS, OVERLAY_INSET_PIXELS),
        )


def _build_lines(points: FloatArray, index_pairs: list[tuple[int, int]]) -> list[QLineF]:
    endpoints = points[np.array(index_pairs), :2].reshape(-1, 4)
    return [QLineF(*line) for line in endpoints[np.isfinite(endpoints).all(axis=1)].tolist()]


def _draw_lines(
    painter: QPainter,
    lines: list[QLineF],
    colour: QColor,
    width: float,
    cap_style: Qt.PenCapStyle = Qt.PenCapStyle.SquareCap,  # faster to paint than a round cap
) -> None:
    painter.setPen(QPen(colour, width, Qt.PenStyle.SolidLine, cap_style))
    if lines:
        painter.drawLines(lines)


def _draw_text_box(
    painter: QPainter, rect: QRectF, text: str, colour: QColor, corner_radius: float = 7
) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(rect, corner_radius, corner_radius)
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(
        rect.adjusted(OVERLAY_INSET_PIXELS - 1, 0, 1 - OVERLAY_INSET_PIXELS, 0),
        _CENTRED_TEXT_FLAGS,
        text,
    )
