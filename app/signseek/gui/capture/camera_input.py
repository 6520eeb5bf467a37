"""The camera page: a mirrored preview, a record button with a countdown, and hands-free mode."""

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from signseek.gui.capture.camera import CameraSource
from signseek.gui.capture.camera_controller import CameraController
from signseek.gui.capture.live_feed import LiveTrackingPipeline
from signseek.gui.capture.preview import TrackingPreview
from signseek.gui.capture.status_line import StatusLine
from signseek.gui.core.settings import HANDS_FREE
from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek.gui.widgets.controls import create_button
from signseek_engine.live.session import CapturedSegment, FrameResult, LiveSession

COUNTDOWN_STEPS = 3
COUNTDOWN_STEP_MS = 700  # about 2 s in total, for the user to move back from the keyboard

RECORDING_INTERRUPTED_MESSAGE = (
    "The camera stopped in the middle of your sign. Sign it again when the picture is back."
)


class CameraInputPage(QWidget):
    def __init__(self, camera: CameraSource, settings: QSettings, worker: BackgroundWorker) -> None:
        super().__init__()
        self._camera = camera
        self._settings = settings
        self._worker = worker
        self.camera_controller = CameraController(camera, settings, self)
        self.pipeline = LiveTrackingPipeline(worker, self)
        self._is_camera_enabled = False
        self._is_loading = self._is_loaded = False
        self._has_stream_ended = False
        self._is_recording_requested = self._is_recording = False
        self.last_segment: CapturedSegment | None = None
        self._countdown_value = 0
        self._framing_advice = self._warning_message = self._load_error = ""
        self._countdown_timer = QTimer(self, interval=COUNTDOWN_STEP_MS)

        self.preview = TrackingPreview(self.tr("Camera preview, mirrored"), mirrored=True)
        self.status_line = StatusLine()
        self.record_button = create_button(self.tr("Record"), "primary")
        self.record_button.setMinimumHeight(40)
        self.split_button = create_button(self.tr("Show each sign"))
        self.split_button.setMinimumHeight(40)
        self.split_button.setToolTip(self.tr("Open your last recording on a timeline"))
        self.split_button.hide()
        self.hands_free_checkbox = QCheckBox(self.tr("Hands-free"))
        self.hands_free_checkbox.setToolTip(
            self.tr("Raising your hands starts a lookup, and resting them ends it")
        )
        self.hands_free_checkbox.setChecked(HANDS_FREE.read_value(settings))
        self.camera_combo = QComboBox()
        self.camera_combo.setAccessibleName(self.tr("Camera"))
        self.camera_combo.setPlaceholderText(self.tr("No camera"))
        self.camera_combo.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._build_layout()
        self._connect_signals()
        self._update_widgets()

    def _build_layout(self) -> None:
        options_row = QHBoxLayout()
        options_row.addWidget(self.hands_free_checkbox, 1)
        options_row.addWidget(self.camera_combo, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(10)
        column.addWidget(self.preview, 1)
        column.addWidget(self.status_line)
        record_row = QHBoxLayout()
        record_row.addWidget(self.record_button, 1)
        record_row.addWidget(self.split_button)
        column.addLayout(record_row)
        column.addLayout(options_row)

    def _connect_signals(self) -> None:
        self._camera.frame_captured.connect(self.pipeline.submit_frame)
        self._camera.stream_ended.connect(self._on_stream_ended)
        self.camera_controller.stream_started.connect(self._on_stream_started)
        self.camera_controller.stream_closed.connect(self._on_stream_closed)
        self.camera_controller.state_changed.connect(self._update_camera_list)
        self.pipeline.frame_tracked.connect(self._on_frame_tracked)
        self.pipeline.frame_tracked.connect(self.camera_controller.clear_error)
        self.pipeline.sign_ended.connect(self._reset_recording_state)
        self.pipeline.attempt_captured.connect(lambda: self._show_warning(""))
        self.pipeline.segment_captured.connect(self._store_segment)
        self.pipeline.attempt_rejected.connect(self._show_warning)
        self.pipeline.error_occurred.connect(self.camera_controller.handle_error)
        self._countdown_timer.timeout.connect(self._on_countdown_tick)
        self.record_button.clicked.connect(self.toggle_recording)
        self.hands_free_checkbox.toggled.connect(self._set_hands_free)
        self.camera_combo.activated.connect(
            lambda: self.camera_controller.select_device(self.camera_combo.currentData())
        )

    def set_camera_enabled(self, *, enabled: bool) -> None:
        self._is_camera_enabled = enabled
        if self._is_loaded:
            self.camera_controller.set_enabled(enabled=enabled)
        elif enabled and not self._is_loading:
            self._is_loading = True
            # Load the networks before opening the camera, or the first sign would be missed.
            self._worker.submit_task(
                self._load_camera_and_networks, self._on_load_finished, self._on_load_failed
            )

    def set_continuous(self, *, continuous: bool) -> None:
        """While `continuous`, every frame is tracked for a page, and nothing is recorded."""
        if continuous != self.pipeline.is_full_rate:
            self.pipeline.set_full_rate(full_rate=continuous)
            if self._is_recording_requested:
                self.pipeline.finish_recording(emit_attempt=False)
            self.record_button.setVisible(not continuous)
            self.hands_free_checkbox.setVisible(not continuous)
            self._store_segment(None)
            self._reset_recording_state()

    def toggle_recording(self) -> None:
        if self.pipeline.is_full_rate:
            return
        if self._countdown_value:
            self._reset_recording_state()
        elif self._is_recording_requested or self._is_recording:
            self.pipeline.finish_recording()
            self._reset_recording_state()
        elif not (self._load_error or self.camera_controller.error_message):
            self._countdown_value = COUNTDOWN_STEPS
            self._warning_message = ""
            self._countdown_timer.start()
            self._update_widgets()

    def _load_camera_and_networks(self, _: BackgroundTask) -> None:
        self._camera.load_backend()
        LiveSession()

    def _on_load_finished(self, _: object) -> None:
        self._is_loaded = True
        self.camera_controller.set_enabled(enabled=self._is_camera_enabled)

    def _on_load_failed(self, message: str) -> None:
        self._load_error = message
        self._update_widgets()

    def _on_countdown_tick(self) -> None:
        if self.preview.pixels is None:  # the camera is still starting, or has failed
            if self._load_error or self.camera_controller.error_message:
                self._reset_recording_state()
            return
        self._countdown_value -= 1
        if not self._countdown_value:
            self._countdown_timer.stop()
            if self._camera.rewind_stream():
                self.camera_controller.restart_camera()
            self._is_recording_requested = True
            self.pipeline.start_recording()
        self._update_widgets()

    def _reset_recording_state(self) -> None:
        self._countdown_timer.stop()
        self._countdown_value = 0
        self._is_recording_requested = False
        self._is_recording = False
        self._update_widgets()

    def _on_stream_started(self) -> None:
        self._has_stream_ended = False
        self.pipeline.start_session()

    def _on_stream_closed(self) -> None:
        if self._is_camera_enabled and (self._is_recording_requested or self._is_recording):
            self._warning_message = RECORDING_INTERRUPTED_MESSAGE
        self.pipeline.abort_session()
        self._store_segment(None)
        if not self._has_stream_ended:
            self.preview.show_frame(None)
        self._framing_advice = ""
        self._reset_recording_state()

    def _on_stream_ended(self) -> None:
        self._has_stream_ended = True
        self.pipeline.finish_recording(
            emit_attempt=self._is_recording_requested or self.pipeline.is_hands_free
        )
        self._is_recording_requested = self._is_recording = False
        self._update_widgets()

    def _on_frame_tracked(self, frame_result: FrameResult) -> None:
        self.preview.show_frame(frame_result.frame.pixels, frame_result.points)
        self._is_recording = (
            frame_result.is_recording and not self._has_stream_ended and not self._countdown_value
        )
        self._framing_advice = (
            frame_result.framing_warning.value if frame_result.framing_warning else ""
        )
        self._update_widgets()

    def _store_segment(self, segment: CapturedSegment | None) -> None:
        self.last_segment = segment
        self.split_button.setVisible(segment is not None)

    def _show_warning(self, message: str) -> None:
        self._warning_message = message
        self._update_widgets()

    def _set_hands_free(self, enabled: bool) -> None:
        HANDS_FREE.write_value(self._settings, enabled)
        self._update_widgets()

    def _update_camera_list(self) -> None:
        listed_devices = {
            self.camera_combo.itemData(index): self.camera_combo.itemText(index)
            for index in range(self.camera_combo.count())
        }
        if listed_devices != self.camera_controller.device_names:
            self.camera_combo.clear()
            for device_id, name in self.camera_controller.device_names.items():
                self.camera_combo.addItem(name, device_id)
        if self.camera_controller.active_device_id:
            self.camera_combo.setCurrentIndex(
                self.camera_combo.findData(self.camera_controller.active_device_id)
            )
        self._update_widgets()

    def _update_widgets(self) -> None:
        error_message = self._load_error or self.camera_controller.error_message
        is_live = not error_message and self.preview.pixels is not None
        is_recording = self._is_recording_requested or self._is_recording
        self.pipeline.is_hands_free = self.hands_free_checkbox.isChecked() and not (
            self._countdown_value or self.pipeline.is_full_rate
        )
        self.preview.set_overlay(
            message="" if is_live else error_message or self.tr("Starting the camera…"),
            badge=self.tr("● Recording") if is_recording else "",
            advice="" if self._has_stream_ended else self._framing_advice,
            countdown_text=str(self._countdown_value or ""),
            is_recording=is_recording,
        )
        self.record_button.setText(
            self.tr("Cancel")
            if self._countdown_value
            else self.tr("Stop")
            if is_recording
            else self.tr("Record")
        )
        self.record_button.setEnabled(is_live or is_recording)
        self.camera_combo.setEnabled(self.camera_combo.count() > 0)
        if self._warning_message and not is_recording:
            self.status_line.show_warning(self._warning_message)
        else:
            self.status_line.show_message(
                self._get_instruction_text(is_recording=is_recording) if is_live else ""
            )

    def _get_instruction_text(self, *, is_recording: bool) -> str:
        if self.pipeline.is_full_rate:
            return self.tr("Keep your whole hand in view.")
        if self._countdown_value:
            return self.tr("Sit back, and sign when the count ends.")
        if is_recording:
            return self.tr("Make the sign, then rest your hands.")
        if self._has_stream_ended:
            return self.tr("The video has ended. Press Record or Space to play it again.")
        if self.hands_free_checkbox.isChecked():
            return self.tr("Raise your hands and sign. Rest them to look it up.")
        return self.tr("Press Record or Space, then sign.")
