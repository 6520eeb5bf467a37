"""The entry page's display of an entry's meaning."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from signseek.gui.core.terms import mark_model_labelled
from signseek.gui.widgets.controls import create_label
from signseek_engine.metadata.meaning import Meaning, MeaningField

_TEXT_FORMATS = {MeaningField.EXAMPLE_SENTENCE: "“{}”"}


class MeaningPanel(QWidget):
    """Shows a person's text and a model's text under separate headings."""

    def __init__(self) -> None:
        super().__init__()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        # Both are keyed by `model_labelled`.
        self.heading_labels = {
            key: create_label(mark_model_labelled(self.tr("Meaning"), model_labelled=key), "small")
            for key in (False, True)
        }
        self.text_labels = {key: create_label(wrap=True) for key in self.heading_labels}
        for key, text_label in self.text_labels.items():
            text_label.setMinimumWidth(1)
            layout.addWidget(self.heading_labels[key])
            layout.addWidget(text_label)

    def show_meaning(self, meaning: Meaning) -> None:
        for model_labelled, text_label in self.text_labels.items():
            lines = [
                _TEXT_FORMATS.get(field, "{}").format(value.text)
                for field, value in meaning.values_by_field.items()
                if value.text and value.model_labelled == model_labelled
            ]
            text_label.setText("\n".join(lines))
            text_label.setVisible(bool(lines))
            self.heading_labels[model_labelled].setVisible(bool(lines))
        self.setVisible(meaning != Meaning())
