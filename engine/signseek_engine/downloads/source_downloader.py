"""The behaviour that every source shares: results, failure counting and batched publishing."""

import shutil
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.download_requests import DownloadRequest
from signseek_engine.downloads.errors import ArchiveUnavailableError, RequestFailedError
from signseek_engine.downloads.item_index import ArchiveItemStatus
from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.util.progress import CancellationToken

MAX_CONSECUTIVE_FAILURES = 3  # this many indicate a site failure, not an item failure
MIN_FREE_DISK_BYTES = 10**9  # the whole dictionary is about 10 GB and must not fill the disk
# A data version change makes the searches of other processes reload, so changes are batched.
PUBLISH_INTERVAL_SECONDS = 300
ASL_ONLY_MESSAGE = "The example videos are in ASL, and this lexicon is not marked as ASL."


@dataclass(frozen=True)
class DownloadResult:
    """The outcome for one item: the `entry_ids` it was added to, or the `reason` it was not."""

    title: str
    status: ArchiveItemStatus
    entry_ids: tuple[int, ...] = ()
    reason: str = ""


def can_download(lexicon: Lexicon) -> bool:
    return lexicon.is_asl


class SourceDownloader(ABC):
    """A resumable downloader whose progress is stored in the lexicon. Not thread-safe."""

    def __init__(self, lexicon: Lexicon, consent: DownloadConsent) -> None:
        self._lexicon = lexicon
        self._consent = consent
        # The requests that are expected next, which may be prefetched. Any thread may assign it.
        self.upcoming_requests: Sequence[DownloadRequest] = ()
        self._failed_identifiers: set[str] = set()
        self._consecutive_failure_count = 0
        self._unpublished_since: float | None = None

    @abstractmethod
    def download_next_item(
        self, request: DownloadRequest, cancellation_token: CancellationToken
    ) -> DownloadResult | None:
        """Process one item, or return None if `request` needs no more."""

    @abstractmethod
    def build_remaining_requests(
        self, cancellation_token: CancellationToken
    ) -> list[DownloadRequest]:
        """Return requests that cover every unprocessed item of the source."""

    @abstractmethod
    def has_items_for(self, request: DownloadRequest) -> bool:
        """Return whether the source has an item for `request`, processed or not."""

    @abstractmethod
    def close(self) -> None:
        """Close the network connections."""

    @abstractmethod
    def _write_publication(self, connection: Connection) -> None:
        """Write any row, which updates the data version. Its table determines what is reloaded."""

    def filter_requests(self, requests: Sequence[DownloadRequest]) -> list[DownloadRequest]:
        """Omit the `requests` that are known to have no item, without using the network."""
        return list(requests)

    def download_all_items(
        self, request: DownloadRequest, cancellation_token: CancellationToken
    ) -> Iterator[DownloadResult]:
        while result := self.download_next_item(request, cancellation_token):
            yield result

    def reset_failed_items(self) -> None:
        self._failed_identifiers.clear()

    def publish_changes(self) -> bool:
        """Make added examples visible to searches and backups. Return whether there were any."""
        if self._unpublished_since is None:
            return False
        with self._lexicon.begin_write_transaction() as connection:
            self._write_publication(connection)
        self._unpublished_since = None
        return True

    def _require_free_disk_space(self) -> None:
        if shutil.disk_usage(self._lexicon.path.parent).free < MIN_FREE_DISK_BYTES:
            raise LexiconError("The disk is nearly full. Free some space to download more videos.")

    def _record_added_example(self) -> None:
        self._unpublished_since = self._unpublished_since or time.monotonic()
        if time.monotonic() - self._unpublished_since > PUBLISH_INTERVAL_SECONDS:
            self.publish_changes()

    def _record_failure(
        self, identifier: str, error: RequestFailedError, *, is_retry: bool = False
    ) -> None:
        """Skip `identifier` until the next reset. Raise if the whole site seems to be failing."""
        self._failed_identifiers.add(identifier)
        # Previously failed items are retried first in every run, so they must not count.
        self._consecutive_failure_count += not is_retry
        if self._consecutive_failure_count >= MAX_CONSECUTIVE_FAILURES:
            self._consecutive_failure_count = 0
            raise ArchiveUnavailableError(str(error)) from error
