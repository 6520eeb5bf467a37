import os
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from signseek.gui.core.action_ids import ActionId
from signseek.gui.lookup.card_grid import EntryCard
from tests.support.gui_helpers import (
    click_and_wait,
    find_unnamed_controls,
    get_visible_glosses,
    make_attempt_for_gloss,
    press_key,
    submit_attempt,
    wait_until_idle,
)


def open_entry_for_word(qtbot, window, word):
    window.top_bar.search_field.clear()
    qtbot.keyClicks(window.top_bar.search_field, word)
    wait_until_idle(qtbot, window)
    click_and_wait(qtbot, window, window.browser.word_search_page.card_grid.cards[0])


def test_word_search_opens_entry_and_online_dictionary(qtbot, window, monkeypatch):
    opened_urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened_urls.append(url.toString()))
    open_entry_for_word(qtbot, window, "Thank You")
    entry_page = window.browser.entry_page
    assert entry_page.heading_label.text() == "thank you"
    assert "no facial expression" in entry_page.player.animation_view.animation.caption
    assert "Location: head or face" in entry_page.description_label.text()
    assert not opened_urls
    click_and_wait(qtbot, window, entry_page.open_online_button)
    assert opened_urls == ["https://www.signasl.org/sign/thank-you"]


def test_phrase_shows_signs_in_order_and_unmatched_words(qtbot, window):
    page = window.browser.word_search_page
    window.browser.search_word("Zzqqxx, nice to meet you!")
    wait_until_idle(qtbot, window)
    assert get_visible_glosses(window) == ["nice", "to", "meet", "you"]
    assert page.card_grid.cards[2].note_label.full_text == "3. meet"
    assert page.phrase_label.text().endswith("No entry for: Zzqqxx.")
    window.browser.search_word("nice")
    wait_until_idle(qtbot, window)
    assert page.phrase_label.isHidden()


def test_unknown_word_shows_empty_message(qtbot, window):
    qtbot.keyClicks(window.top_bar.search_field, "zzqqxx")
    wait_until_idle(qtbot, window)
    assert window.browser.word_search_page.empty_label.isVisible()
    assert get_visible_glosses(window) == []


@pytest.mark.slow
def test_back_returns_from_similar_sign_to_entry_then_list(qtbot, window):
    open_entry_for_word(qtbot, window, "mother")
    entry_page = window.browser.entry_page
    assert "mom" in [card.hit.gloss for card in entry_page.similar_signs_panel.cards]
    click_and_wait(qtbot, window, entry_page.similar_signs_panel.cards[0])
    assert entry_page.heading_label.text() != "mother"
    click_and_wait(qtbot, window, window.top_bar.back_button)
    assert entry_page.heading_label.text() == "mother"
    click_and_wait(qtbot, window, window.top_bar.back_button)
    assert get_visible_glosses(window)[0] == "mother"


@pytest.mark.slow
def test_stars_persist_across_windows_and_are_studied_in_order(qtbot, open_window):
    window = open_window()
    for word in ("book", "apple"):
        open_entry_for_word(qtbot, window, word)
        click_and_wait(qtbot, window, window.browser.entry_page.star_button)
    window.close()

    window = open_window()
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_STARRED])
    assert get_visible_glosses(window) == ["apple", "book"]
    click_and_wait(qtbot, window, window.browser.study_starred_button)
    assert window.study.session_page.card_view.title_label.full_text == "New sign: apple"


@pytest.mark.slow
def test_recent_lookups_can_be_reopened_and_cleared(qtbot, window):
    for gloss in ("book", "apple"):
        submit_attempt(qtbot, window, make_attempt_for_gloss(gloss))
    history_page = window.browser.history_page
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_HISTORY])
    older_item_position = history_page.lookup_list.visualItemRect(
        history_page.lookup_list.item(1)
    ).center()
    qtbot.mouseClick(
        history_page.lookup_list.viewport(), Qt.MouseButton.LeftButton, pos=older_item_position
    )
    wait_until_idle(qtbot, window)
    assert get_visible_glosses(window)[0] == "book"
    click_and_wait(qtbot, window, window.top_bar.back_button)
    click_and_wait(qtbot, window, history_page.clear_button)
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_HISTORY])
    assert history_page.lookup_list.count() == 0


@pytest.mark.slow
def test_keyboard_finds_opens_and_stars_entry(qtbot, window):
    qtbot.waitUntil(window.isActiveWindow)
    press_key(qtbot, window, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(QApplication.focusWidget(), "book")
    wait_until_idle(qtbot, window)
    second_gloss = get_visible_glosses(window)[1]
    for key in (Qt.Key.Key_Return, Qt.Key.Key_Right, Qt.Key.Key_Return):
        press_key(qtbot, window, key)
    assert window.browser.entry_page.heading_label.text() == second_gloss
    assert window.browser.entry_page.star_button.hasFocus()
    press_key(qtbot, window, Qt.Key.Key_Return)
    press_key(qtbot, window, Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    assert get_visible_glosses(window) == [second_gloss]


def test_tab_order_follows_result_order(qtbot, window):
    qtbot.waitUntil(window.isActiveWindow)
    submit_attempt(qtbot, window, make_attempt_for_gloss("book"))
    grid = window.browser.results_page.card_grid
    window.browser.results_page.sign_again_button.setFocus()
    focused_widgets = []
    while not grid.show_more_button.hasFocus() and len(focused_widgets) < 40:
        press_key(qtbot, window, Qt.Key.Key_Tab)
        focused_widgets.append(QApplication.focusWidget())
    assert [widget for widget in focused_widgets if isinstance(widget, EntryCard)] == grid.cards
    assert len(focused_widgets) < 20


@pytest.mark.slow
def test_every_lookup_control_has_accessible_name(qtbot, window):
    submit_attempt(qtbot, window, make_attempt_for_gloss("book"))
    assert find_unnamed_controls(window) == []
    for control in (
        window.browser.results_page.card_grid.cards[0],
        window.browser.entry_page.compare_button,
    ):
        click_and_wait(qtbot, window, control)
        assert find_unnamed_controls(window) == []
        assert window.size().toTuple() == (1280, 720)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":987"}])
def test_missing_display_reports_remedy(display):
    display_variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {
        name: value for name, value in os.environ.items() if name not in display_variables
    }
    result = subprocess.run(
        [sys.executable, "-m", "signseek"],
        env=environment | display,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert result.stderr.startswith("There is no display")


@pytest.mark.skipif(sys.platform != "linux", reason="Qt needs system libraries only on Linux")
@pytest.mark.parametrize("library", ["libEGL.so.1", "libxcb-cursor.so.0"])
def test_missing_qt_library_reports_remedy(library, tmp_path):
    (tmp_path / library).write_text("the loader finds this first, and cannot use it")
    environment = {"LD_LIBRARY_PATH": str(tmp_path), "DISPLAY": ":987", "QT_QPA_PLATFORM": "xcb"}
    result = subprocess.run(
        [sys.executable, "-m", "signseek"],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "installs Qt's libraries" in result.stderr
    assert "Traceback" not in result.stderr
