"""Erasure of residual deleted data from a lexicon file.

`secure_delete` zeroes a deleted row, but not its terms in the FTS5 index, nor the stale copies that
B-tree rebalancing leaves in the unused space of a page.
"""

import sqlite3

from signseek_engine.lexicon import schema
from signseek_engine.lexicon.text_index import defer_text_indexing

# The data version at which the text tables were last rewritten.
ERASED_DATA_VERSION_PROPERTY = "erased_edition"
# Absent until the first VACUUM, and again after media are deleted.
VACUUMED_PROPERTY = "vacuumed"

_BINARY_TABLES = {*schema.MEDIA_TABLES, schema.models, schema.sketches}


def rewrite_text_tables(connection: sqlite3.Connection, data_version: int) -> None:
    """Copy each text table to zeroed pages, at a cost that is independent of the videos' size.

    Requires an open transaction, with `foreign_keys` off and `secure_delete` on.
    """
    # Without triggers, DELETE truncates the table and zeroes all of its pages.
    with defer_text_indexing(connection):
        for table in schema.metadata.tables.values():
            if table not in _BINARY_TABLES:
                connection.execute(f"CREATE TEMP TABLE live_rows AS SELECT * FROM {table.name}")
                connection.execute(f"DELETE FROM {table.name}")
                connection.execute(f"INSERT INTO {table.name} SELECT * FROM live_rows")
                connection.execute("DROP TABLE live_rows")
    _set_property(connection, ERASED_DATA_VERSION_PROPERTY, str(data_version))


def vacuum_file(connection: sqlite3.Connection) -> None:
    """Rewrite the whole file. Requires a connection without an open transaction."""
    [data_version] = connection.execute("PRAGMA data_version").fetchone()
    connection.execute("VACUUM")
    connection.execute("BEGIN IMMEDIATE")
    # Another connection may have deleted media after the VACUUM.
    if connection.execute("PRAGMA data_version").fetchone()[0] == data_version:
        _set_property(connection, VACUUMED_PROPERTY, "yes")
    connection.execute("COMMIT")


def _set_property(connection: sqlite3.Connection, name: str, value: str) -> None:
    connection.execute("INSERT OR REPLACE INTO properties VALUES (?, ?)", (name, value))
