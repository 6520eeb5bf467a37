"""Recognise a repeated finger movement in a stroke, and shape the mark that shows it."""

import numpy as np

from signseek_engine.figure.hand import FINGERTIPS
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors

_KNUCKLE_ANGLES = np.array([5, 9, 13, 17])
_MIN_WIGGLE_SPEED = 0.05  # radians a frame
_MIN_WIGGLE_FRACTION = 0.5  # of the frames
_WAVE_LENGTH, _WAVE_AMPLITUDE, _WAVE_COUNT = 0.36, 0.035, 3  # shoulder widths, and cycles
_TIP_CLEARANCE = 0.1


def is_wiggling(angles: FloatArray) -> bool:
    """Return whether fingers keep moving against each other, in `angles` (frame_count, 21)."""
    speeds = np.diff(angles[:, _KNUCKLE_ANGLES], axis=0)
    is_opposed = np.minimum(speeds.max(axis=1), -speeds.min(axis=1)) > _MIN_WIGGLE_SPEED
    is_reversed = np.minimum(speeds.max(axis=0), -speeds.min(axis=0)) > _MIN_WIGGLE_SPEED
    return bool(is_opposed.mean() > _MIN_WIGGLE_FRACTION and is_reversed.sum() > 1)


def locate_wiggle_mark(hand: FloatArray) -> FloatArray:
    """Return the knuckles' centre, and a point beyond the fingertips (2, 3), of `hand` (21, 3)."""
    knuckles, tips = hand[5::4], hand[FINGERTIPS[1:]]
    tip = np.average(tips, axis=0, weights=compute_norms(tips - knuckles) ** 3)
    centre = knuckles.mean(axis=0)
    return np.array([centre, tip + _TIP_CLEARANCE * normalise_vectors(tip - centre)])


def create_wave(points: FloatArray) -> FloatArray:
    """Return a wavy line that faces the viewer, from `locate_wiggle_mark` in view space."""
    # The bias puts the line above fingers that point at the viewer.
    along = normalise_vectors((points[1] - points[0]) * [1, 1, 0] + [0, -0.05, 0])
    across = np.array([-along[1], along[0], 0])
    fractions = np.linspace(-0.5, 0.5, 8 * _WAVE_COUNT + 1)[:, None]
    heights = _WAVE_AMPLITUDE * np.sin(2 * np.pi * _WAVE_COUNT * fractions)
    wave: FloatArray = points[1] + _WAVE_LENGTH * fractions * across + heights * along
    return wave
