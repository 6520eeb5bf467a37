"""The panel that shows a form's most similar signs or its minimal pairs."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.lookup.card_grid import EntryCard
from signseek.gui.widgets.controls import create_button, create_label, create_row_layout
from signseek_engine.search.service import SearchResult, SearchService

SIMILAR_SIGN_COUNT = 4

_MIN_CARD_HEIGHT_PIXELS = 160


class SimilarSignsPanel(QWidget):
    entry_activated = Signal(object)  # SearchResult

    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self._services = services
        self._search_task = LatestTaskHandle()
        self._form_id = 0
        self.similar_tab = create_button(self.tr("Similar signs"), "tab", checkable=True)
        self.minimal_pairs_tab = create_button(self.tr("Minimal pairs"), "tab", checkable=True)
        self.cards = [EntryCard(services) for _ in range(SIMILAR_SIGN_COUNT)]
        self._empty_label = create_label(role="secondary")
        for tab in (self.similar_tab, self.minimal_pairs_tab):
            tab.setAutoExclusive(True)
            tab.clicked.connect(lambda: self.set_form(self._form_id))
        self.similar_tab.setChecked(True)
        layout = QVBoxLayout(self)
        cards_layout = QHBoxLayout()
        for card in self.cards:
            card.retain_size_when_hidden()
            card.setMinimumHeight(_MIN_CARD_HEIGHT_PIXELS)
            card.entry_activated.connect(self.entry_activated)
            cards_layout.addWidget(card, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(
            create_row_layout(self.similar_tab, self.minimal_pairs_tab, self._empty_label, None)
        )
        layout.addLayout(cards_layout, 1)

    def set_form(self, form_id: int) -> None:
        self._form_id = form_id
        find_hits = (
            SearchService.find_minimal_pairs
            if self.minimal_pairs_tab.isChecked()
            else SearchService.find_similar_entries
        )
        self._search_task.replace_task(
            self._services.submit_search(
                lambda search_service: find_hits(search_service, form_id, SIMILAR_SIGN_COUNT),
                self._show_hits,
            )
        )

    def _show_hits(self, hits: list[SearchResult]) -> None:
        self._empty_label.setText(
            self.tr("No similar sign differs from this one in just one aspect.")
            if self.minimal_pairs_tab.isChecked() and not hits
            else ""
        )
        for index, card in enumerate(self.cards):
            card.set_hit(hits[index] if index < len(hits) else None)
