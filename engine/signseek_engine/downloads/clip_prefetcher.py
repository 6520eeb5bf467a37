"""Transfer of PopSign's clips on a separate thread, which overlaps with storing earlier ones."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from signseek_engine.downloads.popsign_table import PopSignClip
from signseek_engine.util.progress import CancellationToken

_CANCEL_POLL_INTERVAL_SECONDS = 0.05


class ClipPrefetcher:
    """Calls `fetch_clip` for one clip at a time. Not thread-safe."""

    def __init__(self, fetch_clip: Callable[[PopSignClip, CancellationToken], bytes]) -> None:
        self._fetch_clip = fetch_clip
        self._executor = ThreadPoolExecutor(1, thread_name_prefix="clip transfer")
        self._transfers: dict[PopSignClip, tuple[Future[bytes], CancellationToken]] = {}

    def schedule_clips(self, clips: Sequence[PopSignClip]) -> None:
        """Queue those of `clips` that are not yet queued, and discard every other transfer."""
        for clip in self._transfers.keys() - clips:
            self._transfers.pop(clip)[1].cancel()
        for clip in clips:
            if clip not in self._transfers:
                token = CancellationToken()
                self._transfers[clip] = self._executor.submit(self._fetch_clip, clip, token), token

    def wait_for_video(self, clip: PopSignClip, cancellation_token: CancellationToken) -> bytes:
        """Return the file of a scheduled `clip`. Any error discards all transfers."""
        future, _ = self._transfers[clip]
        try:
            while not wait([future], _CANCEL_POLL_INTERVAL_SECONDS).done:
                cancellation_token.raise_if_cancelled()
            video = future.result()
        except BaseException:
            self.schedule_clips([])
            raise
        del self._transfers[clip]
        return video

    def close(self) -> None:
        self.schedule_clips([])
        self._executor.shutdown()
