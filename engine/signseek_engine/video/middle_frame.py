"""Decoding of one frame from the middle of a video, or of a time range of it."""

import math
from pathlib import Path

import av

from signseek_engine.video.container import open_video
from signseek_engine.video.decoder import read_frames
from signseek_engine.video.frame import Frame

_MAX_FRAME_INTERVAL_SECONDS = 1


def read_middle_frame(
    path: Path, start_seconds: float = 0, end_seconds: float = math.inf
) -> Frame | None:
    """Return the middle frame, or the first if the end is unknown. None if the range is empty."""
    with open_video(path) as (container, _):
        if container.duration:
            end_seconds = min(end_seconds, container.duration / av.time_base)
    seconds = start_seconds if math.isinf(end_seconds) else (start_seconds + end_seconds) / 2
    return next(read_frames(path, math.inf, seconds, seconds + _MAX_FRAME_INTERVAL_SECONDS), None)
