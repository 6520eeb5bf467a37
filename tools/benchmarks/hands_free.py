"""python -m tools.benchmarks.hands_free INDEX.csv

Feed each clip to a live session as `--camera` does, but without real-time pacing. Compare the
accuracy of its captured segments with that of `signseek lookup` on the whole file.
"""

import math
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from signseek_engine.clips.clip import SearchQuery, read_clip
from signseek_engine.errors import NoSignError
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.import_formats.dispatch import read_clip_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.live.session import CapturedSegment, LiveSession
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.search.evaluation import AccuracyMetrics, compute_rank
from signseek_engine.search.searcher import Searcher
from signseek_engine.video import Frame, read_frames
from signseek_resources import BUILT_IN_LEXICON_PATH

END_HOLD_SECONDS = 2  # longer than the detector's timeout for a held pose
LINGER_HELP = (
    "Hold each clip's last picture, as a camera goes on, so that no file's end ends a sign."
)


@dataclass(frozen=True)
class ClipQueries:
    """A clip's queries in order. The window would display the results of the last."""

    gloss: str
    queries: list[SearchQuery]


def main(
    index: Annotated[Path, typer.Argument(help="A folder of videos, or an index file.")],
    rate: Annotated[float, typer.Option(help="Frames tracked live each second.")] = FEATURE_FPS,
    linger: Annotated[bool, typer.Option(help=LINGER_HELP)] = False,
    lexicon: Annotated[Path, typer.Option(help="The lexicon to search.")] = BUILT_IN_LEXICON_PATH,
) -> None:
    searcher = Searcher.from_lexicon(open_lexicon(lexicon))
    file_queries = []
    live_queries = []
    for row in read_clip_rows(index):
        file_queries.append(ClipQueries(row.gloss, _read_file_queries(row.path)))
        segments = capture_segments(read_frames(row.path, rate), rate, linger=linger)
        live_queries.append(ClipQueries(row.gloss, _build_queries(segments)))
    print("signseek lookup:", format_summary(searcher, file_queries))
    print("hands-free:     ", format_summary(searcher, live_queries))


def capture_segments(
    frames: Iterable[Frame], frame_rate: float, *, linger: bool
) -> list[CapturedSegment]:
    session = LiveSession()
    segments = []
    for frame in frames:
        segments.append(session.process_frame(frame).captured_segment)
    if linger:
        for index in range(1, round(END_HOLD_SECONDS * frame_rate) + 1):
            segments.append(
                session.process_frame(
                    Frame(frame.time + index / frame_rate, frame.pixels)
                ).captured_segment
            )
    else:
        segments.append(session.stop_recording())
    return [segment for segment in segments if segment]


def format_summary(searcher: Searcher, clips: list[ClipQueries]) -> str:
    """Summarise `clips`. One with no query is a miss, and one with no gloss is not ranked."""
    keys = [make_gloss_key(gloss) for gloss in searcher.catalogue.glosses]

    def compute_clip_rank(clip: ClipQueries) -> float:
        if not clip.queries:
            return math.inf
        expected_indices = [
            index for index, key in enumerate(keys) if key == make_gloss_key(clip.gloss)
        ]
        return compute_rank(searcher.rank_entries(clip.queries[-1]).entry_scores, expected_indices)

    ranks = [compute_clip_rank(clip) for clip in clips if clip.gloss]
    top_accuracy = AccuracyMetrics.from_ranks(ranks, len(keys)).top
    lookup_counts = Counter(len(clip.queries) for clip in clips)
    return (
        f"top-1 {top_accuracy[1]:.1f}, top-10 {top_accuracy[10]:.1f} of {len(ranks)}; "
        f"one lookup for {100 * lookup_counts[1] / len(clips):.1f}% of {len(clips)}, "
        f"none for {lookup_counts[0]}, more for {len(clips) - lookup_counts[0] - lookup_counts[1]}"
    )


def _read_file_queries(path: Path) -> list[SearchQuery]:
    with suppress(NoSignError):
        return [read_clip(path).to_query()]
    return []


def _build_queries(segments: list[CapturedSegment]) -> list[SearchQuery]:
    queries = []
    for segment in segments:
        with suppress(NoSignError):  # the window also ignores these segments
            queries.append(SearchQuery(segment.to_attempt().sign))
    return queries


if __name__ == "__main__":
    typer.run(main)
