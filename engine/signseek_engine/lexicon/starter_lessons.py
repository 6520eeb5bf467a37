"""The starter lessons, which are added as word lists to each copy of the built-in lexicon."""

import csv
from contextlib import suppress

from sqlalchemy import Connection, insert, select

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.database import Lexicon, get_property
from signseek_engine.lexicon.schema import (
    BUILT_IN_KEY_PREFIX,
    FOLLOWS_BUILT_IN_PROPERTY,
    STARTER_LESSON_KEY_PREFIX,
    entries,
    forms,
    list_items,
    lists,
    received,
)
from signseek_resources import STARTER_LESSONS_PATH


def read_starter_lessons() -> dict[str, tuple[str, list[str]]]:
    """Return each lesson's name and built-in entry keys, by list key."""
    with STARTER_LESSONS_PATH.open(encoding="utf-8", newline="") as file:
        return {
            STARTER_LESSON_KEY_PREFIX + row["key"]: (
                row["name"],
                [BUILT_IN_KEY_PREFIX + gloss for gloss in row["glosses"].split(", ")],
            )
            for row in csv.DictReader(file, delimiter="\t")
        }


def add_starter_lessons(lexicon: Lexicon) -> None:
    """Add the lessons that have no receipt. A missing lesson with a receipt was deleted.

    This is not an edit, so it causes no backup. A locked lexicon gets them at a later call, and a
    read-only one never does.
    """
    with lexicon.begin_read_transaction() as connection:
        if not (
            get_property(connection, FOLLOWS_BUILT_IN_PROPERTY) and _find_new_lessons(connection)
        ):
            return
    with (
        suppress(LexiconError),
        lexicon.begin_write_transaction(update_data_version=False, timeout_seconds=0) as connection,
    ):
        for key, (name, entry_keys) in _find_new_lessons(connection).items():
            connection.execute(insert(received), {"key": key})
            if items := _build_list_items(connection, entry_keys):
                list_id = connection.execute(insert(lists), {"key": key, "name": name}).lastrowid
                connection.execute(insert(list_items).values(list_id=list_id), items)
    lexicon.change_journal.pop_unreported_change()


def _find_new_lessons(connection: Connection) -> dict[str, tuple[str, list[str]]]:
    lessons = read_starter_lessons()
    known_keys = set(connection.scalars(select(received.c.key).where(received.c.key.in_(lessons))))
    return {key: lesson for key, lesson in lessons.items() if key not in known_keys}


def _build_list_items(connection: Connection, entry_keys: list[str]) -> list[dict[str, object]]:
    """Return a row for each entry that still exists. Its forms identify one that was merged."""
    items: dict[int, dict[str, object]] = {}
    for key in entry_keys:
        query = select(*entries.c["id", "gloss", "gloss_key"])
        merged_query = query.join(forms).where(forms.c.key.startswith(f"{key}#", autoescape=True))
        if entry := (
            connection.execute(query.filter_by(key=key)).first()
            or connection.execute(merged_query.order_by(forms.c.key)).first()
        ):
            items[entry.id] = {
                "word": entry.gloss,
                "word_key": entry.gloss_key,
                "entry_id": entry.id,
            }
    return list(items.values())
