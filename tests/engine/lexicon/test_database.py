import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon import database, schema
from signseek_engine.lexicon.backups.store import list_backups
from signseek_engine.lexicon.database import Lexicon, get_property, set_property
from signseek_engine.lexicon.edits.entries import add_entry_without_form
from signseek_engine.lexicon.lifecycle import get_default_lexicon_path, open_lexicon
from signseek_engine.lexicon.queries.catalogue import read_catalogue
from signseek_engine.metadata.entry_text import EntryText
from signseek_resources import BUILT_IN_LEXICON_PATH


@pytest.fixture
def lexicon_path(small_lexicon_path, tmp_path):
    return shutil.copyfile(small_lexicon_path, tmp_path / "copy.db")


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def overwrite_bytes(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def test_schema_revision_equals_latest_migration():
    migrations = ScriptDirectory(Path(database.__file__).with_name("migrations"))
    assert migrations.get_heads() == [schema.SCHEMA_REVISION]


def test_new_and_built_in_lexicons_match_schema(tmp_path):
    for lexicon in (Lexicon(tmp_path / "new.db", create=True), Lexicon(BUILT_IN_LEXICON_PATH)):
        with lexicon.begin_read_transaction() as connection:
            exclude_text_index = {
                "include_name": lambda name, *_: not str(name).startswith("entry_te")
            }
            context = MigrationContext.configure(connection, opts=exclude_text_index)
            assert compare_metadata(context, schema.metadata) == []


@pytest.mark.slow
def test_revision_0001_is_backed_up_and_migrated(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "fixtures/release_0_1_0/user-data.tar.xz") as tar:
        tar.extractall(tmp_path)
    lexicon_path = tmp_path / "teacher.db"
    for table in ("stars", "lookups", "lookup_results"):
        run_sql(lexicon_path, f"DROP TABLE {table}")
    run_sql(lexicon_path, "UPDATE alembic_version SET version_num = '0001'")
    assert "class wave" in read_catalogue(open_lexicon(lexicon_path)).glosses
    assert run_sql(lexicon_path, "SELECT * FROM alembic_version") == [(schema.SCHEMA_REVISION,)]
    oldest_backup = list_backups(lexicon_path)[-1]
    assert run_sql(oldest_backup.path, "SELECT * FROM alembic_version") == [("0001",)]


def test_default_lexicon_is_copied_from_built_in_and_persists(home_directory):
    lexicon = open_lexicon()
    assert lexicon.path.is_relative_to(home_directory)
    assert read_catalogue(lexicon).glosses == read_catalogue(Lexicon(BUILT_IN_LEXICON_PATH)).glosses
    with lexicon.begin_write_transaction() as connection:
        set_property(connection, "owner", "Ann")
    with open_lexicon().begin_read_transaction() as connection:
        assert get_property(connection, "owner") == "Ann"


def test_uncreatable_data_directory_error_suggests_lexicon_option():
    get_default_lexicon_path().parent.parent.touch()
    with pytest.raises(LexiconError, match="--lexicon"):
        open_lexicon()


def test_new_lexicon_with_special_characters_in_path_is_empty(tmp_path):
    lexicon = open_lexicon(tmp_path / "50% of #1 שלום.db", create=True)
    assert lexicon.path.is_file()
    with pytest.raises(LexiconError, match="no signs yet"):
        read_catalogue(lexicon)


def test_opening_missing_lexicon_creates_no_file(tmp_path):
    with pytest.raises(LexiconError, match="does not exist"):
        open_lexicon(tmp_path / "typo.db")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("corrupt_file", "message"),
    [
        (lambda path: run_sql(path, "UPDATE alembic_version SET version_num = '9999'"), "newer"),
        (lambda path: run_sql(path, "PRAGMA application_id = 0"), "not a SignSeek lexicon"),
        (lambda path: path.write_text("file,gloss\n" * 100), "not a SignSeek lexicon"),
        (lambda path: path.write_bytes(path.read_bytes()[:100_000]), "damaged"),
        (lambda path: overwrite_bytes(path, 32768, b"\xff" * 300_000), "damaged"),
    ],
    ids=["newer", "other application", "text", "truncated", "overwritten"],
)
def test_unusable_file_is_named_in_error_and_not_modified(lexicon_path, corrupt_file, message):
    corrupt_file(lexicon_path)
    original_bytes = lexicon_path.read_bytes()
    with pytest.raises(LexiconError, match=f"copy.db .*{message}"):
        read_catalogue(open_lexicon(lexicon_path, create=True))
    assert lexicon_path.read_bytes() == original_bytes


def test_read_only_lexicon_allows_reads_and_rejects_writes(lexicon_path):
    # A write version above 2 in the header makes the file read-only, even for root.
    overwrite_bytes(lexicon_path, 18, b"\x03")
    for path in (lexicon_path, BUILT_IN_LEXICON_PATH):
        lexicon = open_lexicon(path)
        assert read_catalogue(lexicon).glosses
        with (
            pytest.raises(LexiconError, match="cannot be written"),
            lexicon.begin_write_transaction(),
        ):
            pass


def test_second_writer_raises_busy_error(lexicon_path, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_TIMEOUT_SECONDS", 0)
    lexicon = Lexicon(lexicon_path)
    with (
        lexicon.begin_write_transaction(),
        pytest.raises(LexiconError, match="another program"),
        lexicon.begin_write_transaction(),
    ):
        pass


def test_failed_transaction_is_rolled_back(lexicon_path):
    def add_duplicate_entries():
        with Lexicon(lexicon_path).begin_write_transaction() as connection:
            for _ in range(2):
                add_entry_without_form(connection, EntryText("half"), key="half")

    with pytest.raises(LexiconError):
        add_duplicate_entries()
    assert not run_sql(lexicon_path, "SELECT * FROM entries WHERE gloss = 'half'")
