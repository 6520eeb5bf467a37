"""Actions on the form or example that is selected on the edit page."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from signseek.gui.core.services import WindowServices
from signseek.gui.editor.credit_fields import CreditForm
from signseek.gui.editor.forms_tree import format_form_name
from signseek.gui.widgets.controls import create_combo_box, create_line_edit, set_combo_items
from signseek.gui.widgets.dialogs import PromptDialog
from signseek.gui.widgets.progress_dialog import run_with_progress_dialog
from signseek_engine.clips.recording import Recording, create_recording_from_file
from signseek_engine.lexicon.edits import examples
from signseek_engine.lexicon.edits.entries import split_entry
from signseek_engine.lexicon.edits.forms import delete_form
from signseek_engine.lexicon.queries.entries import Entry, Example, Form
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.util.filesystem import sanitise_file_name
from signseek_engine.video import VIDEO_SUFFIXES


@dataclass(frozen=True)
class FormActionContext:
    page: QWidget
    services: WindowServices
    entry: Entry
    form: Form
    example: Example | None


FormAction = Callable[[FormActionContext], None]


def prompt_add_video(context: FormActionContext) -> None:
    """Prompt for a video file, its camera view and its credit, and add it to the entry.

    A front view is added to the form that it matches, and any other view to `context.form`.
    """
    page = context.page
    services = context.services
    patterns = " ".join(f"*{suffix}" for suffix in sorted({*VIDEO_SUFFIXES, ".pose"}))
    selected_path, _ = QFileDialog.getOpenFileName(
        page,
        QCoreApplication.translate("FormActions", "Add a video"),
        "",
        QCoreApplication.translate("FormActions", "Videos ({patterns});;All (*)").format(
            patterns=patterns
        ),
    )
    if not selected_path:
        return
    path = Path(selected_path)
    view_combo = create_combo_box(QCoreApplication.translate("FormActions", "Camera view"))
    credit_form = CreditForm(services.settings)
    camera_angles = {
        QCoreApplication.translate("FormActions", "From the front"): CameraAngle.FRONT,
        QCoreApplication.translate(
            "FormActions", "From the side (shown, and not matched)"
        ): CameraAngle.SIDE,
        QCoreApplication.translate(
            "FormActions", "The face close up (shown, and not matched)"
        ): CameraAngle.FACE,
    }
    view_combo.addItems(list(camera_angles))
    if not PromptDialog(
        page,
        QCoreApplication.translate("FormActions", "Add a video"),
        sanitise_file_name(path.name),
        QCoreApplication.translate("FormActions", "Add"),
        [view_combo, credit_form],
    ).run_modal():
        return
    camera_angle = camera_angles[view_combo.currentText()]
    credit = credit_form.save_as_default()

    def save_recording(recording: Recording) -> None:
        example = examples.NewExample(recording, sanitise_file_name(path.name), credit)
        services.submit_edit(
            QCoreApplication.translate("FormActions", "Add a video to “{gloss}”").format(
                gloss=context.entry.gloss
            ),
            lambda transaction: examples.add_example_to_entry(
                transaction, context.entry.id, example, context.form.id
            ),
        )

    run_with_progress_dialog(
        page,
        services,
        QCoreApplication.translate("FormActions", "Reading the video"),
        lambda _: create_recording_from_file(path, camera_angle),
        save_recording,
    )


def prompt_edit_credit(context: FormActionContext) -> None:
    if example := context.example:
        credit_form = CreditForm(context.services.settings, example.credit)
        text = QCoreApplication.translate("FormActions", "This is shown wherever the video is.")
        if PromptDialog(
            context.page,
            QCoreApplication.translate("FormActions", "Credit"),
            text,
            QCoreApplication.translate("FormActions", "Save"),
            [credit_form],
        ).run_modal():
            credit = credit_form.credit
            context.services.submit_edit(
                QCoreApplication.translate("FormActions", "Edit a credit"),
                lambda transaction: examples.set_example_credit(transaction, example.id, credit),
            )


def prompt_move_example(context: FormActionContext) -> None:
    if example := context.example:
        numbered_forms = enumerate(context.entry.forms, start=1)
        other_forms = [
            (format_form_name(form, number), form.id)
            for number, form in numbered_forms
            if form is not context.form
        ]
        form_combo = create_combo_box(QCoreApplication.translate("FormActions", "Form"))
        set_combo_items(
            form_combo,
            [(QCoreApplication.translate("FormActions", "A new form"), None), *other_forms],
        )
        if PromptDialog(
            context.page,
            QCoreApplication.translate("FormActions", "Move"),
            QCoreApplication.translate("FormActions", "File this example under:"),
            QCoreApplication.translate("FormActions", "Move"),
            [form_combo],
        ).run_modal():
            target_form_id = form_combo.currentData()
            context.services.submit_edit(
                QCoreApplication.translate("FormActions", "Move an example"),
                lambda transaction: examples.move_example(transaction, example.id, target_form_id),
            )


def prompt_split_form(context: FormActionContext) -> None:
    gloss_field = create_line_edit(QCoreApplication.translate("FormActions", "Gloss"))
    gloss_field.setText(context.entry.gloss)
    text = QCoreApplication.translate(
        "FormActions", "This form becomes an entry of its own. Its gloss may stay the same:"
    )
    if PromptDialog(
        context.page,
        QCoreApplication.translate("FormActions", "Split off"),
        text,
        QCoreApplication.translate("FormActions", "Split off"),
        [gloss_field],
    ).run_modal():
        gloss = gloss_field.text()
        context.services.submit_edit(
            QCoreApplication.translate("FormActions", "Split “{gloss}”").format(
                gloss=context.entry.gloss
            ),
            lambda transaction: split_entry(transaction, context.form.id, gloss),
            lambda _: context.services.undoable_message_posted.emit(
                QCoreApplication.translate(
                    "FormActions", "“{gloss}” is now an entry of its own."
                ).format(gloss=gloss)
            ),
        )


def delete_selected_form_or_example(context: FormActionContext) -> None:
    example = context.example
    services = context.services
    undo_template, message_template = (
        (
            QCoreApplication.translate("FormActions", "Delete an example of “{gloss}”"),
            QCoreApplication.translate("FormActions", "Deleted an example of “{gloss}”."),
        )
        if example
        else (
            QCoreApplication.translate("FormActions", "Delete a form of “{gloss}”"),
            QCoreApplication.translate("FormActions", "Deleted a form of “{gloss}”."),
        )
    )
    message = message_template.format(gloss=context.entry.gloss)
    delete_item, item_id = (
        (examples.delete_example, example.id) if example else (delete_form, context.form.id)
    )
    services.submit_edit(
        undo_template.format(gloss=context.entry.gloss),
        lambda transaction: delete_item(transaction, item_id),
        lambda _: services.undoable_message_posted.emit(message),
    )
