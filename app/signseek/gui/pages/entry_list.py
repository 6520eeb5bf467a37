"""The page for an unfiltered list of entries: text search, starred or past lookup results."""

from collections.abc import Sequence

from signseek.gui.core.services import WindowServices
from signseek.gui.lookup.card_grid import CardGrid
from signseek.gui.pages.base import BasePage
from signseek.gui.spelling.word_buttons import WordButtonRow
from signseek.gui.widgets.controls import create_label
from signseek.gui.widgets.empty_state import EmptyState
from signseek_engine.search.service import SearchResult


class EntryListPage(BasePage):
    def __init__(
        self, services: WindowServices, accessible_name: str, empty_icon_name: str
    ) -> None:
        super().__init__()
        self.hits: Sequence[SearchResult] = []
        self.card_grid = CardGrid(services, accessible_name)
        self.empty_state = EmptyState(empty_icon_name)
        self.empty_label = self.empty_state.message_label
        self.phrase_label = create_label(role="small", wrap=True)
        self.spelling_row = WordButtonRow()
        self.body_layout.addWidget(self.phrase_label)
        self.body_layout.addWidget(self.spelling_row)
        self.body_layout.addWidget(self.empty_state, 1)
        self.body_layout.addWidget(self.card_grid, 1)

    def show_hits(
        self, hits: Sequence[SearchResult], heading: str, empty_message: str = ""
    ) -> None:
        self.hits = hits
        self.heading_label.set_full_text(heading)
        self.empty_label.setText(empty_message)
        self.empty_state.setVisible(not hits)
        self.card_grid.setVisible(bool(hits))
        self.card_grid.set_hits(hits)
        self.phrase_label.hide()
        self.offer_spelling([])

    def offer_spelling(self, words: Sequence[str]) -> None:
        self.spelling_row.set_words(words, self.tr("Fingerspell “{word}”"))
        self.spelling_row.setVisible(bool(words))

    def focus_first_item(self) -> None:
        if self.hits:
            self.card_grid.focus_card(0)
        elif self.spelling_row.isVisible():
            self.spelling_row.buttons[0].setFocus()

    def show_phrase_note(self, unmatched_words: Sequence[str]) -> None:
        sentences = [
            self.tr(
                "One sign for each word, in your order. This is not a translation: signers have "
                "their own word order, and often leave out words such as “to” and “is”."
            )
        ]
        if unmatched_words:
            words = ", ".join(unmatched_words)
            sentences.append(self.tr("No entry for: {words}.").format(words=words))
        self.phrase_label.setText(" ".join(sentences))
        self.phrase_label.show()
