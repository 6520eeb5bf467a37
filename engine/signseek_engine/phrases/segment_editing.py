"""Editing of a segment's boundaries."""

from collections.abc import Sequence

from signseek_engine.features.poses import FEATURE_FPS

TimeRange = tuple[float, float]  # in seconds

MIN_SEGMENT_SECONDS = 2 / FEATURE_FPS  # from a segment's first frame to its last


def move_segment_boundary(
    segment_ranges: Sequence[TimeRange],
    segment_index: int,
    time_seconds: float,
    clip_range: TimeRange,
    *,
    is_start: bool,
) -> TimeRange:
    """Return the segment's time range with its start or end moved to `time_seconds`.

    The boundary is clamped to the adjacent segment: annotations on an ELAN tier must not overlap.
    """
    start, end = segment_ranges[segment_index]
    if is_start:
        min_start = segment_ranges[segment_index - 1][1] if segment_index else clip_range[0]
        return max(min(time_seconds, end - MIN_SEGMENT_SECONDS), min_start), end
    max_end = (
        segment_ranges[segment_index + 1][0]
        if segment_index + 1 < len(segment_ranges)
        else clip_range[1]
    )
    return start, min(max(time_seconds, start + MIN_SEGMENT_SECONDS), max_end)
