"""The player, timeline and marks of an open clip."""

import pytest
from PySide6.QtCore import QPoint, Qt

from signseek.gui.capture import clip_player, file_input
from signseek.gui.capture.region_preview import DEFAULT_REGION
from signseek.gui.capture.time_view import TimeView
from signseek.gui.playback.clock import PlaybackClock
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.video.region import WHOLE_FRAME
from signseek_resources import SAMPLE_QUERY_PATH
from tests.support.gui_helpers import TIMEOUT_MS
from tests.support.videos import render_moving_square, render_sign_frames, write_video

LEFT_BUTTON = Qt.MouseButton.LeftButton


def open_file(harness, path):
    harness.open_panel().panel.open_file(path)
    harness.wait_until_idle()
    return harness.file_page


@pytest.fixture
def long_page(harness, tmp_path):
    """Return the page of an eleven-minute video, with one frame every two seconds."""
    times = range(0, 660, 2)
    page = open_file(
        harness, write_video(tmp_path / "long.mp4", render_moving_square(330), times=times)
    )
    page.phrase_panel.split_button.click()
    return page


@pytest.mark.slow
def test_playback_follows_clock_and_speed_and_loops_between_marks(qtbot, harness, monkeypatch):
    elapsed_seconds = []
    monkeypatch.setattr(
        clip_player,
        "PlaybackClock",
        lambda parent: PlaybackClock(parent, lambda: sum(elapsed_seconds)),
    )
    view = open_file(harness, SAMPLE_QUERY_PATH).view
    view.show_ranges((0.2, 0.6), None)
    view.player.seek(0.3)
    view.transport_bar.speed_combo.setCurrentIndex(view.transport_bar.speed_combo.findData(0.5))
    view.transport_bar.play_button.click()
    for seconds, expected_position in [(0.2, 0.4), (0.3, 0.55), (0.2, 0.2), (0.2, 0.3)]:
        with qtbot.waitSignal(view.player.position_changed, timeout=TIMEOUT_MS):
            elapsed_seconds.append(seconds)
        assert view.player.position_seconds == pytest.approx(expected_position)


@pytest.mark.slow
def test_long_video_is_stepped_and_zoomed_from_the_keyboard(qtbot, harness, long_page):
    view = long_page.view
    assert long_page.wide_button.isChecked()
    assert view.time_view.time_range == (0, file_input.LONG_CLIP_VIEW_SECONDS)
    assert not harness.attempts
    view.transport_bar.position_slider.setValue(301)
    for key, expected_seconds in [
        (Qt.Key.Key_Period, 302),
        (Qt.Key.Key_Right, 304),
        (Qt.Key.Key_Comma, 302),
        (Qt.Key.Key_Home, 0),
        (Qt.Key.Key_End, 658),
    ]:
        qtbot.keyClick(view.filmstrip, key)
        harness.wait_until_idle()
        assert view.player.frame.time == pytest.approx(expected_seconds)
        assert 0 <= view.time_view.get_fraction(view.player.position_seconds) <= 1
    for _ in range(8):
        view.transport_bar.zoom_out_button.click()
    assert view.time_view.time_range == (0, long_page.clip.duration_seconds)
    harness.wait_until(lambda: any(100 < time < 200 for time in view.filmstrip.thumbnails))
    harness.panel.handle_record_key()
    assert view.player.clock.is_playing


@pytest.mark.slow
def test_box_is_drawn_with_mouse_and_adjusted_with_keys(qtbot, long_page):
    preview = long_page.view.preview
    frame = preview.get_frame_rect().toRect()
    with qtbot.waitSignal(preview.region_changed, timeout=TIMEOUT_MS):
        qtbot.mousePress(preview, LEFT_BUTTON, pos=frame.center())
        qtbot.mouseMove(preview, frame.topLeft())
        qtbot.mouseRelease(preview, LEFT_BUTTON, pos=frame.topLeft())
    assert (preview.region.left, preview.region.right) == pytest.approx((0, 0.5), abs=0.01)
    preview.box_button.click()
    assert preview.region == WHOLE_FRAME
    preview.box_button.click()
    qtbot.keyClick(preview, Qt.Key.Key_Left)
    qtbot.keyClick(preview, Qt.Key.Key_Up, Qt.KeyboardModifier.ShiftModifier)
    assert preview.region.left < DEFAULT_REGION.left
    assert preview.region.width == pytest.approx(DEFAULT_REGION.width)
    assert preview.region.height < DEFAULT_REGION.height


def test_zoom_keeps_its_anchor_and_stays_within_clip():
    view = TimeView()
    view.reset_range(100, 10)
    view.reveal_time(50, 0.25)
    view.zoom_around(50, 2)
    assert (view.get_fraction(50), view.span_seconds) == (0.25, 5)
    view.scroll_by(99)
    assert view.time_range == (95, 100)


@pytest.mark.slow
def test_marks_select_one_of_two_signs(harness, tmp_path):
    images = render_sign_frames("wave") + render_sign_frames("open")
    page = open_file(harness, write_video(tmp_path / "two.mp4", images))
    filmstrip = page.view.filmstrip

    def set_mark(button, frame_index):
        page.view.player.seek(frame_index / FEATURE_FPS)
        button.click()
        harness.wait_until_idle()
        start, end = filmstrip.marked_range
        assert start <= filmstrip.detected_range[0] < filmstrip.detected_range[1] <= end
        return harness.attempts[-1][0].sign.two_handed, round(start * 15), round(end * 15)

    assert set_mark(page.start_button, 30) == (True, 30, 60)
    # An end mark before the start mark resets the start to frame 0.
    assert set_mark(page.end_button, 29) == (False, 0, 29)
    assert [is_manual for _, is_manual in harness.attempts] == [True] * 3


def test_clicking_timeline_seeks_and_pauses(harness, qtbot):
    view = open_file(harness, SAMPLE_QUERY_PATH).view
    initial_points = view.preview.points.tobytes()
    view.transport_bar.play_button.click()
    qtbot.mouseClick(view.filmstrip, LEFT_BUTTON, pos=QPoint(view.filmstrip.width() - 1, 30))
    assert view.player.position_seconds == pytest.approx(view.time_view.clip_seconds, abs=0.01)
    assert view.preview.points.tobytes() != initial_points
    assert not view.player.clock.is_playing


def test_marked_range_without_sign_shows_warning(harness):
    page = open_file(harness, SAMPLE_QUERY_PATH)
    page.view.player.seek(0)
    page.end_button.click()
    harness.wait_until_idle()
    assert "hands" in page.status_line.warning_text
    assert len(harness.attempts) == 1


def test_invalid_video_shows_warning_and_back_button_opens_camera(harness, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    page = open_file(harness, tmp_path / "notes.mp4")
    assert "not a video" in page.status_line.warning_text
    assert not page.view.filmstrip.isEnabled()
    page.back_button.click()
    assert harness.camera.open_device_id
