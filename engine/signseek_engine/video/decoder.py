"""Decoding of a video, or a time range of it, into upright, downscaled RGB frames."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, VideoReformatter
from av.video.stream import VideoStream

from signseek_engine.util.arrays import ImageArray
from signseek_engine.video.container import open_video
from signseek_engine.video.frame import Frame, FrameRateLimiter
from signseek_engine.video.tone_mapping import HDR_TRANSFERS, tone_map_to_sdr
from signseek_engine.video.validation import validate_video

MAX_FRAME_SIDE_PIXELS = 960  # longer side; a hand still fills the hand network's input

_MIN_SEEK_SECONDS = 2  # for an earlier start, decoding from the beginning is as fast
_SEEK_LEAD_SECONDS = (0, 2, 12)  # tried in order; a seek without an index may overshoot its target


class FrameNormaliser:
    """A converter that applies a stream's aspect ratio, rotation and mirroring, and downscales.

    HDR is tone-mapped. Every output has the first frame's size, because a browser may change
    resolution mid-stream.
    """

    def __init__(
        self, first_frame: av.VideoFrame, stream: VideoStream, max_side_pixels: int
    ) -> None:
        width = first_frame.width * float(stream.sample_aspect_ratio or 1)
        scale = min(1, max_side_pixels / max(width, first_frame.height))
        self._output_size = [max(2, round(side * scale)) for side in (width, first_frame.height)]
        self._reformatter = VideoReformatter()
        self._quarter_turns = round(first_frame.rotation / 90)
        # For a mirrored frame, FFmpeg's rotation angle applies after a vertical flip.
        display_matrix = first_frame.side_data.get("DISPLAYMATRIX")
        axes = (
            np.frombuffer(bytes(display_matrix), np.int32).reshape(3, 3)[:2, :2]
            if display_matrix
            else np.eye(2)
        )
        self._row_slice = slice(None, None, -1 if np.linalg.det(axes) < 0 else 1)

    def __call__(self, frame: av.VideoFrame) -> ImageArray:
        width, height = self._output_size
        is_hdr = frame.color_trc in HDR_TRANSFERS
        pixel_format = "rgb48le" if is_hdr else "rgb24"
        pixels = self._reformatter.reformat(
            frame, width=width, height=height, format=pixel_format, interpolation="AREA", threads=1
        ).to_ndarray()
        if is_hdr:
            pixels = tone_map_to_sdr(
                np.asarray(pixels, np.uint16),
                frame.color_trc,
                has_bt2020_primaries=frame.color_primaries != ColorPrimaries.BT709,
            )
        rotated = np.rot90(pixels[self._row_slice], self._quarter_turns)
        return cast(ImageArray, np.ascontiguousarray(rotated))


def read_frames(
    source: Path | bytes,
    max_fps: float = math.inf,
    start_seconds: float = 0,
    end_seconds: float = math.inf,
    *,
    is_new_video: bool = False,
    validate: bool = True,
    max_side_pixels: int = MAX_FRAME_SIDE_PIXELS,
) -> Iterator[Frame]:
    """Yield at most `max_fps` frames per second, each at most `max_side_pixels` on a side.

    Unless `is_new_video`, a bytes `source` is a stored video, which must stay playable even if its
    framing shows that it is truncated. Validation reads the whole file; without `validate`, damage
    is reported only where it is decoded.

    Raises:
        UnreadableFileError: If `source` is not a complete video. Where possible, it is raised
            before the first frame.
    """
    if validate:
        check_framing = is_new_video or isinstance(source, Path)
        validate_video(source, end_seconds - start_seconds, check_framing=check_framing)
    rate_limiter = FrameRateLimiter(max_fps)
    normalise_frame = None
    first_timestamp, seek_target = _find_seek_target(source, start_seconds)
    with open_video(source) as (container, stream):
        time = -1.0
        if seek_target is not None:
            container.seek(seek_target, stream=stream)
        for index, decoded_frame in enumerate(container.decode(stream)):
            timestamp = (
                index / get_nominal_frame_rate(stream)
                if decoded_frame.time is None
                else decoded_frame.time
            )
            first_timestamp = timestamp if first_timestamp is None else first_timestamp
            if timestamp - first_timestamp <= time:
                continue
            time = timestamp - first_timestamp
            if time > end_seconds:
                return
            if time >= start_seconds and rate_limiter.accept_frame(time):
                normalise_frame = normalise_frame or FrameNormaliser(
                    decoded_frame, stream, max_side_pixels
                )
                yield Frame(time, normalise_frame(decoded_frame))


def read_frame_rate(path: Path) -> float:
    with open_video(path) as (_, stream):
        return get_nominal_frame_rate(stream)


def _find_seek_target(
    source: Path | bytes, start_seconds: float
) -> tuple[float | None, int | None]:
    """Locate a key frame shortly before `start_seconds`.

    Returns:
        The first frame's timestamp in seconds and the seek target in the stream's time base, or
        (None, None) to decode from the beginning.
    """
    if lead_times := [
        lead_time
        for lead_time in _SEEK_LEAD_SECONDS
        if start_seconds - lead_time > _MIN_SEEK_SECONDS
    ]:
        with open_video(source) as (container, stream), suppress(av.FFmpegError, StopIteration):
            first_timestamp = next(container.decode(stream)).time
            if first_timestamp is None or not stream.time_base:
                return None, None
            for lead_time in lead_times:
                seek_target = int((first_timestamp + start_seconds - lead_time) / stream.time_base)
                container.seek(seek_target, stream=stream)
                frame = next(container.decode(stream), None)
                if (
                    frame
                    and frame.key_frame
                    and frame.time is not None
                    and first_timestamp < frame.time <= first_timestamp + start_seconds
                ):
                    return first_timestamp, seek_target
    return None, None


def get_nominal_frame_rate(stream: VideoStream) -> float:
    return float(stream.guessed_rate or 25)
