"""The spelling network's input features.

Training calls this with PyTorch tensors, so it uses only operations that NumPy and PyTorch share.
"""

from itertools import combinations
from typing import Any

from signseek_engine.tracking.track import (
    FINGERTIPS,
    INDEX_KNUCKLE,
    KNUCKLES,
    LITTLE_KNUCKLE,
    PARENT_JOINTS,
    WRIST,
)

# The thumb's position among the fingers distinguishes A, E, M, N, S and T.
_JOINT_PAIRS = [*combinations(FINGERTIPS, 2), *((4, joint) for joint in (5, 6, 7, 10, 11, 14, 18))]
_FIRST_JOINTS, _SECOND_JOINTS = map(list, zip(*_JOINT_PAIRS, strict=True))
_VELOCITY_JOINTS = [WRIST, *FINGERTIPS]
_VELOCITY_SCALE = 0.15  # palm lengths per frame; faster movement saturates
FEATURE_COUNT = 4 * 60 + len(_JOINT_PAIRS) + 2 * len(_VELOCITY_JOINTS) + 1


def compute_input_features(hands: Any, presence: Any, array_module: Any) -> Any:
    """Return features, shape (..., frame_count, FEATURE_COUNT), that are 0 for an absent hand.

    Args:
        hands: Shape (..., frame_count, 21, 3): a finite right hand, in any unit.
        presence: Shape (..., frame_count), 1 or 0.
        array_module: `numpy` or `torch`.
    """

    def compute_lengths(vectors: Any) -> Any:
        return ((vectors * vectors).sum(-1)[..., None] + 1e-12) ** 0.5

    def normalise_lengths(vectors: Any) -> Any:
        return vectors / compute_lengths(vectors)

    def shift_to_previous(frames: Any) -> Any:
        return array_module.concatenate([frames[..., :1, :, :], frames[..., :-1, :, :]], -3)

    offsets = hands - hands[..., :1, :]
    palm_lengths = compute_lengths(offsets[..., KNUCKLES, :]).mean(-2)[..., None]
    joints = offsets / palm_lengths
    bones = normalise_lengths((joints - joints[..., PARENT_JOINTS, :])[..., 1:, :])
    finger_axis = normalise_lengths(joints[..., KNUCKLES, :].mean(-2))
    knuckle_axis = joints[..., INDEX_KNUCKLE, :] - joints[..., LITTLE_KNUCKLE, :]
    normal = normalise_lengths(array_module.linalg.cross(finger_axis, knuckle_axis))
    palm_axes = array_module.stack(
        [array_module.linalg.cross(normal, finger_axis), finger_axis, normal], -1
    )
    moving_points = hands[..., _VELOCITY_JOINTS, :2]
    velocities = (moving_points - shift_to_previous(moving_points)) / palm_lengths
    velocities = velocities * shift_to_previous(presence[..., None, None])
    blocks = [
        2 * (joints - joints.mean(-2)[..., None, :])[..., 1:, :],
        bones,
        2 * (joints - finger_axis[..., None, :])[..., 1:, :] @ palm_axes,
        bones @ palm_axes,
        3 * compute_lengths(joints[..., _FIRST_JOINTS, :] - joints[..., _SECOND_JOINTS, :]) - 2,
        2 * velocities / (compute_lengths(velocities) + _VELOCITY_SCALE),
        presence,
    ]
    features = array_module.concatenate(
        [block.reshape(*presence.shape, -1) for block in blocks], -1
    )
    return features * presence[..., None]
