"""Maintenance of the FTS5 index of entries during a write of many rows."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def defer_text_indexing(connection: sqlite3.Connection) -> Iterator[None]:
    """Drop the index's triggers, and afterwards restore them and rebuild the whole index.

    FTS5 otherwise writes a segment for each statement. Requires an open transaction, which must be
    rolled back after an exception.
    """
    triggers = connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
    trigger_statements = dict(triggers.fetchall())
    for name in trigger_statements:
        escaped_name = name.replace('"', '""')
        connection.execute(f'DROP TRIGGER "{escaped_name}"')
    yield
    for statement in trigger_statements.values():
        connection.execute(statement)
    connection.execute("INSERT INTO entry_text (entry_text) VALUES ('rebuild')")
