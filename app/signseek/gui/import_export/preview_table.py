"""The table of rows to import, with thumbnails and the buttons that correct rows."""

from PySide6.QtCore import QCoreApplication, QItemSelectionModel, QRect, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from signseek.gui.core.services import WindowServices
from signseek.gui.entry_picker import EntryPickerDialog
from signseek.gui.import_export.import_tables import MAX_COLUMN_WIDTH_PIXELS, RowTableView
from signseek.gui.import_export.preview_model import (
    CLIP_COLUMN,
    ENTRY_COLUMN,
    FIRST_DETAIL_COLUMN,
    GLOSS_COLUMN,
    INCLUDE_COLUMN,
    AnyModelIndex,
    PreviewRows,
    PreviewTableModel,
)
from signseek.gui.import_export.row_thumbnails import THUMBNAIL_SIZE, RowThumbnailCache
from signseek.gui.widgets.controls import create_button, create_label, create_row_layout

_THUMBNAIL_MARGIN_PIXELS = 3
_MIN_FILE_WIDTH_PIXELS = 100
_COLUMN_WIDTHS_PIXELS = {
    INCLUDE_COLUMN: 60,
    CLIP_COLUMN: THUMBNAIL_SIZE.width() + 2 * _THUMBNAIL_MARGIN_PIXELS,
    GLOSS_COLUMN: 130,
    ENTRY_COLUMN: 150,
}


class PreviewTable(QWidget):
    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self._services = services
        self.row_model = PreviewTableModel(self)
        self.view = _PreviewTableView(self)
        self.thumbnails = RowThumbnailCache(self.view, services)
        self.edit_gloss_button = create_button(self.tr("Edit the gloss"))
        self.choose_entry_button = create_button(self.tr("Choose the entry…"))
        self.toggle_button = create_button(self.tr("Leave out"))
        self.error_label = create_label(role="secondary")
        self.edit_gloss_button.setToolTip("F2")
        self.toggle_button.setToolTip(self.tr("Space"))
        self._buttons = self.edit_gloss_button, self.choose_entry_button, self.toggle_button
        self.view.setModel(self.row_model)
        # With the view's selection, the header would query every selected cell when painted.
        self.view.horizontalHeader().setSelectionModel(QItemSelectionModel(self.row_model, self))
        self.view.setItemDelegateForColumn(CLIP_COLUMN, _ThumbnailDelegate(self))
        self.view.setEditTriggers(RowTableView.EditTrigger.DoubleClicked)
        self.view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._text_row_height = self.view.verticalHeader().defaultSectionSize() + 4
        layout = QVBoxLayout(self)
        layout.addWidget(self.view, 1)
        layout.addLayout(create_row_layout(*self._buttons, self.error_label, None))

        self.thumbnails.thumbnail_loaded.connect(self.view.viewport().update)
        self.edit_gloss_button.clicked.connect(self.edit_current_gloss)
        self.choose_entry_button.clicked.connect(self._prompt_for_entry)
        self.toggle_button.clicked.connect(self.toggle_selected_rows)
        self.view.doubleClicked.connect(
            lambda index: self._prompt_for_entry() if index.column() == ENTRY_COLUMN else None
        )
        self.view.selectionModel().selectionChanged.connect(self._update_buttons)
        self.row_model.dataChanged.connect(self._update_buttons)
        self.row_model.gloss_rejected.connect(self.error_label.setText)

    def set_content(self, content: PreviewRows) -> None:
        view = self.view
        view.preferred_widths = []
        self.row_model.set_content(content)
        has_clips = any(row.path for row in content.rows)
        thumbnail_row_height = THUMBNAIL_SIZE.height() + 2 * _THUMBNAIL_MARGIN_PIXELS
        view.verticalHeader().setDefaultSectionSize(
            thumbnail_row_height if has_clips else self._text_row_height
        )
        view.horizontalHeader().setStretchLastSection(False)
        for column, width in _COLUMN_WIDTHS_PIXELS.items():
            view.setColumnWidth(column, width)
        view.setColumnHidden(CLIP_COLUMN, not has_clips)
        for column in range(FIRST_DETAIL_COLUMN, self.row_model.columnCount()):
            view.resizeColumnToContents(column)
            view.setColumnWidth(column, min(view.columnWidth(column) + 16, MAX_COLUMN_WIDTH_PIXELS))
        view.preferred_widths = list(map(view.columnWidth, range(self.row_model.columnCount())))
        view.fit_file_column()
        view.horizontalHeader().setStretchLastSection(True)
        view.setCurrentIndex(self.row_model.index(0, GLOSS_COLUMN))
        self._update_buttons()

    def edit_current_gloss(self) -> None:
        if (index := self.view.currentIndex().siblingAtColumn(GLOSS_COLUMN)).isValid():
            self.view.setFocus()
            self.view.setCurrentIndex(index)
            self.view.edit(index)

    def toggle_selected_rows(self) -> None:
        row_indices = self._get_selected_rows()
        is_any_included = any(map(self.row_model.is_included, row_indices))
        self.row_model.correct_rows(row_indices, is_excluded=is_any_included)
        if len(row_indices) == 1 and not self.row_model.get_gloss(row_indices[0]):
            self.edit_current_gloss()  # a row needs a gloss to be included

    def _get_selected_rows(self) -> list[int]:
        selection = self.view.selectionModel().selection()
        ranges = map(selection.at, range(selection.size()))
        return sorted({row for rows in ranges for row in range(rows.top(), rows.bottom() + 1)})

    def _update_buttons(self) -> None:
        row_indices = self._get_selected_rows()
        for button in self._buttons:
            button.setEnabled(bool(row_indices))
        is_any_included = any(map(self.row_model.is_included, row_indices))
        self.toggle_button.setText(self.tr("Leave out") if is_any_included else self.tr("Include"))
        self.error_label.clear()

    def _prompt_for_entry(self) -> None:
        if not (row_indices := self._get_selected_rows()):
            return
        gloss = self.row_model.get_gloss(row_indices[0])
        text = self.tr("Which entry do the selected rows join?")
        dialog = EntryPickerDialog(self, self._services, text, gloss, self.tr("A new entry"))
        if not dialog.run_modal():
            return
        if entry := dialog.selected_entry:
            self.row_model.set_target_entry(row_indices, entry.entry_id, entry.text.gloss)
        else:
            self.row_model.set_target_entry(row_indices, None)


class _PreviewTableView(RowTableView):
    def __init__(self, table: PreviewTable) -> None:
        super().__init__(QCoreApplication.translate("PreviewTableView", "Rows to import"))
        self._table = table
        self.preferred_widths: list[int] = []  # by column, in pixels

    def fit_file_column(self) -> None:
        """Narrow the File column by the table's excess width, so that later columns stay whole."""
        headings = self._table.row_model.content.details[0]
        if self.preferred_widths and "File" in headings:
            column = FIRST_DETAIL_COLUMN + headings.index("File")
            excess = max(sum(self.preferred_widths) - self.viewport().width(), 0)
            width = self.preferred_widths[column]
            self.setColumnWidth(column, max(width - excess, min(width, _MIN_FILE_WIDTH_PIXELS)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_file_column()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Apply F2 and Space to the row, whichever of its cells is current."""
        if event.key() == Qt.Key.Key_F2:
            self._table.edit_current_gloss()
        elif event.key() == Qt.Key.Key_Space and not event.modifiers():
            self._table.toggle_selected_rows()
        else:
            super().keyPressEvent(event)


class _ThumbnailDelegate(QStyledItemDelegate):
    def __init__(self, table: PreviewTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyModelIndex) -> None:
        super().paint(painter, option, index)
        row = self._table.row_model.content.rows[index.row()]
        if not row.path:
            return
        rect = QRect(option.rect.topLeft(), THUMBNAIL_SIZE).translated(
            _THUMBNAIL_MARGIN_PIXELS, _THUMBNAIL_MARGIN_PIXELS
        )
        painter.fillRect(rect, option.palette.alternateBase())
        if (image := self._table.thumbnails.request_thumbnail(row)) is None:
            return
        if image.isNull():
            painter.setPen(option.palette.text().color())
            painter.drawText(
                rect,
                Qt.AlignmentFlag.AlignCenter,
                QCoreApplication.translate("ThumbnailDelegate", "Unreadable"),
            )
        else:
            painter.drawImage(rect, image)
