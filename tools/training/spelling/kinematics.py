"""Batched forward kinematics of the jointed hand, and conversion of tracked hands to its poses.

A pose vector holds the joint angles, a quaternion, and each joint's residual in hand space. The
residuals keep the tracker's systematic errors, so a pose reproduces its tracked hand exactly.
"""

import numpy as np
import torch
from torch import Tensor

from signseek_engine.features.hand_geometry import compute_palm_length
from signseek_engine.figure import hand
from signseek_engine.figure.geometry import convert_to_quaternions
from signseek_engine.util.arrays import FloatArray
from tools.training.figures.hand_fit import DEPTH_GAIN, fit_hands

ANGLES = slice(0, hand.ANGLE_COUNT)
QUATERNION = slice(ANGLES.stop, ANGLES.stop + 4)
RESIDUALS = slice(QUATERNION.stop, QUATERNION.stop + 3 * hand.JOINT_COUNT)
# The finger that each element of a pose vector belongs to. 5 is the palm.
POSE_FINGERS = np.concatenate(
    [hand.ANGLE_FINGERS, np.full(4 + 3, 5), np.repeat(np.arange(5), 4 * 3)]
)
RELAXED_ANGLES = np.radians([30, 30, 50, 15, 15, *[25, 0, 30, 15] * 4])
# The relative size of each angle's noise. The fingers' spread distinguishes R, U and V.
ANGLE_NOISE_SCALES = torch.tensor([*[1.0] * 5, *[1, 0.3, 1, 1] * 4])
_FIT_PASS_COUNT = 3
# Quaternions take the sign that is nearer to this one: fingers up, and palm half turned inwards.
_REFERENCE_QUATERNION = np.array([0, 0.92, 0, 0.38])
_FIT_BATCH_SIZE = 2000


def fit_poses(hands: FloatArray) -> FloatArray:
    """Return a pose vector for each of the tracked right `hands`, shape (hand_count, 21, 3)."""
    batches = np.split(hands, range(_FIT_BATCH_SIZE, len(hands), _FIT_BATCH_SIZE))
    return np.concatenate([_fit_pose_batch(batch) for batch in batches]).astype(np.float32)


def _fit_pose_batch(hands: FloatArray) -> FloatArray:
    angles: FloatArray = np.tile(RELAXED_ANGLES, (len(hands), 1))
    for _ in range(_FIT_PASS_COUNT):
        fit = fit_hands(hands, angles, is_rigid=False)
        angles = fit.angles
    targets = (hands - hands[:, :1]) * [1, 1, DEPTH_GAIN]
    targets = targets / compute_palm_length(targets)[:, None, None]
    residuals = targets @ fit.rotations - hand.compute_hand_joints(angles)[0]
    quaternions = convert_to_quaternions(fit.rotations)
    quaternions *= np.where(quaternions @ _REFERENCE_QUATERNION < 0, -1, 1)[:, None]
    return np.concatenate([angles, quaternions, residuals.reshape(len(hands), -1)], axis=1)


def compute_pose_joints(poses: Tensor) -> Tensor:
    """Return the joints (..., 21, 3) of `poses`, in palm lengths from the wrist, at true depth."""
    angles = poses[..., ANGLES]
    fingers = [
        _compute_finger_joints(angles[..., None, :5], slice(0, 1), range(5)),
        _compute_finger_joints(angles[..., 5:].unflatten(-1, (4, 4)), slice(1, 5), range(5, 9)),
    ]
    joints = torch.cat([torch.zeros_like(fingers[0][..., :1, :]), *fingers], -2)
    joints = joints + poses[..., RESIDUALS].unflatten(-1, (hand.JOINT_COUNT, 3))
    quaternions = torch.nn.functional.normalize(poses[..., None, QUATERNION], dim=-1)
    axes = quaternions[..., 1:].expand_as(joints)
    twice_cross = 2 * torch.linalg.cross(axes, joints)
    return joints + quaternions[..., :1] * twice_cross + torch.linalg.cross(axes, twice_cross)


def _compute_finger_joints(angles: Tensor, fingers: slice, angle_indices: range) -> Tensor:
    """Return (..., 4 * finger_count, 3), given `angles` (..., finger_count, len(angle_indices))."""
    basis = list(torch.eye(3))
    joints = [angles.new_tensor(hand.FINGER_BASES[fingers]).expand(*angles.shape[:-1], 3)]
    for column, index in enumerate(angle_indices):
        axis = hand.ANGLE_AXES[index]
        angle = angles[..., column, None] * hand.AXIS_SIGNS[axis]
        first, second = (axis + 1) % 3, (axis + 2) % 3
        basis[first], basis[second] = (
            angle.cos() * basis[first] + angle.sin() * basis[second],
            angle.cos() * basis[second] - angle.sin() * basis[first],
        )
        if hand.BONE_LENGTHS[index]:
            lengths = angles.new_tensor(hand.BONE_LENGTHS[index::4][: angles.shape[-2]])
            joints.append(joints[-1] + lengths[:, None] * basis[1])
    return torch.stack(joints, -2).flatten(-3, -2)


def rotate_points(points: Tensor, angles: Tensor) -> Tensor:
    """Rotate `points` (..., n, 3) by `angles` (..., 3) in radians: about y, then x, then z."""
    coordinates = list(points.unbind(-1))
    for axis in (1, 0, 2):
        cosine, sine = angles[..., axis, None].cos(), angles[..., axis, None].sin()
        first, second = (axis + 1) % 3, (axis + 2) % 3
        coordinates[first], coordinates[second] = (
            cosine * coordinates[first] - sine * coordinates[second],
            sine * coordinates[first] + cosine * coordinates[second],
        )
    return torch.stack(coordinates, -1)
