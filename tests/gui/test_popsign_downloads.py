"""The first-start question, and the order of PopSign downloads in the GUI."""

import pytest
from PySide6.QtWidgets import QApplication

from signseek.gui.core.action_ids import ActionId
from signseek.gui.downloads import visible_entry_monitor
from signseek.painting.animation import VideoAnimation
from signseek_engine.downloads import downloader
from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.lexicon.edits.word_lists import add_word_list, add_words_to_list
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.search.service import SearchResult
from signseek_engine.util.filesystem import get_user_data_directory
from tests.support.fake_archive_server import NO_DELAY_CONFIG
from tests.support.gui_helpers import TIMEOUT_MS, click_and_wait, wait_until_idle
from tests.support.lexicons import add_synthetic_sign, read_entry_by_gloss
from tests.support.videos import render_moving_square, write_video

pytestmark = pytest.mark.slow

GLOSSES = ["apple", "bread", "cheese", "doll", "egg"]


@pytest.fixture
def lexicon(tmp_path, popsign_server, monkeypatch):
    asl_lexicon = create_lexicon(tmp_path / "asl.db", "ASL")
    for index, gloss in enumerate(GLOSSES):
        add_synthetic_sign(asl_lexicon, gloss, "wave")
        video = write_video(tmp_path / "a.mp4", render_moving_square(6 + index)).read_bytes()
        popsign_server.add_clip(gloss, video, read_entry_by_gloss(asl_lexicon, gloss).forms[0].key)
    monkeypatch.setattr(downloader, "HttpClientConfig", lambda: NO_DELAY_CONFIG)
    monkeypatch.setattr(visible_entry_monitor, "POLL_INTERVAL_MS", 20)
    return asl_lexicon


def wait_for_polls(qtbot, window):
    wait_until_idle(qtbot, window)
    for _ in range(2):
        qtbot.waitSignal(window.download_controls.entry_monitor.poll_timer.timeout).wait()


def list_granted_sources():
    return [source for source in DownloadSource if DownloadConsent(source=source).is_granted]


def test_one_click_fetches_visible_then_listed_then_other_signs(
    qtbot, open_window, lexicon, popsign_server
):
    """The archive is unreachable throughout, which must not delay PopSign."""
    window = open_window(lexicon=lexicon.path)
    banner = window.download_controls.welcome_banner
    for source in DownloadSource:
        assert DownloadConsent(source=source).host in banner.message_label.text()
    assert "5 videos" in banner.message_label.text()
    assert QApplication.activeModalWidget() is None
    popsign_server.blocked_title = "apple"
    click_and_wait(qtbot, window, banner.accept_button)
    qtbot.waitUntil(lambda: bool(popsign_server.requested_titles), timeout=TIMEOUT_MS)
    assert list_granted_sources() == list(DownloadSource)

    with lexicon.begin_write_transaction() as connection:
        add_words_to_list(connection, add_word_list(connection, "Unit 1"), ["doll"])
    click_and_wait(qtbot, window, window.sidebar.buttons[ActionId.SHOW_WORD_LISTS])
    wait_for_polls(qtbot, window)
    window.browser.search_word("egg")
    wait_for_polls(qtbot, window)
    popsign_server.release_event.set()
    qtbot.waitUntil(window.download_controls.status_bar.isHidden, timeout=TIMEOUT_MS)
    assert popsign_server.requested_titles == ["apple", "egg", "doll", "bread", "cheese"]
    wait_until_idle(qtbot, window)
    animation = window.browser.word_search_page.card_grid.cards[0].animation_view.animation
    assert isinstance(animation, VideoAnimation)
    assert len(animation.frame_times) > 1


def test_no_is_remembered_and_sends_nothing(
    qtbot, open_window, lexicon, popsign_server, archive_server
):
    window = open_window(lexicon=lexicon.path)
    click_and_wait(qtbot, window, window.download_controls.welcome_banner.decline_button)
    window.close()
    window = open_window(lexicon=lexicon.path)
    assert window.download_controls.welcome_banner.isHidden()
    window.browser.search_word("egg")
    wait_for_polls(qtbot, window)
    assert not window.download_controls.manager.queue.is_busy
    assert popsign_server.requested_titles == archive_server.requested_paths == []


def test_released_consent_file_covers_only_archive(
    qtbot, open_window, lexicon, popsign_server, archive_server
):
    get_user_data_directory().mkdir(parents=True, exist_ok=True)
    (get_user_data_directory() / "downloads-allowed-from.txt").write_text(archive_server.address)
    archive_server.add_item("a", "zebra")
    window = open_window(lexicon=lexicon.path)
    question = window.download_controls.welcome_banner.message_label.text()
    assert DownloadConsent(source=DownloadSource.POPSIGN).host in question
    window.browser.search_word("egg")
    qtbot.waitUntil(lambda: bool(archive_server.requested_paths), timeout=TIMEOUT_MS)
    qtbot.waitUntil(lambda: not window.download_controls.manager.queue.is_busy, timeout=TIMEOUT_MS)
    assert not popsign_server.requested_titles
    assert list_granted_sources() == [DownloadSource.ARCHIVE]


def test_entry_download_counts_video_fetched_for_screen(
    qtbot, open_window, lexicon, popsign_server
):
    DownloadConsent(source=DownloadSource.POPSIGN).set_granted(True)
    popsign_server.blocked_title = "egg"
    window = open_window(lexicon=lexicon.path)
    messages = []
    window.services.message_posted.connect(messages.append)
    window.browser.open_entry(SearchResult(read_entry_by_gloss(lexicon, "egg").id, "egg"))
    qtbot.waitUntil(lambda: bool(popsign_server.requested_titles), timeout=TIMEOUT_MS)
    click_and_wait(qtbot, window, window.download_controls.entry_download_button)
    popsign_server.release_event.set()
    qtbot.waitUntil(lambda: bool(messages), timeout=TIMEOUT_MS)
    assert messages == ["Added 1 video for “egg”."]
