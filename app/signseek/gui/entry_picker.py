"""The dialog that chooses one entry, with a search field and a player."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QWidget

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.playback.player import PlayerWidget
from signseek.gui.widgets.controls import create_line_edit
from signseek.gui.widgets.dialogs import PromptDialog
from signseek.painting.animation import Animation
from signseek.painting.animation_loading import load_animation
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import find_entry
from signseek_engine.lexicon.queries.summaries import EntrySummary, read_entry_summaries
from signseek_engine.lexicon.queries.text_search import EntryFilter, search_entries

MAX_LISTED_ENTRIES = 100


class EntryPickerDialog(PromptDialog):
    """Lists the entries that match `word`, or only `candidate_ids` until the search is edited.

    `no_entry_text` labels a first option, for which `selected_entry` is None. The entries of
    `suggested_form_ids` are listed while the search is empty.
    """

    def __init__(
        self,
        parent: QWidget,
        services: WindowServices,
        text: str,
        word: str,
        no_entry_text: str,
        candidate_ids: Collection[int] = (),
        suggested_form_ids: Sequence[int] = (),
    ) -> None:
        search_text = self.tr("Find an entry")
        search_field = create_line_edit(search_text, search_text)
        content = QWidget()
        super().__init__(
            parent, self.tr("Choose an entry"), text, self.tr("Choose"), [search_field, content]
        )
        self._services = services
        self._no_entry_text = no_entry_text
        self._suggested_form_ids = suggested_form_ids
        self._search_task = LatestTaskHandle()
        self._animation_task = LatestTaskHandle()
        self.summaries: Sequence[EntrySummary] = []
        self.search_field = search_field
        self.entry_list = QListWidget()
        self.player = PlayerWidget(services.settings, services.render_worker)
        self.entry_list.setAccessibleName(self.tr("Entries"))
        self.entry_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        content_layout = QHBoxLayout(content)
        content_layout.setContentsMargins(0, 0, 0, 0)
        content_layout.addWidget(self.entry_list, 1)
        content_layout.addWidget(self.player, 1)
        self.setTabOrder(search_field, self.entry_list)
        self.resize(900, 540)
        search_field.setText(word)
        search_field.selectAll()
        if candidate_ids:
            self.entry_list.setFocus()
        search_field.textChanged.connect(lambda: self._search_entries(()))
        self.entry_list.currentRowChanged.connect(self._play_selected_entry)
        self.entry_list.itemDoubleClicked.connect(self.accept_button.click)
        self.finished.connect(self._cancel_tasks)
        self._search_entries(candidate_ids)

    @property
    def selected_entry(self) -> EntrySummary | None:
        row = self.entry_list.currentRow() - 1
        return self.summaries[row] if 0 <= row < len(self.summaries) else None

    @property
    def selected_entry_id(self) -> int | None:
        return self.selected_entry.entry_id if self.selected_entry else None

    def _cancel_tasks(self) -> None:
        self._search_task.replace_task(None)
        self._animation_task.replace_task(None)

    def _search_entries(self, candidate_ids: Collection[int]) -> None:
        entry_filter = EntryFilter(self.search_field.text())
        suggested_form_ids = () if self.search_field.text() else self._suggested_form_ids

        def query_entries(lexicon: Lexicon) -> list[EntrySummary]:
            form_ids = (
                suggested_form_ids or search_entries(lexicon, entry_filter)[:MAX_LISTED_ENTRIES]
            )
            return [
                summary
                for summary in read_entry_summaries(lexicon, form_ids)
                if not candidate_ids or summary.entry_id in candidate_ids
            ]

        self.accept_button.setEnabled(False)  # the list is outdated until the results arrive
        self._search_task.replace_task(
            self._services.submit_view_read(query_entries, self._show_entries)
        )

    def _show_entries(self, summaries: Sequence[EntrySummary]) -> None:
        self.entry_list.clear()
        self.summaries = summaries
        self.entry_list.addItems([self._no_entry_text, *map(_format_entry, summaries)])
        self.entry_list.setCurrentRow(1 if summaries else 0)
        self.accept_button.setEnabled(True)

    def _play_selected_entry(self) -> None:
        summary = self.selected_entry
        lexicon = self._services.lexicon

        def load_entry_animation() -> Animation | None:
            entry = summary and find_entry(lexicon, summary.entry_id)
            return load_animation(lexicon, entry.get_form(None)) if entry else None

        self.player.set_animation(None)
        self._animation_task.replace_task(
            self._services.submit_media_task(load_entry_animation, self.player.set_animation)
        )


def _format_entry(summary: EntrySummary) -> str:
    details = ", ".join([*summary.text.words[:4], *summary.text.topics[:2]])
    return f"{summary.text.gloss} ({details})" if details else summary.text.gloss
