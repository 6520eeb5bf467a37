"""Backups are linked to a lexicon's identity, not to its path."""

import hashlib
import shutil
import sqlite3
from contextlib import closing

import pytest

from signseek_engine.lexicon.backups import store
from signseek_engine.lexicon.backups.restore import restore_backup
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import create_lexicon, get_default_lexicon_path, open_lexicon
from signseek_engine.util.filesystem import get_user_data_directory
from tests.support.backups import add_gloss, add_gloss_and_back_up, read_glosses

GLOSSES = {"circle", "open", "wave"}


@pytest.fixture
def path(small_lexicon_path, tmp_path):
    return shutil.copyfile(small_lexicon_path, tmp_path / "class.db")


@pytest.fixture
def short_retention(monkeypatch):
    monkeypatch.setattr(store, "MAX_RECENT_BACKUPS", 2)
    monkeypatch.setattr(store, "MAX_DAILY_BACKUPS", 0)


def move_by_rename(source, destination):
    return source.rename(destination)


def move_by_copy(source, destination):
    """Simulate a move between two file systems."""
    shutil.copyfile(source, destination)
    source.unlink()
    return destination


def convert_to_path_hash_layout(path):
    """Convert to the 0.1.0 layout: no identity, and a directory named after the path's hash."""
    directory = list_backups(path)[0].path.parent
    (directory / "series.json").unlink(missing_ok=True)
    for database in [path, *directory.glob("*.backup")]:
        with closing(sqlite3.connect(database, isolation_level=None)) as connection:
            connection.execute("DELETE FROM properties WHERE name = 'identity'")
    path_hash = hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]
    directory.rename(get_user_data_directory() / "backups" / f"{path.stem}-{path_hash}")


@pytest.mark.slow
@pytest.mark.parametrize("move", [move_by_rename, move_by_copy])
@pytest.mark.parametrize("has_identity", [True, False])
def test_moved_lexicon_keeps_its_backups(path, move, has_identity):
    create_backup(path)
    if not has_identity:
        convert_to_path_hash_layout(path)
    [backup] = list_backups(path)
    moved_path = move(path, path.with_name("moved.db"))
    assert list_backups(moved_path) == [backup]
    add_gloss_and_back_up(moved_path, "later")
    moved_path = move(moved_path, path.with_name("moved again.db"))
    assert len(list_backups(moved_path)) == 2
    restore_backup(moved_path, backup)
    assert (read_glosses(moved_path), find_integrity_errors(open_lexicon(moved_path))) == (
        GLOSSES,
        [],
    )
    assert backup in list_backups(moved_path)


@pytest.mark.slow
@pytest.mark.parametrize("is_backed_up", [True, False])
def test_moved_lexicon_that_reuses_its_first_inode_keeps_all_backups(path, is_backed_up):
    create_backup(path)
    first_inode_path = path.with_name("first inode")
    first_inode_path.hardlink_to(path)
    moved_path = move_by_copy(path, path.with_name("moved.db"))
    add_gloss_and_back_up(moved_path, "later")
    if not is_backed_up:
        add_gloss(moved_path, "unsaved")
    expected_backups = list_backups(moved_path)
    assert len(expected_backups) == 2
    moved_path = move_by_copy(moved_path, first_inode_path)
    assert list_backups(moved_path) == expected_backups
    add_gloss_and_back_up(moved_path, "last")
    assert list_backups(moved_path)[1:] == expected_backups


@pytest.mark.slow
@pytest.mark.parametrize("has_identity", [True, False])
def test_new_lexicon_at_old_path_inherits_no_backups(path, has_identity, short_retention):
    create_backup(path)
    if not has_identity:
        convert_to_path_hash_layout(path)
    expected_backups = list_backups(path)
    moved_path = path.rename(path.with_name("moved.db"))
    create_lexicon(path, "BSL")
    assert list_backups(path) == []
    for gloss in "abc":
        add_gloss_and_back_up(path, gloss)
    assert list_backups(moved_path) == expected_backups


@pytest.mark.slow
@pytest.mark.parametrize("has_identity", [True, False])
def test_deleted_default_lexicon_is_restorable_until_replacement_is_edited(has_identity):
    path = open_lexicon().path
    add_gloss_and_back_up(path, "mine")
    if not has_identity:
        convert_to_path_hash_layout(path)
    [backup] = list_backups(path)
    path.unlink()
    create_backup(open_lexicon().path)
    restore_backup(path, *list_backups(path))
    assert "mine" in read_glosses(path)
    assert list_backups(path) == [backup]
    path.unlink()
    add_gloss(open_lexicon().path, "other")
    assert list_backups(get_default_lexicon_path()) == []


@pytest.mark.slow
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("x")])
def test_unreadable_lexicon_finds_backups_at_its_last_path(path, damage):
    create_backup(path)
    moved_path = path.rename(path.with_name("moved.db"))
    create_backup(moved_path)
    damage(moved_path)
    [backup] = list_backups(moved_path)
    restore_backup(moved_path, backup)
    assert (read_glosses(moved_path), list_backups(moved_path)) == (GLOSSES, [backup])
    assert list_backups(path) == []


@pytest.mark.slow
@pytest.mark.parametrize("is_original_mounted", [True, False])
def test_copy_does_not_modify_backups_of_original(path, is_original_mounted, short_retention):
    create_backup(path)
    expected_backups = list_backups(path)
    copy_path = shutil.copyfile(path, path.with_name("copy.db"))
    original_path = path if is_original_mounted else path.rename(path.with_name("unmounted"))
    for gloss in "abc":
        add_gloss_and_back_up(copy_path, gloss)
    restore_backup(copy_path, list_backups(copy_path)[1])
    original_path.rename(path)
    assert not set(list_backups(copy_path)) & set(expected_backups)
    copy_path.unlink()
    assert list_backups(path) == expected_backups
    restore_backup(path, expected_backups[0])
    assert (read_glosses(path), find_integrity_errors(open_lexicon(path))) == (GLOSSES, [])


@pytest.mark.slow
@pytest.mark.parametrize("is_deleted", [False, True])
def test_legacy_path_hash_backups_are_listed_and_restored(path, is_deleted):
    create_backup(path)
    convert_to_path_hash_layout(path)
    add_gloss(path, "later")
    if is_deleted:
        path.unlink()
    [backup] = list_backups(path)
    restore_backup(path, backup)
    assert read_glosses(path) == GLOSSES
    assert list_backups(path.rename(path.with_name("moved.db")))[-1] == backup
