"""A word in large letters, of which a range is highlighted."""

from html import escape

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QLabel


class LetterRow(QLabel):
    def __init__(self, role: str = "title") -> None:
        super().__init__()
        self.letters = ""
        self.highlighted_range = range(0)
        self.setProperty("role", role)
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setWordWrap(True)
        self.setMinimumWidth(1)

    def set_letters(self, letters: str, highlighted_range: range = range(0)) -> None:
        self.letters, self.highlighted_range = letters, highlighted_range
        # The underline makes the highlight independent of colour vision.
        colour = self.palette().highlight().color().name()
        cells = [
            f'<u style="color: {colour}">{cell}</u>' if index in highlighted_range else cell
            for index, cell in enumerate(map(escape, letters.upper().replace(" ", "·")))
        ]
        self.setText(" ".join(cells) or "\N{NO-BREAK SPACE}")
        self.setAccessibleName(" ".join(letters.upper()))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            self.set_letters(self.letters, self.highlighted_range)
        super().changeEvent(event)
