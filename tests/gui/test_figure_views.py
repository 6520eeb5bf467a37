from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSettings, QSize, Qt

from signseek.gui.core.worker import BackgroundWorker
from signseek.gui.playback.figure_details import FigureDetailsPanel
from signseek.gui.playback.frame_image import FrameCanvas
from signseek.gui.playback.player import PlayerWidget
from signseek.painting.animation_loading import create_figure_animation, create_track_animation
from signseek_engine.figure.animation import Animation
from signseek_engine.figure.store import Figure
from tests.support.gui_helpers import TIMEOUT_MS
from tests.support.signs import make_mirrored_track, make_sign_track


@pytest.fixture(scope="module")
def figure():
    return Figure(create_track_animation(make_sign_track("wave"), "").renderer.animation)


@pytest.fixture
def worker():
    render_worker = BackgroundWorker(None)
    yield render_worker
    render_worker.cancel_and_stop()


@pytest.fixture
def player(qtbot, home_directory, worker, figure):
    settings = QSettings(str(home_directory / "settings.ini"), QSettings.Format.IniFormat)
    widget = PlayerWidget(settings, worker)
    qtbot.addWidget(widget)
    widget.set_animation(create_figure_animation(figure))
    widget.controls.position_slider.setValue(3)
    widget.show()
    widget.controls.play_button.setFocus()  # a focused view has a border
    return widget


@pytest.fixture
def grab_frame(qtbot, player, worker):
    def grab_rendered_frame():
        for _ in range(2):  # the first request may find an outdated frame pending
            player.animation_view.grab()
            qtbot.waitUntil(lambda: not worker.is_busy, timeout=TIMEOUT_MS)
        return player.animation_view.grab().toImage()

    return grab_rendered_frame


def test_drag_turns_figure_and_home_key_turns_it_back(qtbot, player, grab_frame):
    view = player.animation_view
    initial_frame, initial_yaw = grab_frame(), view.animation.angle.yaw_degrees
    qtbot.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(20, 50))
    qtbot.mouseMove(view, QPoint(120, 50))
    qtbot.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(120, 50))
    assert view.animation.angle.yaw_degrees == pytest.approx(initial_yaw - 70)
    assert grab_frame() != initial_frame
    qtbot.keyClick(view, Qt.Key.Key_Home)
    player.controls.play_button.setFocus()
    assert grab_frame() == initial_frame


def test_arrow_key_turns_mirrored_figure_in_the_same_screen_direction(qtbot, player):
    view = player.animation_view
    initial_yaw = view.animation.angle.yaw_degrees
    qtbot.keyClick(view, Qt.Key.Key_Left)
    assert view.animation.angle.yaw_degrees == initial_yaw + 15
    player.controls.mirror_button.click()
    qtbot.keyClick(view, Qt.Key.Key_Left)
    assert view.animation.angle.yaw_degrees == initial_yaw


def test_stepping_back_shows_the_same_frame_without_rendering(player, worker, grab_frame):
    initial_frame = grab_frame()
    player.controls.next_frame_button.click()
    assert grab_frame() != initial_frame
    player.controls.previous_frame_button.click()
    assert player.animation_view.grab().toImage() == initial_frame
    assert not worker.is_busy


def test_new_animation_never_shows_frame_of_previous_one(player, figure, grab_frame):
    view = player.animation_view
    previous_frame = grab_frame()
    player.set_animation(create_figure_animation(figure))
    interim_frame = view.grab().toImage()
    view.set_animation(None)
    assert interim_frame == view.grab().toImage() != previous_frame


def test_left_handed_track_is_shown_left_handed(player):
    canvas = FrameCanvas.from_widget(player.animation_view)
    track = make_sign_track("wave")

    def render_pixels(track, *, mirrored):
        image = canvas.render_frame(create_track_animation(track, ""), 3, mirrored=mirrored)
        return np.array(image.constBits(), int)

    actual = render_pixels(make_mirrored_track(track), mirrored=False)
    assert np.abs(actual - render_pixels(track, mirrored=True)).mean() < 1
    assert np.abs(actual - render_pixels(track, mirrored=False)).mean() > 5


def test_still_is_labelled_as_estimated_and_credited(player, figure):
    still = replace(figure, animation=Animation(figure.animation.channels[:1]), credit="CC BY 4.0")
    player.set_animation(create_figure_animation(still))
    caption = player.caption_label.text()
    assert caption.startswith("An estimated pose, with no movement.")
    assert caption.endswith("CC BY 4.0")
    assert player.controls.position_slider.maximum() == 0


def test_details_panel_follows_player(qtbot, player, worker, figure):
    panel = FigureDetailsPanel(player, worker)
    qtbot.addWidget(panel)
    player.set_animation(create_figure_animation(figure))
    player.controls.position_slider.setValue(5)
    assert panel.isVisible()
    assert panel.second_view.animation.angle != player.animation_view.animation.angle
    assert panel.handshape_view.get_current_frame_index() == 5
    player.set_animation(None)
    assert not panel.isVisible()


def test_tag_of_narrow_view_is_drawn_below_whole_figure(player, figure):
    tagged_animation, untagged_animation = (create_figure_animation(figure) for _ in range(2))
    untagged_animation.tag = ""
    tagged_canvas = FrameCanvas.from_widget(player, QSize(100, 100))
    figure_height = 100 - tagged_canvas._get_footer_height(tagged_animation)
    untagged_canvas = FrameCanvas.from_widget(player, QSize(100, figure_height))
    tagged_image = tagged_canvas.render_frame(tagged_animation, 0, mirrored=False)
    untagged_image = untagged_canvas.render_frame(untagged_animation, 0, mirrored=False)
    region = 10, 0, 80, figure_height  # excludes the rounded corners
    assert tagged_image.copy(*region) == untagged_image.copy(*region)
