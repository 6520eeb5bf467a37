"""Search for entries by text and by form description."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Text, case, exists, func, or_, select

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.label_flags import build_unflagged_condition
from signseek_engine.lexicon.queries.word_matching import WordMatch, get_word_matcher
from signseek_engine.lexicon.schema import (
    entries,
    entry_terms,
    entry_text,
    examples,
    forms,
    list_items,
)
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.glosses import make_gloss_key, to_search_text
from signseek_engine.metadata.meaning import LETTER_PART_OF_SPEECH

_MAX_SEARCH_TEXT_LENGTH = 200  # characters; longer input is truncated
_MAX_SEARCH_TERMS = 8
_CHARACTERS_PER_TYPO = 4  # one typo is tolerated from 4 characters, and two from 8

# Columns of the full-text index. Only the first group matches prefixes and typos.
_WORD_COLUMNS = ("plain_words", "plain_notes")
_INDEXED_COLUMNS = (*_WORD_COLUMNS, "plain_definition", "plain_example")
_IS_LETTER = entries.c.part_of_speech == LETTER_PART_OF_SPEECH

SqlCondition = ColumnElement[bool]


class EntrySortKey(StrEnum):
    GLOSS = "Gloss"
    WORDS = "Words"
    TOPICS = "Topics"
    HANDS = Aspect.HANDS
    LOCATION = Aspect.LOCATION
    HANDSHAPE = Aspect.HANDSHAPE
    MOVEMENT = Aspect.MOVEMENT
    VIDEOS = "Videos"


_SORT_COLUMNS: dict[EntrySortKey, ColumnElement[Any]] = {
    EntrySortKey.GLOSS: entries.c.plain_words,
    EntrySortKey.WORDS: entries.c.words,
    EntrySortKey.TOPICS: entries.c.topics,
    **{EntrySortKey(aspect): forms.c[aspect.column_name] for aspect in Aspect},
}


@dataclass(frozen=True)
class EntryFilter:
    """Criteria that an entry must all satisfy, and the sort order.

    If `sort_key` is None, entries are sorted by relevance to `text`, or else in list order.
    """

    text: str = ""
    aspect_values: Mapping[Aspect, str] = field(default_factory=dict)
    topic: str = ""
    list_id: int | None = None
    has_video: bool | None = None
    sort_key: EntrySortKey | None = None
    descending: bool = False


@dataclass(frozen=True)
class EntryMatches:
    """One form of each matching entry, and the words of the search text in their typed order.

    `words` has several items if the text is a phrase that no single entry has. `form_ids` then
    starts with the first entry of each.
    """

    form_ids: list[int]
    words: Sequence[WordMatch] = ()

    @property
    def phrase_words(self) -> Sequence[WordMatch]:
        return self.words if len(self.words) > 1 else ()

    @property
    def unmatched_words(self) -> list[str]:
        return [word.text for word in self.words if not word.entry_ids]


def build_video_count_subquery() -> ColumnElement[int]:
    """Return a correlated subquery that counts the videos of the enclosing query's entry."""
    entry_forms = forms.alias()
    query = select(func.count(examples.c.video_hash)).join_from(examples, entry_forms)
    return query.where(
        entry_forms.c.entry_id == entries.c.id, build_unflagged_condition()
    ).scalar_subquery()


def search_entries(lexicon: Lexicon, entry_filter: EntryFilter) -> list[int]:
    """Return the ID of the first matching form of each entry that matches `entry_filter`."""
    return match_entries(lexicon, entry_filter).form_ids


def match_entries(lexicon: Lexicon, entry_filter: EntryFilter) -> EntryMatches:
    """Return the entries that match `entry_filter`, and how its text divides into words.

    In order of relevance: the entries of the whole text, or else of each of its words; those in
    which it starts a word of a gloss, word or note; then matches of a sense, and of a definition.
    Without any but these last two, typos are tolerated and example sentences are searched.
    """
    text = entry_filter.text[:_MAX_SEARCH_TEXT_LENGTH].strip()
    search_text = to_search_text(text)
    filter_query = _build_filter_query(entry_filter)
    query = _apply_sort_order(filter_query, entry_filter, search_text)
    if not search_text:
        with lexicon.begin_read_transaction() as connection:
            return EntryMatches(_fetch_ids(connection, query))

    matcher = get_word_matcher(lexicon)
    words = matcher.match_phrase(text)
    # Chinese words and German compounds contain other words, but deodorant does not contain ran.
    allow_infix = not (search_text.isascii() and search_text[0].isalnum() and matcher.is_english)
    has_entries = all(word.entry_ids for word in words)
    conditions = _build_text_conditions(
        lexicon, filter_query, search_text, allow_infix=allow_infix, allow_typos=not has_entries
    )
    with lexicon.begin_read_transaction() as connection:
        # "comic bo", "comik book" and "ice c" are one entry's gloss, unfinished or mistyped.
        may_be_one_gloss = len(words) > 1 and (not has_entries or len(words[-1].text) == 1)
        if may_be_one_gloss and _has_rows(connection, filter_query.where(conditions[0])):
            words = [WordMatch(text)]
        entry_ids = [word.entry_ids[0] for word in words if word.entry_ids]
        if len(words) == 1:
            entry_ids += matcher.list_related_entry_ids(words[0].text)
        is_named = entries.c.id.in_(entry_ids)
        if entry_filter.sort_key is not None:
            return EntryMatches(
                _fetch_ids(connection, query.where(or_(is_named, *conditions))), words
            )
        named_query = filter_query.add_columns(entries.c.id.label("entry_id")).where(is_named)
        named_form_ids = {row.entry_id: row.id for row in connection.execute(named_query)}
        form_ids = [named_form_ids[key] for key in entry_ids if key in named_form_ids]
        for condition in conditions:
            form_ids += _fetch_ids(connection, query.where(condition))
    return EntryMatches(list(dict.fromkeys(form_ids)), words)


def _build_text_conditions(
    lexicon: Lexicon,
    filter_query: Select[Any],
    search_text: str,
    *,
    allow_infix: bool,
    allow_typos: bool,
) -> list[SqlCondition]:
    """Return the conditions for partial matches, in order of relevance."""
    # The full-text index has no terms for a script without spaces, or for a gloss such as `#`.
    is_infix = func.instr(entries.c.plain_words, search_text) > 0
    if not (terms := _split_search_terms(search_text)):
        return [is_infix]
    is_prefix = _build_full_text_condition([[f'"{term}"*'] for term in terms])
    exact_terms = [[f'"{term}"'] for term in terms]
    conditions = [
        is_prefix | is_infix if allow_infix else is_prefix,
        _build_sense_condition(search_text),
        _build_full_text_condition(exact_terms, ["plain_definition"]),
    ]
    with lexicon.begin_read_transaction() as connection:
        if _has_rows(connection, filter_query.where(conditions[0])):
            return conditions
    if allow_typos:
        vocabulary = _read_vocabulary(lexicon, lexicon.data_version)
        conditions[0] = _build_full_text_condition(
            [[f'"{term}"*', *_find_similar_terms(vocabulary, term)] for term in terms]
        )
    return [*conditions, _build_full_text_condition(exact_terms, _INDEXED_COLUMNS)]


def _has_rows(connection: Connection, query: Select[Any]) -> bool:
    return connection.execute(query.limit(1)).first() is not None


def find_entry_ids_by_word(connection: Connection, word: str) -> list[int]:
    """Return the IDs of the entries with `word` as their gloss, or else as an English word.

    A letter of the alphabet follows the entries that have it as a word: "I" is usually the pronoun.
    This files downloaded videos, so unlike `WordMatcher` it never takes glasses for glass.
    """
    gloss_query = select(entries.c.id, _IS_LETTER).filter_by(gloss_key=make_gloss_key(word))
    gloss_matches = dict(connection.execute(gloss_query.order_by(entries.c.id)).all())
    if not all(gloss_matches.values()):
        return list(gloss_matches)
    position = func.instr(entries.c.plain_words, f"\n{to_search_text(word)}\n")
    query = select(entries.c.id).where(position > 1 if gloss_matches else position > 0)
    if terms := _split_search_terms(to_search_text(word)):
        query = query.where(_build_full_text_condition([[f'"{term}"'] for term in terms]))
    return [*connection.scalars(query.order_by(position > 1, "id")), *gloss_matches]


def _build_sense_condition(search_text: str) -> SqlCondition:
    """Return the condition that `search_text` is in the sense of one of an entry's forms."""
    labelled_forms = forms.alias()
    padded_sense = " " + func.replace(labelled_forms.c.plain_sense, ",", "", type_=Text) + " "
    entry_ids = select(labelled_forms.c.entry_id).where(
        labelled_forms.c.plain_sense != "", func.instr(padded_sense, f" {search_text} ") > 0
    )
    return entries.c.id.in_(entry_ids)


def _split_search_terms(search_text: str) -> list[str]:
    return re.findall(r"[^\W_]+", search_text)[:_MAX_SEARCH_TERMS]


def _build_filter_query(entry_filter: EntryFilter) -> Select[Any]:
    query = select(func.min(forms.c.id).label("id")).join_from(entries, forms)
    for aspect, value in entry_filter.aspect_values.items():
        query = query.where(forms.c[aspect.column_name] == value)
    if entry_filter.topic:
        topics = func.json_each(entries.c.topics).table_valued("value")
        query = query.where(exists().where(topics.c.value == entry_filter.topic))
    if entry_filter.has_video is not None:
        entry_forms = forms.alias()
        entries_with_video = (
            select(entry_forms.c.entry_id)
            .join(examples)
            .where(examples.c.video_hash.is_not(None), build_unflagged_condition())
        )
        has_video = entries.c.id.in_(entries_with_video)
        query = query.where(has_video if entry_filter.has_video else ~has_video)
    if entry_filter.list_id is not None:
        is_selected_form = func.coalesce(list_items.c.form_id, forms.c.id) == forms.c.id
        query = query.join(list_items, list_items.c.entry_id == entries.c.id)
        query = query.where(list_items.c.list_id == entry_filter.list_id, is_selected_form)
    return query.group_by(entries.c.id)


def _apply_sort_order(
    query: Select[Any], entry_filter: EntryFilter, search_text: str
) -> Select[Any]:
    plain_words = entries.c.plain_words
    sort_columns: list[ColumnElement[Any]] = []
    if entry_filter.sort_key is EntrySortKey.VIDEOS:
        sort_columns = [build_video_count_subquery()]
    elif entry_filter.sort_key is not None:
        sort_columns = [_SORT_COLUMNS[entry_filter.sort_key]]
    elif search_text:
        word_position, prefix_position = (
            func.instr(plain_words, f"\n{search_text}{suffix}") for suffix in ("\n", "")
        )
        # The first two conditions short-circuit for most entries.
        is_absent = func.instr(plain_words, search_text) == 0
        is_infix = prefix_position == 0
        ranks = [
            (is_absent, 5),
            (is_infix, 4),
            ((word_position == 1) & _IS_LETTER, 1),
            (word_position == 1, -1),
            (word_position > 0, 0),
            (prefix_position == 1, 2),
        ]
        sort_columns = [case(*ranks, else_=3)]
    elif entry_filter.list_id is not None:
        sort_columns = [list_items.c.position, list_items.c.id]
    return query.order_by(
        *(column.desc() if entry_filter.descending else column for column in sort_columns),
        plain_words,
    )


def _fetch_ids(connection: Connection, query: Select[Any]) -> list[int]:
    """Fetch the IDs as one JSON array, which is several times faster than 25,000 rows."""
    id_array = func.json_group_array(query.subquery().c.id)
    ids: list[int] = json.loads(connection.scalars(select(id_array)).one())
    return ids


def _build_full_text_condition(
    term_spellings: list[list[str]], column_names: Sequence[str] = _WORD_COLUMNS
) -> SqlCondition:
    """Return the condition that `column_names` contain every term, in any of its spellings."""
    match_expression = " AND ".join(f"({' OR '.join(spellings)})" for spellings in term_spellings)
    match_expression = f"{{{' '.join(column_names)}}} : ({match_expression})"
    return entries.c.id.in_(
        select(entry_text.c.rowid).where(entry_text.c.entry_text.match(match_expression))
    )


@lru_cache(maxsize=1)
def _read_vocabulary(lexicon: Lexicon, _data_version: int) -> list[str]:
    """Return the terms of `_WORD_COLUMNS`. Cached: every keystroke after a typo needs them."""
    terms = select(entry_terms.c.term).where(entry_terms.c.col.in_(_WORD_COLUMNS)).distinct()
    with lexicon.begin_read_transaction() as connection:
        query = select(func.group_concat(terms.subquery().c.term, " "))
        return (connection.scalar(query) or "").split()


def _find_similar_terms(vocabulary: list[str], term: str) -> list[str]:
    from rapidfuzz import process  # slow to import, and needed only after a typo
    from rapidfuzz.distance import OSA

    max_distance = min(len(term) // _CHARACTERS_PER_TYPO, 2)
    matches = process.extract(term, vocabulary, scorer=OSA.distance, score_cutoff=max_distance)
    return [f'"{spelling}"' for spelling, distance, _ in matches if distance == matches[0][1]]
