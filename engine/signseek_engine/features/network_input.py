"""The sign network's input features, shared by training and inference."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from signseek_engine.features.poses import (
    TYPICAL_PALM_LENGTH,
    PoseSequence,
    compute_palm_centres,
    compute_palm_sizes,
    get_elbow_positions,
)
from signseek_engine.features.segmentation import HANGING_HAND_Y, compute_fingertip_movement
from signseek_engine.tracking.track import (
    EYES,
    FINGERTIPS,
    INDEX_KNUCKLE,
    LITTLE_KNUCKLE,
    MIDDLE_KNUCKLE,
    MOUTH,
    PARENT_JOINTS,
    WRIST,
    get_hand_points,
)
from signseek_engine.util.arrays import FloatArray, IntArray, compute_norms, normalise_vectors

RESAMPLED_FRAME_COUNT = 16  # every sign is resampled to this length for its embedding
HAND_INPUT_SIZE = 215
PAIR_INPUT_SIZE = 49

_CONTACT_POINTS = [WRIST, MIDDLE_KNUCKLE, *FINGERTIPS]
_CONTACT_RANGE = 0.25  # shoulder widths
_LEFT_HAND_MIRROR_FACTORS = np.array([[-1, 1, 1], [1, 1, 1]], np.float32)[:, None]
# In shoulder widths. The limit prevents a tracking jump from dominating the resampling.
_MAX_MOVEMENT_PER_FRAME = 0.15


def compute_sign_progress(poses: PoseSequence, movement_weight: float) -> FloatArray:
    """Return each frame's progress through the sign, shape (frame_count,), from 0 to 1.

    `movement_weight` blends elapsed time (0) with fingertip movement (1). Measuring by movement
    makes long and short holds similar.
    """
    increments = (
        np.minimum(compute_fingertip_movement(poses).max(axis=1), _MAX_MOVEMENT_PER_FRAME) + 1e-3
    )
    increments = movement_weight * increments / increments.sum() + (1 - movement_weight) / len(
        increments
    )
    return np.append(0, np.cumsum(increments))


def resample_by_progress(
    poses: PoseSequence, fractions: FloatArray, movement_weight: float
) -> PoseSequence:
    """Sample `poses` at `fractions` of their progress, shape (sample_count,), from 0 to 1."""
    return poses.interpolate_frames(
        np.interp(fractions, compute_sign_progress(poses, movement_weight), np.arange(len(poses)))
    )


def build_network_input(
    poses: PoseSequence, split_indices: Sequence[int] = ()
) -> tuple[FloatArray, FloatArray]:
    """Compute the network's input features from each frame and its adjacent frames.

    Args:
        poses: A batch with points of shape (batch_size, frame_count, 51, 3).
        split_indices: The frames that start another sequence, if several are concatenated.

    Returns:
        The hand features, shape (batch_size, frame_count, 2, HAND_INPUT_SIZE), and the contact
        features between the hands, shape (batch_size, frame_count, PAIR_INPUT_SIZE). The left
        hand is mirrored so that both hands share weights.
    """
    points = poses.points
    compute_time_gradient = partial(
        _compute_time_gradient, *_find_adjacent_frames(points.shape[1], split_indices)
    )
    mirror_factors = _LEFT_HAND_MIRROR_FACTORS[..., :2]
    hands = get_hand_points(points) * _LEFT_HAND_MIRROR_FACTORS
    palm_sizes = compute_palm_sizes(points)[..., None]
    palm_centres = compute_palm_centres(points)
    # The visibility of a hanging hand depends on the camera framing, not on the sign.
    raised_weights = np.clip((HANGING_HAND_Y + 0.25 - palm_centres[..., 1:]) / 0.25, 0, 1)
    visibility = poses.hand_visibility[..., None]

    contact_points = hands[..., _CONTACT_POINTS, :2]
    mouth = points[..., None, [MOUTH], :2] * mirror_factors
    eyes = points[..., None, EYES, :2].mean(axis=-2, keepdims=True) * mirror_factors
    centre = palm_centres[..., None, :] * mirror_factors
    other_centre = palm_centres[..., ::-1, None, :] * mirror_factors
    log_scale = np.log(palm_sizes / TYPICAL_PALM_LENGTH)
    handshape_features = _compute_handshape_features(hands, palm_sizes) * (0.5 + 0.5 * visibility)
    location_features = _concatenate_features(
        centre * 2,
        (contact_points - mouth) * 2,
        np.exp(-compute_norms(contact_points - mouth) / _CONTACT_RANGE)[..., None] * 3,
        np.exp(-compute_norms(contact_points - eyes) / _CONTACT_RANGE)[..., None] * 3,
        np.tanh((contact_points - other_centre) * 2) * raised_weights[..., ::-1, None, :] * 1.5,
        np.tanh(compute_time_gradient(contact_points) * 10) * 2,
        np.tanh(compute_time_gradient(centre) * 30),
        normalise_vectors(centre - get_elbow_positions(points)[..., None, :] * mirror_factors),
    )
    hand_input = np.concatenate(
        [
            handshape_features,
            location_features,
            log_scale * 2,
            np.tanh(compute_time_gradient(log_scale) * 15),
            visibility,
        ],
        axis=-1,
    )

    left_points = contact_points[..., 0, :, None, :] * mirror_factors[0]
    right_points = contact_points[..., 1, None, :, :]
    contact_scores = np.exp(-compute_norms(left_points - right_points) / _CONTACT_RANGE) * 3
    pair_input = contact_scores.reshape(*contact_scores.shape[:-2], -1) * raised_weights.min(
        axis=-2
    )
    return hand_input * raised_weights, pair_input


def mirror_pair_input(pair_input: FloatArray) -> FloatArray:
    """Return the contact features of the mirror image, in which the hands are swapped."""
    contact_scores = pair_input.reshape(*pair_input.shape[:-1], len(_CONTACT_POINTS), -1)
    return contact_scores.mT.reshape(pair_input.shape)


def _compute_handshape_features(hands: FloatArray, palm_sizes: FloatArray) -> FloatArray:
    """Return joints and bone directions in camera axes, and finger joints in palm axes."""
    joints = (hands - hands[..., [WRIST], :]) / palm_sizes[..., None]
    bones = normalise_vectors(joints[..., 1:, :] - joints[..., PARENT_JOINTS[1:], :])
    finger_axis = normalise_vectors(joints[..., MIDDLE_KNUCKLE, :])
    normal = normalise_vectors(
        np.cross(joints[..., INDEX_KNUCKLE, :], joints[..., LITTLE_KNUCKLE, :])
    )
    axes = np.stack([finger_axis, normal, np.cross(finger_axis, normal)], axis=-1)
    finger_joint_indices = [*FINGERTIPS, *(tip - 2 for tip in FINGERTIPS)]
    palm_coordinates = joints[..., finger_joint_indices, :] @ axes
    return _concatenate_features(
        joints[..., 2:, :], bones * 1.5, normal[..., None, :] * 2, palm_coordinates * 2
    )


def _find_adjacent_frames(
    frame_count: int, split_indices: Sequence[int]
) -> tuple[IntArray, IntArray]:
    """Return each frame's previous and next index, or its own at an end of its sequence."""
    previous_indices = np.arange(-1, frame_count - 1)
    next_indices = np.arange(1, frame_count + 1)
    for start in (0, *split_indices):
        previous_indices[start] += 1
        next_indices[start - 1] -= 1
    return previous_indices, next_indices


def _compute_time_gradient(
    previous_indices: IntArray, next_indices: IntArray, values: FloatArray
) -> FloatArray:
    """Return the finite differences of `values`, shape (batch_size, frame_count, ...)."""
    differences = values.take(next_indices, axis=1) - values.take(previous_indices, axis=1)
    steps = (next_indices - previous_indices).astype(values.dtype)
    gradient: FloatArray = differences / steps.reshape(-1, *[1] * (values.ndim - 2))
    return gradient


def _concatenate_features(*groups: FloatArray) -> FloatArray:
    return np.concatenate([group.reshape(*group.shape[:3], -1) for group in groups], axis=-1)
