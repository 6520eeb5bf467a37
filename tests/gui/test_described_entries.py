"""Entries with no example, on the results page, the entry page and the command line."""

import json

import pytest
from PySide6.QtCore import Qt

from signseek.gui.pages import results
from signseek_resources import SAMPLE_QUERY_PATH
from tests.support.cli_runner import run_signseek
from tests.support.described import DESCRIBED_GLOSSES, write_described_lexicon
from tests.support.gui_helpers import make_attempt_from_track, press_key, submit_attempt
from tests.support.lexicons import make_sign_recording


@pytest.fixture
def lexicon_path(tmp_path):
    return write_described_lexicon(tmp_path / "described.db", {"book": "tap"})


@pytest.mark.slow
def test_described_entries_that_miss_the_first_page_get_a_row(
    qtbot, open_window, lexicon_path, monkeypatch
):
    monkeypatch.setattr(results, "CARDS_PER_PAGE", 2)
    window = open_window(lexicon=lexicon_path)
    submit_attempt(qtbot, window, make_attempt_from_track(make_sign_recording("tap").track))
    page = window.browser.results_page
    row_cards = page.described_row.cards
    assert [card.hit.gloss for card in row_cards] == DESCRIBED_GLOSSES[1:7]
    assert [card.hit.gloss for card in page.card_grid.cards] == ["book", "don't know", "elect"]
    assert page.card_grid.cards[1].note_label.full_text == "No example yet."

    row_cards[0].setFocus()
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Return):
        press_key(qtbot, window, key)
    entry_page = window.browser.entry_page
    assert entry_page.entry.gloss == "he"
    assert entry_page.form_text_label.text().startswith("No example yet.")
    assert "Handshape: spread fingers\n" in entry_page.description_label.text()
    assert not entry_page.compare_button.isEnabled()


@pytest.mark.slow
def test_lookup_json_lists_described_entries_like_matches(lexicon_path):
    process = run_signseek(
        "--lexicon", lexicon_path, "lookup", SAMPLE_QUERY_PATH, "--json", "--top", 2
    )
    result = json.loads(process.stdout)
    described_glosses = {match["gloss"] for match in result["described"]}
    assert len(described_glosses) == 6
    assert described_glosses <= set(DESCRIBED_GLOSSES) - {m["gloss"] for m in result["matches"]}
    assert result["described"][0].keys() == result["matches"][0].keys()
