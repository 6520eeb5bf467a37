"""Rows of words: those that a clip spells, and typed ones that the figure offers to spell."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QVBoxLayout, QWidget

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.widgets.controls import ElidedLabel, create_button, create_row_layout
from signseek.gui.widgets.icons import set_button_icon
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import read_entry
from signseek_engine.lexicon.queries.summaries import read_entry_ids_by_word
from signseek_engine.search.service import SearchResult
from signseek_engine.spelling.reader import SpellingReading

_MAX_BUTTON_COUNT = 5
_MAX_TEXT_WIDTH_PIXELS = 170


class WordButtonRow(QWidget):
    """Shows as many of the first words as fit."""

    word_activated = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.words: Sequence[str] = []
        self.buttons = [create_button("") for _ in range(_MAX_BUTTON_COUNT)]
        self._row = create_row_layout(*self.buttons, None)
        self.setLayout(self._row)
        self.setMinimumWidth(1)
        for index, button in enumerate(self.buttons):
            button.clicked.connect(partial(self._activate_word, index))
        self._update_visibility()

    def set_words(self, words: Sequence[str], template: str = "{word}") -> list[QPushButton]:
        """Label a button for each of the first `words`, and return those buttons."""
        self.words = words[:_MAX_BUTTON_COUNT]
        for word, button in zip(self.words, self.buttons, strict=False):
            text = self.fontMetrics().elidedText(
                word, Qt.TextElideMode.ElideRight, _MAX_TEXT_WIDTH_PIXELS
            )
            button.setText(template.format(word=text).replace("&", "&&"))
            set_button_icon(button, "letters")
        self._update_visibility()
        return self.buttons[: len(self.words)]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_visibility()

    def _update_visibility(self) -> None:
        right = 0
        for index, button in enumerate(self.buttons):
            right += button.sizeHint().width() + self._row.spacing()
            button.setVisible(index < len(self.words) and (not index or right <= self.width()))

    def _activate_word(self, index: int) -> None:
        self.word_activated.emit(self.words[index])


class SpelledWordsPanel(QFrame):
    """The letters that were read, and the likeliest words. A word with no entry can be spelled."""

    entry_activated = Signal(object)  # a SearchResult
    spelling_requested = Signal(str)

    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self._services = services
        self._read_task = LatestTaskHandle()
        self._hits_by_word: dict[str, SearchResult] = {}
        self.letters_label = ElidedLabel("heading")
        self.word_row = WordButtonRow()
        self.word_row.word_activated.connect(self._activate_word)
        self.setProperty("role", "panel")
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 6, 12, 8)
        column.addWidget(self.letters_label)
        column.addWidget(self.word_row)
        self.hide()

    def show_reading(self, reading: SpellingReading | None) -> None:
        self._read_task.replace_task(None)
        self._hits_by_word = {}
        self.setVisible(reading is not None)
        if reading is None:
            return
        self.letters_label.set_full_text(
            self.tr("Fingerspelled? {letters}").format(letters="-".join(reading.text.upper()))
        )
        words = [candidate.word for candidate in reading.words] or [reading.text]
        self._show_words(words, {})
        self._read_task.replace_task(
            self._services.submit_read(
                lambda lexicon: _read_hits(lexicon, words), partial(self._show_words, words)
            )
        )

    def _show_words(self, words: list[str], hits_by_word: dict[str, SearchResult]) -> None:
        self._hits_by_word = hits_by_word
        for word, button in zip(words, self.word_row.set_words(words), strict=False):
            if word in hits_by_word:
                set_button_icon(button, "book")
                button.setToolTip(self.tr("Open its entry"))
            else:
                button.setToolTip(self.tr("It has no entry. See it spelled"))

    def _activate_word(self, word: str) -> None:
        if hit := self._hits_by_word.get(word):
            self.entry_activated.emit(hit)
        else:
            self.spelling_requested.emit(word)


def _read_hits(lexicon: Lexicon, words: Sequence[str]) -> dict[str, SearchResult]:
    return {
        word: SearchResult(entry_ids[0], read_entry(lexicon, entry_ids[0]).gloss)
        for word, entry_ids in read_entry_ids_by_word(lexicon, words).items()
        if entry_ids
    }
