"""The action that opens a package: merges it into the open lexicon or creates a new lexicon."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from signseek.export.messages import format_merge_summary, format_quoted_names
from signseek.gui.core.services import WindowServices
from signseek.gui.import_export.export_actions import suggest_output_path
from signseek.gui.widgets.dialogs import RadioChoiceDialog, prompt_for_save_path
from signseek.gui.widgets.progress_dialog import run_with_progress_dialog
from signseek_engine.lexicon.undo_stack import UndoStep
from signseek_engine.lexicon_packages.manifest import PackageManifest
from signseek_engine.lexicon_packages.merge import (
    MergeResult,
    create_lexicon_from_package,
    has_language_mismatch,
    merge_package,
)
from signseek_engine.lexicon_packages.reader import open_package, read_manifest
from signseek_engine.util.progress import CancellationToken


def prompt_open_package(parent: QWidget, services: WindowServices, path: Path) -> None:
    def prompt_for_action(manifest_and_language: tuple[PackageManifest, str]) -> None:
        manifest, language = manifest_and_language
        entries_text = QCoreApplication.translate(
            "PackageActions", "%Ln entry(ies)", "", manifest.entry_count
        )
        videos_text = QCoreApplication.translate(
            "PackageActions", "%Ln video(s)", "", manifest.video_count
        )
        text = QCoreApplication.translate(
            "PackageActions", "{name} holds {entries_text} and {videos_text}."
        ).format(
            name=format_quoted_names([manifest.title]),
            entries_text=entries_text,
            videos_text=videos_text,
        )
        merge_option = (
            QCoreApplication.translate("PackageActions", "Merge it into this lexicon"),
            QCoreApplication.translate(
                "PackageActions", "Your own edits, stars and deletions stay. It can be undone."
            ),
        )
        new_lexicon_option = (
            QCoreApplication.translate("PackageActions", "Open it as a new lexicon"),
            QCoreApplication.translate(
                "PackageActions", "It gets a file of its own, and this lexicon stays as it is."
            ),
        )
        options = [merge_option, new_lexicon_option]
        if has_language_mismatch(manifest, language):
            text += " " + QCoreApplication.translate(
                "PackageActions", "It is in {name}, and this lexicon is not."
            ).format(name=format_quoted_names([manifest.language]))
            options.reverse()
        dialog = RadioChoiceDialog(
            parent, QCoreApplication.translate("PackageActions", "Open a package"), text, options
        )
        if dialog.run_modal():
            run_action = (
                _run_package_merge
                if options[dialog.selected_index] is merge_option
                else _open_package_as_new_lexicon
            )
            run_action(parent, services, path, manifest.title)

    def read_manifest_and_language(_: CancellationToken) -> tuple[PackageManifest, str]:
        return read_manifest(path), services.lexicon.language

    run_with_progress_dialog(
        parent,
        services,
        QCoreApplication.translate("PackageActions", "Reading the package"),
        read_manifest_and_language,
        prompt_for_action,
    )


def _run_package_merge(parent: QWidget, services: WindowServices, path: Path, title: str) -> None:
    undo_step = UndoStep(
        QCoreApplication.translate("PackageActions", "Merge {name}").format(
            name=format_quoted_names([title])
        )
    )

    def run_merge(cancellation_token: CancellationToken) -> MergeResult:
        with open_package(path) as package:
            begin_transaction = partial(services.undo_stack.begin_undoable_transaction, undo_step)
            return merge_package(services.lexicon, package, cancellation_token, begin_transaction)

    def show_result(result: MergeResult) -> None:
        if result.lesson_list_id:  # first, because navigation clears the message
            services.lesson_received.emit(result.lesson_list_id)
        signal = (
            services.undoable_message_posted if undo_step.rows_after else services.message_posted
        )
        signal.emit(format_merge_summary(result))

    run_with_progress_dialog(
        parent,
        services,
        QCoreApplication.translate("PackageActions", "Merging"),
        run_merge,
        show_result,
    )


def _open_package_as_new_lexicon(
    parent: QWidget, services: WindowServices, path: Path, title: str
) -> None:
    if lexicon_path := prompt_for_save_path(
        parent,
        QCoreApplication.translate("PackageActions", "New lexicon"),
        QCoreApplication.translate("PackageActions", "Lexicon"),
        suggest_output_path(title, ".db"),
    ):
        create_lexicon = partial(create_lexicon_from_package, path, lexicon_path)
        run_with_progress_dialog(
            parent,
            services,
            QCoreApplication.translate("PackageActions", "Opening"),
            create_lexicon,
            lambda result: services.package_lexicon_created.emit(
                lexicon_path, result.lesson_list_id
            ),
        )
