"""Write operations on word lists and their items."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal
from uuid import uuid4

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.driver_sql import execute_sql, insert_row
from signseek_engine.lexicon.edits.entries import find_entry_ids_by_gloss, read_entry_text
from signseek_engine.lexicon.queries.word_matching import WordMatcher
from signseek_engine.lexicon.schema import forms, list_items, lists
from signseek_engine.metadata.glosses import make_gloss_key, normalise_text

_MIN_ALPHABET_LETTERS = 3  # "I" and "a" are also words


def add_word_list(connection: Connection, name: str, key: str = "") -> int:
    row = {"key": key or uuid4().hex, "name": _validate_list_name(name)}
    return int(connection.execute(insert(lists), row).lastrowid)


def rename_word_list(connection: Connection, list_id: int, name: str) -> None:
    connection.execute(update(lists).filter_by(id=list_id).values(name=_validate_list_name(name)))


def delete_word_list(connection: Connection, list_id: int) -> None:
    """Delete a list and its items, but not their entries."""
    connection.execute(delete(lists).filter_by(id=list_id))


def add_words_to_list(
    connection: Connection,
    list_id: int,
    words: Iterable[str],
    entry_ids_by_word: Mapping[str, int | None] | None = None,
) -> None:
    """Add `words`, each linked to the first entry that `WordMatcher` finds, if any.

    `entry_ids_by_word` overrides that choice. Among several single letters, "I" is the letter.
    """
    words = list(words)
    is_alphabet = sum(len(word) == 1 and word.isalpha() for word in words) >= _MIN_ALPHABET_LETTERS
    matcher = WordMatcher(connection)
    for word in words:
        is_letter = is_alphabet and len(word) == 1
        letter_ids = find_entry_ids_by_gloss(connection, word) if is_letter else []
        entry_id = next(iter(letter_ids or matcher.match_word(word).entry_ids), None)
        add_list_item(connection, list_id, word, (entry_ids_by_word or {}).get(word, entry_id))


def add_entries_to_list(connection: Connection, list_id: int, entry_ids: Iterable[int]) -> None:
    for entry_id in entry_ids:
        add_list_item(connection, list_id, read_entry_text(connection, entry_id).gloss, entry_id)


def add_list_item(connection: Connection, list_id: int, word: str, entry_id: int | None) -> None:
    """Add an item, unless the list already contains it."""
    row = {"list_id": list_id, "word_key": make_gloss_key(word), "entry_id": entry_id}
    # `+` makes SQLite use the index of `word_key`. Those of the other columns select many items.
    query = "SELECT 1 FROM list_items WHERE +list_id = ? AND word_key = ? AND +entry_id IS ?"
    if not execute_sql(connection, query, *row.values()).fetchall():
        insert_row(connection, list_items, {"word": normalise_text(word), **row})


def remove_list_items(connection: Connection, item_ids: Collection[int]) -> None:
    connection.execute(delete(list_items).where(list_items.c.id.in_(item_ids)))


def set_list_item_form(connection: Connection, item_id: int, form_id: int | None) -> None:
    """Select the form that a list item refers to. None clears the selection."""
    row: dict[str, object] = {"form_id": form_id}
    if form_id:
        row["entry_id"] = select(forms.c.entry_id).filter_by(id=form_id).scalar_subquery()
    connection.execute(update(list_items).filter_by(id=item_id).values(row))


def update_list_item(connection: Connection, item_id: int, word: str, entry_id: int | None) -> None:
    """Set an item's word and entry. Its form is cleared if the entry changes."""
    item = _read_list_item(connection, item_id)
    if not (word := normalise_text(word)):
        raise LexiconError("A list's word cannot be blank. Remove its row instead.")
    if entry_id:
        read_entry_text(connection, entry_id)  # raises LexiconError if the entry was deleted
    row = {"list_id": item.list_id, "word_key": make_gloss_key(word), "entry_id": entry_id}
    if connection.scalar(
        select(list_items.c.id).filter_by(**row).where(list_items.c.id != item_id)
    ):
        raise LexiconError(f"The list already has “{word}” with that entry.")
    is_same_entry = entry_id == item.entry_id
    if (is_same_entry and entry_id) or row["word_key"] == item.word_key:
        form_id = item.form_id if is_same_entry else None
        statement = update(list_items).filter_by(id=item_id)
        connection.execute(statement.values(word=word, form_id=form_id, **row))
    else:
        # A merge identifies an item by its word or its entry, so one with neither is a new item.
        item_ids = _read_item_ids(connection, item.list_id)
        remove_list_items(connection, [item_id])
        result = connection.execute(insert(list_items).values(word=word, **row))
        item_ids[item_ids.index(item_id)] = result.lastrowid
        _store_item_order(connection, item_ids)


def move_list_items(
    connection: Connection, item_ids: Sequence[int], direction: Literal[-1, 1]
) -> None:
    """Move items of one list up (-1) or down (1) by one row, stopping at the list's end."""
    old_order = _read_item_ids(connection, _read_list_item(connection, item_ids[0]).list_id)
    moved_ids = set(item_ids)
    order = old_order[::-direction]  # the items move towards index 0
    for index in range(1, len(order)):
        if order[index] in moved_ids and order[index - 1] not in moved_ids:
            order[index - 1], order[index] = order[index], order[index - 1]
    if (new_order := order[::-direction]) != old_order:
        _store_item_order(connection, new_order)


def _read_list_item(connection: Connection, item_id: int) -> Row[Any]:
    if (item := connection.execute(select(list_items).filter_by(id=item_id)).first()) is None:
        raise LexiconError("That word is no longer in the list.")
    return item


def _read_item_ids(connection: Connection, list_id: int) -> list[int]:
    query = select(list_items.c.id).filter_by(list_id=list_id)
    return list(connection.scalars(query.order_by(*list_items.c["position", "id"])))


def _store_item_order(connection: Connection, item_ids: Sequence[int]) -> None:
    new_position = bindparam("new_position", type_=list_items.c.position.type)
    statement = update(list_items).where(
        list_items.c.id == bindparam("item_id"), list_items.c.position != new_position
    )
    connection.execute(
        statement.values(position=new_position),
        [
            {"item_id": item_id, "new_position": position}
            for position, item_id in enumerate(item_ids, start=-len(item_ids))
        ],
    )


def _validate_list_name(name: str) -> str:
    if not (name := normalise_text(name)):
        raise LexiconError("A list needs a name.")
    return name
