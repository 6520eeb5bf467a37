"""Keep moving hands out of the body and each other, and find where they touch."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from signseek_engine.figure.animation import ContactPoint
from signseek_engine.figure.skeleton import STRONG, WEAK, Skeleton
from signseek_engine.figure.surfaces import (
    HAND_RADII,
    compute_arm_spheres,
    compute_hand_spheres,
    measure_arm_gaps,
    measure_body_distances,
    measure_squared_distances,
)
from signseek_engine.util.arrays import BoolArray, FloatArray
from tools.training.figures.notation.collisions import (
    locate_on_upper_arm,
    measure_arm_exits,
    measure_body_exits,
)
from tools.training.figures.notation.key_poses import is_touching
from tools.training.figures.notation.parser import Contact, Morpheme
from tools.training.figures.notation.vocabulary import BODY_SITES, Region, get_direction

_MAX_OVERLAP = 0.02  # shoulder widths
_MAX_TOUCH_GAP, _MAX_SITE_DISTANCE = 0.022, 0.3
_MAX_BODY_SHIFT, _MAX_HAND_SHIFT = 0.3, 0.2
_SLEEVE_RADIUS = 0.145
_UPPER_ARM_FRACTIONS = np.linspace(0, 1, 16)[:, None]
_BODY_DIRECTIONS = [get_direction(letters) for letters in ("f", "fo", "o", "u", "fd")]
_HAND_DIRECTIONS = [get_direction(letters) for letters in ("o", "u", "f", "b", "d", "ou", "i")]


def compute_body_shifts(spheres: FloatArray) -> FloatArray:
    """Return the shifts (frame_count, 3) that take a right hand's `spheres` out of the body."""
    gaps = (measure_body_distances(spheres) - HAND_RADII).min(axis=1)
    shifts = np.zeros((len(spheres), 3))
    for frames in _find_runs(gaps < -_MAX_OVERLAP):
        measure_exits = partial(measure_body_exits, spheres[frames], HAND_RADII)
        shifts[frames] = _choose_shifts(measure_exits, _BODY_DIRECTIONS, _MAX_BODY_SHIFT)
    return shifts


def compute_hand_shifts(posed: Skeleton, is_exempt: BoolArray) -> FloatArray:
    """Return the shifts (frame_count, 3) that take the strong hand out of the weak arm.

    A collision that includes a frame of `is_exempt` (frame_count,) is intended, and stays.
    """
    hand = compute_hand_spheres(posed.hands[:, STRONG])
    arm = compute_arm_spheres(posed.hands[:, WEAK], posed.elbows[:, WEAK])
    shifts = np.zeros((len(hand), 3))
    for frames in _find_runs(measure_arm_gaps(hand, arm).min(axis=1) < -_MAX_OVERLAP):
        if not is_exempt[frames].any():
            measure_exits = partial(measure_arm_exits, hand[frames], arm[frames])
            shifts[frames] = _choose_shifts(measure_exits, _HAND_DIRECTIONS, _MAX_HAND_SHIFT)
    return shifts


def find_contact_points(
    morpheme: Morpheme, posed: Skeleton, frame_indices: range
) -> Iterator[ContactPoint]:
    """Yield the contacts in `frame_indices` that are of a type that `morpheme` states."""
    hands = compute_hand_spheres(posed.hands[frame_indices])
    scores = [morpheme.strong, morpheme.strong if morpheme.symmetry else morpheme.weak]
    gaps_by_arm = []
    for arm, score in enumerate(scores):
        contacts = [pose.location for pose in score.poses] if score else []
        sites = [BODY_SITES.get(c.site) for c in contacts if isinstance(c, Contact)]
        if heights := [site.origin[1] for site in sites if site and site.region is not Region.ARM]:
            # A hand that grazes the body far from its sites makes no contact of the sign.
            y = hands[:, arm, :, 1]
            is_near = np.abs(y - y.clip(min(heights), max(heights))) < _MAX_SITE_DISTANCE
            gaps = measure_body_distances(hands[:, arm]) - HAND_RADII
            gaps_by_arm.append((arm, np.where(is_near, gaps, np.inf)))
    if any(is_touching(pose) and not pose.is_on_body for pose in morpheme.strong.poses):
        weak = compute_arm_spheres(posed.hands[:, WEAK], posed.elbows[:, WEAK])[frame_indices]
        gaps_by_arm.append((STRONG, measure_arm_gaps(hands[:, STRONG], weak)))
    if any(pose.region is Region.ARM for pose in morpheme.strong.poses):
        axis = locate_on_upper_arm(posed.elbows[frame_indices, WEAK, None], _UPPER_ARM_FRACTIONS)
        distances = np.sqrt(measure_squared_distances(hands[:, STRONG], axis).min(axis=-1))
        gaps_by_arm.append((STRONG, distances - _SLEEVE_RADIUS - HAND_RADII))
    for arm, gaps in gaps_by_arm:
        for index in np.flatnonzero(gaps.min(axis=1) < _MAX_TOUCH_GAP):
            weights = np.exp(-gaps[index] / 0.01)
            x, y, z = np.average(hands[index, arm], axis=0, weights=weights)
            yield ContactPoint(frame_indices[index], (x, y, z))


def _find_runs(is_selected: BoolArray) -> list[slice]:
    edges = np.flatnonzero(np.diff(is_selected, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2)]


def _choose_shifts(
    measure_exits: Callable[[FloatArray], FloatArray],
    directions: list[FloatArray],
    max_shift: float,
) -> FloatArray:
    """Use one direction for a whole collision, so that the hand does not jump between sides."""
    exits = np.array([measure_exits(direction) for direction in directions]).clip(min=0)
    # On a tie, the earlier direction is the more natural one.
    best = int((exits.max(axis=1) + 0.006 * np.arange(len(directions))).argmin())
    distances = _compute_concave_envelope(exits[best].clip(max=max_shift))
    return np.outer(distances, directions[best])


def _compute_concave_envelope(values: FloatArray) -> FloatArray:
    """Return the least concave sequence that is nowhere below `values`, which is smooth."""
    vertices = [0]
    while (last := vertices[-1]) < len(values) - 1:
        slopes = (values[last + 1 :] - values[last]) / np.arange(1, len(values) - last)
        vertices.append(last + 1 + int(slopes.argmax()))
    return np.interp(np.arange(len(values)), vertices, values[vertices])
