import numpy as np
import pytest
from PySide6.QtCore import QSettings, Qt

from signseek.gui.core.worker import BackgroundWorker
from signseek.gui.playback import player as player_module
from signseek.gui.playback.clock import PlaybackClock
from signseek.gui.playback.player import PlayerWidget
from signseek.painting.animation import VideoAnimation
from signseek.painting.animation_loading import create_track_animation
from signseek.painting.figure_animation import END_PAUSE_SECONDS, START_PAUSE_SECONDS
from signseek_engine.rendering.frame_cache import MAX_PLAYBACK_FPS, FrameCache
from signseek_engine.video import Frame
from tests.support.signs import make_sign_track

FRAME_COUNT = MAX_PLAYBACK_FPS  # one second


class FakeTimeSource:
    now = 0.0

    def __call__(self):
        return self.now


def make_video_animation():
    """Return a video that is red on the left. The grey level on the right is 8 * frame index."""
    images = np.zeros((FRAME_COUNT, 48, 64, 3), np.uint8)
    images[:, :, :32, 0] = 255
    images[:, :, 32:] = 8 * np.arange(FRAME_COUNT)[:, None, None, None]
    frames = [Frame(5 + index / MAX_PLAYBACK_FPS, pixels) for index, pixels in enumerate(images)]
    return VideoAnimation(
        FrameCache.from_frames(frames, make_sign_track("wave")), "<b>Signed by A & B"
    )


def sample_colours(player):
    screenshot = player.animation_view.grab().toImage()
    return [
        screenshot.pixelColor(screenshot.width() * x // 10, screenshot.height() // 2)
        for x in (4, 6)
    ]


def read_displayed_frame_index(player):
    return round(sample_colours(player)[1].green() / 8)


@pytest.fixture
def clock():
    return FakeTimeSource()


@pytest.fixture
def open_player(qtbot, home_directory, clock, monkeypatch):
    monkeypatch.setattr(player_module, "PlaybackClock", lambda parent: PlaybackClock(parent, clock))

    render_worker = BackgroundWorker(None)

    def create_player(animation=None):
        player = PlayerWidget(
            QSettings(str(home_directory / "settings.ini"), QSettings.Format.IniFormat),
            render_worker,
        )
        qtbot.addWidget(player)
        player.set_animation(animation or make_video_animation())
        with qtbot.waitActive(player):
            player.show()
            player.activateWindow()
        return player

    yield create_player
    render_worker.cancel_and_stop()


def test_playback_loops(open_player, clock):
    player = open_player()
    frame_indices = []
    for clock.now in (0.01, 0.51, 0.99, 1.01, 7.51):
        frame_indices.append(read_displayed_frame_index(player))
    assert frame_indices == [0, 15, 29, 0, 15]


def test_playback_advances_without_input(open_player, clock, qtbot):
    player = open_player()
    clock.now = 0.51
    qtbot.waitUntil(lambda: player.controls.position_slider.value() == 15)


def test_speed_change_keeps_current_frame(open_player, clock, qtbot):
    player = open_player()
    clock.now = 0.21
    qtbot.keyClicks(player, "sss")
    assert (player.controls.speed_combo.currentText(), read_displayed_frame_index(player)) == (
        "0.25\N{MULTIPLICATION SIGN}",
        6,
    )
    clock.now += 2
    assert read_displayed_frame_index(player) == 21


def test_frame_step_pauses_and_wraps_around(open_player, clock, qtbot):
    player = open_player()
    frame_indices = []
    for key in "..,,,.":
        qtbot.keyClicks(player, key)
        clock.now += 0.3
        frame_indices.append(read_displayed_frame_index(player))
    assert frame_indices == [1, 2, 1, 0, 29, 0]
    qtbot.keyClicks(player, "k")
    clock.now += 0.51
    assert read_displayed_frame_index(player) == 15


def test_slider_pauses_at_selected_frame(open_player, clock):
    player = open_player()
    player.controls.position_slider.setValue(20)
    clock.now = 0.4
    assert read_displayed_frame_index(player) == 20


def test_mirror_swaps_left_and_right(open_player, qtbot):
    player = open_player()
    left, right = sample_colours(player)
    qtbot.keyClicks(player, "m")
    assert left != right
    assert sample_colours(player) == [right, left]


def test_speed_and_mirror_settings_persist(open_player, qtbot):
    qtbot.keyClicks(open_player(), "ssm")
    playback_clock = open_player().animation_view.clock
    assert (playback_clock.speed, playback_clock.is_mirrored) == (0.5, True)


def test_figure_pauses_at_both_ends(open_player, clock):
    animation = create_track_animation(make_sign_track("wave"), "")
    view = open_player(animation).animation_view
    last_index = len(animation.frame_times) - 1
    frame_indices = []
    end_seconds = START_PAUSE_SECONDS + last_index / MAX_PLAYBACK_FPS
    for clock.now in (
        START_PAUSE_SECONDS - 0.01,
        end_seconds + 0.01,
        end_seconds + END_PAUSE_SECONDS,
        end_seconds + END_PAUSE_SECONDS + 0.1,
    ):
        frame_indices.append(view.get_current_frame_index())
    assert frame_indices == [0, last_index, last_index, 0]


def test_caption_is_plain_text_and_missing_animation_disables_controls(open_player):
    player = open_player()
    assert player.caption_label.text() == "<b>Signed by A & B"
    assert player.caption_label.textFormat() is Qt.TextFormat.PlainText
    player.set_animation(None, "Nothing to show")
    assert not player.controls.isEnabled()
    assert player.animation_view.accessibleDescription() == "Nothing to show"


def test_minimised_player_does_not_paint_until_restored(open_player, qtbot, clock):
    player = open_player()
    painted_indices = []
    player.showMinimized()
    qtbot.wait(100)
    player.animation_view.frame_shown.connect(painted_indices.append)
    clock.now = 0.5
    qtbot.wait(100)
    assert not painted_indices
    player.showNormal()
    qtbot.waitUntil(lambda: painted_indices == [FRAME_COUNT // 2])
