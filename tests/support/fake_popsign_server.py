"""A loopback HTTP server that serves files at PopSign's paths."""

import hashlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

from signseek_engine.downloads.popsign_table import PopSignClip
from tests.support.loopback_server import LoopbackServer

COMMIT_PATH = "/Accessible-Technology-in-Sign/PopSign/263601af74e880462acf1893a63ae47a27019e2b/"


class FakePopSignServer(LoopbackServer):
    def __init__(self):
        super().__init__(_PopSignRequestHandler)
        self.clips = []
        self.videos_by_path = {}
        self.requested_titles = []
        self.blocked_title = None  # its response waits for `release_event`

    def add_clip(self, title, video, *form_keys):
        """Serve `video`, and append its row, with its own size and hash, to `clips`."""
        path = f"Assets/All Words/{title}.mp4"
        self.videos_by_path[path] = video
        sha256 = hashlib.sha256(video).hexdigest()
        self.clips.append(PopSignClip(path, len(video), sha256, title, form_keys))
        return self.clips[-1]


class _PopSignRequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        path = unquote(self.path).removeprefix(COMMIT_PATH)
        title = path.rpartition("/")[2].removesuffix(".mp4")
        server.requested_titles.append(title)
        if title == server.blocked_title:
            server.release_event.wait()
        video = server.videos_by_path.get(path, b"")
        with suppress(ConnectionError):
            self.send_response_only(200 if video else 404)
            self.send_header("Content-Length", str(len(video)))
            self.end_headers()
            self.wfile.write(video)
