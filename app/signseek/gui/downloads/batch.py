"""A download that the user requested, and its progress."""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QCoreApplication

from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.download_requests import DownloadRequest
from signseek_engine.downloads.item_index import ArchiveItemStatus
from signseek_engine.downloads.source_downloader import DownloadResult, SourceDownloader
from signseek_engine.util.progress import CancellationToken


@dataclass(eq=False)
class DownloadBatch:
    """Requests that are processed by each of `sources`.

    Attributes:
        subject: The text that follows "videos for" in messages.
        entry_ids: The entries that the batch is for, or None for a bulk download.
        on_finished: Called on completion or cancellation, but not when the window closes.
        pending_requests: Has no item for a source until `build_requests` has run for it.
    """

    subject: str
    sources: Sequence[DownloadSource]
    build_requests: Callable[[SourceDownloader, CancellationToken], list[DownloadRequest]]
    entry_ids: Collection[int | None] | None = None
    on_finished: Callable[[], object] = lambda: None
    pending_requests: dict[DownloadSource, deque[DownloadRequest]] = field(default_factory=dict)
    request_count: int = 0
    added_count: int = 0
    reassigned_count: int = 0
    failed_count: int = 0

    @property
    def is_bulk(self) -> bool:
        return self.entry_ids is None

    @property
    def is_finished(self) -> bool:
        return not any(self.needs_source(source) for source in self.sources)

    @property
    def completed_count(self) -> int:
        return self.request_count - sum(map(len, self.pending_requests.values()))

    def needs_source(self, source: DownloadSource) -> bool:
        return source in self.sources and bool(self.pending_requests.get(source, True))

    def store_requests(self, source: DownloadSource, requests: list[DownloadRequest]) -> None:
        self.pending_requests[source] = deque(requests)
        self.request_count += len(requests)

    def record_result(self, request: DownloadRequest, result: DownloadResult) -> None:
        self.failed_count += result.status is ArchiveItemStatus.FAILED
        if result.status is ArchiveItemStatus.ADDED:
            self.added_count += 1
            self.reassigned_count += request.entry_id not in (None, *result.entry_ids)

    def record_external_result(self, result: DownloadResult) -> None:
        """Count a video of this batch that was fetched first for the screen or another batch."""
        self.added_count += any(
            self.entry_ids is None or entry_id in self.entry_ids for entry_id in result.entry_ids
        )

    @property
    def summary(self) -> str:
        if not (self.added_count or self.failed_count):
            return QCoreApplication.translate(
                "DownloadBatch", "There are no further videos for {subject}."
            ).format(subject=self.subject)
        message = QCoreApplication.translate(
            "DownloadBatch", "Added %Ln video(s) for {subject}.", "", self.added_count
        ).format(subject=self.subject)
        if self.reassigned_count:
            message += " " + QCoreApplication.translate(
                "DownloadBatch",
                "%Ln showed another sign, and went under another word.",
                "",
                self.reassigned_count,
            )
        if self.failed_count:
            message += " " + QCoreApplication.translate(
                "DownloadBatch", "%Ln failed. Try again later.", "", self.failed_count
            )
        return message
