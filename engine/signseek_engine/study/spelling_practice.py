"""The words, pace and marking of fingerspelling practice."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from signseek_engine.figure.fingerspelling import to_spellable_text
from signseek_engine.spelling.alphabet import replace_ambiguous_digits
from signseek_engine.study.grading import Verdict
from signseek_resources import PRACTICE_WORDS_PATH

# In letters a second.
MIN_PACE, INITIAL_PACE, MAX_PACE = 0.5, 1.0, 5.0
PACE_STEP = 0.25


def generate_practice_words(generator: random.Random) -> Iterator[str]:
    """Yield every word once in a random order, and then again, without end."""
    words = PRACTICE_WORDS_PATH.read_text(encoding="ascii").split()
    while True:
        yield from generator.sample(words, len(words))


def is_reading_right(word: str, answer: str) -> bool:
    return to_spellable_text(answer).replace(" ", "") == word


def compute_next_pace(pace: float, *, is_right: bool) -> float:
    return min(max(pace + (PACE_STEP if is_right else -PACE_STEP), MIN_PACE), MAX_PACE)


@dataclass(frozen=True)
class SpellingProgress:
    """The number of a word's letters that were seen in order, and a verdict once all were."""

    matched_count: int
    verdict: Verdict | None


def mark_spelling(word: str, seen_text: str) -> SpellingProgress:
    """Compare the recogniser's `seen_text` with `word`.

    A run of one letter counts once in both, because a long hold and a double letter look alike.
    """
    seen_letters = [letter for letter, _ in groupby(replace_ambiguous_digits(seen_text))]
    runs = [(letter, len(list(run))) for letter, run in groupby(word)]
    remaining_letters = iter(seen_letters)
    matched_count = 0
    for letter, length in runs:
        if letter not in remaining_letters:
            return SpellingProgress(matched_count, None)
        matched_count += length
    # A false start, or the hand on its way up, is not a mistake.
    if "".join(letter for letter, _ in runs) in "".join(seen_letters):
        return SpellingProgress(matched_count, Verdict.RIGHT)
    return SpellingProgress(matched_count, Verdict.NEARLY)
