"""A loopback HTTP server that implements the Internet Archive's API, with fault injection."""

import hashlib
import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlsplit

from signseek_engine.downloads.config import HttpClientConfig
from tests.support.loopback_server import LoopbackServer

NO_DELAY_CONFIG = HttpClientConfig(request_interval_seconds=0, initial_backoff_seconds=0)
SCRAPE_PATH = "/services/search/v1/scrape"
CREATOR = "Center for Accessible Technology in Sign"
EXPECTED_QUERY = f'creator:("{CREATOR}")'


class FakeArchiveServer(LoopbackServer):
    def __init__(self):
        super().__init__(_ArchiveRequestHandler)
        self.records = {}
        self.files = {}
        self.page_size = 2
        self.ignores_cursor = False
        self.requested_paths = []
        self.request_headers = []
        self._faults = []

    def add_item(self, identifier, title, video=b"no video", **metadata):
        """Add an item with an original video, a derivative and a thumbnail, like the real items."""
        files = {f"{title}.mp4": b"original", f"{title}.ia.mp4": video, "__ia_thumb.jpg": b"jpeg"}
        self.files[identifier] = files
        self.records[identifier] = {
            "metadata": {"title": title, "creator": CREATOR, "rights": "Public Domain", **metadata},
            "files": [
                {"name": name, "size": str(len(data)), "md5": hashlib.md5(data).hexdigest()}
                for name, data in files.items()
            ],
        }
        self.records[identifier]["title"] = title

    def inject_faults(self, path_prefix, *faults):
        """Answer the next requests under `path_prefix` with the `faults` responders, in order."""
        self._faults += [(path_prefix, fault) for fault in faults]

    def pop_fault(self, path):
        for index, (path_prefix, _) in enumerate(self._faults):
            if path.startswith(path_prefix):
                return self._faults.pop(index)[1]
        return None

    def get_requested_paths(self, path_prefix):
        return [
            path.removeprefix(path_prefix)
            for path in self.requested_paths
            if path.startswith(path_prefix)
        ]


def make_responder(status=200, body=b"", **headers):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return lambda request: request.send_reply(status, body, headers)


def respond_truncated(request):
    request.send_reply(200, b"the first part", {"Content_Length": 1000})


def simulate_response_timeout(request):
    request.server.release_event.wait()


def respond_slowly(request):
    request.send_reply(200, b"", {"Content_Length": 10**6})
    while not request.server.release_event.wait(0.01):
        request.wfile.write(b".")


class _ArchiveRequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(unquote(self.path))
        self.server.request_headers.append(self.headers)
        with suppress(ConnectionError):
            (self.server.pop_fault(self.path) or self._get_default_responder())(self)

    def send_reply(self, status, body, headers):
        self.send_response_only(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def _get_default_responder(self):
        url = urlsplit(self.path)
        server = self.server
        match [unquote(part) for part in url.path.split("/", 3)[1:]]:
            case ["services", "search", "v1/scrape"]:
                return self._make_page_responder(
                    {key: value for key, [value] in parse_qs(url.query).items()}
                )
            case ["metadata", identifier]:
                return make_responder(body=server.records.get(identifier, []))
            case ["download", _, _]:
                return make_responder(302, Location=self.path.replace("/download/", "/items/", 1))
            case ["items", identifier, name] if name in server.files[identifier]:
                return make_responder(body=server.files[identifier][name])
        return make_responder(404)

    def _make_page_responder(self, query):
        if query["q"] != EXPECTED_QUERY:
            return make_responder(400, {"error": "bad query"})
        # As on the real server, `count` disables `cursor`.
        ignores_cursor = self.server.ignores_cursor or "count" in query
        start = 0 if ignores_cursor else int(query.get("cursor", "W+/0")[3:])
        all_items = [
            {"identifier": identifier, "title": record["title"], "creator": CREATOR}
            for identifier, record in self.server.records.items()
        ]
        all_items = [
            {field: item[field] for field in query["fields"].split(",")} for item in all_items
        ]
        items = all_items[start:][: self.server.page_size]
        page = {"items": items, "count": len(items), "total": len(all_items) - start}
        if len(items) < page["total"]:
            page["cursor"] = f"W+/{start + len(items)}"
        return make_responder(body=page)
