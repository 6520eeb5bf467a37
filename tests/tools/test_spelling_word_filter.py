import pytest

from signseek_engine.spelling.word_list import read_word_list
from tools.training.spelling.word_filter import find_blocked_words

INFLECTIONS = {"asses", "orgies", "groped", "groping", "shitting", "shat", "sexier"}
ORDINARY_WORDS = {"assess", "class", "passes", "dickens", "spiced", "butter", "escorted"}


@pytest.mark.slow
def test_inflections_are_blocked_but_similar_words_are_not():
    blocklist = ["ass", "orgy", "grope", "shit", "sexy", "dick", "spic", "butt", "escort"]
    assert find_blocked_words(INFLECTIONS | ORDINARY_WORDS, blocklist) == INFLECTIONS


def test_bundled_word_list_is_filtered():
    assert (INFLECTIONS | ORDINARY_WORDS).intersection(read_word_list().words) == ORDINARY_WORDS
