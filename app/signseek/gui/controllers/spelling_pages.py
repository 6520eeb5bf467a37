"""The controller that owns the fingerspelling pages, which only an ASL lexicon offers."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFrame, QVBoxLayout

from signseek.gui.controllers.lookup_pages import LookupPagesController
from signseek.gui.controllers.study_pages import StudyPagesController
from signseek.gui.core.services import WindowServices
from signseek.gui.pages.alphabet import AlphabetPage
from signseek.gui.pages.reading_practice import ReadingPracticePage
from signseek.gui.pages.spell_word import SpellWordPage
from signseek.gui.pages.spelling_practice import SpellingPracticePage
from signseek.gui.widgets.controls import create_label, create_row_layout
from signseek.gui.widgets.icons import create_labelled_button
from signseek_engine.figure.fingerspelling import FORM_KEYS_BY_CHARACTER, GLOSSES_BY_CHARACTER
from signseek_engine.lexicon.changes import LexiconChange
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import read_entry
from signseek_engine.lexicon.queries.summaries import read_entry_ids_by_word
from signseek_engine.live.session import FrameResult
from signseek_engine.search.service import SearchResult


class SpellingPagesController(QObject):
    availability_changed = Signal()
    camera_practice_started = Signal()

    def __init__(
        self,
        browser: LookupPagesController,
        study: StudyPagesController,
        services: WindowServices,
        confirm_start: Callable[[], bool],
    ) -> None:
        """Camera practice starts only if `confirm_start` returns True."""
        super().__init__(browser)
        self._confirm_start = confirm_start
        self._browser = browser
        self._services = services
        self._page_stack = browser.page_stack
        self.is_available = False
        self.alphabet_page = AlphabetPage(services)
        self.word_page = SpellWordPage(services)
        self.reading_page = ReadingPracticePage(services)
        self.camera_page = SpellingPracticePage(services)
        self._page_stack.add_pages(
            self.alphabet_page, self.word_page, self.reading_page, self.camera_page
        )

        self.read_button = create_labelled_button("eye", self.tr("Read it"))
        self.spell_button = create_labelled_button("camera", self.tr("Spell it"))
        self.exercise_panel = QFrame()
        self.exercise_panel.setProperty("role", "panel")
        column = QVBoxLayout(self.exercise_panel)
        column.setContentsMargins(16, 12, 16, 12)
        column.addWidget(create_label(self.tr("Fingerspelling"), "heading"))
        column.addLayout(create_row_layout(self.read_button, self.spell_button))
        study.home_page.exercises_layout.addWidget(self.exercise_panel)

        self.read_button.clicked.connect(self._start_reading_practice)
        self.spell_button.clicked.connect(self._start_camera_practice)
        self.alphabet_page.character_activated.connect(self._open_character)
        for signal in (
            self.alphabet_page.spelling_requested,
            browser.results_page.spelled_words_panel.spelling_requested,
            browser.word_search_page.spelling_row.word_activated,
        ):
            signal.connect(self.spell_word)
        services.lexicon_changed.connect(self._on_lexicon_changed)
        self._update_availability()

    @property
    def is_practising_at_camera(self) -> bool:
        return self._page_stack.currentWidget() is self.camera_page

    def show_alphabet_page(self) -> None:
        self._page_stack.set_root_page(self.alphabet_page)
        self.alphabet_page.word_field.setFocus()

    def spell_word(self, word: str) -> None:
        self.word_page.show_word(word)
        self._page_stack.push_page(self.word_page)
        self.word_page.word_field.setFocus()

    def handle_frame(self, frame_result: FrameResult) -> None:
        if self.is_practising_at_camera:
            self.camera_page.handle_frame(frame_result)

    def _start_reading_practice(self) -> None:
        self._page_stack.push_page(self.reading_page)
        self.reading_page.start_practice()

    def _start_camera_practice(self) -> None:
        if not self._confirm_start():
            return
        self.camera_page.show_next_word()
        self._page_stack.push_page(self.camera_page)
        self.camera_page.next_button.setFocus()
        self.camera_practice_started.emit()

    def _open_character(self, character: str) -> None:
        def open_hit(hit: SearchResult | None) -> None:
            if self._page_stack.currentWidget() is not self.alphabet_page:
                return
            if hit:
                self._browser.open_entry(hit)
            else:
                self.spell_word(character)

        self._services.submit_read(lambda lexicon: _find_entry(lexicon, character), open_hit)

    def _on_lexicon_changed(self, change: LexiconChange) -> None:
        if LexiconChange.PROPERTIES in change:
            self._update_availability()

    def _update_availability(self) -> None:
        self.is_available = self._browser.offers_spelling = self._services.lexicon.is_asl
        self.exercise_panel.setVisible(self.is_available)
        self.availability_changed.emit()


def _find_entry(lexicon: Lexicon, character: str) -> SearchResult | None:
    """Return the entry with the character's gloss. A search for I also finds the pronoun."""
    gloss = GLOSSES_BY_CHARACTER[character]
    for entry_id in read_entry_ids_by_word(lexicon, [gloss])[gloss]:
        entry = read_entry(lexicon, entry_id)
        if entry.gloss.casefold() == gloss:
            form_ids = (f.id for f in entry.forms if f.key == FORM_KEYS_BY_CHARACTER[character])
            return SearchResult(entry_id, entry.gloss, next(form_ids, None))
    return None
