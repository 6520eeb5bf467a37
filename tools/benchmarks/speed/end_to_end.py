"""Benchmarks that start the application in a new process, as a user does."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median

from signseek_engine.clips.clip import read_clip
from signseek_engine.errors import NoSignError
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.video import Frame, encode_video, read_frames
from signseek_resources import BUILT_IN_LEXICON_PATH
from tools.benchmarks.speed import window_probe
from tools.benchmarks.speed.harness import (
    LARGE_ENTRY_COUNT,
    BenchmarkContext,
    ProcessCost,
    build_baseline_python,
    format_result,
    measure_process_cost,
)
from tools.benchmarks.speed.holistic import prepare_holistic_command

SIGNSEEK_COMMAND = [sys.executable, "-m", "signseek"]
REPEAT_COUNT = 3  # the fastest is reported, as the first may fill the caches
SMALL_IMPORT_VIDEO_COUNT = 6
CLIP_REST_SECONDS = 0.5  # at the start of the short clip


def benchmark_cold_lookup(context: BenchmarkContext) -> Iterator[str]:
    lookup_command = [*SIGNSEEK_COMMAND, "lookup", context.short_clip_path]
    holistic_command = prepare_holistic_command(context.peer_directory)
    runs = [
        (
            measure_process_cost(lookup_command),
            measure_process_cost(holistic_command, str(context.short_clip_path)),
        )
        for _ in range(REPEAT_COUNT)
    ]
    signseek_cost, holistic_cost = map(_select_fastest, zip(*runs, strict=True))
    for field_name, name in [("wall_seconds", "by the clock"), ("cpu_seconds", "by CPU time")]:
        signseek_seconds = getattr(signseek_cost, field_name)
        holistic_seconds = getattr(holistic_cost, field_name)
        detail = f"{signseek_seconds:.2f} s, Holistic {holistic_seconds:.2f}"
        yield format_result(
            f"A cold lookup, {name}", holistic_seconds / signseek_seconds, "x", detail
        )
    yield format_result(
        "Its peak memory",
        signseek_cost.peak_megabytes,
        " MB",
        f"Holistic {holistic_cost.peak_megabytes:.0f}",
    )
    large_cost = measure_process_cost(
        [*lookup_command, "--lexicon", context.get_large_lexicon().path]
    )
    yield f"Among {LARGE_ENTRY_COUNT:,} signs: {_format_cost(large_cost)}"
    help_cost = _select_fastest(
        [measure_process_cost([*SIGNSEEK_COMMAND, "--help"]) for _ in range(REPEAT_COUNT)]
    )
    yield format_result(
        "--help", help_cost.wall_seconds, " s", f"{help_cost.cpu_seconds:.2f} s of CPU"
    )


def benchmark_import(context: BenchmarkContext) -> Iterator[str]:
    """Measure the time per video as the difference of two imports, to exclude start-up time."""
    rows = context.select_videos("gallery-992", SMALL_IMPORT_VIDEO_COUNT + context.clip_count)
    videos = [row.path for row in rows if _contains_sign(row.path)]
    video_count = len(videos)
    extra_count = len(videos) - SMALL_IMPORT_VIDEO_COUNT
    (small_serial, large_serial), (small_parallel, large_parallel) = (
        [
            _measure_import(context, videos[:size], core_count)
            for size in (SMALL_IMPORT_VIDEO_COUNT, video_count)
        ]
        for core_count in (1, 2)
    )
    serial_seconds = (large_serial.wall_seconds - small_serial.wall_seconds) / extra_count
    parallel_seconds = (large_parallel.wall_seconds - small_parallel.wall_seconds) / extra_count
    cpu_seconds = (large_parallel.cpu_seconds - small_parallel.cpu_seconds) / extra_count
    detail = (
        f"{parallel_seconds:.2f} s a video ({cpu_seconds:.2f} of CPU), "
        f"one core {serial_seconds:.2f}; {extra_count} videos"
    )
    yield format_result("Importing on two cores", serial_seconds / parallel_seconds, "x", detail)
    yield (
        f"Peak memory: {small_parallel.peak_megabytes:.0f} MB for {SMALL_IMPORT_VIDEO_COUNT}, "
        f"{large_parallel.peak_megabytes:.0f} for {video_count}"
    )


def benchmark_window(context: BenchmarkContext) -> Iterator[str]:
    """Report medians, from runs that alternate with the baseline's."""
    video = _get_or_create_camera_video(context)
    pythons: list[list[object]] = [[sys.executable]]
    if context.baseline_directory:
        pythons.append(build_baseline_python(context))
    # The first run is dropped, because it copies the lexicon and compiles the kernels.
    _, *runs = (
        [_probe_window(python, video) for python in pythons] for _ in range(1 + REPEAT_COUNT)
    )
    for name, key, scale, unit in [
        ("The window usable", "usable", 1, " s"),
        ("Its CPU time", "usable_cpu", 1, " s"),
        ("The camera's picture", "picture", 1, " s"),
        ("Peak memory, after a live lookup", "peak_megabytes", 1, " MB"),
        ("Waiting, with the stand-in camera's decoding", "waiting", 100, "% core"),
        ("Minimised", "minimised", 100, "% core"),
    ]:
        value, *baselines = (
            scale * median(metrics[key] for metrics in release_runs)
            for release_runs in zip(*runs, strict=True)
        )
        detail = "".join(f"baseline {other:.2f}: {other / value:.2f}x" for other in baselines)
        yield format_result(name, value, unit, detail)


def _probe_window(python: list[object], video: Path) -> dict[str, float]:
    cost = measure_process_cost([*python, "-m", window_probe.__name__, time.time(), video])
    return {**json.loads(cost.output), "peak_megabytes": cost.peak_megabytes}


def benchmark_phrase_lookup(context: BenchmarkContext) -> Iterator[str]:
    video = min((context.data_directory / "phrases-isl/phrases").glob("*.mp4"))
    seconds = max(frame.time for frame in read_frames(video))
    for name, lexicon_path in [
        ("2,000", BUILT_IN_LEXICON_PATH),
        (f"{LARGE_ENTRY_COUNT:,}", context.get_large_lexicon().path),
    ]:
        cost = measure_process_cost(
            [*SIGNSEEK_COMMAND, "lookup", "--phrase", video, "--lexicon", lexicon_path]
        )
        yield f"A phrase of {seconds:.1f} s among {name} signs, cold: {_format_cost(cost)}"


def _contains_sign(video: Path) -> bool:
    """Return whether `video` has a sign. An import of one that has none exits with an error."""
    try:
        read_clip(video).to_query()
    except NoSignError:
        return False
    return True


def _measure_import(context: BenchmarkContext, videos: list[Path], core_count: int) -> ProcessCost:
    with tempfile.TemporaryDirectory(dir=context.work_directory) as temporary_directory:
        for video in videos:
            video.copy_into(temporary_directory)
        lexicon_path = Path(temporary_directory, "new.db")
        return measure_process_cost(
            [*SIGNSEEK_COMMAND, "import", temporary_directory, "--lexicon", lexicon_path],
            core_count=core_count,
        )


def _get_or_create_camera_video(context: BenchmarkContext) -> Path:
    """Return a video of rest, sign and rest. The rest is real frames, looped back and forth."""
    path = context.work_directory / "waiting.mp4"
    if not path.exists():
        sign_images = [frame.pixels for frame in read_frames(context.short_clip_path, FEATURE_FPS)]
        rest_images = sign_images[: round(CLIP_REST_SECONDS * FEATURE_FPS)]
        rest_frame_count = window_probe.REST_SECONDS * FEATURE_FPS
        looped_rest = list(islice(cycle(rest_images + rest_images[::-1]), rest_frame_count))
        indexed_images = enumerate(chain(looped_rest, sign_images, looped_rest))
        path.write_bytes(
            encode_video(Frame(index / FEATURE_FPS, pixels) for index, pixels in indexed_images)
        )
    return path


def _select_fastest(runs: Sequence[ProcessCost]) -> ProcessCost:
    return min(runs, key=lambda run: run.wall_seconds)


def _format_cost(cost: ProcessCost) -> str:
    return (
        f"{cost.wall_seconds:.2f} s, {cost.cpu_seconds:.2f} s of CPU, {cost.peak_megabytes:.0f} MB"
    )
