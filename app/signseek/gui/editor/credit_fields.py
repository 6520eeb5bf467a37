"""The fields for a video's credit: signer, source and licence."""

from dataclasses import asdict

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from signseek.gui.core.settings import DEFAULT_CREDIT_FIELDS
from signseek.gui.core.terms import translate_term
from signseek.gui.widgets.controls import create_line_edit, create_row_layout
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.glosses import normalise_text


class CreditForm(QWidget):
    """One line edit per `Credit` field. If `credit` is None, they start with the saved defaults."""

    def __init__(self, settings: QSettings, credit: Credit | None = None) -> None:
        super().__init__()
        self._settings = settings
        self.fields = {}
        for name, text in asdict(credit or Credit()).items():
            label = translate_term(name.capitalize())
            self.fields[name] = field = create_line_edit(label, label)
            field.setText(text if credit else DEFAULT_CREDIT_FIELDS[name].read_value(settings))
        self.setLayout(create_row_layout(*self.fields.values()))
        self.setFocusProxy(self.fields["signer"])

    @property
    def credit(self) -> Credit:
        return Credit(**{name: normalise_text(field.text()) for name, field in self.fields.items()})

    def save_as_default(self) -> Credit:
        for name, text in asdict(self.credit).items():
            DEFAULT_CREDIT_FIELDS[name].write_value(self._settings, text)
        return self.credit
