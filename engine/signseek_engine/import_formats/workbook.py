"""Reading of the cells of an XLSX workbook, with their displayed text, merges and hyperlinks."""

import datetime
import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.cell_format import format_displayed_text
from signseek_engine.import_formats.table import TableLine

MAX_UNPACKED_WORKBOOK_MEGABYTES = 300  # of a workbook's XML

# The first column, first row, last column and last row, counted from 1.
CellRange = tuple[int, int, int, int]

_MERGE_PATTERN = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HYPERLINK_PATTERN = re.compile(rb'<(?:\w+:)?hyperlink (?=[^>]*?\bref="(\w+))[^>]*?:id="([^"]+)"')
_HYPERLINK_FORMULA_PATTERN = re.compile(
    rb'<c r="(\w+)"[^>]*><f[^>]*>HYPERLINK\((?:"|&quot;)([^"<]+?)(?:"|&quot;)[,)]'
)
_HOUR_MINUTE_PATTERN = re.compile(r"\d+:\d\d")


@dataclass(frozen=True)
class Worksheet:
    lines: list[TableLine]
    merged_ranges: list[CellRange]


def read_worksheets(data: bytes) -> dict[str, Worksheet]:
    """Return the non-empty worksheets by name."""
    from openpyxl import load_workbook  # slow to import

    # openpyxl warns of styles and extensions that it would not write back.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked_bytes = sum(member.file_size for member in archive.infolist())
        if unpacked_bytes > MAX_UNPACKED_WORKBOOK_MEGABYTES * 2**20:
            raise UnreadableFileError(
                f"The workbook unpacks to more than {MAX_UNPACKED_WORKBOOK_MEGABYTES} MB. Split it."
            )
        with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as workbook:
            sheets = {sheet.title: _read_worksheet(sheet, archive) for sheet in workbook.worksheets}
    return {name: sheet for name, sheet in sheets.items() if sheet.lines}


def apply_merged_ranges(sheet: Worksheet, header_index: int) -> list[TableLine]:
    """Copy each merged cell below the header down its rows, and return the section titles.

    A section title is a cell that is merged across all of the table's columns.
    """
    lines = sheet.lines[header_index + 1 :]
    line_numbers = [line.line_number for line in lines]
    column_count = sheet.lines[header_index].filled_cell_count
    title_lines = []
    for first_column, first_row, last_column, last_row in sheet.merged_ranges:
        merged_lines = lines[
            bisect_left(line_numbers, first_row) : bisect_right(line_numbers, last_row)
        ]
        if not merged_lines or (first_line := merged_lines[0]).line_number != first_row:
            continue
        is_full_width = last_column - first_column + 1 >= column_count > 1
        if is_full_width and first_line.filled_cell_count == 1:
            title_lines.append(first_line)
        index = first_column - 1
        for line in merged_lines[1:]:
            line.cells.extend([""] * (first_column - len(line.cells)))
            line.cells[index] = first_line.get_cell(index)
            if index in first_line.displayed_cells:
                line.displayed_cells[index] = first_line.displayed_cells[index]
            if index in first_line.links:
                line.links[index] = first_line.links[index]
    return title_lines


def _read_worksheet(sheet: Any, archive: zipfile.ZipFile) -> Worksheet:
    from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

    sheet.reset_dimensions()  # some programs store incorrect dimensions
    lines = (_build_line(number, row) for number, row in enumerate(sheet.iter_rows(), start=1))
    lines_by_number = {line.line_number: line for line in lines if line.filled_cell_count}
    # openpyxl's read-only mode, which bounds memory use, reports no merges or hyperlinks.
    xml = archive.read(sheet._worksheet_path)
    for coordinate, url in _read_hyperlinks(xml, sheet._worksheet_path, archive).items():
        row_number, column_number = coordinate_to_tuple(coordinate)
        if line := lines_by_number.get(row_number):
            line.links[column_number - 1] = url
    merged_ranges = [range_boundaries(name.decode()) for name in _MERGE_PATTERN.findall(xml)]
    return Worksheet(list(lines_by_number.values()), merged_ranges)


def _read_hyperlinks(xml: bytes, sheet_path: str, archive: zipfile.ZipFile) -> dict[str, str]:
    """Return link targets by cell coordinate."""
    from html import unescape

    from openpyxl.packaging.relationship import get_dependents, get_rels_path

    links = {
        coordinate.decode(): unescape(url.decode())
        for coordinate, url in _HYPERLINK_FORMULA_PATTERN.findall(xml)
    }
    if references := _HYPERLINK_PATTERN.findall(xml):
        relationships = get_dependents(archive, get_rels_path(sheet_path))
        targets = {relationship.Id: relationship.Target for relationship in relationships}
        links |= {name.decode(): targets.get(key.decode(), "") for name, key in references}
    return links


def _build_line(line_number: int, cells: Iterable[Any]) -> TableLine:
    line = TableLine(line_number, [])
    for index, cell in enumerate(cells):
        line.cells.append(_format_cell_value(value := cell.value))
        if value is None or isinstance(value, str | bool) or cell.number_format == "General":
            continue
        if text := format_displayed_text(value, cell.number_format):
            line.displayed_cells[index] = text
            # A spreadsheet stores a typed "1:05" as hours and minutes, not minutes and seconds.
            if isinstance(value, datetime.time) and _HOUR_MINUTE_PATTERN.fullmatch(text):
                line.cells[index] = line.cells[index] if "s" in cell.number_format else text
    return line


def _format_cell_value(value: object) -> str:
    """Convert `value` to text. A workbook stores the gloss FALSE as a boolean, 7 as a number."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value).strip()
