"""The table views of the import dialogs."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView, QWidget

from signseek.gui.core.terms import translate_term

MAX_COLUMN_WIDTH_PIXELS = 260  # does not limit the last column, which stretches
WRAP_WIDTH_PIXELS = 300  # assumed width of the last column, to estimate its line count
MAX_LINES_PER_ROW = 5

_AnyModelIndex = QModelIndex | QPersistentModelIndex
_ROOT_INDEX = QModelIndex()


class RowTableView(QTableView):
    """A table without a grid, in which whole rows are selected."""

    def __init__(self, accessible_name: str, *, word_wrap: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setTabKeyNavigation(False)
        self.setWordWrap(word_wrap)
        self.setShowGrid(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(100)  # rows


class TextTableView(RowTableView):
    """A table of plain text whose first row is the header. `word_wrap` suits a long last column."""

    def __init__(self, accessible_name: str, *, word_wrap: bool = False) -> None:
        super().__init__(accessible_name, word_wrap=word_wrap)
        self.text_model = _TextTableModel(self)
        self.setModel(self.text_model)

    def set_rows(self, rows: list[list[str]]) -> None:
        self.text_model.set_rows(rows)
        self.horizontalHeader().setStretchLastSection(False)
        self.resizeColumnsToContents()
        for column in range(len(rows[0]) - 1):
            self.setColumnWidth(column, min(self.columnWidth(column) + 16, MAX_COLUMN_WIDTH_PIXELS))
        last_column = max(len(rows[0]) - 1, 0)
        if self.wordWrap():
            line_count = min(
                1 + self.columnWidth(last_column) // WRAP_WIDTH_PIXELS, MAX_LINES_PER_ROW
            )
            self.verticalHeader().setDefaultSectionSize(
                line_count * self.fontMetrics().height() + 14
            )
            self.setColumnWidth(last_column, MAX_COLUMN_WIDTH_PIXELS)
        self.horizontalHeader().setStretchLastSection(True)


class _TextTableModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[list[str]] = [[]]

    def set_rows(self, rows: list[list[str]]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: _AnyModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.rows) - 1

    def columnCount(self, parent: _AnyModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.rows[0])

    def data(self, index: _AnyModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        is_displayed = role == Qt.ItemDataRole.DisplayRole
        return self.rows[index.row() + 1][index.column()] if is_displayed else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        is_displayed = (
            role == Qt.ItemDataRole.DisplayRole and orientation is Qt.Orientation.Horizontal
        )
        return translate_term(self.rows[0][section]) if is_displayed else None
