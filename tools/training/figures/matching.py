"""Decide which further clips and which ASL-LEX variant show the same sign as a form."""

from collections.abc import Sequence

import numpy as np

from signseek_engine.figure.skeleton import STRONG
from signseek_engine.util.arrays import FloatArray
from tools.training.figures.alignment import (
    is_same_sign,
)
from tools.training.figures.classifier import HandshapeClassifier
from tools.training.figures.coding import Location, SignCoding
from tools.training.figures.handshape_prior import (
    find_incompatible_handshapes,
    measure_support,
)
from tools.training.figures.observations import Observation, create_observation
from tools.training.figures.takes import Take

_MIN_CODING_SUPPORT = 0.2
_MIN_OPENING = 0.2  # palm lengths
_MIN_HANDSHAPE_OVERLAP = 0.7  # Bhattacharyya coefficient
_HEAD_HEIGHT = -0.22  # a fingertip above this can be at the chin


def select_matching_clips(
    takes: Sequence[Take], members: Sequence[Observation], classifier: HandshapeClassifier
) -> list[Observation]:
    def average_handshapes(clip: Observation) -> FloatArray:
        probabilities: FloatArray = predict_handshapes([clip], classifier).mean(axis=(0, 1))
        return probabilities

    hand_count = members[0].hands.shape[1]
    clips = [create_observation(t, hand_count) for t in takes if 1 + t.two_handed == hand_count]
    expected = np.mean([average_handshapes(member) for member in members], axis=0)
    return [
        clip
        for clip in clips
        if clip
        and np.sqrt(average_handshapes(clip) * expected).sum() > _MIN_HANDSHAPE_OVERLAP
        and is_same_sign(clip, members)
    ]


def predict_handshapes(clips: Sequence[Observation], classifier: HandshapeClassifier) -> FloatArray:
    """Return shape (hand_count, frame_count, handshape_count) for aligned `clips`."""
    hands = np.array([clip.hands for clip in clips])
    probabilities = classifier.predict_probabilities(hands.reshape(-1, 21, 3))
    weights = np.array([clip.seen for clip in clips]) + 0.05
    weights[0] *= max(0.5 * (len(clips) - 1), 1)
    shares = weights / weights.sum(axis=0)
    mean: FloatArray = np.einsum("cfh,cfhk->hfk", shares, probabilities.reshape(*shares.shape, -1))
    return mean


def match_coding(
    clips: Sequence[Observation], codings: Sequence[SignCoding], classifier: HandshapeClassifier
) -> SignCoding | None:
    """Return the variant whose hands, location and handshape agree with the clips, if any."""
    if not codings:
        return None
    supports = [measure_support(predict_handshapes([clip], classifier)) for clip in clips]
    steady = np.mean([support.mean(axis=1).max(axis=0) for support in supports], axis=0)
    peak = np.mean([np.quantile(s, 0.85, axis=1).max(axis=0) for s in supports], axis=0)
    height = np.median([np.quantile(clip.targets[:, STRONG, :, 1].min(-1), 0.2) for clip in clips])
    is_two_handed = clips[0].hands.shape[1] == 2
    opening = np.median([clip.measure_opening() for clip in clips])
    best, best_score = None, _MIN_CODING_SUPPORT
    for coding in codings:
        if coding.handshape is None or (coding.location is Location.HEAD and height > _HEAD_HEIGHT):
            continue
        score = (peak if coding.has_finger_movement or coding.is_compound else steady)[
            coding.handshape
        ]
        if (
            coding.has_finger_movement
            and "imrp" in coding.selected_fingers
            and opening > _MIN_OPENING
        ):
            # The coding gives the first handshape, and the tracks may show only the last.
            is_possible_end = ~find_incompatible_handshapes(coding.handshape, coding)
            score = max(score, 0.45 * steady[is_possible_end].max())
        if coding.is_two_handed != is_two_handed and not coding.is_compound:
            score *= 0.4 if coding.location is not Location.HAND else 0
        if coding.location in (Location.HAND, Location.BODY) and height < -0.65:
            score *= 0.3
        if coding.is_borrowed:
            score *= 0.6
        if score > best_score:
            best, best_score = coding, score
    return best


def is_coded_hand_weak(probabilities: FloatArray, coding: SignCoding) -> bool:
    if len(probabilities) == 1 or coding.weak_handshape is None:
        return False
    support = measure_support(probabilities.mean(axis=1))
    strong, weak = support[:, [coding.handshape or 0, coding.weak_handshape]]
    return bool(strong[1] + weak[0] > strong[0] + weak[1] + 0.5)
