import shutil

import pytest

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import delete_entries, merge_entries
from signseek_engine.lexicon.edits.word_lists import delete_word_list
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.summaries import read_word_list_items, read_word_lists
from signseek_engine.lexicon.schema import INITIAL_DATA_VERSION
from signseek_engine.lexicon.starter_lessons import read_starter_lessons
from signseek_engine.study.overview import read_study_overview
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.lexicons import read_entry_by_gloss
from tests.support.package_helpers import apply_edit, transfer_package
from tests.support.study import START_TIME


def test_new_lexicon_has_ten_complete_lessons_and_counts_as_unedited():
    lexicon = open_lexicon()
    _, *lessons = read_study_overview(lexicon, START_TIME, 20).decks
    assert len(lessons) == 10
    assert {status.deck.name: len(status.deck.cards) for status in lessons} == {
        name: 2 * len(entry_keys) for name, entry_keys in read_starter_lessons().values()
    }
    assert lexicon.data_version == INITIAL_DATA_VERSION


def test_built_in_and_empty_lexicons_get_no_lessons(empty_lexicon):
    assert read_word_lists(open_lexicon(BUILT_IN_LEXICON_PATH)) == []
    assert read_word_lists(empty_lexicon) == []


def test_lesson_omits_a_deleted_entry_and_follows_a_merged_one(tmp_path):
    lexicon = Lexicon(shutil.copyfile(BUILT_IN_LEXICON_PATH, tmp_path / "older.db"))
    hello, bye, goodbye = (read_entry_by_gloss(lexicon, g).id for g in ("hello", "bye", "goodbye"))
    apply_edit(lexicon, delete_entries, [hello])
    apply_edit(lexicon, merge_entries, goodbye, [bye])
    lesson = read_word_lists(open_lexicon(lexicon.path))[0]
    assert [item.word for item in read_word_list_items(lexicon, lesson.id)[:2]] == [
        "goodbye",
        "please",
    ]


@pytest.mark.slow
def test_deleted_lesson_stays_deleted_and_a_package_duplicates_none(tmp_path):
    student = open_lexicon()
    deleted_lesson, *expected_lessons = read_word_lists(student)
    apply_edit(student, delete_word_list, deleted_lesson.id)
    teacher = open_lexicon(shutil.copyfile(BUILT_IN_LEXICON_PATH, tmp_path / "teacher.db"))
    assert transfer_package(teacher, student).lesson_list_id is None
    assert read_word_lists(open_lexicon()) == expected_lessons
