"""Translation of SQLite errors into `LexiconError` with user-facing messages."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import ExceptionContext
from sqlalchemy.exc import DBAPIError

from signseek_engine.errors import DamagedLexiconError, LexiconError

NOT_A_LEXICON_MESSAGE = "is not a SignSeek lexicon. Choose another file."
READ_ONLY_MESSAGE = "cannot be written to. Copy it to a folder of your own, and use the copy."
RESTORE_BACKUP_HINT = "Restore a backup from the window's menu, or with `signseek restore`."
_MESSAGES_BY_ERROR_CODE = {
    sqlite3.SQLITE_NOTADB: NOT_A_LEXICON_MESSAGE,
    sqlite3.SQLITE_CORRUPT: f"is damaged. {RESTORE_BACKUP_HINT}",
    sqlite3.SQLITE_BUSY: "is in use by another program. Try again when that has finished.",
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check that its disk is there and has room.",
    sqlite3.SQLITE_READONLY: READ_ONLY_MESSAGE,
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that its folder exists and is yours to use.",
}


class LexiconBusyError(LexiconError):
    """Another connection held a lock on the lexicon until the timeout."""


_ERROR_TYPES = {
    sqlite3.SQLITE_BUSY: LexiconBusyError,
    sqlite3.SQLITE_CORRUPT: DamagedLexiconError,
    sqlite3.SQLITE_NOTADB: DamagedLexiconError,
}


def record_error_path(path: Path, context: ExceptionContext) -> None:
    """Attach `path` to the exception, because transactions on two files can be nested."""
    vars(context.original_exception)["database_path"] = path


@contextmanager
def translate_sqlite_errors(database_path: Path) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        cause = _find_root_cause(error)
        error_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        failed_path = getattr(cause, "database_path", database_path)
        reason = _MESSAGES_BY_ERROR_CODE.get(error_code, f"cannot be used: {cause}.")
        message = f"The file {failed_path} {reason}"
        raise _ERROR_TYPES.get(error_code, LexiconError)(message) from error


def _find_root_cause(error: BaseException) -> BaseException:
    """Return the earliest of the consecutive database errors that end in `error`.

    On a full disk SQLite rolls the transaction back, so the rollback to a savepoint fails too.
    """
    while isinstance(previous := error.__cause__ or error.__context__, DBAPIError | sqlite3.Error):
        error = previous
    return error
