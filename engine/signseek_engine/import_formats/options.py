"""The options of an import, and the result of parsing a source with them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from signseek_engine.import_formats.column_mapping import ColumnMapping, ImportField
from signseek_engine.import_formats.row import ImportRow, TimeUnit


@dataclass(frozen=True)
class ImportOptions:
    """The user's choices for one source. Unset options are inferred.

    Attributes:
        columns: For each field a heading, a column number from 1, or "" to omit the field.
        videos: The directory to search for clips or, for an annotation file, the video itself.
        encoding: The Python codec name of a text file, or "" to detect it.
    """

    columns: Mapping[ImportField, str] = field(default_factory=dict)
    has_header: bool = True
    unit: TimeUnit | None = None
    sheet: str = ""
    tiers: tuple[str, ...] | None = None
    videos: Path | None = None
    encoding: str = ""


@dataclass(frozen=True)
class SheetLayout:
    """How a spreadsheet was parsed. `sheet_names` lists its workbook's non-empty sheets."""

    headings: list[str]
    columns: ColumnMapping
    unit: TimeUnit
    sheet_names: list[str]
    sheet_name: str


@dataclass(frozen=True)
class ElanTier:
    name: str
    annotation_count: int
    first_value: str
    is_selected: bool


@dataclass(frozen=True)
class ParsedSource:
    """A reader's result. If `missing_option_message` is set, `rows` is empty.

    `guessed_encoding` is the detected encoding of a text file that may have another. `warnings`
    also names it. It is empty if `ImportOptions.encoding` is set.
    """

    format_description: str
    rows: list[ImportRow]
    warnings: list[str] = field(default_factory=list)
    layout: SheetLayout | None = None
    tiers: list[ElanTier] = field(default_factory=list)
    missing_option_message: str = ""
    guessed_encoding: str = ""

    @property
    def has_single_video(self) -> bool:
        """Whether all rows are ranges of one video, so that `ImportOptions.videos` is a file."""
        if self.layout is None:
            return bool(self.tiers) or any(row.clip_range for row in self.rows)
        columns = self.layout.columns
        return ImportField.START in columns and ImportField.FILE not in columns
