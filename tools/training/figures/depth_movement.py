"""Restore a coded movement or direction along the camera's axis, which the tracks lack."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from signseek_engine.figure.arrows import measure_roundness, project_on_principal_axes
from signseek_engine.figure.geometry import create_rotations, smooth_rows
from signseek_engine.figure.hand import FINGERTIPS, PALM_JOINTS, compute_hand_joints
from signseek_engine.figure.skeleton import HEAD, REFLECTIONS, STRONG, WEAK
from signseek_engine.util.arrays import (
    FloatArray,
    compute_norms,
    interpolate_at_indices,
    normalise_vectors,
)
from tools.training.figures.alignment import count_strokes
from tools.training.figures.coding import Location, SignCoding
from tools.training.figures.consensus import HandMotion, resample_motion
from tools.training.figures.handshape_prior import HandshapePrior
from tools.training.figures.handshapes import VARIANT_NAMES
from tools.training.figures.placement import Constraints

_MIN_VISIBLE_TRAVEL = 0.1  # shoulder widths that some fingertip must move
_MIN_CIRCLE_ROUNDNESS = 0.7
_MAX_TAP_TRAVEL = 0.26
_INDEX_KNUCKLE_ANGLE = 5
_MAX_FORESHORTENED_LENGTH = 0.16  # of an index finger that is 0.27 long
_MAX_POINTING_ANGLE = np.radians(25)
_TAP_DISTANCE, _STROKE_DISTANCE = 0.14, 0.24
_FRAMES_PER_TAP, _FRAMES_PER_STROKE = 5, 9


def add_depth_movement(
    motions: Sequence[HandMotion],
    points: FloatArray,
    key_frame_index: int,
    coding: SignCoding | None,
    constraints: Constraints,
) -> tuple[list[HandMotion], FloatArray, int]:
    """Turn a hand that hardly moves, but is coded with a path, into an approach or two taps.

    Args:
        points: Shape (frame_count, hand_count, point_count, 3), from `place_hands`.

    Returns:
        The motions, points and key frame index, unchanged if the tracks show the movement.
    """
    if coding:
        points = _complete_circle(points, coding, constraints)
        points = _add_missing_stroke(motions[STRONG], points, coding, constraints)
    travel = compute_norms(np.ptp(points[:, STRONG, FINGERTIPS], axis=0)).max()
    is_coded_path = coding and coding.has_path and not coding.has_finger_movement
    is_missing = travel < _MIN_VISIBLE_TRAVEL
    if coding and coding.is_repeated and coding.has_contact and coding.is_straight:
        stroke_count = count_strokes(points[:, STRONG, FINGERTIPS], min_extent=0.045)
        is_missing |= travel < _MAX_TAP_TRAVEL and stroke_count < 3 and not coding.is_compound
    if not coding or not is_coded_path or coding.has_twist or not is_missing:
        return list(motions), points, key_frame_index
    if coding.is_repeated:
        lifts = _TAP_DISTANCE * (1 + np.cos(np.linspace(0, 3 * np.pi, 3 * _FRAMES_PER_TAP))) / 2
    else:
        lifts = _STROKE_DISTANCE * (1 + np.cos(np.linspace(0, np.pi, _FRAMES_PER_STROKE))) / 2
    positions = np.full(len(lifts), float(key_frame_index))
    points = interpolate_at_indices(points, positions)
    displacements = lifts[:, None, None] * _find_lift_direction(points[0], constraints)
    points[:, : points.shape[1] if constraints.is_symmetric else 1] += displacements[:, None]
    held_motions = [resample_motion(motion, positions) for motion in motions]
    return held_motions, points, len(lifts) - 1


def point_at_body(motion: HandMotion, prior: HandshapePrior) -> HandMotion:
    """Aim a lone index finger at the torso that it touches. The hand hides it from the tracker."""
    if any(VARIANT_NAMES[variant] not in ("1", "flat_1") for variant in prior.variants):
        return motion
    apparent_length = np.median(compute_norms(motion.targets[:, 8] - motion.targets[:, 5]))
    if apparent_length > _MAX_FORESHORTENED_LENGTH:
        return motion
    angles = motion.angles.copy()
    angles[:, _INDEX_KNUCKLE_ANGLE] = angles[:, _INDEX_KNUCKLE_ANGLE].clip(min=np.radians(45))
    joints = compute_hand_joints(angles)[0] @ motion.rotations.swapaxes(1, 2)
    direction = normalise_vectors((joints[:, 8] - joints[:, 5]).mean(axis=0))
    excess = max(np.arccos(direction[2]) - _MAX_POINTING_ANGLE, 0)
    correction = create_rotations(normalise_vectors(np.cross(direction, [0, 0, 1])) * excess)
    return replace(motion, angles=angles, rotations=correction @ motion.rotations)


def _complete_circle(
    points: FloatArray, coding: SignCoding, constraints: Constraints
) -> FloatArray:
    """Add the depth of a coded circle that the camera saw edge-on, as a line."""
    is_free = constraints.location in (Location.NEUTRAL, Location.HAND)
    if not (coding.is_circular and is_free) or coding.is_compound:
        return points
    completed = points.copy()
    for arm in range(points.shape[1] if constraints.is_symmetric else 1):
        path = smooth_rows(points[:, arm, :21].mean(axis=1))
        if measure_roundness(path) > _MIN_CIRCLE_ROUNDNESS:
            continue
        if count_strokes(path[:, None, :2]) < 2:
            continue
        coordinates = project_on_principal_axes(path[:, :2])[0][:, 0]
        quadrature = np.gradient(smooth_rows(coordinates))
        quadrature *= 0.9 * coordinates.std() / (quadrature.std() + 1e-9)
        depths = path[:, 2] - path[:, 2].mean()
        shifts = np.copysign(1, quadrature @ depths) * quadrature - depths
        completed[:, arm, :, 2] += shifts[:, None]
    return completed


def _add_missing_stroke(
    motion: HandMotion, points: FloatArray, coding: SignCoding, constraints: Constraints
) -> FloatArray:
    """Give a hand that opens or closes along a straight path in the air its stroke in depth."""
    palm = points[:, STRONG, PALM_JOINTS].mean(axis=1)
    is_single_stroke = coding.has_path and coding.is_straight and not coding.is_repeated
    is_free = constraints.location is Location.NEUTRAL and not constraints.has_contact
    stroke = palm[-1] - palm[len(palm) // 3]  # the first frames may be the wind-up
    is_unseen = compute_norms(stroke[:2]) < _STROKE_DISTANCE
    shortfall = (1.6 * _STROKE_DISTANCE - abs(stroke[2])) * is_unseen
    if not (is_single_stroke and is_free and coding.has_finger_movement and shortfall > 0.1):
        return points
    # In ASL a closing hand tends to move towards the signer, and an opening one away.
    is_closing = (motion.angles[-1] - motion.angles[0])[5:].sum() > 0
    direction = np.sign(stroke[2] + (0.1 if is_closing else -0.1))
    progress = (1 - np.cos(np.linspace(0, np.pi, len(points)))) / 2
    moved = points.copy()
    shifts = direction * shortfall * (progress - (direction > 0) * 0.8)
    moved[:, : 2 if constraints.is_symmetric else 1, :, 2] += shifts[:, None, None]
    return moved


def _find_lift_direction(points: FloatArray, constraints: Constraints) -> FloatArray:
    """Return the direction (3,) from the stroke's end to its start."""
    centre = points[STRONG, :21].mean(axis=0)
    if constraints.location is Location.HEAD:
        return normalise_vectors((centre - HEAD[0]) * [1, 0.3, 1])
    if constraints.location is Location.BODY:
        return np.array([0, 0, -1.0])
    if len(points) == 2 and constraints.has_contact:
        return normalise_vectors(centre - points[WEAK, :21].mean(axis=0) * REFLECTIONS[WEAK])
    return np.array([0, 0, 1.0])
