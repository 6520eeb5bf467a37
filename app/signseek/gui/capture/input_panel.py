"""The left panel of the window, which captures a sign from the camera, a file or the screen."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QStackedLayout, QVBoxLayout, QWidget

from signseek.gui.capture.camera import CameraSource
from signseek.gui.capture.camera_input import CameraInputPage
from signseek.gui.capture.capture_indicator import CaptureIndicator
from signseek.gui.capture.file_camera import FileCamera
from signseek.gui.capture.file_input import FileInputPage
from signseek.gui.capture.screen_capture import ScreenCapture
from signseek.gui.capture.screen_input import ScreenInputPage
from signseek.gui.capture.webcam import Webcam
from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.settings import LAST_VIDEO_DIRECTORY
from signseek.gui.core.worker import BackgroundWorker
from signseek.gui.widgets.controls import create_button, create_row_layout
from signseek.gui.widgets.panel_size import PanelSize
from signseek.gui.widgets.shortcuts import format_tooltip
from signseek_engine.timeline.open_clip import OpenClip
from signseek_engine.util.filesystem import sanitise_file_name
from signseek_engine.util.progress import CancellationToken
from signseek_engine.video import VIDEO_SUFFIXES
from signseek_resources import SAMPLE_QUERY_PATH


class InputPanel(QWidget):
    """The input source is `camera` if given, or else `camera_video`, or else the webcam."""

    # An Attempt, and whether it was started manually (False for hands-free).
    attempt_captured = Signal(object, bool)
    sign_ended = Signal()  # camera only; emitted before the Attempt is built
    file_opened = Signal()  # emitted before a file or a replay of the screen is read
    capture_failed = Signal(str)
    panel_size_changed = Signal()

    def __init__(
        self,
        settings: QSettings,
        camera_video: Path | None,
        parent: QWidget | None = None,
        camera: CameraSource | None = None,
    ) -> None:
        super().__init__(parent)
        self.setAccessibleName(self.tr("Ask for a sign"))
        self.panel_size = PanelSize.SIDE  # the main window applies it
        self._settings = settings
        self._worker = BackgroundWorker(self)
        self._camera = camera or (FileCamera(camera_video, self) if camera_video else Webcam(self))
        self._is_shown = self._is_shut_down = False
        self.camera_page = CameraInputPage(self._camera, settings, self._worker)
        self.file_page = FileInputPage(self._worker)
        self.screen_capture = ScreenCapture(self)
        self.screen_page = ScreenInputPage(self.screen_capture, self._worker)
        self.capture_indicator = CaptureIndicator(self.screen_capture)  # the main window shows it
        self._is_replay_open = False
        self.open_button = create_button(ActionId.OPEN_VIDEO.text)
        self.screen_button = create_button(self.tr("Screen…"))
        self.screen_button.setToolTip(format_tooltip(ActionId.CAPTURE_SCREEN))
        self.sample_button = create_button(ActionId.OPEN_SAMPLE.text)
        self.sample_button.setToolTip(self.tr("Look up a sign that was generated from the lexicon"))
        self._source_row = QWidget()
        self._source_row.setLayout(
            create_row_layout(self.open_button, self.screen_button, self.sample_button)
        )

        self._page_layout = QStackedLayout()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(10)
        column.addLayout(self._page_layout, 1)
        column.addWidget(self._source_row)
        for page in (self.camera_page, self.file_page, self.screen_page):
            self._page_layout.addWidget(page)

        self.camera_page.pipeline.attempt_captured.connect(self.attempt_captured)
        self.camera_page.pipeline.sign_ended.connect(self.sign_ended)
        self.file_page.attempt_captured.connect(
            lambda attempt: self.attempt_captured.emit(attempt, True)
        )
        self.camera_page.split_button.clicked.connect(self._open_camera_recording)
        self.file_page.back_button.clicked.connect(self._close_clip)
        self.file_page.wide_button.toggled.connect(self._update_panel_size)
        self.screen_page.close_button.clicked.connect(self._close_screen_page)
        self.screen_capture.state_changed.connect(self._on_capture_state_changed)
        self.screen_capture.error_occurred.connect(self._show_capture_error)
        self.sample_button.clicked.connect(self.open_sample)
        self.camera_page.camera_controller.state_changed.connect(self._collapse_without_camera)

    def sizeHint(self) -> QSize:
        return QSize(440, 620)

    @property
    def is_busy(self) -> bool:
        return self._worker.is_busy or self.file_page.view.is_busy

    def set_panel_size(self, panel_size: PanelSize) -> None:
        if panel_size is not self.panel_size:
            self.panel_size = panel_size
            self.panel_size_changed.emit()

    def confirm_close_clip(self) -> bool:
        return self.file_page.phrase_panel.confirm_discard_corrections()

    def discard_corrections(self) -> bool:
        """Close a clip that has unexported corrections. Return False if the user refuses."""
        if not self.confirm_close_clip():
            return False
        if self.file_page.phrase_panel.timeline.has_unexported_edits:
            self._show_live_page()
        return True

    def toggle_recording(self) -> None:
        """Start or stop recording. If a file is open, return to the camera page instead."""
        if self._page_layout.currentWidget() is self.camera_page:
            self.camera_page.toggle_recording()
        elif self.confirm_close_clip():
            self.show_camera_page()

    def handle_record_key(self) -> None:
        """Like `toggle_recording`, but never discard a wide video or leave a running capture."""
        page = self._page_layout.currentWidget()
        if page is self.file_page and (
            self.file_page.wide_button.isChecked()
            or self.file_page.phrase_panel.timeline.isVisible()
        ):
            self.file_page.view.transport_bar.play_button.click()
        elif page is self.screen_page and self.screen_capture.source:
            self.look_up_last_sign()
        else:
            self.toggle_recording()

    def look_up_last_sign(self) -> None:
        """Look up the sign just seen on the captured screen, or else in the open clip."""
        if self.screen_capture.source:
            # Copied before the prompt, during which the sign would expire from the buffer.
            frames = tuple(self.screen_capture.buffer.frames)
            if not (self.confirm_close_clip() and self.screen_capture.source):
                return
            self.file_opened.emit()
            self._open_clip(lambda _: OpenClip.from_screen(frames), self.tr("The last ten seconds"))
            self._is_replay_open = True
        elif self.file_page.clip:
            self.file_page.look_up_button.click()
        else:
            self.show_screen_page()

    def open_file(self, path: Path) -> None:
        if not self.confirm_close_clip():
            return
        self.file_opened.emit()
        self._open_clip(
            lambda cancellation_token: OpenClip.from_file(path, cancellation_token),
            self.tr("Generated sample, not a real signer")
            if path == SAMPLE_QUERY_PATH
            else sanitise_file_name(path.name),
        )

    def prompt_open_file(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in sorted({*VIDEO_SUFFIXES, ".pose"}))
        file_name, _ = QFileDialog.getOpenFileName(
            self,
            self.tr("Open a video of a sign"),
            LAST_VIDEO_DIRECTORY.read_value(self._settings),
            self.tr("Videos and pose files ({patterns});;All files (*)").format(patterns=patterns),
        )
        if file_name:
            LAST_VIDEO_DIRECTORY.write_value(self._settings, str(Path(file_name).parent))
            self.open_file(Path(file_name))

    def open_sample(self) -> None:
        self.open_file(SAMPLE_QUERY_PATH)

    def show_camera_page(self) -> None:
        self._show_page(self.camera_page)

    def show_screen_page(self) -> None:
        if self.confirm_close_clip():
            self._show_page(self.screen_page)

    def shut_down(self) -> None:
        self._is_shut_down = True
        self._update_camera_enabled()
        self.screen_capture.shut_down()
        self.file_page.close_clip()
        self.file_page.view.shut_down()
        self._camera.shut_down()
        self._worker.cancel_and_stop()

    # Qt sends these when the window is minimised and restored, too.
    def showEvent(self, event: QShowEvent) -> None:
        self._is_shown = True
        QTimer.singleShot(0, self, self._update_camera_enabled)  # after the first paint

    def hideEvent(self, event: QHideEvent) -> None:
        self._is_shown = False
        self.file_page.view.player.set_playing(playing=False)
        self._update_camera_enabled()

    def _show_page(self, page: QWidget) -> None:
        self.file_page.close_clip()
        self._is_replay_open = False
        self._page_layout.setCurrentWidget(page)
        if page is not self.file_page:
            self.file_page.wide_button.setChecked(False)
        self._update_panel_size()
        self._update_camera_enabled()

    def _open_clip(self, load_clip: Callable[[CancellationToken], OpenClip], name: str) -> None:
        self._show_page(self.file_page)
        self.file_page.open_clip(load_clip, name)

    def _open_camera_recording(self) -> None:
        if segment := self.camera_page.last_segment:
            self._open_clip(
                lambda _: OpenClip.from_camera(segment.track, segment.frames),
                self.tr("Your recording"),
            )

    def _close_clip(self) -> None:
        if self.confirm_close_clip():
            self._show_live_page()

    def _show_live_page(self) -> None:
        self._show_page(self.screen_page if self.screen_capture.source else self.camera_page)

    def _close_screen_page(self) -> None:
        self.screen_capture.stop_capture()
        self.show_camera_page()

    def _on_capture_state_changed(self) -> None:
        # A capture stops without a prompt, so a corrected replay stays until the user closes it.
        has_corrections = self.file_page.phrase_panel.timeline.has_unexported_edits
        if self._is_replay_open and not self.screen_capture.source and not has_corrections:
            self._show_page(self.screen_page)  # which drops the replay's frames

    def _show_capture_error(self, message: str) -> None:
        if self.screen_page.isVisible():
            self.screen_page.status_line.show_warning(message)
        else:
            self.capture_failed.emit(message)

    def _update_panel_size(self) -> None:
        is_wide = self.file_page.wide_button.isChecked()
        self._source_row.setVisible(not is_wide)
        self.set_panel_size(PanelSize.FULL_WIDTH if is_wide else PanelSize.SIDE)

    def _collapse_without_camera(self) -> None:
        if self._page_layout.currentWidget() is self.camera_page:
            has_camera = bool(self.camera_page.camera_controller.device_names)
            self.set_panel_size(PanelSize.SIDE if has_camera else PanelSize.COLLAPSED)

    def _update_camera_enabled(self) -> None:
        is_camera_page = self._page_layout.currentWidget() is self.camera_page
        self.camera_page.set_camera_enabled(
            enabled=self._is_shown and is_camera_page and not self._is_shut_down
        )
