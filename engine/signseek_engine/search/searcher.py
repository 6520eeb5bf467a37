"""Ranking of a lexicon's entries for a query, shared by the window and the command line."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from signseek_engine.clips.clip import SearchQuery
from signseek_engine.errors import LexiconError, NoSignError
from signseek_engine.features.network import LEARNED_FEATURE_COUNT
from signseek_engine.features.poses import NO_HANDS_MESSAGE
from signseek_engine.features.trajectory import TRAJECTORY_FEATURE_COUNT
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.catalogue import SearchCatalogue, read_catalogue
from signseek_engine.matching.form_index import SHORTLIST_SIZE, compute_shortlist_evidence
from signseek_engine.matching.fusion import FusionWeights, MatchEvidence
from signseek_engine.matching.matcher_ids import HandCountFilter, Matcher
from signseek_engine.search.hand_filter import compute_allowed_mask
from signseek_engine.util.arrays import BoolArray, FloatArray, IntArray

# A longer result list would include forms that the slower matchers have not scored.
MAX_SHORTLIST_RESULTS = 50
DESCRIBED_MATCH_COUNT = 6  # described entries that are listed after the matches


@dataclass(frozen=True)
class EntryMatch:
    """An entry and its best-matching form. Higher scores are better, up to a maximum of 1."""

    entry_id: int
    form_id: int
    gloss: str
    two_handed: bool
    score: float
    matcher_scores: dict[Matcher, float]
    is_described: bool = False  # the entry has no example


@dataclass(frozen=True)
class Ranking:
    """The scores of a catalogue's entries and forms for one query. Higher is better.

    Attributes:
        entry_scores: Shape (entry_count,). The sort key; -inf for an entry that cannot match.
        display_scores: Shape (entry_count,). Probabilities for fusion, otherwise `entry_scores`.
        form_scores: Shape (form_count,). -inf for a form that cannot match.
        form_scores_by_matcher: Shape (form_count,) each, for the matchers other than fusion.
    """

    catalogue: SearchCatalogue
    entry_scores: FloatArray
    display_scores: FloatArray
    form_scores: FloatArray
    form_scores_by_matcher: dict[Matcher, FloatArray]

    def get_top_matches(self, count: int) -> list[EntryMatch]:
        return self._build_matches(_find_best_indices(self.entry_scores, count))

    def get_described_matches(
        self, match_count: int, count: int = DESCRIBED_MATCH_COUNT
    ) -> list[EntryMatch]:
        """Return the best entries without an example that are not in the top `match_count`."""
        scores = np.where(self.catalogue.described_entry_mask, self.entry_scores, -np.inf)
        scores[_find_best_indices(self.entry_scores, match_count)] = -np.inf
        return self._build_matches(_find_best_indices(scores, count))

    def get_entry_match(self, entry_id: int) -> EntryMatch:
        return self._build_matches(np.array([self.catalogue.entry_ids.index(entry_id)]))[0]

    def _build_matches(self, entry_indices: IntArray) -> list[EntryMatch]:
        catalogue = self.catalogue
        matches = []
        for entry_index in entry_indices.tolist():
            form_index = catalogue.index.find_best_form_index(entry_index, self.form_scores)
            matcher_scores = {
                matcher: score
                for matcher, scores in self.form_scores_by_matcher.items()
                if math.isfinite(score := scores.item(form_index))
            }
            matches.append(
                EntryMatch(
                    entry_id=catalogue.entry_ids[entry_index],
                    form_id=catalogue.form_ids[form_index],
                    gloss=catalogue.glosses[entry_index],
                    two_handed=catalogue.index.two_handed.item(form_index),
                    score=self.display_scores.item(entry_index),
                    matcher_scores=matcher_scores,
                    is_described=catalogue.described_entry_mask.item(entry_index),
                )
            )
        return matches


def _find_best_indices(scores: FloatArray, count: int) -> IntArray:
    """Return the indices of the `count` highest `scores` above -inf, best and then lowest first."""
    cutoff_index = max(len(scores) - max(count, 1), 0)
    min_score = np.partition(scores, cutoff_index)[cutoff_index]
    indices = np.flatnonzero((scores >= min_score) & (scores > -np.inf))
    return indices[np.argsort(-scores[indices], kind="stable")[:count]]


class Searcher:
    """A ranker over an immutable snapshot of a lexicon. Thread-safe."""

    def __init__(self, catalogue: SearchCatalogue, fusion: FusionWeights) -> None:
        self.catalogue = catalogue
        self._fusion = fusion

    @classmethod
    def from_lexicon(cls, lexicon: Lexicon) -> Searcher:
        return cls(read_catalogue(lexicon), FusionWeights.load())

    def rank_entries(
        self,
        query: SearchQuery,
        matcher: Matcher = Matcher.FUSION,
        hand_count_filter: HandCountFilter = HandCountFilter.ANY,
        earlier_queries: Sequence[SearchQuery] = (),
        *,
        exhaustive: bool = False,
    ) -> Ranking:
        """Score every entry for `query` with `matcher`.

        Args:
            earlier_queries: Other attempts at the same sign, each with the same weight as `query`.
            exhaustive: If False, fusion scores a shortlist exactly and the other forms
                approximately.

        Raises:
            NoSignError: If `query` lacks the data that `matcher` requires.
            LexiconError: If `matcher` can score no form, or the filter excludes every form.
        """
        index = self.catalogue.index
        allowed_mask = compute_allowed_mask(index, hand_count_filter, query.sign)
        queries = [query, *earlier_queries]
        signs = [attempt.sign for attempt in queries if attempt.sign]
        exhaustive = exhaustive or len(allowed_mask) <= SHORTLIST_SIZE
        if matcher is Matcher.FUSION and query.sign and not exhaustive:
            evidence, scored_mask = compute_shortlist_evidence(
                index, self._fusion, signs, allowed_mask
            )
        else:
            evidence = [index.compute_evidence(sign) for sign in signs]
            scored_mask = np.ones_like(allowed_mask)
        scores_by_query = [
            self._score_forms(*pair, scored_mask) for pair in zip_longest(queries, evidence)
        ]
        scores = {
            score_matcher: np.asarray(
                sum(query_scores[score_matcher] for query_scores in scores_by_query) / len(queries)
            )
            for score_matcher in scores_by_query[0]
        }
        if matcher not in scores:
            raise NoSignError(
                "Matching camera pixels needs a video. Choose another matcher."
                if query.sign
                else NO_HANDS_MESSAGE
            )
        if not np.isfinite(scores[matcher]).any():
            raise LexiconError(
                "No entry has a video to compare pixels with. Import some, or use another matcher."
            )
        if not allowed_mask.any():
            raise LexiconError(
                "No entry is signed with that many hands. Search without the filter."
            )
        form_scores = np.where(allowed_mask, scores[matcher], -np.inf)
        display_scores = entry_scores = index.compute_entry_scores(form_scores)
        if matcher is Matcher.FUSION:
            display_scores = self._fusion.compute_probabilities(entry_scores)
        scores.pop(Matcher.FUSION, None)
        return Ranking(self.catalogue, entry_scores, display_scores, form_scores, scores)

    def rank_top_entries(
        self,
        query: SearchQuery,
        max_results: int,
        matcher: Matcher = Matcher.FUSION,
        hand_count_filter: HandCountFilter = HandCountFilter.ANY,
    ) -> Ranking:
        """Return a ranking whose first `max_results` entries are scored by every matcher."""
        return self.rank_entries(
            query, matcher, hand_count_filter, exhaustive=max_results > MAX_SHORTLIST_RESULTS
        )

    def _score_forms(
        self, query: SearchQuery, evidence: MatchEvidence | None, scored_mask: BoolArray
    ) -> dict[Matcher, FloatArray]:
        scores = {}
        if evidence is not None:
            feature_count = (
                LEARNED_FEATURE_COUNT + self._fusion.trajectory_channel * TRAJECTORY_FEATURE_COUNT
            )
            scores = {
                Matcher.FUSION: self._fusion.compute_fused_scores(evidence),
                Matcher.EMBEDDING: evidence.embedding,
                # The likelihood per frame and feature, in [0, 1] like the other scores.
                Matcher.PAHMM: np.exp(self._fusion.compute_pahmm_scores(evidence) / feature_count),
                Matcher.TRAJECTORY: np.exp(evidence.trajectory / TRAJECTORY_FEATURE_COUNT),
                Matcher.MEI: evidence.mei,
            }
            for matcher in (Matcher.PAHMM, Matcher.TRAJECTORY, Matcher.MEI):
                scores[matcher] = np.where(scored_mask, scores[matcher], -np.inf)
        if query.pixel_mei is not None:
            scores[Matcher.PIXEL_MEI] = self.catalogue.index.compute_pixel_mei_scores(
                query.pixel_mei
            )
        return scores
