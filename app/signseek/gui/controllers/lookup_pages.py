"""The panel that owns the page stack and the lookup pages, and navigates between them."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.lookup.attempt_saving import prompt_for_attempt_path, save_attempt_video
from signseek.gui.lookup.lookup_controller import LookupController
from signseek.gui.pages.entry import EntryPage
from signseek.gui.pages.entry_list import EntryListPage
from signseek.gui.pages.history import HistoryPage
from signseek.gui.pages.page_stack import PageStack
from signseek.gui.pages.practice import PracticePage
from signseek.gui.pages.results import ResultsPage
from signseek.gui.pages.welcome import WelcomePage
from signseek.gui.widgets.controls import create_button
from signseek.gui.widgets.notification_bar import NotificationBar
from signseek_engine.clips.attempt import Attempt
from signseek_engine.figure.fingerspelling import select_spellable_words
from signseek_engine.lexicon.user_data import read_starred_entries
from signseek_engine.search.attempt_lookup import AttemptLookup
from signseek_engine.search.service import SearchResult, TextSearchResults


class LookupPagesController(QWidget):
    """Owns the page stack and the notification bar, and navigates between the lookup pages."""

    results_shown = Signal()
    recording_requested = Signal()

    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self._services = services
        self._word_search_task = LatestTaskHandle()
        self._has_camera = True
        self.offers_spelling = False
        self.lookup_controller = LookupController(services)
        self.notification_bar = NotificationBar()
        self.page_stack = PageStack()
        self.main_layout = QVBoxLayout(self)
        self.main_layout.setContentsMargins(0, 0, 0, 0)
        self.main_layout.addWidget(self.page_stack, 1)
        self.welcome_page = WelcomePage()
        self.results_page = ResultsPage(services)
        self.word_search_page = EntryListPage(services, self.tr("Words"), "search")
        self.past_results_page = EntryListPage(services, self.tr("Results"), "clock")
        self.starred_page = EntryListPage(services, self.tr("Starred"), "star")
        self.history_page = HistoryPage(services)
        self.entry_page = EntryPage(services)
        self.practice_page = PracticePage(services)
        # Pages that consume an attempt in place of a lookup. Arguments: attempt, is_deliberate.
        self.attempt_handlers: dict[QWidget | None, Callable[[Attempt, bool], object]] = {
            self.practice_page: lambda attempt, _: self.practice_page.evaluate_attempt(attempt)
        }
        self.export_starred_button = create_button(self.tr("Export…"))
        self.study_starred_button = create_button(self.tr("Study these"), "primary")
        for button in (self.export_starred_button, self.study_starred_button):
            self.starred_page.header_layout.addWidget(button)

        grid_pages = (
            self.results_page,
            self.word_search_page,
            self.past_results_page,
            self.starred_page,
        )
        self.page_stack.add_pages(
            self.welcome_page, *grid_pages, self.history_page, self.entry_page, self.practice_page
        )
        for page in grid_pages:
            page.card_grid.entry_activated.connect(self.open_entry)
        self.entry_page.entry_activated.connect(self.open_entry)
        self.entry_page.compare_button.clicked.connect(
            lambda: self._show_comparison(self.lookup_controller.current_lookup)
        )
        self.entry_page.practise_button.clicked.connect(self._start_practice)
        self.history_page.lookup_selected.connect(self._show_past_results)
        self.results_page.sign_again_button.clicked.connect(self._request_another_attempt)
        self.results_page.save_button.clicked.connect(self._save_current_attempt)
        self.page_stack.page_changed.connect(self.notification_bar.clear_message)
        # Attempts are combined only while the prompt to sign again is displayed.
        self.notification_bar.message_removed.connect(
            self.lookup_controller.stop_combining_attempts
        )
        self.entry_page.entry_deleted.connect(lambda: self.page_stack.leave_page(self.entry_page))
        services.message_posted.connect(self.notification_bar.show_message)
        services.undoable_message_posted.connect(
            lambda message: self.notification_bar.show_message(
                message, self.tr("Undo"), services.undo_edit
            )
        )
        # Otherwise the notification's Undo button would undo the newer edit.
        services.edit_applied.connect(self.notification_bar.clear_message)
        self.show_lookup_page()

    @property
    def is_showing_lookup_page(self) -> bool:
        """Whether the current page only displays entries, so that a new lookup may replace it."""
        return isinstance(self.page_stack.currentWidget(), EntryListPage | EntryPage | HistoryPage)

    def set_has_camera(self, *, has_camera: bool) -> None:
        self._has_camera = has_camera
        self.welcome_page.set_has_camera(has_camera=has_camera)
        self.results_page.set_has_camera(has_camera=has_camera)

    def handle_attempt(self, attempt: Attempt, is_deliberate: bool) -> None:
        if handler := self.attempt_handlers.get(self.page_stack.currentWidget()):
            handler(attempt, is_deliberate)
        else:
            is_requested = is_deliberate or self.lookup_controller.is_combining_attempts
            self.lookup_controller.look_up_attempt(
                attempt, lambda lookup: self._on_lookup_finished(lookup, is_requested=is_requested)
            )

    def show_lookup_page(self) -> None:
        self.page_stack.set_root_page(
            self.results_page if self.lookup_controller.current_lookup else self.welcome_page
        )

    def hide_stale_results(self) -> None:
        """Leave the results page, unless the next attempt is to be combined with its lookup."""
        if (
            self.page_stack.currentWidget() is self.results_page
            and not self.lookup_controller.is_combining_attempts
        ):
            self.page_stack.set_root_page(self.welcome_page)

    def show_starred_page(self) -> None:
        def show_hits(glosses: dict[int, str]) -> None:
            hits = [SearchResult(entry_id, gloss) for entry_id, gloss in glosses.items()]
            self.starred_page.show_hits(
                hits, self.tr("Starred"), self.tr("Open an entry and star it to keep it here.")
            )
            for button in (self.export_starred_button, self.study_starred_button):
                button.setEnabled(bool(hits))

        self.page_stack.set_root_page(
            self.starred_page, lambda: self._services.submit_read(read_starred_entries, show_hits)
        )

    def show_history_page(self) -> None:
        self.page_stack.set_root_page(self.history_page, self.history_page.reload_content)

    def search_word(self, text: str) -> None:
        def show_hits(results: TextSearchResults) -> None:
            word = text.strip()
            spellable_words = (
                select_spellable_words(results.unmatched_words) if self.offers_spelling else []
            )
            empty_message = (
                self.tr("This lexicon has no such word. Fingerspell a name, or try a simpler word.")
                if spellable_words
                else self.tr("This lexicon has no such word. Try a simpler one.")
            )
            self.word_search_page.show_hits(
                results.hits, self.tr("Signs for “{word}”").format(word=word), empty_message
            )
            if results.is_phrase and results.hits:
                self.word_search_page.show_phrase_note(results.unmatched_words)
            self.word_search_page.offer_spelling(spellable_words)
            self.page_stack.set_root_page(self.word_search_page)

        if text.strip():
            self._word_search_task.replace_task(
                self._services.submit_search(
                    lambda search_service: search_service.search_by_text(text), show_hits
                )
            )
        else:
            self._word_search_task.replace_task(None)
            self.show_lookup_page()

    def open_entry(self, hit: SearchResult) -> None:
        self.entry_page.compare_button.setVisible(self.lookup_controller.current_lookup is not None)
        # After a lookup the user may imitate the sign, or look up the next one.
        self.entry_page.set_shows_camera(
            shows_camera=self.page_stack.root_page is self.results_page
        )
        self.page_stack.push_page(self.entry_page, lambda: self.entry_page.show_hit(hit))
        self.entry_page.star_button.setFocus()

    def _on_lookup_finished(self, lookup: AttemptLookup, *, is_requested: bool) -> None:
        """Show the results of `lookup`, or only a notification if it may be unintended.

        Incidental movement, or imitating the displayed sign, must not navigate away from the
        current page.
        """
        page = self.page_stack.currentWidget()
        displayed_hit = self.entry_page.hit
        if is_requested or page is self.welcome_page:
            self._show_results(lookup)
        elif (
            page is self.entry_page
            and displayed_hit
            and lookup.matches_entry(displayed_hit.entry_id)
        ):
            self.notification_bar.show_message(
                self.tr("That looked like this sign."),
                self.tr("Compare"),
                lambda: self._show_comparison(lookup),
            )
        elif lookup.is_plausible:
            self._show_results(lookup)
        else:
            self.notification_bar.show_message(
                self.tr("That may not have been a sign, so this page was left as it is."),
                self.tr("Show its results"),
                lambda: self._show_results(lookup),
            )

    def _show_results(self, lookup: AttemptLookup) -> None:
        self.lookup_controller.commit_lookup(lookup)
        attempt_count = len(lookup.attempts)
        heading = (
            self.tr("Closest signs")
            if attempt_count == 1
            else self.tr("Closest signs to your %n attempt(s)", "", attempt_count)
        )
        can_save = bool(lookup.attempts[-1].frames)
        word = lookup.attempts[-1].spelled_word
        self.results_page.spelled_words_panel.show_reading(word.reading if word else None)
        self.results_page.show_hits(
            lookup.hits, heading, can_save=can_save, is_cut_off=lookup.is_cut_off
        )
        self.show_lookup_page()
        self.results_shown.emit()

    def _show_past_results(self, hits: list[SearchResult], time_text: str) -> None:
        # Some desktops emit both itemClicked and itemActivated for one click.
        if self.page_stack.currentWidget() is self.history_page:
            self.past_results_page.show_hits(
                hits, self.tr("Looked up {time_text}").format(time_text=time_text)
            )
            self.page_stack.push_page(self.past_results_page)

    def _show_comparison(self, lookup: AttemptLookup | None) -> None:
        if lookup and (hit := self.entry_page.hit):
            self.practice_page.show_comparison(hit, lookup.attempts[-1])
            self.page_stack.push_page(self.practice_page)

    def _start_practice(self) -> None:
        if hit := self.entry_page.hit:
            self.practice_page.start_practice(hit)
            self.page_stack.push_page(self.practice_page)

    def _request_another_attempt(self) -> None:
        self.notification_bar.show_message(
            self.tr("Make the same sign once more. Both attempts will count.")
            if self._has_camera
            else self.tr("Open another video of the same sign. Both attempts will count.")
        )
        self.lookup_controller.is_combining_attempts = True
        self.recording_requested.emit()

    def _save_current_attempt(self) -> None:
        # Read it first: a new lookup may finish while the dialog is open.
        lookup = self.lookup_controller.current_lookup
        if lookup and (path := prompt_for_attempt_path(self)):
            self._services.submit_media_task(
                lambda: save_attempt_video(lookup.attempts[-1], path),
                lambda _: self.notification_bar.show_message(
                    self.tr("Saved as {path}.").format(path=path)
                ),
            )
