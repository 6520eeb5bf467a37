"""Detection of visible entries that have no video, to offer or start a download."""

from collections.abc import Collection, Iterator, Sequence

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QStackedWidget

from signseek.gui.core.action_ids import ActionId
from signseek.gui.downloads.manager import DownloadManager
from signseek.gui.lookup.card_grid import EntryCard
from signseek.gui.pages.base import BasePage
from signseek.gui.pages.entry import EntryPage
from signseek.gui.pages.study_session import StudySessionPage
from signseek.gui.pages.word_lists import WordListsPage
from signseek.gui.playback.animation_view import AnimationView
from signseek.gui.widgets.controls import create_button
from signseek.painting.animation import VideoAnimation
from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.download_requests import DownloadRequest
from signseek_engine.lexicon.queries.summaries import WordListItem
from signseek_engine.search.service import SearchResult

POLL_INTERVAL_MS = 100
# The archive is slow, so an entry that appears briefly during typing or scrolling is not requested
# from it. It must be visible in this many consecutive polls.
MIN_ARCHIVE_POLL_COUNT = 5


class VisibleEntryMonitor(QObject):
    """Polls the visible widgets, so scrolling, filters and new pages need not notify it."""

    def __init__(
        self,
        manager: DownloadManager,
        page_stack: QStackedWidget,
        pages_with_own_button: Collection[BasePage],
    ) -> None:
        super().__init__(manager)
        self._manager = manager
        self._page_stack = page_stack
        self._pages_with_own_button = pages_with_own_button
        self._poll_counts: dict[DownloadRequest, int] = {}  # of the visible requests
        # Those of the word list that was shown last, which is often studied on another page.
        self._list_requests: list[DownloadRequest] = []
        self._list_items: Sequence[WordListItem] = ()
        self.download_button = create_button(ActionId.DOWNLOAD_VIDEOS.text)
        self.download_button.setToolTip(self.tr("See a person sign, in place of a computed figure"))
        self.download_button.setParent(page_stack)
        self.download_button.hide()
        self.poll_timer = QTimer(self, interval=POLL_INTERVAL_MS)
        self.poll_timer.timeout.connect(self._poll_visible_entries)
        if manager.is_supported:
            self.poll_timer.start()

    def _load_list_requests(self, items: Sequence[WordListItem]) -> None:
        """Keep only the words that PopSign has, so that a poll's cost is bounded."""
        self._list_items = items
        downloader = self._manager.queue.get_downloader(DownloadSource.POPSIGN)

        def build_requests(_: object) -> list[DownloadRequest]:
            return downloader.filter_requests(
                [
                    DownloadRequest(item.gloss or item.word, item.entry_id, item.form_id)
                    for item in items
                    if item.entry_id and not item.has_video
                ]
            )

        def store_requests(requests: list[DownloadRequest]) -> None:
            self._list_requests = requests

        self._manager.services.submit_view_read(build_requests, store_requests)

    def _poll_visible_entries(self) -> None:
        visible_requests = [
            DownloadRequest(hit.gloss, hit.entry_id, hit.form_id)
            for hit in self._find_hits_without_video()
        ]
        self._poll_counts = {
            request: self._poll_counts.get(request, 0) + 1 for request in visible_requests
        }
        page = self._page_stack.currentWidget()
        if isinstance(page, WordListsPage) and page.items is not self._list_items:
            self._load_list_requests(page.items)
        self._manager.sync_consent()
        queue = self._manager.queue
        queue.set_priority_requests(DownloadSource.POPSIGN, visible_requests + self._list_requests)
        queue.set_priority_requests(
            DownloadSource.ARCHIVE,
            [item for item, count in self._poll_counts.items() if count >= MIN_ARCHIVE_POLL_COUNT],
        )
        should_offer_download = (
            bool(visible_requests)
            and not self._manager.has_consent
            and page not in self._pages_with_own_button
        )
        if (
            should_offer_download
            and isinstance(page, BasePage)
            and not page.isAncestorOf(self.download_button)
        ):
            page.header_layout.insertWidget(1, self.download_button)
        self.download_button.setVisible(
            should_offer_download and page is not None and page.isAncestorOf(self.download_button)
        )

    def _find_hits_without_video(self) -> Iterator[SearchResult]:
        page = self._page_stack.currentWidget()
        if page is None or page.window().isMinimized():
            return
        if (
            isinstance(page, EntryPage)
            and page.hit
            and _is_visible_without_video(page.player.animation_view)
        ):
            yield page.hit
        if (
            isinstance(page, StudySessionPage)
            and page.hit
            and _is_visible_without_video(page.card_view.answer_view.player.animation_view)
        ):
            yield page.hit
        for card in page.findChildren(EntryCard):
            if card.hit and _is_visible_without_video(card.animation_view):
                yield card.hit


def _is_visible_without_video(view: AnimationView) -> bool:
    is_mostly_visible = 2 * view.visibleRegion().boundingRect().height() > view.height()
    return (
        is_mostly_visible
        and bool(view.animation or view.placeholder)
        and not isinstance(view.animation, VideoAnimation)
    )
