import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.matching.token_passing import BOUNDARY_STATE_COUNT, TokenNetwork, pass_tokens
from signseek_engine.matching.viterbi import compute_viterbi_scores

STATE_COUNT = 5


def make_random_case(seed, frame_count, sign_count, channel_count):
    generator = np.random.default_rng(seed)
    transitions = generator.dirichlet([2, 2, 2], (channel_count, STATE_COUNT, sign_count)).swapaxes(
        2, 3
    )
    weights = generator.integers(0, 3, (channel_count, sign_count)) / 8  # some are idle
    weights[0] = 1 - weights[1:].sum(axis=0)
    network = TokenNetwork(np.log(transitions), weights, generator.uniform(0, 2, sign_count))
    return network, generator.normal(0.5, 3, (frame_count, channel_count, STATE_COUNT, sign_count))


def iter_chain_scores(gains, log_transitions):
    """Yield the score of each state sequence that traverses one chain in exactly these frames."""
    for first_state in range(BOUNDARY_STATE_COUNT):
        for increments in itertools.product(range(3), repeat=len(gains) - 1):
            states = list(itertools.accumulate(increments, initial=first_state))
            if STATE_COUNT - BOUNDARY_STATE_COUNT <= states[-1] < STATE_COUNT:
                yield (
                    gains[range(len(gains)), states].sum()
                    + log_transitions[states[:-1], increments].sum()
                )


def search_exhaustively(network, gains):
    """Search all sign sequences, sign boundaries and state sequences for the best path."""
    frame_count, _, _, sign_count = gains.shape
    chain_scores = {
        (sign, channel, start, stop): max(
            iter_chain_scores(gains[start:stop, channel, :, sign], log_transitions[..., sign]),
            default=-np.inf,
        )
        for sign in range(sign_count)
        for channel, log_transitions in enumerate(network.log_transitions)
        for start, stop in itertools.combinations(range(frame_count + 1), 2)
    }

    def iter_paths(first_frame):
        yield 0, []
        for sign, stop in itertools.product(
            range(sign_count), range(first_frame + 2, frame_count + 1)
        ):
            gain = -network.insertion_costs[sign] + sum(
                weight
                * max(
                    chain_scores[sign, channel, start, stop] for start in range(first_frame, stop)
                )
                for channel, weight in enumerate(network.channel_weights[:, sign])
                if weight
            )
            for remaining_gain, remaining_signs in iter_paths(stop):
                yield gain + remaining_gain, [(sign, stop), *remaining_signs]

    return max(iter_paths(0))


def decode_signs(network, gains, hypothesis_count=8, beam_width=np.inf, block_length=100):
    blocks = (gains[start : start + block_length] for start in range(0, len(gains), block_length))
    return pass_tokens(network, blocks, len(gains), hypothesis_count, beam_width)


def sum_gains(decoded_signs):
    return sum(decoded.gain for decoded in decoded_signs)


@pytest.mark.slow
@given(st.integers(0, 10_000), st.integers(1, 7), st.integers(1, 3), st.integers(1, 3))
def test_token_passing_equals_exhaustive_search(seed, frame_count, sign_count, channel_count):
    network, gains = make_random_case(seed, frame_count, sign_count, channel_count)
    expected_score, expected_signs = search_exhaustively(network, gains)
    decoded_signs = decode_signs(network, gains)
    assert [(decoded.sign_index, decoded.stop_frame) for decoded in decoded_signs] == expected_signs
    assert sum_gains(decoded_signs) == pytest.approx(expected_score, abs=1e-4)


def test_one_hypothesis_is_optimal_for_one_channel_but_not_two():
    def compute_score_losses(channel_count):
        cases = [make_random_case(seed, 20, 3, channel_count) for seed in range(30)]
        return [
            sum_gains(decode_signs(*case, hypothesis_count=21)) - sum_gains(decode_signs(*case, 1))
            for case in cases
        ]

    assert compute_score_losses(1) == pytest.approx([0] * 30, abs=1e-6)
    assert min(compute_score_losses(2)) > -1e-6
    assert max(compute_score_losses(2)) > 0.1


def test_single_sign_score_equals_viterbi_score():
    network, gains = make_random_case(1, 9, 1, 1)
    gains += 50  # the sign then spans all frames, and a second sign never offsets its cost
    (decoded,) = decode_signs(network._replace(insertion_costs=np.array([300])), gains)
    assert (decoded.start_frame, decoded.stop_frame) == (0, 9)
    assert decoded.gain + 300 == pytest.approx(
        compute_viterbi_scores(gains[:, 0], network.log_transitions[0])[0]
    )


def test_weak_hand_can_enter_sign_before_strong_hand():
    network = TokenNetwork(np.zeros((2, STATE_COUNT, 3, 1)), np.full((2, 1), 0.5), np.array([3]))
    gains = np.full((10, 2, STATE_COUNT, 1), -9.0)
    gains[5:8, 0] = 2
    gains[2:8, 1] = 2
    (decoded,) = decode_signs(network, gains)
    assert (decoded.start_frame, decoded.stop_frame, decoded.gain) == (
        5,
        8,
        (3 * 2 + 6 * 2) / 2 - 3,
    )


def test_narrow_beam_lowers_score_but_wide_beam_and_block_length_do_not():
    network, gains = make_random_case(2, 200, 20, 2)
    expected = decode_signs(network, gains, block_length=200)
    assert decode_signs(network, gains, beam_width=40, block_length=7) == expected
    assert sum_gains(decode_signs(network, gains, beam_width=0)) < sum_gains(expected)
