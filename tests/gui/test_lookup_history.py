"""The lookup history while another connection holds the write lock."""

import sqlite3
from contextlib import closing, contextmanager

import pytest

from signseek.gui.core.action_ids import ActionId
from signseek_engine.lexicon.user_data import read_recent_lookups
from tests.support.gui_helpers import (
    click_and_wait,
    get_visible_glosses,
    make_attempt_for_gloss,
    submit_attempt,
)


@contextmanager
def hold_write_lock(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.slow
def test_lookup_during_write_is_listed_and_stored_afterwards(qtbot, window):
    lexicon = window.services.lexicon
    with hold_write_lock(lexicon.path):
        for gloss in ("book", "apple"):
            submit_attempt(qtbot, window, make_attempt_for_gloss(gloss))
            assert get_visible_glosses(window)[0] == gloss
        click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_HISTORY])
        assert window.browser.history_page.lookup_list.count() == 2
    qtbot.waitUntil(lambda: len(read_recent_lookups(lexicon)) == 2, timeout=30_000)
    assert [lookup.results[0].gloss for lookup in read_recent_lookups(lexicon)] == ["apple", "book"]


@pytest.mark.slow
def test_lookup_pending_at_close_is_stored_by_next_window(qtbot, open_window):
    window = open_window()
    lexicon = window.services.lexicon
    with hold_write_lock(lexicon.path):
        submit_attempt(qtbot, window, make_attempt_for_gloss("book"))
        window.close()
    open_window().close()
    open_window()
    assert [lookup.results[0].gloss for lookup in read_recent_lookups(lexicon)] == ["book"]
