"""SQLite connections to a lexicon file, and management of its journal mode.

A writer enables WAL mode, so that it does not block readers. The last connection to close restores
the rollback journal, so a closed lexicon is one file that opens on read-only media and on a network
share. Where WAL is unsafe, a writer buffers its changes in memory until it commits.
"""

import os
import random
import shutil
import sqlite3
import threading
import time
from contextlib import closing, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

_PAGE_BYTES = 16384  # a model is 3 KB, and would waste a third of SQLite's default page
_RETRY_INTERVAL_MS = 20
_CHECKPOINT_TIMEOUT_MS = 200
# Without WAL, a transaction that modifies more than this locks readers out until it commits.
_MAX_BUFFERED_BYTES = 512 * 2**20
_WRITER_CACHE_BYTES = 8 * 2**20  # holds the key indexes, which inserts modify in random order
# Free space for the WAL index, the page cache and the journal of a mode change.
_WAL_RESERVE_BYTES = 16 * 2**20

# Two connections that close at the same time each block the other's mode change. Threads are
# serialized by a lock, and processes retry after a random delay.
_CLOSE_RETRY_COUNT = 3
_close_lock = threading.RLock()


def build_database_uri(path: PurePath, mode: str) -> str:
    """Return the SQLite URI of `path`. `mode` is "ro", "rw" or "rwc".

    The authority is always empty. `Path.as_uri` puts the server of a UNC path there, which SQLite
    rejects.
    """
    absolute_path = (path.absolute() if isinstance(path, Path) else path).as_posix()
    separator = "" if absolute_path.startswith("/") else "/"  # precedes a drive letter
    return f"file://{separator}{quote(os.fsencode(absolute_path), safe='/:')}?mode={mode}"


class LexiconConnection(sqlite3.Connection):
    """A connection that leaves WAL mode on `close`, if no other connection has the file open."""

    def __init__(self, path: Path, uri: str, timeout_seconds: float) -> None:
        # With the default isolation_level, DDL statements would run outside the transaction.
        super().__init__(uri, uri=True, timeout=timeout_seconds, isolation_level=None)
        self.path = path
        self.is_writer = False
        self.execute(f"PRAGMA page_size = {_PAGE_BYTES}")  # applies only to a new file
        self.execute("PRAGMA foreign_keys = ON")

    def close(self) -> None:
        uses_wal = False
        is_blocked = True
        with suppress(sqlite3.Error):  # the next connection to close repeats this
            self.rollback()
            self.execute("PRAGMA busy_timeout = 0")
            if uses_wal := _get_journal_mode(self) == "wal":
                # SQLite's own checkpoint on close holds a lock that excludes readers.
                self.execute(f"PRAGMA busy_timeout = {_CHECKPOINT_TIMEOUT_MS * self.is_writer}")
                is_blocked = self.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        if not uses_wal:
            super().close()
            return
        with _close_lock:
            super().close()
            is_busy = not _try_disable_wal(self.path)
        # A connection that blocked the checkpoint closes later, and changes the mode then.
        for _ in range(0 if is_blocked else _CLOSE_RETRY_COUNT):
            if is_busy:
                time.sleep(random.uniform(0, _RETRY_INTERVAL_MS / 1000))
                with _close_lock:
                    is_busy = not _try_disable_wal(self.path)

    def check_checkpoint_space(self) -> None:
        """Raise SQLITE_FULL if the open transaction fits in the WAL but not in the main file.

        Its commit would succeed, and the main file would be incomplete without the WAL.
        """
        if _get_journal_mode(self) != "wal":
            return
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        growth_bytes = self.execute(query).fetchone()[0] - self.path.stat().st_size
        if growth_bytes > 0 and growth_bytes + _WAL_RESERVE_BYTES // 2 > _get_free_bytes(self.path):
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error


def open_reader(
    path: Path, mode: str, timeout_seconds: float, *, is_local: bool
) -> LexiconConnection:
    uri = build_database_uri(path, mode)
    connection = LexiconConnection(path, uri, timeout_seconds)
    try:
        if not is_local:  # if the file is in WAL mode, this avoids the shared-memory index
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        connection.close()
        if not _is_read_only_wal_copy(path, error):
            raise
        return LexiconConnection(path, f"{uri}&immutable=1", timeout_seconds)
    return connection


def open_writer(
    path: Path, mode: str, timeout_seconds: float, *, is_local: bool
) -> LexiconConnection:
    if not is_local:
        open_reader(path, mode, timeout_seconds, is_local=False).close()  # leaves WAL mode
    connection = LexiconConnection(path, build_database_uri(path, mode), timeout_seconds)
    try:
        connection.is_writer = True
        connection.execute("PRAGMA secure_delete = ON")
        if is_local and _get_free_bytes(path) > _WAL_RESERVE_BYTES:
            _enable_wal(connection, timeout_seconds)
            connection.execute(f"PRAGMA cache_size = -{_WRITER_CACHE_BYTES // 1024}")
        else:
            connection.execute(f"PRAGMA cache_size = -{_MAX_BUFFERED_BYTES // 1024}")
    except BaseException:
        connection.close()
        raise
    return connection


def is_file_writable(path: Path) -> bool:
    """Return whether SQLite can write `path`, and create a journal in its directory."""
    resolved_path = path.resolve()
    return os.access(resolved_path, os.W_OK) and os.access(resolved_path.parent, os.W_OK)


def is_busy_error(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def _enable_wal(connection: sqlite3.Connection, timeout_seconds: float) -> None:
    """Wait for the lock in short intervals, as SQLite's busy handler blocks new readers."""
    deadline = time.monotonic() + timeout_seconds
    connection.execute(f"PRAGMA busy_timeout = {_RETRY_INTERVAL_MS}")
    while True:
        try:
            if connection.execute("PRAGMA journal_mode = WAL").fetchone()[0] != "wal":
                break
            # Until this read opens the WAL, another connection can revert the mode.
            connection.execute("PRAGMA schema_version")
            if _get_journal_mode(connection) == "wal":
                break
        except sqlite3.OperationalError as error:
            if not is_busy_error(error) or time.monotonic() >= deadline:
                raise
        time.sleep(_RETRY_INTERVAL_MS / 1000)
    connection.execute(f"PRAGMA busy_timeout = {round(timeout_seconds * 1000)}")


def _try_disable_wal(path: Path) -> bool:
    """Return False if another connection has the file open, so that a retry may succeed."""
    try:
        uri = build_database_uri(path, "rw")
        with closing(sqlite3.connect(uri, uri=True, timeout=0)) as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            if _get_journal_mode(connection) == "wal":
                connection.execute("PRAGMA journal_mode = DELETE")
                # Exclusive mode ignores the index that a killed process left.
                Path(f"{path.resolve()}-shm").unlink(missing_ok=True)
    except (sqlite3.Error, OSError) as error:
        return not is_busy_error(error)
    return True


def _is_read_only_wal_copy(path: Path, error: sqlite3.Error) -> bool:
    """Return whether `error` is that of a file copied in WAL mode to a read-only location."""
    error_codes = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR)
    resolved_path = path.resolve()
    return (
        error.sqlite_errorcode & 0xFF in error_codes
        and not is_file_writable(path)
        and not any(Path(f"{resolved_path}{suffix}").exists() for suffix in ("-wal", "-journal"))
    )


def _get_journal_mode(connection: sqlite3.Connection) -> str:
    return str(connection.execute("PRAGMA journal_mode").fetchone()[0])


def _get_free_bytes(path: Path) -> int:
    return shutil.disk_usage(path.resolve().parent).free
