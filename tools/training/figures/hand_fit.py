"""Fit the jointed hand to tracked landmarks by regularised Gauss-Newton steps."""

from dataclasses import dataclass

import numpy as np

from signseek_engine.features.hand_geometry import compute_palm_length
from signseek_engine.figure.geometry import create_rotations
from signseek_engine.figure.hand import (
    ANGLE_COUNT,
    ANGLE_FINGERS,
    ANGLE_PIVOTS,
    JOINT_COUNT,
    MAX_ANGLES,
    MIN_ANGLES,
    compute_hand_joints,
)
from signseek_engine.util.arrays import FloatArray, compute_norms

_ITERATION_COUNT = 3
_AXIS_WEIGHTS = np.array([1, 1, 0.4])  # the tracker's depth is less reliable than x and y
# The tracker compresses depth: a palm along the camera's axis measures 60% of its length.
DEPTH_GAIN = 1.5
_OUTLIER_DISTANCE = 0.3  # palm lengths
_PRIOR_WEIGHTS = np.array([0.3, 0.3, 0.6, 0.15, 0.08, *[0.2, 0.8, 0.08, 0.08] * 4])
_RIGID_PRIOR_WEIGHTS = np.array([0.3, 0.3, 0.6, 0.3, 0.3, *[0.08, 0.8, 1.5, 1.5] * 4])
_JOINTS = np.arange(JOINT_COUNT)
# (angle, joint): whether the angle moves the joint.
_IS_DISTAL = (ANGLE_PIVOTS[:, None] < _JOINTS) & (4 * ANGLE_FINGERS[:, None] + 4 >= _JOINTS)


@dataclass(frozen=True)
class HandFit:
    """Each array has a leading axis of frames.

    Attributes:
        angles: (..., 21), in radians.
        rotations: (..., 3, 3), from hand space to figure space.
        scales: The apparent palm length, in shoulder widths.
        errors: The mean distance from the landmarks in x and y, in palm lengths.
    """

    angles: FloatArray
    rotations: FloatArray
    scales: FloatArray
    errors: FloatArray


def fit_hands(hands: FloatArray, prior_angles: FloatArray, *, is_rigid: bool) -> HandFit:
    """Fit tracked right `hands` (frame_count, 21, 3) near `prior_angles` (frame_count, 21).

    With `is_rigid` the fingers keep their curvature, so a foreshortened one bends at the knuckle.
    """
    prior_weights = _RIGID_PRIOR_WEIGHTS if is_rigid else _PRIOR_WEIGHTS
    damping = np.diag(np.concatenate([np.full(7, 0.05), prior_weights]))
    hands = hands * [1, 1, DEPTH_GAIN]
    frame_count, sizes = len(hands), compute_palm_length(hands)
    targets = (hands - hands.mean(axis=1, keepdims=True)) / sizes[:, None, None]
    angles = prior_angles.copy()
    joints, axes = compute_hand_joints(angles)
    rotations = solve_rotations(joints, targets)
    translations = -(joints @ rotations.swapaxes(1, 2)).mean(axis=1)
    scales = np.ones(frame_count)
    jacobian = np.empty((frame_count, 7 + ANGLE_COUNT, JOINT_COUNT, 3))
    jacobian[:, 3:6] = np.eye(3)[:, None]
    for iteration in range(_ITERATION_COUNT + 1):
        points = scales[:, None, None] * joints @ rotations.swapaxes(1, 2)
        residuals = targets - points - translations[:, None]
        if iteration == _ITERATION_COUNT:
            break
        robust_weights = 1 / np.sqrt(1 + (compute_norms(residuals) / _OUTLIER_DISTANCE) ** 2)
        weights = robust_weights[..., None] * _AXIS_WEIGHTS
        jacobian[:, :3] = np.cross(np.eye(3)[:, None], points[:, None])
        jacobian[:, 6] = points
        jacobian[:, 7:] = 0
        angle, joint = np.nonzero(_IS_DISTAL)
        levers = points[:, joint] - points[:, ANGLE_PIVOTS[angle]]
        jacobian[:, 7 + angle, joint] = np.cross(
            (axes @ rotations.swapaxes(1, 2))[:, angle], levers
        )
        weighted = (jacobian * weights[:, None]).reshape(frame_count, 7 + ANGLE_COUNT, -1)
        gradient = weighted @ (residuals * weights).reshape(frame_count, -1, 1)
        gradient[:, 7:, 0] += prior_weights * (prior_angles - angles)
        normal_matrices = weighted @ weighted.swapaxes(1, 2) + damping
        step = np.linalg.solve(normal_matrices, gradient)[..., 0]
        rotations = create_rotations(step[:, :3]) @ rotations
        translations += step[:, 3:6]
        scales *= np.exp(step[:, 6].clip(-0.3, 0.3))
        angles = (angles + step[:, 7:]).clip(MIN_ANGLES, MAX_ANGLES)
        joints, axes = compute_hand_joints(angles)
    return HandFit(angles, rotations, scales * sizes, compute_norms(residuals[..., :2]).mean(-1))


def solve_rotations(sources: FloatArray, targets: FloatArray) -> FloatArray:
    """Return the rotations (..., 3, 3) that best map `sources` to `targets` (..., n, 3)."""
    centred = sources - sources.mean(axis=-2, keepdims=True)
    return project_to_rotations(targets.swapaxes(-1, -2) @ centred)


def project_to_rotations(matrices: FloatArray) -> FloatArray:
    """Return the rotations nearest to `matrices` (..., 3, 3)."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    rotations: FloatArray = left @ right
    return rotations
