"""The action that imports a directory, sheet or annotation file: preview, import and report."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from signseek.gui.core.services import WindowServices
from signseek.gui.import_export.flagged_clips_dialog import FlaggedClipsDialog
from signseek.gui.import_export.import_preview_dialog import ImportPreviewDialog
from signseek.gui.import_export.import_report_dialog import ImportReportDialog
from signseek.gui.widgets.progress_dialog import run_with_progress_dialog
from signseek_engine.errors import SignSeekError
from signseek_engine.import_formats.dispatch import IMPORT_SUFFIXES
from signseek_engine.import_formats.preview import ImportPreview
from signseek_engine.lexicon.importer import ImportSummary, import_rows
from signseek_engine.lexicon.undo_stack import UndoStep
from signseek_engine.util.filesystem import sanitise_file_name
from signseek_engine.util.progress import CancellationToken

IMPORT_DIALOG_FILTER = " ".join(f"*{suffix}" for suffix in IMPORT_SUFFIXES)


def open_import_preview(
    parent: QWidget, services: WindowServices, source_path: Path
) -> ImportPreviewDialog:
    """Open the preview dialog without blocking. Nothing is imported until it is accepted."""
    dialog = ImportPreviewDialog(parent, services, source_path)
    dialog.import_requested.connect(
        lambda preview: _run_import(parent, services, source_path, preview)
    )
    dialog.open()
    return dialog


def _run_import(
    parent: QWidget, services: WindowServices, source_path: Path, preview: ImportPreview
) -> None:
    undo_step = UndoStep(
        QCoreApplication.translate("ImportActions", "Import {name}").format(
            name=sanitise_file_name(source_path.name)
        )
    )
    summary = ImportSummary(skipped=[*preview.skipped_rows])

    def import_valid_rows(cancellation_token: CancellationToken) -> str:
        rows = preview.valid_rows
        outcomes = import_rows(
            services.lexicon,
            rows,
            lambda: services.undo_stack.begin_undoable_transaction(undo_step),
            summary,
        )
        try:
            cancellation_token.report_progress(0, len(rows))
            for completed_count, _ in enumerate(outcomes, start=1):
                cancellation_token.report_progress(completed_count, len(rows))
        except SignSeekError as error:
            hint = QCoreApplication.translate(
                "ImportActions", "What was imported is kept. Import it again to go on from there."
            )
            return f"{error} {hint}"
        return summary.summary_text

    def show_outcome(message: str) -> None:
        has_changes = bool(undo_step.rows_after)
        (services.undoable_message_posted if has_changes else services.message_posted).emit(message)
        if summary.entries_by_id or summary.flagged or summary.skipped:
            report = ImportReportDialog(parent, message, summary)
            report.review_requested.connect(lambda: FlaggedClipsDialog(parent, services).open())
            report.open()

    services.edit_applied.emit()
    run_with_progress_dialog(
        parent,
        services,
        QCoreApplication.translate("ImportActions", "Importing"),
        import_valid_rows,
        show_outcome,
    )
