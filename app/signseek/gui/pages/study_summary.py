"""The page that ends a study session."""

from datetime import UTC, datetime

from PySide6.QtWidgets import QFrame

from signseek.gui.core.services import WindowServices
from signseek.gui.lookup.card_grid import CardGrid
from signseek.gui.pages.base import BasePage
from signseek.gui.study.statistic_tile import StatisticTile
from signseek.gui.study.time_text import format_next_review
from signseek.gui.widgets.controls import create_button, create_label, create_row_layout
from signseek_engine.search.service import SearchResult
from signseek_engine.study.overview import StudyOverview
from signseek_engine.study.session import SessionSummary


class StudySummaryPage(BasePage):
    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self.heading_label.set_full_text(self.tr("Session summary"))
        self.done_button = create_button(self.tr("Done"), "primary")
        self.card_count_tile = StatisticTile(self.tr("Cards studied"))
        self.right_tile = StatisticTile(self.tr("Right the first time"))
        self.learned_tile = StatisticTile(self.tr("Signs learned so far"))
        self.next_review_label = create_label(wrap=True)
        self.missed_label = create_label(role="heading")
        self.card_grid = CardGrid(services, self.tr("Signs to look at again"))
        panel = QFrame()
        panel.setProperty("role", "panel")
        row = create_row_layout(
            self.card_count_tile, self.right_tile, self.learned_tile, self.next_review_label
        )
        row.setStretch(3, 1)
        row.setContentsMargins(16, 12, 16, 12)
        panel.setLayout(row)
        self.header_layout.addWidget(self.done_button)
        self.body_layout.addWidget(panel)
        self.body_layout.addWidget(self.missed_label)
        self.body_layout.addWidget(self.card_grid, 1)

    def show_summary(self, summary: SessionSummary, overview: StudyOverview) -> None:
        total = overview.total
        self.card_count_tile.set_value(summary.card_count)
        self.right_tile.set_value(summary.right_count)
        self.learned_tile.set_value(total.learned_sign_count)
        self.next_review_label.setText(
            self.tr("%n card(s) (is|are) still due.", "", len(total.due_cards))
            if total.due_cards
            else format_next_review(total.next_due_time, datetime.now(UTC))
        )
        self.missed_label.setText(
            self.card_grid.accessibleName()
            if summary.missed_cards
            else self.tr("You missed no sign.")
        )
        self.card_grid.set_hits(
            [
                SearchResult(card.entry_id, overview.glosses[card.entry_id], card.form_id)
                for card in summary.missed_cards
                if card.entry_id in overview.glosses
            ]
        )
