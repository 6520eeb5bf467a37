"""Each file is written beside its destination, so it inherits that directory's ACL on Windows."""

from pathlib import Path

import pytest

from signseek.error_log import get_error_log_path, log_unexpected_error
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.util.filesystem import get_user_data_directory
from tests.support.package_helpers import create_word_list


@pytest.fixture
def source_directories(monkeypatch):
    """Return the directory from which each file was renamed, by destination path."""
    directories = {}
    original_replace = Path.replace

    def record_replace(source_path, target_path):
        directories[Path(target_path)] = source_path.parent
        return original_replace(source_path, target_path)

    monkeypatch.setattr(Path, "replace", record_replace)
    return directories


def test_default_lexicon_is_renamed_from_sibling(source_directories):
    path = open_lexicon().path
    assert source_directories[path] == path.parent


def test_backup_is_renamed_from_sibling(empty_lexicon, source_directories):
    create_word_list(empty_lexicon, "Week 1", "book")
    create_backup(empty_lexicon.path)
    [backup] = list_backups(empty_lexicon.path)
    assert source_directories[backup.path] == backup.path.parent
    assert not list(backup.path.parent.glob(".signseek-*"))


def test_consent_and_error_log_are_renamed_from_siblings(source_directories):
    DownloadConsent("http://127.0.0.1").set_granted(True)
    log_unexpected_error(ValueError())
    directory = get_user_data_directory()
    assert source_directories == {
        directory / "downloads-allowed-from.txt": directory,
        get_error_log_path(): directory,
    }
