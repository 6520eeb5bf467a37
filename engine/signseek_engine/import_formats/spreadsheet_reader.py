"""Reader for tabular sources, using detected or user-selected columns."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats import cell_parsers
from signseek_engine.import_formats.clip_locator import get_download_name, is_web_url
from signseek_engine.import_formats.clip_ranges import (
    check_ranges_against_videos,
    end_at_next_start,
    find_plausible_units,
    read_video_length,
)
from signseek_engine.import_formats.column_mapping import (
    ImportField,
    format_name_list,
    normalise_heading,
)
from signseek_engine.import_formats.corpus_format import CorpusFormat, map_headings_to_indices
from signseek_engine.import_formats.elan_export import convert_elan_export
from signseek_engine.import_formats.elan_reader import (
    deduplicate_two_handed_rows,
    format_tier_question,
)
from signseek_engine.import_formats.meaning_cells import parse_meaning_cells
from signseek_engine.import_formats.options import ImportOptions, ParsedSource, SheetLayout
from signseek_engine.import_formats.raw_table import read_table
from signseek_engine.import_formats.row import ImportRow
from signseek_engine.import_formats.sheet_analysis import (
    SheetAnalysis,
    analyse_sheet,
    detect_corpus_format,
)
from signseek_engine.import_formats.table import RawTable, TableLine
from signseek_engine.import_formats.text_file import format_encoding_warnings
from signseek_engine.import_formats.time_columns import TIME_FIELDS
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.description import ASPECT_VALUES, Aspect
from signseek_engine.metadata.glosses import normalise_text, parse_word_list
from signseek_engine.util.progress import CancellationToken

_BLANK_CELLS = dict.fromkeys(ImportField, "")
_CLIP_FIELDS = [
    *TIME_FIELDS,
    *(ImportField.SIGNER, ImportField.SOURCE, ImportField.LICENCE),
    *(ImportField.VIEW, ImportField.HANDEDNESS),
]
_DESCRIPTION_FIELDS = [
    ImportField.HANDEDNESS,
    *(ImportField(aspect.column_name) for aspect in Aspect),
]
_STORED_DATE_PATTERN = re.compile(r"\d{4}-\d\d-\d\d 00:00:00")


def read_spreadsheet(
    path: Path, options: ImportOptions, cancellation_token: CancellationToken
) -> ParsedSource:
    selected_headings = {
        normalise_heading(name) for name in options.columns.values() if not name.isdecimal()
    } - {""}

    def score_header(cells: Sequence[str]) -> int:
        corpus_format, columns = detect_corpus_format(cells)
        selected_count = len(selected_headings.intersection(map(normalise_heading, cells)))
        return (
            selected_count
            + len(corpus_format.required_headings)
            + (len(columns) if ImportField.GLOSS in columns else 0)
        )

    table = read_table(path, score_header, options.sheet, options.encoding)
    elan_export = None
    if options.has_header and not options.columns:
        elan_export = convert_elan_export(table, options.tiers)
    if elan_export:
        table = elan_export[0]
    if not elan_export:
        parsed_source = _parse_table(path, table, options, cancellation_token)
    elif any(tier.is_selected for tier in elan_export[1]):
        parsed_source = _parse_table(path, table, options, cancellation_token)
        rows = deduplicate_two_handed_rows(parsed_source.rows)
        parsed_source = replace(parsed_source, rows=rows, layout=None, tiers=elan_export[1])
    else:
        tiers = elan_export[1]
        message = format_tier_question(tiers)
        parsed_source = ParsedSource(
            table.format_name, [], tiers=tiers, missing_option_message=message
        )
    warnings = [*format_encoding_warnings(table.guessed_encoding), *table.warnings]
    return replace(
        parsed_source,
        warnings=[*warnings, *parsed_source.warnings],
        guessed_encoding=table.guessed_encoding,
    )


def _parse_table(
    path: Path, table: RawTable, options: ImportOptions, cancellation_token: CancellationToken
) -> ParsedSource:
    sheet = analyse_sheet(path, table, options)
    format_name = table.format_name or sheet.corpus_format.name
    layout = sheet.layout
    if sheet.question:
        return ParsedSource(format_name, [], layout=layout, missing_option_message=sheet.question)
    parser = _RowParser(sheet, table)
    if not (rows := parser.parse_lines(cancellation_token)):
        raise UnreadableFileError("The sheet lists no signs. Add a line for each.")
    warnings = []
    units = [layout.unit] if sheet.is_unit_stated else find_plausible_units(rows)
    if len(units) > 1:
        question = (
            f"Its start and end could count {' or '.join(units)}: each fits the video's length. "
            "Choose the unit (--times)."
        )
        return ParsedSource(format_name, [], layout=layout, missing_option_message=question)
    if units != [layout.unit]:
        layout = replace(layout, unit=units[0])
        rows = _RowParser(replace(sheet, layout=layout), table).parse_lines(cancellation_token)
        warnings.append(f"Start and end are read as {units[0]}: as seconds they exceed the video.")
    rows, range_warnings = check_ranges_against_videos(rows)
    warnings += [*range_warnings, *parser.collect_warnings()]
    if not table.format_name:
        warnings += _collect_warnings(layout, sheet.corpus_format, sheet.lines, rows)
    return ParsedSource(format_name, rows, warnings, layout)


def _collect_warnings(
    layout: SheetLayout, corpus_format: CorpusFormat, lines: list[TableLine], rows: list[ImportRow]
) -> list[str]:
    warnings = []
    if unread_sheets := [name for name in layout.sheet_names if name != layout.sheet_name]:
        warnings.append(
            f"The sheet “{layout.sheet_name}” is read, and not: {format_name_list(unread_sheets)}."
        )
    if corpus_format.headings_by_field:
        return warnings
    unread_indices = {index for line in lines for index, cell in enumerate(line.cells) if cell}
    unread_indices -= set(layout.columns.values())
    if unread_headings := [
        name for index, name in enumerate(layout.headings) if index in unread_indices
    ]:
        warnings.append(f"Columns that are not read: {format_name_list(unread_headings)}.")
    if ImportField.UNCONFIRMED in layout.columns:
        warnings.append("Estimates are not read. To state one, take its name out of “unconfirmed”.")
    for aspect in Aspect:
        if unknown_values := list(
            dict.fromkeys(row.coding[aspect] for row in rows if aspect in row.coding)
        ):
            warnings.append(
                f"{aspect} is kept as text, which no filter finds, for: "
                f"{format_name_list(unknown_values, 5)}. "
                f"The filters know: {', '.join(ASPECT_VALUES[aspect])}."
            )
    return warnings


class _RowParser:
    def __init__(self, sheet: SheetAnalysis, table: RawTable) -> None:
        self._sheet = sheet
        self._layout = sheet.layout
        self._corpus_format = sheet.corpus_format
        self._clip_locator = sheet.clip_locator
        self._separator = table.separator
        self._line_label = table.line_label
        self._column_indices = map_headings_to_indices(sheet.header)
        self._missing_urls: list[str] = []
        self._date_locations: list[str] = []
        words_index = self._layout.columns.get(ImportField.WORDS)
        self._has_numbered_words = words_index is not None and normalise_heading(
            self._layout.headings[words_index]
        ).startswith("senses")

    def parse_lines(self, cancellation_token: CancellationToken) -> list[ImportRow]:
        end_index = self._layout.columns.get(ImportField.END)
        rows = []
        is_open_ended = []
        for completed_count, line in enumerate(self._sheet.lines):
            cancellation_token.report_progress(completed_count, len(self._sheet.lines))
            if row := self._parse_line(line):
                rows.append(row)
                is_open_ended.append(cell_parsers.is_blank_cell(line.get_cell(end_index)))
        return end_at_next_start(rows, is_open_ended)

    def collect_warnings(self) -> list[str]:
        warnings = []
        if urls := self._missing_urls:
            warnings.append(
                f"Videos on the web, which an import does not fetch: {len(urls):,}. Each link is "
                "kept in its entry's notes. To add a clip, save it beside this file, the first as "
                f"“{get_download_name(urls[0])}”, and import again."
            )
        if self._date_locations:
            warnings.append(
                f"The spreadsheet stores a word as a date in: "
                f"{format_name_list(self._date_locations)}. If that is wrong, type it again after "
                "an apostrophe."
            )
        return warnings

    def _parse_line(self, line: TableLine) -> ImportRow | None:
        def get_cell_by_heading(heading: str) -> str:
            index = self._column_indices.get(normalise_heading(heading))
            return cell_parsers.unescape_formula(line.get_cell(index))

        if self._corpus_format.is_divider(get_cell_by_heading):
            return None
        location = f"{self._line_label} {line.line_number}"
        cells = _BLANK_CELLS.copy()
        for field, index in self._layout.columns.items():
            cell = line.get_cell(index)
            # A time keeps its stored precision.
            if field not in TIME_FIELDS and index in line.displayed_cells:
                is_word = field in (ImportField.GLOSS, ImportField.WORDS)
                if is_word and _STORED_DATE_PATTERN.fullmatch(cell):
                    self._date_locations.append(location)
                cell = line.displayed_cells[index]
            cells[field] = cell_parsers.unescape_formula(cell)
        row = ImportRow(None, normalise_text(cells[ImportField.GLOSS]), source_location=location)
        try:
            if self._separator and any(line.cells[len(self._layout.headings) :]):
                raise UnreadableFileError(
                    "It has more cells than the header. "
                    f"Put a cell that holds {self._separator!r} in double quotes."
                )
            row = _parse_description_fields(_parse_text_fields(row, cells), cells)
            words = cell_parsers.parse_words(
                cells[ImportField.WORDS], is_numbered=self._has_numbered_words
            )
            fallback_heading = self._corpus_format.fallback_file_heading
            clip_names = [
                cells[ImportField.FILE],
                line.links.get(self._layout.columns.get(ImportField.FILE, -1), ""),
                fallback_heading and get_cell_by_heading(fallback_heading),
            ]
            path, url = self._locate_clip(clip_names)
            row = self._parse_clip_fields(replace(row, words=words, path=path), cells)
            row = self._corpus_format.complete_row(row, get_cell_by_heading, self._clip_locator)
            if url and not row.path:
                self._missing_urls.append(url)
                return _move_link_to_notes(row, url)
            if row.clip_range and not row.path:
                if (row.clip_range.start, row.clip_range.end) == (0, math.inf):
                    return replace(row, clip_range=None)
                raise UnreadableFileError(
                    "It has a start or an end, but no file. Name or choose its video (--videos)."
                )
            return row
        except UnreadableFileError as error:
            return replace(row, error_message=str(error))

    def _locate_clip(self, cells: Sequence[str]) -> tuple[Path | None, str]:
        """Return the clip that one of `cells` names, or None and its URL if it is on the web."""
        if self._sheet.common_video:
            return self._sheet.common_video, ""
        if not (names := [cell for cell in cells if not cell_parsers.is_blank_cell(cell)]):
            return None, ""
        url = next(filter(is_web_url, names), "")
        if url and not any(map(self._clip_locator.find_existing_clip, names)):
            return None, url
        return self._clip_locator.resolve_clip_path(*names), ""

    def _parse_clip_fields(
        self, row: ImportRow, cells_by_field: dict[ImportField, str]
    ) -> ImportRow:
        if not any(map(cells_by_field.get, _CLIP_FIELDS)):
            return row
        time_cells = [cells_by_field[field] for field in TIME_FIELDS]
        has_timecode = any(map(cell_parsers.is_timecode, time_cells))
        if has_timecode and row.path and (length := read_video_length(row.path)):
            time_cells = [
                cell_parsers.convert_timecode(cell, length.frame_rate) for cell in time_cells
            ]
        start_cell, end_cell, duration_cell = time_cells
        return replace(
            row,
            credit=Credit(
                *(
                    normalise_text(cells_by_field[field])
                    for field in (ImportField.SIGNER, ImportField.SOURCE, ImportField.LICENCE)
                )
            ),
            view=cell_parsers.parse_camera_angle(cells_by_field[ImportField.VIEW]),
            clip_range=cell_parsers.parse_clip_range(
                start_cell, end_cell, self._layout.unit, duration_cell
            ),
            handedness=cell_parsers.parse_handedness(cells_by_field[ImportField.HANDEDNESS]),
        )


def _move_link_to_notes(row: ImportRow, url: str) -> ImportRow:
    clip_range = row.clip_range
    is_partial = clip_range and (clip_range.start, clip_range.end) != (0, math.inf)
    link_text = f"{url} from {clip_range}" if is_partial else url
    return replace(row, notes=f"{row.notes}\n{link_text}".strip(), clip_range=None)


def _parse_text_fields(row: ImportRow, cells_by_field: dict[ImportField, str]) -> ImportRow:
    row = replace(
        row,
        gloss=cell_parsers.parse_gloss(cells_by_field[ImportField.GLOSS]),
        topics=tuple(parse_word_list(cells_by_field[ImportField.TOPICS])),
        notes=cells_by_field[ImportField.NOTES],
        list_names=cell_parsers.parse_list_names(cells_by_field[ImportField.LIST]),
        model_labelled="model-labelled" in cells_by_field[ImportField.UNCONFIRMED].lower(),
    )
    return parse_meaning_cells(row, cells_by_field)


def _parse_description_fields(row: ImportRow, cells_by_field: dict[ImportField, str]) -> ImportRow:
    """Store recognised values in `stated` and others in `coding`. Skip estimated values."""
    if not any(map(cells_by_field.get, _DESCRIPTION_FIELDS)):
        return row
    stated = {}
    coding = {}
    unconfirmed_names = re.findall(r"\w+", cells_by_field[ImportField.UNCONFIRMED].lower())
    handedness_cell = cells_by_field[ImportField.HANDEDNESS]
    if hands := cell_parsers.parse_aspect_value(Aspect.HANDS, handedness_cell):
        stated[Aspect.HANDS] = hands
    for aspect in Aspect:
        cell = cells_by_field[ImportField(aspect.column_name)]
        if aspect.column_name in unconfirmed_names:
            continue
        if value := cell_parsers.parse_aspect_value(aspect, cell):
            stated[aspect] = value
        elif not cell_parsers.is_blank_cell(cell):
            coding[str(aspect)] = normalise_text(cell)
    return replace(row, stated=stated, coding=coding)
