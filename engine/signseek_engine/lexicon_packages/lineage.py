"""The lineage of a package: the exports that it descends from.

Copies of a lexicon file share a sender id. Each export therefore appends a random id to a log in
the lexicon, and the logs of two copies diverge as the histories of two branches do.
"""

import os
import secrets
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import FailFast, Field, TypeAdapter
from sqlalchemy import Connection

from signseek_engine.errors import LexiconError, SignSeekError
from signseek_engine.lexicon.backups.store import list_backups
from signseek_engine.lexicon.backups.table_copy import connect_sqlite
from signseek_engine.lexicon.database import Lexicon, get_property, set_property
from signseek_engine.lexicon.schema import SENDER_PROPERTY
from signseek_engine.util.atomic_file import write_bytes_atomically
from signseek_engine.util.filesystem import get_user_data_directory

LINEAGE_PROPERTY = "lineage"

ExportId = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]


@dataclass(frozen=True)
class Lineage:
    """A log of exports. `export_ids` are in chronological order.

    If the lexicon is known to be a copy, the first `inherited_count` are those of its original.
    """

    export_ids: Annotated[tuple[ExportId, ...], FailFast()] = ()
    inherited_count: Annotated[int, Field(ge=0)] = 0


_LINEAGE_ADAPTER = TypeAdapter(Lineage)


def record_export(lexicon: Lexicon, sender: str) -> Lineage:
    """Append a new export id to the lexicon's lineage, and return the result."""
    export_id = secrets.token_hex(8)
    with lexicon.begin_read_transaction() as connection:
        previous = _read_lineage(connection)
    is_copy = _has_original(lexicon, previous)
    inherited_count = len(previous.export_ids) if is_copy else previous.inherited_count
    lineage = Lineage((*previous.export_ids, export_id), inherited_count)
    serialised = _LINEAGE_ADAPTER.dump_json(lineage).decode()
    # A read-only lexicon can be exported. An unrecorded export is the ancestor of no later one.
    with suppress(SignSeekError, OSError, sqlite3.Error):
        with lexicon.begin_write_transaction(update_data_version=False) as connection:
            set_property(connection, LINEAGE_PROPERTY, serialised)
        location_file = _get_location_file(export_id)
        location_file.parent.mkdir(parents=True, exist_ok=True)
        write_bytes_atomically(location_file, bytes(lexicon.path.resolve()), overwrite=True)
        _update_current_backups(lexicon, {SENDER_PROPERTY: sender, LINEAGE_PROPERTY: serialised})
    return lineage


def _read_lineage(connection: Connection) -> Lineage:
    return _LINEAGE_ADAPTER.validate_json(get_property(connection, LINEAGE_PROPERTY) or "{}")


def _get_location_file(export_id: str) -> Path:
    """Return the file that stores the exporting lexicon's path.

    The path may contain a user name, so it is not stored in the lexicon.
    """
    return get_user_data_directory() / "exports" / export_id


def _has_original(lexicon: Lexicon, lineage: Lineage) -> bool:
    """Return whether another existing file made the last export: a copy, not a move."""
    if not lineage.export_ids:
        return False
    try:
        path = Path(os.fsdecode(_get_location_file(lineage.export_ids[-1]).read_bytes()))
        if path.samefile(lexicon.path):
            return False
        with Lexicon(path).begin_read_transaction() as connection:
            return lineage.export_ids[-1] in _read_lineage(connection).export_ids
    except LexiconError, OSError:
        return False


def _update_current_backups(lexicon: Lexicon, properties: dict[str, str]) -> None:
    """Set `properties` in each backup of the current data version.

    Once restored, such a backup must descend from the export.
    """
    data_version = lexicon.data_version
    for backup in list_backups(lexicon.path):
        if backup.data_version == data_version:
            with closing(connect_sqlite(backup.path, "rw")) as connection:
                statement = "INSERT OR REPLACE INTO properties (name, value) VALUES (?, ?)"
                connection.executemany(statement, properties.items())
