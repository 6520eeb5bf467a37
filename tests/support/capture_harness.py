"""A fake camera, and an input panel that a test drives through it."""

import numpy as np

from signseek.gui.capture.camera import CameraErrorCode, CameraSource
from signseek.gui.capture.input_panel import InputPanel
from signseek_engine.features.poses import FEATURE_FPS
from tests.support.gui_helpers import TIMEOUT_MS
from tests.support.live import (
    ScriptedTracker,
    make_camera_image,
    make_rest_points,
    make_tracker_script,
)


class FakeCamera(CameraSource):
    def __init__(self):
        super().__init__()
        self.devices = {"a": "Built in", "b": "On USB"}
        self.is_permitted = True
        self.is_busy = False
        self.open_device_id = None

    def list_devices(self):
        return dict(self.devices)

    def check_permission(self):
        return self.is_permitted

    def open_device(self, device_id):
        self.open_device_id = device_id
        if self.is_busy:
            self.error_occurred.emit(CameraErrorCode.BUSY.value)

    def close_device(self):
        self.open_device_id = None

    def update_state(self, **state):
        vars(self).update(state)
        self.devices_changed.emit()


class CaptureHarness:
    """An input panel with a fake camera and a scripted tracker."""

    def __init__(self, qtbot, settings):
        self._qtbot = qtbot
        self._settings = settings
        self.camera = FakeCamera()
        self.tracker = ScriptedTracker()
        self.panel = None
        self.attempts = []
        self.frame_count = 0

    def open_panel(self):
        self.close_panel()
        self.panel = InputPanel(self._settings, None, camera=self.camera)
        self.camera_page = self.panel.camera_page
        self.file_page = self.panel.file_page
        self.panel.attempt_captured.connect(lambda *arguments: self.attempts.append(arguments))
        self.panel.resize(420, 620)
        with self._qtbot.waitSignal(
            self.camera_page.camera_controller.state_changed, timeout=TIMEOUT_MS
        ):
            self.panel.show()
        return self

    def close_panel(self):
        if self.panel:
            self.panel.shut_down()
            self.panel.close()
            self.panel.deleteLater()

    def wait_until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT_MS)

    def wait_until_idle(self):
        self.wait_until(lambda: not self.panel.is_busy)

    def emit_frame(self, pixels=None):
        index = self.frame_count
        self.frame_count += 1
        frame_pixels = make_camera_image(index) if pixels is None else pixels
        self.camera.frame_captured.emit(index / FEATURE_FPS, lambda: frame_pixels)

    def track_frames(self, *point_sequences, pixels=None):
        """Emit one frame per row of `point_sequences`, waiting until each has been tracked."""
        rows = make_tracker_script(*point_sequences)
        self.tracker.script = np.concatenate([rows[[0] * self.frame_count], rows])
        for _ in rows:
            with self._qtbot.waitSignal(
                self.camera_page.pipeline.frame_tracked, timeout=TIMEOUT_MS
            ):
                self.emit_frame(pixels)
        self.wait_until_idle()

    def start_recording(self):
        self.track_frames(make_rest_points(0.1))
        self.camera_page.record_button.click()
        self.wait_until(lambda: self.camera_page.record_button.text() == "Stop")
