from dataclasses import replace

import numpy as np
import pytest

from signseek_engine.clips.clip import TrackedClip
from signseek_engine.features.sign import STRONG, WEAK
from signseek_engine.matching import pahmm
from signseek_engine.matching.form_model import FormModels, estimate_form_model
from signseek_engine.matching.pahmm import PRIOR_TRANSITIONS, STATE_COUNT, ChannelScorer, HmmChains
from signseek_engine.tracking.track import HAND_SLICES, LEFT
from tests.support.signs import (
    SYNTHETIC_SIGNS,
    generate_sign_points,
    make_sign_track,
    make_track_from_points,
)

# State means for two hands, with two features each.
MEANS = np.stack([np.arange(STATE_COUNT * 2.0).reshape(-1, 2) / 2 * sign for sign in (1, -1)])
UNIFORM_DURATIONS = [2] * STATE_COUNT


def make_frames(strong_durations, weak_durations):
    """Return frames that repeat each state's mean for that hand's duration in the state."""
    hands = [
        MEANS[STRONG].repeat(strong_durations, axis=0),
        MEANS[WEAK].repeat(weak_durations, axis=0),
    ]
    return np.stack(hands, axis=1).astype(np.float32)


@pytest.fixture
def channel_scorer():
    return ChannelScorer(
        MEANS[None].__getitem__, np.tile(PRIOR_TRANSITIONS, (1, 2, STATE_COUNT, 1)), deviation=0.1
    )


def test_hands_are_aligned_independently(channel_scorer):
    scores = channel_scorer.compute_scores(make_frames([9] + [1] * 7, [1] * 7 + [9]))
    # Every frame equals its state's mean, so only transitions cost: eight stay and seven advance.
    log_stay, log_advance, _ = np.log(PRIOR_TRANSITIONS)
    assert scores[:, 0] == pytest.approx([(8 * log_stay + 7 * log_advance) / 16] * 2, abs=0.01)


def test_float16_means_in_several_blocks_give_floored_gaussian_exponents():
    rng = np.random.default_rng(0)
    means = rng.normal(size=(600, 2, STATE_COUNT, 3)).astype(np.float16)
    features = rng.normal(size=(4, 2, 3)).astype(np.float32)
    deviations = np.array([0.5, 1, 2], np.float32)
    transitions = np.tile(PRIOR_TRANSITIONS, (600, 2, STATE_COUNT, 1))
    differences = (features[:, :, None, None] - means.transpose(1, 2, 0, 3)) / deviations
    expected = np.maximum(-np.square(differences).sum(axis=-1) / 2, -3 * pahmm.MAX_COST_PER_FEATURE)
    scorer = ChannelScorer(means.__getitem__, transitions, deviations)
    np.testing.assert_allclose(scorer.compute_log_emissions(features), expected, atol=1e-4)


def test_reversed_sign_scores_lower(channel_scorer):
    frames = make_frames(UNIFORM_DURATIONS, UNIFORM_DURATIONS)
    assert (
        channel_scorer.compute_scores(frames[::-1]) < channel_scorer.compute_scores(frames) - 1
    ).all()


def test_outlier_frame_cost_is_capped(channel_scorer):
    frames = make_frames(UNIFORM_DURATIONS, UNIFORM_DURATIONS)
    outlier_frames = frames.copy()
    outlier_frames[5] = 100
    cost = (
        channel_scorer.compute_scores(frames) - channel_scorer.compute_scores(outlier_frames)
    ) * len(frames)
    assert cost == pytest.approx(pahmm.MAX_COST_PER_FEATURE * 2, abs=0.05)


@pytest.mark.parametrize(("weak_hand_weight", "expected"), [(0, -2), (0.5, -4), (1, -6)])
def test_hand_scores_are_combined_by_weak_hand_weight(weak_hand_weight, expected):
    assert pahmm.combine_hand_scores(np.array([[-2.0], [-10.0]]), np.array([weak_hand_weight])) == [
        expected
    ]


def test_weak_hand_weight_increases_with_movement():
    base_hand_points = generate_sign_points(SYNTHETIC_SIGNS["open"])
    base_hand_points[:, HAND_SLICES[LEFT]] = base_hand_points[
        len(base_hand_points) // 2, HAND_SLICES[LEFT]
    ]
    tracks = [
        make_sign_track("wave"),
        make_track_from_points(base_hand_points),
        make_sign_track("open"),
    ]
    weights = [
        estimate_form_model([TrackedClip(track).extract_sign()]).weak_hand_weights[0]
        for track in tracks
    ]
    assert weights == pytest.approx([0, pahmm.BASE_HAND_WEIGHT, 1], abs=0.01)


def test_training_recovers_state_means_from_uneven_durations():
    generator = np.random.default_rng(0)
    examples = [
        make_frames(*(generator.permutation([2, 3, 3, 4, 4, 5, 5, 6]) for _ in range(2)))
        for _ in range(20)
    ]
    noisy_examples = [example + generator.normal(0, 0.05, example.shape) for example in examples]
    chains = pahmm.train_chains(noisy_examples, deviation=0.5)
    assert chains.means == pytest.approx(MEANS, abs=0.05)
    # Three of every four transitions are self-transitions.
    assert chains.transitions[:, :-1, 0] == pytest.approx(0.72, abs=0.06)
    assert chains.transitions.sum(axis=-1) == pytest.approx(1)


def test_prior_is_weighted_by_example_count():
    prior = HmmChains(MEANS, np.tile(PRIOR_TRANSITIONS, (2, STATE_COUNT, 1)))
    merged = pahmm.train_chains(
        [make_frames(UNIFORM_DURATIONS, UNIFORM_DURATIONS) + 0.2], 0.5, prior, prior_example_count=3
    )
    assert merged.means == pytest.approx(MEANS + 0.05, abs=1e-4)


def test_stored_model_merges_with_new_example():
    fast_sign, slow_sign = (
        TrackedClip(make_sign_track("wave", seconds)).extract_sign() for seconds in (0.8, 1.4)
    )
    stored = FormModels.from_bytes(estimate_form_model([fast_sign, fast_sign]).to_bytes())
    merged = estimate_form_model([slow_sign], stored)
    assert merged.example_counts == [3]
    expected = (2 * fast_sign.embedding + slow_sign.embedding) / 3
    assert merged.embeddings[0] == pytest.approx(expected, abs=1e-3)


def test_examples_with_opposite_strong_hands_are_aligned():
    sign = replace(TrackedClip(make_sign_track("circle")).extract_sign(), two_handed=True)
    model_from_variants = estimate_form_model(sign.get_dominance_variants())
    model_from_sign = estimate_form_model([sign])
    assert model_from_variants.learned_chains.means == pytest.approx(
        model_from_sign.learned_chains.means, abs=0.02
    )
