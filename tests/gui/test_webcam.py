"""`Webcam` against fakes of what Qt reports on each operating system."""

import re
import sys
from functools import partial
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QBuffer, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QImage

from signseek.cli.handlers import maintenance
from signseek.gui.capture import webcam
from signseek.gui.capture.camera_controller import CameraController
from signseek_engine.features.poses import FEATURE_FPS
from tests.support.live import make_rest_points, make_sign_points

Status = Qt.PermissionStatus
MACBOOK_RESOLUTIONS = [(1080, 1920), (1328, 1760), (1552, 1552), (1760, 1328), (1920, 1080)]


def create_format(width, height, frame_rate=30):
    return SimpleNamespace(resolution=lambda: QSize(width, height), maxFrameRate=lambda: frame_rate)


@pytest.mark.parametrize(
    ("formats", "expected"),
    [
        ([*MACBOOK_RESOLUTIONS, (1280, 720)], (1280, 720)),
        (MACBOOK_RESOLUTIONS, (1760, 1328)),
        ([(1080, 1920), (540, 960)], (540, 960)),
        ([(960, 540, 5), (640, 480, 30)], (640, 480)),
    ],
)
def test_format_choice_prefers_fast_landscape_near_working_size(formats, expected):
    selected_format = min(
        (create_format(*values) for values in formats), key=webcam._get_format_sort_key
    )
    assert selected_format.resolution().toTuple() == expected


def emit_truncated_frame(harness):
    """Emit a truncated JPEG, because Qt's `toImage` decodes an MJPEG frame as a JPEG file."""
    buffer = QBuffer()
    image = QImage(64, 48, QImage.Format.Format_RGB32)
    image.fill(0)
    assert image.save(buffer, "JPEG")
    frame = SimpleNamespace(toImage=lambda: QImage.fromData(buffer.data().left(100)))
    harness.camera.frame_captured.emit(
        harness.frame_count / FEATURE_FPS, partial(webcam.convert_frame_to_rgb, frame)
    )
    harness.frame_count += 1
    harness.wait_until_idle()


@pytest.mark.slow
def test_truncated_frames_are_skipped_and_recording_continues(harness):
    close_events = []
    harness.open_panel().camera_page.camera_controller.stream_closed.connect(
        lambda: close_events.append(True)
    )
    for _ in range(3 * FEATURE_FPS):
        harness.track_frames(make_rest_points(0.1))
        emit_truncated_frame(harness)
    harness.track_frames(make_sign_points()[:15])
    emit_truncated_frame(harness)
    harness.track_frames(make_sign_points()[15:], make_rest_points())
    assert not close_events
    assert len(harness.attempts) == 1


def test_camera_with_only_undecodable_frames_is_reported(harness):
    harness.open_panel()
    for _ in range(3 * FEATURE_FPS):
        emit_truncated_frame(harness)
    assert "cannot be read" in harness.camera_page.preview.message


class FakeApplication:
    """macOS answers a request without a prompt if Info.plist has no camera usage description."""

    def __init__(self, status_after_request, *, is_synchronous=True):
        self.status = Status.Undetermined
        self.request_count = 0
        self._status_after_request = status_after_request
        self._is_synchronous = is_synchronous

    def checkPermission(self, _permission):
        return self.status

    def requestPermission(self, _permission, _context, callback):
        def complete_request():
            self.status = self._status_after_request
            callback(SimpleNamespace(status=lambda: Status.Denied))

        self.request_count += 1
        if self._is_synchronous:
            complete_request()
        else:
            QTimer.singleShot(0, complete_request)


@pytest.fixture
def start_controller(qapp, home_directory, monkeypatch):
    controllers = []

    def create_controller(devices, application=qapp):
        monkeypatch.setattr(
            webcam, "QCoreApplication", SimpleNamespace(instance=lambda: application)
        )
        camera = webcam.Webcam()
        camera.list_devices = lambda: dict(devices)
        camera.open_device = lambda _: None
        settings = QSettings(str(home_directory / "settings.ini"), QSettings.Format.IniFormat)
        controller = CameraController(camera, settings, camera)
        controllers.append((camera, controller))
        controller.set_enabled(enabled=True)
        return camera, controller

    yield create_controller
    for _, controller in controllers:
        controller.set_enabled(enabled=False)


@pytest.mark.parametrize("is_synchronous", [True, False])
@pytest.mark.parametrize(
    ("status", "expected"),
    [(Status.Undetermined, "SignSeek app"), (Status.Denied, "privacy settings")],
)
def test_denied_request_shows_remedy_and_recovers_when_granted(
    qtbot, start_controller, status, expected, is_synchronous
):
    application = FakeApplication(status, is_synchronous=is_synchronous)
    camera, controller = start_controller({"a": "FaceTime HD"}, application)
    qtbot.waitUntil(lambda: application.status is status and bool(controller.error_message))
    assert expected in controller.error_message
    application.status = Status.Granted
    camera.devices_changed.emit()
    assert (controller.active_device_id, application.request_count) == ("a", 1)


@pytest.mark.parametrize("platform", ["win32", "linux"])
@pytest.mark.parametrize("was_running", [False, True])
def test_missing_device_mentions_privacy_switch_on_windows(
    start_controller, monkeypatch, platform, was_running
):
    devices = {"a": "Integrated Camera"} if was_running else {}
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        camera, controller = start_controller(devices)
        camera.frame_captured.emit(0.0, None)
        devices.clear()
        camera.devices_changed.emit()
    assert "Plug" in controller.error_message
    assert ("Privacy & security" in controller.error_message) == (platform == "win32")


@pytest.mark.parametrize(
    ("platform", "is_frozen", "names", "status", "expected"),
    [
        ("win32", False, [], Status.Granted, "Privacy & security"),
        ("darwin", False, ["FaceTime HD"], Status.Undetermined, "SignSeek app"),
        ("darwin", True, ["FaceTime HD"], Status.Denied, "privacy settings"),
        ("darwin", True, ["FaceTime HD"], Status.Undetermined, "^FaceTime HD$"),
        ("linux", False, ["A", "B"], Status.Granted, "^A, B$"),
    ],
)
def test_check_command_gives_camera_remedy(
    monkeypatch, platform, is_frozen, names, status, expected
):
    from PySide6 import QtCore, QtMultimedia

    application = SimpleNamespace(shutdown=lambda: None, checkPermission=lambda _: status)
    devices = [SimpleNamespace(description=lambda name=name: name) for name in names]
    with monkeypatch.context() as patch:
        patch.setattr(QtCore, "QCoreApplication", lambda _: application)
        patch.setattr(QtMultimedia, "QMediaDevices", SimpleNamespace(videoInputs=lambda: devices))
        patch.setattr(sys, "platform", platform)
        patch.setattr(sys, "frozen", is_frozen, raising=False)
        report = maintenance._check_cameras()
    assert re.search(expected, report)
