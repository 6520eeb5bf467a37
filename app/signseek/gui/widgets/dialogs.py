"""Modal prompts. Unlike QMessageBox, they never interpret user text as markup."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QHBoxLayout, QRadioButton, QVBoxLayout, QWidget

from signseek.gui.widgets.controls import create_button, create_label

_DESCRIPTION_INDENT_PIXELS = 20  # aligns a description with the label of its radio button


class PromptDialog(QDialog):
    """A dialog with a message, optional input fields, and accept and cancel buttons."""

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        text: str,
        accept_text: str,
        fields: Sequence[QWidget] = (),
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(440)
        self.accept_button = create_button(accept_text, "primary")
        self.cancel_button = create_button(self.tr("Cancel"))
        self.accept_button.setDefault(True)
        self.accept_button.clicked.connect(self.accept)
        self.cancel_button.clicked.connect(self.reject)
        button_row = QHBoxLayout()
        button_row.addStretch()
        button_row.addWidget(self.cancel_button)
        button_row.addWidget(self.accept_button)
        column = QVBoxLayout(self)
        column.setSpacing(10)
        for widget in (create_label(text, wrap=True), *fields):
            column.addWidget(widget)
        column.addLayout(button_row)
        # Tab from the last field, then Enter, must not discard what was typed.
        self.setTabOrder(self.accept_button, self.cancel_button)
        (fields[0] if fields else self.accept_button).setFocus(Qt.FocusReason.TabFocusReason)

    def run_modal(self) -> bool:
        """Return whether the dialog was accepted.

        Its fields remain readable until the caller returns to the event loop.
        """
        is_accepted = bool(self.exec())
        self.deleteLater()
        return is_accepted


def show_error_dialog(message: str) -> None:
    dialog = PromptDialog(None, "SignSeek", message, QCoreApplication.translate("Dialogs", "Close"))
    dialog.cancel_button.hide()
    dialog.run_modal()


def prompt_for_save_path(
    parent: QWidget, title: str, file_type_name: str, suggested_path: Path
) -> Path | None:
    """Return the path that the user selects, or None if they cancel.

    A name without a suffix gets the suffix of `suggested_path`. If the returned path exists, the
    user has confirmed replacing it.
    """
    dialog = QFileDialog(
        parent, title, str(suggested_path.parent), f"{file_type_name} (*{suggested_path.suffix})"
    )
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(suggested_path.name)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path is None or path.suffix:
        return path
    # Not `setDefaultSuffix`: Qt appends that after a native dialog has confirmed the typed name.
    path = path.with_name(path.name + suggested_path.suffix)
    text = QCoreApplication.translate("Dialogs", "“{name}” already exists. Replace it?").format(
        name=path.name
    )
    return (
        path
        if not path.exists()
        or PromptDialog(
            parent, title, text, QCoreApplication.translate("Dialogs", "Replace")
        ).run_modal()
        else None
    )


class RadioChoiceDialog(PromptDialog):
    def __init__(
        self, parent: QWidget, title: str, text: str, options: Sequence[tuple[str, str]]
    ) -> None:
        """Create a radio button per (label, description) in `options`, and select the first."""
        self.radio_buttons = [QRadioButton(name) for name, _ in options]
        group = QWidget()
        column = QVBoxLayout(group)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for radio_button, (_, description) in zip(self.radio_buttons, options, strict=True):
            radio_button.setAccessibleDescription(description)
            description_label = create_label(description, "secondary", wrap=True)
            description_label.setContentsMargins(_DESCRIPTION_INDENT_PIXELS, 0, 0, 10)
            column.addWidget(radio_button)
            column.addWidget(description_label)
        group.setFocusProxy(self.radio_buttons[0])
        super().__init__(parent, title, text, self.tr("Continue"), [group])
        self.radio_buttons[0].setChecked(True)

    @property
    def selected_index(self) -> int:
        return [radio_button.isChecked() for radio_button in self.radio_buttons].index(True)
