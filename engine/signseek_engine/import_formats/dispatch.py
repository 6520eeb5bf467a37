"""Selection of the reader for an import source, by its file type."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.column_mapping import format_name_list
from signseek_engine.import_formats.directory_reader import (
    CLIP_SUFFIXES,
    build_clip_rows,
    read_clip_directory,
)
from signseek_engine.import_formats.elan_reader import read_elan_file
from signseek_engine.import_formats.letter_case import mark_case_sensitive_rows
from signseek_engine.import_formats.options import ImportOptions, ParsedSource
from signseek_engine.import_formats.raw_table import JSON_SUFFIXES
from signseek_engine.import_formats.row import ClipRow
from signseek_engine.import_formats.spreadsheet_reader import read_spreadsheet
from signseek_engine.import_formats.subtitle_reader import has_subtitle_signature, read_subtitles
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken

SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
ELAN_SUFFIX = ".eaf"
SUBTITLE_SUFFIXES = (".srt", ".vtt")
IMPORT_SUFFIXES = (
    *SPREADSHEET_SUFFIXES,
    *JSON_SUFFIXES,
    ELAN_SUFFIX,
    *SUBTITLE_SUFFIXES,
    *sorted(CLIP_SUFFIXES),
)

_OTHER_SHEET_SUFFIXES = ("", ".tab", ".dat", ".xlsm")
_PLAIN_TEXT_SUFFIXES = ("", ".txt")
_INDEX_FILE_NAMES = ("index.csv", "index.tsv", "index.xlsx")


def read_import_source(
    source_path: Path,
    options: ImportOptions | None = None,
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> ParsedSource:
    """Parse a directory, a sheet, a JSON list, an ELAN file, subtitles or a single clip.

    If a directory contains an index file, the index is read instead of the file names.
    """
    parsed_source = _read_source_by_type(
        source_path, options or ImportOptions(), cancellation_token
    )
    rows = mark_case_sensitive_rows(parsed_source.rows)
    warnings = [*parsed_source.warnings]
    if glosses := list(dict.fromkeys(row.gloss for row in rows if row.is_case_sensitive)):
        warnings.append(
            f"Glosses that differ only in case are separate entries: {format_name_list(glosses)}."
        )
    return replace(parsed_source, rows=rows, warnings=warnings)


def read_clip_rows(source_path: Path) -> list[ClipRow]:
    """Return all rows for evaluation, which may skip none.

    Raises:
        UnreadableFileError: If any row is invalid or has no clip.
    """
    parsed_source = read_import_source(source_path)
    if parsed_source.missing_option_message:
        raise UnreadableFileError(parsed_source.missing_option_message)
    for row in parsed_source.rows:
        if row.error_message or not row.path:
            message = row.error_message or "It names no file. Fill it in or remove the line."
            raise UnreadableFileError(f"{row.source_location}: {message}")
    return [ClipRow(**vars(row)) for row in parsed_source.rows]


def _read_source_by_type(
    source_path: Path, options: ImportOptions, cancellation_token: CancellationToken
) -> ParsedSource:
    suffix = source_path.suffix.lower()
    if source_path.is_dir():
        return _read_directory_source(source_path, options, cancellation_token)
    if suffix in CLIP_SUFFIXES and source_path.is_file():
        return ParsedSource("one clip, named by its file", build_clip_rows([source_path]))
    if suffix == ELAN_SUFFIX:
        return read_elan_file(source_path, options)
    if suffix in SUBTITLE_SUFFIXES or (
        suffix in _PLAIN_TEXT_SUFFIXES
        and not options.columns
        and source_path.is_file()
        and has_subtitle_signature(source_path)
    ):
        return read_subtitles(source_path, options)
    is_sheet_suffix = suffix in (*IMPORT_SUFFIXES, *_OTHER_SHEET_SUFFIXES)
    if is_sheet_suffix or options.columns or not source_path.is_file():
        return read_spreadsheet(source_path, options, cancellation_token)
    with suppress(UnreadableFileError):  # a sheet may have any suffix
        if (parsed_source := read_spreadsheet(source_path, options, cancellation_token)).rows:
            return parsed_source
    raise UnreadableFileError(
        f"SignSeek does not read {suffix} files. Save it as CSV or XLSX, or import a JSON list, "
        "an ELAN file, SRT or VTT subtitles, Anki's plain text export, or videos."
    )


def _read_directory_source(
    directory: Path, options: ImportOptions, cancellation_token: CancellationToken
) -> ParsedSource:
    try:
        paths_by_name = {path.name.lower(): path for path in sorted(directory.iterdir())}
    except OSError as error:
        raise UnreadableFileError(f"The folder cannot be opened: {error.strerror}.") from error
    if index_path := next(
        (paths_by_name[name] for name in _INDEX_FILE_NAMES if name in paths_by_name), None
    ):
        parsed_source = read_spreadsheet(index_path, options, cancellation_token)
        return replace(
            parsed_source,
            format_description=f"{parsed_source.format_description} ({index_path.name})",
        )
    label_suffixes = (".csv", ".tsv", ".xlsx", ELAN_SUFFIX, *SUBTITLE_SUFFIXES)
    unread_names = [
        path.name for name, path in paths_by_name.items() if name.endswith(label_suffixes)
    ]
    warnings = [f"“{name}” is not read. To use it, import that file." for name in unread_names[:3]]
    rows = read_clip_directory(directory)
    if unlabelled_count := sum(not row.gloss for row in rows):
        warnings.append(
            f"Clips with a camera's file name, which is no gloss: {unlabelled_count:,}. "
            "Name each after its sign, or move it into a folder with that name."
        )
    return ParsedSource("a folder of named clips", rows, warnings)
