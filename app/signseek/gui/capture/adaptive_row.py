"""A row of two widgets that becomes a column when it is narrow."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from signseek.gui.widgets.controls import create_row_layout

MIN_ROW_WIDTH_PIXELS = 660
_MIN_WIDTH_PIXELS = 300


class AdaptiveRow(QWidget):
    def __init__(self, stretched_widget: QWidget, other_widget: QWidget) -> None:
        super().__init__()
        self.setMinimumWidth(_MIN_WIDTH_PIXELS)  # or the row could never become narrow again
        self._box_layout = QBoxLayout(QBoxLayout.Direction.TopToBottom, self)
        self._box_layout.setContentsMargins(0, 0, 0, 0)
        self._box_layout.addWidget(stretched_widget, 1)
        self._box_layout.addWidget(other_widget)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_row = self.width() >= MIN_ROW_WIDTH_PIXELS
        self._box_layout.setDirection(
            QBoxLayout.Direction.LeftToRight if is_row else QBoxLayout.Direction.TopToBottom
        )


def create_widget_row(*widgets: QWidget | None) -> QWidget:
    """Create a widget that holds `create_row_layout(*widgets)`."""
    row = create_row_layout(*widgets)
    row.setSpacing(4)
    container = QWidget()
    container.setLayout(row)
    return container
