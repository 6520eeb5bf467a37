import re
from collections import Counter
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut

from signseek.gui.core.action_ids import ActionId
from tests.support.gui_helpers import click_and_wait, press_key

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"
KEY_NAMES = {"comma": ",", "full stop": "."}
TABLE_SHORTCUTS = [
    QKeySequence(shortcut).toString() for action_id in ActionId for shortcut in action_id.shortcuts
]


def read_documented_shortcuts():
    shortcuts = set()
    for path in DOCS_DIRECTORY.rglob("*.md"):
        text = path.read_text(encoding="utf-8")
        shortcuts.update(re.findall(r"(?:(?:Ctrl|Alt|Shift)\+)+\w+", text))
        for key_table in re.findall(r"^\| Key \| Does \|\n.*\n((?:\|.*\n)+)", text, re.MULTILINE):
            for row in key_table.splitlines():
                key_names = re.split(r", | to ", row.split("|")[1].strip())
                shortcuts.update(KEY_NAMES.get(name, name) for name in key_names)
    return shortcuts - {"Enter"}  # handled by the focused control


def test_every_shortcut_is_valid_and_belongs_to_one_action():
    assert "" not in TABLE_SHORTCUTS
    assert [shortcut for shortcut, count in Counter(TABLE_SHORTCUTS).items() if count > 1] == []


def test_documented_shortcuts_are_in_the_table():
    documented_shortcuts = read_documented_shortcuts()
    assert {"Space", ",", "Ctrl+Shift+Z"} <= documented_shortcuts
    assert documented_shortcuts <= set(TABLE_SHORTCUTS)


@pytest.mark.slow
def test_window_binds_exactly_the_table_and_lists_its_actions_in_the_menu(window):
    bound_shortcuts = {
        *(key.toString() for action in window.findChildren(QAction) for key in action.shortcuts()),
        *(shortcut.key().toString() for shortcut in window.findChildren(QShortcut)),
    }
    assert bound_shortcuts == set(TABLE_SHORTCUTS)
    menu_actions = {
        action
        for menu_action in window.menuBar().actions()
        for action in menu_action.menu().actions()
        if not (action.isSeparator() or action.menu())
    }
    assert menu_actions == set(window.window_actions.qt_actions.values())


@pytest.mark.slow
def test_back_button_follows_the_enabled_predicate(window, qtbot):
    press_key(qtbot, window, Qt.Key.Key_4, Qt.KeyboardModifier.ControlModifier)
    assert not window.top_bar.back_button.isEnabled()
    click_and_wait(qtbot, window, window.editor.lexicon_page.add_sign_button)
    assert window.top_bar.back_button.isEnabled()
    press_key(qtbot, window, Qt.Key.Key_Escape)
    assert window.browser.page_stack.currentWidget() is window.editor.lexicon_page
    assert not window.top_bar.back_button.isEnabled()
