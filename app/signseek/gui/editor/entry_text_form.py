"""The fields for an entry's text and meaning. Each is saved when it loses focus."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget

from signseek.gui.core.services import WindowServices
from signseek.gui.core.terms import translate_term
from signseek.gui.editor.labelled_text_field import LabelledTextField
from signseek.gui.widgets.controls import create_label, create_line_edit
from signseek_engine.lexicon.database import Transaction
from signseek_engine.lexicon.edits.entries import read_entry_text, update_entry_text
from signseek_engine.lexicon.edits.meanings import set_meaning_field
from signseek_engine.lexicon.queries.entries import Entry
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.glosses import parse_word_list
from signseek_engine.metadata.meaning import MeaningField


class EntryTextForm(QWidget):
    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self._services = services
        self._entry_id: int | None = None
        self._saved_text = EntryText("")
        self._pending: dict[int, EntryText] = {}  # by entry ID; submitted, not yet completed
        services.database_idle.connect(self._clear_pending)
        self.gloss_field = create_line_edit(self.tr("Gloss"))
        self.notes_field = QPlainTextEdit()
        self.words_field, self.topics_field = (
            create_line_edit(name, self.tr("With commas between"))
            for name in (self.tr("Words"), self.tr("Topics"))
        )
        self._model_labelled_label = create_label(
            self.tr("These words and topics are model-labelled."), "small", wrap=True
        )
        self.notes_field.setAccessibleName(self.tr("Notes"))
        self.notes_field.setTabChangesFocus(True)
        self.notes_field.installEventFilter(self)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for field in (self.gloss_field, self.words_field, self.topics_field, self.notes_field):
            layout.addWidget(create_label(field.accessibleName(), "small"))
            layout.addWidget(field)
        self.meaning_fields = {
            field: LabelledTextField(
                services, translate_term(field.label), partial(set_meaning_field, field=field)
            )
            for field in MeaningField
        }
        widgets = [self._model_labelled_label, *self.meaning_fields.values()]
        for index, widget in enumerate(widgets, start=6):  # between the topics and the notes
            layout.insertWidget(index, widget)
        line_edits = [field.line_edit for field in self.meaning_fields.values()]
        for first, second in pairwise([self.topics_field, *line_edits, self.notes_field]):
            QWidget.setTabOrder(first, second)
        for field in (self.gloss_field, self.words_field, self.topics_field):
            field.editingFinished.connect(self.save_changes)

    def show_entry(self, entry: Entry) -> None:
        """Fill the fields from `entry`, unless they hold unsaved changes to the same entry."""
        has_unsaved_changes = self._entry_id == entry.id and self._read_fields() != self._saved_text
        self._entry_id = entry.id
        self._model_labelled_label.setVisible(entry.model_labelled)
        for meaning_field, value in entry.meaning.values_by_field.items():
            self.meaning_fields[meaning_field].show_value(entry.id, value)
        if has_unsaved_changes:
            return
        entry_text = entry.text
        texts = (entry_text.gloss, ", ".join(entry_text.words), ", ".join(entry_text.topics))
        for field, text in zip(
            (self.gloss_field, self.words_field, self.topics_field), texts, strict=True
        ):
            if field.text() != text:
                field.setText(text)
                field.setCursorPosition(0)
        if self.notes_field.toPlainText() != entry_text.notes:
            self.notes_field.setPlainText(entry_text.notes)
        self._saved_text = self._read_fields()

    def save_changes(self) -> None:
        """Save only the modified fields, so that edits from another window are preserved."""
        for meaning_field in self.meaning_fields.values():
            meaning_field.save_changes()
        if not self.gloss_field.text().strip():
            self.gloss_field.setText(self._saved_text.gloss)
        if (entry_id := self._entry_id) is None:
            return
        previous_text = self._pending.get(entry_id, self._saved_text)
        current_text = self._read_fields()
        changes = {
            field_name: value
            for field_name, value in vars(current_text).items()
            if value != getattr(previous_text, field_name)
        }
        if not changes:
            return

        def apply_changes(transaction: Transaction) -> None:
            update_entry_text(
                transaction, entry_id, replace(read_entry_text(transaction, entry_id), **changes)
            )

        def handle_saved(_: None) -> None:
            if self._entry_id == entry_id:
                self._saved_text = current_text

        template = self.tr("Rename “{gloss}”") if "gloss" in changes else self.tr("Edit “{gloss}”")
        self._pending[entry_id] = current_text
        self._services.submit_edit(
            template.format(gloss=previous_text.gloss), apply_changes, handle_saved
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.FocusOut:
            self.save_changes()
        return False

    def _clear_pending(self) -> None:
        self._pending.clear()

    def _read_fields(self) -> EntryText:
        words, topics = (
            tuple(parse_word_list(field.text())) for field in (self.words_field, self.topics_field)
        )
        return EntryText(self.gloss_field.text(), words, topics, self.notes_field.toPlainText())
