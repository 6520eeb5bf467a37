"""What each write reports, which writes reload the models, and which reads wait for a write."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from signseek_engine.lexicon.changes import LexiconChange
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import delete_entries, read_entry_text, update_entry_text
from signseek_engine.lexicon.edits.word_lists import add_word_list
from signseek_engine.lexicon.user_data import read_starred_entries, set_starred
from signseek_engine.search.searcher import Searcher
from signseek_engine.search.service import SearchResult
from tests.support.gui_helpers import (
    TIMEOUT_MS,
    click_and_wait,
    make_attempt_for_gloss,
    submit_attempt,
    wait_until_idle,
)
from tests.support.lexicons import read_entry_by_gloss

pytestmark = pytest.mark.slow


@pytest.fixture
def model_loads(window, monkeypatch):
    """Record each model load after the window has opened."""
    loads = []
    load_searcher = Searcher.from_lexicon
    monkeypatch.setattr(
        Searcher, "from_lexicon", lambda lexicon: loads.append(lexicon) or load_searcher(lexicon)
    )
    return loads


def look_up_top_hit(qtbot, window, attempt):
    window.services.preload_models()
    submit_attempt(qtbot, window, attempt)
    return window.browser.results_page.hits[0]


def edit_entry_text(window, entry_id, **fields):
    window.services.submit_edit(
        "Edit",
        lambda connection: update_entry_text(
            connection, entry_id, replace(read_entry_text(connection, entry_id), **fields)
        ),
    )


def test_local_edits_do_not_reload_all_models(qtbot, window, model_loads):
    services = window.services
    attempt = make_attempt_for_gloss("book")
    hit = look_up_top_hit(qtbot, window, attempt)
    services.report_changes()
    changes = []
    services.lexicon_changed.connect(changes.append)

    window.browser.open_entry(hit)
    wait_until_idle(qtbot, window)
    click_and_wait(qtbot, window, window.browser.entry_page.star_button)
    assert window.browser.entry_page.star_button.isChecked()
    assert services.undo_stack.undo_redo_names == ("", "")
    for submit in [
        lambda: edit_entry_text(window, hit.entry_id, notes="A note"),
        lambda: services.submit_edit("List", lambda connection: add_word_list(connection, "A")),
        services.undo_edit,
        services.redo_edit,
        lambda: edit_entry_text(window, hit.entry_id, gloss="renamed"),
    ]:
        submit()
        wait_until_idle(qtbot, window)
    assert changes == [
        LexiconChange.STARS,
        LexiconChange.ENTRIES,
        *[LexiconChange.WORD_LISTS] * 3,
        LexiconChange.ENTRIES | LexiconChange.WORD_LISTS,  # a starter lesson has the word
    ]
    assert look_up_top_hit(qtbot, window, attempt).gloss == "renamed"
    assert not model_loads

    services.submit_edit("Delete", lambda connection: delete_entries(connection, [hit.entry_id]))
    wait_until_idle(qtbot, window)
    assert LexiconChange.FORMS in changes[-1]
    assert look_up_top_hit(qtbot, window, attempt).entry_id != hit.entry_id
    assert not model_loads


def test_local_write_does_not_hide_external_write(qtbot, window, model_loads):
    services = window.services
    attempt = make_attempt_for_gloss("book")
    hit = look_up_top_hit(qtbot, window, attempt)
    starred_id = read_entry_by_gloss(services.lexicon, "drink").id
    changes = []
    services.lexicon_changed.connect(changes.append)

    # Like another process, a second `Lexicon` shares only the file.
    with Lexicon(services.lexicon.path).begin_write_transaction() as connection:
        delete_entries(connection, [hit.entry_id])
    services.submit_write(lambda lexicon: set_starred(lexicon, starred_id, starred=True))
    wait_until_idle(qtbot, window)

    assert changes == [LexiconChange.ALL]
    assert look_up_top_hit(qtbot, window, attempt).entry_id != hit.entry_id
    assert len(model_loads) == 1


def test_entry_page_loads_while_write_waits_for_lock(qtbot, window):
    services = window.services
    page = window.browser.entry_page
    entry = read_entry_by_gloss(services.lexicon, "book")
    ordered_results = []

    with closing(sqlite3.connect(services.lexicon.path, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        services.submit_write(lambda lexicon: set_starred(lexicon, entry.id, starred=True))
        services.submit_read(read_starred_entries, ordered_results.append)
        window.browser.open_entry(SearchResult(entry.id, entry.gloss))
        qtbot.waitUntil(lambda: page.entry is not None, timeout=TIMEOUT_MS)
        assert not page.entry.starred
        assert not ordered_results
    wait_until_idle(qtbot, window)

    assert page.entry.starred
    assert ordered_results == [{entry.id: entry.gloss}]
