"""Parallel HMMs for isolated signs (Vogler and Metaxas 2001).

Each hand has a trajectory channel and a learned channel. Every channel is its own Bakis chain
with its own best path, and a sign's score is their weighted sum.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from signseek_engine.features.segmentation import compute_fingertip_movement
from signseek_engine.features.sign import STRONG, WEAK, SignFeatures
from signseek_engine.matching.viterbi import (
    TRANSITION_COUNT,
    compute_viterbi_scores,
    decode_state_sequence,
)
from signseek_engine.tracking.track import LEFT, RIGHT
from signseek_engine.util.arrays import FloatArray, IntArray

STATE_COUNT = 8
TRAINING_ITERATIONS = 3  # of alignment and re-estimation; the states have nearly converged by then

# A few examples cannot determine per-state variances, so all states share these standard
# deviations, measured between the training frames and their state means.
TRAJECTORY_STANDARD_DEVIATIONS = np.array(
    [0.23, 0.21, 0.52, 0.62, 0.82, 1.3, 0.21, 0.06], np.float32
)
LEARNED_STANDARD_DEVIATION = 0.1
# Negative log probability. The limit prevents one badly tracked frame from dominating a score.
MAX_COST_PER_FEATURE = 1.5

PRIOR_TRANSITIONS = np.array([0.58, 0.34, 0.08], np.float32)  # stay, next, skip
PRIOR_TRANSITION_WEIGHT_FRAMES = 20  # pseudo-count; signing speed varies between signers
BASE_HAND_WEIGHT = 0.6  # of a weak hand that only serves as a base; the two weights sum to 2

_BLOCK_FORM_COUNT = 192  # bounds the float32 copy of the means, which then fits in the CPU cache


@dataclass(frozen=True)
class HmmChains:
    """The HMM chains of one channel type, strong hand first. A leading axis indexes forms.

    Attributes:
        means: Shape (..., 2, STATE_COUNT, feature_count).
        transitions: Probabilities, shape (..., 2, STATE_COUNT, 3).
    """

    means: FloatArray
    transitions: FloatArray


class ChannelScorer:
    """A scorer of one channel type for many forms.

    Args:
        read_means: Returns `HmmChains.means` for a slice of the forms, in any float type. They are
            read in blocks for each score, because a large lexicon's are too large to copy.
        transitions: `HmmChains.transitions` of all the forms.
    """

    def __init__(
        self,
        read_means: Callable[[slice], FloatArray],
        transitions: FloatArray,
        deviation: FloatArray | float,
    ) -> None:
        self._deviation = deviation
        self._read_means = read_means
        self.log_transitions = np.log(
            transitions.transpose(1, 2, 3, 0).astype(np.float32, order="C")
        )

    def compute_scores(self, features: FloatArray) -> FloatArray:
        """Return each hand's best-path log probability per frame.

        Args:
            features: Shape (frame_count, ..., hand_count, feature_count), with the strong hand
                first. `hand_count` is 1 or 2.

        Returns:
            Shape (..., hand_count, form_count).
        """
        log_transitions = self.log_transitions[: features.shape[-2]]
        scores = compute_viterbi_scores(self.compute_log_emissions(features), log_transitions)
        return scores / len(features)

    def compute_log_emissions(self, features: FloatArray) -> FloatArray:
        """Return the log emissions of each hand's `features` in that hand's chains.

        Args:
            features: Shape (..., hand_count, feature_count), with the strong hand first.

        Returns:
            Shape (..., hand_count, STATE_COUNT, form_count).
        """
        frames = features.reshape(-1, *features.shape[-2:])
        form_count = self.log_transitions.shape[-1]
        log_emissions = np.empty((*frames.shape[:2], STATE_COUNT, form_count), np.float32)
        for start in range(0, form_count, _BLOCK_FORM_COUNT):
            block = slice(start, start + _BLOCK_FORM_COUNT)
            means = _convert_to_float32(self._read_means(block)[:, : frames.shape[1]])
            log_emissions[..., block] = _compute_log_emissions(
                frames.swapaxes(0, 1)[:, None], means.transpose(1, 2, 0, 3), self._deviation
            ).transpose(2, 0, 1, 3)
        return log_emissions.reshape(*features.shape[:-1], STATE_COUNT, form_count)


def combine_hand_scores(scores: FloatArray, weak_hand_weights: FloatArray) -> FloatArray:
    """Return the paper's equation 7 divided by its two channels, shape (..., form_count).

    A one-handed sign has a weak hand weight of 0, so its strong hand counts twice. This implements
    the paper's rule that an idle weak hand is assigned the strong hand's probability.

    Args:
        scores: Log probabilities, shape (2, ..., form_count), with the strong hand first.
        weak_hand_weights: Shape (form_count,), from 0 to 1.
    """
    combined: FloatArray = (
        (2 - weak_hand_weights) * scores[STRONG] + weak_hand_weights * scores[WEAK]
    ) / 2
    return combined


def compute_weak_hand_weight(sign: SignFeatures) -> float:
    """Return the weak hand's weight, which is 0 for a one-handed `sign`.

    It rises from BASE_HAND_WEIGHT if stationary to 1 if it moves as far as the strong hand.
    """
    if not sign.two_handed:
        return 0.0
    movement = compute_fingertip_movement(sign.poses).sum(axis=0) + 1e-6
    movement_ratio = min(float(movement[LEFT] / movement[RIGHT]), 1.0)
    return BASE_HAND_WEIGHT + (1 - BASE_HAND_WEIGHT) * movement_ratio


def train_chains(
    examples: Sequence[FloatArray],
    deviation: FloatArray | float,
    prior: HmmChains | None = None,
    prior_example_count: int = 0,
) -> HmmChains:
    """Estimate each hand's chain independently by Viterbi training.

    Args:
        examples: Arrays of shape (frame_count, 2, feature_count), with the strong hand first.
        deviation: The emission standard deviation, a scalar or shape (feature_count,).
        prior: The chains from `prior_example_count` earlier examples, whose frames are unavailable.
    """
    hand_chains = []
    for hand in (STRONG, WEAK):
        hand_examples = [example[:, hand] for example in examples]
        hand_prior = prior and HmmChains(prior.means[hand], prior.transitions[hand])
        uniform_alignments = [
            np.arange(len(example)) * STATE_COUNT // len(example) for example in hand_examples
        ]
        chain = hand_prior or _reestimate_chain(hand_examples, uniform_alignments, None, 0)
        for _ in range(TRAINING_ITERATIONS):
            alignments = [
                align_frames_to_states(example, chain, deviation) for example in hand_examples
            ]
            chain = _reestimate_chain(hand_examples, alignments, hand_prior, prior_example_count)
        hand_chains.append(chain)
    return HmmChains(
        np.stack([chain.means for chain in hand_chains]),
        np.stack([chain.transitions for chain in hand_chains]),
    )


def align_frames_to_states(
    frames: FloatArray, chain: HmmChains, deviation: FloatArray | float
) -> IntArray:
    """Return the most probable state index for each frame, shape (frame_count,).

    Args:
        frames: One hand's features, shape (frame_count, feature_count).
        chain: That hand's chain, without a hand axis.
        deviation: The emission standard deviation, a scalar or shape (feature_count,).
    """
    log_emissions = _compute_log_emissions(frames, chain.means, deviation)
    return decode_state_sequence(log_emissions, np.log(chain.transitions))


def _reestimate_chain(
    examples: Sequence[FloatArray],
    state_sequences: Sequence[IntArray],
    prior: HmmChains | None,
    prior_example_count: int,
) -> HmmChains:
    """Re-estimate a chain. Examples have equal weight in a state's mean, at any duration."""
    mean_sums = np.zeros((STATE_COUNT, examples[0].shape[1]), np.float32)
    transition_counts = np.tile(
        PRIOR_TRANSITIONS * PRIOR_TRANSITION_WEIGHT_FRAMES, (STATE_COUNT, 1)
    )
    if prior:
        mean_sums += prior.means * prior_example_count
        transition_counts = prior.transitions * np.float32(
            PRIOR_TRANSITION_WEIGHT_FRAMES + 2 * prior_example_count
        )
    for frames, states in zip(examples, state_sequences, strict=True):
        state_distances = np.abs(np.arange(STATE_COUNT)[:, None] - states)
        # A skipped state is assigned the frames of the nearest visited states.
        membership = state_distances == state_distances.min(axis=1, keepdims=True)
        mean_sums += membership @ frames / membership.sum(axis=1, keepdims=True)
        np.add.at(
            transition_counts, (states[:-1], np.diff(states).clip(max=TRANSITION_COUNT - 1)), 1
        )
    return HmmChains(
        mean_sums / (len(examples) + prior_example_count),
        transition_counts / transition_counts.sum(axis=1)[:, None],
    )


def _convert_to_float32(means: FloatArray) -> FloatArray:
    """Convert with OpenCV, which is ten times as fast as NumPy for float16."""
    rows = cv2.multiply(means.reshape(len(means), -1), (1.0,), dtype=cv2.CV_32F)
    return np.asarray(rows, np.float32).reshape(means.shape)


def _compute_log_emissions(
    frames: FloatArray, means: FloatArray, deviation: FloatArray | float
) -> FloatArray:
    """Return the floored -|(frame - mean) / deviation|^2 / 2, shape (..., frame_count, mean_count).

    Args:
        frames: Shape (..., frame_count, feature_count).
        means: Shape (..., mean_count, feature_count).
    """
    feature_count = frames.shape[-1]
    precisions = np.full(feature_count, deviation, np.float32) ** -2
    exponents: FloatArray = (frames * precisions) @ means.mT
    exponents -= (np.square(means) @ precisions / 2)[..., None, :]
    exponents -= (np.square(frames) @ precisions / 2)[..., None]
    np.maximum(exponents, -MAX_COST_PER_FEATURE * feature_count, out=exponents)
    return exponents
