"""The owner of the main window, which it replaces when another lexicon is opened."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication, QObject, QSettings, Qt

from signseek.gui.core.settings import WINDOW_GEOMETRY
from signseek.gui.lexicon_actions import add_recent_lexicon, get_recent_lexicons, prompt_for_backup
from signseek.gui.main_window import MainWindow
from signseek.gui.widgets.progress_dialog import (
    run_blocking_with_progress,
    run_with_progress_dialog,
)
from signseek_engine.errors import DamagedLexiconError, SignSeekError
from signseek_engine.lexicon.backups.restore import restore_backup
from signseek_engine.lexicon.backups.store import list_backups
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.lifecycle import get_default_lexicon_path, open_lexicon
from signseek_engine.util.progress import CancellationToken


class WindowManager(QObject):
    def __init__(self, settings: QSettings, camera_video: Path | None) -> None:
        super().__init__()
        self._settings = settings
        self._camera_video = camera_video
        self.window: MainWindow | None = None

    def open_initial_window(self, lexicon_path: Path | None) -> None:
        """Open `lexicon_path`, or if it is None, the most recent or else the default lexicon.

        Raises:
            SignSeekError: If no lexicon can be opened.
        """
        error_message = ""
        if lexicon_path is None:
            for recent_path in get_recent_lexicons(self._settings)[:1]:
                try:
                    if recent_path != get_default_lexicon_path():
                        self._replace_window(_open_or_restore_lexicon(recent_path))
                        return
                except SignSeekError as error:
                    error_message = str(error)
        window = self._replace_window(_open_or_restore_lexicon(lexicon_path))
        if error_message:
            window.services.message_posted.emit(error_message)

    def _replace_window(self, lexicon: Lexicon) -> MainWindow:
        previous_window = self.window
        if previous_window:
            WINDOW_GEOMETRY.write_value(self._settings, previous_window.saveGeometry())
        self.window = window = MainWindow(lexicon, self._settings, self._camera_video)
        window.services.lexicon_switch_requested.connect(
            self._switch_lexicon, Qt.ConnectionType.QueuedConnection
        )
        window.services.package_lexicon_created.connect(
            self._switch_lexicon, Qt.ConnectionType.QueuedConnection
        )
        window.show()
        if previous_window:
            previous_window.close()
            previous_window.deleteLater()
        return window

    def _switch_lexicon(self, path: Path, lesson_list_id: int | None = None) -> None:
        if (window := self.window) is None or not window.input_panel.discard_corrections():
            return

        def show_lexicon(opened_lexicon: Lexicon | None) -> None:
            try:
                lexicon = opened_lexicon or _open_or_restore_lexicon(path)
                add_recent_lexicon(self._settings, path)
                new_window = self._replace_window(lexicon)
                if lesson_list_id:
                    new_window.study.show_lesson(lesson_list_id)
            except SignSeekError as error:
                window.services.message_posted.emit(str(error))

        def open_if_undamaged(cancellation_token: CancellationToken) -> Lexicon | None:
            try:
                return open_lexicon(
                    None if path == get_default_lexicon_path() else path,
                    cancellation_token=cancellation_token,
                )
            except DamagedLexiconError:
                return None

        run_with_progress_dialog(
            window, window.services, self.tr("Opening the lexicon"), open_if_undamaged, show_lexicon
        )


def _open_or_restore_lexicon(path: Path | None) -> Lexicon:
    try:
        return run_blocking_with_progress(
            QCoreApplication.translate("WindowManager", "Bringing the lexicon up to date"),
            lambda cancellation_token: open_lexicon(path, cancellation_token=cancellation_token),
        )
    except DamagedLexiconError:
        damaged_path = path or get_default_lexicon_path()
        if (
            backup := prompt_for_backup(
                None,
                list_backups(damaged_path),
                QCoreApplication.translate(
                    "WindowManager",
                    "The lexicon {path} is damaged. It will be kept beside the backup "
                    "that takes its place.",
                ).format(path=damaged_path),
            )
        ) is None:
            raise
    restore_backup(damaged_path, backup)
    return open_lexicon(path)
