"""Restore a coded twist or repetition that the tracks show too faintly."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from signseek_engine.figure.arrows import find_reversals, project_on_principal_axes
from signseek_engine.figure.geometry import compute_rotation_vectors, create_rotations, smooth_rows
from signseek_engine.figure.hand import FINGERTIPS
from signseek_engine.figure.skeleton import HEAD, STRONG
from signseek_engine.util.arrays import (
    FloatArray,
    compute_norms,
    interpolate_at_indices,
    normalise_vectors,
)
from tools.training.figures.alignment import count_strokes
from tools.training.figures.coding import Location, SignCoding
from tools.training.figures.consensus import HandMotion, resample_motion
from tools.training.figures.hand_fit import project_to_rotations
from tools.training.figures.observations import Observation

_LEGIBLE_TWIST = np.radians(70)
_MIN_VISIBLE_ROTATION = np.radians(50)
_MIN_TWIST_FRAME_COUNT = 16  # for two twists
_MIN_REPEATING_SHARE = 0.25
_MAX_REPLAYED_TRAVEL = 0.6  # shoulder widths; a longer path is a series of hops


def add_twist(motion: HandMotion, points: FloatArray, coding: SignCoding) -> HandMotion:
    """Enlarge or synthesise the twist of a hand that is coded as twisting without a path.

    The axis passes through the wrist and any contact with the head, so that neither moves.

    Args:
        points: Shape (frame_count, point_count, 3), this hand's from `place_hands`.
    """
    if not coding.has_twist or coding.has_path or coding.is_compound:
        return motion
    mean_rotation = project_to_rotations(motion.rotations.mean(axis=0))
    vectors = smooth_rows(compute_rotation_vectors(motion.rotations @ mean_rotation.T))
    extent = float(np.ptp(angles := project_on_principal_axes(vectors)[0][:, 0]))
    lacks_repetition = coding.is_repeated and len(find_reversals(angles, 0.25 * extent)) < 4
    if extent > _MIN_VISIBLE_ROTATION and not lacks_repetition:
        return motion
    joints = points[:, :21].mean(axis=0)
    is_on_head = coding.location is Location.HEAD and coding.has_contact
    anchor = 5 + compute_norms(joints[5:] - HEAD[0]).argmin() if is_on_head else 9
    axis = normalise_vectors(joints[anchor] - joints[0])
    twists = vectors @ axis
    stroke_count = 1
    if coding.is_repeated:
        stroke_count = 4 if len(points) >= _MIN_TWIST_FRAME_COUNT else 3
    direction = np.copysign(1, twists[len(twists) // stroke_count - 1] - twists[0])
    phases = np.linspace(0, stroke_count * np.pi, len(points))
    expected = -direction * max(extent, _LEGIBLE_TWIST) / 2 * np.cos(phases)
    return replace(motion, rotations=create_rotations(np.outer(expected, axis)) @ mean_rotation)


def repeat_stroke(
    motions: Sequence[HandMotion],
    points: FloatArray,
    coding: SignCoding,
    clips: Sequence[Observation],
) -> tuple[list[HandMotion], FloatArray]:
    """Play twice a single stroke that is coded as repeated, if enough of `clips` repeat it.

    Args:
        points: Shape (frame_count, hand_count, point_count, 3), from `place_hands`.
    """
    tips = points[:, STRONG, FINGERTIPS]
    stroke_count = max(count_strokes(tips), count_strokes(tips[..., :2]))
    is_simple = not (coding.is_compound or coding.has_finger_movement or coding.is_circular)
    is_short = compute_norms(np.ptp(tips.mean(axis=1), axis=0)) < _MAX_REPLAYED_TRAVEL
    if not (coding.is_repeated and is_simple and is_short and stroke_count < 3):
        return list(motions), points
    if not coding.has_path or np.mean([_is_repeating(c) for c in clips]) < _MIN_REPEATING_SHARE:
        return list(motions), points
    frames = np.arange(len(points), dtype=float)
    # The stroke ends at the pose farthest from its start. What follows is the return.
    end = max(int(compute_norms(tips - tips[0]).mean(axis=1).argmax()), 2)
    stroke = frames[: end + 1]
    returning = np.linspace(end, 0, max(round(0.7 * end), 4))[1:-1]
    positions = np.concatenate([stroke, returning, frames])
    repeated_motions = [resample_motion(motion, positions) for motion in motions]
    return repeated_motions, interpolate_at_indices(points, positions)


def _is_repeating(clip: Observation) -> bool:
    tips = clip.targets[:, STRONG, FINGERTIPS]
    extent = float(compute_norms(np.ptp(tips, axis=0)).mean())
    return count_strokes(tips, min_extent=0.3 * extent) > 2
