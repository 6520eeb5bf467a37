import socket
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLabel

from signseek.gui.menu import show_about_dialog
from signseek_engine.search.searcher import Searcher
from tests.support.gui_helpers import click_and_wait, make_attempt_for_gloss, submit_attempt


@pytest.mark.slow
def test_models_load_once_at_startup_off_gui_thread(qtbot, open_window, monkeypatch):
    attempt = make_attempt_for_gloss("book")
    threads = []
    load_searcher = Searcher.from_lexicon

    def record_thread(lexicon):
        threads.append(threading.current_thread())
        return load_searcher(lexicon)

    monkeypatch.setattr(Searcher, "from_lexicon", record_thread)
    window = open_window()
    assert len(threads) == 1
    submit_attempt(qtbot, window, attempt)
    assert len(threads) == 1
    assert threading.main_thread() not in threads


@pytest.mark.slow
def test_lookup_and_entry_page_open_no_socket(qtbot, open_window, monkeypatch):
    socket_calls = []
    monkeypatch.setattr(socket.socket, "__init__", lambda *_, **__: socket_calls.append("socket"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: socket_calls.append("name") or [])
    window = open_window()
    submit_attempt(qtbot, window, make_attempt_for_gloss("book"))
    click_and_wait(qtbot, window, window.browser.page_stack.currentWidget().card_grid.cards[0])
    assert window.browser.page_stack.currentWidget().heading_label.text() == "book"
    assert not socket_calls


def test_about_dialog_shows_credits_and_terms(qapp):
    dialog_texts = []

    def read_dialog():
        dialog = QApplication.activeModalWidget()
        dialog_texts.append(dialog.findChild(QLabel).text())
        dialog.accept()

    QTimer.singleShot(0, read_dialog)
    show_about_dialog(None)
    assert all(
        fragment in dialog_texts[0] for fragment in ("WLASL", "non-commercial", "MediaPipe", "GPL")
    )
