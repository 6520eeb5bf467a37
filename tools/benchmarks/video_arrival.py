"""python -m tools.benchmarks.video_arrival DATA

Measure the time from a lookup's results to a person on every visible card that PopSign has. Each
trial is a first start: a new lexicon, a yes to the question, and then at once a lookup. A loopback
server sends the original 720p clips, padded to each published file's size, at 20 Mbit/s in total.
"""

import gc
import hashlib
import os
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Annotated
from unittest.mock import patch
from urllib.parse import unquote

# The same thread limits as in the application.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

import numpy as np
import typer
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from sqlalchemy import select

from signseek.__main__ import GC_ALLOCATION_THRESHOLD
from signseek.gui.main_window import MainWindow
from signseek.gui.menu import apply_saved_theme
from signseek.painting.animation import VideoAnimation
from signseek_engine.clips.attempt import Attempt
from signseek_engine.clips.clip import read_clip
from signseek_engine.downloads import popsign_downloader
from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.consent import ARCHIVE_URL_VARIABLE, POPSIGN_URL_VARIABLE
from signseek_engine.downloads.popsign_client import COMMIT_PATH
from signseek_engine.downloads.popsign_table import PopSignClip, load_popsign_clips
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.schema import entries, forms
from signseek_engine.search.service import SearchResult
from signseek_resources import BUILT_IN_LEXICON_PATH
from tools.benchmarks.gui_lookup import wait_until

BITS_PER_SECOND = 20e6
CHUNK_SIZE_BYTES = 2**15
VISIBLE_CARD_COUNT = 6
TIMEOUT_SECONDS = 30


def main(
    data: Annotated[Path, typer.Argument(help="The directory that contains popsign/.")],
    trials: Annotated[int, typer.Option(help="For each of the two cases.")] = 6,
) -> None:
    gc.set_threshold(GC_ALLOCATION_THRESHOLD)
    application = QApplication([])
    clips = [clip for clip in load_popsign_clips() if clip.form_keys]
    print(f"Mean clip size: {np.mean([clip.size_bytes for clip in clips]) / 1e6:.2f} MB")
    hits = read_hits_with_clips(clips)
    rng = random.Random(0)
    query_paths = rng.sample(sorted((data / "popsign/clips").iterdir()), trials)
    cases = {
        "Lookups of everyday signs": [
            partial(submit_attempt, Attempt(clip.track, clip.extract_sign()))
            for clip in map(read_clip, query_paths)
        ],
        "Six results that all have a clip": [
            partial(show_hits, rng.sample(hits, VISIBLE_CARD_COUNT)) for _ in range(trials)
        ],
    }
    with redirect_downloads(data, clips):
        for name, actions in cases.items():
            print(name)
            for action in actions:
                if measurement := measure_trial(action, hits):
                    print(f"  {measurement}", flush=True)
    application.shutdown()


@contextmanager
def redirect_downloads(data_directory: Path, clips: list[PopSignClip]) -> Iterator[None]:
    """Make a loopback server the host of both sources, and `clips` PopSign's whole table."""
    original_paths = sorted((data_directory / "popsign/originals").iterdir())
    originals = sorted((path.read_bytes() for path in original_paths), key=len)
    served_clips = [
        replace(clip, size_bytes=len(video), sha256=hashlib.sha256(video).hexdigest())
        for clip in clips
        for video in [build_padded_video(clip, originals)]
    ]
    with (
        serve_clips(clips, originals) as address,
        patch.dict(os.environ, {POPSIGN_URL_VARIABLE: address, ARCHIVE_URL_VARIABLE: address}),
        patch.object(popsign_downloader, "load_popsign_clips", lambda: served_clips),
    ):
        yield


def build_padded_video(clip: PopSignClip, originals: list[bytes]) -> bytes:
    """Return the largest original that fits, with a unique MP4 `free` box up to `clip`'s size."""
    video = max(
        (video for video in originals if len(video) < clip.size_bytes),
        key=len,
        default=originals[0],
    )
    padding = clip.sha256.encode().ljust(clip.size_bytes - len(video) - 8, b"\0")
    return video + (len(padding) + 8).to_bytes(4) + b"free" + padding


@contextmanager
def serve_clips(clips: list[PopSignClip], originals: list[bytes]) -> Iterator[str]:
    """Yield the address of a loopback server whose responses share `BITS_PER_SECOND`."""
    clips_by_path = {COMMIT_PATH + clip.path: clip for clip in clips}
    link_lock = threading.Lock()

    class ClipHandler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            video = build_padded_video(clips_by_path[unquote(self.path)], originals)
            with link_lock, suppress(ConnectionError):
                self.send_response_only(200)
                self.send_header("Content-Length", str(len(video)))
                self.end_headers()
                start_time = time.perf_counter()
                for offset in range(0, len(video), CHUNK_SIZE_BYTES):
                    chunk = video[offset : offset + CHUNK_SIZE_BYTES]
                    due_time = start_time + 8 * (offset + len(chunk)) / BITS_PER_SECOND
                    time.sleep(max(due_time - time.perf_counter(), 0))
                    self.wfile.write(chunk)

    with ThreadingHTTPServer(("127.0.0.1", 0), ClipHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def read_hits_with_clips(clips: list[PopSignClip]) -> list[SearchResult]:
    has_clip = forms.c.key.in_({key for clip in clips for key in clip.form_keys})
    query = select(entries.c.id, entries.c.gloss, forms.c.id).join(forms).where(has_clip)
    with Lexicon(BUILT_IN_LEXICON_PATH).begin_read_transaction() as connection:
        return [SearchResult(*row) for row in connection.execute(query.order_by(forms.c.id))]


def submit_attempt(attempt: Attempt, window: MainWindow) -> None:
    window.input_panel.attempt_captured.emit(attempt, True)


def show_hits(hits: list[SearchResult], window: MainWindow) -> None:
    page = window.browser.word_search_page
    page.show_hits(hits, "Signs", "")
    window.browser.page_stack.set_root_page(page)


def measure_trial(
    show_results: Callable[[MainWindow], None], hits_with_clips: list[SearchResult]
) -> str | None:
    """Return a line of results, or None if no visible card has a clip."""
    with (
        tempfile.TemporaryDirectory() as home_directory,
        patch.dict(
            os.environ,
            dict.fromkeys(["XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], home_directory),
        ),
    ):
        settings = QSettings(str(Path(home_directory, "settings.ini")), QSettings.Format.IniFormat)
        apply_saved_theme(settings)
        window = MainWindow(open_lexicon(), settings, None)
        window.show()
        wait_until(lambda: not window.services.is_busy, TIMEOUT_SECONDS)
        manager = window.download_controls.manager
        manager.accept_offer(
            [consent for consent in manager.consents if consent.source is DownloadSource.POPSIGN]
        )
        show_results(window)
        try:
            return measure_arrival(window, {hit.form_id for hit in hits_with_clips})
        finally:
            window.close()
            window.deleteLater()


def measure_arrival(window: MainWindow, form_ids_with_clips: set[int | None]) -> str | None:
    grids = [window.browser.results_page.card_grid, window.browser.word_search_page.card_grid]
    wait_until(lambda: any(grid.isVisible() for grid in grids), TIMEOUT_SECONDS)
    start_time, start_cpu_time = time.perf_counter(), time.process_time()
    views = [
        card.animation_view
        for grid in grids
        for card in grid.cards[:VISIBLE_CARD_COUNT]
        if card.hit and card.hit.form_id in form_ids_with_clips
    ]
    if not views:
        return None

    def wait_for_videos(min_frame_count: int) -> str:
        is_reached = wait_until(
            lambda: all(
                isinstance(view.animation, VideoAnimation)
                and len(view.animation.frame_times) >= min_frame_count
                for view in views
            ),
            TIMEOUT_SECONDS,
        )
        window.repaint()
        seconds = time.perf_counter() - start_time if is_reached else float("inf")
        return f"{seconds:.2f} s ({time.process_time() - start_cpu_time:.2f} s of CPU)"

    return f"{len(views)} clips: shown after {wait_for_videos(1)}, playing {wait_for_videos(2)}"


if __name__ == "__main__":
    typer.run(main)
