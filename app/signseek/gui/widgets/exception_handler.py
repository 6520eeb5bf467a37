"""Logging and display of unexpected exceptions from any thread."""

import logging
import sys
import threading
import traceback

from PySide6.QtCore import QObject, Qt, Signal

from signseek.error_log import log_unexpected_error
from signseek.gui.widgets.dialogs import show_error_dialog


class ExceptionHandler(QObject):
    exception_raised = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._reported_tracebacks: set[tuple[str, ...]] = set()
        self._is_dialog_open = False
        # Queued, because a dialog cannot open during a paint event.
        self.exception_raised.connect(self._report_exception, Qt.ConnectionType.QueuedConnection)

    def install_hooks(self) -> None:
        """Receive uncaught exceptions from slots and threads, and those that workers log."""
        sys.excepthook = lambda _type, error, _traceback: self.exception_raised.emit(error)
        threading.excepthook = lambda hook_arguments: self.exception_raised.emit(
            hook_arguments.exc_value
        )
        logging.getLogger("signseek").addHandler(_ExceptionLogHandler(self))

    def _report_exception(self, error: BaseException) -> None:
        """Report each traceback once, because a paint or camera error recurs on every frame."""
        traceback_lines = tuple(traceback.format_tb(error.__traceback__))
        if traceback_lines in self._reported_tracebacks:
            return
        self._reported_tracebacks.add(traceback_lines)
        message = log_unexpected_error(error)
        if not self._is_dialog_open:
            self._is_dialog_open = True
            show_error_dialog(message)
            self._is_dialog_open = False


class _ExceptionLogHandler(logging.Handler):
    def __init__(self, exception_handler: ExceptionHandler) -> None:
        super().__init__()
        self._exception_handler = exception_handler

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            self._exception_handler.exception_raised.emit(record.exc_info[1])
