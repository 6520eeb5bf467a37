"""Parsing of a sheet, an Anki export or a JSON list into a table, with header detection."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.anki_table import (
    has_sound_tag,
    is_anki_export,
    parse_anki_table,
)
from signseek_engine.import_formats.chapter_table import parse_chapter_table
from signseek_engine.import_formats.column_mapping import format_name_list
from signseek_engine.import_formats.csv_records import iter_csv_records
from signseek_engine.import_formats.json_table import parse_json_table
from signseek_engine.import_formats.table import MAX_HEADER_SEARCH_LINES, RawTable, TableLine
from signseek_engine.import_formats.text_file import NOT_A_SHEET_MESSAGE, decode_text
from signseek_engine.import_formats.workbook import apply_merged_ranges, read_worksheets
from signseek_engine.util.filesystem import read_limited_bytes

JSON_SUFFIXES = (".json", ".jsonl")
MAX_SHEET_MEGABYTES = 50  # half a million rows

_SEPARATORS = ",;\t|"
_MARKDOWN_FENCE = "```"  # around a table that was copied from Markdown
_ZIP_SIGNATURE = b"PK\x03\x04"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"

# Returns the number of recognised headings in a line, if one of them is the gloss heading.
HeaderScorer = Callable[[Sequence[str]], int]


def read_table(
    path: Path, score_header: HeaderScorer, sheet_name: str = "", encoding: str = ""
) -> RawTable:
    data = read_limited_bytes(path, MAX_SHEET_MEGABYTES)
    if data.startswith((_ZIP_SIGNATURE, _OLE_SIGNATURE)):
        table = _parse_workbook(data, score_header, sheet_name)
    else:
        decoded = decode_text(data, encoding)
        if (suffix := path.suffix.lower()) in JSON_SUFFIXES:
            table = parse_json_table(decoded.text, is_json_lines=suffix == ".jsonl")
        elif is_anki_export(decoded.text):
            table = parse_anki_table(decoded.text)
        else:
            table = parse_chapter_table(decoded.text) or _parse_delimited_text(
                decoded.text, score_header
            )
            if has_sound_tag(table.lines) and not score_header(
                table.lines[table.header_index].cells
            ):
                table = parse_anki_table(decoded.text)
        table = replace(table, guessed_encoding=decoded.guessed_encoding)
    if not table.lines:
        raise UnreadableFileError("The sheet is empty. Add a line for each sign.")
    return table


def _find_header(
    lines: list[TableLine], score_header: HeaderScorer
) -> tuple[tuple[int, bool], int]:
    """Return the score of the most likely header, and its index in `lines`.

    The score is the number of recognised headings, and whether the line has several cells. One
    recognised heading is weak evidence: `word` and `sign` are also glosses, and a title may be
    `Sign`.
    """
    best_score = (0, False)
    header_index = 0
    max_cell_count = 0
    for index, line in enumerate(lines[:MAX_HEADER_SEARCH_LINES]):
        heading_count = score_header(line.cells)
        next_lines = lines[index + 1 : index + 3]
        is_unambiguous = heading_count > 1 or "gloss" in map(str.lower, line.cells)
        is_title = (
            line.filled_cell_count == 1
            and next_lines
            and all(next_line.filled_cell_count > 1 for next_line in next_lines)
        )
        if is_title or (
            line.filled_cell_count <= max_cell_count and (best_score[0] or not is_unambiguous)
        ):
            heading_count = 0
        if (score := (heading_count, line.filled_cell_count > 1)) > best_score:
            best_score = score
            header_index = index
        max_cell_count = max(max_cell_count, line.filled_cell_count)
        if heading_count > 1:
            break
    return best_score, header_index


def _parse_delimited_text(text: str, score_header: HeaderScorer) -> RawTable:
    def score_separator(separator: str) -> tuple[int, bool, int]:
        first_lines: list[TableLine] = []
        with suppress(UnreadableFileError):
            first_lines += islice(_iter_csv_lines(text, separator, []), MAX_HEADER_SEARCH_LINES)
        (heading_count, has_several_cells), header_index = _find_header(first_lines, score_header)
        consistent_line_count = sum(
            len(line.cells) == len(first_lines[header_index].cells) for line in first_lines
        )
        return heading_count, has_several_cells, consistent_line_count

    separator = max(_SEPARATORS, key=score_separator)
    suspect_line_numbers: list[int] = []
    lines = list(_iter_csv_lines(text, separator, suspect_line_numbers))
    warnings = [
        f"A quoted cell on line {line_number} continues on the next lines, and is read as one "
        "cell. If those lines are signs, close its double quote."
        for line_number in suspect_line_numbers[:3]
    ]
    return RawTable(lines, _find_header(lines, score_header)[1], separator, warnings=warnings)


def _iter_csv_lines(
    text: str, separator: str, suspect_line_numbers: list[int]
) -> Iterator[TableLine]:
    """Yield the lines, and append those that may contain rows to `suspect_line_numbers`."""
    for record in iter_csv_records(text, separator):
        cells = [cell.strip() for cell in record.cells]
        if record.may_contain_rows:
            suspect_line_numbers.append(record.line_number)
        if any(cells) and not cells[0].startswith(_MARKDOWN_FENCE):
            yield TableLine(record.line_number, cells)


def _parse_workbook(data: bytes, score_header: HeaderScorer, sheet_name: str) -> RawTable:
    try:
        sheets = read_worksheets(data)
    except UnreadableFileError:
        raise
    except Exception as error:  # openpyxl propagates any error from its zip and XML readers
        raise UnreadableFileError(NOT_A_SHEET_MESSAGE) from error
    if sheet_name and sheet_name not in sheets:
        raise UnreadableFileError(f"It has no sheet “{sheet_name}”, only: {', '.join(sheets)}.")
    if not sheets:
        return RawTable([], 0)
    sheet_name = sheet_name or max(
        sheets, key=lambda name: _find_header(sheets[name].lines, score_header)[0]
    )
    sheet = sheets[sheet_name]
    header_index = _find_header(sheet.lines, score_header)[1]
    titles = {
        line.line_number: "".join(line.cells) for line in apply_merged_ranges(sheet, header_index)
    }
    warning = f"Merged title rows are not read: {format_name_list(list(titles.values()))}."
    return RawTable(
        [line for line in sheet.lines if line.line_number not in titles],
        header_index,
        sheet_name=sheet_name,
        sheet_names=list(sheets),
        warnings=[warning] if titles else [],
        line_label="Row",
    )
