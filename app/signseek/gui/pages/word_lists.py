"""The page for word lists: each word's entry, its video status and the form that a class uses."""

from collections.abc import Callable

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import (
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
)

from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.editor.forms_tree import format_form_name
from signseek.gui.lookup.card_grid import EntryCard
from signseek.gui.pages.base import FullWidthPage
from signseek.gui.widgets.controls import (
    create_button,
    create_combo_box,
    create_label,
    create_row_layout,
    set_combo_items,
)
from signseek.gui.widgets.shortcuts import bind_shortcuts
from signseek_engine.lexicon.edits.word_lists import set_list_item_form
from signseek_engine.lexicon.queries.entries import Entry, find_entry
from signseek_engine.lexicon.queries.summaries import (
    WordList,
    WordListItem,
    read_word_list_items,
    read_word_lists,
)
from signseek_engine.search.service import SearchResult

_NAME_LIST_WIDTH_PIXELS = 230
_SIDEBAR_WIDTH_PIXELS = 280


class WordListsPage(FullWidthPage):
    entry_activated = Signal(object)  # SearchResult

    def __init__(self, services: WindowServices) -> None:
        super().__init__(services)
        self._read_task = LatestTaskHandle()
        self._selection_task = LatestTaskHandle()
        self.word_lists: list[WordList] = []
        self.items: list[WordListItem] = []
        self._pending_list_id: int | None = None
        self.name_list = QListWidget()
        self.word_table = QTreeWidget()
        self.preview_card = EntryCard(services)
        self.summary_label = create_label(role="secondary", wrap=True)
        self.form_combo = create_combo_box(self.tr("Form that this class uses"))
        self.new_list_button = create_button(self.tr("New list…"))
        self.rename_button = create_button(self.tr("Rename…"))
        self.delete_button = create_button(self.tr("Delete"), "danger")
        self.add_words_button = create_button(self.tr("Add words…"))
        self.remove_button = create_button(self.tr("Remove from the list"))
        self.edit_word_button = _create_action_button(ActionId.EDIT_LIST_WORD)
        self.link_button = _create_action_button(ActionId.LINK_LIST_WORD)
        self.move_up_button = _create_action_button(ActionId.MOVE_LIST_WORDS_UP)
        self.move_down_button = _create_action_button(ActionId.MOVE_LIST_WORDS_DOWN)
        self._row_buttons = (
            self.edit_word_button,
            self.link_button,
            self.move_up_button,
            self.move_down_button,
        )
        self.record_button = create_button(self.tr("Record what is missing"))
        self.export_button = create_button(self.tr("Export…"))
        self.study_button = create_button(self.tr("Study"), "primary")
        self.name_list.setAccessibleName(self.tr("Lists"))
        self.word_table.setAccessibleName(self.tr("Words in this list"))
        self.word_table.setHeaderLabels([self.tr("Word"), self.tr("Entry"), self.tr("Has")])
        self.word_table.setRootIsDecorated(False)
        self.word_table.setUniformRowHeights(True)
        self.word_table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self._build_layout()

        self.name_list.currentRowChanged.connect(self._load_words)
        self.word_table.currentItemChanged.connect(self._show_current_word)
        self.word_table.activated.connect(
            lambda: (
                self.entry_activated.emit(self.preview_card.hit) if self.preview_card.hit else None
            )
        )
        self.preview_card.entry_activated.connect(self.entry_activated)
        self.form_combo.activated.connect(self._save_selected_form)

    @property
    def current_list(self) -> WordList | None:
        return self.word_lists[row] if (row := self.name_list.currentRow()) >= 0 else None

    @property
    def selected_items(self) -> list[WordListItem]:
        return [
            self.items[self.word_table.indexOfTopLevelItem(table_item)]
            for table_item in self.word_table.selectedItems()
        ]

    def run_on_current_item(self, action: Callable[[WordListItem], object]) -> None:
        if item := self._get_current_item():
            action(item)

    def select_list_on_reload(self, list_id: int) -> None:
        """Select the list with `list_id` at the next `reload_content`."""
        self._pending_list_id = list_id

    def reload_content(self) -> None:
        self.services.submit_read(read_word_lists, self._show_lists)

    def _build_layout(self) -> None:
        for button in (
            self.add_words_button,
            self.record_button,
            self.export_button,
            self.study_button,
        ):
            self.header_layout.addWidget(button)
        names_layout = QVBoxLayout()
        words_layout = QVBoxLayout()
        sidebar_layout = QVBoxLayout()
        columns_layout = QHBoxLayout()
        self.name_list.setFixedWidth(_NAME_LIST_WIDTH_PIXELS)
        self.name_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        names_layout.addWidget(self.new_list_button)
        names_layout.addWidget(self.name_list, 1)
        names_layout.addLayout(create_row_layout(self.rename_button, self.delete_button))
        words_layout.addWidget(self.summary_label)
        words_layout.addWidget(self.word_table, 1)
        words_layout.addLayout(create_row_layout(*self._row_buttons, None))
        self.preview_card.setFixedHeight(320)
        for widget in (
            self.preview_card,
            create_label(self.form_combo.accessibleName(), "small"),
            self.form_combo,
            self.remove_button,
        ):
            widget.setFixedWidth(_SIDEBAR_WIDTH_PIXELS)
            sidebar_layout.addWidget(widget)
        sidebar_layout.addStretch()
        for column in range(2):
            self.word_table.setColumnWidth(column, 220)
        columns_layout.setSpacing(14)
        for layout in (names_layout, words_layout, sidebar_layout):
            columns_layout.addLayout(layout, layout is words_layout)
        self.body_layout.addLayout(columns_layout, 1)

    def _show_lists(self, word_lists: list[WordList]) -> None:
        selected_list_id = self._pending_list_id or (self.current_list and self.current_list.id)
        self.word_lists = word_lists
        self._pending_list_id = None
        self.name_list.blockSignals(True)
        self.name_list.clear()
        for word_list in word_lists:
            QListWidgetItem(f"{word_list.name} ({word_list.word_count})", self.name_list)
        self.name_list.setCurrentRow(
            next(
                (
                    row
                    for row, word_list in enumerate(word_lists)
                    if word_list.id == selected_list_id
                ),
                0,
            )
        )
        self.name_list.blockSignals(False)
        self._load_words()

    def _load_words(self) -> None:
        current_list = self.current_list
        self.heading_label.set_full_text(current_list.name if current_list else self.tr("Lists"))
        for button in (
            self.rename_button,
            self.delete_button,
            self.add_words_button,
            self.export_button,
        ):
            button.setEnabled(current_list is not None)
        list_id = current_list.id if current_list else 0
        self._read_task.replace_task(
            self.services.submit_read(
                lambda lexicon: read_word_list_items(lexicon, list_id), self._show_words
            )
        )

    def _show_words(self, items: list[WordListItem]) -> None:
        row = self.word_table.currentIndex().row()
        scroll_position = self.word_table.verticalScrollBar().value()
        rows_by_item_id = {item.id: item_row for item_row, item in enumerate(items)}
        if not any(item.id in rows_by_item_id for item in self.items):
            row = scroll_position = 0
        # The selection follows the items, which may have been reordered.
        selected_ids = [item.id for item in self.selected_items if item.id in rows_by_item_id]
        previous_row = row
        if current_item := self._get_current_item():
            row = rows_by_item_id.get(current_item.id, row)
        self.word_table.blockSignals(True)
        self.word_table.clear()
        self.items = items
        for item in items:
            status_text = (
                self.tr("Video")
                if item.has_video
                else self.tr("No video")
                if item.entry_id
                else self.tr("Missing")
            )
            QTreeWidgetItem(self.word_table, [item.word, item.heading, status_text])
        if table_item := self.word_table.topLevelItem(min(max(row, 0), len(items) - 1)):
            self.word_table.setCurrentItem(table_item)
        if selected_ids:
            self._select_rows([rows_by_item_id[item_id] for item_id in selected_ids])
        self.word_table.blockSignals(False)
        self.word_table.verticalScrollBar().setValue(scroll_position)
        if row != previous_row:
            self.word_table.scrollTo(self.word_table.currentIndex())
        missing_count = sum(item.entry_id is None for item in items)
        no_video_count = sum(not item.has_video for item in items) - missing_count
        counts_text = self.tr(
            "Words: {count}. Missing from the lexicon: {missing}. No video: {no_video}."
        ).format(count=len(items), missing=missing_count, no_video=no_video_count)
        self.summary_label.setText(
            counts_text
            if self.word_lists
            else self.tr(
                "Paste a unit's words into a new list, to see which signs are there and study them."
            )
        )
        self.record_button.setEnabled(missing_count + no_video_count > 0)
        self.study_button.setEnabled(missing_count < len(items))
        self._show_current_word()

    def _select_rows(self, rows: list[int]) -> None:
        selection = QItemSelection()
        for row in rows:
            index = self.word_table.model().index(row, 0)
            selection.select(index, index)
        flags = QItemSelectionModel.SelectionFlag
        self.word_table.selectionModel().select(selection, flags.ClearAndSelect | flags.Rows)

    def _get_current_item(self) -> WordListItem | None:
        return self.items[row] if (row := self.word_table.currentIndex().row()) >= 0 else None

    def _show_current_word(self) -> None:
        item = self._get_current_item()
        for button in (self.remove_button, *self._row_buttons):
            button.setEnabled(item is not None)
        entry_id, form_id = (item.entry_id or 0, item.form_id) if item else (0, None)
        self._selection_task.replace_task(
            self.services.submit_read(
                lambda lexicon: find_entry(lexicon, entry_id),
                lambda entry: self._show_entry(entry, form_id),
            )
        )

    def _show_entry(self, entry: Entry | None, form_id: int | None) -> None:
        self.preview_card.set_hit(SearchResult(entry.id, entry.gloss, form_id) if entry else None)
        numbered_forms = enumerate(entry.forms if entry else [], start=1)
        set_combo_items(
            self.form_combo,
            [
                (self.tr("Any form"), None),
                *((format_form_name(form, number), form.id) for number, form in numbered_forms),
            ],
        )
        self.form_combo.setCurrentIndex(max(self.form_combo.findData(form_id), 0))
        self.form_combo.setEnabled(entry is not None)

    def _save_selected_form(self) -> None:
        if item := self._get_current_item():
            form_id = self.form_combo.currentData()
            undo_text = self.tr("Choose the form of “{word}”").format(word=item.word)
            self.services.submit_edit(
                undo_text, lambda transaction: set_list_item_form(transaction, item.id, form_id)
            )


def _create_action_button(action_id: ActionId) -> QPushButton:
    button = create_button(action_id.text)
    bind_shortcuts(button, action_id, button.click)
    return button
