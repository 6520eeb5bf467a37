"""Suppression of LiteRT's CPU delegate log on standard error, which has no Python option."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class _StderrRedirect:
    """A reference-counted redirect: threads share descriptor 2 and load networks in parallel."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reference_count = 0
        self._saved_descriptor = -1

    def acquire(self) -> None:
        with self._lock:
            if self._reference_count == 0:
                with Path(os.devnull).open("wb") as null_device:
                    self._saved_descriptor = os.dup(2)
                    os.dup2(null_device.fileno(), 2)
            self._reference_count += 1

    def release(self) -> None:
        with self._lock:
            self._reference_count -= 1
            if self._reference_count == 0:
                os.dup2(self._saved_descriptor, 2)
                os.close(self._saved_descriptor)


_redirect = _StderrRedirect()


@contextmanager
def suppress_native_log() -> Iterator[None]:
    """Redirect descriptor 2 to the null device until the last thread exits this context."""
    if sys.__stderr__ is None:  # a program started without a console
        yield
        return
    _redirect.acquire()
    try:
        yield
    finally:
        _redirect.release()
