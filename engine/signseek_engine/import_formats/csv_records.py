"""Splitting of delimited text into records, including hand-typed text with stray quotes."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from signseek_engine.errors import UnreadableFileError


@dataclass(frozen=True)
class CsvRecord:
    """`may_contain_rows` is true if a quoted cell spans lines that also parse as whole rows."""

    line_number: int
    cells: list[str]
    may_contain_rows: bool = False


def iter_csv_records(text: str, separator: str) -> Iterator[CsvRecord]:
    """Yield each record. A quote that does not enclose a whole cell is part of the cell's text."""
    lines = io.StringIO(text, None).readlines()
    index = 0
    while index < len(lines):
        start_index = index
        remaining_lines = map(lines.__getitem__, range(start_index, len(lines)))
        reader = csv.reader(
            remaining_lines, delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            for cells in reader:
                record_lines = lines[index : start_index + reader.line_num]
                may_contain_rows = len(record_lines) > 1 and all(
                    line.count(separator) == len(cells) - 1 for line in record_lines
                )
                if len(record_lines) > 1 and _has_stray_quote(cells, separator, may_contain_rows):
                    break
                yield CsvRecord(index + 1, cells, may_contain_rows)
                index += len(record_lines)
            else:
                return
        except csv.Error as error:
            if separator != "\t" and lines[index].count('"') % 2:
                raise UnreadableFileError(
                    f"Line {index + 1} cannot be read ({error}). Check its double quotes."
                ) from error
        yield CsvRecord(index + 1, _split_line(lines[index], separator))
        index += 1


def _has_stray_quote(cells: list[str], separator: str, may_contain_rows: bool) -> bool:
    """Return whether a multi-line cell was opened by a quote that its author never closed."""
    if separator == "\t":
        return any(re.search(r"\n[^\t\n]+\t", cell) for cell in cells)
    # The quote that closes it is an inch mark.
    return may_contain_rows and any("\n" in cell and cell[-1].isdecimal() for cell in cells)


def _split_line(line: str, separator: str) -> list[str]:
    escaped = re.escape(separator)
    cell_pattern = rf'(?: *"((?:[^"]|"")*+)" *|([^{escaped}]*)){escaped}'
    return [
        quoted.replace('""', '"') or literal
        for quoted, literal in re.findall(cell_pattern, line.rstrip("\n") + separator)
    ]
