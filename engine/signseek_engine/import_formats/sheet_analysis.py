"""Analysis of a table before its rows are parsed: its format, columns, time unit and video."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from signseek_engine.import_formats.asl_lex_reader import ASL_CITIZEN_FORMAT, ASL_LEX_FORMAT
from signseek_engine.import_formats.asllvd_reader import (
    ASLLVD_SIGN_BANK_FORMAT,
    ASLLVD_TOKENS_FORMAT,
)
from signseek_engine.import_formats.clip_locator import ClipLocator
from signseek_engine.import_formats.column_inference import AmbiguousColumnsError, ColumnInference
from signseek_engine.import_formats.column_mapping import (
    ColumnMapping,
    ImportField,
    find_column_index,
    format_name_list,
    guess_column_mapping,
)
from signseek_engine.import_formats.corpus_format import CorpusFormat, resolve_duplicate_headings
from signseek_engine.import_formats.directory_reader import has_clip_suffix
from signseek_engine.import_formats.options import ImportOptions, SheetLayout
from signseek_engine.import_formats.row import TimeUnit
from signseek_engine.import_formats.signbank_reader import SIGNBANK_FORMAT
from signseek_engine.import_formats.table import RawTable, TableLine, sample_column
from signseek_engine.import_formats.time_columns import (
    TIME_FIELDS,
    find_stated_unit,
    infer_time_columns,
    parse_range_seconds,
    select_time_columns,
)
from signseek_engine.import_formats.web_corpus_reader import (
    MS_ASL_FORMAT,
    WLASL_FORMAT,
    WLASL_JSON_FORMAT,
)
from signseek_engine.metadata.glosses import normalise_text

_CORPUS_FORMATS = [
    ASL_LEX_FORMAT,
    ASL_CITIZEN_FORMAT,
    ASLLVD_TOKENS_FORMAT,
    ASLLVD_SIGN_BANK_FORMAT,
    SIGNBANK_FORMAT,
    WLASL_FORMAT,
    WLASL_JSON_FORMAT,
    MS_ASL_FORMAT,
]
_GENERIC_SHEET_FORMAT = CorpusFormat("a sheet", {}, [], lambda row, *_: row)
_MEDIA_DIRECTORY_NAMES = ("media", "collection.media")
_TIME_CELL_PATTERN = re.compile(r"\d+([:.,]\d+)+")


@dataclass(frozen=True)
class SheetAnalysis:
    """How to parse `lines`, which are the table's lines below `header`.

    Attributes:
        common_video: The video of every line, if the user selected it or the table names none.
        question: What the user must decide before any row can be parsed.
    """

    header: list[str]
    lines: list[TableLine]
    corpus_format: CorpusFormat
    layout: SheetLayout
    clip_locator: ClipLocator
    common_video: Path | None
    is_unit_stated: bool
    question: str


def detect_corpus_format(header: Sequence[str]) -> tuple[CorpusFormat, ColumnMapping]:
    for corpus_format in _CORPUS_FORMATS:
        if columns := corpus_format.match_columns(header):
            return corpus_format, columns
    return _GENERIC_SHEET_FORMAT, guess_column_mapping(header)


def analyse_sheet(path: Path, table: RawTable, options: ImportOptions) -> SheetAnalysis:
    has_header = options.has_header and not _starts_with_data(table, options)
    header, lines = _split_header(table, has_header=has_header)
    headings = [
        normalise_text(cell) or f"Column {number}" for number, cell in enumerate(header, start=1)
    ]
    selected_columns = {
        field: find_column_index(name, headings) if name else None
        for field, name in options.columns.items()
    }
    corpus_format, columns = detect_corpus_format(header)
    directory_names = (*corpus_format.directory_names, *_MEDIA_DIRECTORY_NAMES)
    clip_locator = ClipLocator(
        path, options.videos, [*map(Path, directory_names), *table.media_directories]
    )
    has_fixed_columns = bool(corpus_format.headings_by_field)
    reserved_indices = [index for index in selected_columns.values() if index is not None]
    inference = None
    if has_fixed_columns:
        header = resolve_duplicate_headings(header, lines)
        columns = corpus_format.match_columns(header)
    elif options.has_header:
        inference = ColumnInference(header, lines, reserved_indices, clip_locator)
        columns = inference.guess_columns() if has_header else inference.guess_headerless_columns()
    columns = {
        field: index
        for field, index in columns.items()
        if field not in selected_columns and index not in reserved_indices
    } | {field: index for field, index in selected_columns.items() if index is not None}
    unit = options.unit or corpus_format.time_unit
    common_video = None
    question = ""
    try:
        if inference and ImportField.GLOSS not in selected_columns:
            inference.correct_gloss_column(columns)
        if not has_fixed_columns:
            common_video = _map_time_columns(header, lines, columns, selected_columns, clip_locator)
            lines = _fill_down_video(lines, columns)
        unit = unit or find_stated_unit(header, lines, columns)
    except AmbiguousColumnsError as error:
        question = str(error)
    if ImportField.GLOSS not in columns and not question:
        question = (
            f"It has no header with a column “gloss”, only: {format_name_list(headings)}. "
            "Add one, or choose the column that holds the glosses."
        )
    layout = SheetLayout(
        headings,
        {field: columns[field] for field in ImportField if field in columns},
        unit or TimeUnit.SECONDS,
        table.sheet_names,
        table.sheet_name,
    )
    return SheetAnalysis(
        header, lines, corpus_format, layout, clip_locator, common_video, bool(unit), question
    )


def _starts_with_data(table: RawTable, options: ImportOptions) -> bool:
    """Return whether the table has no header: its first line has a clip's name or a time."""
    cells = table.lines[0].cells
    is_data = any(has_clip_suffix(cell) or _TIME_CELL_PATTERN.fullmatch(cell) for cell in cells)
    return (
        is_data
        and table.header_index == 0
        and table.lines[0].filled_cell_count > 1
        and all(name.isdecimal() for name in options.columns.values() if name)
        and len(guess_column_mapping(cells)) < 2
        and "gloss" not in map(str.lower, cells)
    )


def _fill_down_video(lines: list[TableLine], columns: ColumnMapping) -> list[TableLine]:
    """Give a line without a file the file of the line above, if it starts later than that line."""
    file_index = columns.get(ImportField.FILE)
    start_index = columns.get(ImportField.START)
    if file_index is None or start_index is None:
        return lines
    filled_lines = lines[:1]
    for line in lines[1:]:
        previous_line = filled_lines[-1]
        if not line.get_cell(file_index) and previous_line.get_cell(file_index):
            previous, current = (
                parse_range_seconds(each.get_cell(start_index), "")
                for each in (previous_line, line)
            )
            if previous and current and previous.start < current.start:
                cells = line.cells + [""] * (file_index + 1 - len(line.cells))
                cells[file_index] = previous_line.cells[file_index]
                line = replace(line, cells=cells)
        filled_lines.append(line)
    return filled_lines


def _split_header(table: RawTable, *, has_header: bool) -> tuple[list[str], list[TableLine]]:
    if not has_header:
        if table.lines[0].line_number == 0:  # the header of a converted table is not in its file
            return table.lines[0].cells, table.lines[1:]
        return [""] * max(len(line.cells) for line in table.lines), table.lines
    header = table.lines[table.header_index].cells
    # Concatenated files repeat the header.
    return header, [line for line in table.lines[table.header_index + 1 :] if line.cells != header]


def _map_time_columns(
    header: Sequence[str],
    lines: Sequence[TableLine],
    columns: ColumnMapping,
    selected_columns: dict[ImportField, int | None],
    clip_locator: ClipLocator,
) -> Path | None:
    """Put one pair of time columns into `columns`, and return the lines' common video, if any."""
    file_cells = [cell for line in lines if (cell := line.get_cell(columns.get(ImportField.FILE)))]
    file_count = len(set(file_cells))
    has_known_time_heading = any(field in columns for field in TIME_FIELDS)
    common_video = clip_locator.selected_video if file_count < 2 else None
    if not file_cells:
        common_video = clip_locator.find_companion_video()
    if not (file_cells or common_video or has_known_time_heading):
        return None
    for field in TIME_FIELDS:
        columns.pop(field, None)
    has_shared_video = not file_cells or 2 * file_count <= len(file_cells)
    columns |= select_time_columns(
        header, lines, selected_columns, has_shared_video=has_shared_video
    )
    if has_shared_video and not (columns.keys() | selected_columns.keys()) & set(TIME_FIELDS):
        unmapped_indices = [index for index in range(len(header)) if index not in columns.values()]
        if not file_cells:  # integers in a plain word list are more likely chapters or pages
            unmapped_indices = [
                index
                for index in unmapped_indices
                if any(map(_TIME_CELL_PATTERN.match, sample_column(lines, index)))
            ]
        columns |= infer_time_columns(lines, unmapped_indices, columns.get(ImportField.FILE))
    return common_video if any(field in columns for field in TIME_FIELDS) else None
