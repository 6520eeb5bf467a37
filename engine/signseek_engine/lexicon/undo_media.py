"""Private copies of the videos and tracks that an `UndoStack` may have to restore.

Any window or process can therefore delete unreferenced media from the lexicon at any time.
"""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Table, exists, select

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.media import read_media, store_media

MediaKey = tuple[Table, str]  # the media table and the content hash


class UndoMediaCache:
    """A temporary media database, deleted even if the process is killed. Not thread-safe."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)  # an anonymous temporary file
        self._database.execute("CREATE TABLE media (hash TEXT PRIMARY KEY, data BLOB)")
        self.close = weakref.finalize(self, self._database.close)

    def save_media(self, connection: Connection, keys: Iterable[MediaKey]) -> None:
        with _translate_errors(), self._database:
            for table, content_hash in keys:
                query = "SELECT 1 FROM media WHERE hash = ?"
                if not self._database.execute(query, (content_hash,)).fetchone():
                    row = content_hash, read_media(connection, table, content_hash)
                    self._database.execute("INSERT INTO media VALUES (?, ?)", row)

    def restore_media(self, connection: Connection, keys: Iterable[MediaKey]) -> None:
        """Insert each item of `keys` that the lexicon no longer has."""
        for table, content_hash in keys:
            if not connection.scalar(select(exists().where(table.c.hash == content_hash))):
                with _translate_errors():
                    query = "SELECT data FROM media WHERE hash = ?"
                    [data] = self._database.execute(query, (content_hash,)).fetchone()
                store_media(connection, table, data)


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise LexiconError(
            f"The temporary file that holds deleted videos for undo cannot be used: {error}. "
            "Free some space on the system disk and try again."
        ) from error
