"""A field for one part of a meaning, or for a sense. It is saved when it loses focus."""

from collections.abc import Callable

from PySide6.QtWidgets import QVBoxLayout, QWidget

from signseek.gui.core.services import WindowServices
from signseek.gui.core.terms import mark_model_labelled
from signseek.gui.widgets.controls import create_label, create_line_edit
from signseek_engine.lexicon.database import Transaction
from signseek_engine.metadata.glosses import normalise_text
from signseek_engine.metadata.meaning import LabelledText


class LabelledTextField(QWidget):
    """`write_value` stores a text in the entry or form with the given ID."""

    def __init__(
        self,
        services: WindowServices,
        name: str,
        write_value: Callable[[Transaction, int, LabelledText], None],
    ) -> None:
        super().__init__()
        self._services = services
        self._name = name
        self._write_value = write_value
        self._row_id: int | None = None
        self._saved_text = ""
        self._pending: dict[int, str] = {}  # by row ID; submitted, not yet completed
        services.database_idle.connect(self._clear_pending)
        self.name_label = create_label(name, "small")
        self.line_edit = create_line_edit(name)
        self.line_edit.editingFinished.connect(self.save_changes)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.name_label)
        layout.addWidget(self.line_edit)

    def show_value(self, row_id: int, value: LabelledText) -> None:
        """Show `value`, unless the field holds an unsaved change to the same row."""
        if row_id != self._row_id:
            self.save_changes()
        elif self._read_text() != self._saved_text:
            return
        self._row_id = row_id
        self._saved_text = value.text
        self.name_label.setText(
            mark_model_labelled(self._name, model_labelled=value.model_labelled)
        )
        if self._read_text() != value.text:
            self.line_edit.setText(value.text)
            self.line_edit.setCursorPosition(0)

    def save_changes(self) -> None:
        row_id, text = self._row_id, self._read_text()
        if row_id is None or text == self._pending.get(row_id, self._saved_text):
            return

        def handle_saved(_: None) -> None:
            if self._row_id == row_id:
                self._saved_text = text
                self.name_label.setText(self._name)

        self._pending[row_id] = text
        self._services.submit_edit(
            self.tr("Edit the {name}").format(name=self._name.lower()),
            lambda transaction: self._write_value(transaction, row_id, LabelledText(text)),
            handle_saved,
        )

    def _read_text(self) -> str:
        return normalise_text(self.line_edit.text())

    def _clear_pending(self) -> None:
        self._pending.clear()
