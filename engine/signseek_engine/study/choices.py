"""The words that a recognition card offers: the right one, and those of look-alike signs."""

import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from sqlalchemy import select

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import Entry, Form
from signseek_engine.lexicon.schema import entries
from signseek_engine.matching.clustering import MIN_SAME_SIGN_SIMILARITY
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.metadata.headings import get_heading
from signseek_engine.search.searcher import Searcher
from signseek_engine.search.service import SearchService
from signseek_engine.study.grading import find_searcher
from signseek_engine.study.synonyms import read_shared_clip_form_indices

CHOICE_COUNT = 4
# Distractors are drawn from this many look-alikes, so that the set of words is no cue.
LOOKALIKE_POOL_SIZE = 6
DECK_POOL_SIZE = 3
# Above this similarity, another word may share the sign, and would be a right answer too.
MAX_DISTRACTOR_SIMILARITY = MIN_SAME_SIGN_SIMILARITY - 0.15
_MAX_CANDIDATE_COUNT = 40


@dataclass(frozen=True)
class WordChoice:
    heading: str
    is_right: bool


def build_word_choices(
    lexicon: Lexicon,
    service: SearchService,
    entry: Entry,
    form: Form,
    deck_entry_ids: Collection[int],
    rng: random.Random,
) -> list[WordChoice]:
    """Return up to `CHOICE_COUNT` shuffled choices, or none if no other word is surely wrong.

    One distractor is from `deck_entry_ids`, or the only familiar word would be the answer.
    """
    if (searcher := find_searcher(service, form)) is None:
        return []
    deck_pool, pool = (
        list(islice(iter_distractor_headings(lexicon, searcher, entry, form, entry_ids), size))
        for entry_ids, size in [
            (deck_entry_ids, DECK_POOL_SIZE),
            (searcher.catalogue.entry_ids, LOOKALIKE_POOL_SIZE),
        ]
    )
    headings = dict.fromkeys(
        rng.sample(deck_pool, len(deck_pool))[:1] + rng.sample(pool, len(pool))
    )
    choices = [WordChoice(heading, is_right=False) for heading in headings][: CHOICE_COUNT - 1]
    if choices:
        choices.append(WordChoice(entry.heading, is_right=True))
    rng.shuffle(choices)
    return choices


def iter_distractor_headings(
    lexicon: Lexicon, searcher: Searcher, entry: Entry, form: Form, candidate_ids: Collection[int]
) -> Iterator[str]:
    """Yield the candidates that share no sign or word with `form`, the most similar first."""
    catalogue = searcher.catalogue
    index = catalogue.index
    form_indices = [
        catalogue.form_indices_by_id[form.id],
        *read_shared_clip_form_indices(lexicon, catalogue, [form.key]),
    ]
    form_similarities = (index.embeddings @ index.embeddings[form_indices].T).max(axis=1)
    similarities = index.compute_entry_scores(
        np.where(index.description_only_mask, -1, form_similarities)
    )
    # A description does not tell whether its sign is the same.
    similarities[catalogue.described_entry_mask] = np.inf
    similarities[~np.isin(catalogue.entry_ids, list(candidate_ids))] = np.inf
    entry_indices = np.argsort(-similarities)
    entry_indices = entry_indices[similarities[entry_indices] <= MAX_DISTRACTOR_SIMILARITY]
    entry_ids = [catalogue.entry_ids[i] for i in entry_indices[:_MAX_CANDIDATE_COUNT]]
    with lexicon.begin_read_transaction() as connection:
        query = select(*entries.c["id", "key", "gloss", "words"]).where(entries.c.id.in_(entry_ids))
        rows_by_id = {row.id: row for row in connection.execute(query)}
    word_keys = _get_word_keys(entry.text)
    used_gloss_keys = {make_gloss_key(entry.gloss)}
    for row in filter(None, map(rows_by_id.get, entry_ids)):
        gloss_key = make_gloss_key(row.gloss)
        if gloss_key not in used_gloss_keys and word_keys.isdisjoint(
            _get_word_keys(EntryText(row.gloss, tuple(row.words)))
        ):
            used_gloss_keys.add(gloss_key)
            yield get_heading(row.key, row.gloss)


def _get_word_keys(entry_text: EntryText) -> set[str]:
    return set(map(make_gloss_key, entry_text.english_words))
