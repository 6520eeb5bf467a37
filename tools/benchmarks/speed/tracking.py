"""A video's lookup against Holistic's tracking alone, and tracking at phone resolutions."""

from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from signseek_engine.clips.clip import read_clip
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.video import Frame, encode_video, read_frames
from tools.benchmarks.speed.harness import (
    BenchmarkContext,
    compute_top_ten_percentage,
    format_result,
    measure_cpu_time,
)
from tools.benchmarks.speed.holistic import start_holistic_tracker

PHONE_HEIGHTS = {"480p": 480, "1080p": 1080, "4K": 2160}
REPEAT_COUNT = 3


def benchmark_against_holistic(context: BenchmarkContext) -> Iterator[str]:
    """Alternate the two trackers on each clip, so that background load affects both equally."""

    def look_up_video(path: Path, gloss: str) -> float:
        return context.compute_rank(read_clip(path).track, gloss)

    ranks = []
    with start_holistic_tracker(context.peer_directory) as track_with_holistic:
        track_with_holistic(context.short_clip_path)  # warm up both trackers
        look_up_video(context.short_clip_path, "book")
        for directory_name, clip_count in [
            ("queries-studio", context.clip_count),
            ("queries-home", context.clip_count // 4),
        ]:
            times = []
            for row in context.select_videos(directory_name, max(clip_count, 1)):
                holistic_time, holistic_track = track_with_holistic(row.path)
                signseek_time, rank = measure_cpu_time(look_up_video, row.path, row.gloss)
                times.append((signseek_time, holistic_time))
                ranks.append((rank, context.compute_rank(holistic_track, row.gloss)))
            signseek_time, holistic_time = np.mean(times, axis=0)
            detail = (
                f"{signseek_time:.2f} s of CPU a clip, "
                f"Holistic {holistic_time:.2f}; {len(times)} clips"
            )
            yield format_result(
                f"Video to results, {directory_name}", holistic_time / signseek_time, "x", detail
            )
    signseek_accuracy, holistic_accuracy = map(compute_top_ten_percentage, np.transpose(ranks))
    detail = (
        f"{signseek_accuracy:.1f}%, Holistic {holistic_accuracy:.1f}%; "
        f"one clip is {100 / len(ranks):.1f} points"
    )
    yield format_result(
        "Top-10 lost to Holistic's tracks", holistic_accuracy - signseek_accuracy, " points", detail
    )


def benchmark_phone_clips(context: BenchmarkContext) -> Iterator[str]:
    """Time tracking at each resolution, excluding decoding but including downscaling."""
    paths = [_get_or_create_resized_clip(context, height) for height in PHONE_HEIGHTS.values()]
    timings = [
        [
            (measure_cpu_time(read_clip, path)[0], measure_cpu_time(_decode_video, path)[0])
            for path in paths
        ]
        for _ in range(REPEAT_COUNT)
    ]
    total_times, decoding_times = np.min(timings, axis=0).T
    tracking_times = total_times - decoding_times
    for name, tracking_time, decoding_time in list(
        zip(PHONE_HEIGHTS, tracking_times, decoding_times, strict=True)
    )[1:]:
        detail = (
            f"{tracking_time:.2f} s of CPU, 480p {tracking_times[0]:.2f}; "
            f"decoding takes {decoding_time:.2f} more"
        )
        yield format_result(
            f"A {name} clip against 480p", tracking_time / tracking_times[0], "x", detail
        )


def _get_or_create_resized_clip(context: BenchmarkContext, height: int) -> Path:
    path = context.work_directory / f"phone-{height}.mp4"
    if not path.exists():
        frames = read_frames(context.short_clip_path, FEATURE_FPS)
        size = (height * 16 // 9, height)
        path.write_bytes(
            encode_video(
                Frame(frame.time, np.asarray(cv2.resize(frame.pixels, size))) for frame in frames
            )
        )
    return path


def _decode_video(path: Path) -> None:
    with av.open(path) as container:
        for _ in container.decode(video=0):
            pass
