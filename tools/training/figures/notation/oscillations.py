"""Add a notation's local movements to a hand's frames."""

from dataclasses import dataclass, replace

import numpy as np

from signseek_engine.figure.geometry import create_rotations
from signseek_engine.figure.hand import FINGERTIPS, MAX_ANGLES, MIN_ANGLES, THUMB_ANGLES
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors
from tools.training.figures.notation.parser import Oscillation
from tools.training.figures.notation.placement import (
    PlacedHand,
    compute_surface_points,
    get_handshape_angles,
)
from tools.training.figures.notation.vocabulary import GRID_STEP, THUMB_TIP, get_direction

# The axis in hand space, and the middle and amplitude of the angle in radians.
_WRIST_MOVEMENTS = {"twist": (1, 0, 0.85), "nod": (0, -0.35, 0.55), "wave": (2, 0, 0.4)}
_CIRCLE_RADIUS, _SHAKE_AMPLITUDE = 0.14, 0.11  # shoulder widths
_MAX_PINCH_GAP = 0.07
_KNUCKLE_ANGLES = np.array([5, 9, 13, 17])
_OPEN_FLEXION = np.radians(45)


@dataclass(frozen=True)
class HandFrames:
    """A right hand's frames: `wrists` (n, 3), `rotations` (n, 3, 3) and `angles` (n, 21)."""

    wrists: FloatArray
    rotations: FloatArray
    angles: FloatArray


def add_oscillation(
    frames: HandFrames, oscillation: Oscillation, phases: FloatArray, first: PlacedHand
) -> HandFrames:
    """`phases` (frame_count,) are in radians, and `first` is the hand's first key pose."""
    cosines, size = np.cos(phases)[:, None], GRID_STEP * oscillation.size
    angles = frames.angles.copy()
    match oscillation.kind:
        case "circle":
            start, turn = map(get_direction, oscillation.argument)
            offsets = np.sin(phases)[:, None] * start - cosines * turn
            return replace(frames, wrists=frames.wrists + (size or _CIRCLE_RADIUS) * offsets)
        case "shake":
            offsets = -cosines * get_direction(oscillation.argument)
            return replace(frames, wrists=frames.wrists + (size or _SHAKE_AMPLITUDE) * offsets)
        case "flex":
            angles += (1 - cosines) / 2 * (get_handshape_angles(oscillation.argument) - angles)
        case "wiggle":
            is_open = angles[0, _KNUCKLE_ANGLES] < _OPEN_FLEXION
            waves = np.sin(1.5 * phases[:, None] + 2.4 * np.arange(4))
            angles[:, _KNUCKLE_ANGLES] += is_open * (0.35 + 0.55 * waves)
        case "rub":
            # The thumb slides from the ring finger's side to beyond the index finger.
            angles[:, :2] += (0.3 - cosines) * [0.3, -0.14]
            angles[:, _KNUCKLE_ANGLES] += (1 - cosines) * 0.1
        case _:
            return _rotate_wrist(frames, oscillation.kind, cosines, first)
    return replace(frames, angles=angles.clip(MIN_ANGLES, MAX_ANGLES))


def anchor_joints(frames: HandFrames, joints: list[int], hand: PlacedHand) -> HandFrames:
    """Shift `frames`, so that the mean of `joints` is as far from the wrist's path as in `hand`."""
    if joints == [THUMB_TIP] and not _is_pinching(frames.angles):
        # A thumb that rests on a site does not bend with the fingers.
        angles = frames.angles.copy()
        angles[:, THUMB_ANGLES] = hand.angles[THUMB_ANGLES]
        frames = replace(frames, angles=angles)
    levers = compute_surface_points(frames.angles)[:, joints].mean(axis=1)
    anchor = hand.compute_points()[joints].mean(axis=0) - hand.wrist
    shifts = anchor - np.einsum("fij,fj->fi", frames.rotations, levers)
    return replace(frames, wrists=frames.wrists + shifts)


def _is_pinching(angles: FloatArray) -> bool:
    """Return whether the thumb meets a fingertip in any frame of `angles` (frame_count, 21)."""
    tips = compute_surface_points(angles)[:, FINGERTIPS]
    return bool(compute_norms(tips[:, 1:] - tips[:, :1]).min() < _MAX_PINCH_GAP)


def _rotate_wrist(
    frames: HandFrames, kind: str, cosines: FloatArray, first: PlacedHand
) -> HandFrames:
    """A twisting hand that touches something keeps its contact point where it is."""
    axis_index, middle, amplitude = _WRIST_MOVEMENTS[kind]
    axis: FloatArray = np.eye(3)[axis_index]
    pivot: FloatArray = np.zeros(3)
    if first.contact_point is not None and kind != "nod":
        pivot, normal = first.contact_point, first.normal @ first.rotation
        if kind == "twist":
            axis = normal if abs(normal[2]) > 0.9 else normalise_vectors(pivot)
    rotations = frames.rotations @ create_rotations((-middle - amplitude * cosines) * axis)
    return HandFrames(
        frames.wrists + (frames.rotations - rotations) @ pivot, rotations, frames.angles
    )
