"""Detection of incidental movements that resemble signs, such as scratching an ear."""

import numpy as np

from signseek_engine.features.poses import compute_palm_centres
from signseek_engine.features.sign import SignFeatures
from signseek_engine.tracking.track import FACE_SLICE, FINGERTIPS, HAND_SLICES, RIGHT
from signseek_engine.util.arrays import FloatArray, compute_norms

# In shoulder widths, with the origin at the shoulder midpoint.
CHIN_Y = -0.2
EAR_X = 0.3
MAX_EAR_DISTANCE = 0.17  # to the nearest fingertip; APPLE, on the cheek, exceeds it
MAX_SCRATCH_DISPLACEMENT = 0.06  # median distance of the palm from its median position


def is_one_hand_at_head(sign: SignFeatures) -> bool:
    """Return whether one hand stays above the chin, as when adjusting hair or glasses."""
    return not sign.two_handed and bool(
        np.median(_compute_strong_palm_positions(sign)[:, 1]) < CHIN_Y
    )


def is_ear_scratch(sign: SignFeatures) -> bool:
    """Return whether `sign` resembles an ear scratch, which no matcher can distinguish from EAR."""
    palm_position = np.median(_compute_strong_palm_positions(sign), axis=0)
    is_stationary = (
        np.median(compute_norms(_compute_strong_palm_positions(sign) - palm_position))
        < MAX_SCRATCH_DISPLACEMENT
    )
    points = sign.poses.points[..., :2]
    ear_positions = points[:, FACE_SLICE].mean(axis=1, keepdims=True) + np.array([-EAR_X, 0])
    ear_distance = np.median(
        compute_norms(points[:, HAND_SLICES[RIGHT]][:, FINGERTIPS] - ear_positions).min(axis=1)
    )
    return is_one_hand_at_head(sign) and bool(
        is_stationary and palm_position[0] < -EAR_X and ear_distance < MAX_EAR_DISTANCE
    )


def _compute_strong_palm_positions(sign: SignFeatures) -> FloatArray:
    return compute_palm_centres(sign.poses.points)[:, RIGHT]
