"""The download buttons and status bar of the main window."""

from PySide6.QtCore import QCoreApplication

from signseek.gui.controllers.lookup_pages import LookupPagesController
from signseek.gui.core.services import WindowServices
from signseek.gui.downloads.manager import DownloadManager
from signseek.gui.downloads.visible_entry_monitor import VisibleEntryMonitor
from signseek.gui.downloads.widgets import DownloadStatusBar, WelcomeDownloadBanner
from signseek.gui.pages.word_lists import WordListsPage
from signseek.gui.widgets.controls import create_button


class DownloadControls:
    def __init__(
        self,
        services: WindowServices,
        browser: LookupPagesController,
        word_lists_page: WordListsPage,
    ) -> None:
        self.manager = manager = DownloadManager(services, browser)
        self._entry_page = browser.entry_page
        self._word_lists_page = word_lists_page
        self.status_bar = DownloadStatusBar(manager.queue)
        self.welcome_banner = WelcomeDownloadBanner(manager)
        download_text = QCoreApplication.translate("DownloadControls", "Get example videos")
        self.entry_download_button = create_button(download_text)
        self.list_download_button = create_button(download_text)
        self.entry_monitor = VisibleEntryMonitor(
            manager, browser.page_stack, (browser.entry_page, word_lists_page)
        )
        self.entry_download_button.clicked.connect(self._download_current_entry)
        self.list_download_button.clicked.connect(self._download_current_list)
        browser.main_layout.addWidget(self.status_bar)
        browser.welcome_page.footer_layout.addWidget(self.welcome_banner)
        browser.entry_page.example_actions_layout.addWidget(self.entry_download_button)
        word_lists_page.header_layout.insertWidget(
            word_lists_page.header_layout.indexOf(word_lists_page.record_button),
            self.list_download_button,
        )
        if not manager.is_supported:
            self.entry_download_button.hide()
            self.list_download_button.hide()
        manager.resume_unfinished_download()

    def shut_down(self) -> None:
        self.entry_monitor.poll_timer.stop()
        self.manager.queue.shut_down()

    def _download_current_entry(self) -> None:
        if hit := self._entry_page.hit:
            self.manager.download_entry_videos(hit)

    def _download_current_list(self) -> None:
        if word_list := self._word_lists_page.current_list:
            self.manager.download_list_videos(word_list, self._word_lists_page.items)
