"""The token-passing network of a lexicon, built from each hand's learned channel."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from signseek_engine.features.sign import STRONG, WEAK
from signseek_engine.matching.form_index import FormIndex
from signseek_engine.matching.pahmm import PRIOR_TRANSITIONS
from signseek_engine.matching.viterbi import compute_viterbi_scores
from signseek_engine.util.arrays import BoolArray, FloatArray, IntArray
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken

if TYPE_CHECKING:
    from signseek_engine.matching.token_passing import DecodedSign

HYPOTHESES_PER_STATE = 3  # tokens per state; the paper found no gain from more

# Log probabilities per hand and frame, on the scale of the state emissions, which range from 0
# (exact match) to -72. They were tuned on phrases concatenated from the `val` tracks.
EPENTHESIS_LOG_PROBABILITY = -58.0
REST_LOG_PROBABILITY = -20.0  # an inactive hand between signs; few states score higher
UNKNOWN_SIGN_LOG_PROBABILITY = -55.0  # an out-of-vocabulary sign
UNKNOWN_SIGN_COST = 48.0  # so that one second of unmatched frames still decodes as epenthesis
BEAM_WIDTH = 10.0

# Lower bound on the entry count: epenthesis matches a small lexicon by chance too.
MIN_EFFECTIVE_ENTRY_COUNT = 50

BLOCK_FRAMES = 5  # frames whose emissions are in memory at once


def compute_log_entry_count(index: FormIndex) -> float:
    """Return the log of the effective entry count, with which chance match scores increase."""
    return math.log(max(int(index.entry_indices[-1]) + 1, MIN_EFFECTIVE_ENTRY_COUNT))


class DecodingNetwork:
    """A network of each form, each two-handed form with hands swapped, and an unknown sign."""

    def __init__(self, index: FormIndex, *, use_weak_hand: bool = True) -> None:
        # Imported lazily: numba would delay the window's start.
        from signseek_engine.matching.token_passing import TokenNetwork

        self._channel = index.detailed_scorer.learned_channel
        self._form_count = len(index.entry_indices)
        # `use_weak_hand=False` is the paper's baseline.
        weak_weights = index.detailed_scorer.weak_hand_weights * use_weak_hand
        self._swapped_form_indices = np.flatnonzero(weak_weights)
        self.form_indices = form_indices = np.append(
            np.arange(self._form_count), self._swapped_form_indices
        )
        weak_channel_weights = np.append(weak_weights[form_indices] / 2, 0)
        log_transitions = self._channel.log_transitions.take(np.append(form_indices, 0), axis=-1)
        log_transitions[..., -1] = np.log(PRIOR_TRANSITIONS)
        sign_cost = 12 + 2 * compute_log_entry_count(index) ** 2  # insertion penalty per sign
        sign_costs = np.append(np.full(len(form_indices), sign_cost), UNKNOWN_SIGN_COST)
        self._token_network = TokenNetwork(
            log_transitions, np.stack([1 - weak_channel_weights, weak_channel_weights]), sign_costs
        )

    def decode_signs(
        self,
        features: FloatArray,
        active_hands: BoolArray,
        hypothesis_count: int = HYPOTHESES_PER_STATE,
        cancellation_token: CancellationToken = NULL_TOKEN,
    ) -> list[DecodedSign]:
        """Decode a sign sequence by token passing without rescoring, as in the paper.

        Args:
            features: Shape (frame_count, 2, feature_count), strong hand first.
            active_hands: Shape (frame_count, 2), strong hand first.
            hypothesis_count: Number of tokens kept per state.
        """
        from signseek_engine.matching.token_passing import pass_tokens

        def iter_gains_with_progress() -> Iterator[FloatArray]:
            for block_index, block in enumerate(self._iter_gain_blocks(features, active_hands)):
                cancellation_token.report_progress(block_index * BLOCK_FRAMES, len(features))
                yield block

        return pass_tokens(
            self._token_network,
            iter_gains_with_progress(),
            len(features),
            hypothesis_count,
            BEAM_WIDTH,
        )

    def compute_forced_alignment_gains(
        self,
        features: FloatArray,
        active_hands: BoolArray,
        frame_ranges: IntArray,
        form_indices: IntArray,
    ) -> FloatArray:
        """Score each segment as its given form, relative to epenthesis or rest.

        Args:
            features: Shape (frame_count, 2, feature_count), strong hand first.
            active_hands: Shape (frame_count, 2), strong hand first.
            frame_ranges: Shape (segment_count, 2), start and exclusive stop frames.
            form_indices: Shape (segment_count,).

        Returns:
            Log-likelihood ratios of shape (segment_count,); -inf for a segment that is too short
            for its form.
        """
        first_frame = frame_ranges.min()
        stop_frame = frame_ranges.max()
        gains = np.concatenate(
            [
                *self._iter_gain_blocks(
                    features[first_frame:stop_frame], active_hands[first_frame:stop_frame]
                )
            ]
        )
        log_transitions, weights, _ = self._token_network
        segment_gains = np.empty(len(form_indices))
        for segment_index, ((start, stop), form_index) in enumerate(
            zip(frame_ranges - first_frame, form_indices, strict=True)
        ):
            sign_indices = np.flatnonzero(self.form_indices == form_index)
            segment_gains[segment_index] = np.max(
                sum(
                    weights[hand, sign_indices]
                    * compute_viterbi_scores(
                        gains[start:stop, hand][..., sign_indices],
                        log_transitions[hand][..., sign_indices],
                    )
                    for hand in (STRONG, WEAK)
                    if weights[hand, sign_indices[0]]
                )
            )
        return segment_gains

    def _iter_gain_blocks(
        self, features: FloatArray, active_hands: BoolArray
    ) -> Iterator[FloatArray]:
        baselines = np.where(active_hands, EPENTHESIS_LOG_PROBABILITY, REST_LOG_PROBABILITY).astype(
            np.float32
        )[..., None, None]
        for start in range(0, len(features), BLOCK_FRAMES):
            block = slice(start, start + BLOCK_FRAMES)
            yield self._compute_gains(features[block], baselines[block])

    def _compute_gains(self, features: FloatArray, baselines: FloatArray) -> FloatArray:
        """Return emissions less `baselines`, shape (frame_count, 2, state_count, sign_count)."""
        log_emissions, swapped_log_emissions = self._channel.compute_log_emissions(
            np.stack([features, features[:, ::-1]])
        )
        gains = np.empty((*log_emissions.shape[:-1], len(self.form_indices) + 1), np.float32)
        np.subtract(log_emissions, baselines, out=gains[..., : self._form_count])
        np.subtract(
            swapped_log_emissions.take(self._swapped_form_indices, axis=-1),
            baselines[:, ::-1],
            out=gains[..., self._form_count : -1],
        )
        gains[..., -1:] = UNKNOWN_SIGN_LOG_PROBABILITY - baselines
        return gains
