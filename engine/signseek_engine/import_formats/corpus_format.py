"""The definition of a corpus's published spreadsheet, which is detected by its headings."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from signseek_engine.import_formats.clip_locator import ClipLocator
from signseek_engine.import_formats.column_mapping import (
    ColumnMapping,
    ImportField,
    guess_column_mapping,
    normalise_heading,
)
from signseek_engine.import_formats.row import ImportRow, TimeUnit
from signseek_engine.import_formats.table import TableLine

# Returns the current line's cell for a heading, or an empty string.
CellGetter = Callable[[str], str]


@dataclass(frozen=True)
class CorpusFormat:
    """A spreadsheet format with fixed headings.

    Attributes:
        name: The format description shown in the import preview.
        headings_by_field: The heading of each column that maps directly to a field.
        required_headings: Further headings, which `complete_row` and `is_divider` read.
        complete_row: Adds to a row the values that no mapped column supplies.
        time_unit: The unit of start and end, or None to guess it from the heading.
        is_divider: Returns true for a separator line, which produces no row.
        fallback_file_heading: A column that names the clip if the file column's is not found.
        directory_names: Further directories beside the source that may contain its clips.
    """

    name: str
    headings_by_field: Mapping[ImportField, str]
    required_headings: Sequence[str]
    complete_row: Callable[[ImportRow, CellGetter, ClipLocator], ImportRow]
    time_unit: TimeUnit | None = None
    is_divider: Callable[[CellGetter], bool] = lambda _: False
    fallback_file_heading: str = ""
    directory_names: Sequence[str] = ()

    def match_columns(self, headings: Sequence[str]) -> ColumnMapping:
        """Return the column mapping, which is empty if `headings` do not match this format.

        Without `headings_by_field`, the columns are guessed as in any other sheet.
        """
        column_indices = map_headings_to_indices(headings)
        if not all(
            normalise_heading(name) in column_indices
            for name in (*self.headings_by_field.values(), *self.required_headings)
        ):
            return {}
        return {
            field: column_indices[normalise_heading(name)]
            for field, name in self.headings_by_field.items()
        } or guess_column_mapping(headings)


def map_headings_to_indices(headings: Sequence[str]) -> dict[str, int]:
    return {normalise_heading(heading): index for index, heading in enumerate(headings)}


def resolve_duplicate_headings(headings: Sequence[str], lines: Sequence[TableLine]) -> list[str]:
    """Keep a repeated heading only on its fullest column. pandas renames a repeat `name.1`.

    ASLLVD has two gloss columns with one heading, and fills one of them only on dividers.
    """
    names = [
        base_name if (base_name := heading.removesuffix(".1")) in headings else heading
        for heading in headings
    ]
    indices_by_name = defaultdict(list)
    for index, name in enumerate(names):
        indices_by_name[name].append(index)
    for name, indices in indices_by_name.items():
        if name and len(indices) > 1:
            indices.sort(key=lambda index: sum(bool(line.get_cell(index)) for line in lines))
            for index in indices[:-1]:
                names[index] = ""
    return names
