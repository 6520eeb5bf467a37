"""The lexicon file: connections, transactions and schema revision."""

import secrets
import sqlite3
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic_core import from_json
from sqlalchemy import Connection, Engine, NullPool, create_engine, event, select, text
from sqlalchemy.dialects.sqlite import insert

from signseek_engine.errors import DamagedLexiconError, LexiconError
from signseek_engine.lexicon.backups.store import create_backup
from signseek_engine.lexicon.changes import ChangeJournal, create_change_triggers, read_change_scope
from signseek_engine.lexicon.connection import (
    LexiconConnection,
    is_file_writable,
    open_reader,
    open_writer,
)
from signseek_engine.lexicon.driver_sql import serialise_json
from signseek_engine.lexicon.schema import APPLICATION_ID, SCHEMA_REVISION, properties
from signseek_engine.lexicon.sqlite_errors import (
    NOT_A_LEXICON_MESSAGE,
    READ_ONLY_MESSAGE,
    record_error_path,
    translate_sqlite_errors,
)
from signseek_engine.util.mounts import is_on_local_file_system
from signseek_resources import BUILT_IN_LEXICON_PATH

LANGUAGE_PROPERTY = "language"
ASL_LANGUAGE = "ASL"

_BUSY_TIMEOUT_SECONDS = 10
_READ_TIMEOUT_SECONDS = 120  # without WAL, a reader waits while a large transaction commits

Transaction = Connection  # opaque to the app, which only passes it to edit functions
# Opens one transaction: `Lexicon.begin_write_transaction`, or an undoable transaction.
WriteTransactionFactory = Callable[[], AbstractContextManager[Connection]]


class Lexicon:
    """A lexicon file. It holds no connection between calls: thread-safe, and needs no closing."""

    def __init__(self, path: Path, *, create: bool = False, back_up: bool = True) -> None:
        """Open `path` and migrate its schema. A read-only file is migrated in a temporary copy.

        Args:
            create: Whether a missing file is created empty.
            back_up: Whether a backup precedes a migration.
        """
        if not create and not path.is_file():
            raise LexiconError(f"The lexicon {path} does not exist. Check its name and folder.")
        self.path = path
        self.has_pre_migration_backup = False
        self._is_built_in = path.resolve() == BUILT_IN_LEXICON_PATH.resolve()
        self._mode = "ro" if self._is_built_in else "rwc" if create else "rw"
        self._absolute_path = path.absolute()
        self._copy_directory: TemporaryDirectory[str] | None = None
        self._is_local = is_on_local_file_system(path)
        self._read_engine = self._create_engine(self._open_reader)
        self._write_engines: dict[float | None, Engine] = {}  # by timeout_seconds
        with self.begin_read_transaction() as connection:
            revision = self._read_schema_revision(connection, allow_empty=create)
            self.change_journal = ChangeJournal(_read_data_version(connection))
        if revision not in (None, SCHEMA_REVISION) and not is_file_writable(path):
            self._read_from_migrated_copy()
        elif revision != SCHEMA_REVISION:
            if revision and back_up:
                create_backup(path)
                self.has_pre_migration_backup = True
            self._migrate_schema()

    @property
    def data_version(self) -> int:
        """A value that changes on every edit, by any process."""
        with self.begin_read_transaction() as connection:
            return _read_data_version(connection)

    @property
    def language(self) -> str:
        with self.begin_read_transaction() as connection:
            return get_property(connection, LANGUAGE_PROPERTY) or ""

    @property
    def is_asl(self) -> bool:
        names = ASL_LANGUAGE.casefold(), "american sign language"
        return self.language.strip().casefold() in names

    def open_writable_copy(self) -> Lexicon | None:
        """Return None for a writable file. Otherwise, read from a copy and return that copy."""
        if is_file_writable(self.path):
            return None
        if not self._copy_directory:
            self._read_from_migrated_copy()
        return Lexicon(self._absolute_path, back_up=False)

    @contextmanager
    def begin_read_transaction(self) -> Iterator[Connection]:
        with translate_sqlite_errors(self.path), self._read_engine.begin() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def begin_write_transaction(
        self, *, update_data_version: bool = True, timeout_seconds: float | None = None
    ) -> Iterator[Connection]:
        """Yield a connection in a write transaction, which is rolled back on an exception.

        What the transaction modified is recorded in `change_journal`.

        Args:
            update_data_version: If False, the write triggers no reload and no backup.
            timeout_seconds: Overrides the default timeout for acquiring the write lock.
        """
        with self._begin_untracked_transaction(timeout_seconds) as connection:
            old_version = new_version = _read_data_version(connection)
            create_change_triggers(connection)
            yield connection
            if update_data_version and connection.scalar(text("SELECT total_changes()")):
                new_version = _update_data_version(connection)
            scope = read_change_scope(connection)
            self.change_journal.record_transition(old_version, new_version, scope)
        self.change_journal.record_commit(scope.change)

    @contextmanager
    def open_raw_writer(self) -> Iterator[LexiconConnection]:
        """Yield a write connection in autocommit mode, for VACUUM and connection-level PRAGMAs."""
        with translate_sqlite_errors(self.path), closing(self._open_writer(None)) as connection:
            yield connection

    @contextmanager
    def _begin_untracked_transaction(self, timeout_seconds: float | None) -> Iterator[Connection]:
        if timeout_seconds not in self._write_engines:
            creator = partial(self._open_writer, timeout_seconds)
            self._write_engines[timeout_seconds] = self._create_engine(creator)
        with (
            translate_sqlite_errors(self.path),
            self._write_engines[timeout_seconds].begin() as connection,
        ):
            # Otherwise, the statement journal of each inserted row is written to a temporary file.
            connection.exec_driver_sql("PRAGMA temp_store = MEMORY")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.connection.check_checkpoint_space()

    def _create_engine(self, creator: Callable[[], LexiconConnection]) -> Engine:
        engine = create_engine(
            "sqlite://",
            creator=creator,
            poolclass=NullPool,
            json_serializer=serialise_json,
            json_deserializer=from_json,  # several times as fast as `json.loads` on short values
        )
        event.listen(engine, "handle_error", partial(record_error_path, self.path))
        return engine

    def _open_reader(self) -> LexiconConnection:
        return open_reader(
            self._absolute_path, self._mode, _READ_TIMEOUT_SECONDS, is_local=self._is_local
        )

    def _open_writer(self, timeout_seconds: float | None) -> LexiconConnection:
        if self._is_built_in:
            raise LexiconError(f"The built-in lexicon {READ_ONLY_MESSAGE}")
        if self._copy_directory:
            raise LexiconError(f"The lexicon {self.path} {READ_ONLY_MESSAGE}")
        timeout_seconds = _BUSY_TIMEOUT_SECONDS if timeout_seconds is None else timeout_seconds
        return open_writer(
            self._absolute_path, self._mode, timeout_seconds, is_local=self._is_local
        )

    def _read_schema_revision(self, connection: Connection, *, allow_empty: bool) -> str | None:
        if connection.scalar(text("PRAGMA application_id")) == APPLICATION_ID:
            revision = str(connection.scalar(text("SELECT version_num FROM alembic_version")))
            if revision > SCHEMA_REVISION:
                raise LexiconError(
                    f"The lexicon {self.path} is from a newer SignSeek. Update SignSeek to open it."
                )
            return revision
        if allow_empty and not connection.scalar(text("SELECT count(*) FROM sqlite_master")):
            return None
        raise DamagedLexiconError(f"The file {self.path} {NOT_A_LEXICON_MESSAGE}")

    def _read_from_migrated_copy(self) -> None:
        directory = TemporaryDirectory(prefix="signseek-", delete=False)
        weakref.finalize(self, directory.cleanup)
        copy_path = Path(directory.name, "lexicon.db")
        with (
            translate_sqlite_errors(copy_path),
            closing(self._open_reader()) as source,
            closing(sqlite3.connect(copy_path)) as destination,
        ):
            source.backup(destination)
        self.change_journal = Lexicon(copy_path, back_up=False).change_journal
        self._copy_directory = directory
        self._absolute_path = copy_path

    def _migrate_schema(self) -> None:
        from alembic import command, config  # slow to import, and rarely needed

        alembic_config = config.Config()
        migrations_directory = str(Path(__file__).with_name("migrations"))
        alembic_config.set_main_option("script_location", migrations_directory.replace("%", "%%"))
        with self._begin_untracked_transaction(None) as connection:
            alembic_config.attributes["connection"] = connection
            command.upgrade(alembic_config, "head")
            connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
            if connection.scalar(text("SELECT total_changes()")):
                self.change_journal = ChangeJournal(_update_data_version(connection))


def _read_data_version(connection: Connection) -> int:
    return int(connection.scalar(text("PRAGMA user_version")))


def _update_data_version(connection: Connection) -> int:
    # Random, because a counter would repeat values after a backup is restored.
    data_version = secrets.randbits(31)
    connection.exec_driver_sql(f"PRAGMA user_version = {data_version}")
    return data_version


def get_property(connection: Connection, name: str) -> str | None:
    value: str | None = connection.scalar(select(properties.c.value).filter_by(name=name))
    return value


def set_property(connection: Connection, name: str, value: str) -> None:
    connection.execute(insert(properties).prefix_with("OR REPLACE").values(name=name, value=value))
