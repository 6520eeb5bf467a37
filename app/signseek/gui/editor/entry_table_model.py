"""The item model of the lexicon's table and gallery. Rows are read on demand, by page."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont

from signseek.gui.core.services import WindowServices
from signseek.gui.core.terms import translate_term
from signseek_engine.lexicon.queries.summaries import EntrySummary, read_entry_summaries
from signseek_engine.lexicon.queries.text_search import EntrySortKey
from signseek_engine.metadata.description import Aspect

TABLE_COLUMNS = list(EntrySortKey)
ROWS_PER_PAGE = 100  # rows per database read

AnyModelIndex = QModelIndex | QPersistentModelIndex
_ROOT_INDEX = QModelIndex()
# Resolved once: Qt queries seven roles per cell on every repaint.
_DISPLAY_ROLE = Qt.ItemDataRole.DisplayRole.value
_FONT_ROLE = Qt.ItemDataRole.FontRole.value
_ASPECTS_BY_COLUMN = {EntrySortKey(aspect): aspect for aspect in Aspect}


class EntryTableModel(QAbstractTableModel):
    def __init__(self, services: WindowServices, parent: QObject) -> None:
        super().__init__(parent)
        self._services = services
        self.form_ids: list[int] = []
        self._summaries: dict[int, EntrySummary] = {}
        self._requested_pages: set[int] = set()
        self._italic_font = QFont()
        self._italic_font.setItalic(True)

    def set_rows(self, form_ids: list[int], first_page: list[EntrySummary]) -> None:
        self.beginResetModel()
        self.form_ids = form_ids
        self._summaries = {summary.form_id: summary for summary in first_page}
        self._requested_pages = set()
        self.endResetModel()

    def request_summary(self, row: int) -> EntrySummary | None:
        """Return the summary for `row`, or None while its page is being read in the background."""
        summary = self._summaries.get(self.form_ids[row])
        if summary is None and (page_index := row // ROWS_PER_PAGE) not in self._requested_pages:
            self._requested_pages.add(page_index)
            form_ids_at_request = self.form_ids
            page_form_ids = self.form_ids[
                page_index * ROWS_PER_PAGE : (page_index + 1) * ROWS_PER_PAGE
            ]
            self._services.submit_view_read(
                lambda lexicon: read_entry_summaries(lexicon, page_form_ids),
                lambda summaries: (
                    self._add_page(summaries, page_index)
                    if form_ids_at_request is self.form_ids
                    else None
                ),
            )
        return summary

    def rowCount(self, parent: AnyModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.form_ids)

    def columnCount(self, parent: AnyModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(TABLE_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        is_horizontal = orientation is Qt.Orientation.Horizontal
        is_displayed = is_horizontal and role == _DISPLAY_ROLE
        return translate_term(TABLE_COLUMNS[section]) if is_displayed else None

    def data(self, index: AnyModelIndex, role: int = 0) -> object:
        if role not in (_DISPLAY_ROLE, _FONT_ROLE):
            return None
        if (summary := self.request_summary(index.row())) is None:
            return None
        column = TABLE_COLUMNS[index.column()]
        if role == _DISPLAY_ROLE:
            return _format_cell_text(summary, column)
        is_estimated = (
            column in _ASPECTS_BY_COLUMN
            and _ASPECTS_BY_COLUMN[column] not in summary.description.stated_aspects
        )
        return self._italic_font if is_estimated else None

    def _add_page(self, summaries: list[EntrySummary], page_index: int) -> None:
        self._summaries |= {summary.form_id: summary for summary in summaries}
        last_row = min((page_index + 1) * ROWS_PER_PAGE, len(self.form_ids)) - 1
        self.dataChanged.emit(
            self.index(page_index * ROWS_PER_PAGE, 0), self.index(last_row, len(TABLE_COLUMNS) - 1)
        )


def _format_cell_text(summary: EntrySummary, column: EntrySortKey) -> str:
    if column in _ASPECTS_BY_COLUMN:
        return translate_term(
            summary.description.most_likely_values.get(_ASPECTS_BY_COLUMN[column], "")
        )
    return {
        EntrySortKey.GLOSS: summary.text.gloss,
        EntrySortKey.WORDS: ", ".join(summary.text.words),
        EntrySortKey.TOPICS: ", ".join(summary.text.topics),
        EntrySortKey.VIDEOS: str(summary.video_count or ""),
    }[column]
