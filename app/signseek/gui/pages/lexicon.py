"""The page that lists all entries as a table or gallery, with a preview of the selected one."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QStackedWidget,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.core.settings import GALLERY_VIEW
from signseek.gui.editor.entry_table_model import ROWS_PER_PAGE, TABLE_COLUMNS, EntryTableModel
from signseek.gui.editor.gallery_view import GalleryView
from signseek.gui.editor.lexicon_filters import LexiconFilterBar
from signseek.gui.lookup.card_grid import EntryCard
from signseek.gui.pages.base import FullWidthPage
from signseek.gui.widgets.controls import create_button, create_label, create_row_layout
from signseek.gui.widgets.empty_state import EmptyState
from signseek.gui.widgets.icons import create_icon_button, create_labelled_button
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.flagged_examples import read_flagged_examples
from signseek_engine.lexicon.queries.summaries import (
    EntrySummary,
    WordList,
    read_entry_summaries,
    read_topics,
    read_word_lists,
)
from signseek_engine.lexicon.queries.text_search import EntryFilter, search_entries
from signseek_engine.search.service import SearchResult

_SIDEBAR_WIDTH_PIXELS = 250
_COLUMN_WIDTHS_PIXELS = [120, 135, 120, 85, 130, 140, 85, 65]


class LexiconPage(FullWidthPage):
    entry_activated = Signal(object)  # SearchResult

    def __init__(self, services: WindowServices) -> None:
        super().__init__(services)
        self._search_task = LatestTaskHandle()
        self._selection_task = LatestTaskHandle()
        self.filter_bar = LexiconFilterBar()
        self.entry_model = EntryTableModel(services, self)
        self.table_view = QTableView()
        self.gallery_view = GalleryView(services, self.entry_model)
        self._view_stack = QStackedWidget()
        self.hint_label = create_label(role="small")
        self.preview_card = EntryCard(services)
        self.gallery_button = create_icon_button("grid", self.tr("Gallery"), checkable=True)
        self.add_sign_button = create_labelled_button("add", ActionId.ADD_SIGN.text, "primary")
        self.first_sign_button = create_labelled_button(
            "camera", self.tr("Record a sign"), "primary"
        )
        self.import_directory_button = create_labelled_button(
            "open", ActionId.IMPORT_DIRECTORY.text
        )
        self.import_file_button = create_labelled_button("import", ActionId.IMPORT_FILE.text)
        self.empty_state = EmptyState(
            "book",
            self.tr("This lexicon is empty. Add a sign, or import some that you have."),
            self.first_sign_button,
            self.import_directory_button,
            self.import_file_button,
        )
        self._content = QWidget()
        self.import_button = create_labelled_button("import", self.tr("Import…"))
        self.export_button = create_labelled_button("export", self.tr("Export all…"))
        self.flagged_button = create_button("")
        self.export_shown_button = create_button(self.tr("Export these…"))
        self.save_as_list_button = create_button(self.tr("Save these as a list…"))
        self.export_selected_button = create_icon_button("export", self.tr("Export the selected…"))
        self.edit_button = create_icon_button("edit", self.tr("Edit"))
        self.add_to_list_button = create_icon_button("list-add", self.tr("Add to a list…"))
        self.merge_button = create_icon_button("merge", self.tr("Merge…"))
        self.delete_button = create_icon_button("delete", self.tr("Delete"))
        self._set_up_table()
        self._build_layout()

        self.filter_bar.filters_changed.connect(self._search_entries)
        self.filter_bar.search_field.returnPressed.connect(self._focus_entries)
        self.gallery_button.toggled.connect(self._switch_view)
        self.gallery_button.setChecked(GALLERY_VIEW.read_value(services.settings))
        self.table_view.selectionModel().selectionChanged.connect(self._show_selection)
        self.preview_card.entry_activated.connect(self.entry_activated)
        for view in (self.table_view, self.gallery_view):
            view.activated.connect(
                lambda: self.load_selected_hits(lambda hits: self.entry_activated.emit(hits[0]))
            )

    def reload_content(self) -> None:
        self.services.submit_view_read(
            lambda lexicon: (read_topics(lexicon), read_word_lists(lexicon)),
            self._on_filter_options_loaded,
        )
        self.services.submit_view_read(
            lambda lexicon: len(read_flagged_examples(lexicon)), self._show_flagged_count
        )

    def load_selected_hits(self, on_success: Callable[[list[SearchResult]], object]) -> None:
        """Read the selected entries, which may not be loaded yet, and pass them to `on_success`.

        `on_success` is not called if there are none.
        """
        form_ids = [self.entry_model.form_ids[row] for row in self._get_selected_rows()]
        self._load_hits(form_ids, on_success)

    def load_shown_hits(self, on_success: Callable[[list[SearchResult]], object]) -> None:
        """Like `load_selected_hits`, for all entries that match the filters."""
        self._load_hits(list(self.entry_model.form_ids), on_success)

    def _show_flagged_count(self, flagged_count: int) -> None:
        self.flagged_button.setText(
            self.tr("Clips to confirm ({flagged_count:,})").format(flagged_count=flagged_count)
        )
        self.flagged_button.setVisible(flagged_count > 0)

    def _load_hits(
        self, form_ids: list[int], on_success: Callable[[list[SearchResult]], object]
    ) -> None:
        self.services.submit_view_read(
            lambda lexicon: read_entry_summaries(lexicon, form_ids),
            lambda summaries: (
                on_success([self._create_hit(summary) for summary in summaries])
                if summaries
                else None
            ),
        )

    def _set_up_table(self) -> None:
        table = self.table_view
        header = self.table_view.horizontalHeader()
        table.setModel(self.entry_model)
        table.setAccessibleName(self.tr("Table of entries"))
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setTabKeyNavigation(False)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.verticalHeader().hide()
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for column, width in enumerate(_COLUMN_WIDTHS_PIXELS):
            table.setColumnWidth(column, width)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(lambda: self._search_entries())
        self.gallery_view.setSelectionModel(table.selectionModel())
        self.gallery_view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)

    def _build_layout(self) -> None:
        for button in (
            self.flagged_button,
            self.gallery_button,
            self.import_button,
            self.export_button,
            self.add_sign_button,
        ):
            self.header_layout.addWidget(button)
        self.flagged_button.hide()
        self._view_stack.addWidget(self.table_view)
        self._view_stack.addWidget(self.gallery_view)
        self.preview_card.setFixedSize(_SIDEBAR_WIDTH_PIXELS, 300)
        sidebar_layout = QVBoxLayout()
        content_layout = QHBoxLayout()
        sidebar_layout.addWidget(self.preview_card)
        sidebar_layout.addLayout(
            create_row_layout(
                self.edit_button,
                self.add_to_list_button,
                self.export_selected_button,
                self.merge_button,
                self.delete_button,
            )
        )
        sidebar_layout.addStrut(_SIDEBAR_WIDTH_PIXELS)
        sidebar_layout.addStretch()
        content_layout.addWidget(self._view_stack, 1)
        content_layout.addLayout(sidebar_layout)
        self.body_layout.addWidget(self.empty_state, 1)
        self.body_layout.addWidget(self._content, 1)
        self.empty_state.hide()
        column = QVBoxLayout(self._content)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.filter_bar)
        column.addLayout(content_layout, 1)
        column.addLayout(
            create_row_layout(
                self.hint_label, None, self.save_as_list_button, self.export_shown_button
            )
        )

    def _focus_entries(self) -> None:
        (self.gallery_view if self.gallery_button.isChecked() else self.table_view).setFocus()

    def _switch_view(self, show_gallery: bool) -> None:
        self._view_stack.setCurrentWidget(self.gallery_view if show_gallery else self.table_view)
        GALLERY_VIEW.write_value(self.services.settings, show_gallery)

    def _on_filter_options_loaded(self, options: tuple[list[str], list[WordList]]) -> None:
        self.filter_bar.set_options(*options)
        self._search_entries(keep_position=True)

    def _search_entries(self, *, keep_position: bool = False) -> None:
        header = self.table_view.horizontalHeader()
        entry_filter = self.filter_bar.entry_filter
        self.filter_bar.clear_button.setEnabled(entry_filter != EntryFilter())
        if 0 <= header.sortIndicatorSection() < len(TABLE_COLUMNS):
            descending = header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
            sort_key = TABLE_COLUMNS[header.sortIndicatorSection()]
            entry_filter = replace(entry_filter, sort_key=sort_key, descending=descending)

        def query_entries(lexicon: Lexicon) -> tuple[list[int], list[EntrySummary]]:
            form_ids = search_entries(lexicon, entry_filter)
            return form_ids, read_entry_summaries(lexicon, form_ids[:ROWS_PER_PAGE])

        self._search_task.replace_task(
            self.services.submit_view_read(
                query_entries,
                lambda result: self._show_entries(*result, keep_position=keep_position),
            )
        )

    def _show_entries(
        self, form_ids: list[int], first_page: list[EntrySummary], *, keep_position: bool
    ) -> None:
        entry_filter = self.filter_bar.entry_filter
        row = max(self.table_view.currentIndex().row(), 0)
        previous_form_ids = self.entry_model.form_ids[row : row + 1]
        scroll_bars = [view.verticalScrollBar() for view in (self.table_view, self.gallery_view)]
        scroll_positions = [
            scroll_bar.value() if keep_position else 0 for scroll_bar in scroll_bars
        ]
        self.gallery_view.allows_any_form = (
            not entry_filter.aspect_values and entry_filter.list_id is None
        )
        self.entry_model.set_rows(form_ids, first_page)
        self.heading_label.set_full_text(self.tr("%Ln entry(ies)", "", len(form_ids)))
        for button in (self.save_as_list_button, self.export_shown_button):
            button.setEnabled(bool(form_ids) and entry_filter != EntryFilter())
            button.setToolTip(self.tr("All entries that match the search and filters"))
        self._set_empty(is_empty=not form_ids and entry_filter == EntryFilter())
        empty_message = self.tr("No entry fits. Try fewer words, or clear the filters.")
        self.hint_label.setText(
            self.tr(
                "Descriptions in italics are estimated. The built-in words and topics "
                "are model-labelled."
            )
            if form_ids
            else empty_message
        )
        if previous_form_ids and previous_form_ids[0] in form_ids:
            row = form_ids.index(previous_form_ids[0])
        flags = QItemSelectionModel.SelectionFlag
        current_index = self.entry_model.index(
            min(row, len(form_ids) - 1) if keep_position else 0, 0
        )
        self.table_view.selectionModel().setCurrentIndex(
            current_index, flags.ClearAndSelect | flags.Rows
        )
        for scroll_bar, scroll_position in zip(scroll_bars, scroll_positions, strict=True):
            scroll_bar.setValue(scroll_position)
        self._show_selection()

    def _set_empty(self, *, is_empty: bool) -> None:
        self.empty_state.setVisible(is_empty)
        if is_empty and self.isVisible():
            self.first_sign_button.setFocus()
        for widget in (self._content, self.gallery_button, self.export_button):
            widget.setVisible(not is_empty)

    def _get_selected_rows(self) -> list[int]:
        selection = self.table_view.selectionModel().selection()
        ranges = map(selection.at, range(selection.size()))
        return sorted(
            {row for row_range in ranges for row in range(row_range.top(), row_range.bottom() + 1)}
        )

    def _show_selection(self) -> None:
        rows = self._get_selected_rows()
        if len(rows) < 2 and self.window().focusWidget() is self.merge_button:
            self._focus_entries()  # disabling merge_button would move the focus to delete_button
        for button in (self.add_to_list_button, self.export_selected_button, self.delete_button):
            button.setEnabled(bool(rows))
        self.edit_button.setEnabled(len(rows) == 1)
        self.merge_button.setEnabled(len(rows) > 1)
        preview_form_ids = [self.entry_model.form_ids[row] for row in rows[:1]]
        self._selection_task.replace_task(
            self.services.submit_view_read(
                lambda lexicon: read_entry_summaries(lexicon, preview_form_ids),
                lambda summaries: self.preview_card.set_hit(
                    self._create_hit(summaries[0]) if summaries else None
                ),
            )
        )

    def _create_hit(self, summary: EntrySummary) -> SearchResult:
        form_id = None if self.gallery_view.allows_any_form else summary.form_id
        return SearchResult(summary.entry_id, summary.text.gloss, form_id)
