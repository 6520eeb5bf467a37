"""A CTC prefix beam search over the word list. Each step adds one letter to every prefix."""

from dataclasses import dataclass

import numpy as np

from signseek_engine.spelling.alphabet import BLANK, CLASS_INDICES, merge_ambiguous_digits
from signseek_engine.spelling.letters import find_constant_runs
from signseek_engine.spelling.network import FramePredictions
from signseek_engine.spelling.word_list import WordList
from signseek_engine.util.arrays import FloatArray

MAX_LETTER_COUNT = 24  # a longer spelling is not one word
_BEAM_WIDTH = 300  # a prefix with an error ranks low until the following letters confirm it
_PRUNING_MARGIN = 12  # in log probability, below the best word so far
# A hold is pooled to this many frames, so that a misread letter costs the same at any pace.
_MAX_FRAMES_PER_RUN = 3
_TEMPERATURE = 1.5  # the network is overconfident on new signers
# These bound the cost of one error by the signer or the network: a path reads an inserted letter
# as blanks, and emits a deleted or substituted letter in frames of another class.
_MIN_BLANK_PROBABILITY = 0.02
_MIN_LETTER_PROBABILITY = 1e-3
_MIN_DOUBLE_HYPOTHESIS_PROBABILITY = 0.02
# The prior of a spelling that is not in the list, and of each of its letters.
_UNLISTED_LOG_PROBABILITY = np.log(0.05)
_UNLISTED_LETTER_LOG_PROBABILITY = -np.log(26)
_MIN_SCORE = 1e-6


@dataclass(frozen=True)
class WordCandidate:
    """A lowercase word. `score` estimates its probability, allowing for unlisted words."""

    word: str
    score: float


def find_likely_words(
    predictions: FramePredictions, word_list: WordList, max_count: int
) -> list[WordCandidate]:
    """Return up to `max_count` words, the best first."""
    log_probabilities = _pool_frames(predictions)
    log_scores = _search_words(log_probabilities, word_list)
    unlisted_score = _UNLISTED_LOG_PROBABILITY + _score_any_spelling(log_probabilities)
    total = np.logaddexp.reduce([unlisted_score, *log_scores.values()])
    candidates = [
        WordCandidate(word, float(np.exp(log_scores[word] - total)))
        for word in sorted(log_scores, key=log_scores.__getitem__, reverse=True)[:max_count]
    ]
    return [candidate for candidate in candidates if candidate.score >= _MIN_SCORE]


def _pool_frames(predictions: FramePredictions) -> FloatArray:
    """Return smoothed log probabilities, with each run of one class shortened."""
    probabilities = merge_ambiguous_digits(predictions.class_probabilities)
    classes = probabilities.argmax(axis=1)
    blank_row = np.eye(probabilities.shape[1])[BLANK]
    rows = []
    for start, stop in find_constant_runs(classes):
        run = probabilities[start:stop]
        parts = np.array_split(run, min(len(run), _MAX_FRAMES_PER_RUN))
        rows += [part.mean(axis=0) for part in parts]
        double_probability = predictions.double_probabilities[start:stop].max()
        if classes[start] != BLANK and double_probability >= _MIN_DOUBLE_HYPOTHESIS_PROBABILITY:
            # In a CTC path, a double letter is a blank and then the letter again.
            rows += [blank_row, blank_row + double_probability * (run.mean(axis=0) - blank_row)]
    floors = np.where(blank_row, _MIN_BLANK_PROBABILITY, _MIN_LETTER_PROBABILITY)
    log_probabilities: FloatArray = np.log(np.array(rows) + floors) / _TEMPERATURE
    return log_probabilities


def _score_any_spelling(log_probabilities: FloatArray) -> float:
    """Return the log of the sum over all CTC paths, under a uniform prior for each letter."""
    entry_scores = _UNLISTED_LETTER_LOG_PROBABILITY * (
        np.arange(log_probabilities.shape[1]) != BLANK
    )
    transitions = np.where(np.eye(len(entry_scores)), 0, entry_scores)
    scores = log_probabilities[0] + entry_scores
    for row in log_probabilities[1:]:
        scores = row + np.logaddexp.reduce(scores[:, None] + transitions)
    return float(np.logaddexp.reduce(scores))


def _search_words(log_probabilities: FloatArray, word_list: WordList) -> dict[str, float]:
    """Return the log of likelihood times prior, for each word that the beam reaches."""
    emissions = log_probabilities.T
    # An optimistic score for the frames after each one, which makes prefixes comparable.
    best_scores = emissions.max(axis=0)
    remaining_scores = best_scores.sum() - best_scores.cumsum()
    prefixes = [""]
    # For each prefix, column t scores its paths through t frames that end in a blank or a letter.
    blank_scores = np.append(0, emissions[BLANK].cumsum())[None]
    letter_scores = np.full_like(blank_scores, -np.inf)
    word_scores: dict[str, float] = {}
    while children := [
        (parent_index, text, indices)
        for parent_index, prefix in enumerate(prefixes)
        for text, indices in word_list.iterate_extensions(prefix)
    ]:
        parents = [parent_index for parent_index, _, _ in children]
        texts = [text for _, text, _ in children]
        is_double = np.array([text[-2:-1] == text[-1] for text in texts])[:, None]
        entry_scores = np.where(
            is_double, blank_scores[parents], np.logaddexp(blank_scores, letter_scores)[parents]
        )
        letter_emissions = emissions[[CLASS_INDICES[text[-1]] for text in texts]]
        priors = [word_list.log_probabilities[r.start : r.stop].max() for _, _, r in children]
        estimates = (entry_scores[:, :-1] + letter_emissions + remaining_scores).max(axis=1)
        beam = np.argsort(-(estimates + priors))[:_BEAM_WIDTH]
        best_word_score = max(word_scores.values(), default=-np.inf)
        beam = beam[(estimates + priors)[beam] >= best_word_score - _PRUNING_MARGIN]
        prefixes = [texts[index] for index in beam]
        letter_scores = _accumulate_paths(entry_scores[beam], letter_emissions[beam])
        blank_scores = _accumulate_paths(letter_scores, emissions[BLANK])
        final_scores = np.logaddexp(blank_scores[:, -1], letter_scores[:, -1])
        for index, final_score in zip(beam, final_scores, strict=True):
            _, text, indices = children[index]
            if word_list.words[indices.start] == text:
                word_scores[text] = float(final_score + word_list.log_probabilities[indices.start])
    return word_scores


def _accumulate_paths(entry_scores: FloatArray, emissions: FloatArray) -> FloatArray:
    """Solve `scores[t + 1] = logaddexp(scores[t], entry_scores[t]) + emissions[t]` for each row.

    Args:
        entry_scores: Shape (prefix_count, frame_count + 1), as is the result.
        emissions: Shape ([prefix_count,] frame_count).
    """
    totals = emissions.cumsum(axis=-1)
    scores = np.full_like(entry_scores, -np.inf)
    scores[:, 1:] = totals + np.logaddexp.accumulate(
        entry_scores[:, :-1] - totals + emissions, axis=1
    )
    return scores
