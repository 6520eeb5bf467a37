import random

import numpy as np
import pytest

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import add_entry, merge_entries
from signseek_engine.lexicon.edits.forms import set_form_description
from signseek_engine.lexicon.edits.meanings import set_form_sense
from signseek_engine.metadata.description import ASPECT_VALUES, Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.meaning import LabelledText
from signseek_engine.search.service import SearchService
from signseek_engine.study.choices import CHOICE_COUNT, build_word_choices
from signseek_engine.study.finger_count import count_held_fingers
from signseek_engine.study.grading import Verdict, grade_attempt
from signseek_engine.study.overview import read_study_overview
from signseek_engine.study.scheduling import CardKind
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.gui_helpers import make_attempt_for_gloss, make_attempt_from_track
from tests.support.lexicons import TAP_SIGN, add_synthetic_sign, read_entry_by_gloss
from tests.support.package_helpers import apply_edit, create_word_list
from tests.support.signs import generate_sign_points, make_sign_track, make_track_from_points
from tests.support.study import START_TIME, add_lesson, make_finger_attempt


@pytest.fixture(scope="module")
def built_in():
    lexicon = Lexicon(BUILT_IN_LEXICON_PATH)
    return lexicon, SearchService(lexicon)


def grade_gloss(lexicon, service, attempt, gloss):
    entry = read_entry_by_gloss(lexicon, gloss)
    return grade_attempt(lexicon, service, attempt, entry, entry.get_form(None))


def build_choices(lexicon, service, gloss, deck_glosses=(), seed=0):
    entry = read_entry_by_gloss(lexicon, gloss)
    deck_ids = [read_entry_by_gloss(lexicon, other).id for other in deck_glosses]
    form = entry.get_form(None)
    choices = build_word_choices(lexicon, service, entry, form, deck_ids, random.Random(seed))
    return {choice.heading: choice.is_right for choice in choices}


@pytest.mark.slow
def test_other_sign_is_named_with_advice(built_in):
    attempt = make_attempt_for_gloss("book")
    assert grade_gloss(*built_in, attempt, "book").verdict is Verdict.RIGHT
    grade = grade_gloss(*built_in, attempt, "hello")
    assert (grade.verdict, grade.seen_heading) == (Verdict.DIFFERENT, "book")
    assert "one hand" in grade.advice


@pytest.mark.slow
@pytest.mark.parametrize(("gloss", "synonym"), [("mother", "mom"), ("need", "must")])
def test_synonym_is_right_and_is_no_distractor(built_in, gloss, synonym):
    grade = grade_gloss(*built_in, make_attempt_for_gloss(synonym), gloss)
    assert (grade.verdict, grade.seen_heading) == (Verdict.RIGHT, "")
    for seed in range(3):
        choices = build_choices(*built_in, gloss, [synonym, "book"], seed)
        assert len(choices) == CHOICE_COUNT
        assert [heading for heading, is_right in choices.items() if is_right] == [gloss]
        assert "book" in choices
        assert synonym not in choices


def test_lexicon_of_one_sign_rejects_another_sign_and_offers_no_choices(empty_lexicon):
    add_synthetic_sign(empty_lexicon, "open", "open")
    service = SearchService(empty_lexicon)
    right_attempt = make_attempt_from_track(make_sign_track("open", 1.3, noise=0.005))
    assert grade_gloss(empty_lexicon, service, right_attempt, "open").verdict is Verdict.RIGHT
    other_attempt = make_attempt_for_gloss("mother")
    assert grade_gloss(empty_lexicon, service, other_attempt, "open").verdict is Verdict.DIFFERENT
    assert build_choices(empty_lexicon, service, "open") == {}


def test_teachers_two_words_for_one_sign_are_both_right(empty_lexicon):
    for gloss, sign_name in [("hello", "wave"), ("hi", "wave"), ("tap", "tap")]:
        add_synthetic_sign(empty_lexicon, gloss, sign_name)
    service = SearchService(empty_lexicon)
    attempt = make_attempt_from_track(make_sign_track("wave"))
    for gloss in ("hello", "hi"):
        assert grade_gloss(empty_lexicon, service, attempt, gloss).verdict is Verdict.RIGHT
        assert build_choices(empty_lexicon, service, gloss) == {gloss: True, "tap": False}


def test_another_form_is_right_unless_it_has_another_sense(empty_lexicon):
    for gloss, sign_name in [("right", "open"), ("other", "tap")]:
        add_synthetic_sign(empty_lexicon, gloss, sign_name)
    target, source = (read_entry_by_gloss(empty_lexicon, gloss) for gloss in ("right", "other"))
    apply_edit(empty_lexicon, merge_entries, target.id, [source.id])
    service = SearchService(empty_lexicon)
    attempt = make_attempt_from_track(make_track_from_points(generate_sign_points(TAP_SIGN)))
    grade = grade_gloss(empty_lexicon, service, attempt, "right")
    assert (grade.verdict, grade.form.id) == (Verdict.RIGHT, source.forms[0].id)
    for entry, sense in [(target, "correct"), (source, "direction")]:
        apply_edit(empty_lexicon, set_form_sense, entry.forms[0].id, LabelledText(sense))
    grade = grade_gloss(empty_lexicon, service, attempt, "right")
    assert (grade.verdict, grade.seen_heading) == (Verdict.DIFFERENT, "right (direction)")


def test_described_sign_has_one_card_and_is_never_graded_wrong(empty_lexicon):
    add_lesson(empty_lexicon, ["wave"])
    for gloss in ("described", "blank"):
        apply_edit(empty_lexicon, add_entry, EntryText(gloss))
    form_id = read_entry_by_gloss(empty_lexicon, "described").forms[0].id
    values = {aspect: next(iter(ASPECT_VALUES[aspect])) for aspect in Aspect}
    apply_edit(empty_lexicon, set_form_description, form_id, values)
    list_id = create_word_list(empty_lexicon, "Unit 2", "described", "blank", "missing")
    cards = read_study_overview(empty_lexicon, START_TIME, 20).find_deck(list_id).deck.cards
    assert [(card.form_id, card.kind) for card in cards] == [(form_id, CardKind.PRODUCTION)]
    service = SearchService(empty_lexicon)
    attempt = make_attempt_from_track(make_sign_track("wave"))
    for gloss in ("described", "blank"):
        assert grade_gloss(empty_lexicon, service, attempt, gloss).verdict is None
    assert build_choices(empty_lexicon, service, "wave") == {}


@pytest.mark.parametrize("finger_count", [1, 2, 3, 4])
def test_held_fingers_are_counted(finger_count):
    assert count_held_fingers(make_finger_attempt(finger_count).sign) == finger_count


def test_moving_fingers_are_not_counted():
    attempt = make_finger_attempt(2, lambda t: (-0.6 + 0.3 * np.sin(4 * np.pi * t), 0))
    assert count_held_fingers(attempt.sign) is None
