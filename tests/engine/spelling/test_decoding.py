from itertools import groupby, product
from unittest.mock import Mock

import numpy as np
import pytest

from signseek_engine.spelling import word_search
from signseek_engine.spelling.alphabet import CLASS_COUNT
from signseek_engine.spelling.letters import decode_letters
from signseek_engine.spelling.reader import read_spelling
from signseek_engine.spelling.word_list import WordList, read_word_list
from signseek_engine.spelling.word_search import find_likely_words
from tests.support.signs import make_sign_track
from tests.support.spelling import make_predictions


def find_words(frames):
    return find_likely_words(make_predictions(frames), read_word_list(), 5)


def test_hold_is_one_letter_and_blank_separates_double_letters():
    letters = decode_letters(make_predictions("_aaaann_nna7"))
    assert [letter.character for letter in letters] == list("anna7")
    assert (letters[0].start_seconds, letters[0].end_seconds) == pytest.approx((1 / 30, 4 / 30))


@pytest.mark.parametrize("frames", ["aaNNNNaa", "aaNaa", "aannNnnaa"])
def test_hold_with_double_output_is_two_letters_in_time_order(frames):
    letters = decode_letters(make_predictions(frames))
    assert [letter.character for letter in letters] == list("anna")
    times = [time for letter in letters for time in (letter.start_seconds, letter.end_seconds)]
    assert times == sorted(times)


def test_word_search_weighs_double_letter_that_raw_letters_omit():
    scores = []
    for double_probability in (0, 0.3):
        predictions = make_predictions("hhhooollLyyy", double_probability=double_probability)
        assert len(decode_letters(predictions)) == 4
        words = find_likely_words(predictions, read_word_list(), 5)
        scores.append({word.word: word.score for word in words}.get("holly", 0))
    assert scores[0] < 0.5 < scores[1]


def test_flicker_within_hold_adds_no_letter():
    predictions = make_predictions("mmmnmmm")
    predictions.class_probabilities[3] = predictions.class_probabilities[2:4].T @ [0.45, 0.55]
    assert [letter.character for letter in decode_letters(predictions)] == ["m"]


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ("dd_aa_vv_dd", "david"),
        ("dd_aa_22_ii_dd", "david"),
        ("jj_ee_nnnn_ii_ff_ee_rr", "jennifer"),
        ("".join(character * 40 for character in "_hosbital_"), "hospital"),
    ],
)
def test_word_search_corrects_one_wrong_letter(frames, expected):
    assert find_words(frames)[0].word == expected


@pytest.mark.parametrize("text", ["xhospital", "hosqpital", "hospitalz", "hspital", "qospital"])
def test_word_search_tolerates_one_confident_edit(text):
    predictions = make_predictions("".join(letter * 20 + "___" for letter in text), 0.9999)
    assert find_likely_words(predictions, read_word_list(), 5)[0].word == "hospital"


def test_unlisted_spelling_gives_every_word_a_low_score():
    assert find_words("mm_aa_rr_ii_aa")[0].score > 0.5
    assert sum(word.score for word in find_words("qq_xx_kk_zz_jj_ww_qq")) < 0.05


@pytest.mark.parametrize(("text", "expected"), [("a", []), ("at", ["at"])])
def test_words_need_two_letters(text, expected):
    frames = "".join(character * 10 for character in f"_{text}_")
    assert find_words(frames)
    network = Mock(**{"predict_frames.return_value": make_predictions(frames)})
    reading = read_spelling(make_sign_track("wave"), 1, network)
    assert (reading.text, [word.word for word in reading.words]) == (text, expected)


@pytest.mark.parametrize("seed", range(3))
def test_word_scores_equal_sum_over_all_ctc_paths(seed):
    log_probabilities = np.log(np.random.default_rng(seed).dirichlet(np.ones(CLASS_COUNT), 5))
    word_list = WordList(["a", "aa", "ab", "abba", "ba", "bab"], np.zeros(6))
    expected = dict.fromkeys(word_list.words, -np.inf)
    for path in product(range(3), repeat=5):
        text = "".join("_ab"[class_index] for class_index, _ in groupby(path)).replace("_", "")
        if text in expected:
            expected[text] = np.logaddexp(expected[text], log_probabilities[range(5), path].sum())
    assert word_search._search_words(log_probabilities, word_list) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("frames", "expected"), [("a_v222_i", "avi"), ("3_vvv2_4", "324"), ("v222", "v"), ("22", "2")]
)
def test_neighbours_decide_between_letter_and_digit(frames, expected):
    letters = decode_letters(make_predictions(frames))
    assert "".join(letter.character for letter in letters) == expected
