"""Startup of Qt and the main window, with error messages for a missing display or library."""

import gc
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from signseek_engine.errors import SignSeekError

if TYPE_CHECKING:
    from signseek.gui.application import Application

_HEADLESS_HINT = "`signseek lookup VIDEO` works without a window."
NO_DISPLAY_MESSAGE = (
    f"There is no display to open the window on. Start it on a desktop. {_HEADLESS_HINT}"
)
_INSTALL_HINT = (
    "On Debian or Ubuntu, `python run.py` installs Qt's libraries, and docs/install.md lists them. "
    + _HEADLESS_HINT
)


def run_gui(lexicon_path: Path | None, camera_video: Path | None, package_path: Path | None) -> int:
    """Run the Qt event loop until the window closes, and return the exit status."""
    gc.disable()  # the imports leave little garbage, and collecting takes a tenth of their time
    application = _create_qt_application()

    from PySide6.QtCore import QLocale
    from PySide6.QtGui import QIcon

    from signseek.error_log import log_unexpected_error
    from signseek.gui.core.settings import open_user_settings
    from signseek.gui.core.translation import install_translators
    from signseek.gui.menu import apply_saved_theme
    from signseek.gui.package_queue import PackageQueue
    from signseek.gui.widgets.dialogs import show_error_dialog
    from signseek.gui.widgets.exception_handler import ExceptionHandler
    from signseek.gui.window_manager import WindowManager
    from signseek_resources import ICON_PATH

    gc.freeze()  # later collections skip the modules' objects
    gc.enable()
    install_translators(application, QLocale())
    ExceptionHandler(application).install_hooks()
    application.setDesktopFileName("signseek")
    settings = open_user_settings()
    application.setWindowIcon(QIcon(str(ICON_PATH)))
    apply_saved_theme(settings)
    application.styleHints().colorSchemeChanged.connect(lambda: apply_saved_theme(settings))
    window_manager = WindowManager(settings, camera_video)
    package_queue = PackageQueue(window_manager)
    if package_path:
        package_queue.add_path(package_path)
    # Connect before `open_initial_window`, whose dialogs process events before a window exists.
    application.file_open_requested.connect(package_queue.handle_file_open)
    try:
        window_manager.open_initial_window(lexicon_path)
    except SignSeekError as error:
        if lexicon_path is None:  # probably launched from the desktop, without a terminal
            show_error_dialog(str(error))
        raise
    except Exception as error:
        show_error_dialog(log_unexpected_error(error))
        return 1
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's event loop would ignore Ctrl-C
    return application.exec()


def _create_qt_application() -> Application:
    display_variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(os.environ.get(name) for name in display_variables):
        raise SignSeekError(NO_DISPLAY_MESSAGE)
    try:
        from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler

        from signseek.gui.application import Application
    except ImportError as error:
        raise SignSeekError(f"Qt cannot start: {error}. {_INSTALL_HINT}") from error

    warnings: list[str] = []

    def handle_qt_message(message_type: QtMsgType, _: QMessageLogContext, message: str) -> None:
        """Print the cause of a fatal error and exit, before Qt aborts the process."""
        warnings.append(message)
        if message_type is QtMsgType.QtFatalMsg:
            is_display_unreachable = any(
                "could not connect to display" in warning for warning in warnings
            )
            missing_library_message = (
                f"Qt cannot open a window, as a library is missing. {_INSTALL_HINT}"
            )
            print(
                NO_DISPLAY_MESSAGE if is_display_unreachable else missing_library_message,
                file=sys.stderr,
                flush=True,
            )
            os._exit(1)

    qInstallMessageHandler(handle_qt_message)
    application = Application(["signseek"])
    qInstallMessageHandler(None)
    return application
