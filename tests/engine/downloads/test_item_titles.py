"""Tests of parsing and searching archive item titles."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.downloads.item_index import ArchiveTitle, find_items_by_word, store_titles
from signseek_engine.metadata.entry_text import EntryText


@pytest.mark.parametrize(
    ("title", "expected_words"),
    [
        ("curse,cuss,swear,salty", "curse|cuss|swear|salty"),
        ("dazzle, blind", "dazzle|blind"),
        ("police-verb", "police"),
        ("expect,figure on-verb", "expect|figure on"),
        ("school,shoal-fish", "school|shoal"),
        ("morning,a.m..mp4", "morning|a.m."),
        ("Sunday", "sunday"),
        ("bat (animal)", "bat"),
        ("t-shirt", "t-shirt"),
        ("x-ray-verb", "x-ray"),
        ("brother-in-law", "brother-in-law"),
        ("twenty-one", "twenty-one"),
        ("check-in", "check-in"),
        ("so-so", "so-so"),
        ("well-known,famous", "well-known|famous"),
        (" , -", ""),
    ],
)
def test_title_is_split_into_words_without_hint(title, expected_words):
    assert "|".join(ArchiveTitle.from_text(title).words) == expected_words


@given(st.text() | st.text("ab-,( ).'/"))
def test_any_title_yields_matchable_words_and_valid_glosses(text):
    title = ArchiveTitle.from_text(text)
    for word in title.words:
        assert title.compute_match_rank(word) is not None
        assert EntryText(word, title.words).to_normalised().gloss


@pytest.mark.slow
@pytest.mark.parametrize(
    ("word", "expected_titles"),
    [
        ("HOT", ["hot", "hot,spicy", "hot,live-electricity", "stolen,hot"]),
        ("ice cream", ["ice-cream"]),
        ("electricity", []),
        ("cafe", ["Café"]),
        ("dont", ["don't"]),
        ("*", []),
    ],
)
def test_word_search_returns_matching_titles_by_rank(empty_lexicon, word, expected_titles):
    titles = ["stolen,hot", "hot dog", "hot,live-electricity", "hot,spicy", "shot", "hot"]
    titles += ["ice-cream", "Café", "don't"]
    with empty_lexicon.begin_write_transaction() as connection:
        store_titles(connection, {f"{index}ASL": title for index, title in enumerate(titles)})
        assert [item.title for item in find_items_by_word(connection, word)] == expected_titles
