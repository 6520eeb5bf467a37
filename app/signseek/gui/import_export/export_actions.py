"""The action that exports a lexicon, word list or subset: prompts for format and path."""

import re
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QStandardPaths
from PySide6.QtWidgets import QWidget

from signseek.export.formats import EXPORT_FORMATS, export_to_file
from signseek.export.messages import format_quoted_names
from signseek.gui.core.services import WindowServices
from signseek.gui.core.terms import translate_term
from signseek.gui.widgets.dialogs import RadioChoiceDialog, prompt_for_save_path
from signseek.gui.widgets.progress_dialog import run_with_progress_dialog
from signseek_engine.export.selection import EntrySubset, ExportScope, get_export_title

MAX_FILE_NAME_CHARACTERS = 60  # file names are limited to 255 bytes
_INVALID_FILE_NAME_PATTERN = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


def prompt_export(parent: QWidget, services: WindowServices, scope: ExportScope) -> None:
    def prompt_and_export(title: str) -> None:
        if isinstance(scope, EntrySubset):
            text = QCoreApplication.translate(
                "ExportActions", "Export %Ln entry(ies) as:", "", len(scope.entry_ids)
            )
        elif scope is None:
            text = QCoreApplication.translate("ExportActions", "Export the whole lexicon as:")
        else:
            text = QCoreApplication.translate("ExportActions", "Export {name} as:").format(
                name=format_quoted_names([title])
            )
        dialog = RadioChoiceDialog(
            parent,
            QCoreApplication.translate("ExportActions", "Export"),
            text,
            [
                (translate_term(export_format.name), translate_term(export_format.description))
                for export_format in EXPORT_FORMATS
            ],
        )
        if not dialog.run_modal():
            return
        export_format = EXPORT_FORMATS[dialog.selected_index]
        if path := prompt_for_save_path(
            parent,
            QCoreApplication.translate("ExportActions", "Export"),
            translate_term(export_format.name),
            suggest_output_path(title, export_format.suffix),
        ):
            # The user has confirmed replacing only a file that exists now.
            write_export = partial(
                export_to_file, services.lexicon, scope, path, overwrite=path.exists()
            )
            run_with_progress_dialog(
                parent,
                services,
                QCoreApplication.translate("ExportActions", "Exporting"),
                write_export,
                services.message_posted.emit,
            )

    services.submit_read(lambda lexicon: get_export_title(lexicon, scope), prompt_and_export)


def suggest_output_path(title: str, suffix: str) -> Path:
    """Return a path in the user's documents directory, named after the sanitised `title`."""
    directory = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    file_stem = " ".join(
        _INVALID_FILE_NAME_PATTERN.sub(" ", title[:MAX_FILE_NAME_CHARACTERS]).split()
    ).strip(". ")
    return Path(
        directory, (file_stem or QCoreApplication.translate("ExportActions", "Signs")) + suffix
    )
