"""Embedded Baum-Welch re-estimation of one channel's phonemes (Vogler and Metaxas 2001, 5.2).

Frames are unlabelled. Each clip's phoneme HMMs are concatenated, and each phoneme is estimated from
all the clips that contain it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numba
import numpy as np

from signseek_engine.matching.pahmm import (
    MAX_COST_PER_FEATURE,
    PRIOR_TRANSITION_WEIGHT_FRAMES,
    PRIOR_TRANSITIONS,
)
from signseek_engine.matching.viterbi import TRANSITION_COUNT
from signseek_engine.phonemes.inventory import ChannelPhonemes
from signseek_engine.phonemes.model_builder import compute_resampling_weights
from signseek_engine.phonemes.transcription import (
    STATE_COUNTS_BY_SEGMENT,
    Phoneme,
    list_backoff_phonemes,
)
from signseek_engine.util.arrays import FloatArray

DEFAULT_ITERATION_COUNT = 4
# With fewer glosses, a backoff phoneme generalises better to new signs.
MIN_GLOSSES_PER_PHONEME = 4


@dataclass(frozen=True)
class Utterance:
    """One hand of one clip in one channel.

    `frames` has shape (frame_count, feature_count), in units of the standard deviation.
    """

    gloss: str
    phonemes: list[Phoneme]
    frames: FloatArray


def reestimate_phonemes(
    utterances: Sequence[Utterance], iteration_count: int = DEFAULT_ITERATION_COUNT
) -> ChannelPhonemes:
    """Estimate the phoneme HMMs from a uniform segmentation, then run Baum-Welch on them.

    The paper found a flat start insufficient.
    """
    first_states = _allocate_phoneme_states(utterances)
    state_count = sum(STATE_COUNTS_BY_SEGMENT[phoneme[0]] for phoneme in first_states)
    feature_count = utterances[0].frames.shape[1]
    phonemes = ChannelPhonemes(
        first_states, np.zeros((state_count, feature_count)), np.ones(state_count)
    )
    chains = [phonemes.get_state_indices(utterance.phonemes) for utterance in utterances]
    # Each state's statistics also count for the same state of each of its backoff phonemes.
    backoff_state_pairs = np.array(
        [
            (first_state + state, first_states[backoff_phoneme] + state)
            for phoneme, first_state in first_states.items()
            for backoff_phoneme in list_backoff_phonemes(phoneme)
            for state in range(STATE_COUNTS_BY_SEGMENT[phoneme[0]])
        ]
    )
    transitions = np.tile(PRIOR_TRANSITIONS.astype(float), (state_count, 1))
    for iteration in range(iteration_count + 1):
        statistics = np.zeros((state_count, feature_count + TRANSITION_COUNT + 2))
        for utterance, chain in zip(utterances, chains, strict=True):
            frames = utterance.frames
            if iteration:
                distances = np.square(frames[:, None] - phonemes.means[chain]).sum(axis=-1)
                log_emissions = np.maximum(-distances / 2, -MAX_COST_PER_FEATURE * feature_count)
                occupancies, transition_counts = run_forward_backward(
                    log_emissions, np.log(transitions[chain])
                )
            else:
                occupancies = compute_resampling_weights(np.ones(len(frames)), len(chain)).T
                transition_counts = np.zeros((len(chain), TRANSITION_COUNT))
            visit_counts = np.ones(len(chain))
            np.add.at(
                statistics,
                chain,
                np.column_stack(
                    [occupancies.T @ frames, transition_counts, occupancies.sum(0), visit_counts]
                ),
            )
        totals = np.zeros_like(statistics)
        np.add.at(totals, backoff_state_pairs[:, 1], statistics[backoff_state_pairs[:, 0]])
        feature_sums = totals[:, :feature_count]
        transition_counts = totals[:, feature_count:-2]
        (total_occupancies, visit_counts) = totals[:, -2:].T
        transitions = transition_counts + PRIOR_TRANSITIONS * PRIOR_TRANSITION_WEIGHT_FRAMES
        transitions /= transitions.sum(axis=1, keepdims=True)
        phonemes = ChannelPhonemes(
            first_states,
            feature_sums / total_occupancies.clip(1e-9)[:, None],
            total_occupancies / visit_counts,
        )
    return phonemes


def _allocate_phoneme_states(utterances: Sequence[Utterance]) -> dict[Phoneme, int]:
    glosses_by_phoneme = defaultdict(set)
    for utterance in utterances:
        for phoneme in utterance.phonemes:
            for backoff_phoneme in list_backoff_phonemes(phoneme):
                glosses_by_phoneme[backoff_phoneme].add(utterance.gloss)
    retained_phonemes = sorted(
        phoneme
        for phoneme, phoneme_glosses in glosses_by_phoneme.items()
        if len(phoneme_glosses) >= MIN_GLOSSES_PER_PHONEME or len(phoneme) == 2
    )
    return dict(
        zip(
            retained_phonemes,
            accumulate(
                (STATE_COUNTS_BY_SEGMENT[phoneme[0]] for phoneme in retained_phonemes), initial=0
            ),
            strict=False,
        )
    )


@numba.njit(cache=True)
def run_forward_backward(
    log_emissions: FloatArray, log_transitions: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Run the forward-backward algorithm on one Bakis HMM, from its first state to its last.

    Args:
        log_emissions: Shape (frame_count, state_count).
        log_transitions: Shape (state_count, 3), for advancing 0, 1 or 2 states.

    Returns:
        The state posteriors and the expected transition counts, with the shapes of the arguments.
        Both are zero if no path reaches the last state within `frame_count` frames.
    """
    frame_count, state_count = log_emissions.shape
    forward = np.full((frame_count, state_count), -np.inf)
    backward = np.full((frame_count, state_count), -np.inf)
    forward[0, 0] = log_emissions[0, 0]
    backward[-1, -1] = 0
    for frame in range(1, frame_count):
        for state in range(state_count):
            for advance in range(min(TRANSITION_COUNT, state_count - state)):
                next_state = state + advance
                log_probability = (
                    forward[frame - 1, state]
                    + log_transitions[state, advance]
                    + log_emissions[frame, next_state]
                )
                forward[frame, next_state] = np.logaddexp(
                    forward[frame, next_state], log_probability
                )
    log_likelihood = forward[-1, -1]
    transition_counts = np.zeros((state_count, TRANSITION_COUNT))
    if log_likelihood == -np.inf:
        return np.zeros((frame_count, state_count)), transition_counts
    for frame in range(frame_count - 2, -1, -1):
        for state in range(state_count):
            for advance in range(min(TRANSITION_COUNT, state_count - state)):
                next_state = state + advance
                log_probability = (
                    log_transitions[state, advance]
                    + log_emissions[frame + 1, next_state]
                    + backward[frame + 1, next_state]
                )
                backward[frame, state] = np.logaddexp(backward[frame, state], log_probability)
                transition_counts[state, advance] += np.exp(
                    forward[frame, state] + log_probability - log_likelihood
                )
    return np.exp(forward + backward - log_likelihood), transition_counts
