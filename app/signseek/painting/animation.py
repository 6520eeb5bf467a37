"""Animations that are painted frame by frame, and the animation of a video."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Sequence

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QPainter, QPalette

from signseek.painting.shape_painter import paint_pixels
from signseek_engine.rendering.frame_cache import MAX_PLAYBACK_FPS, FrameCache
from signseek_engine.rendering.shapes import BoundingBox, compute_viewport_transform


class Animation(ABC):
    """An immutable frame sequence, which any thread may create and views may share.

    Attributes:
        frame_times: Start of each frame in seconds, increasing from 0.
        duration_seconds: Length of one loop. The last frame is displayed until then.
        caption: Text to display below the image.
        tag: Short label to draw over the image.
    """

    # If True, frames are slow to paint and compress well, and `rotate_by` turns them.
    is_figure = False

    def __init__(
        self,
        clip_times: Sequence[float],
        caption: str,
        tag: str = "",
        pause_seconds: tuple[float, float] = (0, 0),
    ) -> None:
        """Derive the playback times from the source timestamps.

        Args:
            clip_times: Timestamp of each frame in the source clip or figure, in seconds.
            pause_seconds: Additional display time of the first and of the last frame.
        """
        self._clip_times = list(clip_times)
        self.caption = caption
        self.tag = tag
        self.frame_times = [
            0.0,
            *(time - clip_times[0] + pause_seconds[0] for time in clip_times[1:]),
        ]
        self.duration_seconds = self.frame_times[-1] + 1 / MAX_PLAYBACK_FPS + pause_seconds[1]

    def get_frame_index(self, position_seconds: float) -> int:
        return max(bisect_right(self.frame_times, position_seconds) - 1, 0)

    def find_nearest_frame(self, clip_time: float) -> int:
        """Return the index of the frame whose source timestamp is nearest to `clip_time`."""
        return min(
            range(len(self._clip_times)), key=lambda index: abs(self._clip_times[index] - clip_time)
        )

    def rotate_by(self, yaw_degrees: float, pitch_degrees: float) -> Animation:
        """Return this animation with its camera moved. One that has no depth returns itself."""
        return self

    @abstractmethod
    def paint_frame(
        self, painter: QPainter, size: QSizeF, frame_index: int, palette: QPalette
    ) -> None:
        """Paint one frame over the view's background. May leave the state of `painter` changed."""


class VideoAnimation(Animation):
    def __init__(self, frame_cache: FrameCache, caption: str) -> None:
        super().__init__(frame_cache.times.tolist(), caption)
        self._frame_cache = frame_cache

    def paint_frame(
        self, painter: QPainter, size: QSizeF, frame_index: int, palette: QPalette
    ) -> None:
        fit_painter_to_box(painter, size, self._frame_cache.signer_box, self._frame_cache.frame_box)
        paint_pixels(
            painter, self._frame_cache.decode_frame(frame_index), self._frame_cache.frame_box
        )


def mirror_painter(painter: QPainter, size: QSizeF) -> None:
    painter.translate(size.width(), 0)
    painter.scale(-1, 1)


def fit_painter_to_box(
    painter: QPainter, size: QSizeF, focus_box: BoundingBox, image_box: BoundingBox | None = None
) -> None:
    """Transform `painter` to the coordinates of `focus_box`, fitted into a view of `size`."""
    scale, x, y = compute_viewport_transform(focus_box, size.width(), size.height(), image_box)
    painter.translate(x, y)
    painter.scale(scale, scale)
