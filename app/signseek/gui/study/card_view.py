"""The widgets of one study card. The session page decides which side of the card they show."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from fsrs import Rating
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.services import WindowServices
from signseek.gui.study.answer_buttons import AnswerButtons
from signseek.gui.study.answer_view import AnswerView
from signseek.gui.study.time_text import format_interval
from signseek.gui.widgets.controls import (
    ElidedLabel,
    create_button,
    create_label,
    create_row_layout,
)
from signseek.gui.widgets.icons import create_labelled_button
from signseek.gui.widgets.shortcuts import bind_shortcuts
from signseek.painting.animation import Animation
from signseek_engine.lexicon.queries.entries import Entry, Form
from signseek_engine.study.choices import WordChoice
from signseek_engine.study.grading import format_word


@dataclass(frozen=True)
class CardContent:
    entry: Entry
    form: Form
    animation: Animation | None
    choices: Sequence[WordChoice]

    @property
    def word(self) -> str:
        return format_word(self.entry, self.form)


class CardView(QWidget):
    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self.title_label = ElidedLabel("title")
        self.instruction_label = create_label(role="secondary", wrap=True)
        self.word_label = create_label(role="prompt", wrap=True)
        self.definition_label = create_label(role="secondary", wrap=True)
        self.answer_view = AnswerView(services)
        self.answer_buttons = AnswerButtons(services)
        self.hint_label = create_label(wrap=True)
        self.wait_button = create_labelled_button("pause", ActionId.PAUSE_STUDY.text)
        self.next_button = create_button("", "primary")
        self.next_button.setMinimumWidth(150)
        bind_shortcuts(self.wait_button, ActionId.PAUSE_STUDY, self.wait_button.click)

        self._word_panel = QWidget()
        word_column = QVBoxLayout(self._word_panel)
        word_column.addStretch()
        for label in (self.word_label, self.definition_label):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            word_column.addWidget(label)
        word_column.addStretch()
        for label in (self.word_label, self.definition_label, self.instruction_label):
            label.setMinimumWidth(1)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._word_panel)
        self._stack.addWidget(self.answer_view)
        footer_row = create_row_layout(self.hint_label, self.wait_button, self.next_button)
        footer_row.setStretch(0, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.title_label)
        column.addWidget(self.instruction_label)
        column.addWidget(self._stack, 1)
        column.addWidget(self.answer_buttons)
        column.addLayout(footer_row)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.clear_card()

    def clear_card(self) -> None:
        if self.isVisible():
            self.setFocus()  # otherwise hiding the focused button moves the focus off the page
        self.answer_view.clear_answer()
        self._stack.setCurrentWidget(self._word_panel)
        self._set_title("")
        for label in (self.word_label, self.definition_label, self.hint_label):
            label.clear()
        for widget in (self.answer_buttons, self.wait_button, self.next_button):
            widget.hide()

    def show_word(self, content: CardContent) -> None:
        """Ask for the sign, with its example hidden."""
        self._set_title(self.tr("Sign this word"))
        self.word_label.setText(content.word)
        if not content.form.sense.text:  # the definition covers every sense
            self.definition_label.setText(content.entry.meaning.definition.display_text)
        self.show_next_button(self.tr("Show the sign"))

    def show_sign(self, content: CardContent) -> None:
        """Ask for the word of the example."""
        self._set_title(self.tr("What does this sign mean?"))
        self.answer_view.show_example(content.animation, hide_word=True)
        self._stack.setCurrentWidget(self.answer_view)
        if content.choices:
            self.answer_buttons.set_answers([choice.heading for choice in content.choices])
            self.answer_buttons.show()
        else:
            self.show_next_button(self.tr("Show the word"))

    def show_word_and_sign(self, content: CardContent, *, is_new: bool = False) -> None:
        title = self.tr("New sign: {word}").format(word=content.word) if is_new else content.word
        instruction = content.form.instruction
        self._set_title(title, instruction.display_text if instruction else "")
        self.answer_view.show_example(content.animation)
        self._stack.setCurrentWidget(self.answer_view)

    def show_ratings(self, intervals: dict[Rating, timedelta], rating: Rating | None) -> None:
        """Offer the four ratings with their `intervals`, if any. `rating` was already given."""
        names = [self.tr("Again"), self.tr("Hard"), self.tr("Good"), self.tr("Easy")]
        texts = [
            f"{name}\n{format_interval(intervals[option])}" if intervals else name
            for option, name in zip(Rating, names, strict=True)
        ]
        self.answer_buttons.set_answers(texts, list(Rating).index(rating) if rating else None)
        self.answer_buttons.show()
        if rating:
            self.show_next_button(self.tr("Next"))
        else:
            self.answer_buttons.buttons[list(Rating).index(Rating.Good)].setFocus()
            self.next_button.hide()

    def show_next_button(self, text: str) -> None:
        self.next_button.setText(text)
        self.next_button.show()
        self.next_button.setFocus()

    def _set_title(self, title: str, instruction: str = "") -> None:
        self.title_label.set_full_text(title)
        self.instruction_label.setText(instruction)
        self.instruction_label.setVisible(bool(instruction))
