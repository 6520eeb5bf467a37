"""Decide which handshapes a hand passes through, from the classifier and the coding."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from signseek_engine.features.hand_geometry import to_palm_coordinates
from signseek_engine.figure.geometry import smooth_rows
from signseek_engine.figure.hand import FINGERTIPS, compute_hand_joints
from signseek_engine.tracking.track import RIGHT
from signseek_engine.util.arrays import BoolArray, FloatArray, IntArray, compute_norms
from tools.training.figures.coding import SignCoding
from tools.training.figures.hand_fit import DEPTH_GAIN
from tools.training.figures.handshapes import (
    HANDSHAPE_NAMES,
    VARIANT_HANDSHAPES,
    VARIANT_NAMES,
    get_variant_angles,
)
from tools.training.figures.kernels import decode_cheapest_path

_PROBABILITY_FLOOR = 0.01
_EDGE_FRAME_COUNT = 3
_CLEAR_PROBABILITY = 0.4
_ABSENT_SUPPORT = 0.15
_MAX_DISTINCT_SIMILARITY = 0.15
_IS_TRANSIENT = np.char.endswith(VARIANT_NAMES, "/closed")  # only the end of a finger movement
# The tracker flattens fingers that bend behind the palm, which would favour these variants.
_VARIANT_PENALTIES = np.where(np.isin(VARIANT_NAMES, ["c/shallow", "flat_b/half"]), 1.7, 1)
_INCOMPATIBLE_COST = 2.5  # nats a frame
_MIN_FLEXION_CHANGE = np.radians(30)
_THUMB_CONTACT_HANDSHAPES = ("o", "flat_o", "baby_o", "f", "8", "7", "flat_h", "flat_m", "flat_n")
_SIMILARITY_DISTANCE = 0.22  # palm lengths between two handshapes' fingertips
# In nats, by whether the coding says that the fingers move. None is for an uncoded hand.
_SWITCH_COSTS = {True: 2.0, None: 5.0, False: 22.0}
_CODED_BONUSES = {True: 0.7, None: 0.7, False: 2.0}


@dataclass(frozen=True)
class HandshapePrior:
    """`variants` (frame_count,) are indices in VARIANT_NAMES, and `angles` (frame_count, 21)
    blend between them. `support` is their mean probability, or that of a similar handshape.
    """

    variants: IntArray
    angles: FloatArray
    support: float


def create_frame_weights(frame_count: int) -> FloatArray:
    """Weigh the first and last frames less: there the hand is still forming or relaxing."""
    ramp = np.minimum(np.arange(frame_count), np.arange(frame_count)[::-1])
    return np.interp(ramp, [0, 3], [0.35, 1])


def measure_support(probabilities: FloatArray) -> FloatArray:
    """Add to `probabilities` (..., handshape_count) those of similar handshapes."""
    return probabilities @ _get_similarities()


def decode_handshapes(
    probabilities: FloatArray,
    hands: FloatArray,
    coded_handshape: int | None,
    *,
    has_finger_movement: bool | None,
    coding: SignCoding | None,
) -> HandshapePrior:
    """Decode one hand's handshape sequence.

    Args:
        probabilities: Shape (frame_count, handshape_count), averaged over the aligned clips.
        hands: Shape (clip_count, frame_count, 21, 3), as tracked.
    """
    support = measure_support(probabilities)
    costs = -np.log(0.6 * probabilities + 0.4 * support + _PROBABILITY_FLOOR)
    if coded_handshape is not None:
        trust = np.interp(support[:, coded_handshape].mean(), [0.15, 0.3], [0.35, 1])
        # A compound's coded handshape is only that of its first morpheme.
        stop = len(costs) // 2 if coding and coding.is_compound else None
        costs[:stop, coded_handshape] -= trust * _CODED_BONUSES[has_finger_movement]
    if coding and coding.is_compound and coding.second_handshape is not None:
        costs[len(costs) // 2 :, coding.second_handshape] -= _CODED_BONUSES[None]
    if coding and coded_handshape is not None and has_finger_movement:
        costs += _INCOMPATIBLE_COST * find_incompatible_handshapes(coded_handshape, coding)
    is_repeated = bool(coding and coding.is_repeated)
    weights = create_frame_weights(len(costs))
    switch_costs = _SWITCH_COSTS[has_finger_movement] * (1 + _get_similarities())
    np.fill_diagonal(switch_costs, 0)
    path = decode_cheapest_path(costs * weights[:, None], switch_costs)
    mean_support = float(np.average(support[np.arange(len(path)), path], weights=weights))
    if not has_finger_movement and len(path) > 4 * _EDGE_FRAME_COUNT:
        # A handshape that lasts only for the first or last frames is the hand forming or relaxing.
        if probabilities[:2, path[0]].mean() < _CLEAR_PROBABILITY:
            path[:_EDGE_FRAME_COUNT] = path[_EDGE_FRAME_COUNT]
        path[-_EDGE_FRAME_COUNT:] = path[-1 - _EDGE_FRAME_COUNT]
    if has_finger_movement is None and len(path) > 2 * _EDGE_FRAME_COUNT:
        # A clear first handshape counts, although it is too brief to pay for a switch.
        first_support = support[:2].mean(axis=0)
        first = probabilities[:2].mean(axis=0).argmax()
        is_distinct = _get_similarities()[first, path[0]] < _MAX_DISTINCT_SIMILARITY
        if is_distinct and first_support[first] > max(
            _CLEAR_PROBABILITY, 1.5 * first_support[path[0]]
        ):
            path[:_EDGE_FRAME_COUNT] = first
    if has_finger_movement and is_repeated and np.count_nonzero(np.diff(path)) == 1:
        path[:] = path[0]  # one change is not the coded repetition, which is added to the angles
    is_constant = np.ptp(path) == 0
    if has_finger_movement and is_constant and coded_handshape not in (None, path[0]):
        # A coded movement starts from the coded handshape, however briefly the tracks show it.
        is_single_change = not is_repeated and _get_similarities()[coded_handshape, path[0]] < 0.8
        path[: len(path) // 2 if is_single_change else None] = coded_handshape
    elif has_finger_movement and coded_handshape is not None and coded_handshape not in path:
        similarities = _get_similarities()[coded_handshape, path]
        is_nearest = path == path[similarities.argmax()]
        if support[is_nearest, coded_handshape].mean() > _ABSENT_SUPPORT:
            path[is_nearest] = coded_handshape

    tips = np.median(
        to_palm_coordinates(hands * [1, 1, DEPTH_GAIN], RIGHT)[..., FINGERTIPS, :], axis=0
    )
    variants = np.empty_like(path)
    for handshape in np.unique(path):
        candidates = np.flatnonzero((handshape == VARIANT_HANDSHAPES) & ~_IS_TRANSIENT)
        offsets = _get_variant_tips()[candidates] - np.median(tips[path == handshape], axis=0)
        errors = (offsets**2).sum(axis=(1, 2)) * _VARIANT_PENALTIES[candidates]
        variants[path == handshape] = candidates[errors.argmin()]
    return HandshapePrior(variants, smooth_rows(get_variant_angles()[variants], 2), mean_support)


def find_incompatible_handshapes(coded_handshape: int, coding: SignCoding) -> BoolArray:
    """Return (handshape_count,). Within a morpheme the selected fingers flex as one group."""
    angles = get_variant_angles()[[VARIANT_NAMES.index(name) for name in HANDSHAPE_NAMES]]
    flexions = angles[:, 5:].reshape(-1, 4, 4) @ [1, 0, 1, 1]
    is_selected = np.array([letter in coding.selected_fingers for letter in "imrp"])
    is_incompatible: BoolArray = np.array([name == "r" for name in HANDSHAPE_NAMES])
    if is_selected.any():
        is_incompatible |= np.ptp(flexions[:, is_selected], axis=1) > np.radians(45)
        # A change of flexion must be large enough to be one.
        changes = np.abs(flexions - flexions[coded_handshape])[:, is_selected].mean(axis=1)
        is_incompatible |= (changes < _MIN_FLEXION_CHANGE) & (not coding.changes_only_spread)
    has_contact = np.isin(HANDSHAPE_NAMES, _THUMB_CONTACT_HANDSHAPES)
    if coding.has_thumb_contact and not has_contact[coded_handshape]:
        # Seen from the back of the hand, fingers that close onto the thumb look like a fist.
        is_incompatible |= ~has_contact
    is_incompatible[coded_handshape] = False
    return is_incompatible


@cache
def _get_variant_tips() -> FloatArray:
    # Hand space is the palm frame of a right hand, whatever way that hand is turned.
    return to_palm_coordinates(compute_hand_joints(get_variant_angles())[0], RIGHT)[:, FINGERTIPS]


@cache
def _get_similarities() -> FloatArray:
    tips = _get_variant_tips()
    distances = np.sqrt(compute_norms(tips[:, None] - tips) ** 2 @ [0.08, *[0.23] * 4])
    similarities = np.zeros((len(HANDSHAPE_NAMES),) * 2)
    indices = (VARIANT_HANDSHAPES[:, None], VARIANT_HANDSHAPES)
    np.maximum.at(similarities, indices, np.exp(-((distances / _SIMILARITY_DISTANCE) ** 2) / 2))
    return similarities
