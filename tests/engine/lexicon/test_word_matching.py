import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import add_entry
from signseek_engine.lexicon.edits.word_lists import add_word_list, add_words_to_list
from signseek_engine.lexicon.queries.summaries import read_word_list_items
from signseek_engine.lexicon.queries.word_matching import get_word_matcher
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.search.service import SearchService

GLOSSES = (
    "what,brother,color,run,deodorant,nice,meet,you,love,i love you,don't know,know,do,not,"
    "center,travel,organize,for,well,we,will,see,saw,glass,glasses,ice,ice cream,c,favourite,"
    "gray,can,WHY?,3.5,3,5"
)


def create_lexicon(path, entry_texts):
    lexicon = Lexicon(path, create=True)
    with lexicon.begin_write_transaction() as connection:
        for entry_text in entry_texts:
            add_entry(connection, entry_text)
    return lexicon


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    entry_texts = [*map(EntryText, GLOSSES.split(",")), EntryText("me", ("I",))]
    return create_lexicon(tmp_path_factory.mktemp("matching") / "words.db", entry_texts)


def search_glosses(lexicon, text):
    return [hit.gloss for hit in SearchService(lexicon).search_by_text(text).hits]


GLOSSES_BY_WORD = {
    "WHAT?": "what",
    "why": "WHY?",
    "brothers": "brother",
    "colours": "color",
    "ran": "run",
    "centres": "center",
    "travelling": "travel",
    "organised": "organize",
    "favorite": "favourite",
    "grey": "gray",
    "glasses": "glasses",
    "ice-creams": "ice cream",
    "Don\u2019t know": "don't know",
    "dont know": "don't know",
    "didn't know": "don't know",
    "3.5!": "3.5",
}


@pytest.mark.parametrize(("word", "gloss"), GLOSSES_BY_WORD.items())
def test_search_lists_entry_of_word_first(lexicon, word, gloss):
    assert search_glosses(lexicon, word)[0] == gloss


def test_word_list_links_same_entries_as_search(lexicon):
    expected = GLOSSES_BY_WORD | dict.fromkeys(["four", "we'll", "don't", "nice to meet you"])
    with lexicon.begin_write_transaction() as connection:
        list_id = add_word_list(connection, "Unit")
        add_words_to_list(connection, list_id, expected)
    assert {item.word: item.gloss for item in read_word_list_items(lexicon, list_id)} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ran", ["run"]),
        ("saw", ["saw", "see"]),
        ("Nice to meet you!", ["nice", "meet", "you"]),
        ("I love you, brothers", ["i love you", "brother"]),
        ("I dont know you", ["me", "don't know", "you"]),
        ("you know you can't", ["you", "know", "you", "can", "not"]),
        ("we'll run", ["we", "will", "run"]),
        ("brother's", ["brother"]),
        ("ice c", ["ice cream"]),
        ("ice cre", ["ice cream"]),
    ],
)
def test_search_returns_expected_glosses_in_order(lexicon, text, expected):
    assert search_glosses(lexicon, text) == expected


def test_search_reports_unmatched_words_as_typed(lexicon):
    search_service = SearchService(lexicon)
    assert search_service.search_by_text("nice to meet you, Zoë!").unmatched_words == ["to", "Zoë"]
    assert search_service.search_by_text("Zoë").unmatched_words == ["Zoë"]
    assert search_service.search_by_text("colours").unmatched_words == []


def test_german_lexicon_matches_compounds_but_no_english_inflections(tmp_path):
    glosses = ["Kind", "Hand", "Wörterbuch", "Schwester", "Großmutter", "Frühstück", "Schule"]
    lexicon = create_lexicon(tmp_path / "dgs.db", map(EntryText, glosses))
    assert not get_word_matcher(lexicon).match_word("hands").entry_ids
    assert search_glosses(lexicon, "buch") == ["Wörterbuch"]
    assert search_glosses(lexicon, "Schule? Kind!") == ["Schule", "Kind"]


def test_matcher_includes_entry_added_after_search(tmp_path):
    lexicon = create_lexicon(tmp_path / "words.db", [EntryText("cat")])
    assert not get_word_matcher(lexicon).match_word("mice").entry_ids
    with lexicon.begin_write_transaction() as connection:
        entry_id = add_entry(connection, EntryText("mouse"))
    assert get_word_matcher(lexicon).match_word("mice").entry_ids == (entry_id,)


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.sampled_from(["I", "love", "you", "ice", "cream", "xyzzy", "ran"]), min_size=1))
def test_phrase_matches_cover_every_word_once_in_order(lexicon, words):
    matches = get_word_matcher(lexicon).match_phrase(" ".join(words))
    assert " ".join(match.text for match in matches) == " ".join(words)
