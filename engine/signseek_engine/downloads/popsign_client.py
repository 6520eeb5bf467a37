"""A client for the clips in one commit of PopSign's repository."""

import hashlib
from urllib.parse import quote

from signseek_engine.downloads.http_client import HttpClient, TransientError
from signseek_engine.downloads.popsign_table import PopSignClip
from signseek_engine.util.progress import CancellationToken

COMMIT_PATH = "/Accessible-Technology-in-Sign/PopSign/263601af74e880462acf1893a63ae47a27019e2b/"


class PopSignClient(HttpClient):
    def fetch_clip(self, clip: PopSignClip, cancellation_token: CancellationToken) -> bytes:
        """Return the published file. Raise `RequestFailedError` if its size or hash differs."""

        def verify_video(video: bytes) -> bytes:
            if (len(video), hashlib.sha256(video).hexdigest()) != (clip.size_bytes, clip.sha256):
                raise TransientError("sent a damaged video")
            return video

        return self.fetch_with_retries(
            COMMIT_PATH + quote(clip.path), verify_video, cancellation_token
        )
