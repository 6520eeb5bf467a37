"""Ranking speed, from a track to its top ten entries: in the built-in lexicon and a large one."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from signseek_engine.clips.clip import SearchQuery, TrackedClip
from signseek_engine.errors import NoSignError
from signseek_engine.search.searcher import Searcher
from signseek_engine.tracking.track import Track
from tools.benchmarks.speed.harness import (
    LARGE_ENTRY_COUNT,
    BenchmarkContext,
    build_baseline_python,
    format_result,
    measure_cpu_time,
    measure_process_cost,
    sample_evenly,
)

RANKING_QUERY_COUNT = 200

# In the API of version 0.1.0. It prints the CPU seconds for each track file.
_BASELINE_SCRIPT = """
import pathlib, sys, time
from engine.clip import Clip
from engine.lexicon.opening import open_lexicon
from engine.search import Searcher
from engine.track import Track
from resources import BUILT_IN_LEXICON

searcher = Searcher.of(open_lexicon(BUILT_IN_LEXICON))
for track in [Track.from_bytes(pathlib.Path(path).read_bytes()) for path in sys.argv[1:]]:
    start_time = time.process_time()
    searcher.rank(Clip(track).query()).top(10)
    print(time.process_time() - start_time)
"""


def benchmark_ranking(context: BenchmarkContext) -> Iterator[str]:
    """Time from the track, so that segmentation and the network are included."""
    times = []
    tracks = [track for track, _ in _generate_queries(context, RANKING_QUERY_COUNT + 1)]
    for track in tracks:
        feature_time, query = measure_cpu_time(TrackedClip(track).to_query)
        times.append((feature_time, measure_cpu_time(_rank_top_ten, context.searcher, query)[0]))
    # The first query is excluded, because it warms the caches.
    feature_ms, scoring_ms = 1000 * np.mean(times[1:], axis=0)
    detail = f"{feature_ms:.1f} for features and {scoring_ms:.1f} to score; {len(times) - 1} tracks"
    total_ms = feature_ms + scoring_ms
    if context.baseline_directory:
        baseline_ms = 1000 * _measure_baseline_ranking(context, tracks)
        detail += f"; baseline {baseline_ms:.1f}: {baseline_ms / total_ms:.2f}x"
    yield format_result("Ranking the built-in signs", total_ms, " ms of CPU", detail)


def _measure_baseline_ranking(context: BenchmarkContext, tracks: list[Track]) -> float:
    """Return the baseline's mean CPU seconds for each of `tracks` after the first."""
    with TemporaryDirectory(dir=context.work_directory) as directory:
        paths = [Path(directory, f"{index}.npz") for index in range(len(tracks))]
        for path, track in zip(paths, tracks, strict=True):
            path.write_bytes(track.to_bytes())
        command = [*build_baseline_python(context), "-c", _BASELINE_SCRIPT, *paths]
        return float(np.mean([*map(float, measure_process_cost(command).output.split())][1:]))


def benchmark_large_lexicon(context: BenchmarkContext) -> Iterator[str]:
    """Time scoring alone, as the constant cost of the features would lower the ratio."""
    large_searcher = Searcher.from_lexicon(context.get_large_lexicon())
    times = []
    agreements = []
    for _, query in _generate_queries(context, context.query_count):
        small_time, _ = measure_cpu_time(_rank_top_ten, context.searcher, query)
        large_time, shortlist_ids = measure_cpu_time(_rank_top_ten, large_searcher, query)
        exhaustive_time, exhaustive_ids = measure_cpu_time(
            partial(_rank_top_ten, exhaustive=True), large_searcher, query
        )
        times.append((small_time, large_time, exhaustive_time))
        agreements.append(shortlist_ids == exhaustive_ids)
    small_ms, large_ms, exhaustive_ms = 1000 * np.mean(times[1:], axis=0)
    detail = f"{large_ms:.1f} ms of CPU, 2,000 signs {small_ms:.1f}, exhaustive {exhaustive_ms:.0f}"
    yield format_result(
        f"Ranking against {LARGE_ENTRY_COUNT:,} signs", large_ms / small_ms, "x", detail
    )
    detail = f"in the same order; {len(agreements)} tracks"
    yield format_result(
        "First ten as exhaustive scoring", 100 * float(np.mean(agreements)), "%", detail
    )


def _rank_top_ten(searcher: Searcher, query: SearchQuery, *, exhaustive: bool = False) -> list[int]:
    return [
        match.entry_id
        for match in searcher.rank_entries(query, exhaustive=exhaustive).get_top_matches(10)
    ]


def _generate_queries(context: BenchmarkContext, count: int) -> Iterator[tuple[Track, SearchQuery]]:
    for clip in sample_evenly(
        [clip for clip in context.wlasl_clips if clip.split == "test"], count
    ):
        with suppress(NoSignError):
            yield clip.track, TrackedClip(clip.track).to_query()
