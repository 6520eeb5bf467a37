"""The export formats, and dispatch to their writers by file suffix."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from signseek.export.messages import format_quoted_names
from signseek_engine.errors import SignSeekError
from signseek_engine.util.atomic_file import write_atomically
from signseek_engine.util.progress import CancellationToken
from signseek_engine.util.text import format_count

if TYPE_CHECKING:
    from signseek_engine.export.selection import ExportScope, ExportSelection
    from signseek_engine.lexicon.database import Lexicon


@dataclass(frozen=True)
class ExportFormat:
    suffix: str
    name: str
    description: str
    needs_qt: bool = False


PACKAGE_FORMAT, CSV_FORMAT, ANKI_FORMAT, PDF_FORMAT = EXPORT_FORMATS = (
    ExportFormat(".signseek", "SignSeek package", "Everything, for students to open or merge."),
    ExportFormat(".csv", "Spreadsheet", "Glosses, words, topics, notes and descriptions."),
    ExportFormat(
        ".apkg", "Anki deck", "Flashcards with the videos, or with figures.", needs_qt=True
    ),
    ExportFormat(
        ".pdf",
        "Printable sheet",
        "A PDF with four frames of each sign, and credits.",
        needs_qt=True,
    ),
)


def is_package_file(path: Path) -> bool:
    return path.suffix.lower() == PACKAGE_FORMAT.suffix


def get_export_format(path: Path) -> ExportFormat:
    for export_format in EXPORT_FORMATS:
        if path.suffix.lower() == export_format.suffix:
            return export_format
    choices = ", ".join(
        f"{export_format.suffix} ({export_format.name})" for export_format in EXPORT_FORMATS
    )
    raise SignSeekError(f"End the file's name with one of: {choices}.")


def export_to_file(
    lexicon: Lexicon,
    scope: ExportScope,
    path: Path,
    cancellation_token: CancellationToken,
    *,
    overwrite: bool = False,
) -> str:
    """Export the entries of `scope`, and return a message for the user.

    The writers are imported lazily, because some are slow to load.
    """
    from signseek_engine.export.selection import select_export_entries

    if path.exists() and path.samefile(lexicon.path):
        raise SignSeekError(f"{path} is the lexicon itself. Choose another name.")
    export_format = get_export_format(path)
    selection = select_export_entries(lexicon, scope)
    with write_atomically(path, overwrite=overwrite) as temporary_path:
        _write_export(export_format, selection, temporary_path, cancellation_token)
    entry_count_text = format_count(len(selection.form_ids_by_entry_id), "entry", "entries")
    message = f"Exported {entry_count_text} to {path}."
    if selection.missing_words:
        message += f" No entry yet for {format_quoted_names(selection.missing_words)}."
    if flagged_count := selection.count_flagged_examples():
        message += f" Left out until confirmed: {format_count(flagged_count, 'clip', 'clips')}."
    return message


def _write_export(
    export_format: ExportFormat,
    selection: ExportSelection,
    path: Path,
    cancellation_token: CancellationToken,
) -> None:
    if export_format is PACKAGE_FORMAT:
        from signseek_engine.lexicon_packages.writer import write_package

        write_package(selection, path, cancellation_token)
    elif export_format is CSV_FORMAT:
        from signseek_engine.export.csv_writer import write_csv

        write_csv(selection, path, cancellation_token)
    elif export_format is ANKI_FORMAT:
        from signseek.export.frame_renderer import render_animation_frames
        from signseek_engine.export.anki_writer import write_anki_deck

        write_anki_deck(
            selection, path, partial(render_animation_frames, selection.lexicon), cancellation_token
        )
    else:
        from signseek.export.pdf_writer import write_pdf

        write_pdf(selection, path, cancellation_token)
