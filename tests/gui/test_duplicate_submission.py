"""A double click or repeated Enter submits one edit, however soon that edit completes."""

import threading
from contextlib import contextmanager

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication

from signseek.gui.core.action_ids import ActionId
from signseek.gui.pages import record_sign
from signseek_engine.errors import SignSeekError
from tests.support.gui_helpers import (
    TIMEOUT_MS,
    accept_next_dialog,
    click_and_wait,
    get_table_glosses,
    submit_attempt,
    wait_until_idle,
)
from tests.support.lexicons import read_entry_by_gloss
from tests.support.videos import read_attempt

LEFT_BUTTON = Qt.MouseButton.LeftButton
NO_MODIFIER = Qt.KeyboardModifier.NoModifier


@contextmanager
def block_database_worker(window):
    release_event = threading.Event()
    window.services.submit_read(lambda _: release_event.wait(TIMEOUT_MS / 1000), lambda _: None)
    try:
        yield
    finally:
        release_event.set()


def send_second_click(qtbot, button):
    """Qt delivers the second press of a double click as `MouseButtonDblClick`."""
    position = QPointF(button.rect().center())
    event = QMouseEvent(
        QEvent.Type.MouseButtonDblClick, position, position, LEFT_BUTTON, LEFT_BUTTON, NO_MODIFIER
    )
    QApplication.sendEvent(button, event)
    qtbot.mouseRelease(button, LEFT_BUTTON)


def double_click_before_completion(qtbot, window, button):
    with block_database_worker(window):
        qtbot.mouseClick(button, LEFT_BUTTON)
        send_second_click(qtbot, button)


def double_click_across_completion(qtbot, window, button):
    click_and_wait(qtbot, window, button)
    send_second_click(qtbot, button)


def press_enter_twice(qtbot, window, button):
    button.setFocus()
    with block_database_worker(window):
        qtbot.keyClick(button, Qt.Key.Key_Return)
        qtbot.keyClick(button, Qt.Key.Key_Return)


def hold_enter(qtbot, window, button):
    button.setFocus()
    qtbot.keyPress(button, Qt.Key.Key_Return)
    wait_until_idle(qtbot, window)
    button.setFocus()
    event = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, NO_MODIFIER, autorep=True)
    QApplication.sendEvent(button, event)


def prepare_save(qtbot, window, examples):
    window.editor.add_sign()
    submit_attempt(qtbot, window, read_attempt(examples / "circle.mp4"))
    window.editor.record_page.gloss_field.setText("name sign")
    return window.editor.record_page.save_button


def prepare_delete_entry(qtbot, window, examples):
    return window.editor.lexicon_page.delete_button


def prepare_delete_example(qtbot, window, examples):
    click_and_wait(qtbot, window, window.editor.lexicon_page.edit_button)
    return window.editor.edit_page.delete_button


def prepare_confirm(qtbot, window, examples):
    click_and_wait(qtbot, window, window.editor.lexicon_page.edit_button)
    return window.editor.edit_page.description_form.confirm_button


def prepare_delete_list(qtbot, window, examples):
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_WORD_LISTS])
    for name in ("Unit 1", "Unit 2"):
        accept_next_dialog(name, "wave, open, circle")
        click_and_wait(qtbot, window, window.editor.word_lists_page.new_list_button)
    return window.editor.word_lists_page.delete_button


def prepare_remove_word(qtbot, window, examples):
    prepare_delete_list(qtbot, window, examples)
    return window.editor.word_lists_page.remove_button


def record_edit_names(window, monkeypatch):
    names = []
    submit_edit = window.services.submit_long_edit

    def record_edit(name, *arguments):
        names.append(name)
        submit_edit(name, *arguments)

    monkeypatch.setattr(window.services, "submit_long_edit", record_edit)
    return names


@pytest.mark.slow
@pytest.mark.parametrize(
    ("prepare_button", "perform_gesture"),
    [
        (prepare_save, double_click_before_completion),
        (prepare_save, press_enter_twice),
        (prepare_confirm, press_enter_twice),
        (prepare_delete_entry, press_enter_twice),
        (prepare_delete_entry, double_click_across_completion),
        (prepare_delete_entry, hold_enter),
        (prepare_delete_example, double_click_before_completion),
        (prepare_delete_list, double_click_across_completion),
        (prepare_remove_word, double_click_across_completion),
    ],
)
def test_gesture_submits_one_edit(
    qtbot, editor_window, examples_directory, monkeypatch, prepare_button, perform_gesture
):
    button = prepare_button(qtbot, editor_window, examples_directory)
    edit_names = record_edit_names(editor_window, monkeypatch)
    perform_gesture(qtbot, editor_window, button)
    wait_until_idle(qtbot, editor_window)
    assert len(edit_names) == 1


@pytest.mark.slow
def test_separate_clicks_submit_separate_edits(qtbot, editor_window):
    for _ in range(2):
        click_and_wait(qtbot, editor_window, editor_window.editor.lexicon_page.delete_button)
    assert get_table_glosses(editor_window) == ["wave"]


@pytest.mark.slow
def test_failed_save_can_be_retried_from_gloss_field(
    qtbot, editor_window, examples_directory, monkeypatch
):
    def raise_disk_full(*_):
        raise SignSeekError("The disk is full.")

    button = prepare_save(qtbot, editor_window, examples_directory)
    with monkeypatch.context() as patch:
        patch.setattr(record_sign, "add_recorded_example", raise_disk_full)
        click_and_wait(qtbot, editor_window, button)
    edit_names = record_edit_names(editor_window, monkeypatch)
    with block_database_worker(editor_window):
        for _ in range(2):
            qtbot.keyClick(editor_window.editor.record_page.gloss_field, Qt.Key.Key_Return)
    wait_until_idle(qtbot, editor_window)
    assert len(edit_names) == 1
    assert (
        len(read_entry_by_gloss(editor_window.services.lexicon, "name sign").forms[0].examples) == 1
    )


@pytest.mark.slow
def test_enter_then_leaving_submits_one_rename(qtbot, editor_window, monkeypatch):
    click_and_wait(qtbot, editor_window, editor_window.editor.lexicon_page.edit_button)
    edit_names = record_edit_names(editor_window, monkeypatch)
    gloss_field = editor_window.editor.edit_page.text_form.gloss_field
    with block_database_worker(editor_window):
        gloss_field.setText("loop")
        qtbot.keyClick(gloss_field, Qt.Key.Key_Return)
        qtbot.mouseClick(editor_window.top_bar.back_button, LEFT_BUTTON)
    wait_until_idle(qtbot, editor_window)
    assert len(edit_names) == 1
    assert get_table_glosses(editor_window)[0] == "loop"


def test_reverting_pending_rename_is_saved(qtbot, editor_window):
    click_and_wait(qtbot, editor_window, editor_window.editor.lexicon_page.edit_button)
    with block_database_worker(editor_window):
        for text in ("loop", "circle"):
            editor_window.editor.edit_page.text_form.gloss_field.setText(text)
            editor_window.editor.edit_page.text_form.save_changes()
    wait_until_idle(qtbot, editor_window)
    assert read_entry_by_gloss(editor_window.services.lexicon, "circle").gloss == "circle"
