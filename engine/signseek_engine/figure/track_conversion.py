"""Conversion of one tracked sign to the figure's poses, by closed-form inverse kinematics."""

import numpy as np

from signseek_engine.features.hand_geometry import compute_palm_axes
from signseek_engine.features.poses import FEATURE_FPS, PoseSequence
from signseek_engine.figure import skeleton
from signseek_engine.figure.animation import FRAME_RATE, IDLE_ARM, Animation
from signseek_engine.figure.geometry import convert_to_quaternions, smooth_rows
from signseek_engine.figure.hand import MAX_ANGLES, MIN_ANGLES, compute_hand_joints
from signseek_engine.tracking.track import FACE_SLICE, LEFT, RIGHT, get_hand_points
from signseek_engine.util.arrays import FloatArray, normalise_vectors

# A track has no wrist depth. Each hand's farthest joint is put at this z: the strong hand's is in
# front of the face, and the weak hand's in front of the chest.
_FARTHEST_JOINT_DEPTHS = np.array([-0.5, -0.34])
_FACE_CENTRE = np.array([0, (skeleton.MOUTH_Y + 2 * skeleton.EYE_Y) / 3])
_THUMB_TWIST_INDEX = 2


def convert_poses_to_animation(poses: PoseSequence, *, two_handed: bool) -> Animation:
    """Return the animation of right-handed `poses`, which are sampled at `FEATURE_FPS`."""
    frame_count = round((len(poses) - 1) * FRAME_RATE / FEATURE_FPS) + 1
    points = poses.interpolate_frames(np.linspace(0, len(poses) - 1, frame_count)).points
    hand_count = 1 + two_handed
    hands = smooth_rows(get_hand_points(points)[:, [RIGHT, LEFT]] * skeleton.REFLECTIONS[:, None])
    hands = hands[:, :hand_count]

    axes = compute_palm_axes(hands, RIGHT)
    angles = compute_finger_angles(hands @ axes.swapaxes(-1, -2))
    wrist_offsets = skeleton.PALM_LENGTH * compute_hand_joints(angles)[0] @ axes
    centres = hands[..., :2].mean(axis=2)
    # A hand near the signer's face is moved to the same position on the figure's face.
    face_offset = _FACE_CENTRE - np.median(points[:, FACE_SLICE, :2].mean(axis=1), axis=0)
    face_weights = (centres[..., 1:] / _FACE_CENTRE[1]).clip(0, 1)
    centres = centres + face_weights * face_offset * skeleton.REFLECTIONS[:hand_count, :2]

    channels = np.tile(IDLE_ARM, (frame_count, hand_count, 1))
    wrists = channels[..., skeleton.WRIST_POSITION]
    wrists[..., :2] = centres - wrist_offsets[..., :2].mean(axis=2)
    wrists[..., 2] = _FARTHEST_JOINT_DEPTHS[:hand_count] - wrist_offsets[..., 2].max(axis=(0, 2))
    for arm in range(hand_count):
        rotations = axes[:, arm].swapaxes(-1, -2)
        channels[:, arm, skeleton.HAND_ROTATION] = convert_to_quaternions(rotations)
    channels[..., skeleton.FINGER_ANGLES] = angles
    return Animation(channels, frame_count // 2)


def compute_finger_angles(joints: FloatArray) -> FloatArray:
    """Return the clamped angles (..., 21) in radians of `joints` (..., 21, 3) in hand space."""
    batch_shape = joints.shape[:-2]
    bones = normalise_vectors(np.diff(joints[..., 1:, :].reshape(*batch_shape, 5, 4, 3), axis=-2))
    x, y, z = np.moveaxis(bones[..., 1:, 0, :], -1, 0)
    hinges = normalise_vectors(np.array([1, 0, 0]) - x[..., None] * bones[..., 1:, 0, :])
    knuckle_angles = [np.arctan2(z, y), np.arcsin(x.clip(-1, 1))]
    fingers = np.stack([*knuckle_angles, *_compute_flexions(bones[..., 1:, :, :], hinges)], axis=-1)
    thumb = _compute_thumb_angles(bones[..., 0, :, :])
    angles = np.concatenate([thumb, fingers.reshape(*batch_shape, -1)], axis=-1)
    return angles.clip(MIN_ANGLES, MAX_ANGLES)


def _compute_thumb_angles(bones: FloatArray) -> FloatArray:
    """Return spread, elevation, twist and two flexions (..., 5) of unit `bones` (..., 3, 3)."""
    x, y, z = np.moveaxis(bones[..., 0, :], -1, 0)
    spread = np.arctan2(x, y)
    lateral = np.stack([np.cos(spread), -np.sin(spread), np.zeros_like(spread)], axis=-1)
    normal = np.cross(lateral, bones[..., 0, :])
    bend = bones[..., 1, :] + bones[..., 2, :]
    twist = np.arctan2(-np.vecdot(bend, lateral), np.vecdot(bend, normal))
    # A thumb that bends backwards has the same hinge, and negative flexions.
    lowest_twist = (MAX_ANGLES[_THUMB_TWIST_INDEX] - np.pi) / 2
    twist = (twist - lowest_twist) % np.pi + lowest_twist
    hinge = np.cos(twist)[..., None] * lateral + np.sin(twist)[..., None] * normal
    angles = [spread, np.arcsin(z.clip(-1, 1)), twist, *_compute_flexions(bones, hinge)]
    return np.stack(angles, axis=-1)


def _compute_flexions(bones: FloatArray, hinges: FloatArray) -> list[FloatArray]:
    """Return the two angles (...) between unit `bones` (..., 3, 3), about `hinges` (..., 3)."""
    pairs = [(bones[..., index, :], bones[..., index + 1, :]) for index in range(2)]
    return [
        np.arctan2(np.vecdot(np.cross(first, second), hinges), np.vecdot(first, second))
        for first, second in pairs
    ]
