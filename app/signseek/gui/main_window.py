"""The main window, with the sidebar, the input panel and the current page from left to right."""

from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QHBoxLayout,
    QMainWindow,
    QVBoxLayout,
    QWidget,
)

from signseek.export.formats import is_package_file
from signseek.gui.actions import WindowActions, build_action_table
from signseek.gui.capture.input_panel import InputPanel
from signseek.gui.controllers.editor_pages import EditorPagesController
from signseek.gui.controllers.lookup_pages import LookupPagesController
from signseek.gui.controllers.spelling_pages import SpellingPagesController
from signseek.gui.controllers.study_pages import StudyPagesController
from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.backup_scheduler import BackupScheduler
from signseek.gui.core.services import WindowServices
from signseek.gui.core.settings import WINDOW_GEOMETRY
from signseek.gui.downloads.controls import DownloadControls
from signseek.gui.lexicon_actions import get_lexicon_display_name
from signseek.gui.menu import populate_menu_bar
from signseek.gui.sidebar import Sidebar
from signseek.gui.top_bar import TopBar
from signseek.gui.widgets.panel_size import PanelSize
from signseek.gui.widgets.progress_dialog import connect_write_progress
from signseek_engine.lexicon.database import Lexicon

_MAX_WIDGET_WIDTH_PIXELS = 2**24 - 1  # QWIDGETSIZE_MAX, which PySide does not export
_RESULTS_COLUMN_PIXELS = 360  # beside a wide video


class MainWindow(QMainWindow):
    def __init__(self, lexicon: Lexicon, settings: QSettings, camera_video: Path | None) -> None:
        super().__init__()
        self.services = WindowServices(lexicon, settings, self)
        connect_write_progress(self, self.services)
        self.input_panel = InputPanel(settings, camera_video)
        self.input_panel.file_page.set_services(self.services)
        self.input_panel.capture_failed.connect(self.services.message_posted)
        self.browser = LookupPagesController(self.services)
        self.editor = EditorPagesController(self.browser, self.services)
        confirm_close_clip = self.input_panel.confirm_close_clip
        self.study = StudyPagesController(
            self.browser, self.editor, self.services, confirm_close_clip
        )
        self.spelling = SpellingPagesController(
            self.browser, self.study, self.services, confirm_close_clip
        )
        self.backup_scheduler = BackupScheduler(self.services)
        self.download_controls = DownloadControls(
            self.services, self.browser, self.editor.word_lists_page
        )
        self.top_bar = TopBar(self.browser, self.editor)
        self.sidebar = Sidebar(self.browser, self.editor, self.study, self.spelling)
        self.input_panel.attempt_captured.connect(self.browser.handle_attempt)
        self.input_panel.file_opened.connect(self.browser.hide_stale_results)
        self.study.session_started.connect(self.input_panel.show_camera_page)
        self.spelling.camera_practice_started.connect(self.input_panel.show_camera_page)
        self.spelling.availability_changed.connect(self._update_spelling_availability)
        self.input_panel.camera_page.pipeline.frame_tracked.connect(self.spelling.handle_frame)
        self.browser.recording_requested.connect(self.input_panel.toggle_recording)
        self.browser.page_stack.camera_visibility_changed.connect(self._update_panel_layout)
        self.input_panel.panel_size_changed.connect(self._update_panel_layout)
        self.input_panel.camera_page.camera_controller.state_changed.connect(
            self._show_camera_state
        )
        self.input_panel.camera_page.camera_controller.stream_started.connect(
            self.browser.results_page.card_grid.reserve_cards
        )
        action_table = build_action_table(
            self,
            self.services,
            top_bar=self.top_bar,
            input_panel=self.input_panel,
            browser=self.browser,
            editor=self.editor,
            study=self.study,
            spelling=self.spelling,
            downloads=self.download_controls,
        )
        self.window_actions = WindowActions(self, action_table, self.sidebar)
        self.browser.page_stack.page_changed.connect(self.window_actions.update_buttons)
        populate_menu_bar(
            self.menuBar(),
            self.window_actions.qt_actions,
            self.services,
            page_action_ids=list(self.sidebar.buttons),
            before_show=self.window_actions.update_menu_items,
        )

        self._panel_row = row = QHBoxLayout()
        central_widget = QWidget()
        self.setCentralWidget(central_widget)  # while empty: reparenting restyles every descendant
        row.addWidget(self.input_panel, 1)
        row.addWidget(self.browser, 2)
        column = QVBoxLayout()
        column.setContentsMargins(14, 10, 14, 12)
        column.setSpacing(10)
        column.addWidget(self.top_bar)
        column.addWidget(self.input_panel.capture_indicator)
        column.addWidget(self.browser.notification_bar)
        column.addLayout(row, 1)
        window_row = QHBoxLayout(central_widget)
        window_row.setContentsMargins(0, 0, 0, 0)
        window_row.setSpacing(0)
        window_row.addWidget(self.sidebar)
        window_row.addLayout(column, 1)
        self._update_panel_layout()
        self._update_spelling_availability()

        self.setWindowTitle(f"{get_lexicon_display_name(lexicon.path)} - SignSeek")
        self.setAcceptDrops(True)
        self.setMinimumWidth(1180)
        self.resize(1280, 720)
        self.restoreGeometry(WINDOW_GEOMETRY.read_value(settings))
        self.services.preload_models()
        central_widget.setFocus()

    def open_package(self, path: Path) -> None:
        from signseek.gui.import_export.package_actions import prompt_open_package  # slow to import

        prompt_open_package(self, self.services, path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if files and is_package_file(Path(files[0])):
            self.open_package(Path(files[0]))
        elif files:
            if self.input_panel.isHidden():
                self.browser.show_lookup_page()
            self.input_panel.open_file(Path(files[0]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Activate the focused control on Enter, because Space is the shortcut for recording."""
        focused_widget = self.focusWidget()
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif isinstance(focused_widget, QAbstractButton):
            focused_widget.click()
        elif isinstance(focused_widget, QComboBox):
            focused_widget.showPopup()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.input_panel.confirm_close_clip():
            event.ignore()
            return
        WINDOW_GEOMETRY.write_value(self.services.settings, self.saveGeometry())
        self.editor.edit_page.text_form.save_changes()
        self.input_panel.shut_down()
        self.download_controls.shut_down()
        self.services.shut_down()
        self.hide()  # blocks input during the final backup
        self.backup_scheduler.shut_down()
        super().closeEvent(event)

    def _show_camera_state(self) -> None:
        camera_controller = self.input_panel.camera_page.camera_controller
        self.top_bar.camera_status_label.setText(camera_controller.error_message)
        self.browser.set_has_camera(has_camera=bool(camera_controller.device_names))

    def _update_spelling_availability(self) -> None:
        self.sidebar.buttons[ActionId.SHOW_ALPHABET].setVisible(self.spelling.is_available)
        self.input_panel.camera_page.pipeline.reads_spelling = self.spelling.is_available
        self.window_actions.qt_actions[ActionId.SHOW_ALPHABET].setVisible(
            self.spelling.is_available
        )

    def _update_panel_layout(self) -> None:
        shows_camera = self.browser.page_stack.shows_camera
        panel_size = self.input_panel.panel_size
        is_collapsed = panel_size is PanelSize.COLLAPSED
        # Hiding the panel stops the camera. A collapsed panel stays shown, to detect a new camera.
        self.input_panel.setVisible(shows_camera)
        self.study.session_page.set_has_camera(has_camera=not is_collapsed)
        self.spelling.camera_page.set_has_camera(has_camera=not is_collapsed)
        is_spelling = self.spelling.is_practising_at_camera
        self.input_panel.camera_page.set_continuous(continuous=is_spelling)
        self.input_panel.setMaximumWidth(0 if is_collapsed else _MAX_WIDGET_WIDTH_PIXELS)
        self.input_panel.setEnabled(not is_collapsed)
        self._panel_row.setSpacing(0 if is_collapsed else 16)
        is_studying = (
            is_spelling or self.browser.page_stack.currentWidget() is self.study.session_page
        )
        self.top_bar.source_bar.setVisible(shows_camera and is_collapsed and not is_studying)
        page = self.browser.page_stack.currentWidget()
        is_wide = shows_camera and panel_size is PanelSize.FULL_WIDTH
        has_results_column = is_wide and page is self.browser.results_page
        self.browser.setVisible(not is_wide or page is not self.browser.welcome_page)
        self.browser.setMaximumWidth(
            _RESULTS_COLUMN_PIXELS if has_results_column else _MAX_WIDGET_WIDTH_PIXELS
        )
