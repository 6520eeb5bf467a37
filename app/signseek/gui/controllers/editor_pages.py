"""The controller that owns the pages for editing the lexicon, and navigates between them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from signseek.gui.controllers.lookup_pages import LookupPagesController
from signseek.gui.core.services import WindowServices
from signseek.gui.editor import entry_actions, word_list_actions
from signseek.gui.pages.edit_entry import EditEntryPage
from signseek.gui.pages.lexicon import LexiconPage
from signseek.gui.pages.record_sign import RecordingTarget, RecordSignPage
from signseek.gui.pages.word_lists import WordListsPage
from signseek.gui.widgets.submit_guard import connect_submit
from signseek_engine.lexicon.queries.summaries import WordList, has_entries
from signseek_engine.search.service import SearchResult


class EditorPagesController(QObject):
    def __init__(self, browser: LookupPagesController, services: WindowServices) -> None:
        super().__init__(browser)
        self._browser = browser
        self._services = services
        self._page_stack = browser.page_stack
        self.lexicon_page = LexiconPage(services)
        self.word_lists_page = WordListsPage(services)
        self.edit_page = EditEntryPage(services)
        self.record_page = RecordSignPage(services)
        self._page_stack.add_pages(
            self.lexicon_page, self.word_lists_page, self.edit_page, self.record_page
        )
        browser.attempt_handlers[self.record_page] = self.record_page.handle_attempt
        browser.entry_page.edit_button.clicked.connect(
            lambda: self.edit_entry(browser.entry_page.hit)
        )
        connect_submit(browser.entry_page.add_to_list_button, services, self._add_entry_to_list)
        connect_submit(
            browser.export_starred_button,
            services,
            lambda: entry_actions.start_starred_export(browser.starred_page, services),
        )
        self.edit_page.entry_deleted.connect(lambda: self._page_stack.leave_page(self.edit_page))
        self.edit_page.record_button.clicked.connect(self._record_example)
        self.record_page.queue_finished.connect(self._on_recording_queue_finished)
        self.record_page.lookalike_activated.connect(browser.open_entry)
        self._connect_lexicon_page()
        self._connect_word_lists_page()
        if not has_entries(services.lexicon):
            self._page_stack.set_root_page(self.lexicon_page)

    def show_lexicon_page(self) -> None:
        self._page_stack.set_root_page(self.lexicon_page)
        self.lexicon_page.filter_bar.search_field.setFocus()

    def show_word_lists_page(self) -> None:
        self._page_stack.set_root_page(self.word_lists_page)
        self.word_lists_page.word_table.setFocus()

    def add_sign(self) -> None:
        self._start_recording([RecordingTarget()])

    def edit_entry(self, hit: SearchResult | None) -> None:
        if hit:
            self._page_stack.push_page(self.edit_page, lambda: self.edit_page.show_hit(hit))

    def _add_entry_to_list(self) -> None:
        page = self._browser.entry_page
        if page.hit:
            word_list_actions.prompt_add_entries_to_list(page, self._services, [page.hit])

    def _connect_lexicon_page(self) -> None:
        page = self.lexicon_page
        services = self._services
        import_menu = QMenu(page)
        import_menu.addAction(
            self.tr("A folder of videos…"),
            lambda: entry_actions.prompt_import_directory(page, services),
        )
        import_menu.addAction(
            self.tr("A sheet, package or other file…"),
            lambda: entry_actions.prompt_import_file(page, services),
        )
        page.import_button.setMenu(import_menu)
        page.entry_activated.connect(self._browser.open_entry)
        connect_submit(
            page.export_button, services, lambda: entry_actions.start_export(page, services, None)
        )
        page.edit_button.clicked.connect(
            lambda: page.load_selected_hits(lambda hits: self.edit_entry(hits[0]))
        )
        page.flagged_button.clicked.connect(
            lambda: entry_actions.open_flagged_clips(page, services)
        )
        for button, action in [
            (page.export_shown_button, entry_actions.start_entry_export),
            (page.save_as_list_button, word_list_actions.prompt_save_as_list),
        ]:
            submit = partial(page.load_shown_hits, partial(action, page, services))
            connect_submit(button, services, submit)
        for button, action in [
            (page.export_selected_button, entry_actions.start_entry_export),
            (page.add_to_list_button, word_list_actions.prompt_add_entries_to_list),
            (page.merge_button, entry_actions.prompt_merge_entries),
            (page.delete_button, entry_actions.prompt_delete_entries),
        ]:
            submit = partial(page.load_selected_hits, partial(action, page, services))
            connect_submit(button, services, submit)

    def _connect_word_lists_page(self) -> None:
        page = self.word_lists_page
        services = self._services

        def bind_current_list(action: Callable[[WordList], object]) -> Callable[[], object]:
            return lambda: page.current_list and action(page.current_list)

        page.entry_activated.connect(self._browser.open_entry)
        connect_submit(
            page.new_list_button,
            services,
            lambda: word_list_actions.prompt_new_list(page, services, page.select_list_on_reload),
        )
        connect_submit(
            page.add_words_button,
            services,
            bind_current_list(
                lambda word_list: word_list_actions.prompt_add_words(page, services, word_list)
            ),
        )
        connect_submit(
            page.rename_button,
            services,
            bind_current_list(
                lambda word_list: word_list_actions.prompt_rename_list(page, services, word_list)
            ),
        )
        connect_submit(
            page.delete_button,
            services,
            bind_current_list(
                lambda word_list: word_list_actions.submit_list_deletion(services, word_list)
            ),
        )
        connect_submit(
            page.export_button,
            services,
            bind_current_list(
                lambda word_list: entry_actions.start_export(page, services, word_list.id)
            ),
        )
        connect_submit(
            page.remove_button,
            services,
            lambda: word_list_actions.submit_list_item_removal(services, page.selected_items),
        )
        for button, item_action in [
            (page.edit_word_button, word_list_actions.prompt_edit_word),
            (page.link_button, word_list_actions.prompt_link_entry),
        ]:
            submit = partial(page.run_on_current_item, partial(item_action, page, services))
            connect_submit(button, services, submit)
        page.move_up_button.clicked.connect(
            lambda: word_list_actions.submit_list_item_move(services, page.selected_items, -1)
        )
        page.move_down_button.clicked.connect(
            lambda: word_list_actions.submit_list_item_move(services, page.selected_items, 1)
        )
        page.record_button.clicked.connect(self._record_missing_words)

    def _record_missing_words(self) -> None:
        items = self.word_lists_page.items
        self._start_recording(
            [
                RecordingTarget(item.word, item.entry_id, item.id)
                for item in items
                if not item.has_video
            ]
        )

    def _record_example(self) -> None:
        if hit := self.edit_page.hit:
            self._start_recording([RecordingTarget(hit.gloss, hit.entry_id)])

    def _start_recording(self, queue: Sequence[RecordingTarget]) -> None:
        if queue and self._page_stack.currentWidget() is not self.record_page:
            self.record_page.start_queue(queue)
            self._page_stack.push_page(self.record_page)
            self.record_page.setFocus()

    def _on_recording_queue_finished(self, message: str) -> None:
        self._page_stack.leave_page(self.record_page)
        self._services.message_posted.emit(message)
