"""Per-parameter differences between one hand of an attempt and the same hand of an example.

Lengths are in shoulder widths, and both performances are normalised to right-handed.
"""

from dataclasses import dataclass

import numpy as np

from signseek_engine.features.hand_geometry import compute_palm_axes, to_palm_coordinates
from signseek_engine.tracking.track import FINGERTIPS
from signseek_engine.util.arrays import FloatArray, compute_norms

_MIN_TRACKED_SAMPLES = 3  # with fewer, handshape and orientation are not compared
_MIN_HAND_VISIBILITY = 0.5
# Hand tracking errors are common, so a difference must persist for most of the sign.
_SUSTAINED_DIFFERENCE_QUANTILE = 0.25
_ALIGNMENT_TOLERANCE_SAMPLES = 3  # maximum time alignment error
# The y axis has less weight, because preparation and retraction also move a hand vertically.
_PATH_AXIS_WEIGHTS = np.array([1, 0.6])
_DISPLACEMENT_AXIS_WEIGHTS = np.array([1, 0.4])


@dataclass(frozen=True)
class HandSamples:
    """One hand, sampled at times that correspond between the attempt and the example.

    `positions` has shape (sample_count, 2) and `visibility` (sample_count,). `joints` has shape
    (sample_count, 21, 3), or is None if the example is a model.
    """

    positions: FloatArray
    joints: FloatArray | None
    visibility: FloatArray

    @property
    def extent(self) -> float:
        """The maximum distance between any two positions."""
        return float(compute_norms(self.positions[:, None] - self.positions).max())

    @property
    def displacement(self) -> FloatArray:
        """The vector from the movement's start to its end, with shape (2,)."""
        displacement: FloatArray = self.positions[-3:].mean(axis=0) - self.positions[:3].mean(
            axis=0
        )
        return displacement


def compute_location_offset(attempt: HandSamples, example: HandSamples) -> FloatArray:
    """Return the median of attempt minus example positions: shape (2,), in shoulder widths."""
    offset: FloatArray = np.median(attempt.positions - example.positions, axis=0)
    return offset


def compute_path_distances(attempt: HandSamples, example: HandSamples) -> FloatArray:
    """Return the distance between the path shapes and between the displacements, shape (2,).

    Both are divided by 1 plus the smaller extent, because large movements vary more.
    """
    attempt_path, example_path = (
        hand.positions - hand.positions.mean(axis=0) for hand in (attempt, example)
    )
    pairwise_distances = compute_norms((attempt_path[:, None] - example_path) * _PATH_AXIS_WEIGHTS)
    sample_indices = np.arange(len(attempt_path))
    pairwise_distances[
        np.abs(sample_indices[:, None] - sample_indices) > _ALIGNMENT_TOLERANCE_SAMPLES
    ] = np.inf
    shape_distance = max(
        pairwise_distances.min(axis=0).mean(), pairwise_distances.min(axis=1).mean()
    )
    displacement_distance = compute_norms(
        (attempt.displacement - example.displacement) * _DISPLACEMENT_AXIS_WEIGHTS
    )
    distances: FloatArray = np.array([shape_distance, displacement_distance])
    return distances / (1 + min(attempt.extent, example.extent))


def select_jointly_tracked_joints(attempt: HandSamples, example: HandSamples) -> FloatArray | None:
    """Return the joints at the samples in which both the attempt and the example are tracked.

    Returns:
        Shape (2, sample_count, 21, 3), attempt first, or None if there are too few such samples.
    """
    tracked_in_both = np.minimum(attempt.visibility, example.visibility) > _MIN_HAND_VISIBILITY
    if (
        attempt.joints is None
        or example.joints is None
        or tracked_in_both.sum() < _MIN_TRACKED_SAMPLES
    ):
        return None
    return np.stack([attempt.joints[tracked_in_both], example.joints[tracked_in_both]])


def compute_finger_extension_differences(hands: FloatArray, side: int) -> FloatArray:
    """Return each finger's wrist-to-tip distance in the attempt minus that in the example.

    Args:
        hands: Shape (2, sample_count, 21, 3), attempt first.
        side: `LEFT` or `RIGHT`.

    Returns:
        Shape (5,), thumb first, in palm lengths.
    """
    attempt_extensions, example_extensions = compute_norms(
        to_palm_coordinates(hands, side)[:, :, FINGERTIPS]
    )
    sustained_differences = np.quantile(
        np.abs(attempt_extensions - example_extensions), _SUSTAINED_DIFFERENCE_QUANTILE, axis=0
    )
    differences: FloatArray = np.copysign(
        sustained_differences, np.median(attempt_extensions - example_extensions, axis=0)
    )
    return differences


def compute_orientation_difference_degrees(hands: FloatArray, side: int) -> float:
    """Return the sustained rotation angle between the attempt's and the example's palm.

    Args:
        hands: Shape (2, sample_count, 21, 3), attempt first.
        side: `LEFT` or `RIGHT`.
    """
    attempt_axes, example_axes = compute_palm_axes(hands, side)
    cosines = ((attempt_axes * example_axes).sum(axis=(1, 2)) - 1) / 2
    return float(
        np.quantile(np.degrees(np.arccos(cosines.clip(-1, 1))), _SUSTAINED_DIFFERENCE_QUANTILE)
    )
