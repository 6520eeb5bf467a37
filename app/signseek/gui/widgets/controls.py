"""Factories for styled widgets. A `role` selects a rule of the style sheet in `theme`."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QWidget,
)

MAX_CAPTION_LINES = 4


def create_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Create a plain-text label. A default QLabel would parse a gloss such as `<b>` as markup."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setProperty("role", role)
    label.setWordWrap(wrap)
    return label


def create_caption_label() -> QLabel:
    """Create a label of bounded size, because a credit may be of any length."""
    label = create_label(role="small", wrap=True)
    label.setMinimumWidth(1)
    label.setMaximumHeight(MAX_CAPTION_LINES * label.fontMetrics().lineSpacing())
    label.setAlignment(Qt.AlignmentFlag.AlignTop)
    return label


def create_button(text: str, role: str = "", *, checkable: bool = False) -> QPushButton:
    """Create a button that displays `&` literally, not as a mnemonic marker."""
    button = QPushButton(text.replace("&", "&&"))
    button.setProperty("role", role)
    button.setCheckable(checkable)
    return button


def create_row_layout(*widgets: QWidget | None) -> QHBoxLayout:
    """Create a horizontal layout without margins. Each None in `widgets` adds a stretch."""
    row = QHBoxLayout()
    row.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        if widget is None:
            row.addStretch()
        else:
            row.addWidget(widget)
    return row


def create_line_edit(accessible_name: str, placeholder: str = "") -> QLineEdit:
    line_edit = QLineEdit()
    line_edit.setAccessibleName(accessible_name)
    line_edit.setPlaceholderText(placeholder)
    return line_edit


def create_combo_box(accessible_name: str) -> QComboBox:
    """Create a combo box whose width is independent of its items, which may be long user text."""
    combo = QComboBox()
    combo.setAccessibleName(accessible_name)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.setMinimumContentsLength(9)
    return combo


def set_combo_items(combo: QComboBox, items: Iterable[tuple[str, object]]) -> None:
    """Replace the (text, value) items of `combo`, keeping the selected value if it remains."""
    selected_value = combo.currentData()
    combo.clear()
    for text, value in items:
        combo.addItem(text, value)
    combo.setCurrentIndex(max(combo.findData(selected_value), 0))


def set_style_role(widget: QWidget, role: str) -> None:
    """Set the `role` property of `widget`, and reapply the style sheet."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


class ElidedLabel(QLabel):
    """A single-line plain-text label that elides its text instead of widening the layout."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.full_text = ""
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_full_text(self, text: str) -> None:
        self.full_text = text
        self.setAccessibleName(text)
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.set_full_text(self.full_text)
