"""macOS delivers a double-clicked file as a `QFileOpenEvent` to the application object."""

import shutil
import subprocess
import sys

import pytest

from tests.conftest import REPOSITORY_ROOT

# Runs in a subprocess, because `run_gui` creates the QApplication.
FILE_OPEN_SCRIPT = """
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QDialog

from signseek.gui.window_manager import WindowManager
from signseek.gui.startup import run_gui
from signseek.gui.main_window import MainWindow
from signseek.gui.core.services import WindowServices

lexicon, command_line_package = sys.argv[1:]
open_initial_window = WindowManager.open_initial_window


def send_file_open_event(name):
    QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(name))


def send_events_and_open_window(manager, path):
    for name in ("/early.signseek", "/bin/signseek", "/class 2.signseek"):
        send_file_open_event(name)
    open_initial_window(manager, path)


def open_package(window, path):
    assert QApplication.activeModalWidget() is None
    print(path.name)
    dialog = QDialog(window, modal=True)
    dialog.show()
    QTimer.singleShot(300, dialog.accept)
    if path.name == "class 2.signseek":
        send_file_open_event("/late.signseek")
    elif path.name == "late.signseek":
        window.close()
        QApplication.exit()


WindowManager.open_initial_window = send_events_and_open_window
MainWindow.open_package = open_package
WindowServices.preload_models = lambda _: None
run_gui(Path(lexicon), None, Path(command_line_package) if command_line_package else None)
"""


@pytest.mark.slow
@pytest.mark.parametrize("command_line_package", ["", "/early.signseek"])
def test_each_package_opens_once_and_in_order(small_lexicon_path, tmp_path, command_line_package):
    lexicon = shutil.copyfile(small_lexicon_path, tmp_path / "own.db")
    command = [sys.executable, "-c", FILE_OPEN_SCRIPT, lexicon, command_line_package]
    output = subprocess.check_output(command, cwd=REPOSITORY_ROOT, text=True, timeout=120)
    assert output.splitlines() == ["early.signseek", "class 2.signseek", "late.signseek"]
