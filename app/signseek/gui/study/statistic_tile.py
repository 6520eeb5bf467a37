"""A large number above its caption."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from signseek.gui.widgets.controls import create_label


class StatisticTile(QWidget):
    def __init__(self, caption: str) -> None:
        super().__init__()
        self.value_label = create_label(role="title")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 24, 0)
        column.setSpacing(0)
        column.addWidget(self.value_label)
        column.addWidget(create_label(caption, "secondary"))

    def set_value(self, value: int) -> None:
        self.value_label.setText(self.locale().toString(value))
