"""Signs that no gloss has, made from parts of real ones.

A student that imitates its teachers on these also imitates them on the signs that users add.
"""

import numpy as np

from signseek_engine.features.poses import PoseSequence
from signseek_engine.tracking.track import (
    BOTH_HANDS_SLICE,
    LEFT,
    MIDDLE_KNUCKLE,
    RIGHT,
    get_hand_points,
)


def invent_signs(poses: PoseSequence, rng: np.random.Generator) -> PoseSequence:
    """Recombine a batch of right-handed signs, with points of shape (batch_size, 16, 51, 3)."""
    batch_size, frame_count = poses.hand_visibility.shape[:2]
    hands = get_hand_points(poses.points)
    visibility = poses.hand_visibility.copy()
    paths = hands[..., [MIDDLE_KNUCKLE], :]
    handshapes = hands - paths

    def select_signs(probability: float) -> np.ndarray:
        return np.flatnonzero(rng.random(batch_size) < probability)

    for array in (paths, handshapes):
        reversed_indices = select_signs(0.15)
        array[reversed_indices] = array[reversed_indices, ::-1]
    # A donor has a similar visibility, so that a raised hand gets a tracked handshape.
    order = np.argsort(visibility[..., LEFT].mean(axis=1) + rng.normal(0, 0.05, batch_size))
    donor_indices = np.empty_like(order)
    donor_indices[order] = np.roll(order, 1)
    for sides, probability in [([LEFT, RIGHT], 0.5), ([RIGHT], 0.2), ([LEFT], 0.1)]:
        indices = select_signs(probability)
        for side in sides:
            handshapes[indices, :, side] = handshapes[donor_indices[indices], :, side]
    points = poses.points.copy()
    points[..., BOTH_HANDS_SLICE, :] = (paths + handshapes).reshape(batch_size, frame_count, -1, 3)

    # Compounds and intermediate signs: a cross-fade to the donor that may start and end anywhere.
    indices = select_signs(0.3)
    midpoints, slopes = rng.uniform([0.2, 0.5], [0.8, 8], (len(indices), 2)).T[..., None]
    weights = np.clip(0.5 + (np.linspace(0, 1, frame_count) - midpoints) * slopes, 0, 1)
    for array in (points, visibility):
        differences = array[donor_indices[indices]] - array[indices]
        array[indices] += np.einsum("st,st...->st...", weights, differences)
    return PoseSequence(points, visibility)
