"""The entry page's display of a form's sense, and of how to make it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from signseek_engine.export.captions import format_sense_caption
from signseek_engine.lexicon.queries.entries import Form


class FormTextLabel(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(1)

    def show_form(self, form: Form) -> None:
        instruction = form.instruction
        notice = self.tr(
            "No example yet. Only its description is known, so find a video before you learn it."
        )
        lines = [
            notice if form.is_described else "",
            format_sense_caption(form),
            instruction.display_text if instruction else "",
        ]
        self.setText("\n".join(filter(None, lines)))
        self.setVisible(any(lines))
