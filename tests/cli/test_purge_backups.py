"""`signseek purge-backups` removes deleted videos and notes from the backups."""

import shutil

import pytest

from signseek_engine.lexicon.backups.restore import restore_backup
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.edits.entries import add_entry, delete_entries
from signseek_engine.lexicon.edits.examples import add_example_to_gloss
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.metadata.entry_text import EntryText
from tests.support.backups import add_gloss_and_back_up, find_backup_files_containing, read_glosses
from tests.support.cli_runner import run_signseek
from tests.support.lexicons import make_example_from_track
from tests.support.signs import make_sign_track

VIDEO_BYTES = b"video of a child"
NOTE_TEXT = "withdrawn by a parent"


@pytest.fixture
def lexicon_path(small_lexicon_path, tmp_path):
    """Return a lexicon whose backup contains a deleted entry. Its video is retained for undo."""
    lexicon = open_lexicon(shutil.copyfile(small_lexicon_path, tmp_path / "class.db"))
    with lexicon.begin_write_transaction() as connection:
        entry_id = add_entry(connection, EntryText("name sign", notes=NOTE_TEXT))
        add_example_to_gloss(
            connection,
            "name sign",
            make_example_from_track(make_sign_track("wave"), VIDEO_BYTES * 5000),
        )
    create_backup(lexicon.path)
    with lexicon.begin_write_transaction() as connection:
        delete_entries(connection, [entry_id])
    assert find_backup_files_containing(VIDEO_BYTES)
    assert find_backup_files_containing(NOTE_TEXT.encode())
    return lexicon.path


@pytest.mark.slow
@pytest.mark.parametrize("is_moved", [False, True])
def test_purge_leaves_one_backup_without_deleted_data(lexicon_path, is_moved):
    if is_moved:
        original_path = lexicon_path
        lexicon_path = shutil.copyfile(lexicon_path, lexicon_path.with_name("moved.db"))
        original_path.unlink()
    assert run_signseek("purge-backups", "--yes", "--lexicon", lexicon_path).returncode == 0
    assert find_backup_files_containing(VIDEO_BYTES) == []
    assert find_backup_files_containing(NOTE_TEXT.encode()) == []
    lexicon_path.unlink()
    [backup] = list_backups(lexicon_path)
    restore_backup(lexicon_path, backup)
    assert (read_glosses(lexicon_path), find_integrity_errors(open_lexicon(lexicon_path))) == (
        {"circle", "open", "wave"},
        [],
    )


@pytest.mark.slow
def test_purge_of_copy_keeps_backups_of_original(lexicon_path):
    expected_backups = list_backups(lexicon_path)
    copy_path = shutil.copyfile(lexicon_path, lexicon_path.with_name("copy.db"))
    add_gloss_and_back_up(copy_path, "later")
    assert run_signseek("purge-backups", "--yes", "--lexicon", copy_path).returncode == 0
    assert list_backups(lexicon_path) == expected_backups


@pytest.mark.slow
def test_purge_without_confirmation_keeps_backups(lexicon_path):
    expected_backups = list_backups(lexicon_path)
    result = run_signseek("purge-backups", "--lexicon", lexicon_path)
    assert (result.returncode, "--yes" in result.stderr) == (1, True)
    assert list_backups(lexicon_path) == expected_backups


@pytest.mark.slow
def test_purge_of_damaged_lexicon_keeps_backups(lexicon_path):
    expected_backups = list_backups(lexicon_path)
    with open_lexicon(lexicon_path).begin_write_transaction() as connection:
        connection.exec_driver_sql("UPDATE videos SET data = x'00'")
    result = run_signseek("purge-backups", "--yes", "--lexicon", lexicon_path)
    assert (result.returncode, "is damaged" in result.stderr) == (1, True)
    assert list_backups(lexicon_path) == expected_backups
