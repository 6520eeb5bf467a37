"""Sequential download of the archive's videos, with one transaction per video."""

from typing import TYPE_CHECKING

from sqlalchemy import Connection

from signseek_engine.clips.recording import create_recording_from_video
from signseek_engine.downloads.config import HttpClientConfig
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.download_requests import (
    DownloadRequest,
    find_items_for_request,
    is_request_satisfied,
)
from signseek_engine.downloads.entry_assignment import assign_example_to_entries
from signseek_engine.downloads.errors import (
    RequestFailedError,
    UnusableItemError,
)
from signseek_engine.downloads.item_index import (
    ArchiveItem,
    ArchiveItemStatus,
    ArchiveTitle,
    has_complete_listing,
    read_archive_item,
    read_unprocessed_items,
    set_item_status,
    store_listing,
)
from signseek_engine.downloads.sign_isolation import isolate_sign
from signseek_engine.downloads.source_downloader import (
    ASL_ONLY_MESSAGE,
    DownloadResult,
    SourceDownloader,
    can_download,
)
from signseek_engine.errors import LexiconError, NoSignError, UnreadableFileError
from signseek_engine.lexicon.database import Lexicon, set_property
from signseek_engine.lexicon.edits.examples import NewExample
from signseek_engine.util.progress import CancellationToken

if TYPE_CHECKING:
    from signseek_engine.downloads.archive_api import ArchiveClient

ARCHIVE_DOWNLOADED_PROPERTY = "archive_downloaded"


class ArchiveDownloader(SourceDownloader):
    def __init__(
        self, lexicon: Lexicon, consent: DownloadConsent, config: HttpClientConfig | None = None
    ) -> None:
        super().__init__(lexicon, consent)
        self._config = config or HttpClientConfig()
        self._client: ArchiveClient | None = None
        self._has_listing = False

    def download_next_item(
        self, request: DownloadRequest, cancellation_token: CancellationToken
    ) -> DownloadResult | None:
        """Process one item, or return None if `request` needs no more."""
        with self._lexicon.begin_read_transaction() as connection:
            if is_request_satisfied(connection, request):
                return None
        self._ensure_listing(cancellation_token)
        with self._lexicon.begin_read_transaction() as connection:
            items = find_items_for_request(connection, request)
        for item in items:
            if not item.is_processed and item.identifier not in self._failed_identifiers:
                return self._download_item(item, request, cancellation_token)
        return None

    def build_remaining_requests(
        self, cancellation_token: CancellationToken
    ) -> list[DownloadRequest]:
        """Return a request for every unprocessed item in the dictionary."""
        self._ensure_listing(cancellation_token)
        with self._lexicon.begin_read_transaction() as connection:
            return [
                DownloadRequest(item.title, identifier=item.identifier)
                for item in read_unprocessed_items(connection)
            ]

    def has_items_for(self, request: DownloadRequest) -> bool:
        with self._lexicon.begin_read_transaction() as connection:
            return bool(find_items_for_request(connection, request))

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _write_publication(self, connection: Connection) -> None:
        # A property change makes searches reload the models, which the examples have updated.
        set_property(connection, ARCHIVE_DOWNLOADED_PROPERTY, "yes")

    def _get_client(self) -> ArchiveClient:
        # Imported lazily: httpx is slow to import and seldom needed.
        from signseek_engine.downloads.archive_api import ArchiveClient

        self._client = self._client or ArchiveClient(self._consent, self._config)
        return self._client

    def _ensure_listing(self, cancellation_token: CancellationToken) -> None:
        """Fetch the listing unless it is stored. An incomplete one is refetched on the next run."""
        if self._has_listing:
            return
        if not can_download(self._lexicon):
            raise LexiconError(ASL_ONLY_MESSAGE)
        # A write transaction rejects a read-only lexicon before any request is sent.
        with self._lexicon.begin_write_transaction(update_data_version=False) as connection:
            self._has_listing = has_complete_listing(connection)
        if not self._has_listing:
            titles, is_complete = self._get_client().fetch_titles(cancellation_token)
            with self._lexicon.begin_write_transaction(update_data_version=False) as connection:
                store_listing(connection, titles, is_complete=is_complete)
            self._has_listing = True

    def _download_item(
        self, item: ArchiveItem, request: DownloadRequest, cancellation_token: CancellationToken
    ) -> DownloadResult:
        self._require_free_disk_space()
        try:
            video, credit = self._get_client().fetch_video(item.identifier, cancellation_token)
            self._consecutive_failure_count = 0
            recording = create_recording_from_video(
                video, origin=item.origin, cancellation_token=cancellation_token
            )
            title = ArchiveTitle.from_text(item.title)
            recording = isolate_sign(self._lexicon, title, recording, cancellation_token)
            return self._store_example(item, request, NewExample(recording, item.title, credit))
        except NoSignError, UnreadableFileError:
            return self._record_unsuccessful_item(
                item, ArchiveItemStatus.SKIPPED, "No sign can be made out in its video."
            )
        except UnusableItemError as error:
            return self._record_unsuccessful_item(item, ArchiveItemStatus.SKIPPED, str(error))
        except RequestFailedError as error:
            result = self._record_unsuccessful_item(item, ArchiveItemStatus.FAILED, str(error))
            is_retry = item.status is not ArchiveItemStatus.NOT_TRIED
            self._record_failure(item.identifier, error, is_retry=is_retry)
            return result

    def _store_example(
        self, item: ArchiveItem, request: DownloadRequest, example: NewExample
    ) -> DownloadResult:
        with self._lexicon.begin_write_transaction(update_data_version=False) as connection:
            if (
                current_item := read_archive_item(connection, item.identifier)
            ) and current_item.is_processed:
                return DownloadResult(
                    item.title, ArchiveItemStatus.SKIPPED, reason="Another run has fetched it."
                )
            entry_ids = assign_example_to_entries(
                connection, ArchiveTitle.from_text(item.title), example, request.requested_word
            )
            set_item_status(connection, item, ArchiveItemStatus.ADDED)
        self._record_added_example()
        return DownloadResult(item.title, ArchiveItemStatus.ADDED, tuple(entry_ids))

    def _record_unsuccessful_item(
        self, item: ArchiveItem, status: ArchiveItemStatus, reason: str
    ) -> DownloadResult:
        with self._lexicon.begin_write_transaction(update_data_version=False) as connection:
            set_item_status(connection, item, status)
        return DownloadResult(item.title, status, reason=reason)
