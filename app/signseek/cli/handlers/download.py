"""Handlers for `signseek download`."""

import sys
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import typer

from signseek.cli.output import iterate_with_progress, print_error, replace_control_characters
from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.consent_prompt import build_consent_prompt, format_hosts
from signseek_engine.downloads.download_requests import (
    DownloadRequest,
    build_lexicon_requests,
    build_word_list_requests,
)
from signseek_engine.downloads.errors import ArchiveUnavailableError
from signseek_engine.downloads.item_index import ArchiveItemStatus
from signseek_engine.downloads.source_downloader import (
    ASL_ONLY_MESSAGE,
    SourceDownloader,
    can_download,
)
from signseek_engine.downloads.sources import create_downloader
from signseek_engine.errors import LexiconError, SignSeekError
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.summaries import find_word_list_id
from signseek_engine.metadata.glosses import parse_word_list
from signseek_engine.util.progress import NULL_TOKEN
from signseek_engine.util.text import format_count

_NO_CONSENT_MESSAGE = "Nothing was downloaded. To allow it without being asked, add --yes."


@dataclass(frozen=True)
class DownloadOptions:
    words: list[str]
    list_name: str | None
    whole_lexicon: bool
    include_new_words: bool
    source: DownloadSource | None = None  # None selects every source


def download_videos(
    options: DownloadOptions, lexicon_path: Path | None, *, assume_yes: bool
) -> int:
    """Return the exit status: 1 if a download failed or no source has a requested word."""
    lexicon = open_lexicon(lexicon_path)
    if not can_download(lexicon):
        raise LexiconError(ASL_ONLY_MESSAGE)
    requests = _build_download_requests(lexicon, options)
    sources = [options.source] if options.source else list(DownloadSource)
    consents = _require_consent(sources, assume_yes=assume_yes)
    status_counts: Counter[ArchiveItemStatus] = Counter()
    unavailable_messages = []
    with ExitStack() as stack:
        downloaders = [
            stack.enter_context(closing(create_downloader(lexicon, consent)))
            for consent in consents
        ]
        try:
            for downloader in downloaders:
                try:
                    _download_from_source(downloader, requests, options, status_counts)
                except ArchiveUnavailableError as error:  # the other source may still work
                    unavailable_messages.append(str(error))
        finally:
            added_text = format_count(status_counts[ArchiveItemStatus.ADDED], "video")
            print(replace_control_characters(f"Added {added_text} to {lexicon.path}."))
        if unavailable_messages:
            raise ArchiveUnavailableError(" ".join(unavailable_messages))
        unknown_words = [
            request.word
            for request in requests
            if request.requested_word
            and not any(downloader.has_items_for(request) for downloader in downloaders)
        ]
    if unknown_words:
        print_error(f"Found no video of: {', '.join(unknown_words)}.")
    return int(bool(unknown_words or status_counts[ArchiveItemStatus.FAILED]))


def withdraw_consent(source: DownloadSource | None) -> None:
    consents = [
        DownloadConsent(source=other) for other in DownloadSource if source in (None, other)
    ]
    for consent in consents:
        consent.set_granted(False)
    print(f"SignSeek will not contact {format_hosts(consents)}. The videos that you have are kept.")


def _download_from_source(
    downloader: SourceDownloader,
    requests: list[DownloadRequest],
    options: DownloadOptions,
    status_counts: Counter[ArchiveItemStatus],
) -> None:
    """Process `requests`, and count each item's outcome in `status_counts`."""
    requests = downloader.filter_requests(requests)
    try:
        if options.include_new_words:
            requests += downloader.build_remaining_requests(NULL_TOKEN)
        for request in iterate_with_progress(requests, len(requests), "Downloading"):
            for item_result in downloader.download_all_items(request, NULL_TOKEN):
                status_counts[item_result.status] += 1
                if item_result.reason:
                    print_error(f"{item_result.title}: {item_result.reason}")
    finally:
        downloader.publish_changes()


def _build_download_requests(lexicon: Lexicon, options: DownloadOptions) -> list[DownloadRequest]:
    requests = [
        DownloadRequest(word, all_videos=True) for word in parse_word_list("\n".join(options.words))
    ]
    if options.list_name:
        requests += build_word_list_requests(lexicon, find_word_list_id(lexicon, options.list_name))
    if options.whole_lexicon or options.include_new_words:
        requests += build_lexicon_requests(lexicon)
    return requests


def _require_consent(sources: list[DownloadSource], *, assume_yes: bool) -> list[DownloadConsent]:
    """Return the granted consents for `sources`. Prompt only if there is none."""
    consents = [DownloadConsent(source=source) for source in sources]
    missing_consents = [consent for consent in consents if not consent.is_granted]
    if not missing_consents:
        return consents
    if len(missing_consents) < len(consents) and not assume_yes:
        print_error(f"To download from {format_hosts(missing_consents)} too, add --yes.")
        return [consent for consent in consents if consent not in missing_consents]
    print(build_consent_prompt(missing_consents), file=sys.stderr)
    is_interactive = sys.stdin is not None and sys.stdin.isatty()
    if not (
        assume_yes or (is_interactive and typer.confirm("\nAllow this from now on?", err=True))
    ):
        raise SignSeekError(_NO_CONSENT_MESSAGE)
    for consent in missing_consents:
        consent.set_granted(True)
    print_error("Allowed. `signseek download --withdraw` takes that back.")
    return consents
