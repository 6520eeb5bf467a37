"""Grading of an attempt at a known sign.

The rule uses only a lookup's calibrated probabilities. They include the probability that the sign
is not in the lexicon, so it also holds for a lexicon of a few signs, where a rank means little.
`tools.benchmarks.study_grading` measures it.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from fsrs import Rating

from signseek_engine.clips.attempt import Attempt
from signseek_engine.clips.clip import SearchQuery
from signseek_engine.comparison.compare import compare_attempt_with_form
from signseek_engine.comparison.feedback import NOT_CLOSE_MESSAGE
from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import (
    Entry,
    Form,
    read_built_in_form_ids,
    read_entry,
)
from signseek_engine.matching.clustering import MIN_SAME_SIGN_SIMILARITY
from signseek_engine.matching.matcher_ids import Matcher
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.search.likelihood import MIN_POSSIBLE_PROBABILITY
from signseek_engine.search.searcher import Ranking, Searcher
from signseek_engine.search.service import SearchService
from signseek_engine.study.synonyms import read_shared_clip_form_indices
from signseek_engine.util.arrays import BoolArray

# The expected sign's probability among thousands, when nothing is known of what was asked.
MIN_RIGHT_PROBABILITY = 0.005
# A sign with one example scores low. It is also right if no other entry fits much better.
MIN_RELATIVE_MATCH_PROBABILITY = 0.001
MIN_PROBABILITY_RATIO = 0.05  # of its probability to that of the best other entry
MIN_NEARLY_PROBABILITY = 0.0002
# The embedding's cosine. In a small lexicon, even an unrelated sign has some probability.
MIN_RIGHT_SIMILARITY = 0.25
MIN_NEARLY_SIMILARITY = 0.18


class Verdict(Enum):
    RIGHT = auto()
    NEARLY = auto()
    DIFFERENT = auto()


RATINGS_BY_VERDICT = {
    Verdict.RIGHT: Rating.Good,
    Verdict.NEARLY: Rating.Hard,
    Verdict.DIFFERENT: Rating.Again,
}


@dataclass(frozen=True)
class AttemptGrade:
    """The grade of one attempt.

    Attributes:
        verdict: None if the sign has no model from examples, and the attempt was not accepted.
        form: The form to compare the attempt with.
        seen_heading: The other entry that the attempt resembles more, or empty.
        advice: What differs most from the example, or empty.
        is_comparable: Whether `form` has an example to show the attempt beside.
    """

    verdict: Verdict | None
    form: Form
    seen_heading: str = ""
    advice: str = ""
    is_comparable: bool = False

    @property
    def is_known_sign(self) -> bool:
        """Whether the attempt resembles the expected sign or another entry."""
        return self.verdict in (Verdict.RIGHT, Verdict.NEARLY) or bool(self.seen_heading)


def grade_attempt(
    lexicon: Lexicon, service: SearchService, attempt: Attempt, entry: Entry, form: Form
) -> AttemptGrade:
    """Grade `attempt` at `form`. Any form of `entry` is accepted, unless it has another sense."""
    searcher = find_searcher(service, form)
    if searcher is None:
        return AttemptGrade(None, form)
    catalogue = searcher.catalogue
    indices_by_id = catalogue.form_indices_by_id
    accepted_forms = [
        other
        for other in entry.forms
        if other.id in indices_by_id
        and (other is form or not (other.is_described or _has_other_sense(other, form)))
    ]
    form_indices = [indices_by_id[other.id] for other in accepted_forms]
    built_in_mask = np.isin(catalogue.form_ids, list(read_built_in_form_ids(lexicon)))
    expected_mask = find_same_sign_forms(searcher, form_indices, built_in_mask)
    form_keys = [other.key for other in accepted_forms]
    expected_mask[read_shared_clip_form_indices(lexicon, catalogue, form_keys)] = True
    ranking = searcher.rank_entries(SearchQuery(attempt.sign))
    verdict, seen_entry_id = decide_verdict(ranking, expected_mask)
    if verdict is not Verdict.DIFFERENT:
        shown_forms = [other for other in accepted_forms if other is form or other.is_displayable]
        form = max(shown_forms, key=lambda other: ranking.form_scores[indices_by_id[other.id]])
    if catalogue.index.description_only_mask[indices_by_id[form.id]]:
        # A model that is predicted from a description misses too many right attempts.
        return AttemptGrade(verdict if verdict is Verdict.RIGHT else None, form)
    seen_heading = ""
    if seen_entry_id is not None:
        seen_entry = read_entry(lexicon, seen_entry_id)
        seen_form = seen_entry.get_form(ranking.get_entry_match(seen_entry_id).form_id)
        seen_heading = format_word(seen_entry, seen_form)
    comparison = compare_attempt_with_form(lexicon, attempt, form).verdict
    if comparison.parameter:
        advice = comparison.message
    else:
        advice = "" if verdict is Verdict.RIGHT else NOT_CLOSE_MESSAGE
    return AttemptGrade(verdict, form, seen_heading, advice, is_comparable=True)


def find_searcher(service: SearchService, form: Form) -> Searcher | None:
    """Return the searcher of `service`, or None if it has no model for `form`."""
    try:
        searcher = service.searcher
    except LexiconError:  # no form has a model
        return None
    return searcher if form.id in searcher.catalogue.form_indices_by_id else None


def format_word(entry: Entry, form: Form) -> str:
    """Return the heading of `entry`, with the sense of `form` if it has one."""
    return f"{entry.heading} ({form.sense.text})" if form.sense.text else entry.heading


def find_same_sign_forms(
    searcher: Searcher, form_indices: list[int], built_in_mask: BoolArray
) -> BoolArray:
    """Return the mask of `form_indices` and of the synonyms' forms that are the same sign.

    Args:
        built_in_mask: Shape (form_count,). Only these forms are synonyms by similarity, because
            different signs by one signer can be equally similar.
    """
    index = searcher.catalogue.index
    comparable_mask = built_in_mask & ~index.description_only_mask
    embeddings = index.embeddings[form_indices][comparable_mask[form_indices]]
    mask: BoolArray = comparable_mask & (
        index.embeddings @ embeddings.T >= MIN_SAME_SIGN_SIMILARITY
    ).any(axis=1)
    mask[form_indices] = True
    return mask


def decide_verdict(ranking: Ranking, expected_mask: BoolArray) -> tuple[Verdict, int | None]:
    """Return the verdict, and the ID of an entry that fits better than the expected sign, if any.

    Args:
        expected_mask: Shape (form_count,). The forms that are right.
    """
    index = ranking.catalogue.index

    def compute_probabilities(form_mask: BoolArray) -> np.ndarray:
        scores = index.compute_entry_scores(np.where(form_mask, ranking.form_scores, -np.inf))
        probabilities: np.ndarray = ranking.display_scores * np.exp(scores - ranking.entry_scores)
        return probabilities

    probability = compute_probabilities(expected_mask).sum()
    other_probabilities = compute_probabilities(~expected_mask & ~index.description_only_mask)
    best_other_probability = other_probabilities.max()
    similarity = ranking.form_scores_by_matcher[Matcher.EMBEDDING][expected_mask].max()
    is_probable = probability >= MIN_RIGHT_PROBABILITY or probability >= max(
        MIN_RELATIVE_MATCH_PROBABILITY, MIN_PROBABILITY_RATIO * best_other_probability
    )
    if is_probable and similarity >= MIN_RIGHT_SIMILARITY:
        verdict = Verdict.RIGHT
    elif probability >= MIN_NEARLY_PROBABILITY and similarity >= MIN_NEARLY_SIMILARITY:
        verdict = Verdict.NEARLY
    else:
        verdict = Verdict.DIFFERENT
    if best_other_probability > max(probability, MIN_POSSIBLE_PROBABILITY):
        return verdict, ranking.catalogue.entry_ids[other_probabilities.argmax()]
    return verdict, None


def _has_other_sense(form: Form, expected_form: Form) -> bool:
    senses = {make_gloss_key(item.sense.text) for item in (form, expected_form)}
    return len(senses) > 1 and "" not in senses
