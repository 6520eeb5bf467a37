"""The process exits only after the window's last backup."""

import shutil
import sys

import pytest

from tests.support.backups import find_backup_files_containing
from tests.support.cli_runner import run_signseek

EDIT_AND_EXIT_SCRIPT = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from signseek.__main__ import main
from signseek.gui.window_manager import WindowManager
from signseek_engine.lexicon.edits.entries import add_entry
from signseek_engine.metadata.entry_text import EntryText

open_initial_window = WindowManager.open_initial_window

def open_window_and_exit(manager, path):
    open_initial_window(manager, path)
    def edit_and_exit():
        manager.window.services.submit_edit(
            "Add", lambda connection: add_entry(connection, EntryText("zzyzx"))
        )
        {exit_statement}
    QTimer.singleShot(0, edit_and_exit)

WindowManager.open_initial_window = open_window_and_exit
main()
"""


@pytest.mark.slow
@pytest.mark.parametrize("exit_statement", ["manager.window.close()", "QApplication.quit()"])
def test_last_edit_is_backed_up_before_process_exit(small_lexicon_path, tmp_path, exit_statement):
    path = shutil.copyfile(small_lexicon_path, tmp_path / "class.db")
    program = [sys.executable, "-c", EDIT_AND_EXIT_SCRIPT.format(exit_statement=exit_statement)]
    assert run_signseek("--lexicon", path, program=program).returncode == 0
    assert find_backup_files_containing(b"zzyzx")
    assert list(tmp_path.iterdir()) == [path]
