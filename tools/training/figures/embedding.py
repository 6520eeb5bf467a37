"""The embedding of an animation, from the landmarks that the tracker would give for it."""

import numpy as np

from signseek_engine.features.network import SignNetwork
from signseek_engine.features.poses import FEATURE_FPS, TYPICAL_FACE_POINTS, PoseSequence
from signseek_engine.features.sign import MIN_SIGN_FRAMES
from signseek_engine.figure.animation import FRAME_RATE, Animation
from signseek_engine.figure.skeleton import STRONG, WEAK, compute_skeleton
from signseek_engine.tracking.track import (
    ARM_WRISTS,
    BOTH_HANDS_SLICE,
    ELBOWS,
    FACE_SLICE,
    LEFT,
    POINT_COUNT,
    SHOULDERS,
    WRIST,
)
from signseek_engine.util.arrays import FloatArray

_HAND_SCALE = 0.78  # the figure's hands are enlarged for legibility
# In figure space: in front of the chin, at a studio camera's distance.
_CAMERA_POSITION = np.array([0, -0.4, -3.6])
# In shoulder widths. A segmented sign keeps the end of the rise from rest, and the return's start.
_APPROACH_DISTANCES = np.array([0.3, 0.18, 0.08])


def compute_animation_embedding(animation: Animation, network: SignNetwork) -> FloatArray:
    """Return the unit embedding, shape (EMBEDDING_SIZE,)."""
    poses = convert_animation_to_poses(animation)
    return network.compute_embedding(poses, include_mirrored=animation.hand_count == 2)


def convert_animation_to_poses(animation: Animation) -> PoseSequence:
    """Return right-handed poses at FEATURE_FPS."""
    skeleton = compute_skeleton(animation.get_poses())
    hands = _project_hands(skeleton.hands[:, [WEAK, STRONG]])
    points = np.zeros((len(hands), POINT_COUNT, 3), np.float32)
    points[:, BOTH_HANDS_SLICE] = hands.reshape(len(hands), -1, 3)
    points[:, SHOULDERS, 0] = 0.5, -0.5
    points[:, ELBOWS, :2] = skeleton.elbows[:, [WEAK, STRONG], :2]
    points[:, ARM_WRISTS] = hands[:, :, WRIST]
    points[:, FACE_SLICE] = TYPICAL_FACE_POINTS

    offsets = np.zeros((len(_APPROACH_DISTANCES), POINT_COUNT, 3), np.float32)
    offsets[:, BOTH_HANDS_SLICE, 1] = _APPROACH_DISTANCES[:, None]
    points = np.concatenate([points[0] + offsets, points, points[-1] + offsets[::-1]])
    visibility = np.ones((len(points), 2), np.float32)
    visibility[:, LEFT] = animation.hand_count == 2
    frame_count = max(round(len(points) * FEATURE_FPS / FRAME_RATE), MIN_SIGN_FRAMES)
    frame_indices = np.linspace(0, len(points) - 1, frame_count, dtype=np.float32)
    return PoseSequence(points, visibility).interpolate_frames(frame_indices)


def _project_hands(hands: FloatArray) -> FloatArray:
    """Apply perspective to `hands`, shape (..., 21, 3), and make z relative to each wrist."""
    centres = hands.mean(axis=-2, keepdims=True)
    magnifications = _CAMERA_POSITION[2] / (_CAMERA_POSITION[2] - centres[..., 2:])
    rays = centres + _HAND_SCALE * (hands - centres) - _CAMERA_POSITION
    projected: FloatArray = _CAMERA_POSITION + magnifications * rays
    projected[..., 2] -= projected[..., [WRIST], 2]
    return projected
