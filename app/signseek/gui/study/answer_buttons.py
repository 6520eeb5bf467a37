"""The row of four numbered buttons with which a card is answered or rated."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QWidget

from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.services import WindowServices
from signseek.gui.widgets.controls import create_button, set_style_role
from signseek.gui.widgets.shortcuts import bind_shortcuts
from signseek.gui.widgets.submit_guard import connect_submit

_ACTION_IDS = (ActionId.ANSWER_1, ActionId.ANSWER_2, ActionId.ANSWER_3, ActionId.ANSWER_4)


class AnswerButtons(QWidget):
    answer_selected = Signal(int)  # the button's index

    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for index, action_id in enumerate(_ACTION_IDS):
            button = create_button("")
            button.setMinimumHeight(52)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            connect_submit(button, services, partial(self.answer_selected.emit, index))
            bind_shortcuts(button, action_id, button.click)
            row.addWidget(button, 1)
            self.buttons.append(button)
        for shortcut in self.findChildren(QShortcut):
            shortcut.setAutoRepeat(False)  # a held key would answer the following cards

    def set_answers(self, texts: Sequence[str], highlighted_index: int | None = None) -> None:
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(texts))
            set_style_role(button, "primary" if index == highlighted_index else "")
        for number, (button, text) in enumerate(zip(self.buttons, texts, strict=False), start=1):
            button.setText(f"{number}   {text}".replace("&", "&&"))
