"""Token passing through parallel HMMs: algorithm 1 of Vogler and Metaxas (2001).

Any sign may follow any other. After a sign, each channel stays in epenthesis for any number of
frames, then traverses its own Bakis chain of the next sign. All channels end a sign in the same
frame, where tokens with the same path id are combined.

Every emission is a *gain*: a log probability minus that of epenthesis in the same frame and
channel. A token in epenthesis therefore keeps its score. Without a grammar, only the best path that
ends at a frame can affect later frames, so a path's id is its frame count.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from signseek_engine.matching.viterbi import TRANSITION_COUNT
from signseek_engine.util.arrays import FloatArray, IntArray

BOUNDARY_STATE_COUNT = 2  # a chain is entered at its first two states and left from its last two


class TokenNetwork(NamedTuple):
    """The parameters of every sign's parallel chains.

    Attributes:
        log_transitions: Shape (channel_count, state_count, 3, sign_count).
        channel_weights: Shape (channel_count, sign_count), summing to 1 for each sign. Channel 0 is
            the strong hand's. A channel of weight 0 is idle, and is assigned the other channels'
            probability, as in the paper.
        insertion_costs: Shape (sign_count,). Subtracted once for each occurrence of the sign.
    """

    log_transitions: FloatArray
    channel_weights: FloatArray
    insertion_costs: FloatArray


@dataclass(frozen=True)
class DecodedSign:
    """A sign on a path, from its first channel's `start_frame` to before `stop_frame`."""

    sign_index: int
    start_frame: int
    stop_frame: int
    gain: float


class _TokenArrays(NamedTuple):
    """Arrays of shape (sign_count, channel_count, state_count, hypothesis_count), best first."""

    scores: NDArray[np.float64]
    path_ids: NDArray[np.int32]
    start_frames: NDArray[np.int32]


class _PathArrays(NamedTuple):
    """Arrays of shape (frame_count + 1,), indexed by path id.

    An element is set only if the path that ends before that frame outscores all shorter paths.
    """

    scores: NDArray[np.float64]
    sign_indices: IntArray
    start_frames: IntArray
    previous_path_ids: IntArray


def pass_tokens(
    network: TokenNetwork,
    gain_blocks: Iterable[FloatArray],
    frame_count: int,
    hypothesis_count: int,
    beam_width: float,
) -> list[DecodedSign]:
    """Return the signs on the best path, in time order.

    Args:
        gain_blocks: Consecutive blocks of `frame_count` frames in total, each of shape
            (block_length, channel_count, state_count, sign_count).
        hypothesis_count: The number of tokens per state, each with a different path id.
        beam_width: A sign is pruned while its best tokens score more than this below the best
            completed path.
    """
    channel_count, state_count, _, sign_count = network.log_transitions.shape
    network = TokenNetwork(*(np.ascontiguousarray(part, np.float32) for part in network))
    shape = sign_count, channel_count, state_count, hypothesis_count
    tokens = _TokenArrays(
        np.full(shape, -np.inf), np.zeros(shape, np.int32), np.zeros(shape, np.int32)
    )
    paths = _PathArrays(np.zeros(frame_count + 1), *np.zeros((3, frame_count + 1), np.intp))
    best_sign_scores = np.full(sign_count, -np.inf)  # weighted sum of the channels' best tokens
    epenthesis_path_ids = np.full(hypothesis_count, -1)  # best first; -1 is an empty slot
    epenthesis_path_ids[0] = frame_index = 0
    for block in gain_blocks:
        if (
            block.shape[1:] != (channel_count, state_count, sign_count)
            or frame_index + len(block) > frame_count
        ):
            raise ValueError(
                f"gain_blocks of shape {block.shape} at frame {frame_index} do not fit: expected "
                f"at most {frame_count} frames of shape {(channel_count, state_count, sign_count)}"
            )
        block = np.ascontiguousarray(block, np.float32)
        _process_block(
            network,
            block,
            frame_index,
            tokens,
            paths,
            epenthesis_path_ids,
            best_sign_scores,
            float(beam_width),
        )
        frame_index += len(block)

    decoded_signs = []
    path_id = int(epenthesis_path_ids[0])
    while path_id:
        previous_path_id = int(paths.previous_path_ids[path_id])
        gain = float(paths.scores[path_id] - paths.scores[previous_path_id])
        decoded_signs.append(
            DecodedSign(
                int(paths.sign_indices[path_id]), int(paths.start_frames[path_id]), path_id, gain
            )
        )
        path_id = previous_path_id
    return decoded_signs[::-1]


@numba.njit(cache=True, nogil=True)
def _process_block(
    network: TokenNetwork,
    gain_block: FloatArray,
    first_frame: int,
    tokens: _TokenArrays,
    paths: _PathArrays,
    epenthesis_path_ids: IntArray,
    best_sign_scores: FloatArray,
    beam_width: float,
) -> None:
    for frame_index in range(first_frame, first_frame + len(gain_block)):
        _advance_tokens(
            network,
            gain_block[frame_index - first_frame],
            frame_index,
            tokens,
            paths,
            epenthesis_path_ids,
            best_sign_scores,
            beam_width,
        )
        _join_channels(
            network, frame_index + 1, tokens, paths, epenthesis_path_ids, best_sign_scores
        )


@numba.njit(cache=True, nogil=True)
def _advance_tokens(
    network: TokenNetwork,
    gains: FloatArray,
    frame_index: int,
    tokens: _TokenArrays,
    paths: _PathArrays,
    epenthesis_path_ids: IntArray,
    best_sign_scores: FloatArray,
    beam_width: float,
) -> None:
    """Advance the tokens of each channel independently by one frame."""
    scores, path_ids, start_frames = tokens
    log_transitions, weights, _ = network
    sign_count, channel_count, state_count, hypothesis_count = scores.shape
    entry_score = paths.scores[epenthesis_path_ids[0]]
    beam_threshold = entry_score - beam_width
    for sign in range(sign_count):
        if best_sign_scores[sign] < beam_threshold and best_sign_scores[sign] > -np.inf:
            scores[sign] = -np.inf
            best_sign_scores[sign] = -np.inf
        entry_gain = -np.inf
        for state in range(BOUNDARY_STATE_COUNT):
            entry_gain = max(entry_gain, gains[0, state, sign])
        if best_sign_scores[sign] == -np.inf and entry_score + entry_gain < beam_threshold:
            continue
        best_sign_scores[sign] = 0
        for channel in range(channel_count):
            if weights[channel, sign] == 0:
                continue
            best_channel_score = -np.inf
            chain_scores = scores[sign, channel]
            chain_path_ids = path_ids[sign, channel]
            chain_start_frames = start_frames[sign, channel]
            for state in range(state_count - 1, -1, -1):  # descending, to update in place
                for slot in range(hypothesis_count):
                    chain_scores[state, slot] += log_transitions[channel, state, 0, sign]
                for source in range(max(state - TRANSITION_COUNT + 1, 0), state):
                    log_transition = log_transitions[channel, source, state - source, sign]
                    for slot in range(hypothesis_count):
                        candidate_score = chain_scores[source, slot] + log_transition
                        if candidate_score <= chain_scores[state, -1]:
                            break
                        token = (
                            candidate_score,
                            chain_path_ids[source, slot],
                            chain_start_frames[source, slot],
                        )
                        _insert_token(
                            chain_scores, chain_path_ids, chain_start_frames, state, token
                        )
                if state < BOUNDARY_STATE_COUNT:
                    for path_id in epenthesis_path_ids:
                        if path_id >= 0 and paths.scores[path_id] > chain_scores[state, -1]:
                            _insert_token(
                                chain_scores,
                                chain_path_ids,
                                chain_start_frames,
                                state,
                                (paths.scores[path_id], path_id, frame_index),
                            )
                for slot in range(hypothesis_count):
                    chain_scores[state, slot] += gains[channel, state, sign]
                best_channel_score = max(best_channel_score, chain_scores[state, 0])
            best_sign_scores[sign] += weights[channel, sign] * best_channel_score


@numba.njit(cache=True, nogil=True, inline="always")
def _insert_token(
    scores: FloatArray,
    path_ids: IntArray,
    start_frames: IntArray,
    state: int,
    token: tuple[float, int, int],
) -> None:
    """Insert `token` in score order, replacing the token with its path id or else the worst."""
    slot = 0
    while slot < scores.shape[1] - 1 and path_ids[state, slot] != token[1]:
        slot += 1
    if token[0] > scores[state, slot]:
        while slot and scores[state, slot - 1] < token[0]:
            scores[state, slot] = scores[state, slot - 1]
            path_ids[state, slot] = path_ids[state, slot - 1]
            start_frames[state, slot] = start_frames[state, slot - 1]
            slot -= 1
        scores[state, slot], path_ids[state, slot], start_frames[state, slot] = token


@numba.njit(cache=True, nogil=True)
def _join_channels(
    network: TokenNetwork,
    stop_frame: int,
    tokens: _TokenArrays,
    paths: _PathArrays,
    epenthesis_path_ids: IntArray,
    best_sign_scores: FloatArray,
) -> None:
    """Combine the channels' final tokens that share a path id: the paper's equation 7."""
    scores, path_ids, start_frames = tokens
    _, weights, insertion_costs = network
    sign_count, channel_count, state_count, hypothesis_count = scores.shape
    best_score = paths.scores[epenthesis_path_ids[0]]
    for sign in range(sign_count):
        if best_sign_scores[sign] == -np.inf:
            continue
        for final_state in range(state_count - BOUNDARY_STATE_COUNT, state_count):
            for slot in range(hypothesis_count):
                if scores[sign, 0, final_state, slot] == -np.inf:
                    break
                path_id = path_ids[sign, 0, final_state, slot]
                start_frame = start_frames[sign, 0, final_state, slot]
                combined_score = (
                    weights[0, sign] * scores[sign, 0, final_state, slot] - insertion_costs[sign]
                )
                for channel in range(1, channel_count):
                    if weights[channel, sign] > 0:
                        channel_score = -np.inf
                        for state in range(state_count - BOUNDARY_STATE_COUNT, state_count):
                            for other_slot in range(hypothesis_count):
                                if path_ids[sign, channel, state, other_slot] == path_id:
                                    channel_score = max(
                                        channel_score, scores[sign, channel, state, other_slot]
                                    )
                        combined_score += weights[channel, sign] * channel_score
                if combined_score > best_score:
                    best_score = paths.scores[stop_frame] = combined_score
                    paths.sign_indices[stop_frame] = sign
                    paths.start_frames[stop_frame] = start_frame
                    paths.previous_path_ids[stop_frame] = path_id
    if best_score > paths.scores[epenthesis_path_ids[0]]:
        epenthesis_path_ids[1:] = epenthesis_path_ids[:-1].copy()
        epenthesis_path_ids[0] = stop_frame
