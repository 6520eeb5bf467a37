import random
import string
from itertools import islice

import pytest

from signseek_engine.study.grading import Verdict
from signseek_engine.study.spelling_practice import (
    MAX_PACE,
    MIN_PACE,
    SpellingProgress,
    compute_next_pace,
    generate_practice_words,
    mark_spelling,
)


@pytest.mark.parametrize(
    ("seen_text", "matched_count", "verdict"),
    [
        ("", 0, None),
        ("loow", 1, None),
        ("wo", 3, None),
        ("wood", 4, Verdict.RIGHT),
        ("s660d", 4, Verdict.RIGHT),
        ("wocd", 4, Verdict.NEARLY),
    ],
)
def test_marking(seen_text, matched_count, verdict):
    assert mark_spelling("wood", seen_text) == SpellingProgress(matched_count, verdict)


def test_pace_stays_within_limits():
    assert compute_next_pace(MAX_PACE, is_right=True) == MAX_PACE
    assert compute_next_pace(MIN_PACE, is_right=False) == MIN_PACE


def test_words_cover_alphabet_without_early_repeat():
    words = list(islice(generate_practice_words(random.Random(0)), 150))
    assert len(set(words)) == len(words)
    assert set("".join(words)) == set(string.ascii_lowercase)
