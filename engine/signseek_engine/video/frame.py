"""Timestamped frames and frame rate limiting."""

import math
from dataclasses import dataclass

from signseek_engine.util.arrays import ImageArray


@dataclass(frozen=True)
class Frame:
    """Upright RGB `pixels`, shape (height, width, 3), at `time` seconds from the clip's start."""

    time: float
    pixels: ImageArray


class FrameRateLimiter:
    """A filter that accepts at most `max_fps` frames per second."""

    def __init__(self, max_fps: float) -> None:
        self._interval_seconds = 1 / max_fps
        self._next_frame_time = -math.inf

    def accept_frame(self, time_seconds: float) -> bool:
        tolerance = self._interval_seconds / 4  # camera timestamps jitter
        if time_seconds < self._next_frame_time - tolerance:
            return False
        self._next_frame_time = (
            self._next_frame_time
            if time_seconds - self._next_frame_time < self._interval_seconds
            else time_seconds
        ) + self._interval_seconds
        return True
