"""Accuracy and latency of live lookups on a third of one core.

A slow core is simulated: each operation takes three times its CPU time, and of the frames that
arrive meanwhile only the last is processed, as in the window. Painting is excluded.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from signseek_engine.clips.clip import SearchQuery
from signseek_engine.errors import NoSignError
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.live.session import CapturedSegment, LiveSession
from signseek_engine.video import Frame, read_frames
from tools.benchmarks.speed.harness import (
    BenchmarkContext,
    compute_top_ten_percentage,
    format_result,
    measure_cpu_time,
)

SLOWDOWN = 3


def benchmark_slow_core(context: BenchmarkContext) -> Iterator[str]:
    ranks = []
    latencies = []
    tracked_count = 0
    total_frame_count = 0
    for row in context.select_videos("queries-studio", context.clip_count):
        frames = list(read_frames(row.path, FEATURE_FPS))
        (full_speed_segment, _, _), (slow_segment, capture_delay, processed_count) = (
            _simulate_session(frames, slowdown) for slowdown in (0, SLOWDOWN)
        )
        ranks.append(
            [
                context.compute_rank(segment.track if segment else None, row.gloss)
                for segment in (full_speed_segment, slow_segment)
            ]
        )
        tracked_count = tracked_count + processed_count
        total_frame_count = total_frame_count + len(frames)
        if slow_segment:
            with suppress(NoSignError):
                latencies.append(
                    capture_delay
                    + SLOWDOWN * measure_cpu_time(_look_up_segment, context, slow_segment)[0]
                )
    full_speed_accuracy, slow_accuracy = map(compute_top_ten_percentage, np.transpose(ranks))
    detail = (
        f"{slow_accuracy:.1f}%, full speed {full_speed_accuracy:.1f}%; "
        f"{100 * tracked_count / total_frame_count:.0f}% of frames tracked; "
        f"one clip is {100 / len(ranks):.1f} points"
    )
    yield format_result(
        "Top-10 lost on a third of a core", full_speed_accuracy - slow_accuracy, " points", detail
    )
    detail = f"the worst of {len(latencies)}; median {np.median(latencies):.2f} s"
    yield format_result("From the sign's last frame to results", max(latencies), " s", detail)


def _simulate_session(
    frames: Sequence[Frame], slowdown: float
) -> tuple[CapturedSegment | None, float, int]:
    """Return the last segment, its capture delay in seconds, and the number of frames processed."""
    session = LiveSession()
    simulated_time = 0.0
    processed_count = 0
    last_capture: tuple[CapturedSegment | None, float] = None, 0
    for frame, next_frame_time in zip(
        frames, [*(frame.time for frame in frames[1:]), math.inf], strict=True
    ):
        if next_frame_time <= simulated_time:
            continue
        cpu_seconds, result = measure_cpu_time(session.process_frame, frame)
        simulated_time = max(simulated_time, frame.time) + slowdown * cpu_seconds
        processed_count = processed_count + 1
        if segment := result.captured_segment or (
            session.stop_recording() if next_frame_time == math.inf else None
        ):
            last_capture = segment, simulated_time - frame.time
    return *last_capture, processed_count


def _look_up_segment(context: BenchmarkContext, segment: CapturedSegment) -> None:
    context.searcher.rank_entries(SearchQuery(segment.to_attempt().sign)).get_top_matches(10)
