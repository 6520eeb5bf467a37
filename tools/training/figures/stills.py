"""A still of a form's handshape and location, for a form that gets no animation."""

from dataclasses import replace
from itertools import product

import numpy as np

from signseek_engine.util.arrays import FloatArray, normalise_vectors
from tools.training.figures.consensus import HandMotion
from tools.training.figures.handshape_prior import HandshapePrior
from tools.training.figures.handshapes import get_variant_angles

_GRID_STEP = 0.1  # shoulder widths
_DIRECTIONS = normalise_vectors(np.array([d for d in product((-1.0, 0, 1), repeat=3) if any(d)]))


def reduce_to_still(motion: HandMotion, prior: HandshapePrior, frame_index: int) -> HandMotion:
    """Keep only categories: a library handshape, two of 26 directions and a grid cell.

    The result is a description of the sign, and holds no frame of any clip's track.
    """
    frame = slice(frame_index, frame_index + 1)
    _, fingers, palm = motion.rotations[frame_index].T
    fingers = _DIRECTIONS[(_DIRECTIONS @ fingers).argmax()]
    perpendicular = _DIRECTIONS[np.abs(_DIRECTIONS @ fingers) < 1e-6]
    palm = perpendicular[(perpendicular @ palm).argmax()]
    centre = motion.targets[frame].mean(axis=1, keepdims=True)
    return replace(
        motion,
        angles=get_variant_angles()[prior.variants[frame]],
        rotations=np.column_stack([np.cross(fingers, palm), fingers, palm])[None],
        targets=_round_to_grid(centre) + _round_to_grid(motion.targets[frame] - centre),
        depths=_round_to_grid(motion.depths[frame]),
        elbows=_round_to_grid(motion.elbows[frame]),
    )


def _round_to_grid(values: FloatArray) -> FloatArray:
    return (values / _GRID_STEP).round() * _GRID_STEP
