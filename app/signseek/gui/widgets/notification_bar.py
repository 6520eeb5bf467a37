"""The notification bar above the page, with an optional action button."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from signseek.gui.widgets.controls import create_button, create_label
from signseek.gui.widgets.icons import create_icon_button


class NotificationBar(QWidget):
    message_removed = Signal()  # the previous message was replaced or cleared

    def __init__(self) -> None:
        super().__init__()
        self.message_label = create_label(role="notice", wrap=True)
        self.action_button = create_button("")
        dismiss_button = create_icon_button("close", self.tr("Dismiss"))
        self._on_action: Callable[[], object] | None = None
        self.action_button.clicked.connect(self._trigger_action)
        dismiss_button.clicked.connect(self.clear_message)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.message_label, 1)
        row.addWidget(self.action_button)
        row.addWidget(dismiss_button)
        self.hide()

    def show_message(
        self, text: str, action_text: str = "", on_action: Callable[[], object] | None = None
    ) -> None:
        self.message_removed.emit()
        self.message_label.setText(text)
        self.action_button.setText(action_text)
        self.action_button.setVisible(on_action is not None)
        self._on_action = on_action
        self.show()

    def clear_message(self) -> None:
        self._on_action = None
        self.hide()
        self.message_removed.emit()

    def _trigger_action(self) -> None:
        action = self._on_action
        self.clear_message()
        if action:
            action()
