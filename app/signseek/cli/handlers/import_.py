"""Handlers for `signseek import`."""

from pathlib import Path

import typer

from signseek.cli.handlers.export import import_package
from signseek.cli.output import (
    iterate_with_progress,
    prefix_errors_with_path,
    print_error,
    print_table,
    replace_control_characters,
    show_progress_bar,
)
from signseek.export.formats import is_package_file
from signseek_engine.errors import LexiconError, SignSeekError, UnreadableFileError
from signseek_engine.import_formats.column_mapping import ImportField
from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.import_formats.options import ImportOptions, ParsedSource
from signseek_engine.import_formats.preview import ImportPreview, SkippedRow, build_preview_table
from signseek_engine.import_formats.row import TimeUnit
from signseek_engine.lexicon.backups.store import create_backup
from signseek_engine.lexicon.importer import ImportSummary, import_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import delete_unreferenced_media


def import_source(
    source: Path, lexicon_path: Path | None, options: ImportOptions, *, preview_only: bool
) -> int:
    """Import or preview `source`, and return the exit status: 1 if any row is skipped."""
    if is_package_file(source):
        if preview_only:
            raise UnreadableFileError("A package has no preview. Import it into a new --lexicon.")
        exit_status = import_package(source, lexicon_path)
        _erase_withdrawn_data(lexicon_path)
        return exit_status
    with prefix_errors_with_path(source), show_progress_bar("Reading") as cancellation_token:
        parsed_source = read_import_source(source, options, cancellation_token)
        if parsed_source.missing_option_message:
            raise UnreadableFileError(_format_question(parsed_source))
    preview = ImportPreview.from_parsed_source(parsed_source)
    for line in (
        preview.summary_text,
        *_format_source_layout(parsed_source),
        *parsed_source.warnings,
    ):
        print(replace_control_characters(line))
    if preview_only and preview.valid_rows:
        print()
        table = build_preview_table(preview.valid_rows)
        print_table(table, range(len(table[0])))
    for skipped_row in preview.skipped_rows:
        _print_skipped_row(skipped_row)
    if preview_only or not preview.valid_rows:
        return int(bool(preview.skipped_rows))

    lexicon = open_lexicon(lexicon_path, create=True)
    summary = ImportSummary(skipped=[*preview.skipped_rows])
    try:
        create_backup(lexicon.path)
    except LexiconError as error:
        print_error(f"{error} The import goes on without a backup.")
    outcomes = import_rows(lexicon, preview.valid_rows, summary=summary)
    for row, outcome in iterate_with_progress(outcomes, len(preview.valid_rows), "Importing"):
        if isinstance(outcome, SignSeekError):
            _print_skipped_row(SkippedRow(row, str(outcome)))
    for line in _format_import_report(summary, parsed_source.guessed_encoding):
        print(replace_control_characters(line))
    print(replace_control_characters(f"Imported into {lexicon.path}. {summary.summary_text}"))
    return int(bool(summary.skipped))


def parse_import_options(
    column_arguments: list[str],
    time_unit: str | None,
    sheet_name: str,
    tier_names: list[str],
    videos_path: Path | None,
    *,
    has_header: bool,
) -> ImportOptions:
    column_mapping = {}
    for field, separator, column in (text.partition("=") for text in column_arguments):
        if not separator or (field := field.strip().lower()) not in list(ImportField):
            message = f"Write FIELD=COLUMN, with one of these fields: {', '.join(ImportField)}."
            raise typer.BadParameter(message, param_hint="--column")
        column_mapping[ImportField(field)] = column.strip()
    if time_unit and time_unit not in list(TimeUnit):
        raise typer.BadParameter(f"Choose one of: {', '.join(TimeUnit)}.", param_hint="--times")
    unit = TimeUnit(time_unit) if time_unit else None
    return ImportOptions(
        column_mapping, has_header, unit, sheet_name, tuple(tier_names) or None, videos_path
    )


def _erase_withdrawn_data(lexicon_path: Path | None) -> None:
    try:
        with show_progress_bar("Erasing deleted data"):
            delete_unreferenced_media(open_lexicon(lexicon_path))
    except LexiconError as error:
        print_error(f"The merge is complete, but erasing what it removed failed. {error}")


def _format_question(parsed_source: ParsedSource) -> str:
    """Append the option that selects the glosses, if the question is about them."""
    question = parsed_source.missing_option_message
    if parsed_source.layout and ImportField.GLOSS not in parsed_source.layout.columns:
        return f"{question} Use --column gloss=HEADING, or --no-header --column gloss=NUMBER."
    if parsed_source.tiers and not any(tier.is_selected for tier in parsed_source.tiers):
        return f"{question} Name each with --tier."
    return question


def _format_source_layout(parsed_source: ParsedSource) -> list[str]:
    if layout := parsed_source.layout:
        pairs = (f"{field}={layout.headings[index]}" for field, index in layout.columns.items())
        return [f"Columns: {', '.join(pairs)}"]
    return [
        f"Tier {tier.name} ({tier.annotation_count:,}): "
        f"{'read' if tier.is_selected else 'not read'}"
        for tier in parsed_source.tiers
    ]


def _format_import_report(summary: ImportSummary, guessed_encoding: str) -> list[str]:
    lines = summary.format_entry_lines()
    lines += [f"Flagged: {row.location_text}: {row.reason}" for row in summary.flagged]
    if summary.flagged:
        lines.append(
            "A flagged clip is not shown, matched or exported until it is confirmed or moved. "
            "Run `signseek flagged`, or press “Clips to confirm” on the window's Lexicon page."
        )
    if guessed_encoding:
        lines.append(f"Encoding: {guessed_encoding} (guessed).")
    return lines


def _print_skipped_row(skipped_row: SkippedRow) -> None:
    print_error(f"{skipped_row.location_text}: {skipped_row.reason}")
