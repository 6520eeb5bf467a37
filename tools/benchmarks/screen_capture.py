"""xvfb-run -a -s "-screen 0 1280x720x24" python -m tools.benchmarks.screen_capture INDEX.csv

Play clips in another program's window, capture it, and compare the lookup of the sign just seen
with the lookup of the same file. It needs the window manager evilwm.
"""

import time
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from PySide6.QtWidgets import QApplication

from signseek.gui.capture.screen_capture import ScreenCapture, list_capture_sources
from signseek_engine.clips.clip import SearchQuery, get_sign_network, read_clip
from signseek_engine.errors import NoSignError
from signseek_engine.features.sign import SignFeatures
from signseek_engine.import_formats.dispatch import read_clip_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.recogniser import PhraseRecogniser
from signseek_engine.search.searcher import Searcher
from signseek_engine.timeline.last_sign import find_last_sign
from signseek_engine.timeline.open_clip import OpenClip
from signseek_engine.video.replay_buffer import JpegFrame
from signseek_resources import BUILT_IN_LEXICON_PATH
from tools.benchmarks.clip_window import WINDOW_TITLE, open_clip_window
from tools.benchmarks.gui_lookup import wait_until

WINDOW_TIMEOUT_SECONDS = 120
MAX_RANK = 10


def main(
    index: Annotated[Path, typer.Argument(help="A folder of videos, or an index file.")],
    clips: Annotated[int, typer.Option(help="How many to take, evenly spread.")] = 50,
) -> None:
    searcher = Searcher.from_lexicon(open_lexicon(BUILT_IN_LEXICON_PATH))
    rows = [row for row in read_clip_rows(index) if row.gloss in searcher.catalogue.glosses]
    rows = [rows[i] for i in np.unique(np.linspace(0, len(rows) - 1, clips).round().astype(int))]
    paths = [row.path for row in rows if row.path]
    replays = _capture_clips(paths)
    ranks = []
    for row, path, frames in zip(rows, paths, replays, strict=True):
        signs = _extract_file_sign(path), _extract_screen_sign(frames, searcher)
        ranks.append([_find_rank(searcher, sign, row.gloss) for sign in signs])
        print(f"{path.name}: ranks {ranks[-1]}, {_measure_frame_rate(frames):.1f} fps", flush=True)
    for name, source_ranks in zip(("Files", "Screen"), np.transpose(ranks), strict=True):
        print(
            f"{name}, {len(rows)} clips: first {np.mean(source_ranks == 1):.0%}, "
            f"among the first ten {np.mean(source_ranks <= MAX_RANK):.0%}"
        )


def _capture_clips(paths: list[Path]) -> list[tuple[JpegFrame, ...]]:
    replays = []
    with open_clip_window() as (play_clip, _):
        application = QApplication([])
        capture = ScreenCapture()
        wait_until(
            lambda: any(source.name == WINDOW_TITLE for source in list_capture_sources()),
            WINDOW_TIMEOUT_SECONDS,
        )
        source = next(source for source in list_capture_sources() if source.name == WINDOW_TITLE)
        start_time, start_cpu_time = time.perf_counter(), time.process_time()
        capture.start_capture(source)
        for path in paths:
            capture.buffer.clear_frames()
            play_clip(path)
            # The first frame is the previous clip's last.
            replays.append(tuple(capture.buffer.frames)[1:])
        cpu_load = (time.process_time() - start_cpu_time) / (time.perf_counter() - start_time)
        capture.shut_down()
        application.shutdown()
    frame_rates = [_measure_frame_rate(frames) for frames in replays]
    print(
        f"Delivered frames a second: median {np.median(frame_rates):.1f}, "
        f"worst {min(frame_rates):.1f}. Capturing takes {cpu_load:.0%} of a core.",
        flush=True,
    )
    return replays


def _measure_frame_rate(frames: tuple[JpegFrame, ...]) -> float:
    """Return the rate of distinct frames, after the first, which is held before the clip plays."""
    return (len(frames) - 2) / (frames[-1].time - frames[1].time) if len(frames) > 2 else 0


def _extract_file_sign(path: Path) -> SignFeatures | None:
    try:
        return read_clip(path).extract_sign()
    except NoSignError:
        return None


def _extract_screen_sign(frames: tuple[JpegFrame, ...], searcher: Searcher) -> SignFeatures | None:
    try:
        clip = OpenClip.from_screen(frames)
        track = clip.track_part(0, clip.duration_seconds).track
        recogniser = PhraseRecogniser(searcher, get_sign_network())
        segments = recogniser.recognise_signs(PhraseClip.from_track(track))
        return find_last_sign(track, segments, searcher)
    except NoSignError:
        return None


def _find_rank(searcher: Searcher, sign: SignFeatures | None, gloss: str) -> int:
    """Return the rank of `gloss` from 1, or MAX_RANK + 1 for any that is worse."""
    matches = searcher.rank_entries(SearchQuery(sign)).get_top_matches(MAX_RANK) if sign else []
    glosses = [match.gloss for match in matches]
    return glosses.index(gloss) + 1 if gloss in glosses else MAX_RANK + 1


if __name__ == "__main__":
    typer.run(main)
