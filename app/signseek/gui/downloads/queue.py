"""The download queue, with one worker for each source.

In order of priority: the visible entries, the open word list, the most recently requested entry or
list, and a bulk download. The archive waits until PopSign has been tried for the same work.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from PySide6.QtCore import QObject, QTimer, Signal

from signseek.gui.core.services import WindowServices, ignore_result
from signseek.gui.core.worker import BackgroundTask, BackgroundWorker
from signseek.gui.downloads.batch import DownloadBatch
from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.download_requests import DownloadRequest
from signseek_engine.downloads.item_index import ArchiveItemStatus
from signseek_engine.downloads.source_downloader import DownloadResult, SourceDownloader
from signseek_engine.downloads.sources import create_downloader
from signseek_engine.util.progress import CancellationToken

RETRY_DELAY_MS = 5 * 60_000  # after a failed request
MAX_REFRESH_DELAY_MS = 10_000  # until pages reload after a download for an off-screen entry
MAX_UPCOMING_REQUESTS = 12  # the downloader queries the lexicon for each, once for every video


@dataclass(eq=False)
class _SourceState:
    """A source's worker. A slow or unreachable source does not delay the other one's."""

    consent: DownloadConsent
    downloader: SourceDownloader
    worker: BackgroundWorker
    task: BackgroundTask | None = None
    is_paused: bool = False  # after an error, until the retry
    has_reported_error: bool = False
    priority_requests: Sequence[DownloadRequest] = ()
    completed_requests: set[DownloadRequest] = field(default_factory=set)

    @property
    def source(self) -> DownloadSource:
        return self.consent.source

    @property
    def is_available(self) -> bool:
        return not self.is_paused and self.consent.is_granted

    def needs_request(self, request: DownloadRequest) -> bool:
        return request in self.priority_requests and request not in self.completed_requests

    def set_priority_requests(self, requests: Sequence[DownloadRequest]) -> None:
        self.priority_requests = requests
        pending_requests = (item for item in requests if item not in self.completed_requests)
        self.downloader.upcoming_requests = list(islice(pending_requests, MAX_UPCOMING_REQUESTS))

    def find_next_priority_request(self) -> DownloadRequest | None:
        return next(
            (item for item in self.priority_requests if item not in self.completed_requests), None
        )


class DownloadQueue(QObject):
    """Downloads one video at a time from each source. Only the archive's are tracked."""

    progress_changed = Signal()  # the current batch or its progress changed

    def __init__(self, services: WindowServices, consents: Sequence[DownloadConsent]) -> None:
        super().__init__(services)
        self._services = services
        self._states = [
            _SourceState(
                consent, create_downloader(services.lexicon, consent), BackgroundWorker(self)
            )
            for consent in consents
        ]
        self.batches: list[DownloadBatch] = []  # the highest priority first
        self.retry_timer = QTimer(self, singleShot=True, interval=RETRY_DELAY_MS)
        self.retry_timer.timeout.connect(self._resume_downloads)
        self._refresh_timer = QTimer(self, singleShot=True, interval=MAX_REFRESH_DELAY_MS)
        self._refresh_timer.timeout.connect(services.report_changes)
        services.restore_started.connect(self._pause_for_restore)

    @property
    def is_busy(self) -> bool:
        return any(state.worker.is_busy for state in self._states)

    def is_waiting_for_retry(self, batch: DownloadBatch) -> bool:
        return all(state.is_paused for state in self._states if batch.needs_source(state.source))

    def get_downloader(self, source: DownloadSource) -> SourceDownloader:
        return self._get_state(source).downloader

    def set_priority_requests(
        self, source: DownloadSource, requests: Sequence[DownloadRequest]
    ) -> None:
        """Replace the requests that `source` processes, in order, before any batch."""
        state = self._get_state(source)
        state.set_priority_requests(requests)
        if state.task is None and state.find_next_priority_request() and state.is_available:
            self._start_next_tasks()

    def add_batch(self, batch: DownloadBatch) -> None:
        other_batches = (other for other in self.batches if other.subject != batch.subject)
        self.batches = sorted([batch, *other_batches], key=lambda other: other.is_bulk)
        self.retry_now()

    def retry_now(self) -> None:
        """Resume at the user's request, and report the next failure even if it is a repeat."""
        for state in self._states:
            state.has_reported_error = False
        self._resume_downloads()

    def cancel_downloads(self) -> None:
        for batch in self.batches:
            batch.on_finished()
        self.batches = []
        for state in self._states:
            state.set_priority_requests(())
            if state.task:
                state.task.cancel()
                state.task = None
            self._publish_changes(state)
        self.progress_changed.emit()

    def shut_down(self) -> None:
        self.retry_timer.stop()
        self._refresh_timer.stop()
        for state in self._states:
            state.worker.cancel_and_stop()
            state.downloader.close()
        # Queued on the database thread, so that it runs before the final backup.
        self._services.submit_write(
            lambda _: [state.downloader.publish_changes() for state in self._states]
        )

    def _get_state(self, source: DownloadSource) -> _SourceState:
        return next(state for state in self._states if state.source is source)

    def _pause_for_restore(self) -> None:
        for state in self._states:
            state.worker.cancel_and_stop()  # waits for any open transaction
            state.worker = BackgroundWorker(self)
            self._pause_source(state)

    def _pause_source(self, state: _SourceState) -> None:
        state.task = None
        state.is_paused = True
        self.retry_timer.start()
        self._publish_changes(state)
        self.progress_changed.emit()

    def _resume_downloads(self) -> None:
        self.retry_timer.stop()
        for state in self._states:
            self._resume_source(state)
        self._start_next_tasks()

    def _resume_source(self, state: _SourceState) -> None:
        state.is_paused = False
        state.completed_requests.clear()
        state.worker.submit_task(
            lambda _: state.downloader.reset_failed_items(), ignore_result, ignore_result
        )

    def _start_next_tasks(self) -> None:
        for batch in [batch for batch in self.batches if batch.is_finished]:
            self.batches.remove(batch)
            batch.on_finished()
            self._services.message_posted.emit(batch.summary)
            for state in self._states:
                self._publish_changes(state)
        available_states = [state for state in self._states if state.is_available]
        for index, state in enumerate(available_states):
            if state.task is None:
                self._start_next_task(state, preferred_states=available_states[:index])
        self.progress_changed.emit()

    def _start_next_task(self, state: _SourceState, preferred_states: list[_SourceState]) -> None:
        """Start the next task of `state`, unless one of `preferred_states` must try it first."""
        if request := state.find_next_priority_request():
            if not any(other.needs_request(request) for other in preferred_states):
                self._fetch_request(state, request, None)
        elif batch := next(
            (batch for batch in self.batches if batch.needs_source(state.source)), None
        ):
            if not any(batch.needs_source(other.source) for other in preferred_states):
                self._continue_batch(state, batch)
        else:
            self._publish_changes(state)

    def _continue_batch(self, state: _SourceState, batch: DownloadBatch) -> None:
        if requests := batch.pending_requests.get(state.source):
            self._fetch_request(state, requests[0], batch)
        else:
            self._submit_task(
                state,
                lambda cancellation_token: state.downloader.filter_requests(
                    batch.build_requests(state.downloader, cancellation_token)
                ),
                lambda requests: batch.store_requests(state.source, requests),
            )

    def _fetch_request(
        self, state: _SourceState, request: DownloadRequest, batch: DownloadBatch | None
    ) -> None:
        def record_result(result: DownloadResult | None) -> None:
            if result:
                self._on_video_fetched(state, result)
                for other_batch in self.batches:
                    if other_batch is batch:
                        other_batch.record_result(request, result)
                    else:
                        other_batch.record_external_result(result)
            elif batch:
                batch.pending_requests[state.source].popleft()
            else:
                state.completed_requests.add(request)

        self._submit_task(
            state,
            lambda cancellation_token: state.downloader.download_next_item(
                request, cancellation_token
            ),
            record_result,
        )

    def _on_video_fetched(self, state: _SourceState, result: DownloadResult) -> None:
        if result.status is not ArchiveItemStatus.ADDED:
            return
        state.has_reported_error = False
        self._services.preload_models()  # a long batch periodically publishes its changes
        if any(request.entry_id in result.entry_ids for request in state.priority_requests):
            self._services.report_changes()
        elif not self._refresh_timer.isActive():
            self._refresh_timer.start()

    def _submit_task[Result](
        self,
        state: _SourceState,
        operation: Callable[[CancellationToken], Result],
        on_success: Callable[[Result], object],
    ) -> None:
        def finish_task(result: Result) -> None:
            state.task = None
            on_success(result)
            self._start_next_tasks()

        def handle_error(message: str) -> None:
            self._pause_source(state)
            if not state.has_reported_error:
                state.has_reported_error = True
                self._services.message_posted.emit(message)
            self._start_next_tasks()

        state.task = state.worker.submit_task(
            lambda task: operation(task.cancellation_token), finish_task, handle_error
        )

    def _publish_changes(self, state: _SourceState) -> None:
        def reload_if_changed(has_changes: bool) -> None:
            if has_changes:
                self._refresh_timer.stop()
                self._services.report_changes()
                self._services.preload_models()  # so that the next lookup does not wait

        state.worker.submit_task(
            lambda _: state.downloader.publish_changes(), reload_if_changed, ignore_result
        )
