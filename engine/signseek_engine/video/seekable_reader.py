"""Random access to the frames of a video, at a cost that does not depend on its length."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import av

from signseek_engine.errors import UnreadableFileError
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken
from signseek_engine.video.container import TRUNCATED_VIDEO_MESSAGE, open_video
from signseek_engine.video.decoder import FrameNormaliser, get_nominal_frame_rate
from signseek_engine.video.frame import Frame

_TOLERANCE_SECONDS = 1e-4  # a frame's own time must select that frame
_MAX_SKIPPED_SECONDS = 1  # a frame that is further ahead is reached by seeking
# Tried in order, because a seek without an index may overshoot its target.
_SEEK_LEAD_SECONDS = (0, 2, 12, 60, math.inf)


class SeekableReader:
    """Reads frames by time, in seconds from the first frame, as `read_frames` counts them.

    It does not validate the file, which would read all of it. Use it on one thread at a time.
    Up to `cache_bytes` of decoded frames are kept, so that a step back decodes nothing.
    """

    def __init__(self, source: Path | bytes, max_side_pixels: int, cache_bytes: int = 0) -> None:
        with ExitStack() as stack:
            self._container, self._stream = stack.enter_context(open_video(source))
            self._decoder: Iterator[av.VideoFrame] = self._container.decode(self._stream)
            if (first_frame := next(self._decoder, None)) is None:
                raise UnreadableFileError(TRUNCATED_VIDEO_MESSAGE)
            self._exit_stack = stack.pop_all()
        self.frame_rate = get_nominal_frame_rate(self._stream)
        self._first_timestamp = first_frame.time or 0.0
        self._normalise_frame = FrameNormaliser(first_frame, self._stream, max_side_pixels)
        frame_bytes = sum(plane.buffer_size for plane in first_frame.planes)
        # Consecutive frames with their times. A step back needs three.
        self._cache = deque([(0.0, first_frame)], maxlen=max(cache_bytes // frame_bytes, 3))

    def close(self) -> None:
        self._cache.clear()
        self._exit_stack.close()

    def read_duration(self, cancellation_token: CancellationToken = NULL_TOKEN) -> float:
        """Return the duration in seconds. A browser's recording declares none, and is scanned."""
        if self._stream.duration and self._stream.time_base:
            return float(self._stream.duration * self._stream.time_base)
        if self._container.duration:
            return self._container.duration / av.time_base
        last_timestamp = self._first_timestamp
        with _report_damage():
            for packet in self._container.demux(self._stream):
                cancellation_token.raise_if_cancelled()
                if packet.pts is not None and packet.time_base:
                    last_timestamp = max(last_timestamp, float(packet.pts * packet.time_base))
            self._seek_before(0)
        return last_timestamp - self._first_timestamp + 1 / self.frame_rate

    def read_frame(
        self,
        time_seconds: float,
        frame_offset: int = 0,
        max_lead_seconds: float = 0,
        cancellation_token: CancellationToken = NULL_TOKEN,
    ) -> Frame:
        """Return the frame that is displayed at `time_seconds`, or the nearest at either end.

        Args:
            frame_offset: -1 or 1 for the previous or the next frame instead.
            max_lead_seconds: A frame this much earlier will do, which saves decoding.
        """
        target_seconds = max(time_seconds, 0) + _TOLERANCE_SECONDS
        with _report_damage():
            index = self._find_frame(target_seconds, max_lead_seconds, cancellation_token)
            if frame_offset < 0:
                earlier_seconds = max(self._cache[index][0] - _TOLERANCE_SECONDS, 0)
                index = self._find_frame(earlier_seconds, 0, cancellation_token)
            time, frame = self._cache[min(index + (frame_offset > 0), len(self._cache) - 1)]
            return Frame(time, self._normalise_frame(frame))

    def _find_frame(
        self, target_seconds: float, max_lead_seconds: float, cancellation_token: CancellationToken
    ) -> int:
        """Decode up to the first frame after `target_seconds`. Return the previous one's index."""
        if not self._cache[0][0] <= target_seconds <= self._cache[-1][0] + _MAX_SKIPPED_SECONDS:
            self._seek_before(target_seconds)
        while self._cache[-1][0] <= target_seconds - max_lead_seconds:
            cancellation_token.raise_if_cancelled()
            if (frame := next(self._decoder, None)) is None:
                break
            time = (
                self._cache[-1][0] + 1 / self.frame_rate
                if frame.time is None
                else frame.time - self._first_timestamp
            )
            if time > self._cache[-1][0]:
                self._cache.append((time, frame))
        return max(bisect_right(self._cache, target_seconds, key=lambda item: item[0]) - 1, 0)

    def _seek_before(self, target_seconds: float) -> None:
        """Restart the decoder and the cache at a key frame no later than `target_seconds`."""
        time_base = self._stream.time_base or 1
        for lead_seconds in _SEEK_LEAD_SECONDS:
            timestamp = max(self._first_timestamp + target_seconds - lead_seconds, 0)
            with suppress(av.FFmpegError, StopIteration):
                self._container.seek(math.floor(timestamp / time_base), stream=self._stream)
                self._decoder = self._container.decode(self._stream)
                frame = next(self._decoder)
                time = (frame.time or 0.0) - self._first_timestamp
                if frame.key_frame and time <= target_seconds:
                    self._cache.clear()
                    self._cache.append((time, frame))
                    return
        raise UnreadableFileError(
            f"The video cannot be read at {target_seconds:.0f} s. Convert it to MP4."
        )


@contextmanager
def _report_damage() -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        raise UnreadableFileError(TRUNCATED_VIDEO_MESSAGE) from error
