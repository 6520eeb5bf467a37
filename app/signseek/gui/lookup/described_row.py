"""The row of results that have no example, under the results page's grid."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QScrollArea, QWidget

from signseek.gui.core.services import WindowServices
from signseek.gui.lookup.card_grid import EntryCard
from signseek.gui.widgets.controls import create_label
from signseek_engine.search.searcher import DESCRIBED_MATCH_COUNT
from signseek_engine.search.service import SearchResult

_ROW_HEIGHT_PIXELS = 116
_MIN_CARD_WIDTH_PIXELS = 104  # in a narrower page, the row scrolls
_ARROW_KEY_OFFSETS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class DescribedRow(QScrollArea):
    entry_activated = Signal(object)  # SearchResult

    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        title = self.tr("Also possible, with no example yet")
        self.title_label = create_label(title, "small")
        self.cards = [EntryCard(services, is_compact=True) for _ in range(DESCRIBED_MATCH_COUNT)]
        content = QWidget()
        layout = QHBoxLayout(content)
        layout.setContentsMargins(0, 0, 0, 0)
        for card in self.cards:
            card.retain_size_when_hidden()
            card.setMinimumWidth(_MIN_CARD_WIDTH_PIXELS)
            card.entry_activated.connect(self.entry_activated)
            layout.addWidget(card, 1)
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedHeight(_ROW_HEIGHT_PIXELS)
        self.setAccessibleName(title)
        self.set_hits([])

    def set_hits(self, hits: Sequence[SearchResult]) -> None:
        for index, card in enumerate(self.cards):
            card.set_hit(hits[index] if index < len(hits) else None)
        for widget in (self, self.title_label):
            widget.setHidden(not hits)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cards = [card for card in self.cards if card.hit]
        focused_indices = [index for index, card in enumerate(cards) if card.hasFocus()]
        if focused_indices and (offset := _ARROW_KEY_OFFSETS.get(Qt.Key(event.key()))):
            next_card = cards[(focused_indices[0] + offset) % len(cards)]
            next_card.setFocus(Qt.FocusReason.TabFocusReason)
            self.ensureWidgetVisible(next_card)
        else:
            super().keyPressEvent(event)
