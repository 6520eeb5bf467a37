"""The log of unexpected exceptions, and the message that reports one to the user."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from signseek_engine.errors import SignSeekError
from signseek_engine.util.atomic_file import write_bytes_atomically
from signseek_engine.util.filesystem import get_user_data_directory

UNEXPECTED_ERROR_MESSAGE = (
    "Something went wrong inside SignSeek. Try again, and report it if it goes on."
)
MAX_LOG_BYTES = 200_000  # about the 100 most recent errors
# The messages of other exception types may contain pixel data or a gloss.
_ERRORS_WITHOUT_USER_DATA = (ImportError, AttributeError, NameError)


def get_error_log_path() -> Path:
    return get_user_data_directory() / "errors.log"


def log_unexpected_error(error: BaseException) -> str:
    """Log the traceback of `error` without user data, and return the message to display."""
    from importlib.metadata import version  # slow to import

    heading = f"{datetime.now():%Y-%m-%d %H:%M:%S} SignSeek {version('signseek')} {sys.platform}"
    log_entry = "".join([heading, "\n", *_format_redacted_traceback(error), "\n"]).encode(
        errors="backslashreplace"
    )
    with suppress(OSError, SignSeekError):
        path = get_error_log_path()
        path.parent.mkdir(parents=True, exist_ok=True)
        existing_log = path.read_bytes() if path.exists() else b""
        write_bytes_atomically(path, (existing_log + log_entry)[-MAX_LOG_BYTES:], overwrite=True)
        return f"{UNEXPECTED_ERROR_MESSAGE} The details are in {path}, which holds no video."
    return UNEXPECTED_ERROR_MESSAGE


def _format_redacted_traceback(error: BaseException | None) -> Iterator[str]:
    visited_ids = set()
    while error is not None and id(error) not in visited_ids:
        visited_ids.add(id(error))
        yield type(error).__qualname__ + (
            f": {error}\n" if isinstance(error, _ERRORS_WITHOUT_USER_DATA) else "\n"
        )
        yield from traceback.format_tb(error.__traceback__)
        error = error.__cause__ or error.__context__
