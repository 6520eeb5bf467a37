"""The benchmarks' shared inputs, timers and result formatting."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from signseek_engine.clips.clip import TrackedClip
from signseek_engine.errors import NoSignError
from signseek_engine.import_formats.dispatch import read_clip_rows
from signseek_engine.import_formats.row import ClipRow
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.search.evaluation import compute_rank
from signseek_engine.search.searcher import Searcher
from signseek_engine.tracking.track import Track
from signseek_resources import BUILT_IN_LEXICON_PATH
from tools.benchmarks.large_lexicon import get_or_build_large_lexicon
from tools.training import wlasl

LARGE_ENTRY_COUNT = 25_000  # the size of the downloadable dictionary


@dataclass
class BenchmarkContext:
    data_directory: Path
    peer_directory: Path
    work_directory: Path
    clip_count: int
    query_count: int
    video_gigabytes: int
    row_count: int
    baseline_directory: Path | None

    @property
    def short_clip_path(self) -> Path:
        """A clip of 3.3 s at 480p and 30 frames per second, with a rest in its first second."""
        return self.data_directory / "queries-home/a-alldone.mp4"

    @cached_property
    def searcher(self) -> Searcher:
        return Searcher.from_lexicon(open_lexicon(BUILT_IN_LEXICON_PATH))

    @cached_property
    def wlasl_clips(self) -> list[wlasl.WlaslClip]:
        return wlasl.read_wlasl_clips(self.data_directory / "wlasl-tracks")

    def get_large_lexicon(self) -> Lexicon:
        return get_or_build_large_lexicon(self.work_directory, LARGE_ENTRY_COUNT)

    def select_videos(self, directory_name: str, count: int) -> list[ClipRow]:
        return sample_evenly(
            [row for row in read_clip_rows(self.data_directory / directory_name) if row.gloss],
            count,
        )

    def compute_rank(self, track: Track | None, gloss: str) -> float:
        """Return the rank of `gloss` in the built-in lexicon, or infinity if there is no sign."""
        glosses = self.searcher.catalogue.glosses
        expected_indices = [
            index
            for index, entry_gloss in enumerate(glosses)
            if make_gloss_key(entry_gloss) == make_gloss_key(gloss)
        ]
        try:
            query = track and TrackedClip(track).to_query()
        except NoSignError:
            return math.inf
        return (
            compute_rank(self.searcher.rank_entries(query).entry_scores, expected_indices)
            if query
            else math.inf
        )


@dataclass(frozen=True)
class ProcessCost:
    """The time, peak memory and standard output of a whole process."""

    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: str


def sample_evenly[Item](items: Sequence[Item], count: int) -> list[Item]:
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def measure_cpu_time[Item](function: Callable[..., Item], *arguments: object) -> tuple[float, Item]:
    start_cpu_time = time.process_time()
    result = function(*arguments)
    return time.process_time() - start_cpu_time, result


def measure_process_cost(
    command: Sequence[object], stdin_text: str = "", core_count: int | None = None
) -> ProcessCost:
    meter_command = [
        sys.executable,
        "-I",
        Path(__file__).with_name("process_meter.py"),
        core_count or 0,
    ]
    process = subprocess.run(
        [str(part) for part in (*meter_command, *command)],
        input=stdin_text,
        capture_output=True,
        text=True,
    )
    if process.returncode:
        raise RuntimeError(f"{command} failed: {process.stderr}")
    output, _, cost_json = process.stdout.rstrip().rpartition("\n")
    return ProcessCost(**json.loads(cost_json), output=output)


def build_baseline_python(context: BenchmarkContext) -> list[object]:
    """Return a Python command that runs in the baseline's checkout, with its own user data."""
    home = context.work_directory / "baseline-home"
    variables = [f"{name}={home}" for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME")]
    return ["env", f"--chdir={context.baseline_directory}", *variables, sys.executable]


def compute_top_ten_percentage(ranks: Iterable[float]) -> float:
    hits = [rank <= 10 for rank in ranks]
    return 100 * sum(hits) / len(hits)


def format_result(name: str, value: float, unit: str, detail: str = "") -> str:
    figure = f"{value:.2f}{unit}"
    return f"{name:44}{figure:>14}  {detail}".rstrip()
