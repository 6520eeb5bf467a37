"""Removal of deleted data from a lexicon's backups."""

import shutil
from dataclasses import replace

from signseek_engine.errors import DamagedLexiconError, LexiconError
from signseek_engine.lexicon.backups.series import (
    claim_series,
    find_series,
    generate_directory_path,
    lock_backups,
    write_series_record,
)
from signseek_engine.lexicon.backups.store import require_state, write_backup
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.media import erase_deleted_data
from signseek_engine.lexicon.sqlite_errors import RESTORE_BACKUP_HINT
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken

PURGE_WARNING = (
    "This replaces all backups of this lexicon with one of its current state. "
    "Deleted videos, entries and notes can then no longer be restored."
)
PURGE_RESULT = "The backups now hold only what is in the lexicon."


def purge_backups(lexicon: Lexicon, cancellation_token: CancellationToken = NULL_TOKEN) -> None:
    """Replace all backups with one new backup. `cancellation_token` can cancel until it is written.

    The backup is written to a new directory, because rows deleted from an SQLite file can remain in
    its pages.

    Raises:
        DamagedLexiconError: If the lexicon is corrupt, because its backups are then needed.
    """
    path = lexicon.path
    if find_integrity_errors(lexicon, cancellation_token):
        raise DamagedLexiconError(
            f"{path} is damaged, so its backups were kept. {RESTORE_BACKUP_HINT}"
        )
    erase_deleted_data(lexicon)  # receipts may still describe deleted records
    with lock_backups():
        if not (old_directories := {series.directory for series in find_series(path)}):
            return
        series = claim_series(path, require_state(path))
        new_directory = generate_directory_path(path)
        try:
            write_backup(path, new_directory)
            cancellation_token.report_progress(1, 1)
            write_series_record(replace(series, directory=new_directory))
        except BaseException:
            shutil.rmtree(new_directory, ignore_errors=True)
            raise
        for directory in old_directories | {series.directory}:
            try:
                # Delete the series record last, so that a retry finds a partly deleted series.
                for child_path in sorted(
                    directory.iterdir(), key=lambda child: child.suffix == ".json"
                ):
                    if child_path.is_dir():
                        shutil.rmtree(child_path)
                    else:
                        child_path.unlink()
                directory.rmdir()
            except OSError as error:
                raise LexiconError(
                    f"{error.filename} cannot be deleted: {error.strerror}. Close any program "
                    "that has it open, and try again."
                ) from error
