"""The page on which the figure spells a typed word."""

from PySide6.QtCore import QSignalBlocker

from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.services import WindowServices
from signseek.gui.core.settings import PLAYBACK_MIRRORED
from signseek.gui.pages.base import BasePage
from signseek.gui.spelling.letter_row import LetterRow
from signseek.gui.spelling.spelling_view import PaceSlider, SpellingView
from signseek.gui.widgets.controls import create_line_edit, create_row_layout
from signseek.gui.widgets.icons import set_button_icon
from signseek.gui.widgets.shortcuts import bind_shortcuts, create_action_button
from signseek_engine.figure.fingerspelling import MAX_TEXT_LENGTH, to_spellable_text


class SpellWordPage(BasePage):
    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self._settings = services.settings
        self.heading_label.set_full_text(self.tr("Fingerspelling"))
        self.word_field = create_line_edit(self.tr("Word to spell"), self.tr("A name or a word"))
        self.word_field.setMaxLength(MAX_TEXT_LENGTH)
        self.word_field.setFixedWidth(320)
        self.spelling_view = SpellingView(services, self)
        self.letter_row = LetterRow()
        self.play_button = create_action_button(ActionId.TOGGLE_PLAYBACK, "pause")
        self.pace_slider = PaceSlider()
        self.mirror_button = create_action_button(ActionId.TOGGLE_MIRROR, "mirror", checkable=True)
        self.header_layout.addWidget(self.word_field)
        self.body_layout.addWidget(self.spelling_view, 1)
        self.body_layout.addWidget(self.letter_row)
        self.body_layout.addLayout(
            create_row_layout(None, self.play_button, self.pace_slider, self.mirror_button, None)
        )

        clock = self.spelling_view.clock
        bind_shortcuts(self.play_button, ActionId.TOGGLE_PLAYBACK, self.play_button.click)
        bind_shortcuts(self.mirror_button, ActionId.TOGGLE_MIRROR, self.mirror_button.click)
        self.play_button.clicked.connect(lambda: clock.set_playing(playing=not clock.is_playing))
        self.mirror_button.clicked.connect(self._set_mirrored)
        clock.state_changed.connect(self._update_buttons)
        self.word_field.textChanged.connect(self._spell_word)
        self.pace_slider.pace_changed.connect(self._spell_word)
        self.spelling_view.character_shown.connect(
            lambda index: self.letter_row.set_letters(
                self.letter_row.letters, range(index, index + 1)
            )
        )

    def show_word(self, word: str) -> None:
        with QSignalBlocker(self.word_field):
            self.word_field.setText(word)
        self.spelling_view.set_animation(None)
        self._spell_word()

    def _spell_word(self) -> None:
        text = self.word_field.text()
        self.letter_row.set_letters(to_spellable_text(text))
        self.spelling_view.spell_text(
            text, self.pace_slider.pace, self.tr("Type letters from A to Z, or digits.")
        )

    def _set_mirrored(self, is_mirrored: bool) -> None:
        PLAYBACK_MIRRORED.write_value(self._settings, is_mirrored)
        self.spelling_view.clock.set_mirrored(mirrored=is_mirrored)

    def _update_buttons(self) -> None:
        clock = self.spelling_view.clock
        set_button_icon(self.play_button, "pause" if clock.is_playing else "play")
        self.mirror_button.setChecked(clock.is_mirrored)
