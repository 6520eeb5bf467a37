"""Offscreen rendering of animation frames, for PDF pages and Anki cards."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPalette

from signseek.painting.animation import Animation
from signseek.painting.animation_loading import load_animation
from signseek.painting.colours import LIGHT_COLOURS
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import Form
from signseek_engine.util.arrays import ImageArray

ANIMATION_SIZE_PIXELS = 320  # a multiple of 4, so that Qt does not pad scanlines
FRAME_STEP = 2  # 15 frames a second


def paint_animation_frame(
    painter: QPainter, rect: QRectF, animation: Animation, frame_index: int
) -> None:
    palette = QPalette(QColor(LIGHT_COLOURS.base), QColor(LIGHT_COLOURS.window))
    palette.setColor(QPalette.ColorRole.AlternateBase, QColor(LIGHT_COLOURS.alternate_base))
    painter.save()
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
    )
    painter.fillRect(rect, palette.alternateBase())
    painter.setClipRect(rect)
    painter.translate(rect.topLeft())
    animation.paint_frame(painter, rect.size(), frame_index, palette)
    painter.restore()


def render_animation_frames(
    lexicon: Lexicon, form: Form
) -> tuple[list[tuple[ImageArray, float]], str] | None:
    """Return the form's frames and caption, or None if it has no animation.

    Each frame is a uint8 RGB array of shape (ANIMATION_SIZE_PIXELS, ANIMATION_SIZE_PIXELS, 3),
    paired with its duration in seconds.
    """
    if (animation := load_animation(lexicon, form)) is None:
        return None
    frame_indices = range(0, len(animation.frame_times), FRAME_STEP)
    intervals = pairwise([*animation.frame_times[::FRAME_STEP], animation.duration_seconds])
    timed_frames = [
        (_render_frame_pixels(animation, index), end - start)
        for index, (start, end) in zip(frame_indices, intervals, strict=True)
    ]
    return timed_frames, animation.caption


def render_frame_image(animation: Animation, frame_index: int) -> QImage:
    """Return an opaque image whose sides are `ANIMATION_SIZE_PIXELS`."""
    image = QImage(ANIMATION_SIZE_PIXELS, ANIMATION_SIZE_PIXELS, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        paint_animation_frame(painter, QRectF(image.rect()), animation, frame_index)
    return image


def _render_frame_pixels(animation: Animation, frame_index: int) -> ImageArray:
    image = render_frame_image(animation, frame_index)
    image.convertTo(QImage.Format.Format_RGB888)
    return np.array(image.constBits(), np.uint8).reshape(
        ANIMATION_SIZE_PIXELS, ANIMATION_SIZE_PIXELS, 3
    )
