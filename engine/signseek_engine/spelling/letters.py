"""Decoding of the network's frame predictions to letters, with no word list."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from signseek_engine.spelling.alphabet import (
    BLANK,
    CHARACTERS,
    CLASS_INDICES,
    LETTERS_BY_DIGIT,
    merge_ambiguous_digits,
)
from signseek_engine.spelling.network import FramePredictions
from signseek_engine.util.arrays import FloatArray, IntArray

# The log probability that each letter costs. It keeps a flicker in a hold from adding letters.
INSERTION_COST = 3.0
# The cost of each blank frame. With it, a long hold is read even if the network doubts it.
BLANK_COST = 0.5
# The factor by which each neighbour favours its own kind. With no neighbour, a letter is favoured.
_NEIGHBOUR_ODDS = 20.0
_MIN_PROBABILITY = 1e-6
MIN_DOUBLE_PROBABILITY = 0.7  # in any frame of a hold, for it to be read as two letters


@dataclass(frozen=True)
class SpelledLetter:
    """A lowercase letter or a digit, and the times of the first and last frame of its hold."""

    character: str
    start_seconds: float
    end_seconds: float
    probability: float


def decode_letters(predictions: FramePredictions) -> list[SpelledLetter]:
    """Return the letters on the most probable CTC path, in time order."""
    # Doubt between a letter and its digit must not split a hold in two.
    probabilities = merge_ambiguous_digits(predictions.class_probabilities)
    log_probabilities = np.log(probabilities + _MIN_PROBABILITY)
    log_probabilities[:, BLANK] -= BLANK_COST
    path = _decode_class_path(log_probabilities)
    holds = [slice(start, stop) for start, stop in find_constant_runs(path) if path[start] != BLANK]
    characters = _resolve_ambiguous_digits(
        [CHARACTERS[path[hold.start] - 1] for hold in holds],
        [predictions.class_probabilities[hold].mean(axis=0) for hold in holds],
    )
    return [
        SpelledLetter(
            character,
            float(predictions.times[hold.start]),
            float(predictions.times[hold.stop - 1]),
            float(probabilities[hold, path[hold.start]].max()),
        )
        for character, whole_hold in zip(characters, holds, strict=True)
        for hold in _split_double_letter(whole_hold, predictions.double_probabilities)
    ]


def _split_double_letter(hold: slice, double_probabilities: FloatArray) -> list[slice]:
    if double_probabilities[hold].max() < MIN_DOUBLE_PROBABILITY:
        return [hold]
    middle = (hold.start + hold.stop) // 2
    return [slice(hold.start, max(middle, hold.start + 1)), slice(middle, hold.stop)]


def find_constant_runs(values: IntArray) -> list[tuple[int, int]]:
    """Return the half-open index range of each run of equal `values`."""
    return list(pairwise([0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]))


def _resolve_ambiguous_digits(
    characters: list[str], hold_probabilities: list[FloatArray]
) -> list[str]:
    """Replace O, V, W and F by their digits where the hold and its neighbours favour that.

    The network cannot see the neighbours of a slow letter, as they are outside its context.
    """
    digits_by_letter = {letter: digit for digit, letter in LETTERS_BY_DIGIT.items()}
    clear_indices = [
        i for i, character in enumerate(characters) if character not in digits_by_letter
    ]
    resolved = characters.copy()
    for index, (letter, probabilities) in enumerate(
        zip(characters, hold_probabilities, strict=True)
    ):
        if digit := digits_by_letter.get(letter):
            position = bisect_left(clear_indices, index)
            neighbours = clear_indices[max(position - 1, 0) : position + 1]
            votes = (
                sum(1 if characters[i].isdigit() else -1 for i in neighbours) if neighbours else -1
            )
            odds = _NEIGHBOUR_ODDS**votes
            if odds * probabilities[CLASS_INDICES[digit]] > probabilities[CLASS_INDICES[letter]]:
                resolved[index] = digit
    return resolved


def _decode_class_path(log_probabilities: FloatArray) -> IntArray:
    """Return each frame's class by the Viterbi algorithm, given (frame_count, class_count)."""
    entry_costs = INSERTION_COST * (np.arange(log_probabilities.shape[1]) != BLANK)
    scores = np.empty(log_probabilities.shape)
    scores[0] = log_probabilities[0] - entry_costs
    for frame in range(1, len(scores)):
        previous = scores[frame - 1]
        scores[frame] = log_probabilities[frame] + np.maximum(
            previous, previous.max() - entry_costs
        )
    path = scores.argmax(axis=1)
    for frame in range(len(scores) - 1, 0, -1):
        previous, current = scores[frame - 1], path[frame]
        if previous[current] >= previous[path[frame - 1]] - entry_costs[current]:
            path[frame - 1] = current
    return path
