"""Fitting of the rescoring weights, by descent on the structured ramp loss.

Each step decodes twice, with the candidates' rewards added to their scores and subtracted from
them. It moves the weights from the second sequence's features towards the first's.
"""

from collections.abc import Sequence

import numpy as np

from signseek_engine.phrases.candidates import compute_overlap_ratios
from signseek_engine.phrases.rescoring import RescoringWeights, find_best_segment_sequence
from signseek_engine.util.arrays import FloatArray
from tools.training.phrase_samples import PhraseTrainingSample
from tools.training.sign_augmentation import RandomGenerator

EPOCH_COUNT = 20
LEARNING_RATE = 0.3
# The reward scale of the first epoch, large enough to select the reference sequence.
INITIAL_REWARD_SCALE = 100.0
# Gap lengths in ticks, at which the score per tick may change.
GAP_KNOTS = np.array([0, 4, 8, 12])
# In ticks. It gives the gap features about the variance of the whitened features.
GAP_FEATURE_SCALE = 3
MIN_OVERLAP_RATIO = 0.5  # between a segment and its reference sign
# The fraction of a neighbouring sign that a correct segment may cover.
MAX_NEIGHBOUR_COVERAGE = 1 / 3
INSERTION_LOSS = 0.5  # a deletion costs from 0.75 to 1.5
KNOWN_SIGN_FEATURES = ["sign", "cosine", "rivals"]
# A sign is known if its first match is correct with at least this probability.
MIN_KNOWN_PROBABILITY = 0.25


def fit_rescoring(
    samples: Sequence[PhraseTrainingSample], rng: RandomGenerator
) -> RescoringWeights:
    feature_names = list(samples[0].candidates.features)
    features = [np.stack([*sample.candidates.features.values()], axis=1) for sample in samples]
    rewards = [_compute_rewards(sample) for sample in samples]
    whitening = _compute_whitening_matrix(np.concatenate(features))
    weights = np.zeros(len(feature_names))
    gap_weights = np.zeros(len(GAP_KNOTS))
    weight_history = []
    for epoch in range(EPOCH_COUNT):
        for index in rng.permutation(len(samples)):
            sample = samples[index]
            scores = features[index] @ weights
            rewarded_indices, penalised_indices = (
                _decode_segments(sample, scores + reward_scale * rewards[index], gap_weights)
                for reward_scale in (1 if epoch else INITIAL_REWARD_SCALE, -1)
            )
            learning_rate = LEARNING_RATE / (1 + epoch)
            feature_difference = features[index][rewarded_indices].sum(axis=0) - features[index][
                penalised_indices
            ].sum(axis=0)
            weights = weights + learning_rate * whitening @ feature_difference
            gap_difference = _compute_gap_features(
                sample, rewarded_indices
            ) - _compute_gap_features(sample, penalised_indices)
            gap_weights = gap_weights + learning_rate * gap_difference / GAP_FEATURE_SCALE**2
            if epoch >= EPOCH_COUNT // 2:
                weight_history.append(np.append(weights, gap_weights))
    weights, gap_weights = np.split(np.mean(weight_history, axis=0), [len(feature_names)])

    selected_indices = [
        _decode_segments(sample, sample_features @ weights, gap_weights)
        for sample, sample_features in zip(samples, features, strict=True)
    ]
    return RescoringWeights(
        sign=dict(zip(feature_names, weights.round(4).tolist(), strict=True)),
        waiting=_compute_tick_scores(gap_weights).round(4).tolist(),
        known=dict(
            zip(
                KNOWN_SIGN_FEATURES,
                _fit_known_sign_weights(samples, selected_indices).round(4).tolist(),
                strict=True,
            )
        ),
    )


def _decode_segments(
    sample: PhraseTrainingSample, scores: FloatArray, gap_weights: FloatArray
) -> list[int]:
    candidates = sample.candidates
    return find_best_segment_sequence(
        candidates.frame_ranges,
        scores,
        candidates.ticks_per_frame,
        _compute_tick_scores(gap_weights),
    )


def _compute_tick_scores(gap_weights: FloatArray) -> FloatArray:
    scores: FloatArray = (np.arange(GAP_KNOTS[-1] + 1)[:, None] >= GAP_KNOTS) @ gap_weights
    return scores


def _compute_gap_features(sample: PhraseTrainingSample, selected_indices: list[int]) -> FloatArray:
    """Count, for each knot, the ticks by which the gaps around the selected segments exceed it."""
    candidates = sample.candidates
    boundaries = np.r_[
        0, candidates.frame_ranges[selected_indices].ravel(), len(candidates.ticks_per_frame)
    ]
    gap_lengths = np.diff(np.append(0, np.cumsum(candidates.ticks_per_frame))[boundaries])[::2]
    tick_counts: FloatArray = (gap_lengths[:, None] - GAP_KNOTS).clip(min=0).sum(axis=0)
    return tick_counts


def _compute_rewards(sample: PhraseTrainingSample) -> FloatArray:
    """Return each candidate's reward, highest for a sign's exact range and expected entry."""
    frame_ranges = sample.candidates.frame_ranges
    starts, stops = np.array(sample.spans).T[..., None]
    intersections = np.minimum(frame_ranges[:, 1], stops) - np.maximum(frame_ranges[:, 0], starts)
    covered_sign_counts = np.count_nonzero(
        intersections > MAX_NEIGHBOUR_COVERAGE * (stops - starts), axis=0
    )
    max_overlaps = _compute_overlap_matrix(sample).max(axis=0)
    is_sign = (max_overlaps > MIN_OVERLAP_RATIO) & (covered_sign_counts == 1)
    return np.where(
        is_sign, (1 + max_overlaps + _mark_correct_candidates(sample)) / 2, -INSERTION_LOSS
    )


def _mark_correct_candidates(sample: PhraseTrainingSample) -> FloatArray:
    """Return 1 for each candidate that has the entry of the sign that it overlaps most, else 0."""
    sign_indices = _compute_overlap_matrix(sample).argmax(axis=0)
    is_correct: FloatArray = (
        sample.expected_entries[sign_indices] == sample.candidates.entry_indices
    ).astype(float)
    return is_correct


def _compute_overlap_matrix(sample: PhraseTrainingSample) -> FloatArray:
    """Return the overlap ratios, with shape (sign_count, candidate_count)."""
    return np.stack(
        [compute_overlap_ratios(sample.candidates.frame_ranges, span) for span in sample.spans]
    )


def _compute_whitening_matrix(features: FloatArray) -> FloatArray:
    """Return a preconditioner: `features` are correlated and unscaled, which slows descent."""
    moments = features.T @ features / len(features)
    return np.linalg.inv(moments + 0.02 * np.diag(features.var(axis=0)))


def _fit_known_sign_weights(
    samples: Sequence[PhraseTrainingSample], selected_indices: Sequence[list[int]]
) -> FloatArray:
    """Fit a logistic regression, by Newton's method, on whether a selected entry is correct."""
    pairs = list(zip(samples, selected_indices, strict=True))
    features = np.hstack(
        [
            [sample.candidates.features[name][indices] for name in KNOWN_SIGN_FEATURES]
            for sample, indices in pairs
        ]
    ).T
    is_correct = np.concatenate(
        [_mark_correct_candidates(sample)[indices] for sample, indices in pairs]
    )
    weights = np.zeros(len(KNOWN_SIGN_FEATURES))
    for _ in range(10):
        probabilities = 1 / (1 + np.exp(-features @ weights))
        hessian = features.T * probabilities * (1 - probabilities) @ features
        weights += np.linalg.lstsq(hessian, features.T @ (is_correct - probabilities))[0]
    weights[0] -= np.log(MIN_KNOWN_PROBABILITY / (1 - MIN_KNOWN_PROBABILITY))
    return weights
