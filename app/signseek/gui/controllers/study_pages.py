"""The controller that owns the Study pages, and navigates between them."""

import random
from collections.abc import Callable
from datetime import UTC, datetime

from PySide6.QtCore import QObject, Signal

from signseek.gui.controllers.editor_pages import EditorPagesController
from signseek.gui.controllers.lookup_pages import LookupPagesController
from signseek.gui.core.services import WindowServices
from signseek.gui.pages.study_home import StudyHomePage
from signseek.gui.pages.study_session import StudySessionPage
from signseek.gui.pages.study_summary import StudySummaryPage
from signseek.gui.widgets.submit_guard import connect_submit
from signseek_engine.study.overview import DeckStatus, StudyOverview, read_study_overview
from signseek_engine.study.session import StudySession


class StudyPagesController(QObject):
    session_started = Signal()

    def __init__(
        self,
        browser: LookupPagesController,
        editor: EditorPagesController,
        services: WindowServices,
        confirm_start: Callable[[], bool],
    ) -> None:
        """A session starts only if `confirm_start` returns True."""
        super().__init__(browser)
        self._confirm_start = confirm_start
        self._browser = browser
        self._editor = editor
        self._services = services
        self._page_stack = browser.page_stack
        self.home_page = StudyHomePage(services)
        self.session_page = StudySessionPage(services)
        self.summary_page = StudySummaryPage(services)
        self._page_stack.add_pages(self.home_page, self.session_page, self.summary_page)
        browser.attempt_handlers[self.session_page] = self.session_page.handle_attempt

        lists_page = editor.word_lists_page
        connect_submit(self.home_page.study_button, services, self.study_all_decks)
        connect_submit(browser.study_starred_button, services, lambda: self.study_deck(None))
        connect_submit(
            lists_page.study_button,
            services,
            lambda: self.study_deck(item.id) if (item := lists_page.current_list) else None,
        )
        self.home_page.deck_study_requested.connect(self.study_deck)
        self.home_page.deck_view_requested.connect(self._show_deck_signs)
        self.session_page.session_finished.connect(self._show_summary)
        self.summary_page.done_button.clicked.connect(self.show_home_page)
        self.summary_page.card_grid.entry_activated.connect(browser.open_entry)
        self._page_stack.page_changed.connect(self._clear_abandoned_session)
        services.lesson_received.connect(self.show_lesson)

    def show_home_page(self) -> None:
        self._page_stack.set_root_page(self.home_page)
        self.home_page.study_button.setFocus()

    def show_lesson(self, list_id: int) -> None:
        self.show_home_page()
        self.home_page.select_lesson(list_id)

    def study_all_decks(self) -> None:
        if self._confirm_start():
            self._read_overview(lambda overview: self._start_session(overview, overview.total, ""))

    def study_deck(self, list_id: int | None) -> None:
        """Study a word list, or the starred signs if `list_id` is None."""
        if not self._confirm_start():
            return
        self._read_overview(
            lambda overview: self._start_session(
                overview, overview.find_deck(list_id), self.tr("Starred signs")
            )
        )

    def _read_overview(self, on_success: Callable[[StudyOverview], object]) -> None:
        limit = self.home_page.limit_field.value()
        self._services.submit_read(
            lambda lexicon: read_study_overview(lexicon, datetime.now(UTC), limit), on_success
        )

    def _start_session(
        self, overview: StudyOverview, status: DeckStatus | None, default_title: str
    ) -> None:
        if self._page_stack.has_page(self.session_page):
            return
        if not (status and status.deck.cards):
            self._services.message_posted.emit(
                self.tr("None of these words has a sign to show yet.")
            )
            return
        session = StudySession(status, overview.progress.schedules, random.Random())
        title = status.deck.name or default_title or self.tr("Study")
        if not session.is_scheduled:
            title = self.tr("Extra practice: {name}").format(name=title)
        self._page_stack.push_page(self.session_page)
        self.session_page.start_session(session, title)
        self.session_started.emit()

    def _show_summary(self, session: StudySession) -> None:
        def show_page(overview: StudyOverview) -> None:
            if self._page_stack.currentWidget() is self.session_page:
                self._page_stack.go_back()
                self.summary_page.show_summary(session.summarise_reviews(), overview)
                self._page_stack.push_page(self.summary_page)
                self.summary_page.done_button.setFocus()

        if session.reviews:
            self._read_overview(show_page)
        else:
            self._page_stack.leave_page(self.session_page)

    def _clear_abandoned_session(self) -> None:
        if not self._page_stack.has_page(self.session_page):
            self.session_page.clear_card()

    def _show_deck_signs(self, list_id: int | None) -> None:
        if list_id is None:
            self._browser.show_starred_page()
        else:
            self._editor.word_lists_page.select_list_on_reload(list_id)
            self._page_stack.push_page(self._editor.word_lists_page)
