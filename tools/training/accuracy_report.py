"""Reports of ranking accuracy and of the precision of the likelihood labels."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from signseek_engine.matching.fusion import FusionWeights, MatchEvidence
from signseek_engine.search.evaluation import AccuracyMetrics
from signseek_engine.search.likelihood import MIN_LIKELY_PROBABILITY, LikelihoodLabel
from signseek_engine.util.arrays import FloatArray
from tools.training.scored_queries import ScoredQueries

DISPLAYED_RESULT_COUNT = 12
_EXCLUDED_SCORE = -1000.0


def report_ranks(
    title: str,
    query_sets: Sequence[ScoredQueries],
    score_function: Callable[[MatchEvidence], FloatArray],
) -> None:
    ranks = [rank for queries in query_sets for rank in queries.compute_ranks(score_function)]
    accuracy = AccuracyMetrics.from_ranks(ranks, len(query_sets[0].index.entry_indices))
    summary = f"top-1 {accuracy.top[1]:.1f}, top-10 {accuracy.top[10]:.1f}, MRR {accuracy.mrr:.3f}"
    failed_count = sum(queries.failed_count for queries in query_sets)
    print(f"{title}: {summary} ({len(ranks)} queries, {failed_count} failed)", flush=True)


def report_likelihoods(
    title: str, query_sets: Sequence[ScoredQueries], fusion: FusionWeights
) -> None:
    label_counts: Counter[LikelihoodLabel] = Counter()
    correct_counts: Counter[LikelihoodLabel] = Counter()
    false_positives = []
    for scores, expected_index in (
        pair
        for queries in query_sets
        for pair in queries.compute_entry_scores(fusion.compute_fused_scores)
    ):
        probabilities = fusion.compute_probabilities(scores)
        for entry_index in np.argsort(-scores)[:DISPLAYED_RESULT_COUNT]:
            label_counts[LikelihoodLabel.from_probability(probabilities[entry_index])] += 1
            correct_counts[LikelihoodLabel.from_probability(probabilities[entry_index])] += int(
                entry_index == expected_index
            )
        false_positives.append(
            fusion.compute_probabilities(np.delete(scores, expected_index)).max()
            >= MIN_LIKELY_PROBABILITY
        )
    label_summary = ", ".join(
        f"{label} {correct_counts[label]} of {label_counts[label]}" for label in LikelihoodLabel
    )
    print(f"{title}, right results: {label_summary}")
    print(
        f"{title}, right entry removed: "
        f"{sum(false_positives)} of {len(false_positives)} still likely",
        flush=True,
    )


def report_ablation(
    title: str,
    query_sets: Sequence[ScoredQueries],
    fusion: FusionWeights,
    ablations: Mapping[str, FusionWeights],
) -> None:
    """Report the accuracy with each of `ablations`, which lack a component, and each alone."""
    for component, weights in ablations.items():
        report_ranks(f"  {title}, without {component}", query_sets, weights.compute_fused_scores)
    without_described = replace(fusion, cues=fusion.cues | {"described": _EXCLUDED_SCORE})
    report_ranks(
        f"  {title}, without described forms", query_sets, without_described.compute_fused_scores
    )
    score_functions: dict[str, Callable[[MatchEvidence], FloatArray]] = {
        "the embedding": attrgetter("embedding"),
        "the PaHMM": fusion.compute_pahmm_scores,
        "MEI": attrgetter("mei"),
    }
    for component, score_function in score_functions.items():
        report_ranks(f"  {title}, {component} alone", query_sets, score_function)


def report_described_ranks(title: str, queries: ScoredQueries, fusion: FusionWeights) -> None:
    """Report how often a described entry is among ten matches, and among the described ones."""
    is_described = (
        queries.index.compute_entry_scores(~queries.index.description_only_mask * 1.0) == 0
    )
    match_count = described_count = shown_count = 0
    for scores, expected_index in queries.compute_entry_scores(fusion.compute_fused_scores):
        is_ahead = scores >= scores[expected_index]
        is_match = scores >= np.sort(scores)[-10]
        match_count += is_ahead.sum() <= 10
        described_count += (is_ahead & is_described).sum() <= 6
        shown_count += (is_ahead & is_described & ~is_match).sum() <= 6
    query_count = len(queries.scored_queries) + queries.failed_count
    print(
        f"{title}: {match_count / query_count:.1%} in ten matches, "
        f"{described_count / query_count:.1%} in the first six of {is_described.sum()} described, "
        f"{shown_count / query_count:.1%} in the matches or the six after them "
        f"({query_count} queries)",
        flush=True,
    )
