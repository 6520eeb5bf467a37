"""Queries for entry summaries, topics and word lists."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import exists, func, select, true

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.label_flags import build_unflagged_condition
from signseek_engine.lexicon.queries.entries import parse_form_description, parse_meaning
from signseek_engine.lexicon.queries.text_search import build_video_count_subquery
from signseek_engine.lexicon.queries.word_matching import get_word_matcher
from signseek_engine.lexicon.schema import (
    STARTER_LESSON_KEY_PREFIX,
    entries,
    examples,
    forms,
    list_items,
    lists,
)
from signseek_engine.metadata.description import FormDescription
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.metadata.headings import get_heading
from signseek_engine.metadata.meaning import Meaning, MeaningField


@dataclass(frozen=True)
class EntrySummary:
    """An entry, with the description of one of its forms."""

    entry_id: int
    form_id: int
    text: EntryText
    description: FormDescription
    video_count: int
    meaning: Meaning


@dataclass(frozen=True)
class WordList:
    id: int
    name: str
    word_count: int
    is_starter_lesson: bool = False


@dataclass(frozen=True)
class WordListItem:
    """A word in a list. `entry_id` is None if it has no entry; `form_id` is the selected form."""

    id: int
    word: str
    entry_id: int | None
    gloss: str | None
    form_id: int | None
    has_video: bool
    entry_key: str | None

    @property
    def heading(self) -> str:
        return get_heading(self.entry_key or "", self.gloss or "")


def read_entry_summaries(lexicon: Lexicon, form_ids: Sequence[int]) -> list[EntrySummary]:
    """Return a summary for each of `form_ids`, in that order, omitting deleted forms."""
    requested_ids = func.json_each(func.json(str(list(form_ids)))).table_valued("key", "value")
    query = (
        select(
            forms,
            *entries.c[
                "gloss", "words", "topics", "notes", "model_labelled_meaning", *MeaningField
            ],
            build_video_count_subquery().label("video_count"),
        )
        .select_from(requested_ids.join(forms, forms.c.id == requested_ids.c.value).join(entries))
        .order_by(requested_ids.c.key)
    )
    with lexicon.begin_read_transaction() as connection:
        rows = connection.execute(query).all()
    return [
        EntrySummary(
            row.entry_id,
            row.id,
            EntryText(row.gloss, tuple(row.words), tuple(row.topics), row.notes),
            parse_form_description(row),
            row.video_count,
            parse_meaning(row),
        )
        for row in rows
    ]


def read_glosses_by_key(lexicon: Lexicon) -> dict[str, list[str]]:
    """Return the gloss of every entry, grouped by gloss key."""
    glosses_by_key: dict[str, list[str]] = {}
    with lexicon.begin_read_transaction() as connection:
        for gloss_key, gloss in connection.execute(select(entries.c.gloss_key, entries.c.gloss)):
            glosses_by_key.setdefault(gloss_key, []).append(gloss)
    return glosses_by_key


def has_entries(lexicon: Lexicon) -> bool:
    with lexicon.begin_read_transaction() as connection:
        return connection.scalar(select(entries.c.id).limit(1)) is not None


def read_topics(lexicon: Lexicon) -> list[str]:
    topic = func.json_each(entries.c.topics).table_valued("value")
    query = select(topic.c.value).select_from(entries).join(topic, true()).distinct()
    with lexicon.begin_read_transaction() as connection:
        return sorted(connection.scalars(query), key=str.casefold)


def read_word_lists(lexicon: Lexicon) -> list[WordList]:
    """Return the user's lists, oldest first, and then the starter lessons."""
    is_starter = lists.c.key.startswith(STARTER_LESSON_KEY_PREFIX)
    query = select(lists.c.id, lists.c.name, func.count(list_items.c.id), is_starter)
    query = query.outerjoin(list_items).order_by(is_starter, lists.c.id)
    with lexicon.begin_read_transaction() as connection:
        return [WordList(*row) for row in connection.execute(query.group_by(lists.c.id))]


def read_word_list_items(lexicon: Lexicon, list_id: int) -> list[WordListItem]:
    has_video = exists().where(
        forms.c.entry_id == list_items.c.entry_id,
        forms.c.id == func.coalesce(list_items.c.form_id, forms.c.id),
        examples.c.form_id == forms.c.id,
        examples.c.video_hash.is_not(None),
        build_unflagged_condition(),
    )
    query = (
        select(*list_items.c["id", "word", "entry_id"], entries.c.gloss, list_items.c.form_id)
        .add_columns(has_video, entries.c.key)
        .outerjoin_from(list_items, entries)
        .where(list_items.c.list_id == list_id)
        .order_by(list_items.c.position, list_items.c.id)
    )
    with lexicon.begin_read_transaction() as connection:
        return [WordListItem(*row) for row in connection.execute(query)]


def read_entry_ids_by_word(lexicon: Lexicon, words: Sequence[str]) -> dict[str, list[int]]:
    """Return the entries that each of `words` may be linked to."""
    matcher = get_word_matcher(lexicon)
    return {word: list(matcher.match_word(word).entry_ids) for word in words}


def find_word_list_id(lexicon: Lexicon, name: str) -> int:
    word_lists = read_word_lists(lexicon)
    key_matches = [
        word_list
        for word_list in word_lists
        if make_gloss_key(word_list.name) == make_gloss_key(name)
    ]
    matches = [word_list for word_list in key_matches if word_list.name == name] or key_matches
    if len(matches) > 1:
        raise LexiconError(f"More than one list is called “{name}”. Rename one in the window.")
    if not matches:
        names = ", ".join(f"“{word_list.name}”" for word_list in word_lists) or "none"
        raise LexiconError(f"There is no list “{name}”. The lexicon has {names}.")
    return matches[0].id
