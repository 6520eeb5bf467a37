import pytest
from fsrs import Rating
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from signseek.gui.core.action_ids import ActionId
from signseek.gui.pages import study_session
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.summaries import read_word_lists
from signseek_engine.search.service import SearchResult
from signseek_engine.study.grading import Verdict
from signseek_engine.study.scheduling import CardKind
from tests.support.gui_helpers import (
    TIMEOUT_MS,
    accept_next_dialog,
    click_and_wait,
    find_unnamed_controls,
    make_attempt_from_track,
    press_key,
    submit_attempt,
    wait_until_idle,
)
from tests.support.lexicons import add_synthetic_sign, make_sign_recording, select_rows
from tests.support.package_helpers import create_word_list
from tests.support.study import make_finger_attempt

pytestmark = pytest.mark.slow

SIGN_NAMES = ["open", "tap"]


@pytest.fixture
def study_window(qtbot, open_window, empty_lexicon):
    """Return a window on the Study page, with no camera and one lesson of two signs."""
    for sign_name in SIGN_NAMES:
        add_synthetic_sign(empty_lexicon, sign_name, sign_name)
    create_word_list(empty_lexicon, "Unit 1", *SIGN_NAMES)
    window = open_window(lexicon=empty_lexicon.path)
    qtbot.waitUntil(window.isActiveWindow)
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_STUDY])
    return window


def read_ratings(window):
    return [rating for (rating,) in select_rows(window.services.lexicon, schema.reviews.c.rating)]


def make_attempt(sign_name):
    return make_attempt_from_track(make_sign_recording(sign_name).track)


def get_right_choice_index(page):
    return [choice.is_right for choice in page.content.choices].index(True)


def test_keyboard_session_is_overruled_self_graded_and_summarised(qtbot, study_window):
    window = study_window
    page = window.study.session_page
    assert not find_unnamed_controls(window)
    for _ in range(3):  # Study now, and two introductions
        press_key(qtbot, window, Qt.Key.Key_Return)
    press_key(qtbot, window, str(2 - get_right_choice_index(page)))
    assert page.card_view.answer_view.banner.verdict is Verdict.DIFFERENT
    assert read_ratings(window) == [Rating.Again]
    press_key(qtbot, window, "4")
    assert read_ratings(window) == [Rating.Easy]
    press_key(qtbot, window, "r")
    assert read_ratings(window) == []
    press_key(qtbot, window, "4")
    press_key(qtbot, window, str(2 - get_right_choice_index(page)))
    press_key(qtbot, window, Qt.Key.Key_Return)

    assert page.step.card.kind is CardKind.PRODUCTION
    assert not page.card_view.answer_view.isVisible()
    assert not find_unnamed_controls(window)
    press_key(qtbot, window, Qt.Key.Key_Return)
    assert page.card_view.answer_view.player.animation_view.animation
    press_key(qtbot, window, Qt.Key.Key_Return)
    assert read_ratings(window) == [Rating.Easy, Rating.Again, Rating.Good]
    click_and_wait(qtbot, window, page.finish_button)
    summary_page = window.study.summary_page
    assert summary_page.card_count_tile.value_label.text() == "3"
    assert len(summary_page.card_grid.cards) == 1
    press_key(qtbot, window, Qt.Key.Key_Return)
    assert window.study.home_page.due_tile.value_label.text() == "2"
    assert window.services.undo_stack.undo_redo_names == ("", "")


def test_session_runs_hands_free_and_stores_no_recording(qtbot, study_window, monkeypatch):
    monkeypatch.setattr(study_session, "RIGHT_ANSWER_DELAY_MS", 0)
    monkeypatch.setattr(study_session, "WRONG_ANSWER_DELAY_MS", 0)
    monkeypatch.setattr(study_session, "MIN_REACTION_SECONDS", -60)
    window = study_window
    page, summary_page = window.study.session_page, window.study.summary_page
    expected_tracks = select_rows(window.services.lexicon, schema.tracks.c.hash)
    click_and_wait(qtbot, window, window.study.home_page.study_button)
    has_made_mistake = False
    while not summary_page.isVisible():
        gloss = page.content.entry.gloss
        if page.step.is_introduction:
            attempt = make_attempt(gloss)
        elif page.step.card.kind is CardKind.RECOGNITION:
            attempt = make_finger_attempt(get_right_choice_index(page) + 1)
        else:
            attempt = make_attempt(gloss if has_made_mistake else ({*SIGN_NAMES} - {gloss}).pop())
            has_made_mistake = True
        content = page.content
        submit_attempt(qtbot, window, attempt, is_deliberate=False)
        qtbot.waitUntil(lambda content=content: page.content is not content, timeout=TIMEOUT_MS)
        wait_until_idle(qtbot, window)
    assert sorted(read_ratings(window)) == [Rating.Again] + [Rating.Good] * 8
    assert summary_page.learned_tile.value_label.text() == "2"
    assert select_rows(window.services.lexicon, schema.tracks.c.hash) == expected_tracks


def test_entry_is_added_to_a_list_and_practised_without_a_review(qtbot, study_window):
    window = study_window
    window.browser.open_entry(SearchResult(1, "open"))
    wait_until_idle(qtbot, window)
    accept_next_dialog("Mine", combo_text="A new list")
    click_and_wait(qtbot, window, window.browser.entry_page.add_to_list_button)
    new_list = read_word_lists(open_lexicon(window.services.lexicon.path))[-1]
    assert (new_list.name, new_list.word_count) == ("Mine", 1)

    click_and_wait(qtbot, window, window.browser.entry_page.practise_button)
    banner = window.browser.practice_page.answer_view.banner
    submit_attempt(qtbot, window, make_attempt("open"))
    assert (banner.title_label.text(), banner.property("role")) == ("Right", "right")
    submit_attempt(qtbot, window, make_attempt("tap"))
    assert (banner.title_label.text(), banner.property("role")) == ("A different sign", "different")
    assert banner.detail_label.text().startswith("It looked like “tap”. Weak hand differs most")
    assert read_ratings(window) == []


def test_typed_name_creates_first_own_list(qtbot, open_window):
    def type_list_name():
        if (dialog := QApplication.activeModalWidget()) is None:
            QTimer.singleShot(10, type_list_name)
            return
        qtbot.keyClicks(dialog.focusWidget(), "Signs")
        dialog.accept_button.click()

    window = open_window()
    window.browser.open_entry(SearchResult(1, ""))
    wait_until_idle(qtbot, window)
    QTimer.singleShot(0, type_list_name)
    click_and_wait(qtbot, window, window.browser.entry_page.add_to_list_button)
    word_lists = read_word_lists(open_lexicon(window.services.lexicon.path))
    assert ("Signs", 1) in [(item.name, item.word_count) for item in word_lists]


def test_sidebar_checks_study_during_session_started_from_lists(qtbot, study_window):
    def get_checked_ids():
        return [key for key, button in window.sidebar.buttons.items() if button.isChecked()]

    window = study_window
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_WORD_LISTS])
    click_and_wait(qtbot, window, window.editor.word_lists_page.study_button)
    assert get_checked_ids() == [ActionId.SHOW_STUDY]
    click_and_wait(qtbot, window, window.study.session_page.finish_button)
    assert get_checked_ids() == [ActionId.SHOW_WORD_LISTS]


def test_first_question_offers_another_introduced_word(qtbot, open_window):
    window = open_window()
    page = window.study.session_page
    window.study.study_all_decks()
    wait_until_idle(qtbot, window)
    introduced_headings = set()
    while page.step.is_introduction:
        introduced_headings.add(page.content.entry.heading)
        page.handle_record_key()
        wait_until_idle(qtbot, window)
    distractors = {choice.heading for choice in page.content.choices if not choice.is_right}
    assert distractors & introduced_headings


def test_escape_finishes_session_with_summary_only_after_an_answer(qtbot, study_window):
    window = study_window
    press_key(qtbot, window, Qt.Key.Key_Return)
    assert window.study.session_page.isVisible()
    press_key(qtbot, window, Qt.Key.Key_Escape)
    assert window.study.home_page.isVisible()

    click_and_wait(qtbot, window, window.study.home_page.study_button)
    for key in (Qt.Key.Key_Return, Qt.Key.Key_Return, "1", Qt.Key.Key_Escape):
        press_key(qtbot, window, key)
    assert window.study.summary_page.isVisible()
    assert window.study.summary_page.card_count_tile.value_label.text() == "1"
    press_key(qtbot, window, Qt.Key.Key_Escape)
    assert window.study.home_page.isVisible()
