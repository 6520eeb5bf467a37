import pytest
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import add_entry
from signseek_engine.lexicon.edits.forms import add_form, set_form_description
from signseek_engine.lexicon.edits.word_lists import add_word_list, add_words_to_list
from signseek_engine.lexicon.queries.summaries import (
    read_entry_summaries,
    read_topics,
    read_word_list_items,
)
from signseek_engine.lexicon.queries.text_search import EntryFilter, EntrySortKey, search_entries
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.entry_text import EntryText

SPECIAL_GLOSSES = [
    "TRUE",
    "None",
    "#BACK",
    "this/it",
    "=A1",
    "<b>",
    '"',
    "AND",
    "*",
    "100%",
    "don't",
]
ENTRY_TEXTS = [
    EntryText("notebook", topics=("School",)),
    EntryText("bookshelf", topics=("Home", "School")),
    EntryText("Book"),
    EntryText("novel", ("book",)),
    EntryText("comic book"),
    EntryText("library", notes="Where a BOOK is borrowed."),
    *map(
        EntryText, ["café", "thank_you", "שָׁלוֹם", "안녕하세요", "图书馆", "Ёлка", *SPECIAL_GLOSSES]
    ),
]


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    new_lexicon = Lexicon(tmp_path_factory.mktemp("words") / "words.db", create=True)
    with new_lexicon.begin_write_transaction() as connection:
        for entry_text in ENTRY_TEXTS:
            add_entry(connection, entry_text)
        set_form_description(connection, 1, {Aspect.HANDS: "One hand", Aspect.MOVEMENT: "Arc"})
        set_form_description(connection, 2, {Aspect.HANDS: "One hand", Aspect.MOVEMENT: "Circle"})
        set_form_description(connection, add_form(connection, 2), {Aspect.MOVEMENT: "Arc"})
        add_words_to_list(
            connection, add_word_list(connection, "Unit"), ["Novel", "zebra", "cafe", "novel", "it"]
        )
    return new_lexicon


def search_glosses(lexicon, *args, **kwargs):
    summaries = read_entry_summaries(lexicon, search_entries(lexicon, EntryFilter(*args, **kwargs)))
    return [summary.text.gloss for summary in summaries]


def test_results_are_ordered_by_gloss_word_prefix_then_notes(lexicon):
    expected = ["Book", "novel", "bookshelf", "comic book", "library"]
    assert search_glosses(lexicon, " BOOK ") == expected


@pytest.mark.parametrize(
    ("search_text", "gloss"),
    [
        *(("cafe", "café"), ("thank-you", "thank_you"), ("של", "שָׁלוֹם"), ("안녀", "안녕하세요")),
        *(("书", "图书馆"), ("елка", "Ёлка"), ("borrow", "library"), ("dont", "don't")),
        *(("notebok", "notebook"), ("libarry", "library"), ("comik book", "comic book")),
    ],
)
def test_search_matches_prefixes_accents_non_latin_scripts_and_typos(lexicon, search_text, gloss):
    assert search_glosses(lexicon, search_text) == [gloss]


@pytest.mark.parametrize("gloss", SPECIAL_GLOSSES)
def test_gloss_with_special_syntax_is_matched_literally(lexicon, gloss):
    assert search_glosses(lexicon, gloss)[0] == gloss


@given(st.text())
def test_arbitrary_text_returns_unique_ids_without_error(lexicon, search_text):
    ids = search_entries(lexicon, EntryFilter(search_text))
    assert len(set(ids)) == len(ids) <= len(ENTRY_TEXTS)


def test_combined_filters_must_match_same_form(lexicon):
    arc_filter = {Aspect.MOVEMENT: "Arc"}
    one_hand_filter = {Aspect.HANDS: "One hand"}
    assert search_glosses(lexicon, aspect_values=arc_filter) == ["bookshelf", "notebook"]
    assert search_glosses(lexicon, aspect_values=arc_filter | one_hand_filter) == ["notebook"]
    assert search_glosses(lexicon, "book", arc_filter, "Home", has_video=False) == ["bookshelf"]
    assert search_glosses(lexicon, "giraffe") == search_glosses(lexicon, has_video=True) == []
    assert read_topics(lexicon) == ["Home", "School"]


def test_word_list_preserves_order_and_unlinked_words(lexicon):
    assert search_glosses(lexicon, list_id=1) == ["novel", "café", "this/it"]
    assert [item.word for item in read_word_list_items(lexicon, 1) if not item.entry_id] == [
        "zebra"
    ]


def test_sort_key_orders_ascending_and_descending(lexicon):
    assert search_glosses(lexicon, topic="School", sort_key=EntrySortKey.MOVEMENT) == [
        "notebook",
        "bookshelf",
    ]
    descending = search_glosses(lexicon, list_id=1, sort_key=EntrySortKey.GLOSS, descending=True)
    assert descending == ["this/it", "novel", "café"]
