"""Backups that the main window makes on closing, and its menu actions for backups."""

import shutil
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction

from signseek.gui.core import backup_scheduler
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.edits.entries import delete_entries
from tests.support.backups import add_gloss, add_gloss_and_back_up, find_backup_files_containing
from tests.support.gui_helpers import TIMEOUT_MS, accept_next_dialog, wait_until_idle


@pytest.fixture
def lexicon_path(small_lexicon_path, tmp_path):
    return shutil.copyfile(small_lexicon_path, tmp_path / "class.db")


@pytest.fixture
def window(qtbot, open_window, lexicon_path):
    window = open_window(lexicon=lexicon_path)
    qtbot.waitUntil(lambda: not window.backup_scheduler.worker.is_busy, timeout=TIMEOUT_MS)
    return window


def test_close_completes_backup_and_media_cleanup_off_gui_thread(window, lexicon_path, monkeypatch):
    threads = []
    event_was_processed = threading.Event()

    def back_up_after_gui_event(lexicon_path):
        threads.append(threading.current_thread())
        if threads[0] is not threading.main_thread() and event_was_processed.wait(
            TIMEOUT_MS / 1000
        ):
            create_backup(lexicon_path)

    monkeypatch.setattr(backup_scheduler, "create_backup", back_up_after_gui_event)
    monkeypatch.setattr(
        backup_scheduler,
        "delete_unreferenced_media",
        lambda _: threads.append(threading.current_thread()),
    )
    add_gloss(lexicon_path, "added last")
    QTimer.singleShot(0, event_was_processed.set)
    window.close()
    assert len(threads) == 2
    assert threading.main_thread() not in threads
    assert find_backup_files_containing(b"added last")


def test_menu_removes_deleted_entry_from_backups(qtbot, window, lexicon_path):
    entry_id = add_gloss(lexicon_path, "name sign")
    add_gloss_and_back_up(lexicon_path, "later")
    window.services.submit_edit("Delete", lambda connection: delete_entries(connection, [entry_id]))
    wait_until_idle(qtbot, window)
    [action] = [
        action for action in window.findChildren(QAction) if "from backups" in action.text()
    ]
    accept_next_dialog()
    action.trigger()
    wait_until_idle(qtbot, window)
    assert find_backup_files_containing(b"name sign") == []
    assert len(list_backups(lexicon_path)) == 1
    assert find_backup_files_containing(b"later")
