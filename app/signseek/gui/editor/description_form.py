"""The fields for confirming or correcting a form's description."""

from PySide6.QtWidgets import QGridLayout, QWidget

from signseek.gui.core.services import WindowServices
from signseek.gui.core.terms import translate_term
from signseek.gui.lookup.description_pickers import AspectPicker
from signseek.gui.widgets.controls import create_button, create_label
from signseek.gui.widgets.submit_guard import connect_submit
from signseek_engine.lexicon.edits.forms import set_form_description
from signseek_engine.lexicon.queries.entries import Form
from signseek_engine.metadata.description import Aspect


class DescriptionForm(QWidget):
    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self._services = services
        self._form: Form | None = None
        self.pickers = {aspect: AspectPicker(aspect, self.tr("Not stated")) for aspect in Aspect}
        self.status_labels = {aspect: create_label(role="small") for aspect in Aspect}
        self.confirm_button = create_button(self.tr("Confirm the description"))
        connect_submit(self.confirm_button, services, lambda: self._save_aspects(list(Aspect)))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        for row, (aspect, picker) in enumerate(self.pickers.items()):
            picker.value_selected.connect(lambda aspect=aspect: self._save_aspects([aspect]))
            for column, widget in enumerate(
                (create_label(translate_term(aspect)), picker, self.status_labels[aspect])
            ):
                grid.addWidget(widget, row, column)
        grid.addWidget(self.confirm_button, len(Aspect), 1, 1, 2)

    def show_form(self, form: Form) -> None:
        self._form = form
        values = form.description.most_likely_values
        estimated_aspects = values.keys() - form.description.stated_aspects
        for aspect, picker in self.pickers.items():
            picker.set_value(values.get(aspect, ""))
            status_text = (
                self.tr("estimated") if aspect in estimated_aspects else self.tr("confirmed")
            )
            self.status_labels[aspect].setText(status_text if aspect in values else "")
        self.confirm_button.setEnabled(bool(estimated_aspects))

    def _save_aspects(self, aspects: list[Aspect]) -> None:
        if form := self._form:
            selected_values = {aspect: self.pickers[aspect].value for aspect in aspects}
            stated_values = {
                aspect: value
                for aspect, value in (form.description.stated_values | selected_values).items()
                if value
            }
            self._services.submit_edit(
                self.tr("Describe a form"),
                lambda transaction: set_form_description(transaction, form.id, stated_values),
            )
