"""Palm coordinates, which describe a handshape independently of position and orientation."""

import numpy as np

from signseek_engine.tracking.track import INDEX_KNUCKLE, KNUCKLES, LEFT, LITTLE_KNUCKLE, WRIST
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors

FINGER_JOINTS = np.arange(1, 21).reshape(5, 4)  # each finger's joints, the thumb first


def compute_palm_length(hands: FloatArray) -> FloatArray:
    """Return the mean wrist-to-knuckle distance, shape (...), of `hands`, shape (..., 21, 3)."""
    lengths: FloatArray = compute_norms(hands[..., KNUCKLES, :] - hands[..., [WRIST], :]).mean(
        axis=-1
    )
    return lengths


def compute_palm_axes(hands: FloatArray, side: int) -> FloatArray:
    """Return each palm's orthonormal axes.

    Args:
        hands: Shape (..., 21, 3).
        side: LEFT or RIGHT.

    Returns:
        Shape (..., 3, 3). The rows point towards the thumb, along the fingers and out of the palm.
    """
    finger_axis = normalise_vectors(hands[..., KNUCKLES, :].mean(axis=-2) - hands[..., WRIST, :])
    normal = normalise_vectors(
        np.cross(finger_axis, hands[..., INDEX_KNUCKLE, :] - hands[..., LITTLE_KNUCKLE, :])
    )
    return np.stack(
        [np.cross(normal, finger_axis), finger_axis, normal if side == LEFT else -normal], axis=-2
    )


def to_palm_coordinates(hands: FloatArray, side: int) -> FloatArray:
    """Express `hands`, shape (..., 21, 3), in palm axes and palm lengths from the wrist.

    A left and a right hand with the same handshape have the same coordinates.
    """
    wrist_offsets = hands - hands[..., [WRIST], :]
    rotated = wrist_offsets @ compute_palm_axes(hands, side).swapaxes(-1, -2)
    palm_coordinates: FloatArray = (
        rotated / np.maximum(compute_palm_length(hands), 1e-6)[..., None, None]
    )
    return palm_coordinates
