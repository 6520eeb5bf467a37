"""Rejection of truncated, too long and too short videos."""

import io
import math
import os
from functools import lru_cache
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from signseek_engine.errors import UnreadableFileError
from signseek_engine.util.filesystem import open_for_reading
from signseek_engine.video.container import STILL_IMAGE_MESSAGE, TRUNCATED_VIDEO_MESSAGE, open_video
from signseek_engine.video.truncation import is_truncated

MAX_VIDEO_SECONDS = 600
MIN_VIDEO_FRAMES = 5

_DURATION_TOLERANCE_SECONDS = 0.3  # the last frame's duration is often not recorded
_GIF_TRAILER = b"\0;"
_GIF_TRAILER_SEARCH_BYTES = 32  # some encoders append a few bytes after the trailer


def validate_video(source: Path | bytes, requested_seconds: float, *, check_framing: bool) -> None:
    if isinstance(source, Path) and requested_seconds <= MAX_VIDEO_SECONDS:
        with open_for_reading(source) as file:
            file_status = os.fstat(file.fileno())
        return _validate_file_cached(source, file_status.st_size, file_status.st_mtime_ns)
    with open_video(source) as (container, stream):
        return _validate_packets(
            source, container, stream, requested_seconds, check_framing=check_framing
        )


@lru_cache(maxsize=4096)
def _validate_file_cached(path: Path, _size_bytes: int, _modified_ns: int) -> None:
    """Validate each version of a file once, because many signs may be cut from one long video."""
    with open_video(path) as (container, stream):
        _validate_packets(path, container, stream, 0, check_framing=True)


def _validate_packets(
    source: Path | bytes,
    container: InputContainer,
    stream: VideoStream,
    requested_seconds: float,
    *,
    check_framing: bool,
) -> None:
    """Scan the packets without decoding them, so that an invalid file fails early."""
    frame_count = 0
    start_seconds = math.inf
    end_seconds = -math.inf
    last_packet = None
    packet_offset = 0
    for packet in container.demux():
        if packet.is_corrupt:
            raise UnreadableFileError(TRUNCATED_VIDEO_MESSAGE)
        if packet.size > 0 and packet.stream_index == stream.index:
            frame_count = frame_count + 1
            last_packet = packet
        packet_offset = max(packet_offset, packet.pos or 0)
        timestamp = packet.dts if packet.pts is None else packet.pts
        if timestamp is not None and packet.time_base:
            start_seconds = min(start_seconds, float(timestamp * packet.time_base))
            end_seconds = max(
                end_seconds, float((timestamp + (packet.duration or 0)) * packet.time_base)
            )
        if min(end_seconds - start_seconds, requested_seconds) > MAX_VIDEO_SECONDS:
            raise UnreadableFileError(
                f"The video is longer than {MAX_VIDEO_SECONDS // 60} minutes. Trim it to the sign."
            )
    if "mov" in container.format.name:
        # The declared duration and frame count would include frames that an editor trimmed.
        is_incomplete = frame_count < sum(entry.size > 0 for entry in stream.index_entries)
    elif container.format.name == "gif":  # GIF declares no duration but has a trailer
        is_incomplete = (
            last_packet is None
            or _GIF_TRAILER not in bytes(last_packet).rstrip(b"\0")[-_GIF_TRAILER_SEARCH_BYTES:]
        )
    else:
        declared_seconds = (container.duration or 0) / av.time_base
        is_incomplete = (
            declared_seconds - (end_seconds - min(start_seconds, 0)) > _DURATION_TOLERANCE_SECONDS
        )
    if check_framing:
        with io.BytesIO(source) if isinstance(source, bytes) else open_for_reading(source) as file:
            is_incomplete |= is_truncated(file, container.format.name, packet_offset)
    if is_incomplete or not frame_count:
        raise UnreadableFileError(TRUNCATED_VIDEO_MESSAGE)
    if frame_count == 1:
        raise UnreadableFileError(STILL_IMAGE_MESSAGE)
    if frame_count < MIN_VIDEO_FRAMES:
        raise UnreadableFileError(
            f"The video has only {frame_count} frames. Record the whole sign."
        )
