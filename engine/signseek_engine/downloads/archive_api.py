"""A client for three Internet Archive endpoints: search listing, item metadata and file download.

See archive.org/help/aboutsearch.htm and archive.org/developers/md-read.html.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from signseek_engine.downloads.errors import (
    ArchiveUnavailableError,
    RequestFailedError,
    UnusableItemError,
)
from signseek_engine.downloads.http_client import HttpClient, TransientError
from signseek_engine.metadata.credit import Credit
from signseek_engine.util.progress import CancellationToken

DICTIONARY_CREATOR = "Center for Accessible Technology in Sign"
PUBLIC_DOMAIN = "Public Domain"
MAX_LISTING_PAGES = 500  # the dictionary takes five pages of the server's default size
MAX_STALE_PAGES = 3  # consecutive pages with no new item; one empty page may precede more items
_DICTIONARY_IDENTIFIER_PATTERN = re.compile(r".*ASL\d*")


class ArchiveClient(HttpClient):
    def fetch_titles(self, cancellation_token: CancellationToken) -> tuple[dict[str, str], bool]:
        """Return all titles by identifier, and whether the listing is complete.

        It is complete if the last page has no cursor and the item count reaches the reported total.
        The whole dictionary is listed, so that the user's search words are never sent.
        """
        # With `count`, the server may ignore `cursor` (jbuckner/InternetArchiveKit#33).
        query = {"q": f'creator:("{DICTIONARY_CREATOR}")', "fields": "identifier,title,creator"}
        titles: dict[str, str] = {}
        total_count = stale_page_count = 0
        for _ in range(MAX_LISTING_PAGES):
            try:
                page = self.fetch_with_retries(
                    f"/services/search/v1/scrape?{urlencode(query)}",
                    _parse_listing_page,
                    cancellation_token,
                )
            except RequestFailedError as error:
                raise ArchiveUnavailableError(str(error)) from error
            stale_page_count = 0 if page.titles.keys() - titles.keys() else stale_page_count + 1
            titles |= page.titles
            total_count = max(total_count, page.total_count)
            if not page.cursor or stale_page_count == MAX_STALE_PAGES:
                break
            query["cursor"] = page.cursor
        if not titles:
            raise ArchiveUnavailableError(f"{self.host} lists no videos just now. Try again later.")
        return titles, not page.cursor and len(titles) >= total_count > 0

    def fetch_video(
        self, identifier: str, cancellation_token: CancellationToken
    ) -> tuple[bytes, Credit]:
        """Download an item's video. Raise `UnusableItemError` unless it is public domain."""
        quoted_identifier = quote(identifier, safe="")
        video_file = self.fetch_with_retries(
            f"/metadata/{quoted_identifier}", _select_video_file, cancellation_token
        )
        if video_file.size_bytes > self.config.max_response_megabytes * 1e6:
            raise UnusableItemError(
                f"Its video is larger than {self.config.max_response_megabytes:g} MB."
            )
        video = self.fetch_with_retries(
            f"/download/{quoted_identifier}/{quote(video_file.name)}",
            video_file.verify_checksum,
            cancellation_token,
        )
        source = f"The ASL Dictionary, {DICTIONARY_CREATOR}, archive.org/details/{identifier}"
        return video, Credit(source=source, licence=PUBLIC_DOMAIN)  # the metadata names no signers


@dataclass(frozen=True)
class _ListingPage:
    titles: dict[str, str]
    total_count: int
    cursor: str | None


@dataclass(frozen=True)
class _VideoFile:
    name: str
    size_bytes: int
    md5: str | None

    def verify_checksum(self, video: bytes) -> bytes:
        if self.md5 and self.md5 != hashlib.md5(video, usedforsecurity=False).hexdigest():
            raise TransientError("sent a damaged video")
        return video


def _parse_listing_page(body: bytes) -> _ListingPage:
    with _parse_json_response(body) as payload:
        # The server may answer with another query's items (jjjake/internetarchive#797).
        if not all(map(_is_dictionary_item, payload["items"])):
            raise TransientError("listed items that are not from The ASL Dictionary")
        titles = {
            str(item["identifier"]): ",".join(_to_string_list(item.get("title")))
            for item in payload["items"]
        }
        return _ListingPage(titles, int(payload.get("total") or 0), payload.get("cursor"))


def _is_dictionary_item(metadata: Mapping[str, object]) -> bool:
    """Check the item's `creator` or, if it has none, its `identifier`, such as `rainASL2`."""
    if creators := _to_string_list(metadata.get("creator")):
        return any(DICTIONARY_CREATOR.casefold() in creator.casefold() for creator in creators)
    return bool(_DICTIONARY_IDENTIFIER_PATTERN.fullmatch(str(metadata.get("identifier"))))


def _select_video_file(body: bytes) -> _VideoFile:
    """Return the archive's small H.264 derivative, or else the smallest MP4."""
    with _parse_json_response(body) as record:
        if not record or record.get("is_dark"):
            raise UnusableItemError("It is no longer in the archive.")
        rights = {
            text.strip(" .").casefold()
            for text in _to_string_list(record["metadata"].get("rights"))
        }
        if rights != {PUBLIC_DOMAIN.casefold()}:
            raise UnusableItemError("It is not marked as public domain.")
        # An unverified listing may be stored, and its items must not be credited to the dictionary.
        if "creator" in record["metadata"] and not _is_dictionary_item(record["metadata"]):
            raise UnusableItemError("It is not from The ASL Dictionary.")
        video_files = [
            _VideoFile(file["name"], int(file.get("size", 0)), file.get("md5"))
            for file in record["files"]
            if file["name"].lower().endswith(".mp4") and file.get("private") != "true"
        ]
    if not video_files:
        raise UnusableItemError("It has no MP4 video.")
    return min(video_files, key=lambda file: (not file.name.endswith(".ia.mp4"), file.size_bytes))


@contextmanager
def _parse_json_response(body: bytes) -> Iterator[Any]:
    """Yield the parsed `body`. A 200 response can still be an HTML page or a JSON `error`."""
    try:
        if "error" in (payload := json.loads(body)):
            raise TransientError("answered with an error")
        yield payload
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise TransientError("sent an answer that cannot be read") from error


def _to_string_list(field: object) -> list[str]:
    """Normalise a metadata field, which is a list if it has several values."""
    return [str(value) for value in (field if isinstance(field, list) else [field]) if value]
