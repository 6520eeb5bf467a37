"""The base of the fake HTTP servers."""

import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer


class LoopbackServer(ThreadingHTTPServer):
    daemon_threads = False  # so that server_close joins the handler threads

    def __init__(self, handler_class):
        super().__init__(("127.0.0.1", 0), handler_class)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.release_event = threading.Event()  # unblocks the handlers that simulate a delay

    @classmethod
    @contextmanager
    def run_in_thread(cls):
        with cls() as server:
            thread = threading.Thread(target=server.serve_forever, args=[0.02])
            thread.start()
            try:
                yield server
            finally:
                server.release_event.set()
                server.shutdown()
                thread.join()
