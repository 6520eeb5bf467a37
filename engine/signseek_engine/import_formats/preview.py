"""Preview of an import, built without decoding a video or opening a lexicon."""

from collections.abc import Iterable
from dataclasses import dataclass

from signseek_engine.errors import SignSeekError
from signseek_engine.import_formats.column_mapping import format_name_list
from signseek_engine.import_formats.options import ParsedSource
from signseek_engine.import_formats.row import ASL_LEX_CODE_KEY, ImportRow
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.util.filesystem import sanitise_file_name


@dataclass(frozen=True)
class SkippedRow:
    row: ImportRow
    reason: str

    @property
    def location_text(self) -> str:
        """The row's source location, gloss and file path."""
        row = self.row
        location = (
            f"{row.source_location} ({row.gloss[:60]})"
            if row.source_location and row.gloss
            else row.source_location
        )
        return ", ".join(filter(None, [location, sanitise_file_name(str(row.path or ""))]))


@dataclass(frozen=True)
class ImportPreview:
    """The rows of a source, partitioned by validation.

    Importing one of `valid_rows` still fails if its video is damaged or contains no sign.
    """

    parsed_source: ParsedSource
    valid_rows: list[ImportRow]
    skipped_rows: list[SkippedRow]

    @classmethod
    def from_parsed_source(cls, parsed_source: ParsedSource) -> ImportPreview:
        valid_rows = []
        skipped_rows = []
        for row in parsed_source.rows:
            try:
                row.validate()
                valid_rows.append(row)
            except SignSeekError as error:
                skipped_rows.append(SkippedRow(row, str(error)))
        return cls(parsed_source, valid_rows, skipped_rows)

    @property
    def summary_text(self) -> str:
        """Row counts and the first glosses, which may come from file or directory names."""
        clip_count = sum(row.path is not None for row in self.valid_rows)
        glosses_by_key: dict[str, str] = {}
        for row in self.valid_rows:
            key = row.gloss if row.is_case_sensitive else make_gloss_key(row.gloss)
            glosses_by_key.setdefault(key, row.gloss)
        glosses = list(glosses_by_key.values())
        counts = {
            "Clips": clip_count,
            "Rows without a clip": len(self.valid_rows) - clip_count,
            "To be skipped": len(self.skipped_rows),
        }
        sentences = [f"Read as {self.parsed_source.format_description}."]
        sentences += [f"{label}: {count:,}." for label, count in counts.items() if count]
        if glosses:
            sentences.append(f"Glosses: {len(glosses):,} ({format_name_list(glosses, 8)}).")
        return " ".join(sentences)


def build_preview_table(rows: Iterable[ImportRow]) -> list[list[str]]:
    """Return a header row and the parsed values of each row, omitting empty columns."""
    return _build_table([_format_row_cells(row) for row in rows])


def build_detail_table(rows: Iterable[ImportRow]) -> list[list[str]]:
    """Return the table of `build_preview_table` without the gloss column."""
    return _build_table([_format_row_cells(row) | {"Gloss": ""} for row in rows])


def build_skipped_table(skipped_rows: Iterable[SkippedRow]) -> list[list[str]]:
    return _build_table(
        [
            {
                "Where": skipped_row.row.source_location,
                "Gloss": skipped_row.row.gloss,
                "File": _format_file_name(skipped_row.row),
                "Why": skipped_row.reason,
            }
            for skipped_row in skipped_rows
        ]
    )


def _build_table(rows: list[dict[str, str]]) -> list[list[str]]:
    headings = [heading for heading in (rows or [{}])[0] if any(row[heading] for row in rows)]
    return [headings, *([row[heading] for heading in headings] for row in rows)]


def _format_file_name(row: ImportRow) -> str:
    """Return the file name, with its directory if the row has no `source_location`."""
    parts = row.path.parts if row.path else ()
    return sanitise_file_name("/".join(parts[-1 if row.source_location else -2 :]))


def _format_row_cells(row: ImportRow) -> dict[str, str]:
    return {
        "Gloss": row.gloss,
        "File": _format_file_name(row),
        "Stretch": str(row.clip_range or "") if row.path else "",
        "View": "" if row.view is CameraAngle.FRONT else row.view,
        "Words": "; ".join(row.words),
        "Topics": "; ".join(row.topics),
        "Lists": "; ".join(row.list_names),
        **{aspect: row.stated.get(aspect) or row.coding.get(aspect, "") for aspect in Aspect},
        "Code": row.coding.get(ASL_LEX_CODE_KEY, ""),
        "Signer": row.credit.signer,
        "Handedness": row.handedness,
        "Source": row.credit.source,
        "Licence": row.credit.licence,
        "Sense": row.sense.text,
        **{field.label: value.text for field, value in row.meaning.values_by_field.items()},
        "Notes": " ".join(row.notes.split()),
    }
