"""Add to a handshape prior the finger movement that the clips show."""

import numpy as np

from signseek_engine.figure.arrows import find_reversals
from signseek_engine.figure.geometry import smooth_rows
from signseek_engine.figure.hand import ANGLE_FINGERS, MAX_ANGLES, MIN_ANGLES, THUMB_ANGLES
from signseek_engine.util.arrays import FloatArray
from tools.training.figures.coding import SignCoding
from tools.training.figures.handshape_prior import HandshapePrior, create_frame_weights
from tools.training.figures.handshapes import CLOSED_VARIANTS, VARIANT_NAMES, get_variant_angles

_KNUCKLE_ANGLES = np.array([5, 9, 13, 17])
# (angle, finger): each angle's share in its finger's total flexion.
_FLEXION_MATRIX = (
    np.array([-0.7, 0, 0, 1, 1, *[1, 0, 1, 0.5] * 4])[:, None] * np.eye(5)[ANGLE_FINGERS]
)
_MIN_UNCODED_AMPLITUDE = np.radians(15)  # standard deviation of a finger's total flexion
_LEGIBLE_RANGE = np.radians(120)
_CLOSED_FLEXION = np.radians(90)
_OPPOSED_THUMB = np.radians([35, 52, 80, 8, 15])
_RAISED_THUMB, _BENT_THUMB = np.radians([[42, 16, 55, 0, -15], [38, 18, 55, 25, 70]])
_MAX_WIGGLE_CORRELATION = 0.35
_WIGGLE_PERIOD = 6  # frames


def combine_finger_angles(
    deviations: FloatArray,
    weights: FloatArray,
    prior: HandshapePrior,
    coding: SignCoding | None,
    *,
    has_finger_movement: bool | None,
    is_arm_repeating: bool,
) -> FloatArray:
    """Return angles (frame_count, 21): the prior, and those `deviations` that are not noise.

    Args:
        deviations: Shape (clip_count, frame_count, 21), fitted angles minus the prior's.
        weights: Shape (clip_count, frame_count), summing to 1 over the clips.
    """
    deviation = smooth_rows(np.einsum("cf,cfa->fa", weights, deviations))
    offset = np.median(deviation, axis=0)
    angles = prior.angles.copy()
    # Open fingers bend together at the knuckle, to point or to reach a contact.
    is_open = (prior.angles[:, _KNUCKLE_ANGLES] < np.radians(40)).all(axis=0)
    is_open &= (prior.angles[:, _KNUCKLE_ANGLES + 2] < np.radians(50)).all(axis=0)
    if is_open.any() and not has_finger_movement:
        bend = offset[_KNUCKLE_ANGLES[is_open]].mean()
        angles[:, _KNUCKLE_ANGLES[is_open]] += np.interp(bend, [0.2, 0.5, 1.2], [0, 0.45, 1.2])
    if has_finger_movement is not False and np.ptp(prior.variants) == 0:
        movement = (deviation - offset) * create_frame_weights(len(angles))[:, None]
        if coding and has_finger_movement:
            # Fingers that move with each stroke of the arm flex together.
            is_wiggle = not is_arm_repeating and _is_wiggle(deviations)
            variant_name = VARIANT_NAMES[prior.variants[0]]
            angles = _add_coded_movement(
                angles, movement, coding, variant_name, is_wiggle=is_wiggle
            )
        elif (
            amplitudes := (movement @ _FLEXION_MATRIX).std(axis=0)
        ).max() > _MIN_UNCODED_AMPLITUDE:
            is_moving = amplitudes > 0.6 * amplitudes.max()
            angles += 1.7 * movement * is_moving[ANGLE_FINGERS]
    clipped: FloatArray = angles.clip(MIN_ANGLES, MAX_ANGLES)
    return clipped


def _add_coded_movement(
    angles: FloatArray,
    movement: FloatArray,
    coding: SignCoding,
    variant_name: str,
    *,
    is_wiggle: bool,
) -> FloatArray:
    """Move the selected fingers between the handshape and its more open or closed counterpart."""
    is_selected = np.array([letter in coding.selected_fingers for letter in "timrp"])
    if not is_selected.any():
        return angles
    frames = np.arange(len(angles))
    phases = np.linspace(0, 3 * np.pi if coding.is_repeated else np.pi, len(frames))
    progress = (1 - np.cos(phases)) / 2
    if not is_selected[1:].any():
        # A thumb that moves alone is too small and too often hidden to be tracked.
        angles[:, THUMB_ANGLES] = _RAISED_THUMB + np.outer(progress, _BENT_THUMB - _RAISED_THUMB)
        return angles
    flexion = (angles[0] @ _FLEXION_MATRIX)[is_selected].mean()
    if coding.is_repeated and is_selected.sum() == 4 and flexion < _CLOSED_FLEXION and is_wiggle:
        phases = 2 * np.pi * frames[:, None] / _WIGGLE_PERIOD + 2.1 * np.arange(4)
        angles[:, _KNUCKLE_ANGLES] += 0.2 + 0.48 * np.sin(phases)
        return angles

    if coding.changes_only_spread and is_selected[1:].sum() > 1:
        spreads = angles[:, _KNUCKLE_ANGLES + 1]
        other = np.radians([15, 2, -10, -25] if is_selected[4] else [14, -12, 0, 0])
        other *= np.ptp(spreads[0]) < 0.2
        angles[:, _KNUCKLE_ANGLES + 1] += np.outer(progress, other - spreads[0])
        return angles

    signal = (movement @ _FLEXION_MATRIX)[:, is_selected].mean(axis=1)
    signal -= signal.mean()
    # Each angle's part in the movement is its regression on the selected fingers' flexion.
    direction = signal @ movement / (signal @ signal + 1e-9)
    is_thumb_moving = abs(direction @ _FLEXION_MATRIX[:, 0]) > 0.3 or is_selected[0]
    direction *= np.append(is_thumb_moving, is_selected[1:])[ANGLE_FINGERS]
    finger_directions = direction[5:].reshape(4, 4)  # a view
    finger_directions[is_selected[1:]] = finger_directions[is_selected[1:]].mean(axis=0)
    signal = (signal - signal.min()) / (np.ptp(signal) + 1e-9)
    if coding.is_repeated:
        signal -= 0.7 * smooth_rows(signal, 24)
        signal = (signal - signal.min()) / (np.ptp(signal) + 1e-9)
        if len(find_reversals(signal, 0.45)) < 4:
            signal = progress
    else:
        is_closing = np.corrcoef(frames, signal)[0, 1] > (
            -0.5 if flexion < _CLOSED_FLEXION else 0.5
        )
        signal = np.linspace(0, 1, len(frames)) if is_closing else np.linspace(1, 0, len(frames))
    signal = np.interp(signal, [0.2, 0.8], [0, 1])
    if variant_name in CLOSED_VARIANTS:
        closed = get_variant_angles()[VARIANT_NAMES.index(CLOSED_VARIANTS[variant_name])]
        # The open phase is exaggerated, since the fingers are near the thumb in both.
        opened = angles[0].copy()
        opened[_KNUCKLE_ANGLES[is_selected[1:]]] *= 0.55
        change = opened - angles[0] + np.outer(signal, closed - opened)
    elif flexion > _CLOSED_FLEXION and not is_selected[0]:
        opened = np.where(is_selected[ANGLE_FINGERS], 0.3 * angles[0], angles[0])
        opened[THUMB_ANGLES] = _OPPOSED_THUMB if is_selected[1:3].all() else angles[0, THUMB_ANGLES]
        change = np.outer(1 - signal, opened - angles[0])
    else:
        change = _LEGIBLE_RANGE * np.outer(signal, direction)
    moved: FloatArray = angles + smooth_rows(change)
    return moved


def _is_wiggle(deviations: FloatArray) -> bool:
    """Return whether the fingers flex independently, and not together."""
    flexions = (deviations @ _FLEXION_MATRIX)[..., 1:].swapaxes(0, 1)
    fast = (flexions - smooth_rows(flexions, 6)).reshape(-1, 4)
    correlations = np.corrcoef(fast.T)
    return bool(correlations[0, 2:].mean() < _MAX_WIGGLE_CORRELATION)
