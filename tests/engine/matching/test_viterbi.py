import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from signseek_engine.matching.viterbi import compute_viterbi_scores, decode_state_sequence


def iter_paths(frame_count, state_count):
    for first_state, *increments in itertools.product((0, 1), *[(0, 1, 2)] * (frame_count - 1)):
        path = np.cumsum([first_state, *increments])
        if path[-1] in (state_count - 2, state_count - 1):
            yield path


def compute_path_score(path, log_emissions, log_transitions):
    return (
        log_emissions[np.arange(len(path)), path].sum()
        + log_transitions[path[:-1], np.diff(path)].sum()
    )


@st.composite
def generate_chains(draw):
    frame_count, state_count, chain_count = (
        draw(st.integers(*bounds)) for bounds in [(1, 6), (2, 6), (1, 3)]
    )
    log_probabilities = st.floats(-20, 0, width=32)
    return [
        draw(arrays(np.float32, shape, elements=log_probabilities, fill=st.nothing()))
        for shape in [(frame_count, state_count, chain_count), (state_count, 3, chain_count)]
    ]


@pytest.mark.slow
@given(generate_chains())
def test_viterbi_equals_exhaustive_search(chains):
    log_emissions, log_transitions = chains
    paths = list(iter_paths(*log_emissions.shape[:2]))
    for chain, score in enumerate(compute_viterbi_scores(log_emissions.copy(), log_transitions)):
        chain_parameters = log_emissions[..., chain], log_transitions[..., chain]
        expected_score = max(
            (compute_path_score(path, *chain_parameters) for path in paths), default=-np.inf
        )
        assert score == pytest.approx(expected_score, abs=1e-3)
        if paths:
            decoded_path = decode_state_sequence(*chain_parameters)
            assert any(np.array_equal(decoded_path, path) for path in paths)
            assert compute_path_score(decoded_path, *chain_parameters) == pytest.approx(
                expected_score, abs=1e-3
            )


def test_batched_chains_score_like_separate_chains():
    rng = np.random.default_rng(0)
    log_emissions = -rng.random((9, 3, 2, 8, 5), np.float32)
    log_transitions = -rng.random((2, 8, 3, 5), np.float32)
    scores = compute_viterbi_scores(log_emissions.copy(), log_transitions)
    for variant, hand in np.ndindex(3, 2):
        expected = compute_viterbi_scores(log_emissions[:, variant, hand], log_transitions[hand])
        np.testing.assert_array_equal(scores[variant, hand], expected)


def test_viterbi_matches_manual_calculation():
    log_emissions = np.log([[0.8, 0.1, 0.9], [0.5, 0.2, 0.1], [0.1, 0.1, 0.9]])
    log_transitions = np.log([[0.5, 0.3, 0.2], [0.6, 0.3, 0.1], [0.8, 0.1, 0.1]])
    # Frame 1: 0.8, 0.1, and no entry to the third state. Frame 2: 0.2, 0.048, 0.016.
    # Frame 3 ends best by a skip from the first state: 0.2 * 0.2 * 0.9.
    assert np.exp(
        compute_viterbi_scores(log_emissions[..., None], log_transitions[..., None])
    ) == pytest.approx([0.036])
    assert decode_state_sequence(log_emissions, log_transitions).tolist() == [0, 0, 2]


def test_too_few_frames_have_no_path():
    assert compute_viterbi_scores(np.zeros((3, 8, 1)), np.zeros((8, 3, 1))) == [-np.inf]
    assert compute_viterbi_scores(np.zeros((4, 8, 1)), np.zeros((8, 3, 1))) == [0]
    with pytest.raises(ValueError, match="no path"):
        decode_state_sequence(np.zeros((3, 8)), np.zeros((8, 3)))


def test_mismatched_shapes_raise_value_error():
    with pytest.raises(ValueError, match="do not fit"):
        compute_viterbi_scores(np.zeros((5, 8, 2)), np.zeros((8, 3, 1)))
