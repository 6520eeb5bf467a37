"""The page that lists recent lookups, each with its time and top results."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidgetItem

from signseek.gui.core.services import WindowServices
from signseek.gui.lookup.history_list import HistoryList, format_lookup_time
from signseek.gui.pages.base import BasePage
from signseek.gui.widgets.controls import create_label
from signseek.gui.widgets.empty_state import EmptyState
from signseek.gui.widgets.icons import create_labelled_button
from signseek_engine.lexicon.user_data import SavedLookup
from signseek_engine.search.service import SearchResult


class HistoryPage(BasePage):
    lookup_selected = Signal(object, str)  # list[SearchResult], formatted lookup time

    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self._services = services
        self.heading_label.set_full_text(self.tr("Recent lookups"))
        self.clear_button = create_labelled_button("delete", self.tr("Clear all"))
        self.lookup_list = HistoryList(services)
        self.empty_state = EmptyState(
            "clock", self.tr("The signs that you look up will be listed here.")
        )
        self._note_label = create_label(
            self.tr("Only the results are kept, never your recording."), "secondary"
        )
        self.lookup_list.itemClicked.connect(self._on_item_activated)
        self.lookup_list.itemActivated.connect(self._on_item_activated)
        self.clear_button.clicked.connect(self._clear_history)
        self.header_layout.addWidget(self.clear_button)
        self.body_layout.addWidget(self._note_label)
        self.body_layout.addWidget(self.lookup_list, 1)
        self.body_layout.addWidget(self.empty_state, 1)
        self.empty_state.hide()

    def reload_content(self) -> None:
        self._services.lookup_history.list_lookups(self._show_lookups)

    def _show_lookups(self, lookups: list[SavedLookup]) -> None:
        self.lookup_list.set_lookups(lookups)
        self.clear_button.setEnabled(bool(lookups))
        self.empty_state.setVisible(not lookups)
        for widget in (self._note_label, self.lookup_list):
            widget.setVisible(bool(lookups))
        if self.lookup_list.isVisible():
            self.lookup_list.setFocus()

    def _on_item_activated(self, item: QListWidgetItem) -> None:
        lookup = self.lookup_list.lookups[self.lookup_list.row(item)]
        hits = [
            SearchResult(result.entry_id, result.gloss, probability=result.probability)
            for result in lookup.results
        ]
        self.lookup_selected.emit(hits, format_lookup_time(lookup))

    def _clear_history(self) -> None:
        self._services.lookup_history.clear_lookups(lambda: self._show_lookups([]))
