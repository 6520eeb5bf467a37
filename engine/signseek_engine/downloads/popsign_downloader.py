"""Download of PopSign's clips into the forms that the bundled table names.

The clips are stored without a track. They are therefore playable at once, and change no model.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, Row, exists, insert, select, update

from signseek_engine.clips.recording import Recording
from signseek_engine.downloads.clip_prefetcher import ClipPrefetcher
from signseek_engine.downloads.config import POPSIGN_HTTP_CONFIG, HttpClientConfig
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.download_requests import DownloadRequest, is_request_satisfied
from signseek_engine.downloads.errors import RequestFailedError
from signseek_engine.downloads.item_index import ArchiveItemStatus
from signseek_engine.downloads.popsign_table import PopSignClip, load_popsign_clips
from signseek_engine.downloads.source_downloader import (
    ASL_ONLY_MESSAGE,
    DownloadResult,
    SourceDownloader,
    can_download,
)
from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.examples import NewExample, add_example_to_form
from signseek_engine.lexicon.queries.text_search import find_entry_ids_by_word
from signseek_engine.lexicon.schema import entries, examples, forms, list_items, received
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.metadata.credit import Credit
from signseek_engine.util.progress import CancellationToken
from signseek_engine.video.stripping import strip_metadata

if TYPE_CHECKING:
    from signseek_engine.downloads.popsign_client import PopSignClient

POPSIGN_KEY_PREFIX = "popsign:"  # of an example's origin, and of its receipt's key
# The repository names no signer, and states no terms for the videos in particular.
POPSIGN_CREDIT = Credit(
    source="PopSign, Center for Accessible Technology in Sign, Georgia Tech",
    licence="From an MIT-licensed repository",
)


class PopSignDownloader(SourceDownloader):
    def __init__(
        self, lexicon: Lexicon, consent: DownloadConsent, config: HttpClientConfig | None = None
    ) -> None:
        super().__init__(lexicon, consent)
        self._config = config or POPSIGN_HTTP_CONFIG
        self._client: PopSignClient | None = None
        self._prefetcher = ClipPrefetcher(self._fetch_clip)
        self._clips_by_form_key: dict[str, list[PopSignClip]] = defaultdict(list)
        # Some files are published under two titles, so a file is identified by its hash.
        self._form_keys_by_hash: dict[str, set[str]] = defaultdict(set)
        for clip in load_popsign_clips():
            for form_key in set(clip.form_keys) - self._form_keys_by_hash[clip.sha256]:
                self._clips_by_form_key[form_key].append(clip)
                self._form_keys_by_hash[clip.sha256].add(form_key)
        self._has_clip_condition = forms.c.key.in_(list(self._clips_by_form_key))

    def download_next_item(
        self, request: DownloadRequest, cancellation_token: CancellationToken
    ) -> DownloadResult | None:
        with self._lexicon.begin_read_transaction() as connection:
            clip = next(self._find_next_clips(connection, [request]), None)
        return self._download_clip(clip, cancellation_token) if clip else None

    def build_remaining_requests(
        self, cancellation_token: CancellationToken
    ) -> list[DownloadRequest]:
        """Return a request for each entry that has a pending clip, those in a word list first."""
        is_listed = exists().where(list_items.c.entry_id == entries.c.id)
        query = select(entries.c.gloss, *forms.c["id", "key", "entry_id"]).join_from(entries, forms)
        query = query.where(self._has_clip_condition).order_by(~is_listed, entries.c.id)
        with self._lexicon.begin_read_transaction() as connection:
            requests = (
                DownloadRequest(form.gloss, form.entry_id, all_videos=True)
                for form, _ in self._find_missing_clips(connection, connection.execute(query).all())
            )
            return list(dict.fromkeys(requests))

    def filter_requests(self, requests: Sequence[DownloadRequest]) -> list[DownloadRequest]:
        query = select(forms.c.entry_id).where(self._has_clip_condition)
        with self._lexicon.begin_read_transaction() as connection:
            entry_ids = {None, *connection.scalars(query)}  # None is a request by word
        return [request for request in requests if request.entry_id in entry_ids]

    def has_items_for(self, request: DownloadRequest) -> bool:
        with self._lexicon.begin_read_transaction() as connection:
            return bool(self._read_requested_forms(connection, request))

    def reset_failed_items(self) -> None:
        super().reset_failed_items()
        self._prefetcher.schedule_clips([])  # a prefetch may hold an outdated error

    def close(self) -> None:
        self._prefetcher.close()
        if self._client:
            self._client.close()

    def _write_publication(self, connection: Connection) -> None:
        # No search depends on the receipts, so this process keeps its loaded models.
        is_clip_receipt = received.c.key.startswith(POPSIGN_KEY_PREFIX)
        connection.execute(update(received).where(is_clip_receipt).values(key=received.c.key))

    def _read_requested_forms(
        self, connection: Connection, request: DownloadRequest
    ) -> list[Row[Any]]:
        """Return the forms that `request` names and that have a clip."""
        if request.form_id:
            condition: ColumnElement[bool] = forms.c.id == request.form_id
        elif request.entry_id:
            condition = forms.c.entry_id == request.entry_id
        else:
            condition = forms.c.entry_id.in_(find_entry_ids_by_word(connection, request.word))
        return [
            form
            for form in _read_forms(connection, condition)
            if form.key in self._clips_by_form_key
        ]

    def _find_missing_clips(
        self, connection: Connection, form_rows: Sequence[Row[Any]]
    ) -> list[tuple[Row[Any], PopSignClip]]:
        """Return each of `form_rows` with each of its clips that it has never had.

        A receipt outlives a deleted or moved example. An example from a package has no receipt.
        """
        if not form_rows:
            return []
        pairs = [(form, clip) for form in form_rows for clip in self._clips_by_form_key[form.key]]
        has_key = received.c.key.in_([_make_receipt_key(clip, form) for form, clip in pairs])
        receipt_keys = set(connection.scalars(select(received.c.key).where(has_key)))
        is_in_forms = examples.c.form_id.in_([form.id for form in form_rows])
        examples_query = select(examples.c.form_id, examples.c.origin).where(is_in_forms)
        origins = {(row.form_id, row.origin) for row in connection.execute(examples_query)}
        return [
            (form, clip)
            for form, clip in pairs
            if _make_receipt_key(clip, form) not in receipt_keys
            and (form.id, POPSIGN_KEY_PREFIX + clip.sha256) not in origins
        ]

    def _find_next_clips(
        self, connection: Connection, requests: Iterable[DownloadRequest]
    ) -> Iterator[PopSignClip]:
        """Yield the first pending clip of each of `requests` that needs one."""
        for request in requests:
            form_rows = self._read_requested_forms(connection, request)
            pending_clips = [
                clip
                for _, clip in self._find_missing_clips(connection, form_rows)
                if clip.sha256 not in self._failed_identifiers
            ]
            if pending_clips and not is_request_satisfied(connection, request):
                yield pending_clips[0]

    def _find_clips_to_prefetch(self, current_clip: PopSignClip) -> list[PopSignClip]:
        with self._lexicon.begin_read_transaction() as connection:
            clips = self._find_next_clips(connection, self.upcoming_requests)
            return list(islice((clip for clip in clips if clip.sha256 != current_clip.sha256), 1))

    def _fetch_clip(self, clip: PopSignClip, cancellation_token: CancellationToken) -> bytes:
        assert self._client is not None
        return self._client.fetch_clip(clip, cancellation_token)

    def _download_clip(
        self, clip: PopSignClip, cancellation_token: CancellationToken
    ) -> DownloadResult:
        if not can_download(self._lexicon):
            raise LexiconError(ASL_ONLY_MESSAGE)
        self._require_free_disk_space()
        if self._client is None:
            # Imported lazily: httpx is slow to import and seldom needed.
            from signseek_engine.downloads.popsign_client import PopSignClient

            # A write transaction rejects a read-only lexicon before any request is sent.
            with self._lexicon.begin_write_transaction(update_data_version=False):
                self._client = PopSignClient(self._consent, self._config)
        cancellation_token.raise_if_cancelled()
        self._prefetcher.schedule_clips([clip, *self._find_clips_to_prefetch(clip)])
        try:
            video = self._prefetcher.wait_for_video(clip, cancellation_token)
        except RequestFailedError as error:
            self._record_failure(clip.sha256, error)
            return DownloadResult(clip.title, ArchiveItemStatus.FAILED, reason=str(error))
        self._consecutive_failure_count = 0
        # `upcoming_requests` may have changed during the transfer.
        self._prefetcher.schedule_clips(self._find_clips_to_prefetch(clip))
        return self._store_clip(clip, strip_metadata(video))

    def _store_clip(self, clip: PopSignClip, video: bytes) -> DownloadResult:
        recording = Recording(POPSIGN_KEY_PREFIX + clip.sha256, CameraAngle.FRONT, video)
        example = NewExample(recording, clip.title, POPSIGN_CREDIT)
        shows_form = forms.c.key.in_(self._form_keys_by_hash[clip.sha256])
        entry_ids = []
        with self._lexicon.begin_write_transaction(update_data_version=False) as connection:
            form_rows = _read_forms(connection, shows_form)
            for form, missing_clip in self._find_missing_clips(connection, form_rows):
                if missing_clip.sha256 == clip.sha256:
                    add_example_to_form(connection, form.id, example)
                    connection.execute(insert(received), {"key": _make_receipt_key(clip, form)})
                    entry_ids.append(form.entry_id)
        if not entry_ids:
            return DownloadResult(
                clip.title, ArchiveItemStatus.SKIPPED, reason="Another run has fetched it."
            )
        self._record_added_example()
        return DownloadResult(clip.title, ArchiveItemStatus.ADDED, tuple(entry_ids))


def _read_forms(connection: Connection, condition: ColumnElement[bool]) -> Sequence[Row[Any]]:
    query = select(*forms.c["id", "key", "entry_id"]).where(condition)
    return connection.execute(query.order_by(forms.c.id)).all()


def _make_receipt_key(clip: PopSignClip, form: Row[Any]) -> str:
    return f"{POPSIGN_KEY_PREFIX}{clip.sha256}:{form.key}"
