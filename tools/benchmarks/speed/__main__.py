"""python -m tools.benchmarks.speed DATA [--peer DIR] [--only ROW...]

Print each speed and memory figure, with its baseline. Linux only. Wall-clock figures need an idle
machine. The first run also generates the large inputs, and caches them in --work.
"""

import argparse
import os
import time
from pathlib import Path

# The same thread limits as in the application.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

from tools.benchmarks.speed import (
    bulk_operations,
    end_to_end,
    lexicon_operations,
    live_latency,
    ranking,
    tracking,
)
from tools.benchmarks.speed.harness import BenchmarkContext

BENCHMARKS = {
    "tracking": tracking.benchmark_against_holistic,
    "ranking": ranking.benchmark_ranking,
    "large": ranking.benchmark_large_lexicon,
    "phone": tracking.benchmark_phone_clips,
    "import": end_to_end.benchmark_import,
    "cold": end_to_end.benchmark_cold_lookup,
    "window": end_to_end.benchmark_window,
    "live": live_latency.benchmark_slow_core,
    "chores": lexicon_operations.benchmark_lexicon_operations,
    "bulk": bulk_operations.benchmark_bulk_operations,
    "reload": bulk_operations.benchmark_reload_after_edit,
    "typing": bulk_operations.benchmark_text_search,
    "memory": bulk_operations.benchmark_peak_memory,
    "phrase": end_to_end.benchmark_phrase_lookup,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_argument = parser.add_argument
    add_argument("data", type=Path, help="holds queries-studio, wlasl-tracks and the other sets")
    add_argument(
        "--peer", type=Path, default=Path("build/holistic"), help="Holistic's own environment"
    )
    add_argument("--work", type=Path, default=Path("build/speed"), help="keeps the large inputs")
    add_argument(
        "--only",
        nargs="+",
        choices=BENCHMARKS,
        default=list(BENCHMARKS),
        metavar="ROW",
        help=", ".join(BENCHMARKS),
    )
    add_argument("--clips", type=int, default=20, help="videos for each row that tracks some")
    add_argument(
        "--queries", type=int, default=200, help="tracks that are ranked in the large lexicon"
    )
    add_argument("--gigabytes", type=int, default=5, help="of video in the lexicon that has some")
    add_argument("--rows", type=int, default=20_000, help="of the sheet in the row `bulk`")
    add_argument("--baseline", type=Path, help="a checkout of version 0.1.0, to compare with")
    arguments = parser.parse_args()
    directories = [path.absolute() for path in (arguments.data, arguments.peer, arguments.work)]
    context = BenchmarkContext(
        directories[0],
        directories[1],
        directories[2],
        arguments.clips,
        arguments.queries,
        arguments.gigabytes,
        arguments.rows,
        arguments.baseline and arguments.baseline.absolute(),
    )
    context.work_directory.mkdir(parents=True, exist_ok=True)
    # Isolate the run from the user's lexicon, backups and settings.
    os.environ["XDG_DATA_HOME"] = os.environ["XDG_CONFIG_HOME"] = str(
        context.work_directory / "home"
    )
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    # An installation caches its bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}")
    for name in arguments.only:
        start_time = time.perf_counter()
        print(f"\n{name}", flush=True)
        for line in BENCHMARKS[name](context):
            print(f"  {line}", flush=True)
        print(f"  (this row took {time.perf_counter() - start_time:.0f} s)")


main()
