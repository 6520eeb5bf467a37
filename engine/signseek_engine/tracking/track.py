"""The track: hand, arm and face landmarks for each frame of a clip."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signseek_engine.util.arrays import FloatArray

# Left and right are the signer's. These are also the indices on an array's hand axis.
LEFT, RIGHT = 0, 1
HAND_SLICES = (slice(0, 21), slice(21, 42))
BOTH_HANDS_SLICE = slice(0, 42)
SHOULDERS = (42, 43)
ELBOWS = (44, 45)
ARM_WRISTS = (46, 47)
MOUTH = 48
EYES = (50, 49)
ARMS_SLICE = slice(42, 48)
FACE_SLICE = slice(48, 51)
BODY_SLICE = slice(42, 51)
POINT_COUNT = 51

# A hand's joints, in MediaPipe's order.
HAND_JOINT_COUNT = 21
WRIST = 0
INDEX_KNUCKLE, MIDDLE_KNUCKLE, RING_KNUCKLE, LITTLE_KNUCKLE = 5, 9, 13, 17
KNUCKLES = [INDEX_KNUCKLE, MIDDLE_KNUCKLE, RING_KNUCKLE, LITTLE_KNUCKLE]
FINGERTIPS = [4, 8, 12, 16, 20]
PARENT_JOINTS = [0, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19]

MAX_COORDINATE_MAGNITUDE = 10_000  # frame heights, or pixels in a pose file that states no height

_MIRRORED_POINT_INDICES = [*range(21, 42), *range(21), 43, 42, 45, 44, 47, 46, 48, 50, 49]


@dataclass(frozen=True)
class Track:
    """Landmarks over time.

    Attributes:
        times: Shape (frame_count,), in seconds, ascending.
        points: Shape (frame_count, 51, 3), in frame heights, with x to the right and y down, and
            NaN for undetected points. Only hands have z: the depth relative to their own wrist,
            smaller being nearer.
    """

    times: FloatArray
    points: FloatArray

    @classmethod
    def from_frames(cls, times: Sequence[float], frame_points: Sequence[FloatArray]) -> Track:
        """Build a track from `times` in seconds and one (51, 3) array for each frame."""
        return cls(
            np.array(times, float), np.array(frame_points, np.float32).reshape(-1, POINT_COUNT, 3)
        )

    def slice_by_time(self, start_seconds: float, end_seconds: float) -> Track:
        in_range = (self.times >= start_seconds) & (self.times <= end_seconds)
        return Track(self.times[in_range], self.points[in_range])

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, times=self.times, points=self.points.astype("<f4"))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Track:
        with np.load(io.BytesIO(data)) as arrays:
            return cls(arrays["times"], arrays["points"])


def get_hand_points(points: FloatArray) -> FloatArray:
    """View points of shape (..., 51, n) as hands of shape (..., 2, 21, n)."""
    return points[..., BOTH_HANDS_SLICE, :].reshape(
        *points.shape[:-2], 2, HAND_JOINT_COUNT, points.shape[-1]
    )


def mirror_points(points: FloatArray) -> FloatArray:
    """Reflect `points`, shape (..., 51, 3), in x = 0, and swap the left and right landmarks."""
    mirrored = np.take(points, _MIRRORED_POINT_INDICES, axis=-2)
    mirrored[..., 0] *= -1
    return mirrored


def extract_blazepose_body_points(landmarks: FloatArray) -> FloatArray:
    """Convert MediaPipe pose `landmarks`, shape (..., 33, n), to body points, (..., 9, n)."""
    mouth = landmarks[..., 9:11, :].mean(axis=-2, keepdims=True)
    return np.concatenate([landmarks[..., 11:17, :], mouth, landmarks[..., [5, 2], :]], axis=-2)
