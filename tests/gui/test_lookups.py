import gc
import shutil
import threading
import tracemalloc

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from signseek.gui.controllers import lookup_pages
from signseek_engine.import_formats.row import ClipRow
from signseek_engine.lexicon.importer import import_rows
from signseek_engine.lexicon.user_data import read_recent_lookups
from signseek_engine.metadata.description import Aspect
from signseek_engine.video import read_frames
from signseek_resources import BUILT_IN_LEXICON_PATH, SAMPLE_QUERY_PATH
from tests.support.gui_helpers import (
    TIMEOUT_MS,
    click_and_wait,
    get_visible_glosses,
    make_attempt_for_gloss,
    make_attempt_from_track,
    select_picker_value,
    submit_attempt,
    wait_until_idle,
)
from tests.support.signs import SyntheticSign, generate_sign_points, make_track_from_points
from tests.support.videos import render_sign_frames, write_video


@pytest.fixture(scope="module")
def book_attempt():
    return make_attempt_for_gloss("book")


@pytest.fixture(scope="module")
def apple_attempt():
    return make_attempt_for_gloss("apple")


@pytest.fixture(scope="module")
def non_sign_attempt():
    """Return an attempt with a high, wide movement and a handshape that ASL does not use."""
    non_sign = SyntheticSign(
        lambda t: (-1.5 + 2.2 * t, -1.2 + 1.5 * (t % 0.5)), finger_curls=(1, 1, 1, 0, 1)
    )
    return make_attempt_from_track(
        make_track_from_points(generate_sign_points(non_sign), noise=0.03)
    )


@pytest.mark.parametrize("gloss", ["baby", "bathroom", "more"])
def test_real_sign_at_camera_is_found_by_auto_capture(qtbot, open_window, data_directory, gloss):
    window = open_window(camera=data_directory / "queries-home" / f"a-{gloss}.mp4")
    qtbot.waitUntil(lambda: window.browser.results_page.isVisible(), timeout=TIMEOUT_MS)
    wait_until_idle(qtbot, window)
    assert gloss in get_visible_glosses(window)


@pytest.mark.slow
def test_sample_shows_six_animated_results_and_more_on_request(qtbot, window):
    qtbot.waitUntil(window.top_bar.sample_button.isVisible, timeout=TIMEOUT_MS)  # no camera
    with qtbot.waitSignal(window.browser.results_shown, timeout=TIMEOUT_MS):
        click_and_wait(qtbot, window, window.top_bar.sample_button)
    wait_until_idle(qtbot, window)
    grid = window.browser.results_page.card_grid
    assert window.size().toTuple() == (1280, 720)
    assert get_visible_glosses(window)[0] == "book"
    assert len(get_visible_glosses(window)) == 6
    assert grid.cards[0].likelihood_label.text() == "Likely"
    assert grid.cards[0].animation_view.animation.tag == "Computed"
    click_and_wait(qtbot, window, grid.show_more_button)
    assert len(grid.cards) == 24


def test_dropped_file_is_looked_up(qtbot, window):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(SAMPLE_QUERY_PATH)])
    button_and_modifier = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    with qtbot.waitSignal(window.browser.results_shown, timeout=TIMEOUT_MS):
        window.dropEvent(
            QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime_data, *button_and_modifier)
        )
    assert window.browser.results_page.hits[0].gloss == "book"


@pytest.mark.slow
def test_opening_file_hides_previous_results(qtbot, window, book_attempt, tmp_path):
    submit_attempt(qtbot, window, book_attempt)
    window.input_panel.open_file(tmp_path / "missing.mp4")
    wait_until_idle(qtbot, window)
    assert not window.browser.results_page.isVisible()

    window.browser.show_lookup_page()
    click_and_wait(qtbot, window, window.browser.results_page.sign_again_button)
    with qtbot.waitSignal(window.browser.results_shown, timeout=TIMEOUT_MS):
        window.input_panel.open_sample()
    assert len(window.browser.lookup_controller.current_lookup.attempts) == 2


@pytest.mark.slow
def test_video_imported_while_open_is_found_and_plays_from_lexicon(qtbot, window, tmp_path):
    video = write_video(tmp_path / "taught.mp4", render_sign_frames("circle"))
    query = shutil.copy(video, tmp_path / "query.mp4")
    list(import_rows(window.services.lexicon, [ClipRow(video, "<b>=A1 & 수어")]))
    video.unlink()
    with qtbot.waitSignal(window.browser.results_shown, timeout=TIMEOUT_MS):
        window.input_panel.open_file(query)
    card = window.browser.results_page.card_grid.cards[0]
    click_and_wait(qtbot, window, card)
    entry_page = window.browser.entry_page
    assert entry_page.heading_label.text() == "<b>=A1 & 수어"
    assert (
        entry_page.heading_label.textFormat()
        is card.gloss_label.textFormat()
        is Qt.TextFormat.PlainText
    )
    assert entry_page.example_combo.currentText() == "taught.mp4"
    assert len(entry_page.player.animation_view.animation.frame_times) > 10
    assert not entry_page.player.animation_view.animation.tag


@pytest.mark.slow
def test_filter_hides_results_and_shows_hidden_count(qtbot, window, book_attempt):
    submit_attempt(qtbot, window, book_attempt)
    results_page = window.browser.results_page
    select_picker_value(qtbot, window, results_page.filter_bar.pickers[Aspect.HANDS], "One hand")
    one_handed_hits = [
        hit for hit in results_page.hits if hit.description.values[Aspect.HANDS] == ["One hand"]
    ]
    assert [card.hit for card in results_page.card_grid.cards] == one_handed_hits[:12]
    hit_count = len(results_page.hits)
    assert results_page.filter_bar.show_all_button.text().startswith(
        f"{hit_count - len(one_handed_hits)} of {hit_count} hidden"
    )
    click_and_wait(qtbot, window, results_page.filter_bar.show_all_button)
    assert get_visible_glosses(window)[0] == "book"


@pytest.mark.slow
def test_no_likely_match_shows_advice(qtbot, window, book_attempt, non_sign_attempt):
    submit_attempt(qtbot, window, non_sign_attempt)
    assert window.browser.results_page.advice_label.text().startswith("No sure match.")
    submit_attempt(qtbot, window, book_attempt)
    assert not window.browser.results_page.advice_label.isVisible()


@pytest.mark.slow
def test_incidental_movement_keeps_results_and_offers_its_own(
    qtbot, window, book_attempt, non_sign_attempt
):
    submit_attempt(qtbot, window, book_attempt)
    submit_attempt(qtbot, window, non_sign_attempt, is_deliberate=False)
    assert get_visible_glosses(window)[0] == "book"
    assert len(read_recent_lookups(window.services.lexicon)) == 1
    click_and_wait(qtbot, window, window.browser.notification_bar.action_button)
    assert window.browser.lookup_controller.current_lookup.attempts[0] is non_sign_attempt


@pytest.mark.slow
@pytest.mark.parametrize("finger_curls", [(0, 0, 1, 1, 1), (0.3, 0.4, 0.4, 0.4, 0.4)])
@pytest.mark.parametrize("wrist_position", [(-0.5, -0.25), (-0.42, -0.45)])
def test_ear_scratch_keeps_results(qtbot, window, book_attempt, finger_curls, wrist_position):
    scratch = SyntheticSign(
        lambda t: (wrist_position[0], wrist_position[1] + 0.02 * np.sin(10 * np.pi * t)),
        finger_curls,
    )
    submit_attempt(qtbot, window, book_attempt)
    submit_attempt(
        qtbot,
        window,
        make_attempt_from_track(make_track_from_points(generate_sign_points(scratch))),
        is_deliberate=False,
    )
    assert get_visible_glosses(window)[0] == "book"


@pytest.mark.slow
def test_auto_captured_sign_replaces_results(qtbot, window, book_attempt, apple_attempt):
    submit_attempt(qtbot, window, book_attempt)
    submit_attempt(qtbot, window, apple_attempt, is_deliberate=False)
    assert get_visible_glosses(window)[0] == "apple"


@pytest.mark.slow
def test_imitating_displayed_sign_keeps_page_and_offers_compare(qtbot, window, book_attempt):
    submit_attempt(qtbot, window, book_attempt)
    click_and_wait(qtbot, window, window.browser.results_page.card_grid.cards[0])
    submit_attempt(qtbot, window, book_attempt, is_deliberate=False)
    assert window.browser.entry_page.isVisible()
    click_and_wait(qtbot, window, window.browser.notification_bar.action_button)
    assert window.browser.practice_page.answer_view.comparison_view.isVisible()


@pytest.mark.slow
def test_sign_again_combines_attempts_unless_dismissed(
    qtbot, window, book_attempt, non_sign_attempt
):
    browser = window.browser
    submit_attempt(qtbot, window, book_attempt)
    click_and_wait(qtbot, window, browser.results_page.sign_again_button)
    submit_attempt(qtbot, window, non_sign_attempt, is_deliberate=False)
    assert "2 attempts" in browser.results_page.heading_label.full_text
    assert "book" in get_visible_glosses(window)

    click_and_wait(qtbot, window, browser.results_page.sign_again_button)
    browser.notification_bar.clear_message()
    submit_attempt(qtbot, window, non_sign_attempt)
    assert "book" not in get_visible_glosses(window)


@pytest.mark.slow
def test_attempt_is_written_to_disk_only_when_saved(
    qtbot, window, book_attempt, home_directory, monkeypatch
):
    submit_attempt(qtbot, window, book_attempt)
    assert {path.name for path in home_directory.rglob("*") if path.is_file()} <= {
        "lexicon.db",
        "settings.ini",
    }
    monkeypatch.setattr(
        lookup_pages, "prompt_for_attempt_path", lambda _: home_directory / "mine.mp4"
    )
    click_and_wait(qtbot, window, window.browser.results_page.save_button)
    assert len(list(read_frames(home_directory / "mine.mp4"))) == len(book_attempt.frames)

    monkeypatch.setattr(
        lookup_pages, "prompt_for_attempt_path", lambda _: home_directory / "no" / "mine.mp4"
    )
    click_and_wait(qtbot, window, window.browser.results_page.save_button)
    assert "mine.mp4 was not written" in window.browser.notification_bar.message_label.text()


@pytest.mark.slow
def test_read_only_lexicon_allows_lookup_and_reports_star_error(qtbot, open_window, book_attempt):
    window = open_window(lexicon=BUILT_IN_LEXICON_PATH)
    submit_attempt(qtbot, window, book_attempt)
    assert not window.browser.notification_bar.isVisible()
    click_and_wait(qtbot, window, window.browser.results_page.card_grid.cards[0])
    click_and_wait(qtbot, window, window.browser.entry_page.star_button)
    assert "cannot be written to" in window.browser.notification_bar.message_label.text()
    assert not window.browser.entry_page.star_button.isChecked()


@pytest.mark.slow
def test_200_lookups_leak_no_thread_widget_or_memory(qtbot, window, book_attempt, apple_attempt):
    def run_lookups_and_count_resources(lookup_count):
        window.show()
        for index in range(lookup_count):
            submit_attempt(qtbot, window, (book_attempt, apple_attempt)[index % 2])
        window.hide()  # discards the cards' cached frames, whose number depends on timing
        qtbot.waitUntil(lambda: not window.services.render_worker.is_busy, timeout=TIMEOUT_MS)
        gc.collect()
        return threading.active_count(), len(QApplication.allWidgets())

    baseline_counts = run_lookups_and_count_resources(4)
    assert run_lookups_and_count_resources(180) == baseline_counts
    tracemalloc.start()  # slow, so it covers only the last lookups
    try:
        run_lookups_and_count_resources(4)
        baseline_bytes = tracemalloc.get_traced_memory()[0]
        assert run_lookups_and_count_resources(16) == baseline_counts
        assert (
            tracemalloc.get_traced_memory()[0] - baseline_bytes < 200_000
        )  # far less than one lookup allocates
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_instructions_depend_on_camera_presence(qtbot, window):
    browser = window.browser
    camera_controller = window.input_panel.camera_page.camera_controller
    heading_label, _ = browser.welcome_page.step_labels[0]
    button = browser.results_page.sign_again_button
    qtbot.waitUntil(lambda: bool(camera_controller.error_message), timeout=TIMEOUT_MS)
    assert (heading_label.text(), button.text()) == ("Open a video", "Add another video")
    camera_controller.device_names = {"id": "Webcam"}
    camera_controller.state_changed.emit()
    assert (heading_label.text(), button.text()) == ("Sit back", "Sign it again")
