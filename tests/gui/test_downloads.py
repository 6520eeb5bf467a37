"""Example video downloads in the GUI."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from signseek.gui.core.action_ids import ActionId
from signseek.gui.downloads import visible_entry_monitor
from signseek.gui.downloads.consent_dialog import DownloadScope
from signseek.painting.animation import VideoAnimation
from signseek_engine.downloads import downloader
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.lexicon.backups.restore import restore_backup
from signseek_engine.lexicon.backups.store import list_backups
from signseek_engine.lexicon.edits.word_lists import add_word_list, add_words_to_list
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.search.service import SearchResult
from tests.support.fake_archive_server import (
    NO_DELAY_CONFIG,
    SCRAPE_PATH,
    simulate_response_timeout,
)
from tests.support.gui_helpers import (
    TIMEOUT_MS,
    accept_next_dialog,
    click_and_wait,
    find_unnamed_controls,
    get_visible_glosses,
    make_attempt_from_track,
    submit_attempt,
    wait_until_idle,
)
from tests.support.lexicons import add_synthetic_sign, make_sign_recording, read_entry_by_gloss
from tests.support.signs import make_sign_track
from tests.support.videos import render_moving_square, write_video

GLOSSES = [f"word{letter}" for letter in "abcdefghijkl"]


@pytest.fixture
def lexicon(tmp_path, archive_server, monkeypatch):
    """Twelve entries with the same sign, each with an archive video that is tracked as it."""
    asl_lexicon = create_lexicon(tmp_path / "asl.db", "ASL")
    video = write_video(tmp_path / "a.mp4", render_moving_square(6)).read_bytes()
    archive_server.page_size = 100
    for gloss in GLOSSES:
        add_synthetic_sign(asl_lexicon, gloss, "wave")
        archive_server.add_item(gloss, gloss, video)

    def create_recording(video, origin, cancellation_token):
        return replace(make_sign_recording("wave"), origin=origin, video=video, track=None)

    monkeypatch.setattr(downloader, "create_recording_from_video", create_recording)
    monkeypatch.setattr(downloader, "HttpClientConfig", lambda: NO_DELAY_CONFIG)
    monkeypatch.setattr(visible_entry_monitor, "POLL_INTERVAL_MS", 20)
    monkeypatch.setattr(visible_entry_monitor, "MIN_ARCHIVE_POLL_COUNT", 2)
    return asl_lexicon


@pytest.fixture
def window(open_window, lexicon, archive_server):
    yield open_window(lexicon=lexicon.path)
    release_pending_requests(archive_server)


def release_pending_requests(archive):
    archive.release_event.set()
    for thread in threading.enumerate():
        if thread.name == "archive request":
            thread.join()


def wait_until(qtbot, condition):
    qtbot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT_MS)


def wait_for_polls(qtbot, window):
    """Wait for three polls of the visible entries, and for the tasks that they start."""
    for _ in range(3):
        qtbot.waitSignal(window.download_controls.entry_monitor.poll_timer.timeout).wait()
    wait_until(qtbot, lambda: not window.download_controls.manager.queue.is_busy)
    wait_until_idle(qtbot, window)


def select_scope_in_next_dialog(scope):
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().scope_buttons[scope].click())
    accept_next_dialog()


def collect_messages(window):
    messages = []
    window.services.message_posted.connect(messages.append)
    return messages


def get_glosses_with_video(lexicon):
    return [gloss for gloss in GLOSSES if read_entry_by_gloss(lexicon, gloss).forms[0].has_video]


@pytest.mark.slow
def test_first_start_offers_videos_and_sends_no_request_without_consent(
    qtbot, window, archive_server
):
    banner = window.download_controls.welcome_banner
    assert DownloadConsent().host in banner.message_label.text()
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().cancel_button.click())
    click_and_wait(qtbot, window, banner.options_button)
    click_and_wait(qtbot, window, banner.decline_button)
    assert banner.isHidden()
    submit_attempt(qtbot, window, make_attempt_from_track(make_sign_track("wave")))
    wait_for_polls(qtbot, window)
    assert window.download_controls.entry_monitor.download_button.isVisible()
    assert not archive_server.requested_paths


@pytest.mark.slow
def test_visible_results_update_in_place_after_consent(qtbot, window, archive_server):
    submit_attempt(qtbot, window, make_attempt_from_track(make_sign_track("wave")))
    grid = window.browser.results_page.card_grid
    grid.verticalScrollBar().setValue(grid.verticalScrollBar().maximum())
    wait_for_polls(qtbot, window)
    visible_glosses = get_visible_glosses(window)
    accept_next_dialog()
    click_and_wait(qtbot, window, window.download_controls.entry_monitor.download_button)
    cards = [card for card in grid.cards if card.hit.gloss in visible_glosses]
    wait_until(
        qtbot,
        lambda: all(isinstance(card.animation_view.animation, VideoAnimation) for card in cards),
    )
    wait_for_polls(qtbot, window)
    assert "Public Domain" in cards[0].note_label.full_text
    assert (
        set(visible_glosses)
        <= set(archive_server.get_requested_paths("/metadata/"))
        <= set(GLOSSES[3:])
    )
    assert get_visible_glosses(window) == visible_glosses
    assert window.download_controls.entry_monitor.download_button.isHidden()
    assert window.services.undo_stack.undo_redo_names == ("", "")


@pytest.mark.slow
def test_entry_and_list_downloads_need_one_consent_prompt(qtbot, window, lexicon):
    window.download_controls.entry_monitor.poll_timer.stop()
    messages = collect_messages(window)
    entry = read_entry_by_gloss(lexicon, "worda")
    window.browser.open_entry(SearchResult(entry.id, entry.gloss))
    wait_until_idle(qtbot, window)
    accept_next_dialog()
    click_and_wait(qtbot, window, window.download_controls.entry_download_button)
    wait_until(qtbot, lambda: window.browser.entry_page.example_combo.count() == 2)
    assert messages == ["Added 1 video for “worda”."]

    with lexicon.begin_write_transaction() as connection:
        add_words_to_list(connection, add_word_list(connection, "Unit 1"), ["wordc", "wordd"])
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_WORD_LISTS])
    click_and_wait(qtbot, window, window.download_controls.list_download_button)
    wait_until(
        qtbot, lambda: window.editor.word_lists_page.summary_label.text().endswith("No video: 0.")
    )
    assert get_glosses_with_video(lexicon) == ["worda", "wordc", "wordd"]


@pytest.mark.slow
def test_visible_entries_download_before_lexicon_batch(qtbot, window, lexicon, archive_server):
    messages = collect_messages(window)
    archive_server.inject_faults("/metadata/wordb", simulate_response_timeout)
    select_scope_in_next_dialog(DownloadScope.LEXICON)
    click_and_wait(qtbot, window, window.download_controls.welcome_banner.options_button)
    wait_until(qtbot, lambda: "/metadata/wordb" in archive_server.requested_paths)
    status_bar = window.download_controls.status_bar
    assert (status_bar.isVisible(), status_bar.progress_bar.text()) == (True, "1 of 12")
    assert not find_unnamed_controls(window)

    window.browser.search_word("wordl")
    wait_until_idle(qtbot, window)
    for _ in range(3):
        qtbot.waitSignal(window.download_controls.entry_monitor.poll_timer.timeout).wait()
    archive_server.release_event.set()
    wait_until(qtbot, status_bar.isHidden)
    assert list(dict.fromkeys(archive_server.get_requested_paths("/metadata/")))[:3] == [
        "worda",
        "wordb",
        "wordl",
    ]
    assert get_glosses_with_video(lexicon) == GLOSSES
    assert messages == ["Added 12 videos for the whole lexicon."]


@pytest.mark.slow
@pytest.mark.parametrize("is_stopped", [False, True])
def test_close_does_not_block_and_download_resumes_unless_stopped(
    qtbot, window, open_window, lexicon, archive_server, is_stopped
):
    archive_server.inject_faults("/items/wordc", simulate_response_timeout)
    select_scope_in_next_dialog(DownloadScope.LEXICON)
    click_and_wait(qtbot, window, window.download_controls.welcome_banner.options_button)
    wait_until(qtbot, lambda: archive_server.get_requested_paths("/items/wordc"))
    if is_stopped:
        click_and_wait(qtbot, window, window.download_controls.status_bar.stop_button)
        wait_until(qtbot, lambda: not window.download_controls.manager.queue.is_busy)
    window.close()
    assert any(thread.name == "archive request" for thread in threading.enumerate())
    assert get_glosses_with_video(lexicon) == GLOSSES[:2]

    reopened_window = open_window(lexicon=lexicon.path)
    wait_for_polls(qtbot, reopened_window)
    assert get_glosses_with_video(lexicon) == (GLOSSES[:2] if is_stopped else GLOSSES)
    assert len(archive_server.get_requested_paths(SCRAPE_PATH)) == 1


@pytest.mark.slow
def test_download_pauses_during_backup_restore(qtbot, window, lexicon, archive_server):
    archive_server.inject_faults("/items/wordb", simulate_response_timeout)
    select_scope_in_next_dialog(DownloadScope.LEXICON)
    click_and_wait(qtbot, window, window.download_controls.welcome_banner.options_button)
    wait_until(qtbot, lambda: archive_server.get_requested_paths("/items/wordb"))
    window.services.restore_started.emit()
    archive_server.release_event.set()
    wait_for_polls(qtbot, window)
    assert get_glosses_with_video(lexicon) == ["worda"]
    click_and_wait(qtbot, window, window.download_controls.status_bar.retry_button)
    wait_until(qtbot, window.download_controls.status_bar.isHidden)
    assert get_glosses_with_video(lexicon) == GLOSSES


@pytest.mark.slow
@pytest.mark.parametrize("interruption", ["close", "restore"])
def test_interrupted_batch_is_published_and_backed_up(
    qtbot, window, lexicon, archive_server, interruption
):
    wait_until(qtbot, lambda: not window.backup_scheduler.worker.is_busy)
    data_version = lexicon.data_version
    [backup] = list_backups(lexicon.path)
    archive_server.inject_faults("/items/wordb", simulate_response_timeout)
    select_scope_in_next_dialog(DownloadScope.LEXICON)
    click_and_wait(qtbot, window, window.download_controls.welcome_banner.options_button)
    wait_until(qtbot, lambda: archive_server.get_requested_paths("/items/wordb"))
    if interruption == "restore":
        window.services.restore_started.emit()
        restore_backup(lexicon.path, backup)
        assert get_glosses_with_video(lexicon) == []
    window.close()
    assert lexicon.data_version != data_version
    oldest_new_backup = list_backups(lexicon.path)[-2]
    restore_backup(lexicon.path, oldest_new_backup)
    assert get_glosses_with_video(lexicon) == ["worda"]


@pytest.mark.slow
def test_withdrawn_consent_stops_downloads(qtbot, window, archive_server):
    accept_next_dialog()
    click_and_wait(qtbot, window, window.download_controls.welcome_banner.options_button)
    click_and_wait(qtbot, window, window.download_controls.welcome_banner.turn_off_button)
    submit_attempt(qtbot, window, make_attempt_from_track(make_sign_track("wave")))
    wait_for_polls(qtbot, window)
    assert (DownloadConsent().is_granted, archive_server.requested_paths) == (False, [])


@pytest.mark.slow
def test_offline_error_is_reported_once_and_lookups_continue(
    qtbot, open_window, lexicon, archive_server
):
    archive_server.shutdown()
    archive_server.socket.close()
    DownloadConsent().set_granted(True)
    window = open_window(lexicon=lexicon.path)
    messages = collect_messages(window)
    retry_timer = window.download_controls.manager.queue.retry_timer
    for _ in range(2):
        submit_attempt(qtbot, window, make_attempt_from_track(make_sign_track("wave")))
        wait_until(qtbot, retry_timer.isActive)
        retry_timer.timeout.emit()
    wait_for_polls(qtbot, window)
    assert [("cannot be reached" in message) for message in messages] == [True]
    assert get_visible_glosses(window)


@pytest.mark.slow
def test_non_asl_lexicon_offers_no_downloads(qtbot, open_window, tmp_path):
    window = open_window(lexicon=create_lexicon(tmp_path / "bsl.db", "BSL").path)
    controls = window.download_controls
    assert all(
        widget.isHidden()
        for widget in (
            controls.welcome_banner,
            controls.entry_download_button,
            controls.list_download_button,
        )
    )
    assert not controls.entry_monitor.poll_timer.isActive()
