"""The centred icon, message and buttons of a page that has nothing to list."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QVBoxLayout, QWidget

from signseek.gui.widgets.controls import create_label, create_row_layout
from signseek.gui.widgets.icons import get_icon

_ICON_SIDE_PIXELS = 56


class EmptyState(QWidget):
    def __init__(self, icon_name: str, message: str = "", *buttons: QWidget) -> None:
        super().__init__()
        self.message_label = create_label(message, "secondary", wrap=True)
        self.message_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        column = QVBoxLayout(self)
        column.setSpacing(14)
        column.addStretch(2)
        column.addWidget(_IconView(icon_name), 0, Qt.AlignmentFlag.AlignHCenter)
        column.addWidget(self.message_label)
        column.addLayout(create_row_layout(None, *buttons, None))
        column.addStretch(3)


class _IconView(QWidget):
    def __init__(self, icon_name: str) -> None:
        super().__init__()
        self._icon = get_icon(icon_name, QPalette.ColorRole.PlaceholderText)
        self.setFixedSize(_ICON_SIDE_PIXELS, _ICON_SIDE_PIXELS)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())
