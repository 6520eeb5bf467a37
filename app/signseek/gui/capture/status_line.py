"""The status line below the preview, which shows an instruction or a warning."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QProgressBar, QVBoxLayout, QWidget

from signseek.gui.widgets.controls import create_label, create_row_layout
from signseek.gui.widgets.icons import create_icon_button


class StatusLine(QWidget):
    """Reserves two lines of text, so that the preview above it keeps its size."""

    def __init__(self) -> None:
        super().__init__()
        self._message_label = create_label(wrap=True)
        self._warning_label = create_label(role="notice", wrap=True)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for label in (self._message_label, self._warning_label):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            label.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 20)
            column.addWidget(label)
        self._warning_label.hide()

    @property
    def warning_text(self) -> str:
        return self._warning_label.text()

    def show_message(self, text: str) -> None:
        self._set_texts(text, "")

    def show_warning(self, text: str) -> None:
        if text != self.warning_text:
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))
        self._set_texts("", text)

    def _set_texts(self, message: str, warning: str) -> None:
        self._message_label.setText(message)
        self._warning_label.setText(warning)
        self._message_label.setVisible(not warning)
        self._warning_label.setVisible(bool(warning))


class ProgressStatusLine(QWidget):
    """A status line beside which the progress of tracking appears, with a cancel button."""

    def __init__(self) -> None:
        super().__init__()
        self._status_line = StatusLine()
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setAccessibleName(self.tr("Following the hands"))
        self._progress_bar.setFixedSize(70, 8)
        self.cancel_button = create_icon_button("stop", self.tr("Stop following the hands"))
        row = create_row_layout(self._status_line, self._progress_bar, self.cancel_button)
        row.setStretch(0, 1)
        self.setLayout(row)
        self.hide_progress()

    @property
    def warning_text(self) -> str:
        return self._status_line.warning_text

    def show_message(self, text: str) -> None:
        self._status_line.show_message(text)

    def show_warning(self, text: str) -> None:
        self._status_line.show_warning(text)

    def show_progress(self, percentage: int) -> None:
        self._progress_bar.setValue(percentage)
        self._progress_bar.show()
        self.cancel_button.show()

    def hide_progress(self) -> None:
        self._progress_bar.hide()
        self.cancel_button.hide()
