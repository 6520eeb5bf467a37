import numpy as np
import pytest

from tests.support.spelling import make_predictions
from tools.training.spelling.alignment import align_text
from tools.training.spelling.sign_handshapes import find_handshape_characters


def align_frames(frames, text):
    return align_text(np.log(make_predictions(frames, 0.999).class_probabilities), text)


def test_double_letter_is_one_hold():
    letters = align_frames("_aaannnn_a", "anna")
    assert [(letter.frames, letter.is_double) for letter in letters] == [
        (slice(1, 4), False),
        (slice(4, 8), True),
        (slice(9, 10), False),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_letters_without_frames_are_reported_missing(seed):
    rng = np.random.default_rng(seed)
    text = "".join(rng.permutation(list("abcdefgh")))
    frame_counts = rng.permutation([0, 0, 0, 1, 2, 3, 4, 5])
    frames = "".join(letter * count for letter, count in zip(text, frame_counts, strict=True))
    letters = align_frames(frames, text)
    assert [len(frames[letter.frames]) if letter else 0 for letter in letters] == [*frame_counts]


@pytest.mark.parametrize(
    ("variants", "expected"),
    [
        ([{"Handshape": "p"}, {"Handshape": "p", "FlexionChange": "0"}], "kp"),
        ([{"Handshape": "p"}, {"Handshape": "v"}], ""),
        ([{"Handshape": "s", "FlexionChange": "1"}], ""),
        ([{"Handshape": "s", "HandshapeM2": "5"}], ""),
        ([{"Handshape": "open_8"}], ""),
        ([], ""),
    ],
)
def test_only_constant_handshape_labels_a_sign(variants, expected):
    assert find_handshape_characters(variants) == expected
