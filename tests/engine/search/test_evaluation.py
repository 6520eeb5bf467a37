from math import inf, nan

import numpy as np
import pytest

from signseek_engine.search.evaluation import AccuracyMetrics, compute_rank


@pytest.mark.parametrize(
    ("scores", "correct_indices", "expected_rank"),
    [
        ([3, 1, 2], [0], 1),
        ([3, 1, 2], [1], 3),
        ([2, 2, 2], [0], 3),  # a tie counts against the correct entry
        ([2, nan, 1], [0], 2),  # so does a NaN score
        ([nan, 1, 2], [0], inf),
        ([-inf, 1, 2], [0], inf),  # filtered out
        ([3, 1, 2], [], inf),  # not in the lexicon
        ([1, 5, 4, 4], [0, 2, 3], 2),  # the best of several correct entries
        ([nan, 5, 4], [0, 2], 2),
    ],
)
def test_rank_is_pessimistic_for_ties_and_missing_scores(scores, correct_indices, expected_rank):
    assert compute_rank(np.array(scores, float), correct_indices) == expected_rank


def test_accuracy_metrics_match_manual_calculation():
    accuracy = AccuracyMetrics.from_ranks([20, 1, 5, inf, 2, 10, 1, 100, 4, 50], entry_count=200)
    assert accuracy.top == pytest.approx({1: 20, 5: 50, 10: 60, 20: 70})
    assert accuracy.mrr == pytest.approx((1 + 1 + 0.5 + 0.25 + 0.2 + 0.1 + 0.05 + 0.02 + 0.01) / 10)
    assert list(accuracy.rank_percentiles) == list(range(10, 101, 10))
    assert list(accuracy.rank_percentiles.values()) == [0.5, 0.5, 1, 2, 2.5, 5, 10, 25, 50, 100]


def test_rank_percentile_rounds_query_count_up():
    percentiles = AccuracyMetrics.from_ranks([1, 2, 3], entry_count=100).rank_percentiles
    assert list(percentiles.values()) == [1, 1, 1, 2, 2, 2, 3, 3, 3, 3]
