"""A tree widget of an entry's forms, with each form's examples as children."""

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from signseek.gui.core.terms import translate_term
from signseek_engine.lexicon.queries.entries import Entry, Example, Form

_ITEM_IDS_ROLE = Qt.ItemDataRole.UserRole


class FormsTreeWidget(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entry: Entry | None = None
        self.setAccessibleName(self.tr("Forms and examples"))
        self.setHeaderHidden(True)
        self.setItemsExpandable(False)
        self.setRootIsDecorated(False)

    @property
    def selected_form_and_example(self) -> tuple[Form, Example | None] | None:
        if not (self.entry and (item := self.currentItem())):
            return None
        form_id, example_id = item.data(0, _ITEM_IDS_ROLE)
        form = self.entry.get_form(form_id)
        return form, next((example for example in form.examples if example.id == example_id), None)

    def show_entry(self, entry: Entry, form_id: int | None) -> None:
        """Show `entry`, keeping the selection if it still exists.

        With no previous selection, select the form with `form_id`.
        """
        selected_form, selected_example = self.selected_form_and_example or (None, None)
        self.entry = entry
        selected_form_id = entry.get_form(selected_form.id if selected_form else form_id).id
        self.blockSignals(True)
        self.clear()
        for number, form in enumerate(entry.forms, start=1):
            form_item = QTreeWidgetItem(self, [format_form_name(form, number)])
            form_item.setData(0, _ITEM_IDS_ROLE, (form.id, 0))
            if form.id == selected_form_id and not self.currentItem():
                self.setCurrentItem(form_item)
            for example in form.examples:
                example_item = QTreeWidgetItem(form_item, [example.display_name])
                example_item.setData(0, _ITEM_IDS_ROLE, (form.id, example.id))
                if selected_example and example.id == selected_example.id:
                    self.setCurrentItem(example_item)
        self.expandAll()
        self.blockSignals(False)


def format_form_name(form: Form, form_number: int) -> str:
    values = list(form.description.most_likely_values.values())[:2]
    description = ", ".join(map(translate_term, values)).lower()
    name = (
        f"“{form.sense.text}”"
        if form.sense.text
        else QCoreApplication.translate("FormsTree", "Form {form_number}").format(
            form_number=form_number
        )
    )
    return f"{name}: {description}" if description else name
