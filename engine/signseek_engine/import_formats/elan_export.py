"""Conversion of ELAN's tab-delimited export to a table with one line per gloss.

With "separate column for each tier" the export has a header. Otherwise it has none, and each line
is a tier, an optional participant, the times in one or more notations, and the annotation.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.cell_parsers import convert_timecode, parse_clip_range
from signseek_engine.import_formats.directory_reader import has_clip_suffix
from signseek_engine.import_formats.elan_reader import select_tiers
from signseek_engine.import_formats.options import ElanTier
from signseek_engine.import_formats.row import TimeUnit
from signseek_engine.import_formats.table import RawTable, TableLine

_TIME_HEADING_PATTERN = re.compile(r"(Begin Time|End Time|Duration) - (.+)", re.IGNORECASE)
_TIME_PATTERN = re.compile(r"\d+(:\d\d)*([.,]\d+)?")
_FRAME_RATES_BY_NOTATION = {"pal": 25, "pal-50fps": 50, "ntsc": 29.97}
_MEDIA_LINE_PATTERN = re.compile(r"#(.+?) -- offset: (\d*)")
_FILE_HEADINGS = ("file", "filename", "file path")

# By tier name: lines of annotation, file, start and end, and then the table's other columns.
_LinesByTier = dict[str, list[TableLine]]


def convert_elan_export(
    table: RawTable, requested_tiers: tuple[str, ...] | None
) -> tuple[RawTable, list[ElanTier]] | None:
    """Return the selected tiers' annotations and all tiers, or None if it is no ELAN export."""
    media_matches = [_MEDIA_LINE_PATTERN.match(line.cells[0]) for line in table.lines]
    video_matches = [match for match in media_matches if match and has_clip_suffix(match[1])]
    video_names = [match[1] for match in video_matches]
    lines = [line for line, match in zip(table.lines, media_matches, strict=True) if not match]
    result = lines and (
        _parse_tier_columns(lines)
        or _parse_tier_columns(table.lines[table.header_index :])
        or _parse_annotation_lines(lines)
    )
    if not result:
        return None
    headings, lines_by_tier = result
    if not lines_by_tier:
        raise UnreadableFileError("The ELAN export has no annotations. Export its gloss tiers.")
    selected_tiers = select_tiers(dict.fromkeys(lines_by_tier), requested_tiers)
    tiers = [
        ElanTier(name, len(tier_lines), tier_lines[0].cells[0], name in selected_tiers)
        for name, tier_lines in lines_by_tier.items()
    ]
    gloss_lines = [line for name in selected_tiers for line in lines_by_tier[name]]
    for line in gloss_lines:
        # The file column of a multi-file export names the annotation file, not its video.
        line.cells[1] = line.cells[1].removesuffix(".eaf") or "".join(video_names[:1])
    offset_ms = int(video_matches[0][2] or 0) if video_matches else 0
    offset_warnings = _apply_media_offset(gloss_lines, headings, offset_ms) if offset_ms else []
    header = TableLine(0, ["" if name in selected_tiers else name for name in headings])
    header.cells[0] = "gloss"
    converted_table = replace(
        table,
        lines=[header, *gloss_lines],
        header_index=0,
        separator="",
        warnings=[*table.warnings, *offset_warnings],
        format_name="an ELAN export",
    )
    return converted_table, tiers


def _apply_media_offset(lines: list[TableLine], headings: list[str], offset_ms: int) -> list[str]:
    """Add the video's offset to the times if they evidently lack it, and return warnings.

    The export does not record whether ELAN added it. If it did, no time is below the offset.
    """
    is_milliseconds = headings[2].endswith("(ms)")
    unit = TimeUnit.MILLISECONDS if is_milliseconds else TimeUnit.SECONDS
    offset = offset_ms if is_milliseconds else offset_ms / 1000
    time_indices = (2,) if headings[3].startswith("duration") else (2, 3)
    times = [
        (line, index, clip_range.start)
        for line in lines
        for index in time_indices
        if (clip_range := parse_clip_range(line.cells[index], "", unit))
    ]
    if all(time >= offset for _, _, time in times):
        return [
            f"The video has an offset of {offset_ms / 1000:g} s, which the times are assumed to "
            "include. If the clips start early, import the .eaf file instead."
        ]
    for line, index, time in times:
        line.cells[index] = f"{time + offset:.4f}"
    return []


def _parse_tier_columns(lines: Sequence[TableLine]) -> tuple[list[str], _LinesByTier] | None:
    header = lines[0].cells
    time_indices = {
        (match[1].lower(), match[2].lower()): index
        for index, match in enumerate(map(_TIME_HEADING_PATTERN.fullmatch, header))
        if match
    }
    notations = [notation for name, notation in time_indices if name == "begin time"]
    if not notations:
        return None
    notation = notations[0]
    end_name = "end time" if ("end time", notation) in time_indices else "duration"
    unit = "ms" if notation == "msec" else "s"
    file_indices = [index for index, name in enumerate(header) if name.lower() in _FILE_HEADINGS]
    tier_indices = [
        index
        for index in range(len(header))
        if index not in (*time_indices.values(), *file_indices)
    ]
    lines_by_tier = defaultdict(list)
    for line in lines[1:]:
        if line.cells == header:
            continue
        cells = [
            line.get_cell(next(iter(file_indices), None)),
            *(
                _convert_time(line.get_cell(time_indices.get((name, notation))), notation)
                for name in ("begin time", end_name)
            ),
            *map(line.get_cell, tier_indices),
        ]
        for index in filter(line.get_cell, tier_indices):
            tier_line = TableLine(line.line_number, [line.cells[index], *cells])
            lines_by_tier[header[index]].append(tier_line)
    headings = ["", "file", f"begin time ({unit})", f"{end_name} ({unit})"]
    return [*headings, *(header[index] for index in tier_indices)], lines_by_tier


def _parse_annotation_lines(lines: Sequence[TableLine]) -> tuple[list[str], _LinesByTier] | None:
    annotations = list(map(_parse_annotation_line, lines))
    first_index = next((index for index, cells in enumerate(annotations) if cells), len(lines))
    valid_count = sum(map(bool, annotations))
    # A title may precede the annotations. A header, which is as wide as they are, may not.
    has_header = any(line.filled_cell_count > 2 for line in lines[:first_index])
    if has_header or 2 * valid_count <= len(lines) - first_index:
        return None
    lines_by_tier = defaultdict(list)
    is_milliseconds = True
    for line, cells in zip(lines[first_index:], annotations[first_index:], strict=True):
        if not cells:
            raise UnreadableFileError(
                f"Line {line.line_number} is not a tier, times and an annotation, as the other "
                "lines of this ELAN export are. Correct it or remove it."
            )
        is_milliseconds &= cells[2].isdecimal()
        if cells[0]:
            lines_by_tier[line.cells[0]].append(TableLine(line.line_number, cells))
    unit = "ms" if is_milliseconds else "s"
    return ["", "file", f"begin time ({unit})", f"end time ({unit})", "signer"], lines_by_tier


def _parse_annotation_line(line: TableLine) -> list[str] | None:
    """Return the annotation, file, start, end and participant, or None for another kind of line."""
    cells = line.cells
    if len(cells) < 4 or _TIME_PATTERN.fullmatch(cells[0]) or any(map(has_clip_suffix, cells)):
        return None
    has_participant = not _TIME_PATTERN.fullmatch(cells[1])
    cells = cells[1 + has_participant :]
    file_names = [cell for cell in cells if cell.endswith(".eaf")]
    while cells and (not cells[-1] or cells[-1] in file_names):
        cells = cells[:-1]
    *times, value = cells or [""]
    if _TIME_PATTERN.fullmatch(value) and not value.isdecimal():
        times, value = cells, ""  # the annotation is empty
    # Each time is repeated in every exported notation, so the end is the next in the first's.
    notations = [(time.count(":"), time.isdecimal()) for time in times]
    if not (times and notations[0] in notations[1:] and all(map(_TIME_PATTERN.fullmatch, times))):
        return None
    end = times[notations.index(notations[0], 1)]
    return [value, "".join(file_names[:1]), times[0], end, line.cells[1] if has_participant else ""]


def _convert_time(cell: str, notation: str) -> str:
    """Convert a timecode to seconds. ELAN's NTSC is drop-frame, but has no `;` to mark that."""
    frame_rate = _FRAME_RATES_BY_NOTATION.get(notation)
    return convert_timecode(cell, frame_rate, is_drop_frame=True) if frame_rate else cell
