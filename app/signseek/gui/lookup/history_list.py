"""The list of recent lookups. A row shows the first result's picture, never the user's attempt."""

from collections.abc import Sequence

from PySide6.QtCore import QDateTime, QLocale, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QBrush, QFont, QPainter, QPen
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from signseek.gui.core.services import WindowServices
from signseek.gui.playback.frame_image import CORNER_RADIUS_PIXELS
from signseek.gui.playback.thumbnail_cache import ThumbnailCache
from signseek_engine.lexicon.user_data import SavedLookup

_MAX_GLOSSES_PER_ROW = 5
_THUMBNAIL_SIZE = QSize(132, 104)
_PADDING_PIXELS = 6
_LINE_HEIGHT_PIXELS = 22


class HistoryList(QListWidget):
    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self.lookups: Sequence[SavedLookup] = []
        self.thumbnails = ThumbnailCache(self, services, _THUMBNAIL_SIZE)
        self.setAccessibleName(self.tr("Recent lookups"))
        self.setItemDelegate(_LookupDelegate(self))
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def set_lookups(self, lookups: Sequence[SavedLookup]) -> None:
        self.clear()
        self.lookups = lookups
        for lookup in lookups:  # an item's text is for screen readers and keyboard search
            self.addItem(", ".join([*_list_glosses(lookup), format_lookup_time(lookup)]))


def format_lookup_time(lookup: SavedLookup) -> str:
    created_at = QDateTime.fromSecsSinceEpoch(int(lookup.created_at.timestamp()))
    date_text = QLocale().toString(created_at.date(), QLocale.FormatType.LongFormat)
    return f"{date_text}, {QLocale().toString(created_at.time(), QLocale.FormatType.ShortFormat)}"


def _list_glosses(lookup: SavedLookup) -> list[str]:
    return [result.gloss for result in lookup.results[:_MAX_GLOSSES_PER_ROW]]


class _LookupDelegate(QStyledItemDelegate):
    def __init__(self, view: HistoryList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return _THUMBNAIL_SIZE + QSize(2 * _PADDING_PIXELS, 2 * _PADDING_PIXELS)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        lookup = self._view.lookups[index.row()]
        palette = option.palette
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            has_focus = option.state & QStyle.StateFlag.State_HasFocus
            painter.setPen(QPen(palette.highlight(), 2) if has_focus else QPen(palette.mid(), 1))
            painter.drawRoundedRect(
                option.rect.adjusted(1, 1, -1, -1), CORNER_RADIUS_PIXELS, CORNER_RADIUS_PIXELS
            )
        image_rect = QRect(option.rect.topLeft(), _THUMBNAIL_SIZE).translated(
            _PADDING_PIXELS, _PADDING_PIXELS
        )
        thumbnail = (
            self._view.thumbnails.request_thumbnail(lookup.results[0].entry_id)
            if lookup.results
            else None
        )
        if thumbnail:
            painter.drawImage(image_rect, thumbnail.image)
        line_rect = option.rect.adjusted(image_rect.width() + 4 * _PADDING_PIXELS, 0, 0, 0)
        line_rect.setHeight(_LINE_HEIGHT_PIXELS)
        line_rect.moveTop(image_rect.top() + _PADDING_PIXELS)
        heading_font = QFont(option.font)
        heading_font.setPointSize(12)
        heading_font.setWeight(QFont.Weight.DemiBold)
        glosses = _list_glosses(lookup)
        lines: list[tuple[str, QFont, QBrush]] = [
            ("".join(glosses[:1]), heading_font, palette.text()),
            (", ".join(glosses[1:]), option.font, palette.text()),
            (format_lookup_time(lookup), option.font, palette.placeholderText()),
            (thumbnail.credit if thumbnail else "", option.font, palette.placeholderText()),
        ]
        for text, font, brush in lines:
            painter.setFont(font)
            painter.setPen(brush.color())
            painter.drawText(
                line_rect,
                Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine,
                painter.fontMetrics().elidedText(
                    text, Qt.TextElideMode.ElideRight, line_rect.width()
                ),
            )
            line_rect.translate(0, _LINE_HEIGHT_PIXELS)
        painter.restore()
