"""The chart of the manual alphabet and the digits."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout

from signseek.gui.core.services import WindowServices
from signseek.gui.core.settings import PLAYBACK_MIRRORED
from signseek.gui.pages.base import BasePage
from signseek.gui.spelling.character_tile import CharacterTile
from signseek.gui.widgets.controls import create_label, create_line_edit
from signseek.gui.widgets.icons import create_labelled_button
from signseek.painting.figure_animation import FigureAnimation
from signseek.painting.spelling_animation import create_character_animation
from signseek_engine.figure.fingerspelling import GLOSSES_BY_CHARACTER, MAX_TEXT_LENGTH

_COLUMN_COUNT = 9


class AlphabetPage(BasePage):
    character_activated = Signal(str)
    spelling_requested = Signal(str)

    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self._services = services
        self.tiles: dict[str, CharacterTile] = {}  # created when the page is first shown
        self.heading_label.set_full_text(self.tr("Alphabet"))
        self.word_field = create_line_edit(self.tr("Word to spell"), self.tr("A name or a word"))
        self.word_field.setMaxLength(MAX_TEXT_LENGTH)
        self.word_field.setFixedWidth(240)
        self.spell_button = create_labelled_button("play", self.tr("Spell it"), "primary")
        self.header_layout.addWidget(self.word_field)
        self.header_layout.addWidget(self.spell_button)
        self._grid = QGridLayout()
        self._grid.setSpacing(6)
        self.body_layout.addLayout(self._grid, 1)
        caption = self.tr(
            "Computed figures, as the person opposite sees them. Choose one to open its entry."
        )
        self.body_layout.addWidget(create_label(caption, "small"))
        self.word_field.returnPressed.connect(self.spell_button.click)
        self.spell_button.clicked.connect(
            lambda: self.spelling_requested.emit(self.word_field.text())
        )

    def showEvent(self, event: QShowEvent) -> None:
        if not self.tiles:
            self._create_tiles()
        is_mirrored = PLAYBACK_MIRRORED.read_value(self._services.settings)
        for tile in self.tiles.values():
            tile.animation_view.clock.set_mirrored(mirrored=is_mirrored)

    def _create_tiles(self) -> None:
        def show_animations(animations: list[FigureAnimation]) -> None:
            for tile, animation in zip(self.tiles.values(), animations, strict=True):
                tile.animation_view.set_animation(animation)

        for index, character in enumerate(GLOSSES_BY_CHARACTER):
            self.tiles[character] = tile = CharacterTile(character, self._services.render_worker)
            tile.clicked.connect(partial(self._activate_character, character))
            self._grid.addWidget(tile, *divmod(index, _COLUMN_COUNT))
        chain = [self.spell_button, *self.tiles.values()]
        for first, second in pairwise(chain):
            self.setTabOrder(first, second)
        self._services.submit_media_task(
            lambda: [*map(create_character_animation, GLOSSES_BY_CHARACTER)], show_animations
        )

    def _activate_character(self, character: str) -> None:
        self.character_activated.emit(character)
