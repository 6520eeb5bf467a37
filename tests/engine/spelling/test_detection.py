from unittest.mock import Mock

import numpy as np
import pytest

from signseek_engine.spelling.detection import find_spelled_stretches
from signseek_engine.spelling.hand_sequence import SPELLING_FPS
from signseek_engine.tracking.track import (
    HAND_JOINT_COUNT,
    HAND_SLICES,
    LEFT,
    POINT_COUNT,
    RIGHT,
    Track,
)
from tests.support.spelling import make_predictions

HAND = np.random.default_rng(0).normal(0, 0.05, (HAND_JOINT_COUNT, 3))


def find_stretch_texts(holds, sign_like="", moving="", other_hand_drop=np.nan):
    """Return the characters of each stretch. Each of `holds` is followed by a short blank.

    The hand moves during the characters of `moving`. The other hand is seen during those of
    `sign_like`, `other_hand_drop` below it.
    """
    frames = "".join(f"{hold}______" for hold in holds)
    is_sign_like, is_moving = (np.isin(list(frames), list(text)) for text in (sign_like, moving))
    predictions = make_predictions(frames)
    predictions.spelling_probabilities[is_sign_like] = 0.001
    points = np.full((len(frames), POINT_COUNT, 3), np.nan, np.float32)
    points[:, HAND_SLICES[RIGHT]] = HAND
    points[:, HAND_SLICES[RIGHT], 0] += is_moving.cumsum()[:, None] / SPELLING_FPS
    points[is_sign_like, HAND_SLICES[LEFT]] = HAND + np.array([1, other_hand_drop, 0])
    network = Mock()
    network.predict_frames.side_effect = [predictions, make_predictions("_" * len(frames))]
    texts = []
    for stretch in find_spelled_stretches(Track(predictions.times, points), network):
        start, stop = np.searchsorted(
            predictions.times, [stretch.start_seconds, stretch.end_seconds]
        )
        texts.append("".join(dict.fromkeys(frames[start:stop])).replace("_", ""))
    return texts


def spell_slowly(word):
    return [letter * 14 for letter in word]


@pytest.mark.parametrize("word", ["pin", "ape", "map"])
def test_sign_like_hold_is_part_of_slow_spelling(word):
    assert find_stretch_texts(spell_slowly(word), sign_like="p") == [word]


def test_sign_like_hold_is_not_part_of_fluent_spelling():
    holds = ["p" * 25, *(letter * 5 for letter in "dan"), "y" * 25]
    assert find_stretch_texts(holds, sign_like="py") == ["dan"]


@pytest.mark.parametrize(("word", "expected"), [("pxq", ["pxq"]), ("px", []), ("pxp", [])])
def test_three_different_steady_holds_are_spelling(word, expected):
    assert find_stretch_texts(spell_slowly(word), sign_like=word) == expected


@pytest.mark.parametrize(("character", "expected"), [("y", "dan"), ("z", "danz")])
def test_moving_sign_is_not_part_of_slow_spelling(character, expected):
    holds = spell_slowly("dan" + character)
    assert find_stretch_texts(holds, sign_like=character, moving=character) == [expected]


@pytest.mark.parametrize(("other_hand_drop", "expected"), [(0.1, "dan"), (0.7, "udan")])
def test_two_handed_sign_is_not_part_of_slow_spelling(other_hand_drop, expected):
    holds = spell_slowly("udan")
    assert find_stretch_texts(holds, sign_like="u", other_hand_drop=other_hand_drop) == [expected]
