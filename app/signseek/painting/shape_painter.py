"""Painting of the engine's shapes and images, with colours for the light and dark themes."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPalette, QPen

from signseek_engine.rendering.shapes import BoundingBox, ColourRole, Shape
from signseek_engine.util.arrays import ImageArray

# (light, dark). Only the hands have a warm, bright colour, so that they stand out.
_SHAPE_COLOURS = {
    ColourRole.SHIRT: ("#465d78", "#4a6079"),
    ColourRole.SLEEVE: ("#59738f", "#5a738f"),
    ColourRole.SEAM: ("#33455a", "#33455a"),
    ColourRole.NECK: ("#aab8c9", "#7d8da0"),
    ColourRole.HEAD: ("#c3cedb", "#97a5b6"),
    ColourRole.HAIR: ("#465d76", "#4a6079"),
    ColourRole.FEATURE: ("#5d7793", "#33455a"),
    ColourRole.GRID: ("#c9d3de", "#46515f"),
    ColourRole.WEAK_PATH: ("#0b6b86", "#5cc4e0"),
    ColourRole.PATH: ("#ff3d7a", "#ff7aa5"),
    ColourRole.OUTLINE: ("#4a2c10", "#33200c"),
    ColourRole.SKIN: ("#f5b342", "#f5b342"),
    ColourRole.NAIL: ("#fffaf0", "#fffaf0"),
    ColourRole.CREASE: ("#c99447", "#c99447"),
}
_PALM_COLOUR = QColor("#fff0cf")


def is_dark_palette(palette: QPalette) -> bool:
    return palette.alternateBase().color().lightnessF() < 0.5


def paint_pixels(painter: QPainter, pixels: ImageArray, box: BoundingBox) -> None:
    """Draw `pixels`, uint8 RGB or RGBA of shape (height, width, 3 or 4), scaled to `box`."""
    height, width, channel_count = pixels.shape
    image_format = (
        QImage.Format.Format_RGB888 if channel_count == 3 else QImage.Format.Format_RGBA8888
    )
    image = QImage(pixels.data, width, height, channel_count * width, image_format)
    painter.drawImage(QRectF(box.left, box.top, box.width, box.height), image)


def paint_shapes(painter: QPainter, shapes: Iterable[Shape], palette: QPalette) -> None:
    is_dark = is_dark_palette(palette)
    colours = {role: QColor(variants[is_dark]) for role, variants in _SHAPE_COLOURS.items()}
    pen = QPen(Qt.PenStyle.SolidLine)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    for shape in shapes:
        points = [QPointF(x, y) for x, y in shape.points.tolist()]
        colour = _blend_with_palm_colour(colours[shape.colour_role], shape.paleness)
        pen.setColor(colour)
        pen.setWidthF(shape.stroke_width)
        painter.setPen(pen if shape.stroke_width else Qt.PenStyle.NoPen)
        if shape.filled:
            painter.setBrush(colour)
            painter.drawPolygon(points, Qt.FillRule.WindingFill)
        else:
            painter.drawPolyline(points)


def _blend_with_palm_colour(colour: QColor, fraction: float) -> QColor:
    if not fraction:
        return colour
    rgb_values = [
        (source.red(), source.green(), source.blue()) for source in (colour, _PALM_COLOUR)
    ]
    return QColor(
        *(round(base + fraction * (palm - base)) for base, palm in zip(*rgb_values, strict=True))
    )
