"""A rectangular part of a frame, independent of the frame's resolution."""

from dataclasses import dataclass

from signseek_engine.util.arrays import ImageArray

_MIN_CROP_SIDE_PIXELS = 2


@dataclass(frozen=True)
class Region:
    """Edges from 0 to 1, as fractions of the frame's width and height."""

    left: float = 0
    top: float = 0
    right: float = 1
    bottom: float = 1

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def crop_pixels(self, pixels: ImageArray) -> ImageArray:
        """Return a non-empty view of `pixels`, shape (height, width, channel_count)."""
        height, width = pixels.shape[:2]
        return pixels[
            _to_slice(self.top, self.bottom, height), _to_slice(self.left, self.right, width)
        ]


WHOLE_FRAME = Region()


def _to_slice(start_fraction: float, end_fraction: float, length: int) -> slice:
    start = max(min(round(start_fraction * length), length - _MIN_CROP_SIDE_PIXELS), 0)
    return slice(start, max(round(end_fraction * length), start + _MIN_CROP_SIDE_PIXELS))
