"""Services shared by all pages of a window: the lexicon, settings, workers and undo stack."""

import threading
import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from signseek.gui.core.lookup_history import LookupHistory
from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek_engine.figure.renderer import preload_kernels
from signseek_engine.lexicon.changes import LexiconChange
from signseek_engine.lexicon.database import Lexicon, Transaction
from signseek_engine.lexicon.media import erase_deleted_data
from signseek_engine.lexicon.undo_stack import UndoStack, UndoStep
from signseek_engine.search.service import MODEL_CHANGES, SearchService
from signseek_engine.util.progress import CancellationToken

RELOAD_DELAY_MS = 1500  # debounces model reloads after consecutive edits
MAX_WRITE_WAIT_SECONDS = 0.5  # after this, a pending write no longer delays `submit_view_read`
WRITE_PROGRESS_DELAY_SECONDS = 0.5  # a shorter write shows no progress


class WindowServices(QObject):
    """Runs searches, database operations, media decoding and long jobs on separate threads."""

    message_posted = Signal(str)  # a status or error message for the notification bar
    undoable_message_posted = Signal(str)  # shown with an Undo button
    edit_applied = Signal()  # emitted after an edit commits, before its `on_success`
    lexicon_changed = Signal(LexiconChange)  # never `LexiconChange.NONE`
    # A slow write's description, its CancellationToken, and the completed and total counts.
    write_progressed = Signal(str, object, int, int)
    write_ended = Signal()
    database_idle = Signal()  # no read or write is pending
    # A backup is about to replace the lexicon file, so all writers must stop.
    restore_started = Signal()
    lesson_received = Signal(int)  # the ID of the word list of a package that was merged
    # The Path of a new lexicon to open instead, and the ID of its package's word list or None.
    package_lexicon_created = Signal(object, object)
    lexicon_switch_requested = Signal(object)  # the Path of the lexicon to open instead

    def __init__(self, lexicon: Lexicon, settings: QSettings, parent: QObject) -> None:
        super().__init__(parent)
        self.lexicon = lexicon
        self.settings = settings
        self.undo_stack = UndoStack(lexicon)
        self._workers: list[BackgroundWorker] = []
        self.media_worker = self._add_worker()
        self.decode_worker = self._add_worker()  # cards' videos, which delay no first frame
        # Looping views keep it busy, so `is_busy` ignores it.
        self.render_worker = self._add_worker()
        self.job_worker = self._add_worker()
        self._search_worker = self._add_worker()
        self._database_worker = self._add_worker()
        self._view_read_worker = self._add_worker()
        for worker in (self._database_worker, self._view_read_worker):
            worker.idle.connect(self._emit_if_database_idle)
        self._last_write_finished = threading.Event()
        self._write_wait_deadline = 0.0  # in `time.monotonic` seconds
        self._search_service = SearchService(lexicon)
        self._reload_timer = QTimer(self, singleShot=True, interval=RELOAD_DELAY_MS)
        self._reload_timer.timeout.connect(self.preload_models)
        self.lexicon_changed.connect(self._schedule_model_reload)
        self.lookup_history = LookupHistory(lexicon, settings, self.message_posted.emit, self)
        # A killed process skips the erasure at shutdown. If this fails, closing the window retries.
        self._erasure_worker = self._add_worker()
        self._erasure_worker.submit_task(
            lambda _: erase_deleted_data(lexicon), ignore_result, ignore_result
        )

    def _add_worker(self) -> BackgroundWorker:
        self._workers.append(BackgroundWorker(self))
        return self._workers[-1]

    def preload_models(self) -> None:
        self._search_worker.submit_task(
            lambda _: self._search_service.preload_models(),
            self._preload_figure_kernels,
            self.message_posted.emit,
            starts_after_paint=True,
        )

    def _preload_figure_kernels(self, _: object) -> None:
        """Run after the models load, so that it does not compete with the window's construction."""
        self.render_worker.submit_task(lambda _: preload_kernels(), ignore_result, ignore_result)

    def submit_search[Result](
        self, operation: Callable[[SearchService], Result], on_success: Callable[[Result], object]
    ) -> BackgroundTask:
        return self._search_worker.submit_task(
            lambda _: operation(self._search_service), on_success, self.message_posted.emit
        )

    def submit_read[Result](
        self, operation: Callable[[Lexicon], Result], on_success: Callable[[Result], object]
    ) -> BackgroundTask:
        """Queue a read-only `operation`, which runs after every write submitted before it."""
        return self._database_worker.submit_task(
            lambda _: operation(self.lexicon), on_success, self.message_posted.emit
        )

    def submit_view_read[Result](
        self, operation: Callable[[Lexicon], Result], on_success: Callable[[Result], object]
    ) -> BackgroundTask:
        """Like `submit_read`, but overtake a write that is slow or is waiting for a lock.

        The result may predate that write, so the caller must reload on `lexicon_changed`.
        """
        write_finished, deadline = self._last_write_finished, self._write_wait_deadline

        def run_read(_: object) -> Result:
            write_finished.wait(max(deadline - time.monotonic(), 0))
            return operation(self.lexicon)

        return self._view_read_worker.submit_task(run_read, on_success, self.message_posted.emit)

    def submit_write[Result](
        self,
        operation: Callable[[Lexicon], Result],
        on_success: Callable[[Result], object] | None = None,
    ) -> None:
        """Queue a write that is not undoable. `lexicon_changed` is emitted after `on_success`."""
        self._submit_write_task("", lambda _: operation(self.lexicon), on_success)

    def _submit_write_task[Result](
        self,
        description: str,
        operation: Callable[[CancellationToken], Result],
        on_success: Callable[[Result], object] | None,
    ) -> None:
        progress_start_time = time.monotonic() + WRITE_PROGRESS_DELAY_SECONDS
        self._last_write_finished = write_finished = threading.Event()
        self._write_wait_deadline = time.monotonic() + MAX_WRITE_WAIT_SECONDS

        def run_write(task: BackgroundTask) -> Result:
            try:
                return operation(task.cancellation_token)
            finally:
                write_finished.set()

        def report_progress(*counts: int) -> None:
            if time.monotonic() >= progress_start_time:
                self.write_progressed.emit(description, task.cancellation_token, *counts)

        def report_error(message: str) -> None:
            self.write_ended.emit()
            self.message_posted.emit(message)

        def finish_write(result: Result) -> None:
            self.write_ended.emit()
            (on_success or ignore_result)(result)
            self.report_changes()

        task = self._database_worker.submit_task(
            run_write, finish_write, report_error, report_progress
        )

    def submit_edit[Result](
        self,
        undo_text: str,
        operation: Callable[[Transaction], Result],
        on_success: Callable[[Result], object] | None = None,
    ) -> None:
        """Run `operation` as one undoable transaction. `undo_text` follows "Undo" in the menu."""
        self.submit_long_edit(undo_text, lambda transaction, _: operation(transaction), on_success)

    def submit_long_edit[Result](
        self,
        undo_text: str,
        operation: Callable[[Transaction, CancellationToken], Result],
        on_success: Callable[[Result], object] | None = None,
    ) -> None:
        """Like `submit_edit`, for an `operation` that reports progress and can be cancelled."""

        def apply_edit(cancellation_token: CancellationToken) -> Result:
            with self.undo_stack.begin_undoable_transaction(UndoStep(undo_text)) as transaction:
                return operation(transaction, cancellation_token)

        def finish_edit(result: Result) -> None:
            self.edit_applied.emit()
            (on_success or ignore_result)(result)

        self._submit_write_task(undo_text, apply_edit, finish_edit)

    def undo_edit(self) -> None:
        self._submit_write_task(
            self.tr("Undoing"),
            self.undo_stack.undo,
            lambda undo_text: self._report_step(self.tr("Undone: {step}"), undo_text),
        )

    def redo_edit(self) -> None:
        self._submit_write_task(
            self.tr("Redoing"),
            self.undo_stack.redo,
            lambda undo_text: self._report_step(self.tr("Redone: {step}"), undo_text),
        )

    def report_changes(self) -> None:
        """Emit `lexicon_changed` for unreported writes. Jobs and downloads must call this."""
        if change := self.lexicon.change_journal.pop_unreported_change():
            self.lexicon_changed.emit(change)

    def submit_media_task[Result](
        self, operation: Callable[[], Result], on_success: Callable[[Result], object]
    ) -> BackgroundTask:
        return self.media_worker.submit_task(
            lambda _: operation(), on_success, self.message_posted.emit, starts_after_paint=True
        )

    @property
    def is_busy(self) -> bool:
        workers = (worker for worker in self._workers if worker is not self.render_worker)
        return any(worker.is_busy for worker in (*workers, self.lookup_history.worker))

    def shut_down(self) -> None:
        """Complete the pending edits, and cancel searches, media tasks and jobs."""
        self._reload_timer.stop()
        self._database_worker.drain_and_stop()
        self.lookup_history.stop()
        for worker in self._workers:
            worker.cancel_and_stop()
        self.undo_stack.close()

    def _schedule_model_reload(self, change: LexiconChange) -> None:
        if change & MODEL_CHANGES:
            self._reload_timer.start()

    def _emit_if_database_idle(self) -> None:
        if not (self._database_worker.is_busy or self._view_read_worker.is_busy):
            self.database_idle.emit()

    def _report_step(self, template: str, undo_text: str) -> None:
        if undo_text:
            self.message_posted.emit(template.format(step=undo_text))


class LatestTaskHandle:
    """Holds the most recent task, and cancels the task that it replaces."""

    def __init__(self) -> None:
        self._task: BackgroundTask | None = None

    def replace_task(self, task: BackgroundTask | None) -> None:
        if self._task:
            self._task.cancel()
        self._task = task


def ignore_result(_: object) -> None:
    pass
