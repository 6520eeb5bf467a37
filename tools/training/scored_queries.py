"""Labelled queries that are matched against a lexicon once, and then scored with any weights."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from signseek_engine.features.sign import SignFeatures
from signseek_engine.lexicon.queries.catalogue import SearchCatalogue
from signseek_engine.matching.form_index import FormIndex
from signseek_engine.matching.fusion import MatchEvidence
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.search.evaluation import compute_rank
from signseek_engine.util.arrays import FloatArray


@dataclass(frozen=True)
class ScoredQueries:
    """The match evidence of a set of queries.

    `scored_queries` has each query's evidence and expected entry index. `failed_count` counts the
    queries that have no sign, or whose gloss is not in the lexicon.
    """

    index: FormIndex
    scored_queries: list[tuple[MatchEvidence, int]]
    failed_count: int

    @classmethod
    def from_queries(
        cls, queries: Iterable[tuple[str, SignFeatures | None]], catalogue: SearchCatalogue
    ) -> ScoredQueries:
        entry_index_by_key = {
            make_gloss_key(gloss): entry_index
            for entry_index, gloss in enumerate(catalogue.glosses)
        }
        keyed_queries = [(make_gloss_key(gloss), sign) for gloss, sign in queries]
        index = catalogue.index
        scored_queries = [
            (index.compute_evidence(sign), entry_index_by_key[key])
            for key, sign in keyed_queries
            if sign and key in entry_index_by_key
        ]
        return cls(index, scored_queries, len(keyed_queries) - len(scored_queries))

    def compute_entry_scores(
        self, score_function: Callable[[MatchEvidence], FloatArray]
    ) -> list[tuple[FloatArray, int]]:
        return [
            (self.index.compute_entry_scores(score_function(evidence)), expected_index)
            for evidence, expected_index in self.scored_queries
        ]

    def compute_ranks(self, score_function: Callable[[MatchEvidence], FloatArray]) -> list[float]:
        ranks = [
            compute_rank(scores, [expected_index])
            for scores, expected_index in self.compute_entry_scores(score_function)
        ]
        return ranks + [np.inf] * self.failed_count
