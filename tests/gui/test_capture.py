"""The input panel in isolation, with a fake camera that the test controls."""

import threading

import pytest
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtGui import QImage

from signseek.gui.capture import camera_controller, camera_input
from signseek.gui.capture.camera import CameraErrorCode
from signseek.gui.capture.camera_input import RECORDING_INTERRUPTED_MESSAGE
from signseek.gui.capture.webcam import convert_frame_to_rgb
from signseek.gui.core.settings import HANDS_FREE
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.live.framing import FramingWarning
from signseek_engine.tracking.track import HAND_SLICES, RIGHT
from tests.support.gui_helpers import TIMEOUT_MS
from tests.support.live import (
    make_camera_image,
    make_rest_points,
    make_sign_points,
)


def get_manual_flags(harness):
    return [is_manual for _, is_manual in harness.attempts]


@pytest.mark.slow
def test_hands_free_sign_emits_attempt(harness):
    harness.open_panel().track_frames(make_sign_points()[:15])
    assert harness.camera_page.preview.is_recording
    harness.track_frames(make_sign_points()[15:], make_rest_points())
    assert get_manual_flags(harness) == [False]
    assert not harness.camera_page.preview.is_recording


@pytest.mark.slow
def test_preview_is_mirrored_and_overlays_hands(harness):
    left_red_pixels = make_camera_image(0)
    left_red_pixels[:, :4] = 255, 0, 0
    harness.open_panel().track_frames(make_sign_points()[10:11], pixels=left_red_pixels)
    preview = harness.camera_page.preview
    screenshot = preview.grab().toImage()
    centre = preview.rect().center()
    scale = preview.width() * 3 / 4
    assert screenshot.pixelColor(preview.width() - 15, centre.y()).name() == "#ff0000"
    x, y = (preview.points[HAND_SLICES[RIGHT]][10, :2] - [2 / 3, 1 / 2]) * scale
    assert screenshot.pixelColor(centre + QPoint(-round(x), round(y))).saturation() > 0
    assert screenshot.pixelColor(centre + QPoint(round(x), round(y))).saturation() == 0


@pytest.mark.slow
def test_framing_advice_clears_when_resolved(harness):
    harness.open_panel().track_frames(make_rest_points(), pixels=make_camera_image(0) // 10)
    assert harness.camera_page.preview.advice == FramingWarning.TOO_DARK.value
    harness.track_frames(make_rest_points())
    assert not harness.camera_page.preview.advice


@pytest.mark.slow
def test_manual_recording_counts_down_and_ends_at_rest(harness):
    harness.open_panel().camera_page.hands_free_checkbox.setChecked(False)
    harness.track_frames(make_sign_points(), make_rest_points(0.5))
    assert not harness.attempts
    harness.camera_page.record_button.click()
    assert (
        harness.camera_page.preview.countdown_text,
        harness.camera_page.record_button.text(),
    ) == ("3", "Cancel")
    harness.wait_until(lambda: harness.camera_page.preview.is_recording)
    harness.track_frames(make_sign_points(), make_rest_points(0.5))
    assert get_manual_flags(harness) == [True]
    assert harness.camera_page.record_button.text() == "Record"


@pytest.mark.slow
def test_second_toggle_cancels_countdown(harness, qtbot):
    harness.open_panel().track_frames(make_rest_points(0.1))
    harness.panel.toggle_recording()
    harness.panel.toggle_recording()
    qtbot.wait(10 * camera_input.COUNTDOWN_STEP_MS)
    harness.track_frames(make_rest_points(0.1))
    assert harness.camera_page.record_button.text() == "Record"


@pytest.mark.slow
def test_stop_emits_partial_sign_once(harness):
    harness.open_panel().start_recording()
    harness.track_frames(make_sign_points()[:15])
    harness.camera_page.record_button.click()
    harness.track_frames(make_sign_points()[15:], make_rest_points())
    assert get_manual_flags(harness) == [True]


@pytest.mark.slow
def test_stop_without_sign_warns_until_next_attempt(harness):
    harness.open_panel().start_recording()
    harness.track_frames(make_rest_points(0.5))
    harness.camera_page.record_button.click()
    harness.wait_until_idle()
    assert "never left their rest" in harness.camera_page.status_line.warning_text
    harness.track_frames(make_rest_points(0.5), make_sign_points(), make_rest_points(0.5))
    assert get_manual_flags(harness) == [False]
    assert not harness.camera_page.status_line.warning_text


def test_space_toggles_countdown_regardless_of_focus(
    qtbot, open_window, examples_directory, home_directory
):
    # Before the camera starts: once a sign is detected, Space stops its recording instead.
    settings = QSettings(str(home_directory / "settings.ini"), QSettings.Format.IniFormat)
    HANDS_FREE.write_value(settings, False)
    settings.sync()
    window = open_window(camera=examples_directory / "wave.mp4")
    page = window.input_panel.camera_page
    qtbot.waitUntil(page.record_button.isEnabled, timeout=TIMEOUT_MS)
    window.input_panel.open_button.setFocus()
    for label in ("Cancel", "Record"):
        qtbot.keyClick(window.windowHandle(), Qt.Key.Key_Space)
        assert page.record_button.text() == label


@pytest.mark.slow
@pytest.mark.parametrize("stop_count", [0, 3])
def test_slow_tracker_receives_only_newest_frame(harness, qtbot, stop_count):
    harness.open_panel().wait_until_idle()
    semaphore = threading.Semaphore(0)
    original_process_frame = harness.tracker.process_frame
    harness.tracker.process_frame = lambda frame, **options: (
        semaphore.acquire(timeout=TIMEOUT_MS / 1000) and original_process_frame(frame, **options)
    )
    newest_times = []
    try:
        harness.emit_frame()
        for index in range(10):
            for _ in range(5):
                harness.emit_frame()
            if index < stop_count:
                harness.camera_page.pipeline.finish_recording()
                harness.emit_frame()
            newest_times.append((harness.frame_count - 1) / FEATURE_FPS)
            with qtbot.waitSignal(harness.camera_page.pipeline.frame_tracked, timeout=TIMEOUT_MS):
                semaphore.release()
    finally:
        semaphore.release(100)
    harness.wait_until_idle()
    assert harness.tracker.frame_times[-5:] == newest_times[-5:]
    assert (
        len(harness.tracker.frame_times) <= 11
    )  # ten releases, and the frame that was in progress


@pytest.mark.slow
@pytest.mark.parametrize(
    ("error_code", "state"),
    [
        (CameraErrorCode.NOT_FOUND, {"devices": {}}),
        (CameraErrorCode.BUSY, {"is_busy": True}),
        (CameraErrorCode.PERMISSION_DENIED, {"is_permitted": False}),
    ],
)
def test_camera_error_is_shown_and_recovers_automatically(harness, error_code, state):
    working_state = {name: getattr(harness.camera, name) for name in state}
    vars(harness.camera).update(state)
    harness.open_panel()
    assert harness.camera_page.preview.message == error_code.value
    assert not harness.camera_page.record_button.isEnabled()
    assert harness.panel.open_button.isEnabled()
    assert harness.panel.sample_button.isEnabled()

    vars(harness.camera).update(working_state)
    harness.wait_until(lambda: harness.camera.open_device_id)
    harness.track_frames(make_sign_points(), make_rest_points(0.5))
    assert not harness.camera_page.preview.message
    assert len(harness.attempts) == 1


def test_camera_without_frames_is_reported_busy(harness, monkeypatch):
    monkeypatch.setattr(camera_controller, "FRAME_TIMEOUT_MS", 5)
    harness.open_panel().wait_until(
        lambda: harness.camera_page.preview.message == CameraErrorCode.BUSY.value
    )


def test_camera_stays_closed_until_permission_granted(harness):
    harness.camera.is_permitted = None
    assert harness.open_panel().camera.open_device_id is None
    harness.camera.update_state(is_permitted=True)
    assert harness.camera.open_device_id == "a"


@pytest.mark.slow
def test_unplugging_during_sign_discards_it_and_replugging_recovers(harness):
    harness.open_panel().track_frames(make_sign_points()[:18])
    harness.camera.update_state(devices={})
    harness.wait_until_idle()
    assert harness.camera_page.preview.message == CameraErrorCode.UNPLUGGED.value
    assert harness.camera_page.status_line.warning_text == RECORDING_INTERRUPTED_MESSAGE

    harness.camera.update_state(devices={"a": "Built in"})
    harness.track_frames(make_rest_points())
    assert not harness.attempts
    harness.track_frames(make_sign_points(), make_rest_points(0.5))
    assert len(harness.attempts) == 1
    assert not harness.camera_page.status_line.warning_text


@pytest.mark.slow
def test_camera_is_open_only_while_page_is_visible(harness):
    harness.open_panel().track_frames(make_sign_points()[:18])
    harness.panel.hide()
    assert harness.camera.open_device_id is None
    harness.panel.show()
    harness.wait_until(lambda: harness.camera.open_device_id)
    assert not harness.camera_page.status_line.warning_text

    harness.panel.open_sample()
    assert harness.camera.open_device_id is None
    harness.camera.update_state(devices={"c": "New"})
    assert harness.camera.open_device_id is None
    harness.file_page.back_button.click()
    assert harness.camera.open_device_id == "c"


def test_camera_and_hands_free_settings_persist(harness, qtbot):
    qtbot.keyClick(harness.open_panel().camera_page.camera_combo, Qt.Key.Key_Down)
    harness.camera_page.hands_free_checkbox.click()
    harness.open_panel()
    assert (harness.camera.open_device_id, harness.camera_page.camera_combo.currentText()) == (
        "b",
        "On USB",
    )
    assert not harness.camera_page.hands_free_checkbox.isChecked()


def test_fallback_camera_is_used_until_selected_one_returns(harness):
    all_devices = harness.open_panel().camera.devices
    harness.camera_page.camera_controller.select_device("b")
    harness.camera.update_state(devices={"a": "Built in"})
    assert harness.camera.open_device_id == "a"
    harness.camera.update_state(devices=all_devices)
    assert harness.camera.open_device_id == "b"


@pytest.mark.parametrize(
    ("size", "expected_shape"), [((37, 21), (21, 37)), ((1920, 1080), (540, 960))]
)
def test_webcam_frame_converts_to_rgb_within_size_limit(qapp, size, expected_shape):
    from PySide6.QtMultimedia import QVideoFrame

    image = QImage(*size, QImage.Format.Format_RGB32)
    image.fill(0xFF102030)
    pixels = convert_frame_to_rgb(QVideoFrame(image))
    assert pixels.shape == (*expected_shape, 3)
    assert (pixels == [0x10, 0x20, 0x30]).all()


@pytest.mark.slow
def test_recording_opens_on_timeline_from_time_zero(harness):
    harness.open_panel().track_frames(make_rest_points(), make_sign_points(), make_rest_points())
    harness.camera_page.split_button.click()
    harness.wait_until_idle()
    page = harness.file_page
    assert page.phrase_panel.timeline.isVisible()
    assert page.clip.track.times[[0, -1]] == pytest.approx([0, page.clip.duration_seconds], abs=0.2)
    assert page.view.preview.pixels is not None
    assert harness.camera.open_device_id is None


@pytest.mark.slow
def test_countdown_waits_for_camera_to_start(harness, qtbot):
    harness.open_panel().panel.toggle_recording()
    qtbot.wait(10 * camera_input.COUNTDOWN_STEP_MS)
    assert harness.camera_page.record_button.text() == "Cancel"
    harness.track_frames(make_rest_points(0.1))
    harness.wait_until(lambda: harness.camera_page.record_button.text() == "Stop")
