"""Actions that merge or delete entries, or start an import or export."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from signseek.export.formats import is_package_file
from signseek.gui.core.services import WindowServices
from signseek.gui.widgets.controls import create_combo_box, set_combo_items
from signseek.gui.widgets.dialogs import PromptDialog
from signseek_engine.lexicon.edits.entries import delete_entries, merge_entries
from signseek_engine.search.service import SearchResult


def prompt_merge_entries(
    page: QWidget, services: WindowServices, hits: Sequence[SearchResult]
) -> None:
    gloss_combo = create_combo_box(QCoreApplication.translate("EntryActions", "Gloss to keep"))
    set_combo_items(gloss_combo, [(hit.gloss, hit.entry_id) for hit in hits])
    if PromptDialog(
        page,
        QCoreApplication.translate("EntryActions", "Merge %Ln entry(ies)", "", len(hits)),
        QCoreApplication.translate(
            "EntryActions",
            "They become one entry, with all their forms, videos and words. Keep the gloss of:",
        ),
        QCoreApplication.translate("EntryActions", "Merge"),
        [gloss_combo],
    ).run_modal():
        entry_id = gloss_combo.currentData()
        gloss = gloss_combo.currentText()
        services.submit_edit(
            QCoreApplication.translate("EntryActions", "Merge into “{gloss}”").format(gloss=gloss),
            lambda transaction: merge_entries(
                transaction, entry_id, [hit.entry_id for hit in hits]
            ),
            lambda _: services.undoable_message_posted.emit(
                QCoreApplication.translate(
                    "EntryActions", "Merged %Ln entry(ies) into “{gloss}”.", "", len(hits)
                ).format(gloss=gloss)
            ),
        )


def prompt_delete_entries(
    page: QWidget, services: WindowServices, hits: Sequence[SearchResult]
) -> None:
    subject = (
        f"“{hits[0].gloss}”"
        if len(hits) == 1
        else QCoreApplication.translate("EntryActions", "%Ln entry(ies)", "", len(hits))
    )
    text = QCoreApplication.translate(
        "EntryActions",
        "Delete {subject}, with their videos? This can be undone until you close SignSeek.",
    ).format(subject=subject)
    if (
        len(hits) == 1
        or PromptDialog(
            page,
            QCoreApplication.translate("EntryActions", "Delete"),
            text,
            QCoreApplication.translate("EntryActions", "Delete"),
        ).run_modal()
    ):
        entry_ids = [hit.entry_id for hit in hits]
        services.submit_long_edit(
            QCoreApplication.translate("EntryActions", "Delete {subject}").format(subject=subject),
            lambda transaction, token: delete_entries(transaction, entry_ids, token),
            lambda _: services.undoable_message_posted.emit(
                QCoreApplication.translate("EntryActions", "Deleted {subject}.").format(
                    subject=subject
                )
            ),
        )


def prompt_import_file(page: QWidget, services: WindowServices) -> None:
    from signseek.gui.import_export.import_actions import (  # slow to import
        IMPORT_DIALOG_FILTER,
        open_import_preview,
    )
    from signseek.gui.import_export.package_actions import prompt_open_package

    name_filter = QCoreApplication.translate(
        "EntryActions", "Packages, sheets, annotations and clips ({patterns});;All files (*)"
    ).format(patterns=f"*.signseek {IMPORT_DIALOG_FILTER}")
    if selected_path := QFileDialog.getOpenFileName(
        page, QCoreApplication.translate("EntryActions", "Import a file"), "", name_filter
    )[0]:
        path = Path(selected_path)
        open_file = prompt_open_package if is_package_file(path) else open_import_preview
        open_file(page, services, path)


def prompt_import_directory(page: QWidget, services: WindowServices) -> None:
    from signseek.gui.import_export.import_actions import open_import_preview  # slow to import

    if selected_path := QFileDialog.getExistingDirectory(
        page, QCoreApplication.translate("EntryActions", "Import a folder")
    ):
        open_import_preview(page, services, Path(selected_path))


def start_starred_export(page: QWidget, services: WindowServices) -> None:
    from signseek.gui.import_export import export_actions  # not needed at startup
    from signseek_engine.export.selection import read_starred_subset

    services.submit_read(
        read_starred_subset, lambda subset: export_actions.prompt_export(page, services, subset)
    )


def start_entry_export(
    page: QWidget, services: WindowServices, hits: Sequence[SearchResult]
) -> None:
    from signseek.gui.import_export import export_actions  # not needed at startup
    from signseek_engine.export.selection import EntrySubset

    subset = EntrySubset(tuple(hit.entry_id for hit in hits))
    export_actions.prompt_export(page, services, subset)


def open_flagged_clips(page: QWidget, services: WindowServices) -> None:
    from signseek.gui.import_export.flagged_clips_dialog import (  # not needed at startup
        FlaggedClipsDialog,
    )

    FlaggedClipsDialog(page, services).open()


def start_export(page: QWidget, services: WindowServices, list_id: int | None) -> None:
    from signseek.gui.import_export import export_actions  # not needed at startup

    export_actions.prompt_export(page, services, list_id)
