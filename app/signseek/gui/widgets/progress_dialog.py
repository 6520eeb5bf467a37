"""Modal progress dialogs for long operations that can be cancelled."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar, QVBoxLayout, QWidget

from signseek.gui.core.services import WindowServices
from signseek.gui.widgets.controls import create_button, create_label
from signseek_engine.util.progress import CancellationToken


def run_with_progress_dialog[Result](
    parent: QWidget,
    services: WindowServices,
    description: str,
    operation: Callable[[CancellationToken], Result],
    on_success: Callable[[Result], object],
) -> None:
    """Run `operation` on the job worker, and show its progress in a modal dialog.

    `on_success` is called even after Cancel, if `operation` completes without raising.
    Its changes to the lexicon are reported on both success and failure.
    """
    dialog = ProgressDialog(parent, description)

    def close_dialog(on_closed: Callable[[], object]) -> None:
        dialog.accept()
        dialog.deleteLater()
        services.report_changes()
        on_closed()

    task = services.job_worker.submit_task(
        lambda task: operation(task.cancellation_token),
        lambda result: close_dialog(lambda: on_success(result)),
        lambda message: close_dialog(lambda: services.message_posted.emit(message)),
        dialog.show_progress,
    )
    dialog.cancel_requested.connect(task.cancellation_token.cancel)
    dialog.show()


def connect_write_progress(parent: QWidget, services: WindowServices) -> None:
    """Show a modal dialog from the first `write_progressed` of a write until it ends."""
    dialog: ProgressDialog | None = None

    def show_progress(description: str, token: CancellationToken, *counts: int) -> None:
        nonlocal dialog
        if dialog is None:
            dialog = ProgressDialog(parent, description)
            dialog.cancel_requested.connect(token.cancel)
            dialog.show()
        dialog.show_progress(*counts)

    def close_dialog() -> None:
        nonlocal dialog
        if dialog:
            dialog.accept()
            dialog.deleteLater()
            dialog = None

    services.write_progressed.connect(show_progress)
    services.write_ended.connect(close_dialog)


def run_blocking_with_progress[Result](
    description: str, operation: Callable[[CancellationToken], Result]
) -> Result:
    """Run `operation` on the GUI thread. The dialog appears at the first progress report."""
    dialog = ProgressDialog(None, description)

    def show_progress(completed_count: int, total_count: int) -> None:
        dialog.show_progress(completed_count, total_count)
        dialog.show()
        QApplication.processEvents()

    cancellation_token = CancellationToken(show_progress)
    dialog.cancel_requested.connect(cancellation_token.cancel)
    try:
        return operation(cancellation_token)
    finally:
        dialog.hide()
        dialog.deleteLater()


class ProgressDialog(QDialog):
    """A progress dialog that stays open after Cancel until the operation has stopped."""

    cancel_requested = Signal(str)  # the message of the OperationCancelledError

    def __init__(self, parent: QWidget | None, description: str) -> None:
        super().__init__(parent)
        self._description = description
        self.progress_bar = QProgressBar()
        self.cancel_button = create_button(self.tr("Cancel"))
        self.progress_bar.setRange(0, 0)
        self.progress_bar.setFormat(self.tr("%v of %m"))
        self.progress_bar.setAccessibleName(description)
        self.setWindowTitle("SignSeek")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumWidth(380)
        column = QVBoxLayout(self)
        column.addWidget(create_label(f"{description}…", wrap=True))
        column.addWidget(self.progress_bar)
        column.addWidget(self.cancel_button, 0, Qt.AlignmentFlag.AlignRight)
        self.cancel_button.clicked.connect(self.reject)

    def reject(self) -> None:
        self.cancel_requested.emit(
            self.tr("{description} was stopped.").format(description=self._description)
        )
        self.cancel_button.setText(self.tr("Stopping…"))
        self.cancel_button.setEnabled(False)

    def show_progress(self, completed_count: int, total_count: int) -> None:
        self.progress_bar.setRange(0, total_count)
        self.progress_bar.setValue(completed_count)
