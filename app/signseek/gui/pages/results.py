"""The page that shows the ranked results of a lookup."""

from collections.abc import Sequence

from PySide6.QtGui import QResizeEvent

from signseek.gui.core.services import WindowServices
from signseek.gui.core.terms import translate_term
from signseek.gui.lookup.card_grid import CARDS_PER_PAGE, NARROW_WIDTH_PIXELS, CardGrid
from signseek.gui.lookup.described_row import DescribedRow
from signseek.gui.lookup.filter_bar import ResultFilterBar
from signseek.gui.pages.base import BasePage
from signseek.gui.spelling.word_buttons import SpelledWordsPanel
from signseek.gui.widgets.controls import create_button, create_label
from signseek.gui.widgets.icons import create_labelled_button
from signseek_engine.clips.clip import CUT_OFF_NOTICE
from signseek_engine.search.attempt_lookup import has_likely_hit
from signseek_engine.search.searcher import DESCRIBED_MATCH_COUNT
from signseek_engine.search.service import SearchResult


class ResultsPage(BasePage):
    def __init__(self, services: WindowServices) -> None:
        super().__init__(shows_camera=True)
        self.hits: Sequence[SearchResult] = []
        self._is_cut_off = False
        self.sign_again_button = create_labelled_button("repeat", self.tr("Sign it again"))
        self.save_button = create_button(self.tr("Save my attempt…"))
        self.sign_again_button.setToolTip(self.tr("Add a second attempt to this lookup"))
        self.save_button.setToolTip(self.tr("Keep your attempt as a video, to ask a teacher"))
        self.spelled_words_panel = SpelledWordsPanel(services)
        self.filter_bar = ResultFilterBar()
        self.advice_label = create_label(role="secondary", wrap=True)
        self.card_grid = CardGrid(services, self.tr("Results"))
        self.described_row = DescribedRow(services)
        self.described_row.entry_activated.connect(self.card_grid.entry_activated)
        self.spelled_words_panel.entry_activated.connect(self.card_grid.entry_activated)
        self.filter_bar.filters_changed.connect(self._apply_filters)
        self.header_layout.addWidget(self.sign_again_button)
        self.header_layout.addWidget(self.save_button)
        self.body_layout.addWidget(self.spelled_words_panel)
        self.body_layout.addWidget(self.filter_bar)
        self.body_layout.addWidget(self.advice_label)
        self.body_layout.addWidget(self.card_grid, 1)
        self.body_layout.addWidget(self.described_row.title_label)
        self.body_layout.addWidget(self.described_row)

    def show_hits(
        self,
        hits: Sequence[SearchResult],
        heading: str,
        *,
        can_save: bool,
        is_cut_off: bool = False,
    ) -> None:
        self.hits = hits
        self._is_cut_off = is_cut_off
        self.heading_label.set_full_text(heading)
        self.save_button.setVisible(can_save)
        self.filter_bar.reset_filters()
        self._apply_filters()

    def set_has_camera(self, *, has_camera: bool) -> None:
        self.sign_again_button.setText(
            self.tr("Sign it again") if has_camera else self.tr("Add another video")
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Show only the cards in the column beside a wide video."""
        is_narrow = self.width() < NARROW_WIDTH_PIXELS
        self.header.setVisible(not is_narrow)
        self.filter_bar.setVisible(not is_narrow)
        if is_narrow and self.filter_bar.selected_values:
            self.filter_bar.reset_filters()
            self._apply_filters()

    def _apply_filters(self) -> None:
        filter_values = self.filter_bar.selected_values
        visible_hits = [
            hit
            for hit in self.hits
            if hit.description and hit.description.matches_filter(filter_values)
        ]
        described_hits = [hit for hit in visible_hits[CARDS_PER_PAGE:] if hit.is_described]
        row_hits = described_hits[:DESCRIBED_MATCH_COUNT]
        self.card_grid.set_hits([hit for hit in visible_hits if hit not in row_hits])
        self.described_row.set_hits(row_hits)
        self.filter_bar.show_hidden_count(len(self.hits) - len(visible_hits), len(self.hits))
        if visible_hits:
            advice = (
                ""
                if has_likely_hit(self.hits) or not self.spelled_words_panel.isHidden()
                else self.tr(
                    "No sure match. The sign may not be in this lexicon; classifiers "
                    "are not looked up."
                )
            )
        else:
            advice = self.tr(
                "No result fits every filter. Loosen the one that you are least sure of."
            )
        self.advice_label.setText(
            f"{translate_term(CUT_OFF_NOTICE)} {advice}".strip() if self._is_cut_off else advice
        )
        self.advice_label.setVisible(bool(self.advice_label.text()))
