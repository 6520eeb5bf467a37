"""Forced alignment of a spelled sequence with its text, of which letters may be missing."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from signseek_engine.spelling.alphabet import BLANK, encode_text
from signseek_engine.util.arrays import FloatArray, IntArray

# In log probability. The tracker loses the hand for about a tenth of the real letters.
_MISSING_LETTER_COST = 6.5
_BLANK_COST = 0.5  # for each frame, so that a letter's range covers its hold


@dataclass(frozen=True)
class AlignedLetter:
    """A letter or a double letter. `peak_frame` is the most probable of `frames`."""

    class_index: int
    is_double: bool
    frames: slice
    peak_frame: int


def encode_runs(text: str) -> list[tuple[int, bool]]:
    """Return the class index of each run of one character, and whether the run is repeated."""
    return [(index, len(list(run)) > 1) for index, run in groupby(encode_text(text))]


def align_text(log_probabilities: FloatArray, text: str) -> list[AlignedLetter | None]:
    """Return an item for each of `encode_runs(text)`, which is None if the letter is missing.

    Args:
        log_probabilities: Shape (frame_count, class_count).
    """
    runs = encode_runs(text)
    states = np.full(2 * len(runs) + 1, BLANK)
    states[1::2] = [class_index for class_index, _ in runs]
    path = _decode_state_path(log_probabilities[:, states] - _BLANK_COST * (states == BLANK))
    letters: list[AlignedLetter | None] = []
    for run_index, (class_index, is_double) in enumerate(runs):
        start, stop = np.searchsorted(path, [2 * run_index + 1, 2 * run_index + 2]).tolist()
        if start == stop:
            letters.append(None)
        else:
            peak_frame = start + int(log_probabilities[start:stop, class_index].argmax())
            letters.append(AlignedLetter(class_index, is_double, slice(start, stop), peak_frame))
    return letters


def _decode_state_path(emissions: FloatArray) -> IntArray:
    """Return each frame's state by the Viterbi algorithm. Odd states are letters."""
    states = np.arange(emissions.shape[1])
    sources = states[:, None]
    skipped_counts = (states // 2 - (sources + 1) // 2).clip(min=0)
    transitions = np.where(states >= sources, -_MISSING_LETTER_COST * skipped_counts, -np.inf)
    scores = transitions[0]
    predecessors = np.empty(emissions.shape, int)
    for frame, row in enumerate(emissions):
        candidates = scores[:, None] + transitions if frame else scores[None]
        predecessors[frame] = candidates.argmax(axis=0)
        scores = candidates.max(axis=0) + row
    path = np.full(len(emissions), (scores + transitions[:, -1]).argmax())
    for frame in range(len(emissions) - 1, 0, -1):
        path[frame - 1] = predecessors[frame, path[frame]]
    return path
