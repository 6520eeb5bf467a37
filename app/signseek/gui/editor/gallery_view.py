"""A thumbnail grid of entries. A video is decoded only when its tile is visible."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from signseek.gui.core.services import WindowServices
from signseek.gui.editor.entry_table_model import AnyModelIndex, EntryTableModel
from signseek.gui.playback.thumbnail_cache import Thumbnail, ThumbnailCache
from signseek_engine.lexicon.queries.summaries import EntrySummary

THUMBNAIL_SIZE = QSize(136, 136)
_TILE_MARGIN_PIXELS = 6
_CAPTION_HEIGHT_PIXELS = 26


class GalleryView(QListView):
    def __init__(self, services: WindowServices, entry_model: EntryTableModel) -> None:
        super().__init__()
        self.entry_model = entry_model
        self._thumbnails = ThumbnailCache(self, services, THUMBNAIL_SIZE)
        # True if a tile may show another form of its entry that has a video.
        self.allows_any_form = True
        self.setModel(entry_model)
        self.setItemDelegate(_TileDelegate(self))
        self.setAccessibleName(self.tr("Gallery of entries"))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(2000)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(24)

    def request_thumbnail(self, summary: EntrySummary) -> Thumbnail | None:
        form_id = None if self.allows_any_form else summary.form_id
        return self._thumbnails.request_thumbnail(summary.entry_id, form_id)


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, gallery: GalleryView) -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyModelIndex) -> QSize:
        return THUMBNAIL_SIZE + QSize(
            2 * _TILE_MARGIN_PIXELS, _TILE_MARGIN_PIXELS + _CAPTION_HEIGHT_PIXELS
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyModelIndex) -> None:
        is_selected = option.state & QStyle.StateFlag.State_Selected
        palette = option.palette
        if is_selected:
            painter.fillRect(option.rect, palette.highlight())
        thumbnail_rect = QRect(option.rect.topLeft(), THUMBNAIL_SIZE).translated(
            _TILE_MARGIN_PIXELS, _TILE_MARGIN_PIXELS
        )
        summary = self._gallery.entry_model.request_summary(index.row())
        if summary and (thumbnail := self._gallery.request_thumbnail(summary)):
            painter.drawImage(thumbnail_rect, thumbnail.image)
        else:
            painter.fillRect(thumbnail_rect, palette.alternateBase())
        if summary:
            elide_mode = Qt.TextElideMode.ElideRight
            gloss = option.fontMetrics.elidedText(
                summary.text.gloss, elide_mode, thumbnail_rect.width()
            )
            painter.setPen((palette.highlightedText() if is_selected else palette.text()).color())
            caption_rect = QRect(
                thumbnail_rect.left(),
                thumbnail_rect.bottom(),
                thumbnail_rect.width(),
                _CAPTION_HEIGHT_PIXELS,
            )
            painter.drawText(caption_rect, Qt.AlignmentFlag.AlignCenter, gloss)
