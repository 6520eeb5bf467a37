"""2D drawing primitives, bounding boxes and viewport transforms."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from signseek_engine.util.arrays import FloatArray


class ColourRole(Enum):
    """The semantic role of a shape, which the user interface maps to a colour."""

    SHIRT = auto()
    SLEEVE = auto()
    SEAM = auto()
    NECK = auto()
    HEAD = auto()
    HAIR = auto()
    FEATURE = auto()
    GRID = auto()
    PATH = auto()
    WEAK_PATH = auto()
    OUTLINE = auto()
    SKIN = auto()
    NAIL = auto()
    CREASE = auto()


@dataclass(frozen=True)
class Shape:
    """An optionally filled polyline with round caps and joins.

    `points` has shape (point_count, 2). `paleness`, from 0 to 1, blends the colour towards that of
    a palm.
    """

    colour_role: ColourRole
    points: FloatArray
    stroke_width: float = 0
    filled: bool = False
    paleness: float = 0


def smooth_polyline(points: FloatArray, *, closed: bool = False) -> FloatArray:
    """Apply two iterations of Chaikin's algorithm. An open polyline keeps its endpoints.

    Args:
        points: Shape (point_count, 2).
    """
    for _ in range(2):
        next_points = np.roll(points, -1, axis=0)
        subdivided = (
            np.stack([3 * points + next_points, points + 3 * next_points], axis=1).reshape(-1, 2)
            / 4
        )
        points = subdivided if closed else np.vstack([points[0], subdivided[:-2], points[-1]])
    return points


@dataclass(frozen=True)
class BoundingBox:
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def from_points(cls, points: FloatArray, margin: float = 0) -> BoundingBox:
        """Return the bounding box of `points`, shape (..., 2), expanded by `margin`."""
        rows = points.reshape(-1, 2)
        return cls(*(rows.min(axis=0) - margin).tolist(), *(rows.max(axis=0) + margin).tolist())

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def intersect_with(self, other: BoundingBox) -> BoundingBox:
        return BoundingBox(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )


def compute_viewport_transform(
    focus_box: BoundingBox,
    viewport_width: float,
    viewport_height: float,
    image_box: BoundingBox | None = None,
) -> tuple[float, float, float]:
    """Return (scale, x offset, y offset) that fit and centre `focus_box` in the viewport.

    If `image_box` is given, the scale is limited to that at which the image covers the viewport,
    and the offsets leave no gap at an edge that the image could cover.
    """
    scale = min(viewport_width / focus_box.width, viewport_height / focus_box.height)
    if image_box:
        scale = min(
            scale, max(viewport_width / image_box.width, viewport_height / image_box.height)
        )
    offset_x = (viewport_width - scale * (focus_box.left + focus_box.right)) / 2
    offset_y = (viewport_height - scale * (focus_box.top + focus_box.bottom)) / 2
    if image_box:
        offset_x = _clamp_offset(
            offset_x, scale * image_box.left, scale * image_box.right, viewport_width
        )
        offset_y = _clamp_offset(
            offset_y, scale * image_box.top, scale * image_box.bottom, viewport_height
        )
    return scale, offset_x, offset_y


def _clamp_offset(offset: float, low: float, high: float, viewport_size: float) -> float:
    if high - low <= viewport_size:
        return (viewport_size - low - high) / 2
    return min(max(offset, viewport_size - high), -low)
