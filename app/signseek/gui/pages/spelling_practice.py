"""The exercise in which the user spells a word to the camera."""

import random

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent

from signseek.gui.core.services import WindowServices
from signseek.gui.pages.base import BasePage
from signseek.gui.spelling.letter_row import LetterRow
from signseek.gui.spelling.spelling_view import SpellingView
from signseek.gui.study.verdict_banner import VerdictBanner
from signseek.gui.widgets.controls import create_button, create_label, create_row_layout
from signseek.gui.widgets.icons import create_labelled_button
from signseek_engine.live.session import FrameResult
from signseek_engine.spelling.alphabet import replace_ambiguous_digits
from signseek_engine.spelling.incremental import IncrementalSpellingReader
from signseek_engine.study.grading import Verdict
from signseek_engine.study.spelling_practice import (
    INITIAL_PACE,
    generate_practice_words,
    mark_spelling,
)
from signseek_engine.tracking.track import POINT_COUNT

_NEXT_WORD_DELAY_MS = 2500  # so that the user need not reach for the keyboard
_MAX_SHOWN_LETTER_COUNT = 14
_MISSING_POINTS = np.full((POINT_COUNT, 3), np.nan, np.float32)


class SpellingPracticePage(BasePage):
    def __init__(self, services: WindowServices) -> None:
        super().__init__(shows_camera=True)
        self.word = ""
        self._words = generate_practice_words(random.Random())
        self._reader: IncrementalSpellingReader | None = None  # None after the verdict
        self._last_frame_time = -np.inf
        self._hint_letter: str | None = None
        self.next_word_timer = QTimer(self, singleShot=True, interval=_NEXT_WORD_DELAY_MS)
        self.heading_label.set_full_text(self.tr("Spell it to the camera"))
        self.word_row = LetterRow("prompt")
        self.hint_view = SpellingView(services, self)
        self.hint_view.setAccessibleName(self.tr("The next letter"))
        self.status_label = create_label(role="secondary", wrap=True)
        self.status_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.seen_row = LetterRow()
        self.banner = VerdictBanner()
        self.hint_button = create_labelled_button("eye", self.tr("Show the next letter"))
        self.hint_button.setCheckable(True)
        self.restart_button = create_labelled_button("repeat", self.tr("Start again"))
        self.next_button = create_button(self.tr("Next word"), "primary")
        for widget in (self.word_row, self.hint_view, self.status_label, self.seen_row):
            self.body_layout.addWidget(widget, stretch=widget is self.hint_view)
        self.body_layout.addWidget(self.banner)
        self.body_layout.addLayout(
            create_row_layout(self.hint_button, None, self.restart_button, self.next_button)
        )
        self.set_has_camera(has_camera=True)

        self.hint_button.toggled.connect(self._update_hint)
        self.restart_button.clicked.connect(lambda: self.show_word(self.word))
        self.next_button.clicked.connect(self.show_next_word)
        self.next_word_timer.timeout.connect(self.show_next_word)

    def set_has_camera(self, *, has_camera: bool) -> None:
        self.status_label.setText(
            self.tr("Hold each letter beside your shoulder. The camera has seen:")
            if has_camera
            else self.tr("This exercise needs a camera, and none was found.")
        )

    def show_next_word(self) -> None:
        self.show_word(next(self._words))

    def show_word(self, word: str) -> None:
        self.word = word
        self.next_word_timer.stop()
        self._reader = IncrementalSpellingReader()
        self.banner.hide()
        self._show_seen_text("")

    def handle_frame(self, frame_result: FrameResult) -> None:
        time_seconds, points = frame_result.frame.time, frame_result.points
        if self._reader and time_seconds <= self._last_frame_time:  # the camera restarted
            self.show_word(self.word)
        self._last_frame_time = time_seconds
        if self._reader:
            self._reader.add_frame(time_seconds, _MISSING_POINTS if points is None else points)
            self._show_seen_text(replace_ambiguous_digits(self._reader.text))

    def hideEvent(self, event: QHideEvent) -> None:
        self.next_word_timer.stop()

    def _show_seen_text(self, text: str) -> None:
        progress = mark_spelling(self.word, text)
        self.word_row.set_letters(self.word, range(progress.matched_count))
        self.seen_row.set_letters(text[-_MAX_SHOWN_LETTER_COUNT:])
        self._update_hint()
        if progress.verdict is None:
            return
        self._reader = None
        self.next_word_timer.start()
        if progress.verdict is Verdict.RIGHT:
            self.banner.show_verdict(progress.verdict, self.tr("Right"))
        else:
            detail = self.tr("Every letter was there, with others between them.")
            self.banner.show_verdict(progress.verdict, self.tr("Nearly"), detail)

    def _update_hint(self) -> None:
        index = len(self.word_row.highlighted_range)
        letter = self.word[index : index + 1] if self.hint_button.isChecked() else ""
        if letter != self._hint_letter:
            self._hint_letter = letter
            self.hint_view.spell_text(letter, INITIAL_PACE)
