"""Rendering of a view's frames, which any thread may do, and their cached form."""

import zlib
from dataclasses import dataclass
from typing import Self

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFont, QFontInfo, QFontMetrics, QImage, QPainter, QPainterPath, QPalette
from PySide6.QtWidgets import QWidget

from signseek.painting.animation import Animation, mirror_painter

CORNER_RADIUS_PIXELS = 8
# In a narrower view an overlaid tag would cover a figure's hands, so it is drawn in a footer.
_MIN_TAG_OVERLAY_WIDTH_PIXELS = 320


@dataclass(frozen=True)
class FrameCanvas:
    """A copy of the widget properties that a frame depends on."""

    size: QSize
    pixel_ratio: float
    palette: QPalette
    font: QFont

    @classmethod
    def from_widget(cls, widget: QWidget, size: QSize | None = None) -> Self:
        palette, font = QPalette(widget.palette()), QFont(widget.font())
        return cls(size or widget.size(), widget.devicePixelRatioF(), palette, font)

    def render_frame(self, animation: Animation, frame_index: int, *, mirrored: bool) -> QImage:
        image = self._create_image()
        with QPainter(image) as painter:
            area = self._paint_background(painter)
            frame_size = area.size() - QSizeF(0, self._get_footer_height(animation))
            painter.save()
            if mirrored:
                mirror_painter(painter, frame_size)
            animation.paint_frame(painter, frame_size, frame_index, self.palette)
            painter.restore()
            if animation.tag:
                self._paint_tag(painter, animation, area)
            _round_corners(painter, area)
        return image

    def render_placeholder(self, text: str) -> QImage:
        image = self._create_image()
        with QPainter(image) as painter:
            area = self._paint_background(painter)
            painter.setPen(self.palette.placeholderText().color())
            text_flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(area - QMarginsF(12, 12, 12, 12), text_flags, text)
            _round_corners(painter, area)
        return image

    def decode_image(self, data: bytes) -> QImage:
        """Return the image of `data`, which `encode_image` returned for a canvas of this size."""
        image = self._create_image()
        memoryview(image.bits())[:] = zlib.decompress(data, bufsize=image.sizeInBytes())
        return image

    def _create_image(self) -> QImage:
        image = QImage(self.size * self.pixel_ratio, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(self.pixel_ratio)
        return image

    def _paint_background(self, painter: QPainter) -> QRectF:
        area = QRectF(QPointF(), QSizeF(self.size))
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
        painter.fillRect(area + QMarginsF(1, 1, 1, 1), self.palette.alternateBase())
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.setFont(self.font)
        return area

    def _create_tag_font(self) -> QFont:
        font = QFont(self.font)
        font.setPointSizeF(0.85 * QFontInfo(self.font).pointSizeF())
        return font

    def _get_footer_height(self, animation: Animation) -> int:
        """Return the pixels to reserve below the frame for the tag, or 0 to overlay the tag."""
        is_narrow = self.size.width() < _MIN_TAG_OVERLAY_WIDTH_PIXELS
        if animation.tag and animation.is_figure and is_narrow:
            return QFontMetrics(self._create_tag_font()).height() + 2
        return 0

    def _paint_tag(self, painter: QPainter, animation: Animation, area: QRectF) -> None:
        tag = animation.tag
        painter.setFont(self._create_tag_font())
        if footer_height := self._get_footer_height(animation):
            tag_rect = QRectF(area)
            tag_rect.setTop(area.bottom() - footer_height)
            painter.fillRect(tag_rect, self.palette.window())
        else:
            tag_rect = QRectF(6, 6, 0, 0)
            tag_rect.setSize(QSizeF(painter.fontMetrics().size(0, tag)) + QSizeF(12, 4))
            if animation.is_figure:  # at the top it could cover the face
                tag_rect.moveBottom(area.bottom() - 6)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.palette.base())
            painter.drawRoundedRect(tag_rect, 5, 5)
        painter.setPen(self.palette.placeholderText().color())
        painter.drawText(tag_rect, Qt.AlignmentFlag.AlignCenter, tag)


def encode_image(image: QImage, *, compress: bool) -> bytes:
    return zlib.compress(
        image.constBits(), zlib.Z_BEST_SPEED if compress else zlib.Z_NO_COMPRESSION
    )


def _round_corners(painter: QPainter, area: QRectF) -> None:
    """Erase the corners of `area`. A clip path would not be antialiased."""
    corners = QPainterPath()
    corners.addRect(area + QMarginsF(1, 1, 1, 1))
    corners.addRoundedRect(area, CORNER_RADIUS_PIXELS, CORNER_RADIUS_PIXELS)
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOut)
    painter.fillPath(corners, Qt.GlobalColor.black)
