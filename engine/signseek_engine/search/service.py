"""The window's search operations, which return results ready for display."""

from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from signseek_engine.clips.attempt import Attempt
from signseek_engine.clips.clip import SearchQuery
from signseek_engine.errors import LexiconError
from signseek_engine.features.sign import SignFeatures
from signseek_engine.lexicon.changes import LexiconChange
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.catalogue import SearchCatalogue, update_catalogue
from signseek_engine.lexicon.queries.entries import read_built_in_form_ids, read_stated_descriptions
from signseek_engine.lexicon.queries.senses import find_form_ids_by_sense
from signseek_engine.lexicon.queries.summaries import read_entry_summaries
from signseek_engine.lexicon.queries.text_search import EntryFilter, match_entries
from signseek_engine.matching.clustering import group_same_signs
from signseek_engine.matching.fusion import FusionWeights
from signseek_engine.metadata.description import Aspect, DescriptionEstimator, FormDescription
from signseek_engine.search.likelihood import LikelihoodLabel
from signseek_engine.search.searcher import EntryMatch, Searcher

MAX_RESULTS = 96  # the correct entry ranks lower in about 1% of lookups
# The four aspects are coarse, so a minimal pair must also be among this many nearest entries.
MINIMAL_PAIR_CANDIDATE_COUNT = 24
MODEL_CHANGES = LexiconChange.FORMS | LexiconChange.PROPERTIES  # these require a model reload


@dataclass(frozen=True)
class SearchResult:
    """An entry to display.

    Attributes:
        form_id: The matching form, or None if any form may be displayed.
        probability: Includes the probabilities of the entries in `same_sign_glosses`.
        same_sign_glosses: The glosses of other entries that have the same sign.
        is_described: Whether a lookup found an entry that has no example.
    """

    entry_id: int
    gloss: str
    form_id: int | None = None
    probability: float | None = None
    description: FormDescription | None = None
    note: str = ""
    same_sign_glosses: tuple[str, ...] = ()
    is_described: bool = False

    @property
    def likelihood(self) -> LikelihoodLabel | None:
        return (
            None if self.probability is None else LikelihoodLabel.from_probability(self.probability)
        )


@dataclass(frozen=True)
class TextSearchResults:
    """The results of a typed search. `unmatched_words`, as they were typed, have no entry."""

    hits: list[SearchResult]
    unmatched_words: list[str]
    is_phrase: bool


class SearchService:
    """A cached `Searcher` that is updated after any process edits the lexicon. Not thread-safe."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._description_estimator = DescriptionEstimator.load()
        self._cached_searcher: tuple[int, Searcher] | None = None
        self._stated_descriptions: dict[int, FormDescription] = {}
        self._built_in_form_ids: set[int] = set()

    @property
    def searcher(self) -> Searcher:
        data_version = self._lexicon.data_version
        if self._cached_searcher:
            cached_version, searcher = self._cached_searcher
            scope = self._lexicon.change_journal.get_change_between(cached_version, data_version)
            # A property is written to publish downloads, whose own transactions are not recorded.
            if not (
                LexiconChange.PROPERTIES in scope.change
                or scope.entry_ids is None
                or scope.form_ids is None
            ):
                searcher = self._update_searcher(searcher, scope.entry_ids, scope.form_ids)
                self._cached_searcher = data_version, searcher
                return searcher
            del searcher
        self._cached_searcher = None  # release the old models before loading the new ones
        self._stated_descriptions = read_stated_descriptions(self._lexicon)
        self._built_in_form_ids = read_built_in_form_ids(self._lexicon)
        self._cached_searcher = data_version, Searcher.from_lexicon(self._lexicon)
        return self._cached_searcher[1]

    def preload_models(self) -> None:
        """Load the models, to reduce the latency of the next lookup."""
        with suppress(LexiconError):  # the next lookup raises it again
            _ = self.searcher

    def look_up_attempts(self, attempts: Sequence[Attempt]) -> list[SearchResult]:
        """Rank the entries for one or more attempts at the same sign."""
        *earlier_queries, query = (SearchQuery(attempt.sign) for attempt in attempts)
        ranking = self.searcher.rank_entries(query, earlier_queries=earlier_queries)
        catalogue = ranking.catalogue
        matches = [
            *ranking.get_top_matches(MAX_RESULTS),
            *ranking.get_described_matches(MAX_RESULTS),
        ]
        form_indices = [catalogue.form_indices_by_id[match.form_id] for match in matches]
        # Only built-in forms are grouped: different signs by one signer can be equally similar.
        built_in_mask = np.array([match.form_id in self._built_in_form_ids for match in matches])
        # Different signs can also have the same description.
        groupable_mask = built_in_mask & ~catalogue.index.description_only_mask[form_indices]
        groups = group_same_signs(catalogue.index.embeddings[form_indices], groupable_mask)
        results = [
            self._build_result(catalogue, *(matches[match_index] for match_index in group))
            for group in groups
        ]
        return sorted(results, key=lambda result: -(result.probability or 0))

    def find_likely_duplicate(self, sign: SignFeatures) -> SearchResult | None:
        """Return the existing entry that `sign` probably duplicates, or None."""
        try:
            [match] = self.searcher.rank_entries(SearchQuery(sign)).get_top_matches(1)
        except LexiconError:  # the lexicon is empty
            return None
        result = SearchResult(match.entry_id, match.gloss, match.form_id, match.score)
        return result if result.likelihood is LikelihoodLabel.LIKELY else None

    def search_by_text(self, search_text: str) -> TextSearchResults:
        """Return the entries for a word, or first the sign of each word of a phrase in turn."""
        matches = match_entries(self._lexicon, EntryFilter(search_text))
        summaries = read_entry_summaries(self._lexicon, matches.form_ids[:MAX_RESULTS])
        glosses = {summary.entry_id: summary.text.gloss for summary in summaries}
        phrase_words = [
            word for word in matches.phrase_words if word.entry_ids and word.entry_ids[0] in glosses
        ]
        hits = [
            SearchResult(
                word.entry_ids[0], glosses[word.entry_ids[0]], note=f"{number}. {word.text}"
            )
            for number, word in enumerate(phrase_words, start=1)
        ]
        for hit in hits:
            glosses.pop(hit.entry_id, None)
        term = matches.words[0].term if len(matches.words) == 1 else ""
        sense_form_ids = find_form_ids_by_sense(self._lexicon, glosses, term or search_text)
        hits += [
            SearchResult(entry_id, gloss, form_id)
            for entry_id, gloss in glosses.items()
            for form_id in sense_form_ids.get(entry_id) or (None,)
        ]
        return TextSearchResults(hits, matches.unmatched_words, bool(matches.phrase_words))

    def find_similar_entries(self, form_id: int, max_count: int) -> list[SearchResult]:
        """Return up to `max_count` other entries, by embedding similarity to `form_id`."""
        try:
            catalogue = self.searcher.catalogue
            index = catalogue.index
            form_index = catalogue.form_indices_by_id[form_id]
        except LexiconError, KeyError:  # the form has no model
            return []
        similarities = index.embeddings @ index.embeddings[form_index]
        if catalogue.predicted_forms:  # they have no movement to compare
            similarities[catalogue.predicted_forms.mask] = -np.inf
        entry_scores = index.compute_entry_scores(similarities)
        results = []
        for entry_index in np.argsort(-entry_scores)[: max_count + 1].tolist():
            if (
                entry_index != index.entry_indices[form_index]
                and entry_scores[entry_index] > -np.inf
            ):
                best_form_id = catalogue.form_ids[
                    index.find_best_form_index(entry_index, similarities)
                ]
                results.append(
                    SearchResult(
                        catalogue.entry_ids[entry_index],
                        catalogue.glosses[entry_index],
                        best_form_id,
                    )
                )
        return results[:max_count]

    def find_minimal_pairs(self, form_id: int, max_count: int) -> list[SearchResult]:
        """Return similar entries that differ in exactly one aspect, which each `note` names."""
        candidate_form_ids = [
            result.form_id or 0
            for result in self.find_similar_entries(form_id, MINIMAL_PAIR_CANDIDATE_COUNT)
        ]
        if not candidate_form_ids:
            return []
        target, *candidates = read_entry_summaries(self._lexicon, [form_id, *candidate_form_ids])
        target_values = target.description.most_likely_values
        pairs = []
        for candidate in candidates:
            candidate_values = candidate.description.most_likely_values
            differing_aspects = [
                aspect
                for aspect in Aspect
                if target_values.get(aspect) != candidate_values.get(aspect)
            ]
            if len(differing_aspects) == 1:
                note = f"{differing_aspects[0]}: {candidate_values[differing_aspects[0]].lower()}"
                pairs.append(
                    SearchResult(
                        candidate.entry_id, candidate.text.gloss, candidate.form_id, note=note
                    )
                )
        return pairs[:max_count]

    def _update_searcher(
        self, searcher: Searcher, entry_ids: Set[int], form_ids: Set[int]
    ) -> Searcher:
        if not (entry_ids or form_ids):
            return searcher
        catalogue = update_catalogue(self._lexicon, searcher.catalogue, entry_ids, form_ids)
        if form_ids:
            for form_id in form_ids:
                self._stated_descriptions.pop(form_id, None)
            self._stated_descriptions |= read_stated_descriptions(self._lexicon, form_ids)
            self._built_in_form_ids -= form_ids
            self._built_in_form_ids |= read_built_in_form_ids(self._lexicon, form_ids)
        return Searcher(catalogue, FusionWeights.load())

    def _build_result(
        self, catalogue: SearchCatalogue, best_match: EntryMatch, *same_sign_matches: EntryMatch
    ) -> SearchResult:
        return SearchResult(
            best_match.entry_id,
            best_match.gloss,
            best_match.form_id,
            probability=sum(match.score for match in (best_match, *same_sign_matches)),
            description=self._get_form_description(catalogue, best_match.form_id),
            same_sign_glosses=tuple(match.gloss for match in same_sign_matches),
            is_described=best_match.is_described,
        )

    def _get_form_description(self, catalogue: SearchCatalogue, form_id: int) -> FormDescription:
        index = catalogue.index
        form_index = catalogue.form_indices_by_id[form_id]
        estimate = self._description_estimator.estimate_description(
            index.embeddings[form_index], two_handed=bool(index.two_handed[form_index])
        )
        return (
            estimate.apply_stated_values(self._stated_descriptions[form_id])
            if form_id in self._stated_descriptions
            else estimate
        )
