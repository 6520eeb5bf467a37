import json

import numpy as np
import pytest
from pympi.Elan import Eaf
from PySide6.QtCore import Qt

from signseek.gui.core.action_ids import ActionId
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.live.session import CapturedSegment, FrameResult
from signseek_engine.phrases.elan_writer import GLOSS_TIER
from signseek_engine.study.grading import Verdict
from signseek_engine.util.arrays import interpolate_at_times
from signseek_engine.video import Frame
from tests.support.cli_runner import run_signseek
from tests.support.gui_helpers import (
    TIMEOUT_MS,
    click_and_wait,
    make_attempt_for_gloss,
    submit_attempt,
    wait_until_idle,
)
from tests.support.phrases import make_phrase_track
from tests.support.signs import make_track_from_points
from tests.support.spelling import generate_spelled_points
from tools.training.sample_query import POSE_FILE_FRAME_RATE, write_pose_file

pytestmark = pytest.mark.slow

WORD = "city"


def make_spelled_track(frame_rate=15):
    return make_track_from_points(generate_spelled_points(WORD, frame_rate), frame_rate=frame_rate)


def get_current_page(window):
    return window.browser.page_stack.currentWidget()


def type_and_enter(qtbot, window, field, text):
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    wait_until_idle(qtbot, window)


def test_chart_opens_entries_and_figure_spells_typed_words(qtbot, window):
    chart, word_page = window.spelling.alphabet_page, window.spelling.word_page
    for character, gloss in [("i", "i"), ("3", "three")]:
        click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_ALPHABET])
        click_and_wait(qtbot, window, chart.tiles[character])
        assert window.browser.entry_page.hit.gloss == gloss
    window.window_actions.trigger_action(ActionId.GO_BACK)
    type_and_enter(qtbot, window, chart.word_field, "Ann")
    slow_animation = word_page.spelling_view.animation
    assert slow_animation.spelling.text == "ann"
    word_page.pace_slider.set_pace(3)
    wait_until_idle(qtbot, window)
    assert word_page.spelling_view.animation.duration_seconds < slow_animation.duration_seconds

    window.browser.search_word("Xiomara")
    wait_until_idle(qtbot, window)
    click_and_wait(qtbot, window, window.browser.word_search_page.spelling_row.buttons[0])
    assert get_current_page(window) is word_page
    assert word_page.spelling_view.animation.spelling.text == "xiomara"


def test_spelled_camera_attempt_offers_linked_word_until_next_sign(qtbot, window):
    panel = window.browser.results_page.spelled_words_panel
    segment = CapturedSegment(make_spelled_track(), (), is_manual=False)
    with qtbot.waitSignal(window.browser.results_shown, timeout=TIMEOUT_MS):
        window.input_panel.camera_page.pipeline._build_attempt(segment)
    wait_until_idle(qtbot, window)
    click_and_wait(qtbot, window, panel.word_row.buttons[panel.word_row.words.index(WORD)])
    assert window.browser.entry_page.hit.gloss == WORD
    submit_attempt(qtbot, window, make_attempt_for_gloss("book"))
    assert get_current_page(window) is window.browser.results_page
    assert not panel.isVisible()


def test_window_command_line_and_elan_agree_on_spelled_segment(qtbot, window, tmp_path):
    signs = make_phrase_track(["mother", "book"])
    times = np.arange(0, signs.times[-1], 1 / POSE_FILE_FRAME_RATE)
    spelled_points = make_spelled_track(POSE_FILE_FRAME_RATE).points
    path, elan_path = tmp_path / "phrase.pose", tmp_path / "phrase.eaf"
    sign_points = interpolate_at_times(signs.points, signs.times, times)
    # Both parts get the same shoulders.
    widths = [np.ptp(points[0, 42:44, 0]) for points in (sign_points, spelled_points)]
    sign_points = (sign_points - sign_points[0, 42:44].mean(axis=0)) * widths[1] / widths[0]
    sign_points += spelled_points[0, 42:44].mean(axis=0)
    write_pose_file(path, np.concatenate([sign_points, spelled_points]))

    window.input_panel.open_file(path)
    timeline = window.input_panel.file_page.phrase_panel.timeline
    qtbot.waitUntil(lambda: bool(timeline.segment_buttons), timeout=TIMEOUT_MS)
    glosses = [button.gloss for button in timeline.segment_buttons]
    assert (len(glosses), glosses[-1]) == (3, f"fs-{WORD}")
    for button, is_spelled in zip(timeline.segment_buttons[1:], (False, True), strict=True):
        wait_until_idle(qtbot, window)
        with qtbot.waitSignal(window.browser.results_shown, timeout=TIMEOUT_MS):
            button.click()
        assert window.browser.results_page.spelled_words_panel.isVisible() == is_spelled

    result = run_signseek("lookup", path, "--phrase", "--json", "--elan", elan_path)
    assert json.loads(result.stdout)["signs"][-1]["spelling"]["gloss"] == glosses[-1]
    annotations = sorted(Eaf(str(elan_path)).get_annotation_data_for_tier(GLOSS_TIER))
    assert [annotation[2] for annotation in annotations] == glosses


def test_practice_in_both_directions(qtbot, window):
    spelling = window.spelling
    window.study.show_home_page()
    click_and_wait(qtbot, window, spelling.read_button)
    page = spelling.reading_page
    for is_right, expected_pace in [(True, 1.25), (True, 1.5), (False, 1.25)]:
        assert page.spelling_view.animation.spelling.text == page.word
        type_and_enter(qtbot, window, page.answer_field, page.word.upper() if is_right else "x")
        assert (page.banner.verdict is Verdict.RIGHT) == is_right
        assert page.pace_slider.pace == expected_pace
        type_and_enter(qtbot, window, page.answer_field, "")

    window.study.show_home_page()
    click_and_wait(qtbot, window, spelling.spell_button)
    pipeline, page = window.input_panel.camera_page.pipeline, spelling.camera_page
    assert (pipeline.is_full_rate, pipeline.is_hands_free) == (True, False)
    page.show_word(WORD)
    track, matched_counts = make_spelled_track(), []
    for time, points in zip(track.times, track.points, strict=True):
        frame = Frame(time, np.zeros((8, 8, 3), np.uint8))
        pipeline.frame_tracked.emit(FrameResult(frame, points, None, False, None))
        matched_counts.append(len(page.word_row.highlighted_range))
    assert set(matched_counts) == set(range(len(WORD) + 1))
    assert page.next_word_timer.isActive()
    window.window_actions.trigger_action(ActionId.GO_BACK)
    assert (pipeline.is_full_rate, pipeline.is_hands_free) == (False, True)


def test_lexicon_of_another_language_offers_no_spelling(qtbot, open_window, tmp_path):
    window = open_window(lexicon=create_lexicon(tmp_path / "bsl.db", "BSL").path)
    window.window_actions.trigger_action(ActionId.SHOW_ALPHABET)
    assert get_current_page(window) is not window.spelling.alphabet_page
    window.browser.search_word("Xiomara")
    wait_until_idle(qtbot, window)
    assert window.browser.word_search_page.spelling_row.isHidden()
    assert window.sidebar.buttons[ActionId.SHOW_ALPHABET].isHidden()
    assert window.spelling.exercise_panel.isHidden()
    assert not window.input_panel.camera_page.pipeline.reads_spelling
