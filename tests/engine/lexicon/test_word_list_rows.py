import pytest

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.edits import word_lists
from signseek_engine.lexicon.edits.entries import add_entry
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon.queries.summaries import read_word_list_items, read_word_lists
from signseek_engine.metadata.entry_text import EntryText
from tests.support.lexicons import read_entry_by_gloss
from tests.support.package_helpers import apply_edit, create_word_list, transfer_package


@pytest.fixture
def lexicon(empty_lexicon):
    for gloss in "abcde":
        apply_edit(empty_lexicon, add_entry, EntryText(gloss))
    create_word_list(empty_lexicon, "Unit 1", *"abcd")
    return empty_lexicon


def read_items(lexicon):
    return read_word_list_items(lexicon, read_word_lists(lexicon)[0].id)


def read_words(lexicon):
    return "".join(item.word for item in read_items(lexicon))


def find_item_id(lexicon, word):
    return next(item.id for item in read_items(lexicon) if item.word == word)


def move_words(lexicon, words, direction):
    item_ids = [find_item_id(lexicon, word) for word in words]
    apply_edit(lexicon, word_lists.move_list_items, item_ids, direction)


def update_word(lexicon, old_word, word, gloss):
    entry_id = read_entry_by_gloss(lexicon, gloss).id
    item_id = find_item_id(lexicon, old_word)
    apply_edit(lexicon, word_lists.update_list_item, item_id, word, entry_id)


@pytest.mark.parametrize(
    ("words", "direction", "expected"),
    [("c", -1, "acbd"), ("ab", 1, "cabd"), ("ac", -1, "acbd"), ("cd", 1, "abcd")],
)
def test_moved_rows_stop_at_list_end_and_new_word_is_last(lexicon, words, direction, expected):
    move_words(lexicon, words, direction)
    apply_edit(lexicon, word_lists.add_words_to_list, read_word_lists(lexicon)[0].id, ["e"])
    assert read_words(lexicon) == expected + "e"


@pytest.mark.parametrize(("word", "message"), [(" ", "blank"), ("A", "already has")])
def test_blank_or_duplicate_word_is_rejected(lexicon, word, message):
    with pytest.raises(LexiconError, match=message):
        update_word(lexicon, "b", word, "a")


@pytest.mark.slow
def test_merge_follows_order_and_edits_and_keeps_student_changes(lexicon, tmp_path):
    student = create_lexicon(tmp_path / "student.db", "")
    list_id = read_word_lists(lexicon)[0].id
    transfer_package(lexicon, student, list_id)
    form_id = read_entry_by_gloss(student, "d").forms[0].id
    apply_edit(student, word_lists.set_list_item_form, find_item_id(student, "d"), form_id)
    apply_edit(student, word_lists.add_words_to_list, read_word_lists(student)[0].id, ["z"])
    move_words(lexicon, "d", -1)
    update_word(lexicon, "a", "e", "e")
    update_word(lexicon, "b", "b", "a")
    update_word(lexicon, "c", "x", "c")
    for _ in range(2):
        transfer_package(lexicon, student, list_id)
        assert [(item.word, item.gloss, item.form_id) for item in read_items(student)] == [
            ("e", "e", None),
            ("b", "a", None),
            ("d", "d", form_id),
            ("x", "c", None),
            ("z", None, None),
        ]
