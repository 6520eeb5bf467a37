"""The Viterbi algorithm for Bakis chains, vectorised over chains.

From each state a path may stay, go to the next state, or skip one. It enters at one of the
first two states and leaves from one of the last two, as the skip from and to HTK's
non-emitting end states allows.
"""

from itertools import pairwise

import numpy as np

from signseek_engine.util.arrays import FloatArray, IntArray

TRANSITION_COUNT = 3  # stay, next, skip


def compute_viterbi_scores(log_emissions: FloatArray, log_transitions: FloatArray) -> FloatArray:
    """Return the log probability of each chain's best path.

    Args:
        log_emissions: Shape (frame_count, ..., state_count, chain_count). It is overwritten if it
            is contiguous float32.
        log_transitions: Shape (..., state_count, 3, chain_count), for advancing 0, 1 or 2 states.
            Its leading axes are broadcast against those of one frame of `log_emissions`.

    Returns:
        Shape (..., chain_count), with -inf where no path reaches a final state.
    """
    final_scores = _compute_trellis(log_emissions, log_transitions)[-1]
    scores: FloatArray = final_scores[..., -2:, :].max(axis=-2)
    return scores


def decode_state_sequence(log_emissions: FloatArray, log_transitions: FloatArray) -> IntArray:
    """Return the most probable state index for each frame of one Bakis HMM.

    Args:
        log_emissions: Shape (frame_count, state_count).
        log_transitions: Shape (state_count, 3), for advancing 0, 1 or 2 states.

    Raises:
        ValueError: If no path reaches a final state within `frame_count` frames.
    """
    trellis = _compute_trellis(log_emissions[..., None].copy(), log_transitions[..., None])[..., 0]
    state_count = len(log_transitions)
    states = [state_count - 2 + int(trellis[-1, -2:].argmax())]
    if not np.isfinite(trellis[-1, states[0]]):
        raise ValueError(f"no path crosses {state_count} states in {len(trellis)} frames")
    arrival_scores = np.full((len(trellis) - 1, state_count, TRANSITION_COUNT), -np.inf, np.float32)
    for step in range(TRANSITION_COUNT):
        arrival_scores[:, step:, step] = (trellis[:-1] + log_transitions[:, step])[
            :, : state_count - step
        ]
    for best_steps in arrival_scores[::-1].argmax(axis=-1).tolist():
        states.append(states[-1] - best_steps[states[-1]])
    return np.array(states[::-1], np.intp)


def _compute_trellis(log_emissions: FloatArray, log_transitions: FloatArray) -> FloatArray:
    """Return the best-path score of each frame and state, the paper's delta."""
    state_count, chain_count = log_emissions.shape[-2:]
    if (
        not len(log_emissions)
        or state_count < 2
        or log_transitions.shape[-3:] != (state_count, TRANSITION_COUNT, chain_count)
    ):
        raise ValueError(
            f"log_emissions of shape {log_emissions.shape} do not fit log_transitions of shape "
            f"{log_transitions.shape}: expected (frame_count >= 1, ..., state_count >= 2, "
            f"chain_count) and (..., state_count, {TRANSITION_COUNT}, chain_count)"
        )
    trellis = np.ascontiguousarray(log_emissions, np.float32)
    trellis[0, ..., 2:, :] = -np.inf
    log_steps = np.empty((TRANSITION_COUNT, *trellis.shape[1:]), np.float32)
    for step in range(TRANSITION_COUNT):
        log_steps[step] = log_transitions[..., step, :]
    # The views are created once, because the loop's cost is mostly the overhead of its calls.
    step_scores = np.empty_like(log_steps)
    best_scores = step_scores[0]
    best_after_next, next_scores = best_scores[..., 1:, :], step_scores[1, ..., :-1, :]
    best_after_skip, skip_scores = best_scores[..., 2:, :], step_scores[2, ..., :-2, :]
    for previous_scores, current_scores in pairwise(trellis):
        np.add(previous_scores, log_steps, out=step_scores)
        np.maximum(best_after_next, next_scores, out=best_after_next)
        np.maximum(best_after_skip, skip_scores, out=best_after_skip)
        current_scores += best_scores
    return trellis
