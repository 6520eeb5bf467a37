"""Completion of rows' time ranges, and their validation against the lengths of the videos."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from statistics import median

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.row import ClipRange, ImportRow, TimeUnit
from signseek_engine.video.container import open_video

# Bounds the time of a preview. A range outside a later video fails when that video is decoded.
MAX_PROBED_VIDEOS = 200

_MIN_SIGN_SECONDS = 0.15
_MAX_SIGN_SECONDS = 15
_END_TOLERANCE_SECONDS = 1
_ROUNDED_END_TOLERANCE_SECONDS = 10  # a hand-typed end of a short clip may be a round number
_OPEN_END_VALUES = {99, 999, 9999, 99999}


@dataclass(frozen=True)
class VideoLength:
    seconds: float
    frame_rate: float

    def convert_to_seconds(self, time: float, unit: TimeUnit) -> float:
        return time / {TimeUnit.FRAMES: self.frame_rate, TimeUnit.MILLISECONDS: 1000}.get(unit, 1)


def read_video_length(path: Path) -> VideoLength | None:
    """Return the length in the video's header, or None if it is unreadable or states none."""
    try:
        return _read_video_length_cached(path, path.stat().st_mtime_ns)
    except OSError, ValueError:
        return None


def end_at_next_start(rows: Sequence[ImportRow], is_open_ended: Sequence[bool]) -> list[ImportRow]:
    """End each open-ended row at the next start in the same video, and drop whole-clip ranges."""
    starts_by_path = defaultdict(list)
    for row in rows:
        if row.clip_range:
            starts_by_path[row.path].append(row.clip_range.start)
    for starts in starts_by_path.values():
        starts.sort()
    completed_rows = []
    for row, is_open in zip(rows, is_open_ended, strict=True):
        if (clip_range := row.clip_range) and clip_range.end == math.inf:
            starts = starts_by_path[row.path]
            if is_open and (index := bisect_right(starts, clip_range.start)) < len(starts):
                # A range of frames includes its end.
                end = starts[index] - (clip_range.unit is TimeUnit.FRAMES)
                row = replace(row, clip_range=replace(clip_range, end=end))
            elif not clip_range.start:
                row = replace(row, clip_range=None)
        completed_rows.append(row)
    return completed_rows


def find_plausible_units(rows: Sequence[ImportRow]) -> list[TimeUnit]:
    """Return the units in which the ranges fit their videos and are as long as signs.

    Seconds are the default: they are the only result if they are plausible, or if no unit is.
    """
    lengths = _read_video_lengths(rows)
    samples = [
        (row.clip_range, length)
        for row in rows
        if row.clip_range and (length := lengths.get(row.path))
    ]

    def fits_video(clip_range: ClipRange, length: VideoLength, unit: TimeUnit) -> bool:
        tolerance: float = _END_TOLERANCE_SECONDS
        if unit is TimeUnit.SECONDS:
            is_open = clip_range.end in _OPEN_END_VALUES
            tolerance = math.inf if is_open else _ROUNDED_END_TOLERANCE_SECONDS
        return length.convert_to_seconds(clip_range.start, unit) < length.seconds and (
            clip_range.end == math.inf
            or length.convert_to_seconds(clip_range.end, unit) <= length.seconds + tolerance
        )

    units = []
    for unit in TimeUnit:
        fitting_samples = [sample for sample in samples if fits_video(*sample, unit)]
        if 2 * len(fitting_samples) <= len(samples):
            continue
        durations = [
            min(length.seconds, length.convert_to_seconds(clip_range.end - clip_range.start, unit))
            for clip_range, length in fitting_samples
            if clip_range.end < math.inf
        ]
        duration = median(durations or [_MIN_SIGN_SECONDS])
        if unit is TimeUnit.SECONDS and duration <= _MAX_SIGN_SECONDS:
            return [unit]
        if unit is TimeUnit.SECONDS or _MIN_SIGN_SECONDS <= duration <= _MAX_SIGN_SECONDS:
            units.append(unit)
    return units or [TimeUnit.SECONDS]


def check_ranges_against_videos(rows: Sequence[ImportRow]) -> tuple[list[ImportRow], list[str]]:
    """Return the rows, with an error on each that starts after its video's end, and warnings."""
    lengths = _read_video_lengths(rows)
    checked_rows = []
    overrunning_rows = []
    for row in rows:
        if (clip_range := row.clip_range) and (length := lengths.get(row.path)):
            end_seconds = length.convert_to_seconds(clip_range.end, clip_range.unit)
            if length.convert_to_seconds(clip_range.start, clip_range.unit) >= length.seconds:
                message = (
                    f"It runs from {clip_range}, but its video lasts {length.seconds:.1f} s. "
                    "Check the times, their unit and the video."
                )
                row = replace(row, error_message=row.error_message or message)
            elif length.seconds + _END_TOLERANCE_SECONDS < end_seconds < math.inf:
                overrunning_rows.append(row)
        checked_rows.append(row)
    warnings = [
        f"Rows that end after their video, and stop at its end: {len(overrunning_rows):,} "
        f"(the first is {row.source_location})."
        for row in overrunning_rows[:1]
    ]
    return checked_rows, warnings


def _read_video_lengths(rows: Sequence[ImportRow]) -> dict[Path | None, VideoLength]:
    lengths: dict[Path | None, VideoLength] = {}
    for path in dict.fromkeys(row.path for row in rows if row.path and row.clip_range):
        if length := read_video_length(path):
            lengths[path] = length
        if len(lengths) == MAX_PROBED_VIDEOS:
            break
    return lengths


@lru_cache(maxsize=2 * MAX_PROBED_VIDEOS)
def _read_video_length_cached(path: Path, _modified_ns: int) -> VideoLength | None:
    try:
        with open_video(path) as (container, stream):
            seconds = (container.duration or 0) / 1_000_000
            frame_rate = float(stream.average_rate or stream.guessed_rate or 0)
    except UnreadableFileError:
        return None  # the import reports why
    return VideoLength(seconds, frame_rate) if seconds > 0 and frame_rate else None
