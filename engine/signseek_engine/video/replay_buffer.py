"""The most recent frames of a live source, held in memory as JPEG images."""

import io
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import av
import cv2

from signseek_engine.errors import NoSignError
from signseek_engine.util.arrays import ImageArray
from signseek_engine.video.validation import MIN_VIDEO_FRAMES

REPLAY_SECONDS = 10
MAX_REPLAY_BYTES = 64 * 2**20  # ten seconds of a 1080p film take about half of this
# A longer pause is shortened to this, which is still long enough a rest to separate two signs.
MAX_FRAME_GAP_SECONDS = 0.5
NO_MOVEMENT_MESSAGE = "Nothing moved in the last ten seconds. Play the sign, then ask again."

_JPEG_QUALITY = 85
_TIME_BASE = Fraction(1, 1000)


@dataclass(frozen=True)
class JpegFrame:
    time: float
    data: bytes
    size: tuple[int, int]  # width and height, in pixels

    @classmethod
    def from_bgr(cls, time_seconds: float, pixels: ImageArray) -> JpegFrame:
        """Encode BGR or BGRA `pixels`, shape (height, width, 3 or 4)."""
        data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
        return cls(time_seconds, data.tobytes(), (pixels.shape[1], pixels.shape[0]))


class ReplayBuffer:
    """Frames of one size from the last `REPLAY_SECONDS`, in at most `max_bytes`."""

    def __init__(self, max_bytes: int = MAX_REPLAY_BYTES) -> None:
        self._max_bytes = max_bytes
        self.frames: deque[JpegFrame] = deque()
        self.size_bytes = 0

    def append_frame(self, frame: JpegFrame) -> None:
        """Add `frame` unless it repeats the last one, so that a paused video is no long hold."""
        if self.frames and frame.size != self.frames[-1].size:
            self.clear_frames()
        if not self.frames or frame.data != self.frames[-1].data:
            self.frames.append(frame)
            self.size_bytes += len(frame.data)
        self.discard_expired_frames(frame.time)

    def discard_expired_frames(self, current_time: float) -> None:
        while self.frames and (
            self.frames[0].time < current_time - REPLAY_SECONDS or self.size_bytes > self._max_bytes
        ):
            self.size_bytes -= len(self.frames.popleft().data)

    def clear_frames(self) -> None:
        self.frames.clear()
        self.size_bytes = 0


def mux_jpeg_frames(
    frames: Sequence[JpegFrame], max_gap_seconds: float = MAX_FRAME_GAP_SECONDS
) -> bytes:
    """Return equally sized `frames` as a Matroska video from time 0, without re-encoding them.

    Raises:
        NoSignError: If there are too few frames for a video.
    """
    if len(frames) < MIN_VIDEO_FRAMES:
        raise NoSignError(NO_MOVEMENT_MESSAGE)
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="matroska") as container:
        width, height = frames[0].size
        stream = container.add_mux_stream("mjpeg", width=width, height=height)
        stream.time_base = _TIME_BASE
        timestamp = -1
        previous_time = frames[0].time
        for frame in frames:
            gap_seconds = min(frame.time - previous_time, max_gap_seconds)
            timestamp += max(round(gap_seconds / _TIME_BASE), 1)
            previous_time = frame.time
            packet = av.Packet(frame.data)
            packet.stream = stream
            packet.time_base = _TIME_BASE
            packet.pts = packet.dts = timestamp
            packet.is_keyframe = True
            container.mux(packet)
    return buffer.getvalue()
