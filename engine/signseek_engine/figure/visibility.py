"""Estimate how much of the fingers and contacts each camera angle shows."""

import numpy as np

from signseek_engine.figure.skeleton import HEAD, STRONG, Skeleton
from signseek_engine.figure.surfaces import (
    ARM_RADII,
    SPHERE_FINGERS,
    compute_arm_spheres,
    measure_squared_distances,
)
from signseek_engine.util.arrays import BoolArray, FloatArray, compute_norms, normalise_vectors

_BONE_ENDS = np.array([joint for joint in range(1, 21) if joint % 4 != 1])
_BONE_FINGERS = (_BONE_ENDS - 1) // 4
_FINGER_RADIUS = 0.03  # shoulder widths
_HEAD_RADIUS = 0.3
_MIN_CONTACT_OCCLUDER_DEPTH = 0.2  # the touching hand itself does not hide a contact
_SUFFICIENT_FRACTION = 0.8
_THUMB_WEIGHT = 0.6
_HIDDEN_HAND_COST, _TOLERATED_HIDDEN_FRACTION = 2.0, 0.4
_END_ON_CURVE_COST = 0.2
_MIN_SPREAD = 0.4  # about radians, between the index and little fingers
_MIN_EXTENDED_LENGTH = 0.3  # from the middle knuckle to its fingertip
_ARM_WEIGHTS = np.array([1, 0.8])
_ARM_FINGERS = np.pad(SPHERE_FINGERS, (0, len(ARM_RADII) - len(SPHERE_FINGERS)), constant_values=-1)
# Shape (2, bone_count, 2, sphere_count): whether a sphere is on another finger than a bone.
_CAN_OCCLUDE = ~(
    np.eye(2, dtype=bool)[:, None, :, None] & (_BONE_FINGERS[:, None, None] == _ARM_FINGERS)
)


def score_hand_visibility(
    posed: Skeleton, is_active: BoolArray, rotations: FloatArray
) -> FloatArray:
    """Return a score (angle_count,) of at most 1, in which extended fingers weigh most.

    Args:
        posed: A few frames.
        is_active: Shape (frame_count, 2), whether each hand signs in that frame.
        rotations: Shape (angle_count, 3, 3), from figure space to view space.
    """
    starts, ends = posed.hands[:, :, _BONE_ENDS - 1], posed.hands[:, :, _BONE_ENDS]
    bones, frame_count = ends - starts, len(starts)
    sines = compute_norms(np.einsum("aij,fhbj->afhbi", rotations[:, :2], bones))
    sines /= compute_norms(bones)
    middles = (starts + 0.6 * bones).reshape(frame_count, -1, 3)
    occlusions = _measure_occlusions(middles, posed, rotations, 0)
    occlusions *= _CAN_OCCLUDE.reshape(occlusions.shape[-2:])
    viewed = np.einsum("aij,fpj->afpi", rotations, middles - HEAD[0])
    is_behind_head = (compute_norms(viewed[..., :2]) < _HEAD_RADIUS) & (viewed[..., 2] > 0)
    fractions = sines * np.where(is_behind_head, 0, 1 - occlusions.max(axis=-1)).reshape(
        sines.shape
    )

    weights = compute_norms(posed.hands[:, :, 4::4] - posed.hands[:, :, 1::4]) ** 3
    weights[..., 0] *= _THUMB_WEIGHT
    weights = weights[..., _BONE_FINGERS]
    hand_fractions = (fractions * weights).sum(axis=-1) / weights.sum(axis=-1)
    hand_scores = 1 - (1 - hand_fractions / _SUFFICIENT_FRACTION).clip(min=0) ** 1.5
    hand_weights = is_active * _ARM_WEIGHTS * weights.max(axis=-1) ** 0.5
    scores: FloatArray = (hand_scores * hand_weights).sum(axis=(1, 2)) / (hand_weights.sum() + 1e-9)
    # A fist has little weight above, but it must not be behind the weak arm.
    hidden_fractions = (
        occlusions[:, :, : len(_BONE_ENDS), len(ARM_RADII) :].max(axis=-1).mean(axis=(1, 2))
    )
    scores -= _HIDDEN_HAND_COST * (hidden_fractions - _TOLERATED_HIDDEN_FRACTION).clip(min=0)
    return scores - _END_ON_CURVE_COST * _measure_hidden_curvature(posed, rotations)


def _measure_hidden_curvature(posed: Skeleton, rotations: FloatArray) -> FloatArray:
    """Return a fraction (angle_count,) that is 1 where a strong C or X hand reads as a fist."""
    hands, axes = posed.hands[:, STRONG], posed.hand_axes[:, STRONG]
    bones = normalise_vectors(np.diff(hands[:, 5:9], axis=1))
    knuckle_cosines = (bones[:, 0] * axes[..., 1]).sum(axis=-1)
    curl_cosines = (bones[:, 0] * bones[:, 2]).sum(axis=-1)
    is_curved = (knuckle_cosines > 0.7) & (curl_cosines < 0.5)
    # Spread fingers, or an extended middle finger as in F, are legible from the front.
    is_curved &= compute_norms(hands[:, 12] - hands[:, 9]) < _MIN_EXTENDED_LENGTH
    spreads = bones[:, 0] - normalise_vectors(hands[:, 18] - hands[:, 17])
    is_curved &= (spreads * axes[..., 0]).sum(axis=-1) < _MIN_SPREAD
    profiles = np.abs(rotations[:, 2] @ axes[..., 0].T)
    fractions: FloatArray = (np.interp(profiles, [0.15, 0.55], [1, 0]) * is_curved).mean(axis=1)
    return fractions


def score_contact_visibility(
    posed: Skeleton, points: FloatArray, rotations: FloatArray
) -> FloatArray:
    """Return the fraction (angle_count,) of `points` (frame_count, 3) that no arm hides."""
    occlusions = _measure_occlusions(points[:, None], posed, rotations, _MIN_CONTACT_OCCLUDER_DEPTH)
    fractions: FloatArray = 1 - occlusions.max(axis=-1).mean(axis=(1, 2))
    return fractions


def _measure_occlusions(
    points: FloatArray, posed: Skeleton, rotations: FloatArray, min_depth: float
) -> FloatArray:
    """Return how far each sphere of the arms occludes a finger's width at each of `points`.

    `points` has shape (frame_count, n, 3), and the result (angle_count, frame_count, n, spheres).
    """
    spheres = compute_arm_spheres(posed.hands, posed.elbows).reshape(len(points), -1, 3)
    to_view = rotations[:, None].swapaxes(2, 3)
    points, spheres = ((rows @ to_view).astype(np.float32) for rows in (points, spheres))
    distances = np.sqrt(measure_squared_distances(points[..., :2], spheres[..., :2]))
    reaches = (np.tile(ARM_RADII, 2) + _FINGER_RADIUS).astype(np.float32)
    is_nearer = spheres[..., None, :, 2] < points[..., 2:] - min_depth
    occlusions: FloatArray = ((reaches - distances) / (1.6 * _FINGER_RADIUS)).clip(0, 1) * is_nearer
    return occlusions
