"""Selection of the one pair of columns that holds a sheet's start and end times."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.cell_parsers import convert_timecode, parse_clip_range
from signseek_engine.import_formats.column_inference import AmbiguousColumnsError
from signseek_engine.import_formats.column_mapping import (
    ColumnMapping,
    ImportField,
    normalise_heading,
)
from signseek_engine.import_formats.row import ClipRange, TimeUnit
from signseek_engine.import_formats.table import MAX_SAMPLE_CELLS, TableLine, sample_column

TIME_FIELDS = (ImportField.START, ImportField.END, ImportField.DURATION)

_PREFIX_PATTERN = "(sign|clip|gloss|video|segment|time|frame|t|)"
_SUFFIX_PATTERN = (
    "((?:time(?:stamp|code)?|at)?(?:in)?"
    "(?:s|secs?|seconds|ms|msec|milliseconds|frames?|ssmsec|(?:h*m+|min)(?:ss|sec)(?:ms)?)?)"
)
_TRANSLATED_START_WORDS = (
    *("anfang", "beginn", "startzeit", "début", "inicio", "início", "inizio", "начало"),
    *("开始", "开始时间", "開始", "開始時間", "시작"),
)
_TRANSLATED_END_WORDS = (
    *("ende", "endzeit", "eind", "einde", "fin", "fim", "fine", "finish", "конец"),
    *("结束", "结束时间", "終了", "終了時間", "종료"),
)
_START_WORDS = (
    *("start", "begin", "onset", "first", "from", "in", "time", "timestamp"),
    *_TRANSLATED_START_WORDS,
)
_END_WORDS = ("end", "stop", "offset", "last", "to", "out", *_TRANSLATED_END_WORDS)
_DURATION_WORDS = ("duration", "length")
# Other columns have these headings too, so they count only if they contain times.
_WEAK_WORDS = {"first", "from", "in", "time", "timestamp", "last", "to", "out", *_DURATION_WORDS}
_VALUE_CHECKED_WORDS = {*_WEAK_WORDS, *_TRANSLATED_START_WORDS, *_TRANSLATED_END_WORDS}
_MAX_DIFFERENCE_SECONDS = 0.1
_NOMINAL_FRAME_RATE = 30  # to compare timecodes before their video is known


@dataclass(frozen=True)
class _TimeColumn:
    index: int
    word: str
    qualifier: tuple[str, str]
    unit: TimeUnit | None


def select_time_columns(
    headings: Sequence[str],
    lines: Sequence[TableLine],
    selected_columns: Mapping[ImportField, int | None],
    *,
    has_shared_video: bool,
) -> ColumnMapping:
    """Return the time columns. `selected_columns` are the user's, with None for an omitted field.

    Raises:
        AmbiguousColumnsError: If two pairs in the same unit disagree.
    """

    def find_columns(field: ImportField, words: Sequence[str]) -> list[_TimeColumn]:
        columns = _find_time_columns(headings, lines, words)
        if field not in selected_columns:
            return [column for column in columns if column.index not in selected_columns.values()]
        if (index := selected_columns[field]) is None:
            return []
        matches = [column for column in columns if column.index == index]
        return matches or [_TimeColumn(index, "", ("", ""), None)]

    starts = find_columns(ImportField.START, _START_WORDS)
    ends = find_columns(ImportField.END, _END_WORDS)
    durations = [] if ends else find_columns(ImportField.DURATION, _DURATION_WORDS)
    if not (starts and (ends or durations)):
        # A lone "time" is a start only in a list of one video's chapters, which has clock times.
        starts = [
            column
            for column in starts
            if column.word not in _WEAK_WORDS
            or (has_shared_video and _has_clock_times(lines, column.index))
        ]
        ends = [column for column in ends if column.word not in _WEAK_WORDS]
        found_columns = {ImportField.START: starts, ImportField.END: ends}
        return {field: columns[0].index for field, columns in found_columns.items() if columns}
    pairs = list(product(starts, ends or durations))
    pairs = [pair for pair in pairs if pair[0].qualifier == pair[1].qualifier] or pairs
    pairs = [pair for pair in pairs if pair[0].unit == pair[1].unit] or pairs
    if len(pairs) > 1 and len(starts) == len(ends):
        pairs = [pair for pair in pairs if starts.index(pair[0]) == ends.index(pair[1])] or pairs
    start, end = max(pairs, key=lambda pair: _rank_pair(lines, *pair))
    for other_start, other_end in pairs if ends else []:
        if other_start != start and _are_pairs_in_conflict(
            lines, (start, end), (other_start, other_end)
        ):
            raise AmbiguousColumnsError(
                f"The times could be “{headings[start.index]}” to “{headings[end.index]}”, or "
                f"“{headings[other_start.index]}” to “{headings[other_end.index]}”. "
                "Choose the start and end columns (--column start=HEADING --column end=HEADING)."
            )
    end_field = ImportField.END if ends else ImportField.DURATION
    return {ImportField.START: start.index, end_field: end.index}


def infer_time_columns(
    lines: Sequence[TableLine], candidate_indices: Sequence[int], file_index: int | None
) -> ColumnMapping:
    """Return the columns whose values divide each video into disjoint ranges, under any heading.

    That is two adjacent columns, one column of ranges, or else one column of clock times.
    """
    lines = lines[:MAX_SAMPLE_CELLS]

    def has_disjoint_ranges(start_index: int, end_index: int | None, *, has_end: bool) -> bool:
        ranges_by_file = defaultdict(set)
        for line in lines:
            if not (start_cell := line.get_cell(start_index)):
                continue
            clip_range = parse_range_seconds(start_cell, line.get_cell(end_index))
            if not clip_range or (clip_range.end < math.inf) != has_end:
                return False
            end = clip_range.end if has_end else clip_range.start
            ranges_by_file[line.get_cell(file_index)].add((clip_range.start, end))
        pairs = [pair for ranges in ranges_by_file.values() for pair in pairwise(sorted(ranges))]
        return bool(pairs) and all(first[1] <= second[0] for first, second in pairs)

    for index in candidate_indices:
        if index + 1 in candidate_indices and has_disjoint_ranges(index, index + 1, has_end=True):
            return {ImportField.START: index, ImportField.END: index + 1}
    for index in candidate_indices:
        if has_disjoint_ranges(index, None, has_end=True) or (
            _has_clock_times(lines, index) and has_disjoint_ranges(index, None, has_end=False)
        ):
            return {ImportField.START: index}
    return {}


def find_stated_unit(
    headings: Sequence[str], lines: Sequence[TableLine], columns: ColumnMapping
) -> TimeUnit | None:
    """Return the unit that the time columns' headings or notation state, if any.

    Raises:
        AmbiguousColumnsError: If the columns state different units.
    """
    headings_by_unit = {
        unit: headings[columns[field]]
        for field in TIME_FIELDS
        if field in columns and (unit := _find_column_unit(headings, lines, columns[field]))
    }
    if len(headings_by_unit) > 1:
        readings = " and ".join(f"“{name}” in {unit}" for unit, name in headings_by_unit.items())
        raise AmbiguousColumnsError(
            f"The times are in two units: {readings}. Choose columns in one unit, or set the "
            "unit of both (--times)."
        )
    return next(iter(headings_by_unit), None)


def _find_time_columns(
    headings: Sequence[str], lines: Sequence[TableLine], words: Sequence[str]
) -> list[_TimeColumn]:
    pattern = re.compile(f"{_PREFIX_PATTERN}({'|'.join(words)}){_SUFFIX_PATTERN}")
    columns = []
    for index, heading in enumerate(headings):
        match = pattern.fullmatch(normalise_heading(heading))
        if not (match and (cells := sample_column(lines, index))):
            continue
        if match[2] not in _VALUE_CHECKED_WORDS or all(
            parse_range_seconds(cell, "") for cell in cells
        ):
            unit = _find_column_unit(headings, lines, index)
            columns.append(_TimeColumn(index, match[2], (match[1], match[3]), unit))
    return sorted(columns, key=lambda column: column.word in _WEAK_WORDS)


def _find_column_unit(
    headings: Sequence[str], lines: Sequence[TableLine], index: int
) -> TimeUnit | None:
    key = normalise_heading(headings[index])
    # ELAN's `ss.msec` and `hh:mm:ss.ms` are seconds with a fraction.
    if _has_clock_times(lines, index) or re.search("ssms(ec)?$", key):
        return TimeUnit.SECONDS
    if "frame" in key:
        return TimeUnit.FRAMES
    if re.search("(ms|msec|milliseconds)$", key):
        return TimeUnit.MILLISECONDS
    return (
        TimeUnit.SECONDS if re.search(r"(?i)(\b|_)(s|secs?|seconds)\W*$", headings[index]) else None
    )


def _has_clock_times(lines: Sequence[TableLine], index: int) -> bool:
    return any(re.match(r"\d+[:;]\d\d", cell) for cell in sample_column(lines, index))


def _rank_pair(
    lines: Sequence[TableLine], start: _TimeColumn, end: _TimeColumn
) -> tuple[bool, bool, bool]:
    """Prefer a pair whose unit is known: bare integers may be seconds, milliseconds or frames."""
    cells = [*sample_column(lines, start.index), *sample_column(lines, end.index)]
    has_fractions = any(re.search(r"[.,]\d*[1-9]", cell) for cell in cells)
    return (
        start.word not in _WEAK_WORDS or start.unit is not None,
        start.unit is not None or has_fractions,
        start.unit is not None or "time" in "".join(start.qualifier),
    )


def _are_pairs_in_conflict(
    lines: Sequence[TableLine],
    first_pair: tuple[_TimeColumn, _TimeColumn],
    second_pair: tuple[_TimeColumn, _TimeColumn],
) -> bool:
    if first_pair[0].unit != second_pair[0].unit or (
        _rank_pair(lines, *first_pair)[:2] != _rank_pair(lines, *second_pair)[:2]
    ):
        return False
    for line in lines[:MAX_SAMPLE_CELLS]:
        first, second = (
            parse_range_seconds(line.get_cell(start.index), line.get_cell(end.index))
            for start, end in (first_pair, second_pair)
        )
        if (
            first
            and second
            and (
                abs(first.start - second.start) > _MAX_DIFFERENCE_SECONDS
                or abs(first.end - second.end) > _MAX_DIFFERENCE_SECONDS
            )
        ):
            return True
    return False


def parse_range_seconds(start_cell: str, end_cell: str) -> ClipRange | None:
    try:
        start, end = (
            convert_timecode(cell, _NOMINAL_FRAME_RATE) for cell in (start_cell, end_cell)
        )
        return parse_clip_range(start, end, TimeUnit.SECONDS)
    except UnreadableFileError:
        return None
