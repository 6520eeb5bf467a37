"""The worker that runs tasks off the GUI thread."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal

from signseek.error_log import UNEXPECTED_ERROR_MESSAGE
from signseek_engine.errors import SignSeekError
from signseek_engine.util.progress import CancellationToken, ProgressListener

# Qt posts a repaint with `LowEventPriority`, so an event with this priority is delivered after it.
_AFTER_PAINT_PRIORITY = Qt.EventPriority.LowEventPriority.value - 1


class BackgroundTask:
    """A handle to a submitted task. Its operation passes `cancellation_token` to the engine.

    `cancel` stops the operation and discards the task's callbacks. Cancelling only the token
    keeps the callbacks, so `on_error` receives the message of the `OperationCancelledError`.
    """

    def __init__(self, on_progress: ProgressListener | None = None) -> None:
        self.cancellation_token = CancellationToken(on_progress)
        self.is_cancelled = False
        self.progress_counts = 0, 0  # the latest completed and total counts
        self.is_progress_pending = False

    def cancel(self) -> None:
        self.is_cancelled = True
        self.cancellation_token.cancel()


class BackgroundWorker(QObject):
    """One thread that runs tasks in order and calls their callbacks on the GUI thread.

    The engine loads its networks once per thread, so a worker should live as long as its window.
    """

    idle = Signal()  # the last task has finished, and its callback submitted no other
    _task_finished = Signal(object, object, object)
    _progress_reported = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._deferred_runs: list[Callable[[], None]] = []
        self._executor = ThreadPoolExecutor(1, thread_name_prefix="signseek")
        self._pending_tasks: set[BackgroundTask] = set()
        self._is_stopped = False
        self._task_finished.connect(self._deliver_result, Qt.ConnectionType.QueuedConnection)
        self._progress_reported.connect(self._deliver_progress, Qt.ConnectionType.QueuedConnection)

    def submit_task[Result](
        self,
        operation: Callable[[BackgroundTask], Result],
        on_success: Callable[[Result], object],
        on_error: Callable[[str], object],
        on_progress: ProgressListener | None = None,
        *,
        starts_after_paint: bool = False,
    ) -> BackgroundTask:
        """Queue `operation`. If it raises, `on_error` receives a message to display.

        With `starts_after_paint`, it is queued after the pending repaints, and later tasks may
        overtake it. It then does not compete for the GIL with the caller's layout and painting.
        """

        def forward_progress(completed_count: int, total_count: int) -> None:
            task.progress_counts = completed_count, total_count
            if not task.is_progress_pending:  # an operation may report each of 20,000 rows
                task.is_progress_pending = True
                self._progress_reported.emit(task, on_progress)

        task = BackgroundTask(forward_progress if on_progress else None)

        def run_task() -> None:
            try:
                self._task_finished.emit(
                    task, on_success, None if task.is_cancelled else operation(task)
                )
            except SignSeekError as error:  # includes OperationCancelledError, which is not logged
                self._task_finished.emit(task, on_error, str(error))
            except Exception:
                logging.getLogger(__name__).exception("A background task failed")
                self._task_finished.emit(task, on_error, UNEXPECTED_ERROR_MESSAGE)

        if self._is_stopped:
            task.cancel()
            return task
        self._pending_tasks.add(task)
        if starts_after_paint:
            self._deferred_runs.append(run_task)
            QCoreApplication.postEvent(self, QEvent(QEvent.Type.User), _AFTER_PAINT_PRIORITY)
        else:
            self._executor.submit(run_task)
        return task

    def customEvent(self, event: QEvent) -> None:
        self._start_deferred_runs()

    @property
    def is_busy(self) -> bool:
        return bool(self._pending_tasks)

    def cancel_and_stop(self) -> None:
        """Cancel all tasks and join the thread."""
        self._is_stopped = True
        self._deferred_runs.clear()
        while self._pending_tasks:
            self._pending_tasks.pop().cancel()
        self._executor.shutdown(cancel_futures=True)

    def drain_and_stop(self) -> None:
        """Run the queued tasks without calling their callbacks, then join the thread."""
        self._start_deferred_runs()
        self._executor.shutdown()
        self.cancel_and_stop()

    def _start_deferred_runs(self) -> None:
        while self._deferred_runs:
            self._executor.submit(self._deferred_runs.pop(0))

    def _deliver_progress(self, task: BackgroundTask, on_progress: ProgressListener) -> None:
        task.is_progress_pending = False
        if not task.is_cancelled:
            on_progress(*task.progress_counts)

    def _deliver_result(
        self, task: BackgroundTask, callback: Callable[[Any], object], result: object
    ) -> None:
        self._pending_tasks.discard(task)
        if not task.is_cancelled:
            callback(result)
        if not self._pending_tasks:
            self.idle.emit()
