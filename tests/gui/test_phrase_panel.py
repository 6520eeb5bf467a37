from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from pympi.Elan import Eaf
from PySide6.QtCore import QPoint, Qt

from signseek.gui.capture import phrase_panel as panel_module
from signseek.gui.core.action_ids import ActionId
from signseek.gui.window_manager import WindowManager
from signseek_engine.phrases.elan_writer import GLOSS_TIER
from signseek_engine.phrases.segment_editing import MIN_SEGMENT_SECONDS
from signseek_resources import SAMPLE_QUERY_PATH
from tests.support.gui_helpers import (
    TIMEOUT_MS,
    accept_next_dialog,
    click_and_wait,
    get_visible_glosses,
    wait_until_idle,
)
from tests.support.phrases import ASL_GLOSSES, write_phrase_pose_file
from tests.support.videos import render_sign_frames, write_video

LEFT_BUTTON = Qt.MouseButton.LeftButton


def open_file_page(qtbot, window, path):
    window.input_panel.open_file(path)
    page = window.input_panel.file_page
    qtbot.waitUntil(lambda: bool(page.scanner.scanned_ranges), timeout=TIMEOUT_MS)
    return page


@pytest.fixture
def page(qtbot, window, tmp_path):
    return open_file_page(
        qtbot, window, write_phrase_pose_file(ASL_GLOSSES, tmp_path / "phrase.pose")
    )


def expect_results(qtbot, window):
    return qtbot.waitSignal(window.browser.results_shown, timeout=TIMEOUT_MS)


@pytest.mark.slow
def test_clicking_phrase_segment_loops_and_ranks_it(qtbot, window, page):
    buttons = page.phrase_panel.timeline.segment_buttons
    clip_range = page.view.filmstrip.marked_range
    assert len(buttons) == len(ASL_GLOSSES)
    assert all(button.isVisible() for button in buttons)
    with expect_results(qtbot, window):
        click_and_wait(qtbot, window, buttons[1])
    assert window.browser.results_page.hits[0].gloss == buttons[1].gloss == "book"
    assert page.view.player.loop_range == buttons[1].edge_times
    assert page.view.player.clock.is_playing

    with expect_results(qtbot, window):
        qtbot.keyClick(buttons[1], Qt.Key.Key_Right)
    assert window.browser.results_page.hits[0].gloss == buttons[2].gloss
    with expect_results(qtbot, window):
        click_and_wait(qtbot, window, page.phrase_panel.split_button)
    assert (page.view.filmstrip.marked_range, page.phrase_panel.timeline.selected_button) == (
        clip_range,
        None,
    )
    assert not buttons[0].isVisible()


@pytest.mark.slow
def test_moved_edge_and_corrected_gloss_are_exported(qtbot, window, page, tmp_path, monkeypatch):
    button = page.phrase_panel.timeline.segment_buttons[0]
    start, end = button.edge_times
    assert end - start - 0.2 - 1 / 15 > MIN_SEGMENT_SECONDS  # so that neither edge is clamped
    drag_pixels = button.width() / (end - start) * 0.2
    with expect_results(qtbot, window):
        qtbot.mousePress(button, LEFT_BUTTON, pos=QPoint(button.width() - 2, 10))
        qtbot.mouseMove(button, QPoint(button.width() - round(drag_pixels), 10))
        qtbot.mouseRelease(button, LEFT_BUTTON, pos=QPoint(button.width() - 2, 10))
    assert button.edge_times == pytest.approx((start, end - 0.2))
    assert (
        window.browser.lookup_controller.current_lookup.attempts[-1].sign.end_seconds
        == button.edge_times[1]
    )

    with expect_results(qtbot, window):
        page.view.player.pause_at(start + 1 / 15)
        page.start_button.click()
    assert button.edge_times == pytest.approx((start + 1 / 15, end - 0.2))

    def choose_other_entry(dialog):
        wait_until_idle(qtbot, window)
        assert [summary.entry_id for summary in dialog.summaries] == [
            match.entry_id for match in button.segment.matches
        ]
        dialog.search_field.setText("giraffe")
        wait_until_idle(qtbot, window)
        return True

    monkeypatch.setattr(panel_module.EntryPickerDialog, "run_modal", choose_other_entry)
    page.phrase_panel.correct_button.click()
    with expect_results(qtbot, window):
        page.view.player.pause_at(start)
        page.start_button.click()
    assert button.gloss == "giraffe"

    eaf_path = tmp_path / "phrase.eaf"
    monkeypatch.setattr(panel_module, "prompt_for_save_path", lambda *_: eaf_path)
    with qtbot.waitSignal(page.phrase_panel.message_posted, timeout=TIMEOUT_MS):
        click_and_wait(qtbot, window, page.phrase_panel.export_button)
    annotations = Eaf(eaf_path).get_annotation_data_for_tier(GLOSS_TIER)
    assert len(annotations) == len(ASL_GLOSSES)
    assert annotations[0] == (
        *(round(edge_time * 1000) for edge_time in button.edge_times),
        button.gloss,
    )
    assert not page.phrase_panel.timeline.has_unexported_edits
    with expect_results(qtbot, window):
        page.view.player.pause_at(start + 1 / 15)
        page.start_button.click()
    assert page.phrase_panel.timeline.has_unexported_edits


@pytest.mark.slow
def test_unexported_correction_is_discarded_only_after_confirmation(
    qtbot, window, page, monkeypatch
):
    panel, timeline = window.input_panel, page.phrase_panel.timeline
    button = timeline.segment_buttons[0]
    assert not timeline.has_unexported_edits
    timeline.replace_segment(button, replace(button.segment, assigned_gloss="giraffe"))
    with monkeypatch.context() as patch:
        patch.setattr(panel.screen_capture, "source", Mock())
        for close_clip in (
            page.back_button.click,
            panel.open_sample,
            panel.look_up_last_sign,
            panel.show_screen_page,
            panel.toggle_recording,
            window.study.study_all_decks,
            lambda: window.study.study_deck(None),
            window.spelling.spell_button.click,
            window.window_actions.qt_actions[ActionId.RESTORE_BACKUP].trigger,
            window.close,
        ):
            run_modal = Mock(return_value=False)
            patch.setattr(panel_module.PromptDialog, "run_modal", run_modal)
            close_clip()
            wait_until_idle(qtbot, window)
            run_modal.assert_called_once()
            assert button in timeline.segment_buttons

    assert window.isVisible()
    accept_next_dialog()
    page.back_button.click()
    assert page.clip is None


@pytest.mark.slow
def test_opening_another_lexicon_prompts_once_for_corrections(qtbot, window, page, monkeypatch):
    timeline = page.phrase_panel.timeline
    button = timeline.segment_buttons[0]
    timeline.replace_segment(button, replace(button.segment, assigned_gloss="giraffe"))
    window_manager = WindowManager(window.services.settings, None)
    window_manager.window = window
    run_modal = Mock(side_effect=[False, True])
    monkeypatch.setattr(panel_module.PromptDialog, "run_modal", run_modal)
    monkeypatch.setattr(window_manager, "_replace_window", lambda _: window.close())

    window_manager._switch_lexicon(window.services.lexicon.path)
    wait_until_idle(qtbot, window)
    assert window.isVisible()
    assert timeline.has_unexported_edits
    window_manager._switch_lexicon(window.services.lexicon.path)
    qtbot.waitUntil(window.isHidden, timeout=TIMEOUT_MS)
    assert run_modal.call_count == 2


@pytest.mark.slow
@pytest.mark.parametrize("assigned_gloss", [None, "giraffe"])
def test_stopping_capture_closes_replay_unless_corrected(window, page, assigned_gloss):
    timeline = page.phrase_panel.timeline
    button = timeline.segment_buttons[0]
    if assigned_gloss:
        timeline.replace_segment(button, replace(button.segment, assigned_gloss=assigned_gloss))
    window.input_panel._is_replay_open = True  # a real capture needs an X server
    window.input_panel.screen_capture.state_changed.emit()
    assert page.isVisible() == (button in timeline.segment_buttons) == bool(assigned_gloss)


@pytest.mark.slow
def test_single_sign_hides_timeline_until_requested(qtbot, window):
    panel = open_file_page(qtbot, window, SAMPLE_QUERY_PATH).phrase_panel
    assert not panel.timeline.isVisible()
    click_and_wait(qtbot, window, panel.split_button)
    assert [button.gloss for button in panel.timeline.segment_buttons if button.isVisible()] == [
        "book"
    ]
    window.input_panel.show_camera_page()
    assert not panel.timeline.segment_buttons


@pytest.mark.slow
def test_long_video_is_tracked_only_in_view_with_results_beside_it(qtbot, window, tmp_path):
    images = render_sign_frames("wave")
    sign_times = 300 + np.arange(len(images)) / 15
    rest_times = [*range(0, 300, 4), *range(304, 700, 4)]
    times = sorted([*rest_times, *sign_times])
    path = write_video(
        tmp_path / "long.mp4", [images[0]] * 75 + images + [images[0]] * 99, times=times
    )
    page = open_file_page(qtbot, window, path)
    assert page.width() > 1100
    assert not page.phrase_panel.timeline.segment_buttons

    page.view.player.seek(301)
    qtbot.waitUntil(lambda: bool(page.phrase_panel.timeline.segment_buttons), timeout=TIMEOUT_MS)
    assert [scanned.time_range for scanned in page.scanner.scanned_ranges] == [(0, 10), (296, 306)]
    with expect_results(qtbot, window):
        page.look_up_button.click()
    wait_until_idle(qtbot, window)
    assert 300 < window.browser.lookup_controller.current_lookup.attempts[0].sign.end_seconds < 302
    assert window.size().toTuple() == (1280, 720)
    assert page.width() > 2 * window.browser.width()
    assert len(get_visible_glosses(window)) >= 4
