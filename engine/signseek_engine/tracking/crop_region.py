"""Rotated square image regions, which are the input of every tracking network."""

from dataclasses import dataclass

import cv2
import numpy as np

from signseek_engine.util.arrays import FloatArray, ImageArray, compute_norms

UP_VECTOR = np.array([0.0, -1.0])
_EDGE_MIDPOINTS = np.array([[0.5, 0], [1, 0.5], [0.5, 1], [0, 0.5]])


@dataclass(frozen=True)
class CropRegion:
    """A rotated square region of an image.

    Attributes:
        centre: Shape (2,), in pixels.
        up: Shape (2,). A vector of any length that points to the top of the crop.
    """

    centre: FloatArray
    side_pixels: float
    up: FloatArray

    @classmethod
    def from_points(cls, points: FloatArray, up: FloatArray) -> CropRegion:
        """Return the smallest square with orientation `up` that contains `points`.

        Args:
            points: Shape (point_count, 2), in pixels.
            up: Shape (2,).
        """
        axes = _compute_crop_axes(up)
        rotated = points @ axes.T
        minimum = rotated.min(axis=0)
        maximum = rotated.max(axis=0)
        return cls((minimum + maximum) / 2 @ axes, float((maximum - minimum).max()), up)

    def scale_and_raise(self, scale: float, upward_shift: float = 0) -> CropRegion:
        """Shift the region up by `upward_shift` side lengths, then scale it by `scale`."""
        centre = self.centre - _compute_crop_axes(self.up)[1] * upward_shift * self.side_pixels
        return CropRegion(centre, self.side_pixels * scale, self.up)

    def translate_by(self, offset: FloatArray) -> CropRegion:
        """Shift the region by `offset`, shape (2,), in pixels."""
        return CropRegion(self.centre + offset, self.side_pixels, self.up)

    def compute_mismatch(self, other: CropRegion) -> float:
        """Return how far `other` is shifted, rotated or scaled from this region, in sides."""
        offsets = self.to_image_coordinates(_EDGE_MIDPOINTS) - other.to_image_coordinates(
            _EDGE_MIDPOINTS
        )
        return float(compute_norms(offsets).mean()) / self.side_pixels

    def crop_image(
        self, pixels: ImageArray, size_pixels: int, border_mode: int
    ) -> cv2.typing.MatLike:
        """Resample this region of `pixels` to shape (size_pixels, size_pixels, channel_count)."""
        pixel_steps = _compute_crop_axes(self.up) * self.side_pixels / size_pixels
        # OpenCV's integer coordinates are pixel centres.
        corner = self.to_image_coordinates(np.full(2, 0.5 / size_pixels)) - 0.5
        return cv2.warpAffine(
            pixels,
            np.column_stack([pixel_steps.T, corner]),
            (size_pixels, size_pixels),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=border_mode,
        )

    def to_image_coordinates(self, points: FloatArray) -> FloatArray:
        """Map `points`, shape (..., 2), from crop coordinates (0 to 1) to image pixels."""
        image_points: FloatArray = (
            self.centre + (points - 0.5) @ _compute_crop_axes(self.up) * self.side_pixels
        )
        return image_points


def _compute_crop_axes(up: FloatArray) -> FloatArray:
    """Return the crop's right and down unit vectors as the rows of a (2, 2) matrix."""
    length = compute_norms(up)
    x, y = up / length if length > 0 else UP_VECTOR
    return np.array([[-y, x], [-x, -y]])
