"""A restore preserves the lexicon's file and every edit committed to it."""

import shutil
import sqlite3
import stat
import threading
from contextlib import closing, suppress
from functools import partial

import pytest

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.backups import store
from signseek_engine.lexicon.backups.restore import restore_backup
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.connection import LexiconConnection
from signseek_engine.lexicon.edits.entries import delete_entries
from signseek_engine.lexicon.edits.examples import add_example_to_gloss
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import delete_unreferenced_media
from tests.support.backups import add_gloss, find_backup_files_containing, read_glosses
from tests.support.lexicons import make_example_from_track
from tests.support.signs import make_sign_track


@pytest.fixture(params=["DELETE", "WAL"])
def path(request, small_lexicon_path, tmp_path):
    path = shutil.copyfile(small_lexicon_path, tmp_path / "class.db")
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA journal_mode = {request.param}")
    create_backup(path)
    return path


def select_glosses(database):
    with closing(sqlite3.connect(database)) as connection:
        return {gloss for (gloss,) in connection.execute("SELECT gloss FROM entries")}


@pytest.mark.parametrize("is_damaged", [False, True])
def test_restore_follows_symlink_and_keeps_file_mode(path, is_damaged):
    link = path.with_name("link.db")
    link.symlink_to(path)
    add_gloss(link, "later")
    path.chmod(0o660)
    if is_damaged:
        path.write_bytes(bytes(50_000))
    restore_backup(link, list_backups(link)[0])
    assert link.is_symlink()
    assert read_glosses(path) == {"circle", "open", "wave"}
    assert stat.S_IMODE(path.stat().st_mode) == 0o660


def test_edit_committed_during_restore_is_in_lexicon_or_backup(path, monkeypatch):
    """A second connection attempts an edit between the steps of the restore."""
    committed_glosses = []
    connect = sqlite3.connect

    def try_edit():
        gloss = f"edit {len(committed_glosses)}"
        with (
            suppress(sqlite3.OperationalError),
            closing(connect(path, timeout=0)) as other_connection,
        ):
            other_connection.execute("PRAGMA synchronous = OFF")
            other_connection.execute(
                "UPDATE entries SET gloss = gloss || ? WHERE id = 1", [f"|{gloss}"]
            )
            other_connection.execute(f"PRAGMA user_version = {len(committed_glosses) + 1}")
            other_connection.commit()
            committed_glosses.append(gloss)

    class EditInjector:
        def execute(self, statement, *parameters):
            if statement.startswith(("BEGIN", "COMMIT", "ATTACH", "DROP")):
                try_edit()
            return super().execute(statement, *parameters)

        def close(self):
            super().close()
            try_edit()

    class PlainConnection(EditInjector, sqlite3.Connection):
        pass

    class ManagedConnection(EditInjector, LexiconConnection):
        pass

    [backup] = list_backups(path)
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", partial(connect, factory=PlainConnection))
        patch.setattr("signseek_engine.lexicon.connection.LexiconConnection", ManagedConnection)
        restore_backup(path, backup)
    databases = [path, *(backup.path for backup in list_backups(path))]
    stored_glosses = "|".join(gloss for database in databases for gloss in select_glosses(database))
    assert committed_glosses
    assert set(committed_glosses) <= set(stored_glosses.split("|"))


def test_connection_opened_before_restore_writes_to_restored_lexicon(path):
    add_gloss(path, "later")
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("SELECT count(*) FROM entries").fetchall()
        restore_backup(path, list_backups(path)[0])
        connection.execute("UPDATE entries SET gloss = 'renamed' WHERE gloss = 'wave'")
    assert read_glosses(path) == {"circle", "open", "renamed"}


@pytest.mark.slow
def test_oldest_backup_is_restored_when_retention_removes_it(path, monkeypatch):
    monkeypatch.setattr(store, "MAX_RECENT_BACKUPS", 1)
    monkeypatch.setattr(store, "MAX_DAILY_BACKUPS", 0)
    lexicon = open_lexicon(path)
    with lexicon.begin_write_transaction() as connection:
        delete_entries(connection, [3])
    delete_unreferenced_media(lexicon)
    restore_backup(path, list_backups(path)[0])
    assert (len(read_glosses(path)), find_integrity_errors(lexicon)) == (3, [])


@pytest.mark.slow
def test_backup_with_missing_media_does_not_replace_intact_lexicon(path):
    [backup] = list_backups(path)
    lexicon = open_lexicon(path)
    with lexicon.begin_write_transaction() as connection:
        delete_entries(connection, [3])
    delete_unreferenced_media(lexicon)
    backup.path.with_name("media").unlink()
    with pytest.raises(LexiconError, match="Choose another backup"):
        restore_backup(path, backup)
    assert (len(read_glosses(path)), find_integrity_errors(lexicon)) == (2, [])


def test_backup_concurrent_with_edit_restores_rollback_journal_mode(path, monkeypatch):
    add_gloss(path, "later")
    copy_new_media = store.copy_new_media

    def copy_media_during_edit(connection):
        if not connection.in_transaction:
            with open_lexicon(path).begin_write_transaction():
                copy_new_media(connection)

    monkeypatch.setattr(store, "copy_new_media", copy_media_during_edit)
    create_backup(path)
    assert path.read_bytes()[18:20] == bytes([1, 1])  # the header's file format versions


def test_concurrent_backups_of_one_data_version_create_one_backup(path):
    add_gloss(path, "later")
    threads = [threading.Thread(target=create_backup, args=[path]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(list_backups(path)) == 2


@pytest.mark.slow
@pytest.mark.parametrize("is_default_lexicon", [False, True])
def test_video_added_without_data_version_change_is_backed_up(path, is_default_lexicon):
    """A killed download leaves the lexicon in this state."""
    lexicon = open_lexicon(None if is_default_lexicon else path)
    video = b"downloaded video"
    with lexicon.begin_write_transaction(update_data_version=False) as connection:
        add_example_to_gloss(
            connection, "wave", make_example_from_track(make_sign_track("wave"), video)
        )
    create_backup(lexicon.path)
    assert find_backup_files_containing(video)
