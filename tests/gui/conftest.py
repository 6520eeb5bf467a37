"""Fixtures that open the main window or the input panel. A test that leaks a thread fails."""

import shutil
import threading

# Its library logs while it loads, and pytest-qt handles that log in Python. On a worker, this
# waits for the GIL while it holds the dynamic loader's lock, and deadlocks with another import.
import PySide6.QtMultimedia  # noqa: F401
import pytest
from PySide6.QtCore import QLocale, QSettings

from signseek.gui.capture import camera_controller, camera_input
from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.translation import install_translators
from signseek.gui.main_window import MainWindow
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.live import session
from tests.support.capture_harness import CaptureHarness
from tests.support.gui_helpers import TIMEOUT_MS, click_and_wait


@pytest.fixture(scope="session", autouse=True)
def _install_english_plurals(qapp):
    QLocale.setDefault(QLocale("en_US"))
    install_translators(qapp, QLocale())


@pytest.fixture
def open_window(qtbot, home_directory):
    initial_threads = set(threading.enumerate())
    windows = []

    def create_window(camera=None, lexicon=None):
        settings = QSettings(str(home_directory / "settings.ini"), QSettings.Format.IniFormat)
        window = MainWindow(open_lexicon(lexicon), settings, camera)
        windows.append(window)
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(lambda: not window.services.is_busy, timeout=60_000)
        return window

    yield create_window
    for window in windows:
        window.input_panel.file_page.close_clip()  # or its corrections would cause a prompt
        window.close()
        window.deleteLater()
    assert set(threading.enumerate()) <= initial_threads


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def lexicon_path(small_lexicon_path, tmp_path):
    return shutil.copyfile(small_lexicon_path, tmp_path / "own.db")


@pytest.fixture
def editor_window(qtbot, open_window, lexicon_path):
    """Return a window on the Lexicon page, with the entries circle, open and wave."""
    window = open_window(lexicon=lexicon_path)
    qtbot.waitUntil(window.isActiveWindow)
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_LEXICON])
    return window


@pytest.fixture
def harness(qtbot, home_directory, monkeypatch):
    initial_threads = set(threading.enumerate())
    capture_harness = CaptureHarness(
        qtbot, QSettings(str(home_directory / "settings.ini"), QSettings.Format.IniFormat)
    )
    monkeypatch.setattr(session, "create_tracker", lambda: capture_harness.tracker)
    monkeypatch.setattr(camera_input, "COUNTDOWN_STEP_MS", 5)
    monkeypatch.setattr(camera_controller, "RETRY_INTERVAL_MS", 5)
    monkeypatch.setattr(camera_controller, "FRAME_TIMEOUT_MS", TIMEOUT_MS)
    yield capture_harness
    capture_harness.close_panel()
    assert capture_harness.camera.open_device_id is None
    assert set(threading.enumerate()) <= initial_threads
