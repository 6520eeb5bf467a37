import logging
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import QObject, QTimer

from signseek import error_log
from signseek.error_log import UNEXPECTED_ERROR_MESSAGE, get_error_log_path, log_unexpected_error
from signseek.gui.core.worker import BackgroundWorker
from signseek.gui.widgets import exception_handler
from tests.support.cli_runner import start_signseek

FAILING_LOOKUP_SCRIPT = """
import signseek.cli.handlers.lookup
signseek.cli.handlers.lookup.look_up_files = lambda *_: 1 / 0
from signseek.__main__ import main
main()
"""


def raise_error_with_user_data(*_):
    pixels = np.full((4, 4, 3), 171, np.uint8)
    gloss = "a private word"
    try:
        raise KeyError(gloss)
    except KeyError as error:
        raise ValueError(pixels, pixels.tobytes()) from error


def capture_error():
    with pytest.raises(ValueError, match="171") as exception_info:
        raise_error_with_user_data()
    return exception_info.value


def test_log_contains_traceback_without_pixels_or_gloss():
    assert str(get_error_log_path()) in log_unexpected_error(capture_error())
    log = get_error_log_path().read_text(encoding="utf-8")
    assert all(
        fragment in log
        for fragment in ("ValueError\n", "KeyError\n", "in raise_error_with_user_data\n")
    )
    assert not any(fragment in log for fragment in ("171, 171", "\\xab", "private word"))


def test_log_keeps_only_latest_errors(monkeypatch):
    monkeypatch.setattr(error_log, "MAX_LOG_BYTES", 1000)
    for error in [*[capture_error()] * 5, NameError("the latest")]:
        log_unexpected_error(error)
    assert get_error_log_path().stat().st_size == 1000
    assert "the latest" in get_error_log_path().read_text(encoding="utf-8")


def test_unwritable_log_is_omitted_from_message():
    get_error_log_path().mkdir(parents=True)
    assert log_unexpected_error(capture_error()) == UNEXPECTED_ERROR_MESSAGE


def test_cli_reports_unexpected_error_in_one_line():
    with start_signseek(
        "lookup", "--sample", program=[sys.executable, "-c", FAILING_LOOKUP_SCRIPT]
    ) as process:
        (line,) = process.communicate()[1].splitlines()
    assert (process.returncode, line.startswith(UNEXPECTED_ERROR_MESSAGE)) == (1, True)
    assert "ZeroDivisionError" in get_error_log_path().read_text(encoding="utf-8")


@pytest.mark.qt_no_exception_capture
def test_slot_thread_and_worker_errors_are_each_reported_once(qtbot, monkeypatch):
    dialog_threads = []
    parent = QObject()
    monkeypatch.setattr(
        exception_handler,
        "show_error_dialog",
        lambda _: dialog_threads.append(threading.current_thread()),
    )
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    monkeypatch.setattr(logging.getLogger("signseek"), "handlers", [])
    exception_handler.ExceptionHandler(parent).install_hooks()
    worker = BackgroundWorker(parent)
    for _ in range(2):
        QTimer.singleShot(0, raise_error_with_user_data)
        (thread := threading.Thread(target=raise_error_with_user_data)).start()
        thread.join()
        worker.submit_task(raise_error_with_user_data, print, len)
    qtbot.waitUntil(lambda: not worker.is_busy and len(dialog_threads) >= 3)
    worker.cancel_and_stop()
    assert dialog_threads == [threading.main_thread()] * 3
