"""Keyboard use of the modal prompts."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from signseek.gui.widgets.dialogs import PromptDialog


def test_tab_from_last_field_focuses_accept_button(qtbot):
    field = QLineEdit()
    dialog = PromptDialog(None, "New list", "Name it.", "Create", [field])
    qtbot.addWidget(dialog)
    dialog.show()
    qtbot.keyClick(field, Qt.Key.Key_Tab)
    assert dialog.focusWidget() is dialog.accept_button
