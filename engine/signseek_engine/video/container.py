"""Opening of a video container, selection of its video stream, and diagnosis of failures."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from signseek_engine.errors import UnreadableFileError
from signseek_engine.util.filesystem import open_for_reading

VIDEO_SUFFIXES = frozenset(
    [
        *(".3gp", ".avi", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov"),
        *(".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".ts", ".webm", ".wmv"),
    ]
)
MAX_FRAME_PIXELS = 8192 * 4352  # 8K
TRUNCATED_VIDEO_MESSAGE = "The video is damaged or cut short. Copy or record it again."
STILL_IMAGE_MESSAGE = "The file is a still picture. A sign moves, so choose a video."

# Only self-contained formats: a playlist would make FFmpeg open other files.
_ALLOWED_CONTAINER_FORMATS = [
    *("mov", "matroska", "avi", "gif", "mpeg", "mpegts", "asf", "flv", "ogg"),
    # These are opened only to report that the file is a still image or audio.
    *("png_pipe", "jpeg_pipe", "webp_pipe", "bmp_pipe", "tiff_pipe"),
    *("mp3", "wav", "aac", "flac", "aiff", "caf"),
]
_NOT_A_VIDEO_MESSAGE = "The file is not a video that can be read. Try an MP4, MOV or WebM file."
_EXTERNAL_LINK_MESSAGE = (
    "The file is a playlist, link or web page, and is not followed. Choose a video."
)
# File signatures of MP4, AVI, Matroska, FLV, ASF, Ogg and GIF.
_VIDEO_SIGNATURE_PATTERN = re.compile(
    rb"....ftyp|RIFF....AVI |\x1a\x45\xdf\xa3|FLV\x01|\x30\x26\xb2\x75|OggS|GIF8", re.DOTALL
)
# FFmpeg treats a file with a JPEG suffix as part of an image sequence, so it fails to open.
_JPEG_SIGNATURE = b"\xff\xd8\xff"
_LINK_SIGNATURE_PATTERN = re.compile(
    rb"\W*(extm3u|ffconcat|playlist\]|internetshortcut\]|xml |doctype html|html|asx|smil|\w+://)",
    re.IGNORECASE,
)


@contextmanager
def open_video(source: Path | bytes) -> Iterator[tuple[InputContainer, VideoStream]]:
    with io.BytesIO(source) if isinstance(source, bytes) else open_for_reading(source) as file:
        options = {
            "format_whitelist": ",".join(_ALLOWED_CONTAINER_FORMATS),
            "protocol_whitelist": "none",
        }
        try:
            container = av.open(file, "r", options=options)
        except (av.FFmpegError, OSError) as error:
            raise UnreadableFileError(_diagnose_open_failure(file)) from error
        with container:
            try:
                yield container, _select_video_stream(container)
            except (av.FFmpegError, OSError) as error:
                raise UnreadableFileError(TRUNCATED_VIDEO_MESSAGE) from error


def _diagnose_open_failure(file: BinaryIO) -> str:
    """Return the error message for a `file` that FFmpeg cannot open.

    A file with a video signature is truncated within its header or before a trailing index.
    """
    file.seek(0)
    header = file.read(64)
    if _VIDEO_SIGNATURE_PATTERN.match(header):
        return TRUNCATED_VIDEO_MESSAGE
    if header.startswith(_JPEG_SIGNATURE):
        return STILL_IMAGE_MESSAGE
    return _EXTERNAL_LINK_MESSAGE if _LINK_SIGNATURE_PATTERN.match(header) else _NOT_A_VIDEO_MESSAGE


def _select_video_stream(container: InputContainer) -> VideoStream:
    streams = [
        stream
        for stream in container.streams.video
        if not stream.disposition & Disposition.attached_pic
    ]
    if not streams:
        raise UnreadableFileError(
            "The file holds sound but no picture. Choose a video of the sign."
            if container.streams.audio
            else TRUNCATED_VIDEO_MESSAGE
        )
    stream = min(streams, key=_score_as_cover_art)
    if stream.codec_context is None:
        raise UnreadableFileError(_NOT_A_VIDEO_MESSAGE)
    if stream.codec_context.width * stream.codec_context.height > MAX_FRAME_PIXELS:
        raise UnreadableFileError("The picture is larger than 8K. Save the video at a lower size.")
    return stream


def _score_as_cover_art(stream: VideoStream) -> tuple[bool, bool]:
    """Return a key that sorts probable cover art last. Not every muxer sets `attached_pic`."""
    codec = stream.codec_context
    return stream.frames == 1, codec is None or codec.name in ("mjpeg", "png")
