"""The animations of the 3D figure: the whole signer, and a close-up of the strong hand."""

import math
from copy import copy
from typing import Self

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter, QPalette

from signseek.painting.animation import Animation, mirror_painter
from signseek.painting.shape_painter import is_dark_palette
from signseek_engine.figure.camera import ViewAngle
from signseek_engine.figure.renderer import DARK_PALETTE, LIGHT_PALETTE, FigureRenderer, Palette
from signseek_engine.rendering.frame_cache import MAX_PLAYBACK_FPS
from signseek_engine.util.arrays import ImageArray

# A figure has no rest frames, so playback pauses at both ends to mark where the sign starts.
START_PAUSE_SECONDS = 0.3
END_PAUSE_SECONDS = 0.5
# Larger frames are rendered at this size and scaled up, which bounds the time of a frame.
_MAX_PIXEL_COUNT = 600_000


class FigureAnimation(Animation):
    """A figure, seen from `angle` or else from its best angle.

    `start_seconds` is the time of its first pose in the source clip.
    """

    is_figure = True

    def __init__(
        self,
        renderer: FigureRenderer,
        caption: str,
        tag: str,
        *,
        angle: ViewAngle | None = None,
        start_seconds: float = 0,
        left_handed: bool = False,
    ) -> None:
        frame_count = math.ceil(renderer.animation.duration_seconds * MAX_PLAYBACK_FPS) + 1
        times = [start_seconds + index / MAX_PLAYBACK_FPS for index in range(frame_count)]
        super().__init__(times, caption, tag, (START_PAUSE_SECONDS, END_PAUSE_SECONDS))
        self.renderer = renderer
        self.angle = self._initial_angle = angle or renderer.best_angle
        self.left_handed = left_handed

    def rotate_by(self, yaw_degrees: float, pitch_degrees: float) -> Self:
        rotated = copy(self)
        rotated.angle = self.angle.rotate_by(
            -yaw_degrees if self.left_handed else yaw_degrees, pitch_degrees
        )
        return rotated

    def paint_frame(
        self, painter: QPainter, size: QSizeF, frame_index: int, palette: QPalette
    ) -> None:
        # The renderer mirrors the figure itself, so that a repeat count stays legible.
        if is_painter_mirrored := painter.transform().m11() < 0:
            mirror_painter(painter, size)
        scale = min(
            painter.device().devicePixelRatioF(),
            math.sqrt(_MAX_PIXEL_COUNT / max(size.width() * size.height(), 1)),
        )
        width, height = (max(round(scale * side), 1) for side in (size.width(), size.height()))
        pixels = self._render_pixels(
            frame_index / MAX_PLAYBACK_FPS,
            (width, height),
            DARK_PALETTE if is_dark_palette(palette) else LIGHT_PALETTE,
            mirrored=is_painter_mirrored != self.left_handed,
        )
        image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888_Premultiplied)
        painter.drawImage(QRectF(QPointF(), size), image)

    def _render_pixels(
        self, seconds: float, size: tuple[int, int], palette: Palette, *, mirrored: bool
    ) -> ImageArray:
        return self.renderer.render_frame(
            seconds,
            size,
            angle=self.angle,
            arrow_angle=self._initial_angle,
            palette=palette,
            mirrored=mirrored,
        )


class HandshapeAnimation(FigureAnimation):
    """The strong hand alone and upright."""

    def _render_pixels(
        self, seconds: float, size: tuple[int, int], palette: Palette, *, mirrored: bool
    ) -> ImageArray:
        return self.renderer.render_handshape(
            size, seconds=seconds, palette=palette, mirrored=mirrored
        )
