"""The lexicon identity, an ID that is preserved when the file is moved or copied."""

from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from signseek_engine.errors import DamagedLexiconError
from signseek_engine.lexicon.backups.table_copy import connect_reader
from signseek_engine.lexicon.schema import APPLICATION_ID, INITIAL_DATA_VERSION
from signseek_engine.lexicon.sqlite_errors import translate_sqlite_errors

IDENTITY_PROPERTY = "identity"


@dataclass(frozen=True)
class LexiconState:
    """The values that determine a lexicon's backup series, and whether a backup is due."""

    identity: str | None  # None in version 0.1.0, and in a copy of the built-in lexicon
    data_version: int
    last_example_id: int  # a download adds examples without changing `data_version`
    is_empty: bool

    @property
    def is_unedited(self) -> bool:
        """Whether the lexicon is an unmodified copy of the built-in lexicon."""
        return self.data_version == INITIAL_DATA_VERSION and self.last_example_id == 0


def read_lexicon_state(path: Path) -> LexiconState | None:
    """Return None if `path` is missing, too corrupt to read, or not a lexicon or backup."""
    if not path.is_file():
        return None
    with (
        suppress(DamagedLexiconError),
        translate_sqlite_errors(path),
        closing(connect_reader(path)) as connection,
    ):
        connection.execute("BEGIN")
        if connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID:
            row = connection.execute(
                "SELECT (SELECT value FROM properties WHERE name = ?), user_version,"
                " ifnull((SELECT seq FROM sqlite_sequence WHERE name = 'examples'), 0),"
                " NOT EXISTS (SELECT 1 FROM entries) AND NOT EXISTS (SELECT 1 FROM lists)"
                " FROM pragma_user_version",
                [IDENTITY_PROPERTY],
            ).fetchone()
            return LexiconState(row[0], row[1], row[2], is_empty=bool(row[3]))
    return None


def write_identity(connection: Connection, identity: str) -> None:
    connection.execute(
        "INSERT OR REPLACE INTO main.properties (name, value) VALUES (?, ?)",
        [IDENTITY_PROPERTY, identity],
    )
