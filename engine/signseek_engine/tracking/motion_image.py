"""Motion measured on a small greyscale image, which costs a twentieth of a network inference."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from signseek_engine.util.arrays import FloatArray, ImageArray

MAX_SIDE_PIXELS = 320  # longer side; a standing signer's palm is still 10 pixels long
MIN_CHANGED_GREY_LEVELS = 14  # of 255; sensor and compression noise are lower after blurring
_FLOW_WINDOW_PIXELS = (9, 9)
_FLOW_PYRAMID_LEVELS = 3


@dataclass(frozen=True)
class Capsule:
    """The points within `radius` of the polyline `points`, shape (n, 2), in frame pixels."""

    points: FloatArray
    radius: float


class MotionImage:
    """A frame reduced for optical flow and differencing. Arguments are in frame pixels."""

    def __init__(self, pixels: ImageArray) -> None:
        # OpenCV averages areas several times faster at an integer factor.
        self._scale = 1 / min(math.ceil(max(pixels.shape) / MAX_SIDE_PIXELS), *pixels.shape[:2])
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        grey = cv2.resize(grey, None, fx=self._scale, fy=self._scale, interpolation=cv2.INTER_AREA)
        self._grey = cv2.blur(grey, (3, 3))

    def compute_flow(self, earlier: MotionImage, points: FloatArray) -> FloatArray:
        """Return the displacement of `points`, shape (point_count, 2), since `earlier`."""
        start_points = (points * self._scale - 0.5).astype(np.float32)
        end_points, _, _ = cv2.calcOpticalFlowPyrLK(
            earlier._grey,
            self._grey,
            start_points,
            start_points.copy(),
            winSize=_FLOW_WINDOW_PIXELS,
            maxLevel=_FLOW_PYRAMID_LEVELS,
        )
        displacements: FloatArray = (end_points - start_points) / self._scale
        return displacements

    def compute_changed_area(
        self, earlier: MotionImage, included: Capsule, excluded: Iterable[Capsule] = ()
    ) -> float:
        """Return the area in `included` and outside `excluded` that differs from `earlier`."""
        region_mask = np.zeros_like(self._grey)
        self._fill_capsule(region_mask, included, 1)
        for capsule in excluded:
            self._fill_capsule(region_mask, capsule, 0)
        changed_mask = cv2.absdiff(self._grey, earlier._grey) > MIN_CHANGED_GREY_LEVELS
        # Erosion removes the thin outline that a swaying body leaves.
        eroded_mask = cv2.erode(region_mask * changed_mask, np.ones((4, 4), np.uint8))
        return float(cv2.countNonZero(eroded_mask) / self._scale**2)

    def _fill_capsule(self, mask: cv2.typing.MatLike, capsule: Capsule, value: int) -> None:
        vertices = (capsule.points * self._scale).round().astype(np.int32)
        thickness = int(np.clip(2 * capsule.radius * self._scale, 1, 4 * MAX_SIDE_PIXELS))
        cv2.polylines(mask, [np.vstack([vertices[:1], vertices])], False, (value,), thickness)
