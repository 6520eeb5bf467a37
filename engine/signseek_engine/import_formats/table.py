"""The table of text cells that every tabular source is converted to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

MAX_HEADER_SEARCH_LINES = 30  # a title or notes may precede the header
MAX_SAMPLE_CELLS = 200  # of one column, to infer what it contains


@dataclass(frozen=True)
class TableLine:
    """A non-empty line. `line_number` counts from 1, as in an editor or a spreadsheet.

    Attributes:
        displayed_cells: By column index, the text that a workbook shows for a formatted value.
        links: By column index, the target of a workbook's hyperlink.
    """

    line_number: int
    cells: list[str]
    displayed_cells: dict[int, str] = field(default_factory=dict)
    links: dict[int, str] = field(default_factory=dict)

    @property
    def filled_cell_count(self) -> int:
        return sum(map(bool, self.cells))

    def get_cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""


@dataclass(frozen=True)
class RawTable:
    """A table's lines. `header_index` indexes `lines`; `separator` is empty unless it is CSV.

    Attributes:
        line_label: What `TableLine.line_number` counts.
        format_name: The format description of an export that was converted to this table.
        media_directories: Where that export's program stores its clips.
    """

    lines: list[TableLine]
    header_index: int
    separator: str = ""
    sheet_name: str = ""
    sheet_names: list[str] = field(default_factory=list)
    guessed_encoding: str = ""
    warnings: list[str] = field(default_factory=list)
    line_label: str = "Line"
    format_name: str = ""
    media_directories: list[Path] = field(default_factory=list)


def sample_column(lines: Sequence[TableLine], index: int) -> list[str]:
    """Return the column's first non-empty cells."""
    return list(islice(filter(None, (line.get_cell(index) for line in lines)), MAX_SAMPLE_CELLS))
