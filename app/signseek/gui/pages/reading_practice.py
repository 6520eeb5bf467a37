"""The exercise in which the user types the word that the figure spells."""

import random

from signseek.gui.core.services import WindowServices
from signseek.gui.pages.base import BasePage
from signseek.gui.spelling.spelling_view import PaceSlider, SpellingView
from signseek.gui.study.verdict_banner import VerdictBanner
from signseek.gui.widgets.controls import (
    create_button,
    create_label,
    create_line_edit,
    create_row_layout,
)
from signseek.gui.widgets.icons import create_labelled_button
from signseek_engine.figure.fingerspelling import MAX_TEXT_LENGTH
from signseek_engine.study.grading import Verdict
from signseek_engine.study.spelling_practice import (
    compute_next_pace,
    generate_practice_words,
    is_reading_right,
)


class ReadingPracticePage(BasePage):
    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self.word = ""
        self._words = generate_practice_words(random.Random())
        self._is_answered = False
        self._right_count = self._answer_count = 0
        self.heading_label.set_full_text(self.tr("Read the spelling"))
        self.score_label = create_label(role="secondary")
        self.banner = VerdictBanner()
        self.spelling_view = SpellingView(services, self)
        self.spelling_view.is_looping = False
        self.answer_field = create_line_edit(
            self.tr("Your answer"), self.tr("Type the word. Enter alone repeats it.")
        )
        self.answer_field.setMaxLength(MAX_TEXT_LENGTH)
        self.submit_button = create_button("", "primary")
        self.submit_button.setMinimumWidth(120)
        self.repeat_button = create_labelled_button("repeat", self.tr("Again"))
        self.pace_slider = PaceSlider()
        self.header_layout.addWidget(self.score_label)
        self.body_layout.addWidget(self.spelling_view, 1)
        self.body_layout.addWidget(self.banner)
        row = create_row_layout(
            self.answer_field, self.submit_button, self.repeat_button, self.pace_slider
        )
        row.setStretch(0, 1)
        self.body_layout.addLayout(row)

        self.answer_field.returnPressed.connect(self._on_return_pressed)
        self.submit_button.clicked.connect(self._submit_answer)
        self.repeat_button.clicked.connect(self._spell_word)
        self.pace_slider.slider.actionTriggered.connect(self._on_slider_moved)

    def start_practice(self) -> None:
        self._right_count = self._answer_count = 0
        self.score_label.clear()
        self._show_next_word()

    def _show_next_word(self) -> None:
        self.word = next(self._words)
        self._is_answered = False
        self.banner.hide()
        self.answer_field.clear()
        self.answer_field.setReadOnly(False)
        self.submit_button.setText(self.tr("Check"))
        self.spelling_view.set_animation(None)
        self._spell_word()
        self.answer_field.setFocus()

    def _spell_word(self) -> None:
        self.spelling_view.spell_text(self.word, self.pace_slider.pace)

    def _on_slider_moved(self) -> None:
        slider = self.pace_slider.slider
        slider.setValue(slider.sliderPosition())  # Qt emits the action before it sets the value
        self._spell_word()

    def _on_return_pressed(self) -> None:
        if self._is_answered or self.answer_field.text().strip():
            self._submit_answer()
        else:
            self._spell_word()

    def _submit_answer(self) -> None:
        if self._is_answered:
            self._show_next_word()
            return
        is_right = is_reading_right(self.word, self.answer_field.text())
        self._is_answered = True
        self._answer_count += 1
        self._right_count += is_right
        self.score_label.setText(
            self.tr("{count} of {total} right").format(
                count=self._right_count, total=self._answer_count
            )
        )
        self.pace_slider.set_pace(compute_next_pace(self.pace_slider.pace, is_right=is_right))
        self.answer_field.setReadOnly(True)
        self.submit_button.setText(self.tr("Next word"))
        letters = "-".join(self.word.upper())
        if is_right:
            self.banner.show_verdict(Verdict.RIGHT, self.tr("Right"), letters)
        else:
            title = self.tr("It spelled {letters}").format(letters=letters)
            self.banner.show_verdict(Verdict.DIFFERENT, title, self.tr("Watch it once more."))
            self._spell_word()
