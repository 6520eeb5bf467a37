"""Helpers that drive the main window with simulated input."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from signseek_engine.clips.attempt import Attempt
from signseek_engine.clips.clip import TrackedClip
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.catalogue import read_catalogue
from signseek_engine.lexicon.queries.entries import read_entry
from signseek_engine.video import Frame
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.signs import make_track_from_points

TIMEOUT_MS = 60_000  # long enough that only a hang fails a test


def make_attempt_for_gloss(gloss):
    """Return a camera attempt that is generated from the built-in sketch of `gloss`."""
    lexicon = Lexicon(BUILT_IN_LEXICON_PATH)
    catalogue = read_catalogue(lexicon)
    entry = read_entry(lexicon, catalogue.entry_ids[catalogue.glosses.index(gloss)])
    return make_attempt_from_track(make_track_from_points(entry.get_form(None).sketch.points))


def make_attempt_from_track(track):
    frames = tuple(Frame(time, np.full((48, 64, 3), 128, np.uint8)) for time in track.times)
    return Attempt(track, TrackedClip(track).extract_sign(), frames)


def wait_until_idle(qtbot, window):
    qtbot.waitUntil(lambda: not window.services.is_busy, timeout=TIMEOUT_MS)


def submit_attempt(qtbot, window, attempt, *, is_deliberate=True):
    window.input_panel.attempt_captured.emit(attempt, is_deliberate)
    wait_until_idle(qtbot, window)


def click_and_wait(qtbot, window, widget):
    assert widget.isVisible()
    qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
    wait_until_idle(qtbot, window)


def get_visible_glosses(window):
    """Return the glosses of the fully visible cards."""
    cards = window.browser.page_stack.currentWidget().card_grid.cards
    return [
        card.gloss_label.full_text
        for card in cards
        if card.visibleRegion().boundingRect() == card.rect()
    ]


def accept_next_dialog(*texts, combo_text=None):
    """Fill the next modal dialog's text fields with `texts`, in order, and accept it."""

    def fill_dialog():
        if (dialog := QApplication.activeModalWidget()) is None:
            QTimer.singleShot(10, fill_dialog)
            return
        fields = [
            widget
            for widget in dialog.findChildren(QWidget)
            if isinstance(widget, QLineEdit | QPlainTextEdit)
        ]
        for field, text in zip(fields, texts, strict=False):
            (field.setText if isinstance(field, QLineEdit) else field.setPlainText)(text)
        if combo_text is not None:
            dialog.findChild(QComboBox).setCurrentText(combo_text)
        dialog.accept_button.click()

    QTimer.singleShot(0, fill_dialog)


def select_picker_value(qtbot, window, picker, value):
    click_and_wait(qtbot, window, picker)
    buttons = QApplication.activePopupWidget().findChildren(QAbstractButton)
    click_and_wait(qtbot, window, next(button for button in buttons if button.text() == value))


def press_key(qtbot, window, key, modifier=Qt.KeyboardModifier.NoModifier):
    qtbot.keyClick(QApplication.focusWidget() or window, key, modifier)
    wait_until_idle(qtbot, window)


def find_unnamed_controls(window):
    return [
        widget
        for widget in window.findChildren(QWidget)
        if widget.isVisible()
        and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
    ]


def get_table_glosses(window):
    model = window.editor.lexicon_page.entry_model
    return [model.index(row, 0).data() for row in range(min(model.rowCount(), 100))]
