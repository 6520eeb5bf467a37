"""The association between lexicon files and their backup directories.

A series is a directory of backups that one lexicon file writes to. Copies of a file share its
identity, so a series also records the file's path and inode.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from signseek_engine.errors import LexiconError, SignSeekError
from signseek_engine.lexicon.backups.identity import (
    LexiconState,
    read_lexicon_state,
    write_identity,
)
from signseek_engine.lexicon.backups.table_copy import connect_sqlite, connect_writer
from signseek_engine.lexicon.sqlite_errors import translate_sqlite_errors
from signseek_engine.util.atomic_file import write_bytes_atomically
from signseek_engine.util.filesystem import get_user_data_directory

LOCK_TIMEOUT_SECONDS = 3600  # the first backup of a large lexicon copies gigabytes
_RECORD_FILE_NAME = "series.json"


@dataclass(frozen=True)
class BackupSeries:
    directory: Path
    identity: str
    lexicon_path: Path | None  # None if only the hash of the path is known
    is_identity_stored: bool = False  # whether the lexicon file contains it; not if read-only
    file_id: str = ""
    inherited_names: tuple[str, ...] = ()  # names of the series that are read but not written


@contextmanager
def lock_backups(timeout_seconds: int = LOCK_TIMEOUT_SECONDS) -> Iterator[None]:
    """Lock out other threads and processes. Not reentrant; acquire it before any write lock."""
    root_directory = _get_root_directory()
    try:
        root_directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LexiconError(
            f"Nothing can be written in {root_directory}: {error.strerror}."
        ) from error
    with (
        translate_sqlite_errors(root_directory / "lock"),
        closing(connect_sqlite(root_directory / "lock")) as connection,
    ):
        connection.execute(f"PRAGMA busy_timeout = {timeout_seconds * 1000}")
        connection.execute("PRAGMA journal_mode = OFF")  # so that it works on a full disk
        connection.execute("BEGIN EXCLUSIVE")
        yield


def find_series(lexicon_path: Path) -> list[BackupSeries]:
    """Return every series whose backups can be restored to `lexicon_path`."""
    path = lexicon_path.resolve()
    state = read_lexicon_state(lexicon_path)
    candidates = _read_all_series(path)
    if state is None or state.is_unedited:  # a deleted default lexicon is recreated on start
        owned_series = [series for series in candidates if series.lexicon_path == path]
    elif not (owned_series := _select_owned_series(candidates, path, state)):
        return _select_inherited_series(candidates, state)
    inherited_names = {name for series in owned_series for name in series.inherited_names}
    inherited_series = _select_detached_series(candidates, inherited_names)
    return owned_series + [series for series in inherited_series if series not in owned_series]


def claim_series(
    lexicon_path: Path, state: LexiconState, *, may_write_lexicon: bool = True
) -> BackupSeries:
    """Return the series to write to, creating it and the identity if necessary.

    Requires `lock_backups`. `may_write_lexicon` must be False while the caller holds the lexicon's
    write lock.
    """
    path = lexicon_path.resolve()
    candidates = _read_all_series(path)
    if owned_series := _select_owned_series(candidates, path, state):
        series = owned_series[0]
    else:
        inherited_names = tuple(
            source.directory.name for source in _select_inherited_series(candidates, state)
        )
        identity = state.identity or uuid4().hex
        series = BackupSeries(
            generate_directory_path(path), identity, path, inherited_names=inherited_names
        )
    claimed_series = replace(
        series,
        lexicon_path=path,
        file_id=_get_file_id(path),
        is_identity_stored=bool(state.identity)
        or (may_write_lexicon and _store_identity(path, series.identity)),
    )
    if claimed_series != series:
        write_series_record(claimed_series)
    return claimed_series


def record_legacy_series(lexicon_path: Path) -> None:
    """Link a lexicon that has no identity to its backups, before its data version changes.

    Does not write to the lexicon. Does not wait for a running backup, which creates the same link.
    """
    with suppress(SignSeekError):
        state = read_lexicon_state(lexicon_path)
        if state and not state.is_unedited and find_series(lexicon_path):
            with lock_backups(timeout_seconds=0):
                claim_series(lexicon_path, state, may_write_lexicon=False)


def choose_restored_identity(lexicon_path: Path, backup_directory: Path) -> str:
    """Return the identity that links a restored lexicon to its backups. Requires `lock_backups`."""
    path = lexicon_path.resolve()
    state = read_lexicon_state(lexicon_path)
    linked_series = find_series(path)
    is_linked = any(series.directory == backup_directory for series in linked_series)
    if is_linked and state and state.identity and not state.is_unedited:
        return state.identity
    sources = (
        series
        for series in [*linked_series, *_read_all_series(path)]
        if backup_directory.name in (series.directory.name, *series.inherited_names)
    )
    if (source := next(sources, None)) is None:
        raise LexiconError("That backup has been removed. Choose another backup.")
    for series in _select_owned_series(linked_series, path, state) if state else []:
        write_series_record(replace(series, identity=source.identity, lexicon_path=path))
    return source.identity


def generate_directory_path(lexicon_path: Path) -> Path:
    return _get_root_directory() / f"{lexicon_path.stem[:40]}-{uuid4().hex[:16]}"


def write_series_record(series: BackupSeries) -> None:
    record = {
        "identity": series.identity,
        "lexicon_path": str(series.lexicon_path),
        "is_identity_stored": series.is_identity_stored,
        "file_id": series.file_id,
        "inherited_names": series.inherited_names,
    }
    with suppress(OSError):  # the write below raises the error
        series.directory.mkdir(exist_ok=True)
    write_bytes_atomically(
        series.directory / _RECORD_FILE_NAME, json.dumps(record, indent=2).encode(), overwrite=True
    )


def _get_root_directory() -> Path:
    return get_user_data_directory() / "backups"


def _get_file_id(path: Path) -> str:
    file_stat = path.stat()
    return f"{file_stat.st_dev}:{file_stat.st_ino}" if file_stat.st_ino else ""


def _read_all_series(path: Path) -> list[BackupSeries]:
    """Return all series, most recently written first. `path` is matched against legacy hashes."""
    directories = sorted(
        _get_root_directory().glob("*/"),
        key=lambda directory: max(
            (backup.name for backup in directory.glob("*.backup")), default=""
        ),
        reverse=True,
    )
    return [_read_series(directory, path) for directory in directories]


def _read_series(directory: Path, path: Path) -> BackupSeries:
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((directory / _RECORD_FILE_NAME).read_bytes())
        return BackupSeries(
            directory,
            record["identity"],
            Path(record["lexicon_path"]),
            record["is_identity_stored"],
            record["file_id"],
            tuple(record["inherited_names"]),
        )
    # Version 0.1.0 wrote no record, and ended the directory's name with a hash of the path.
    identity = hashlib.sha256(bytes(Path(directory.name))).hexdigest()[:32]
    is_at_path = directory.name.endswith(f"-{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    return BackupSeries(directory, identity, path if is_at_path else None)


def _has_identity_of(series: BackupSeries, state: LexiconState) -> bool:
    return series.identity == state.identity if state.identity else not series.is_identity_stored


def _select_owned_series(
    candidates: list[BackupSeries], path: Path, state: LexiconState
) -> list[BackupSeries]:
    """Return the series recorded for `path` or, if the file was renamed, for its inode."""
    matching_series = [series for series in candidates if _has_identity_of(series, state)]
    return [series for series in matching_series if series.lexicon_path == path] or [
        # A copy can reuse the inode of an earlier, deleted location, so it also keeps its source.
        _add_inherited_series(series, _select_inherited_series(candidates, state))
        for series in matching_series
        if state.identity
        and series.file_id
        and series.file_id == _get_file_id(path)
        and _is_detached(series)
    ]


def _add_inherited_series(series: BackupSeries, sources: list[BackupSeries]) -> BackupSeries:
    names = {*series.inherited_names, *(source.directory.name for source in sources)}
    return replace(series, inherited_names=tuple(sorted(names - {series.directory.name})))


def _select_inherited_series(
    candidates: list[BackupSeries], state: LexiconState
) -> list[BackupSeries]:
    """Return the series of the file that this one was copied from, if that file is missing.

    A move to another disk is indistinguishable from a copy whose original is on an unmounted disk,
    so the file does not take ownership of these series.
    """
    matching_series = [series for series in candidates if _has_identity_of(series, state)]
    sources = [
        series
        for series in matching_series
        if any(series.directory.glob(f"*+{state.data_version}.*"))
    ]
    for source in sources or (matching_series if state.identity else []):
        if _is_detached(source):
            return _select_detached_series(
                candidates, {source.directory.name, *source.inherited_names}
            )
    return []


def _select_detached_series(candidates: list[BackupSeries], names: set[str]) -> list[BackupSeries]:
    return [
        series for series in candidates if series.directory.name in names and _is_detached(series)
    ]


def _is_detached(series: BackupSeries) -> bool:
    """Return whether the file that wrote `series` is absent. A corrupt file counts as present."""
    if series.lexicon_path is None or not series.lexicon_path.is_file():
        return True
    try:
        state = read_lexicon_state(series.lexicon_path)
    except LexiconError:
        return False
    return state is not None and not _has_identity_of(series, state)


def _store_identity(path: Path, identity: str) -> bool:
    """Write `identity` to the lexicon at `path`. Return False if the file is read-only."""
    with translate_sqlite_errors(path):
        try:
            with closing(connect_writer(path)) as connection:
                write_identity(connection, identity)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
                return False
            raise
    return True
