"""Shortcuts that belong to a widget, such as a player."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from signseek.gui.core.action_ids import ActionId
from signseek.gui.widgets.icons import create_icon_button


def format_tooltip(action_id: ActionId, text: str = "") -> str:
    """Return `text`, or else the action's text, followed by its first shortcut if it has one."""
    text = text or action_id.text
    if not action_id.shortcuts:
        return text
    key_text = QKeySequence(action_id.shortcuts[0]).toString(QKeySequence.SequenceFormat.NativeText)
    return f"{text} ({key_text})"


def create_action_button(
    action_id: ActionId, icon_name: str, *, checkable: bool = False
) -> QPushButton:
    """Create an icon button that is named after `action_id`. The caller connects it."""
    button = create_icon_button(icon_name, action_id.text, checkable=checkable)
    button.setToolTip(format_tooltip(action_id))
    return button


def bind_shortcuts(
    widget: QWidget, action_id: ActionId, handler: Callable[[], object], tooltip: str = ""
) -> None:
    """Call `handler` on the shortcuts of `action_id`, while `widget` is visible and enabled.

    The tooltip of `widget` becomes `tooltip`, or else the action's text, plus the first shortcut.
    """
    widget.setToolTip(format_tooltip(action_id, tooltip))
    for shortcut in action_id.shortcuts:
        QShortcut(QKeySequence(shortcut), widget).activated.connect(handler)
