"""Restoration of a lexicon from a backup."""

import secrets
import shutil
import sqlite3
import sys
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from pathlib import Path

from signseek_engine.errors import DamagedLexiconError, LexiconError
from signseek_engine.lexicon.backups.identity import write_identity
from signseek_engine.lexicon.backups.series import (
    choose_restored_identity,
    claim_series,
    lock_backups,
)
from signseek_engine.lexicon.backups.store import (
    MEDIA_FILE_NAME,
    TIMESTAMP_FORMAT,
    Backup,
    apply_retention,
    require_state,
    update_series,
)
from signseek_engine.lexicon.backups.table_copy import (
    MEDIA_TABLE_NAMES,
    attach_database,
    attach_media_database,
    connect_sqlite,
    connect_writer,
    copy_tables,
    drop_tables,
    read_source_pragma,
)
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.erasure import VACUUMED_PROPERTY
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.media import delete_unreferenced_media
from signseek_engine.lexicon.sqlite_errors import translate_sqlite_errors
from signseek_engine.util.atomic_file import create_temporary_sibling


def restore_backup(lexicon_path: Path, backup: Backup) -> None:
    """Replace the contents of `lexicon_path` with those of `backup`.

    The current file is backed up first or, if it is corrupt, renamed in its directory.
    """
    path = lexicon_path.resolve()
    is_intact = path.exists() and _is_lexicon_intact(path)
    with lock_backups():
        if not backup.path.is_file():
            raise LexiconError(f"The backup {backup.path} was removed. Choose another backup.")
        if is_intact:
            _restore_in_place(path, backup)
        else:
            _restore_to_new_file(path, backup)
        # Retention runs after the restore, because it may delete `backup`.
        apply_retention(claim_series(path, require_state(path)).directory)
    # The restore is already committed, and the window repeats this cleanup on close.
    with suppress(LexiconError):
        delete_unreferenced_media(Lexicon(path))


def _restore_in_place(path: Path, backup: Backup) -> None:
    """Back up and restore under one write lock, so that no edit commits between the two."""
    update_series(path)  # stores the identity and copies the media without blocking edits
    with translate_sqlite_errors(path), closing(connect_writer(path)) as connection:
        connection.execute("PRAGMA foreign_keys = OFF")  # checked once, at the end
        connection.execute("BEGIN IMMEDIATE")
        update_series(path, may_write_lexicon=False)
        identity = choose_restored_identity(path, backup.path.parent)
        drop_tables(connection)
        _copy_backup(connection, backup, identity)
        if connection.execute("PRAGMA main.foreign_key_check").fetchone():
            raise LexiconError(f"The backup {backup.path} is incomplete. Choose another backup.")
        # The property described the file from which the backup was made.
        connection.execute("DELETE FROM main.properties WHERE name = ?", [VACUUMED_PROPERTY])
        connection.check_checkpoint_space()
        connection.execute("COMMIT")


def _restore_to_new_file(path: Path, backup: Backup) -> None:
    identity = choose_restored_identity(path, backup.path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with create_temporary_sibling(path) as temporary_path:
            with (
                translate_sqlite_errors(path),
                closing(connect_sqlite(temporary_path)) as connection,
            ):
                attach_database(connection, backup.path, "source")
                connection.execute(
                    f"PRAGMA main.page_size = {read_source_pragma(connection, 'page_size')}"
                )
                connection.execute("DETACH source")
                connection.execute("BEGIN")
                _copy_backup(connection, backup, identity)
                connection.execute("COMMIT")
            if path.exists():
                shutil.copymode(path, temporary_path)
            _swap_files(path, temporary_path)
    except OSError as error:
        raise LexiconError(
            f"{path} cannot be replaced: {error.strerror}. Check that its folder is writable, "
            "and that no other program has the file open."
        ) from error


def _copy_backup(connection: sqlite3.Connection, backup: Backup, identity: str) -> None:
    with translate_sqlite_errors(backup.path):
        attach_database(connection, backup.path, "source")
        attach_media_database(connection, backup.path.with_name(MEDIA_FILE_NAME))
    copy_tables(connection)
    for table in MEDIA_TABLE_NAMES:
        missing_sql = (
            f"SELECT {table[:-1]}_hash FROM main.examples EXCEPT SELECT hash FROM main.{table}"
        )
        connection.execute(
            f"INSERT INTO main.{table} SELECT * FROM media.{table} WHERE hash IN ({missing_sql})"
        )
    connection.execute("INSERT INTO main.entry_text (entry_text) VALUES ('rebuild')")
    write_identity(connection, identity)
    # The backup's data version may equal the current one, which would leave search caches stale.
    connection.execute(f"PRAGMA main.user_version = {secrets.randbits(31)}")


def _swap_files(path: Path, restored_path: Path) -> None:
    """Rename the corrupt file at `path`, and move `restored_path` to `path`.

    The journal or WAL is renamed too, because it must not be applied to the restored file.
    """
    damaged_path = f"{path}.damaged-{datetime.now():{TIMESTAMP_FORMAT}}"
    with ExitStack() as write_lock:
        if path.exists():
            # A file too corrupt to lock cannot be written by another connection either.
            with suppress(DamagedLexiconError), translate_sqlite_errors(path):
                connection = write_lock.enter_context(closing(connect_sqlite(path, "rw")))
                connection.execute("BEGIN IMMEDIATE")
            if sys.platform == "win32":  # Windows cannot rename an open file
                write_lock.close()
            path.replace(damaged_path)
        for suffix in ("-journal", "-wal"):
            if (log_path := Path(f"{path}{suffix}")).exists() and log_path.stat().st_size:
                log_path.replace(f"{damaged_path}{suffix}")
            log_path.unlink(missing_ok=True)
        Path(f"{path}-shm").unlink(missing_ok=True)
        restored_path.replace(path)


def _is_lexicon_intact(lexicon_path: Path) -> bool:
    try:
        return not find_integrity_errors(Lexicon(lexicon_path))
    except DamagedLexiconError:
        return False
