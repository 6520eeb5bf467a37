"""The text of the question that requests consent, for the window and the command line."""

from collections.abc import Sequence

from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.popsign_table import load_popsign_clips
from signseek_engine.util.text import format_count

_ARCHIVE_DESCRIPTION = (
    "The ASL Dictionary, in the public domain. Its list of titles, and then up to about 1 MB for "
    "each sign that you look at or ask for."
)


def build_consent_prompt(consents: Sequence[DownloadConsent]) -> str:
    """Return a text that names the host and the download size of each of `consents`."""
    source_lines = "\n".join(
        f"• {consent.host}: {_describe_popsign_clips()} in all."
        if consent.source is DownloadSource.POPSIGN
        else f"• {consent.host}: {_ARCHIVE_DESCRIPTION}"
        for consent in consents
    )
    return (
        "SignSeek can download videos of people signing, by the Center for Accessible Technology "
        f"in Sign:\n{source_lines}\n"
        "A host sees your internet address and which videos you fetch, so it can tell which signs "
        "you looked up. Your camera's pictures, recordings and notes are never sent."
    )


def _describe_popsign_clips() -> str:
    sizes_by_hash = {
        clip.sha256: clip.size_bytes for clip in load_popsign_clips() if clip.form_keys
    }
    count_text = format_count(len(sizes_by_hash), "video")
    return f"PopSign's {count_text} of everyday signs, {sum(sizes_by_hash.values()) / 1e6:.0f} MB"


def format_hosts(consents: Sequence[DownloadConsent]) -> str:
    return " and ".join(dict.fromkeys(consent.host for consent in consents))
