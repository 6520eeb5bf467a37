"""The delivery of a background task's progress and cancellation."""

import threading

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from signseek.gui.core.services import ignore_result
from signseek.gui.core.worker import BackgroundWorker


@pytest.mark.parametrize(
    ("cancel_task", "expected_events"),
    [
        (lambda _: None, [("progress", 1, 2), ("success", "result")]),
        (
            lambda task: task.cancellation_token.cancel("Stopped."),
            [("progress", 1, 2), ("error", "Stopped.")],
        ),
        (lambda task: task.cancel(), []),
    ],
    ids=["not cancelled", "token cancelled", "task cancelled"],
)
def test_callbacks_run_on_gui_thread_unless_task_is_cancelled(qtbot, cancel_task, expected_events):
    events = []
    completed_tasks = []

    def make_callback(name):
        return lambda *values: events.append((threading.current_thread(), name, *values))

    def run_operation(task):
        cancel_task(task)
        task.cancellation_token.report_progress(1, 2)
        completed_tasks.append(task)
        return "result"

    parent = QObject()
    worker = BackgroundWorker(parent)
    with qtbot.waitSignal(worker.idle):
        worker.submit_task(run_operation, *map(make_callback, ("success", "error", "progress")))
    worker.cancel_and_stop()
    assert events == [(threading.main_thread(), *event) for event in expected_events]
    assert bool(completed_tasks) == (("success", "result") in expected_events)


def test_deferred_task_is_pending_at_once_and_starts_after_repaint(qtbot):
    events = []

    class RecordingWidget(QWidget):
        def paintEvent(self, event):
            events.append("paint")

    widget = RecordingWidget()
    qtbot.addWidget(widget)
    widget.show()
    qtbot.waitUntil(lambda: bool(events))
    events.clear()
    worker = BackgroundWorker(widget)
    with qtbot.waitSignal(worker.idle):
        worker.submit_task(
            lambda _: events.append("deferred"), ignore_result, pytest.fail, starts_after_paint=True
        )
        assert worker.is_busy
        widget.update()
    worker.cancel_and_stop()
    assert events == ["paint", "deferred"]


def test_progress_that_outpaces_gui_thread_is_delivered_once_with_latest_counts(qtbot):
    delivered_counts = []
    reported = threading.Event()

    def run_operation(task):
        for completed_count in range(1000):
            task.cancellation_token.report_progress(completed_count, 1000)
        reported.set()

    parent = QObject()
    worker = BackgroundWorker(parent)
    with qtbot.waitSignal(worker.idle):
        worker.submit_task(
            run_operation,
            ignore_result,
            pytest.fail,
            lambda *counts: delivered_counts.append(counts),
        )
        reported.wait()
    worker.cancel_and_stop()
    assert delivered_counts == [(999, 1000)]
