"""Write operations on entries: add, update, merge, split and delete."""

from collections.abc import Collection
from dataclasses import replace
from itertools import batched
from uuid import uuid4

from sqlalchemy import Connection, bindparam, delete, func, literal, select, update
from sqlalchemy.dialects.sqlite import insert

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.driver_sql import execute_sql, insert_row
from signseek_engine.lexicon.edits.forms import (
    add_form,
    build_blank_form_condition,
    build_built_in_key_condition,
    ensure_entry_has_form,
)
from signseek_engine.lexicon.edits.meanings import build_meaning_columns, read_meaning, set_meaning
from signseek_engine.lexicon.schema import entries, examples, forms, list_items, reviews, stars
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.glosses import make_gloss_key, to_search_text
from signseek_engine.metadata.meaning import Meaning, format_surplus_notes
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken

ENTRY_NOT_FOUND_MESSAGE = "That entry is no longer in the lexicon."
_DELETE_BATCH_SIZE = 500

_SELECT_TEXT = select(*entries.c["gloss", "words", "topics", "notes"]).filter_by(
    id=bindparam("entry_id")
)
_UPDATE_ENTRY = update(entries).filter_by(id=bindparam("entry_id"))


def find_entry_ids_by_gloss(connection: Connection, gloss: str) -> list[int]:
    """Return the IDs of the entries with `gloss`, oldest first. Glosses are not unique."""
    query = "SELECT id FROM entries WHERE gloss_key = ? ORDER BY id"
    return [entry_id for (entry_id,) in execute_sql(connection, query, make_gloss_key(gloss))]


def read_entry_text(connection: Connection, entry_id: int) -> EntryText:
    if (row := connection.execute(_SELECT_TEXT, {"entry_id": entry_id}).first()) is None:
        raise LexiconError(ENTRY_NOT_FOUND_MESSAGE)
    return EntryText(row.gloss, tuple(row.words), tuple(row.topics), row.notes)


def add_entry(connection: Connection, entry_text: EntryText) -> int:
    """Add an entry with one blank form, for its first example or description. Return its ID."""
    entry_id = add_entry_without_form(connection, entry_text)
    add_form(connection, entry_id)
    return entry_id


def add_entry_without_form(
    connection: Connection,
    entry_text: EntryText,
    key: str = "",
    *,
    model_labelled: bool = False,
    meaning: Meaning | None = None,
) -> int:
    """Add an entry and return its ID. The caller must add a form to it."""
    row = {
        "key": key or uuid4().hex,
        "model_labelled": model_labelled,
        **_build_text_columns(entry_text),
        **(build_meaning_columns(meaning) if meaning and meaning != Meaning() else {}),
    }
    entry_id = insert_row(connection, entries, row)
    _link_missing_list_items(connection, entry_id, entry_text)
    return entry_id


def update_entry_text(connection: Connection, entry_id: int, entry_text: EntryText) -> None:
    """Store `entry_text`, and clear `model_labelled` if the words or topics changed."""
    row = _build_text_columns(entry_text)
    old_text = read_entry_text(connection, entry_id)
    new_text = entry_text.to_normalised()
    if (old_text.words, old_text.topics) != (new_text.words, new_text.topics):
        row["model_labelled"] = False
    connection.execute(_UPDATE_ENTRY, {"entry_id": entry_id, **row})
    if old_text.gloss != new_text.gloss:
        item_values = {"word": new_text.gloss, "word_key": row["gloss_key"]}
        update_items = update(list_items).filter_by(
            entry_id=entry_id, word_key=make_gloss_key(old_text.gloss)
        )
        connection.execute(update_items.values(item_values))
    _link_missing_list_items(connection, entry_id, new_text)


def merge_entries(
    connection: Connection, target_entry_id: int, source_entry_ids: Collection[int]
) -> None:
    """Merge the source entries into the target entry, and delete them.

    The target receives their forms, stars, reviews and list items, and their glosses as English
    words. A meaning that a person wrote is added to the notes if the target has another.
    """
    for source_id in set(source_entry_ids) - {target_entry_id}:
        target_text = read_entry_text(connection, target_entry_id)
        source_text = read_entry_text(connection, source_id)
        model_labelled_query = select(func.max(entries.c.model_labelled)).where(
            entries.c.id.in_([target_entry_id, source_id])
        )
        update_model_labelled = (
            update(entries)
            .filter_by(id=target_entry_id)
            .values(model_labelled=connection.scalar(model_labelled_query))
        )
        source_meaning = read_meaning(connection, source_id)
        meaning = read_meaning(connection, target_entry_id).merge_with(source_meaning)
        surplus_text = EntryText(
            target_text.gloss, notes=format_surplus_notes(meaning, source_meaning)
        )
        merged_text = target_text.merge_with(source_text).merge_with(surplus_text)
        update_entry_text(connection, target_entry_id, merged_text)
        set_meaning(connection, target_entry_id, meaning)
        connection.execute(update_model_labelled)
        target_list_ids = select(list_items.c.list_id).filter_by(entry_id=target_entry_id)
        is_duplicate_item = (list_items.c.entry_id == source_id) & list_items.c.list_id.in_(
            target_list_ids
        )
        # If a list contains both entries, an item with a selected form is kept.
        connection.execute(
            delete(list_items).where(is_duplicate_item, list_items.c.form_id.is_(None))
        )
        for table in (forms, list_items, reviews):
            connection.execute(
                update(table).filter_by(entry_id=source_id).values(entry_id=target_entry_id)
            )
        star_query = select(literal(target_entry_id)).where(stars.c.entry_id == source_id)
        connection.execute(
            insert(stars).from_select(["entry_id"], star_query).on_conflict_do_nothing()
        )
        connection.execute(delete(entries).filter_by(id=source_id))
    connection.execute(
        delete(forms).where(
            forms.c.entry_id == target_entry_id,
            build_blank_form_condition(),
            forms.c.sense == "",
            ~build_built_in_key_condition(),
        )
    )
    ensure_entry_has_form(connection, target_entry_id)


def split_entry(connection: Connection, form_id: int, gloss: str) -> int:
    """Move a form, its list items and reviews to a new entry with its topics. Return its ID."""
    if (old_entry_id := connection.scalar(select(forms.c.entry_id).filter_by(id=form_id))) is None:
        raise LexiconError(ENTRY_NOT_FOUND_MESSAGE)
    entry_text = replace(read_entry_text(connection, old_entry_id), gloss=gloss, words=(), notes="")
    model_labelled = connection.scalars(
        select(entries.c.model_labelled).filter_by(id=old_entry_id)
    ).one()
    new_entry_id = add_entry_without_form(connection, entry_text, model_labelled=model_labelled)
    connection.execute(update(forms).filter_by(id=form_id).values(entry_id=new_entry_id))
    for table in (list_items, reviews):
        connection.execute(update(table).filter_by(form_id=form_id).values(entry_id=new_entry_id))
    ensure_entry_has_form(connection, old_entry_id)
    return new_entry_id


def delete_entries(
    connection: Connection,
    entry_ids: Collection[int],
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> None:
    """Delete entries with their forms and examples. Their list items remain, with no entry."""
    for index, batch_ids in enumerate(batched(entry_ids, _DELETE_BATCH_SIZE, strict=False)):
        cancellation_token.report_progress(index * _DELETE_BATCH_SIZE, len(entry_ids))
        form_ids_query = select(forms.c.id).where(forms.c.entry_id.in_(batch_ids))
        connection.execute(delete(examples).where(examples.c.form_id.in_(form_ids_query)))
        connection.execute(delete(entries).where(entries.c.id.in_(batch_ids)))


def _build_text_columns(entry_text: EntryText) -> dict[str, object]:
    entry_text = entry_text.to_normalised()
    return {
        "gloss": entry_text.gloss,
        "gloss_key": make_gloss_key(entry_text.gloss),
        "words": list(entry_text.words),
        "topics": list(entry_text.topics),
        "notes": entry_text.notes,
        "plain_words": "\n".join(
            [
                "",
                to_search_text(entry_text.gloss),
                *map(to_search_text, entry_text.english_words),
                "",
            ]
        ),
        "plain_notes": to_search_text(entry_text.notes),
    }


def _link_missing_list_items(connection: Connection, entry_id: int, entry_text: EntryText) -> None:
    # `+` makes SQLite use the index of `word_key`, as many items may have no entry.
    query = "SELECT id FROM list_items WHERE word_key = ? AND +entry_id IS NULL"
    # An UPDATE that finds no row takes several times as long as this query.
    for (item_id,) in execute_sql(connection, query, make_gloss_key(entry_text.gloss)).fetchall():
        execute_sql(
            connection, "UPDATE list_items SET entry_id = ? WHERE id = ?", entry_id, item_id
        )
