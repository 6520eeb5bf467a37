"""Vogler and Metaxas's eight features of a hand's 3D trajectory."""

import numpy as np

from signseek_engine.features.poses import (
    FEATURE_FPS,
    PoseSequence,
    compute_palm_centres,
    compute_palm_sizes,
)
from signseek_engine.util.arrays import FloatArray

TRAJECTORY_FEATURE_COUNT = 8
# The paper's 15 frames at 60 fps, rounded to an odd count.
TRAJECTORY_WINDOW_FRAMES = round(0.25 * FEATURE_FPS) | 1

# In shoulder widths.
CAMERA_DISTANCE = 3.5  # about 1.3 m
PALM_LENGTH_AT_CHEST = 0.22  # a palm's apparent length when it touches the chest
SPINE_BASE_Y = 1.3  # below the shoulders
_NOISE_VARIANCE = 0.03**2  # a trajectory with less variance is tracking noise


def estimate_hand_positions(poses: PoseSequence) -> FloatArray:
    """Estimate each palm's 3D position. Depth is derived only from the palm's apparent size.

    Returns:
        Shape (frame_count, 2, 3), in shoulder widths from the base of the spine, with y down and z
        towards the camera.
    """
    sizes = _build_sliding_windows(compute_palm_sizes(poses.points)).mean(axis=0)
    sizes = np.where(
        poses.hand_visibility.any(axis=0),
        np.maximum(sizes, 0.7 * PALM_LENGTH_AT_CHEST),
        PALM_LENGTH_AT_CHEST,
    )
    depth = CAMERA_DISTANCE * (1 - PALM_LENGTH_AT_CHEST / sizes)
    return np.dstack([compute_palm_centres(poses.points) - [0, SPINE_BASE_Y], depth])


def compute_trajectory_features(poses: PoseSequence) -> FloatArray:
    """Return each hand's position, velocity and two largest covariance eigenvalues.

    The eigenvalues are fractions of the trajectory's variance within the window: near (1, 0) on a
    line, (0.5, 0.5) on a circle and (0, 0) in a hold. The left hand is mirrored.

    Returns:
        Shape (frame_count, 2, 8). Position is in shoulder widths, and velocity in shoulder widths
        per second.
    """
    positions = estimate_hand_positions(poses) * [[-1, 1, 1], [1, 1, 1]]
    velocities = np.gradient(positions, axis=0) * FEATURE_FPS
    windows = _build_sliding_windows(positions)
    centred = (windows - windows.mean(axis=0)).transpose(1, 2, 3, 0)
    eigenvalues = np.linalg.eigvalsh(centred @ centred.swapaxes(-1, -2) / TRAJECTORY_WINDOW_FRAMES)
    variance_fractions = eigenvalues[..., :0:-1] / (
        eigenvalues.sum(axis=-1, keepdims=True) + _NOISE_VARIANCE
    )
    return np.dstack([positions, velocities, variance_fractions]).astype(np.float32)


def _build_sliding_windows(values: FloatArray) -> FloatArray:
    """Return the window around each frame, shape (TRAJECTORY_WINDOW_FRAMES, *values.shape)."""
    offsets = np.arange(TRAJECTORY_WINDOW_FRAMES) - TRAJECTORY_WINDOW_FRAMES // 2
    return values.take(offsets[:, None] + np.arange(len(values)), axis=0, mode="clip")
