"""Reader for SubRip and WebVTT subtitles. Each cue is a gloss with a time range in one video."""

import html
import io
import re
from dataclasses import replace
from pathlib import Path

import av

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.clip_locator import ClipLocator
from signseek_engine.import_formats.clip_ranges import check_ranges_against_videos
from signseek_engine.import_formats.options import ImportOptions, ParsedSource
from signseek_engine.import_formats.row import ClipRange, ImportRow
from signseek_engine.import_formats.text_file import decode_text, format_encoding_warnings
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.glosses import normalise_text
from signseek_engine.util.filesystem import read_limited_bytes

MAX_SUBTITLE_MEGABYTES = 10

_MARKUP_PATTERN = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*}")
_VOICE_PATTERN = re.compile(r"<v(?:\.\S+)? ([^<>]+)>")
_SOUND_CAPTION_PATTERN = re.compile(
    r"[\[(] ?(music|applause|laughter|silence|no audio) ?[\])]|[♪♫ ]+", re.IGNORECASE
)
# A timing line, if text follows it.
_CUE_PATTERN = re.compile(r"^[^\n]*\d[^\n]*?-->[^\n]*\n[^\S\n]*\S[^\n]*", re.MULTILINE)
_FRACTION_PATTERN = re.compile(r"(:\d\d?[,.])(\d+)")
_TIMESTAMP = r"\d+:\d\d?:\d\d?(?:[,.]\d+)?"
_TIMING_LINE_PATTERN = re.compile(r"^ *\d+:[\d:,.]+ *--> *\d+:[\d:,.]+", re.MULTILINE)
# A WebVTT signature, or a SubRip timing line. A chapter list has text after its times.
_SIGNATURE_PATTERN = re.compile(
    rf"\A\s*WEBVTT\s|^ *{_TIMESTAMP} *--> *{_TIMESTAMP}( +X1:.*)? *$", re.MULTILINE
)
_SIGNATURE_BYTE_COUNT = 1024


def has_subtitle_signature(path: Path) -> bool:
    """Return whether the file starts like SubRip or WebVTT, or False if it cannot be read."""
    try:
        with path.open("rb") as file:
            data = file.read(_SIGNATURE_BYTE_COUNT)
    except OSError:
        return False
    # The signatures are ASCII, so this removes any byte order mark and UTF-16 padding.
    text = io.StringIO(data.decode("ascii", "ignore").replace("\0", ""), None).read()
    return bool(_SIGNATURE_PATTERN.search(text))


def read_subtitles(path: Path, options: ImportOptions) -> ParsedSource:
    decoded = decode_text(read_limited_bytes(path, MAX_SUBTITLE_MEGABYTES), options.encoding)
    text = io.StringIO(decoded.text, None).read().lstrip()
    rows = _parse_cues(_TIMING_LINE_PATTERN.sub(_normalise_fractions, text))
    if not rows:
        raise UnreadableFileError("It has no subtitles. Save it as SRT or WebVTT.")
    # FFmpeg stops at a malformed cue, or joins it to the previous one, and reports neither.
    if len(rows) < len(set(_CUE_PATTERN.findall(text))):
        raise UnreadableFileError(
            f"The times of a subtitle cannot be read, and only {len(rows):,} subtitles can. "
            "Write each like 00:00:01.500 --> 00:00:03.000, after an empty line."
        )
    rows = [row for row in rows if not _SOUND_CAPTION_PATTERN.fullmatch(row.gloss)]
    if not rows:
        raise UnreadableFileError("Its subtitles only describe sounds. Add one for each sign.")
    video_path = ClipLocator(path, options.videos).find_companion_video()
    message = (
        "Its video was not found. Choose it (--videos PATH), or give it the subtitles' file name."
    )
    rows, warnings = check_ranges_against_videos(
        [replace(row, path=video_path, error_message="" if video_path else message) for row in rows]
    )
    return ParsedSource(
        "subtitles",
        rows,
        [*format_encoding_warnings(decoded.guessed_encoding), *warnings],
        guessed_encoding=decoded.guessed_encoding,
    )


def _normalise_fractions(timing_match: re.Match[str]) -> str:
    """Give each decimal fraction three digits, because FFmpeg reads `03,6` as 3 s and 6 ms."""
    digit_counts = {len(digits) for _, digits in _FRACTION_PATTERN.findall(timing_match[0])}

    def format_fraction(match: re.Match[str]) -> str:
        # Next to a three-digit fraction, 1000 is a millisecond count that was rounded up.
        if match[2] == "1000" and 3 in digit_counts:
            return match[0]
        return match[1] + match[2].ljust(3, "0")[:3]

    return _FRACTION_PATTERN.sub(format_fraction, timing_match[0])


def _parse_cues(text: str) -> list[ImportRow]:
    format_name = "webvtt" if text.startswith("WEBVTT") else "srt"
    try:
        with av.open(io.BytesIO(text.encode()), "r", format=format_name) as container:
            cues = [
                (bytes(packet).decode(errors="replace"), packet.pts or 0, packet.duration or 0)
                for packet in container.demux()
                if packet.size
            ]
    except av.FFmpegError as error:
        raise UnreadableFileError("The subtitles are damaged. Export them again.") from error
    rows = []
    for markup, start_ms, duration_ms in cues:
        signer = normalise_text(" ".join(_VOICE_PATTERN.findall(markup)[:1]))
        rows.append(
            ImportRow(
                None,
                normalise_text(html.unescape(_MARKUP_PATTERN.sub("", markup))),
                Credit(signer),
                clip_range=ClipRange(start_ms / 1000, (start_ms + duration_ms) / 1000),
                source_location=f"Subtitle at {start_ms / 1000:.2f} s",
            )
        )
    return rows
