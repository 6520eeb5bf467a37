"""The home page of Study: what is due, what has been learned, and the lessons."""

from datetime import UTC, datetime

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QProgressBar,
    QSpinBox,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
)

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.core.settings import DAILY_NEW_CARD_LIMIT
from signseek.gui.pages.base import FullWidthPage
from signseek.gui.study.statistic_tile import StatisticTile
from signseek.gui.study.time_text import format_next_review
from signseek.gui.widgets.controls import (
    ElidedLabel,
    create_button,
    create_label,
    create_row_layout,
)
from signseek.gui.widgets.icons import create_labelled_button
from signseek_engine.study.overview import DeckStatus, StudyOverview, read_study_overview

MAX_DAILY_NEW_CARD_LIMIT = 999
_REFRESH_INTERVAL_MS = 60_000  # cards become due while the page is open
_MAX_LISTED_WORDS = 20
_SIDE_COLUMN_WIDTH_PIXELS = 320


class StudyHomePage(FullWidthPage):
    """Further exercises go into `exercises_layout`, below the selected lesson."""

    deck_study_requested = Signal(object)  # a list ID, or None for the starred signs
    deck_view_requested = Signal(object)

    def __init__(self, services: WindowServices) -> None:
        super().__init__(services)
        self._read_task = LatestTaskHandle()
        self._overview: StudyOverview | None = None
        self._decks: list[DeckStatus] = []
        self._pending_list_id: int | None = None
        self.heading_label.set_full_text(self.tr("Study"))
        self.due_tile = StatisticTile(self.tr("Cards due"))
        self.new_tile = StatisticTile(self.tr("New cards today"))
        self.learned_tile = StatisticTile(self.tr("Signs learned"))
        self.status_label = create_label(wrap=True)
        self.study_button = create_labelled_button("play", self.tr("Study now"), "primary")
        self.limit_field = QSpinBox(maximum=MAX_DAILY_NEW_CARD_LIMIT)
        self.limit_field.setKeyboardTracking(False)
        for widget in (self.limit_field, self.limit_field.lineEdit()):
            widget.setAccessibleName(self.tr("New cards a day"))
        self.limit_field.setToolTip(self.tr("Each sign has two cards"))
        self.limit_field.setValue(DAILY_NEW_CARD_LIMIT.read_value(services.settings))
        self.deck_table = QTreeWidget()
        self.deck_table.setRootIsDecorated(False)
        self.deck_table.setAccessibleName(self.tr("Lessons"))
        self.deck_table.setHeaderLabels(
            [self.tr("Lesson"), self.tr("Learned"), self.tr("Due"), self.tr("New today")]
        )
        self.deck_name_label = ElidedLabel("heading")
        self.deck_progress_bar = QProgressBar(textVisible=False)
        self.deck_progress_bar.setProperty("role", "thin")
        self.deck_progress_bar.setAccessibleName(self.tr("Signs learned"))
        self.deck_words_label = create_label(wrap=True)
        self.deck_status_label = create_label(role="secondary", wrap=True)
        self.deck_study_button = create_button("")
        self.deck_view_button = create_button(self.tr("See its signs"))
        self.exercises_layout = QVBoxLayout()
        self._build_layout()

        refresh_timer = QTimer(self, interval=_REFRESH_INTERVAL_MS)
        refresh_timer.timeout.connect(lambda: self.reload_content() if self.isVisible() else None)
        refresh_timer.start()
        self.limit_field.valueChanged.connect(self._set_daily_limit)
        self.deck_table.currentItemChanged.connect(self._show_current_deck)
        self.deck_table.activated.connect(self.deck_study_button.click)
        for button, signal in [
            (self.deck_study_button, self.deck_study_requested),
            (self.deck_view_button, self.deck_view_requested),
        ]:
            button.clicked.connect(
                lambda _=False, signal=signal: (
                    self.current_deck and signal.emit(self.current_deck.deck.list_id)
                )
            )

    @property
    def current_deck(self) -> DeckStatus | None:
        return self._decks[row] if (row := self.deck_table.currentIndex().row()) >= 0 else None

    def select_lesson(self, list_id: int) -> None:
        self._pending_list_id = list_id
        self.reload_content()

    def reload_content(self) -> None:
        limit = self.limit_field.value()
        self._read_task.replace_task(
            self.services.submit_read(
                lambda lexicon: read_study_overview(lexicon, datetime.now(UTC), limit),
                self._show_overview,
            )
        )

    def _build_layout(self) -> None:
        self.header_layout.addWidget(create_label(self.limit_field.accessibleName(), "secondary"))
        self.header_layout.addWidget(self.limit_field)
        today_panel, self._deck_panel = QFrame(), QFrame()
        today_row = create_row_layout(
            self.due_tile, self.new_tile, self.learned_tile, self.status_label, self.study_button
        )
        today_row.setStretch(3, 1)
        today_panel.setLayout(today_row)
        self.study_button.setMinimumSize(170, 48)
        deck_column = QVBoxLayout(self._deck_panel)
        for widget in (
            self.deck_name_label,
            self.deck_progress_bar,
            self.deck_words_label,
            self.deck_status_label,
        ):
            deck_column.addWidget(widget)
        deck_column.addLayout(create_row_layout(self.deck_study_button, self.deck_view_button))
        self._deck_panel.setFixedWidth(_SIDE_COLUMN_WIDTH_PIXELS)
        self.deck_words_label.setMinimumWidth(1)
        self.deck_words_label.setMaximumHeight(6 * self.fontMetrics().lineSpacing())
        for panel, layout in [(today_panel, today_row), (self._deck_panel, deck_column)]:
            panel.setProperty("role", "panel")
            layout.setContentsMargins(16, 12, 16, 12)
        side_column = QVBoxLayout()
        side_column.addWidget(self._deck_panel)
        side_column.addLayout(self.exercises_layout)
        side_column.addStretch()
        self.deck_table.header().setStretchLastSection(False)
        self.deck_table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        columns = QHBoxLayout()
        columns.addWidget(self.deck_table, 1)
        columns.addLayout(side_column)
        self.body_layout.setSpacing(12)
        self.body_layout.addWidget(today_panel)
        self.body_layout.addLayout(columns, 1)

    def _set_daily_limit(self, limit: int) -> None:
        DAILY_NEW_CARD_LIMIT.write_value(self.services.settings, limit)
        self.reload_content()

    def _show_overview(self, overview: StudyOverview) -> None:
        self._overview = overview
        total = overview.total
        self.due_tile.set_value(len(total.due_cards))
        self.new_tile.set_value(len(total.new_cards))
        self.learned_tile.set_value(total.learned_sign_count)
        self.study_button.setEnabled(total.has_cards_to_study)
        self.status_label.setText(self._format_total_status(overview))
        selected_ids = [self.current_deck.deck.list_id] if self.current_deck else []
        if self._pending_list_id:
            selected_ids = [self._pending_list_id]
        scroll_position = self.deck_table.verticalScrollBar().value()
        self.deck_table.blockSignals(True)
        self.deck_table.clear()
        self._decks = [
            status for status in overview.decks if status.deck.list_id or status.sign_count
        ]
        for status in self._decks:
            learned_text = self.tr("{count} of {total}").format(
                count=status.learned_sign_count, total=status.sign_count
            )
            counts = [str(len(cards) or "") for cards in (status.due_cards, status.new_cards)]
            item = QTreeWidgetItem(self.deck_table, [self._get_name(status), learned_text, *counts])
            if status is self._decks[0] or status.deck.list_id in selected_ids:
                self.deck_table.setCurrentItem(item)
        self.deck_table.blockSignals(False)
        self._show_current_deck()
        if self._pending_list_id:
            self._pending_list_id = None
            self.deck_study_button.setFocus()
        else:
            self.deck_table.verticalScrollBar().setValue(scroll_position)

    def _format_total_status(self, overview: StudyOverview) -> str:
        total = overview.total
        if not total.sign_count:
            return self.tr("Star some signs, or make a list of them, to study them here.")
        if not total.has_cards_to_study:
            next_review_text = format_next_review(total.next_due_time, datetime.now(UTC))
            return self.tr("You are done for now.") + f" {next_review_text}"
        if not total.started_sign_count:
            return self.tr("A few minutes a day. Each sign comes back just before you forget it.")
        return self.tr("%n answer(s) so far today.", "", overview.progress.reviewed_today_count)

    def _get_name(self, status: DeckStatus) -> str:
        return status.deck.name or self.tr("Starred signs")

    def _show_current_deck(self) -> None:
        self._deck_panel.setVisible(self.current_deck is not None)
        if not ((status := self.current_deck) and self._overview):
            return
        entry_ids = list(dict.fromkeys(card.entry_id for card in status.deck.cards))
        words = [self._overview.glosses[entry_id] for entry_id in entry_ids[:_MAX_LISTED_WORDS]]
        self.deck_name_label.set_full_text(self._get_name(status))
        self.deck_words_label.setText(", ".join(words) + "…" * (len(entry_ids) > len(words)))
        self.deck_progress_bar.setRange(0, max(status.sign_count, 1))
        self.deck_progress_bar.setValue(status.learned_sign_count)
        self.deck_study_button.setEnabled(bool(entry_ids))
        self.deck_study_button.setText(
            self.tr("Study this") if status.has_cards_to_study else self.tr("Practise anyway")
        )
        if status.has_cards_to_study:
            status_text = ""
        elif not entry_ids:
            status_text = self.tr("None of its words has a sign to show yet.")
        elif status.started_sign_count < status.sign_count:
            status_text = self.tr("For more new signs today, raise “New cards a day”.")
        else:
            status_text = format_next_review(status.next_due_time, datetime.now(UTC))
        self.deck_status_label.setText(status_text)
        self.deck_status_label.setVisible(bool(status_text))
