"""Removal of audio, location, device, date, chapters and extra streams from a video file."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import cast

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from signseek_engine.errors import UnreadableFileError
from signseek_engine.video.container import open_video
from signseek_engine.video.decoder import read_frames
from signseek_engine.video.embedded_metadata import get_packet_filter, strip_gif
from signseek_engine.video.encoder import encode_video

# Muxer and file suffix by demuxer. Only the original container is certain to support the codec.
_OUTPUT_FORMATS = {
    "mov": ("mov", ".mov"),
    "matroska": ("matroska", ".mkv"),
    "avi": ("avi", ".avi"),
    "gif": ("gif", ".gif"),
    "mpeg": ("vob", ".mpg"),
    "mpegts": ("mpegts", ".ts"),
    "asf": ("asf", ".wmv"),
    "flv": ("flv", ".flv"),
    "ogg": ("ogg", ".ogv"),
}
_MP4_CODECS = {"h264", "hevc", "av1", "vp9", "mpeg4"}
_WEBM_CODECS = {"vp8", "vp9", "av1"}
_MAX_REORDERED_FRAMES = 16  # in H.264 and HEVC
# No random id or version string, so that equal input gives equal output.
_MUXER_OPTIONS = {"fflags": "+bitexact"}


def strip_metadata(video: bytes) -> bytes:
    """Return `video` with only its video stream, whose packets are copied.

    If the copy would play differently from `video`, the frames are re-encoded instead.

    Raises:
        UnreadableFileError: If `video` can be neither copied nor decoded.
    """
    with suppress(UnreadableFileError, ValueError):
        if video.startswith(b"GIF8"):  # its packets are the file's blocks, comments included
            return strip_gif(video)
        remuxed = _remux_video(video)
        if remuxed == video or _has_equivalent_playback(video, remuxed):
            return remuxed
    return _remux_video(encode_video(read_frames(video)))


def detect_suffix(video: bytes) -> str | None:
    """Return the file suffix for the container of `video`, or None if it does not open."""
    with suppress(UnreadableFileError), open_video(video) as (container, stream):
        return _choose_format(container, stream)[1]
    return None


def strip_stored_video(video: bytes) -> bytes:
    """Apply `strip_metadata`, but return `video` unchanged if it does not open as a video.

    No import stores such data. A package may contain it, and is not rejected for one such example.
    """
    return strip_metadata(video) if detect_suffix(video) else video


def _choose_format(container: InputContainer, stream: VideoStream) -> tuple[str, str]:
    demuxer = container.format.name.split(",")[0]
    codec_name = stream.codec_context.codec.canonical_name
    if demuxer == "mov" and codec_name in _MP4_CODECS:
        return "mp4", ".mp4"
    if demuxer == "matroska" and codec_name in _WEBM_CODECS:
        return "webm", ".webm"
    if demuxer not in _OUTPUT_FORMATS:
        raise UnreadableFileError(f"The format {demuxer} is not a video format.")
    return _OUTPUT_FORMATS[demuxer]


def _remux_video(video: bytes) -> bytes:
    buffer = io.BytesIO()
    with open_video(video) as (container, stream):
        muxer = _choose_format(container, stream)[0]
        codec = stream.codec_context
        filter_packet = get_packet_filter(codec.name, codec.extradata or b"")
        options = dict(_MUXER_OPTIONS)
        if muxer in ("mp4", "mov"):
            options["video_track_timescale"] = str(stream.time_base.denominator)
        with av.open(buffer, "w", format=muxer, container_options=options) as output:
            output_stream = output.add_stream_from_template(stream, opaque=True)
            output_stream.time_base = stream.time_base
            output_stream.cctx.bit_rate = 0  # an estimate, which would change with each remux
            if stream.sample_aspect_ratio:
                output_stream.cctx.sample_aspect_ratio = stream.sample_aspect_ratio
            if muxer == "mp4" and codec.codec_tag == "hvc1":  # Apple's players refuse hev1
                output_stream.cctx.codec_tag = codec.codec_tag
            for packet in _read_needed_packets(container, stream):
                if filter_packet:
                    packet = _replace_data(packet, filter_packet(bytes(packet)))
                packet.stream = output_stream
                output.mux(packet)
    return buffer.getvalue()


def _read_needed_packets(
    container: InputContainer, stream: VideoStream
) -> Iterator[av.Packet[VideoStream]]:
    """Omit the packets that an edit list hides, unless a visible frame is decoded after them."""
    hidden_packets: list[av.Packet[VideoStream]] = []
    for packet in container.demux(stream):
        if packet.is_discard:
            hidden_packets.append(packet)
        elif packet.size:
            yield from hidden_packets
            hidden_packets.clear()
            yield packet


def _replace_data(packet: av.Packet[VideoStream], data: bytes) -> av.Packet[VideoStream]:
    if data == bytes(packet):
        return packet
    replacement = cast("av.Packet[VideoStream]", av.Packet(len(data)))
    replacement.update(data)
    for name in ("pts", "dts", "duration", "time_base", "is_keyframe"):
        setattr(replacement, name, getattr(packet, name))
    for side_data in packet.iter_sidedata():
        replacement.set_sidedata(side_data)
    return replacement


def _has_equivalent_playback(original: bytes, copy: bytes) -> bool:
    """Return whether `copy` displays the same first frame and as many frames as `original`.

    `copy` may also display the hidden reference frames of the last visible frames.
    """
    original_count, *original_display = _describe_playback(original)
    copy_count, *copy_display = _describe_playback(copy)
    extra_count = copy_count - original_count
    return copy_display == original_display and 0 <= extra_count <= _MAX_REORDERED_FRAMES


def _describe_playback(video: bytes) -> tuple[int, *tuple[object, ...]]:
    """Return the visible frame count, and the first frame's pixels and display parameters."""
    with open_video(video) as (container, stream):
        frame_count = 0
        frames = list[av.VideoFrame]()
        for packet in container.demux(stream):
            frame_count += packet.size > 0 and not packet.is_discard
            frames = frames or packet.decode()
        if not frames:
            return (frame_count,)
        frame = frames[0]
        display_matrix = frame.side_data.get("DISPLAYMATRIX")
        return (
            frame_count,
            frame.to_ndarray(format="rgb24").tobytes(),
            display_matrix and bytes(display_matrix),
            stream.sample_aspect_ratio or 1,
        )
