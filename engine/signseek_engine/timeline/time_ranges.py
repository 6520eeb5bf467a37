"""Arithmetic on ranges of time, each a start and an end in seconds."""

from collections.abc import Iterable

from signseek_engine.phrases.segment_editing import TimeRange


def subtract_ranges(time_range: TimeRange, covered_ranges: Iterable[TimeRange]) -> list[TimeRange]:
    """Return the non-empty parts of `time_range` outside every covered range, in time order."""
    start, end = time_range
    gaps = []
    for covered_start, covered_end in sorted(covered_ranges):
        gaps.append((start, min(covered_start, end)))
        start = max(start, covered_end)
    return [
        (gap_start, gap_end) for gap_start, gap_end in [*gaps, (start, end)] if gap_start < gap_end
    ]


def format_time(time_seconds: float, decimal_count: int = 1) -> str:
    """Return a position such as 1:05.2, with hours if there are any."""
    minutes, seconds = divmod(round(max(time_seconds, 0), decimal_count), 60)
    hours, minutes = divmod(int(minutes), 60)
    seconds_text = f"{seconds:0{3 + decimal_count if decimal_count else 2}.{decimal_count}f}"
    return f"{hours}:{minutes:02}:{seconds_text}" if hours else f"{minutes}:{seconds_text}"
