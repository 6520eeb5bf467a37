"""Backup storage and retention, in the user data directory.

A backup is a copy of every table except videos and tracks. Those rows are immutable, so all backups
of a series share one media file.
"""

from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from signseek_engine.errors import DamagedLexiconError
from signseek_engine.lexicon.backups.identity import LexiconState, read_lexicon_state
from signseek_engine.lexicon.backups.series import claim_series, find_series, lock_backups
from signseek_engine.lexicon.backups.table_copy import (
    MEDIA_TABLE_NAMES,
    attach_database,
    attach_media_database,
    connect_reader,
    connect_sqlite,
    copy_new_media,
    copy_tables,
    create_temporary_database,
    read_source_pragma,
)
from signseek_engine.lexicon.sqlite_errors import RESTORE_BACKUP_HINT, translate_sqlite_errors

MAX_RECENT_BACKUPS = 8
MAX_DAILY_BACKUPS = 10  # also keep the first backup of this many days that have backups

TIMESTAMP_FORMAT = "%Y-%m-%d_%H-%M-%S.%f"
MEDIA_FILE_NAME = "media"


@dataclass(frozen=True, order=True)
class Backup:
    created_at: datetime
    data_version: int
    path: Path


def list_backups(lexicon_path: Path) -> list[Backup]:
    """Return the backups of every series of `lexicon_path`, newest first."""
    backups = [
        backup
        for series in find_series(lexicon_path)
        for backup in _list_directory_backups(series.directory)
    ]
    return sorted(backups, reverse=True)


def create_backup(lexicon_path: Path) -> None:
    """Back up the lexicon, unless it is empty, unedited or unchanged since its last backup."""
    if _has_user_data(require_state(lexicon_path)):
        with lock_backups():
            if directory := update_series(lexicon_path):
                apply_retention(directory)


def update_series(lexicon_path: Path, *, may_write_lexicon: bool = True) -> Path | None:
    """Write a backup if one is due, and return the series directory. Requires `lock_backups`."""
    if not _has_user_data(state := require_state(lexicon_path)):
        return None
    directory = claim_series(lexicon_path, state, may_write_lexicon=may_write_lexicon).directory
    if not _is_backed_up(state, directory):
        write_backup(lexicon_path, directory)
    return directory


def require_state(lexicon_path: Path) -> LexiconState:
    if (state := read_lexicon_state(lexicon_path)) is None:
        raise DamagedLexiconError(
            f"The file {lexicon_path} is missing or damaged. {RESTORE_BACKUP_HINT}"
        )
    return state


def write_backup(lexicon_path: Path, directory: Path) -> None:
    with create_temporary_database(directory, lexicon_path) as (connection, temporary_path):
        attach_media_database(connection, directory / MEDIA_FILE_NAME)
        copy_new_media(connection)  # outside the transaction, so that edits are not blocked
        connection.execute("BEGIN")
        copy_tables(connection)
        copy_new_media(connection)
        data_version = read_source_pragma(connection, "user_version")
        file_name = f"{datetime.now(UTC):{TIMESTAMP_FORMAT}}+{data_version}.backup"
        connection.execute("COMMIT")
        connection.close()
        temporary_path.replace(directory / file_name)
    # Exit WAL mode, in case `connection` prevented a writer from doing so.
    with translate_sqlite_errors(lexicon_path):
        connect_reader(lexicon_path).close()


def apply_retention(directory: Path) -> None:
    """Delete expired backups and the media that only they reference. Requires `lock_backups`."""
    backups = _list_directory_backups(directory)
    first_backup_by_date = {backup.created_at.date(): backup for backup in backups}
    retained_backups = {
        *backups[:MAX_RECENT_BACKUPS],
        *list(first_backup_by_date.values())[:MAX_DAILY_BACKUPS],
    }
    if len(retained_backups) == len(backups):
        return
    for backup in set(backups) - retained_backups:
        backup.path.unlink(missing_ok=True)
    media_path = directory / MEDIA_FILE_NAME
    with translate_sqlite_errors(media_path), closing(connect_sqlite(media_path)) as connection:
        connection.execute("CREATE TEMP TABLE used (hash TEXT PRIMARY KEY)")
        for backup in retained_backups:
            attach_database(connection, backup.path, "source")
            for table_name in MEDIA_TABLE_NAMES:
                connection.execute(
                    f"INSERT OR IGNORE INTO used SELECT {table_name[:-1]}_hash FROM source.examples"
                    f" WHERE {table_name[:-1]}_hash NOT NULL"
                )
            connection.execute("DETACH source")
        for table_name in MEDIA_TABLE_NAMES:
            connection.execute(f"DELETE FROM {table_name} WHERE hash NOT IN used")


def _has_user_data(state: LexiconState) -> bool:
    return not (state.is_empty or state.is_unedited)


def _is_backed_up(state: LexiconState, directory: Path) -> bool:
    backups = _list_directory_backups(directory)
    latest_state = read_lexicon_state(backups[0].path) if backups else None
    return (
        latest_state is not None
        and latest_state.data_version == state.data_version
        and latest_state.last_example_id == state.last_example_id
    )


def _list_directory_backups(directory: Path) -> list[Backup]:
    """Return the backups in `directory`, newest first."""
    backups = []
    for path in directory.glob("*.backup"):
        with suppress(ValueError):  # the file name is not that of a backup
            timestamp, data_version = path.stem.split("+")
            created_at = (
                datetime.strptime(timestamp, TIMESTAMP_FORMAT).replace(tzinfo=UTC).astimezone()
            )
            backups.append(Backup(created_at, int(data_version), path))
    return sorted(backups, reverse=True)
