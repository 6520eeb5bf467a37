"""Ranking accuracy on labelled queries. A tie or a failed query counts as a miss."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from signseek_engine.clips.clip import SearchQuery, read_clip
from signseek_engine.errors import LexiconError, NoSignError, SignSeekError
from signseek_engine.import_formats.row import ClipRow
from signseek_engine.matching.matcher_ids import HandCountFilter, Matcher
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.search.searcher import Searcher
from signseek_engine.util.arrays import FloatArray
from signseek_engine.util.parallel import map_in_parallel

TOP_K_VALUES = (1, 5, 10, 20)
LISTED_MATCH_COUNT = 10  # a lookup lists these, and then the described entries
RANK_PERCENTILES = range(10, 101, 10)  # per cent of the queries, as in the MEI paper's Table 1

EvaluationMethod = tuple[Matcher, HandCountFilter]


@dataclass(frozen=True)
class AccuracyMetrics:
    """Accuracy over a set of queries.

    Attributes:
        top: The top-k accuracy in per cent, for each k in `TOP_K_VALUES`.
        mrr: The mean reciprocal rank, in [0, 1].
        rank_percentiles: The rank at each of `RANK_PERCENTILES`, in per cent of the entry count.
        described: The per cent of queries whose entry is among the described entries that follow
            `LISTED_MATCH_COUNT` matches.
        listed: The per cent whose entry is among either.
    """

    top: dict[int, float]
    mrr: float
    rank_percentiles: dict[int, float]
    described: float
    listed: float

    @classmethod
    def from_ranks(
        cls, ranks: Sequence[float], entry_count: int, described_count: int = 0
    ) -> AccuracyMetrics:
        """Compute the metrics of `ranks`, which are 1-based, and infinite for an unranked entry."""
        sorted_ranks = np.sort(ranks)
        described = 100 * described_count / len(ranks)
        ranks_by_percentile = {
            percentile: sorted_ranks[math.ceil(len(sorted_ranks) * percentile / 100) - 1]
            for percentile in RANK_PERCENTILES
        }
        return cls(
            {k: 100 * float(np.mean(sorted_ranks <= k)) for k in TOP_K_VALUES},
            float(np.mean(1 / sorted_ranks)),
            {
                percentile: min(100 * float(rank) / entry_count, 100)
                for percentile, rank in ranks_by_percentile.items()
            },
            described,
            described + 100 * float(np.mean(sorted_ranks <= LISTED_MATCH_COUNT)),
        )


def compute_rank(entry_scores: FloatArray, correct_entry_indices: Sequence[int]) -> float:
    """Return the 1-based rank of the best correct entry. Tied incorrect entries rank above it.

    Args:
        entry_scores: Shape (entry_count,). Higher is better.
        correct_entry_indices: Indices into `entry_scores`.

    Returns:
        The rank, or infinity if every correct entry scores -inf or NaN.
    """
    best_score = np.fmax.reduce(entry_scores[list(correct_entry_indices)], initial=-np.inf)
    if best_score == -np.inf:
        return math.inf
    return 1.0 + int(
        np.count_nonzero(~(np.delete(entry_scores, correct_entry_indices) < best_score))
    )


class _QueryOutcome(NamedTuple):
    rank: float = math.inf
    is_among_described: bool = False


class Evaluator:
    def __init__(self, searcher: Searcher, methods: Sequence[EvaluationMethod]) -> None:
        self._searcher = searcher
        self._methods = methods
        self._uses_pixel_mei = any(matcher is Matcher.PIXEL_MEI for matcher, _ in methods)
        self._entry_indices_by_gloss: dict[str, list[int]] = defaultdict(list)
        for entry_index, gloss in enumerate(searcher.catalogue.glosses):
            self._entry_indices_by_gloss[make_gloss_key(gloss)].append(entry_index)
        self._outcomes_by_query: list[list[_QueryOutcome]] = []

    def has_gloss(self, gloss: str) -> bool:
        return make_gloss_key(gloss) in self._entry_indices_by_gloss

    def evaluate_queries(
        self, queries: Iterable[ClipRow]
    ) -> Iterator[tuple[ClipRow, SignSeekError | None]]:
        """Track each query once, rank it with every method, and yield it with its error or None."""
        for query, result in map_in_parallel(self._evaluate_query, queries):
            if isinstance(result, LexiconError):
                raise result  # not specific to this query
            if isinstance(result, SignSeekError):
                self._outcomes_by_query.append([_QueryOutcome()] * len(self._methods))
                yield query, result
            else:
                self._outcomes_by_query.append(result)
                yield query, None

    def compute_accuracy(self) -> dict[EvaluationMethod, AccuracyMetrics]:
        entry_count = len(self._searcher.catalogue.glosses)
        outcomes_by_method = zip(*self._outcomes_by_query, strict=True)
        return {
            method: AccuracyMetrics.from_ranks(
                [outcome.rank for outcome in outcomes],
                entry_count,
                sum(o.is_among_described and o.rank > LISTED_MATCH_COUNT for o in outcomes),
            )
            for method, outcomes in zip(self._methods, outcomes_by_method, strict=True)
        }

    def _evaluate_query(self, row: ClipRow) -> list[_QueryOutcome]:
        clip = read_clip(
            row.path, *row.compute_range_seconds(), keep_grey_frames=self._uses_pixel_mei
        )
        query = clip.to_query(require_hands=not self._uses_pixel_mei)
        correct_indices = self._entry_indices_by_gloss.get(make_gloss_key(row.gloss), [])
        return [self._evaluate_method(query, method, correct_indices) for method in self._methods]

    def _evaluate_method(
        self, query: SearchQuery, method: EvaluationMethod, correct_entry_indices: list[int]
    ) -> _QueryOutcome:
        matcher, hand_count_filter = method
        try:
            ranking = self._searcher.rank_entries(query, matcher, hand_count_filter)
        except NoSignError:
            return _QueryOutcome()
        except LexiconError:
            # Retry without the filter: this raises again unless the filter caused the error.
            self._searcher.rank_entries(query, matcher)
            return _QueryOutcome()
        correct_ids = {ranking.catalogue.entry_ids[index] for index in correct_entry_indices}
        described_matches = ranking.get_described_matches(LISTED_MATCH_COUNT)
        return _QueryOutcome(
            compute_rank(ranking.entry_scores, correct_entry_indices),
            any(match.entry_id in correct_ids for match in described_matches),
        )
