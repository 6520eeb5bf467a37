"""Sketches: animated figures averaged over a form's clips, for forms without a video."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signseek_engine.features.poses import FEATURE_FPS, PoseSequence
from signseek_engine.features.segmentation import compute_fingertip_movement
from signseek_engine.tracking.track import LEFT, POINT_COUNT, RIGHT
from signseek_engine.util.arrays import FloatArray, interpolate_at_indices

SKETCH_FPS = FEATURE_FPS
# A hand is the strong hand if its movement exceeds the other's by this factor.
LEADING_HAND_MOVEMENT_RATIO = 1.4
_QUANTISATION_STEPS_PER_SHOULDER_WIDTH = 200  # one step is 2 mm


@dataclass(frozen=True)
class Sketch:
    """A right-handed signer, viewed from the front.

    Attributes:
        points: Shape (frame_count, 51, 3), in a track's point order, in shoulder widths from the
            shoulder midpoint, without gaps. A hand's z is relative to its wrist, smaller being
            nearer. In a one-handed sign, all joints of the left hand are at its wrist.
    """

    points: FloatArray

    @property
    def duration_seconds(self) -> float:
        return (len(self.points) - 1) / SKETCH_FPS

    def interpolate_points(self, seconds: float | Sequence[float] | FloatArray) -> FloatArray:
        """Return the points at `seconds`, in shape (*np.shape(seconds), 51, 3)."""
        return interpolate_at_indices(self.points, np.asarray(seconds, float) * SKETCH_FPS)

    def to_bytes(self) -> bytes:
        deltas = np.diff(
            (self.points * _QUANTISATION_STEPS_PER_SHOULDER_WIDTH).round().astype(np.int16),
            axis=0,
            prepend=0,
        )
        return zlib.compress(deltas.astype("<i2").transpose().tobytes(), level=9)

    @classmethod
    def from_bytes(cls, data: bytes) -> Sketch:
        deltas = np.frombuffer(zlib.decompress(data), "<i2").reshape(3, POINT_COUNT, -1).transpose()
        return cls(
            (np.cumsum(deltas, axis=0) / _QUANTISATION_STEPS_PER_SHOULDER_WIDTH).astype(np.float32)
        )


def is_led_by_left_hand(poses: PoseSequence) -> bool:
    """Return whether the left hand moves significantly more than the right.

    Segmentation may label a raised base hand as strong, which would mislead a learner.
    """
    movement = compute_fingertip_movement(poses).sum(axis=0)
    return bool(movement[LEFT] > LEADING_HAND_MOVEMENT_RATIO * movement[RIGHT])
