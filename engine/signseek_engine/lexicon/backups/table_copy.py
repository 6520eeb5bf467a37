"""Copying of lexicon tables and media between SQLite files.

Table definitions are read from the source file, because a backup also runs before a migration.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.connection import (
    LexiconConnection,
    build_database_uri,
    open_reader,
    open_writer,
)
from signseek_engine.lexicon.schema import (
    MEDIA_TABLES,
    entry_terms,
    entry_text,
    lookup_results,
    lookups,
)
from signseek_engine.lexicon.sqlite_errors import translate_sqlite_errors
from signseek_engine.util.atomic_file import create_temporary_sibling
from signseek_engine.util.mounts import is_on_local_file_system

_TIMEOUT_SECONDS = 60
MEDIA_TABLE_NAMES = [table.name for table in MEDIA_TABLES]
# Cleared lookups must not survive in a backup, and the full-text index can be rebuilt.
_TABLES_COPIED_EMPTY = {
    *MEDIA_TABLE_NAMES,
    lookups.name,
    lookup_results.name,
    entry_text.name,
    entry_terms.name,
}


@contextmanager
def create_temporary_database(
    directory: Path, source_path: Path
) -> Iterator[tuple[sqlite3.Connection, Path]]:
    """Yield a connection to an empty database in `directory`, and the database's path.

    `source_path` is attached as `source`. The file is deleted on exit unless the caller moves it.
    """
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with (
            create_temporary_sibling(directory.absolute() / "new") as path,
            translate_sqlite_errors(source_path),
            closing(connect_sqlite(path)) as connection,
        ):
            attach_database(connection, source_path, "source")
            connection.execute(
                f"PRAGMA main.page_size = {read_source_pragma(connection, 'page_size')}"
            )
            yield connection, path
    except OSError as error:
        raise LexiconError(f"Nothing can be written in {directory}: {error.strerror}.") from error


def connect_sqlite(path: Path, mode: str = "rwc") -> sqlite3.Connection:
    uri = build_database_uri(path, mode)
    connection = sqlite3.connect(uri, uri=True, timeout=_TIMEOUT_SECONDS, isolation_level=None)
    connection.execute("PRAGMA secure_delete = ON")  # deleted rows are overwritten with zeros
    return connection


def connect_reader(path: Path) -> LexiconConnection:
    """Open a lexicon for reading. Unlike `connect_sqlite`, this manages the journal mode."""
    return open_reader(path, "rw", _TIMEOUT_SECONDS, is_local=is_on_local_file_system(path))


def connect_writer(path: Path) -> LexiconConnection:
    return open_writer(path, "rw", _TIMEOUT_SECONDS, is_local=is_on_local_file_system(path))


def attach_database(
    connection: sqlite3.Connection, path: Path, schema_name: str, mode: str = "rw"
) -> None:
    connection.execute(f"ATTACH ? AS {schema_name}", [build_database_uri(path, mode)])


def read_source_pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA source.{name}").fetchone()[0])


def attach_media_database(connection: sqlite3.Connection, media_path: Path) -> None:
    attach_database(connection, media_path, "media", "rwc")
    connection.execute("PRAGMA media.auto_vacuum = FULL")  # applies only to a new file
    for table_name in MEDIA_TABLE_NAMES:
        connection.execute(
            f"CREATE TABLE IF NOT EXISTS media.{table_name} (hash TEXT PRIMARY KEY, data BLOB)"
        )


def copy_new_media(connection: sqlite3.Connection) -> None:
    """Copy only media that an example references: the lexicon may still contain deleted media."""
    for table in MEDIA_TABLE_NAMES:
        missing_hashes_sql = (
            f"SELECT {table[:-1]}_hash FROM source.examples WHERE {table[:-1]}_hash NOT NULL"
            f" EXCEPT SELECT hash FROM media.{table}"
        )
        sql = f"INSERT OR IGNORE INTO media.{table} SELECT * FROM source.{table} WHERE hash = ?"
        for hash_row in connection.execute(missing_hashes_sql).fetchall():
            connection.execute(sql, hash_row)


def drop_tables(connection: sqlite3.Connection) -> None:
    """Drop every table except the media tables, with its indexes and triggers."""
    rows = connection.execute(
        "SELECT name FROM main.sqlite_master WHERE type = 'table'"
        " AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'entry_text_*' ORDER BY rowid DESC"
    )
    for (name,) in rows.fetchall():
        if name not in MEDIA_TABLE_NAMES:
            escaped_name = name.replace('"', '""')
            connection.execute(f'DROP TABLE main."{escaped_name}"')


def copy_tables(connection: sqlite3.Connection) -> None:
    """Copy the schema and rows of `source` to `main`, keeping existing media tables.

    Tables are created and populated before their indexes and triggers.
    """
    schema_objects = connection.execute(
        "SELECT type, name, sql FROM source.sqlite_master"
        " WHERE name NOT GLOB 'sqlite_*' AND name NOT GLOB 'entry_text_*'"
        " AND name NOT IN (SELECT name FROM main.sqlite_master)"
        " ORDER BY type != 'table', rowid"
    )
    for object_type, name, statement in schema_objects.fetchall():
        connection.execute(statement)
        if object_type == "table" and name not in _TABLES_COPIED_EMPTY:
            escaped_name = name.replace('"', '""')
            connection.execute(
                f'INSERT INTO main."{escaped_name}" SELECT * FROM source."{escaped_name}"'
            )
    # Copy the AUTOINCREMENT counters, so that the ID of a deleted row is never reused.
    connection.execute("DELETE FROM main.sqlite_sequence")
    connection.execute("INSERT INTO main.sqlite_sequence SELECT * FROM source.sqlite_sequence")
    for name in ("application_id", "user_version"):
        connection.execute(f"PRAGMA main.{name} = {read_source_pragma(connection, name)}")
