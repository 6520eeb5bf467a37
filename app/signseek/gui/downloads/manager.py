"""Download commands, each of which requires the user's consent."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from signseek.gui.core.services import WindowServices
from signseek.gui.core.settings import DOWNLOADS_DECLINED, UNFINISHED_DOWNLOAD
from signseek.gui.core.terms import translate_term
from signseek.gui.downloads.batch import DownloadBatch
from signseek.gui.downloads.consent_dialog import DownloadConsentDialog, DownloadScope
from signseek.gui.downloads.queue import DownloadQueue
from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.consent_prompt import format_hosts
from signseek_engine.downloads.download_requests import (
    DownloadRequest,
    build_lexicon_requests,
    build_word_list_requests,
)
from signseek_engine.downloads.source_downloader import (
    ASL_ONLY_MESSAGE,
    SourceDownloader,
    can_download,
)
from signseek_engine.errors import SignSeekError
from signseek_engine.lexicon.queries.summaries import WordList, WordListItem
from signseek_engine.search.service import SearchResult
from signseek_engine.util.progress import CancellationToken


class DownloadManager(QObject):
    consent_changed = Signal()  # consent was granted, declined or withdrawn

    def __init__(self, services: WindowServices, window: QWidget) -> None:
        super().__init__(services)
        self.services = services
        self._window = window
        self.consents = [DownloadConsent(source=source) for source in DownloadSource]
        self.is_supported = can_download(services.lexicon)
        self.queue = DownloadQueue(services, self.consents)
        self.granted_consents = self._read_granted_consents()

    @property
    def has_consent(self) -> bool:
        return bool(self.granted_consents)

    @property
    def unanswered_consents(self) -> list[DownloadConsent]:
        """The consents that the first-start question requests. Empty after any answer."""
        if DOWNLOADS_DECLINED.read_value(self.services.settings):
            return []
        return [consent for consent in self.consents if consent not in self.granted_consents]

    def resume_unfinished_download(self) -> None:
        """Resume a bulk download that was interrupted when the window closed."""
        resume_marker = UNFINISHED_DOWNLOAD.read_value(self.services.settings)
        for scope in DownloadScope:
            if self.has_consent and resume_marker == self._format_resume_marker(scope):
                self._start_bulk_download(scope)

    def accept_offer(self, consents: Sequence[DownloadConsent]) -> None:
        """Grant the `consents` that the first-start question named, and start its download."""
        if self._save_consent(consents, granted=True):
            self._start_bulk_download(DownloadScope.EVERYDAY_SIGNS)

    def decline_offer(self) -> None:
        DOWNLOADS_DECLINED.write_value(self.services.settings, value=True)
        self.consent_changed.emit()

    def prompt_download(self) -> None:
        scope = self._request_consent(show_scope_options=True)
        if scope is DownloadScope.VISIBLE_ENTRIES:
            self.services.message_posted.emit(self.tr("Videos will appear as they arrive."))
            self.queue.retry_now()
        elif scope:
            self._start_bulk_download(scope)

    def download_entry_videos(self, search_result: SearchResult) -> None:
        if self._request_consent(show_scope_options=False):
            request = DownloadRequest(search_result.gloss, search_result.entry_id, all_videos=True)
            self.queue.add_batch(
                DownloadBatch(
                    f"“{search_result.gloss}”",
                    self._list_granted_sources(),
                    lambda *_: [request],
                    {search_result.entry_id},
                )
            )

    def download_list_videos(self, word_list: WordList, items: Sequence[WordListItem]) -> None:
        lexicon = self.services.lexicon
        if self._request_consent(show_scope_options=False):
            self.queue.add_batch(
                DownloadBatch(
                    self.tr("the list “{name}”").format(name=word_list.name),
                    self._list_granted_sources(),
                    lambda *_: build_word_list_requests(lexicon, word_list.id),
                    {item.entry_id for item in items},
                )
            )

    def withdraw_consent(self) -> None:
        hosts = format_hosts(self.granted_consents or self.consents)
        if self._save_consent(self.consents, granted=False):
            self.services.message_posted.emit(
                self.tr("SignSeek no longer contacts {hosts}.").format(hosts=hosts)
            )

    def sync_consent(self) -> None:
        """Reload the consent, which the command line or another window may have changed."""
        previous_consents = self.granted_consents
        self.granted_consents = self._read_granted_consents()
        if set(previous_consents) - set(self.granted_consents):
            self.queue.cancel_downloads()
            self.decline_offer()  # a withdrawal also answers the first-start question
        elif previous_consents != self.granted_consents:
            self.consent_changed.emit()

    def _read_granted_consents(self) -> list[DownloadConsent]:
        return [consent for consent in self.consents if consent.is_granted]

    def _list_granted_sources(self) -> list[DownloadSource]:
        return [consent.source for consent in self.granted_consents]

    def _request_consent(self, *, show_scope_options: bool) -> DownloadScope | None:
        if not self.is_supported:
            self.services.message_posted.emit(translate_term(ASL_ONLY_MESSAGE))
            return None
        self.sync_consent()
        if self.has_consent and not show_scope_options:
            return DownloadScope.VISIBLE_ENTRIES
        dialog = DownloadConsentDialog(
            self._window, self.consents, show_scope_options=show_scope_options
        )
        return (
            dialog.selected_scope
            if dialog.run_modal() and self._save_consent(dialog.selected_consents, granted=True)
            else None
        )

    def _save_consent(self, consents: Sequence[DownloadConsent], *, granted: bool) -> bool:
        try:
            for consent in consents:
                consent.set_granted(granted)
        except SignSeekError as error:
            self.services.message_posted.emit(str(error))
            return False
        self.sync_consent()
        return True

    def _start_bulk_download(self, scope: DownloadScope) -> None:
        lexicon = self.services.lexicon
        settings = self.services.settings
        resume_marker = self._format_resume_marker(scope)
        sources = self._list_granted_sources()
        if scope is DownloadScope.EVERYDAY_SIGNS:
            sources = [source for source in sources if source is DownloadSource.POPSIGN]

        def build_requests(
            downloader: SourceDownloader, cancellation_token: CancellationToken
        ) -> list[DownloadRequest]:
            requests = []
            if scope is not DownloadScope.EVERYDAY_SIGNS:
                requests += build_lexicon_requests(lexicon)
            if scope is not DownloadScope.LEXICON:
                requests += downloader.build_remaining_requests(cancellation_token)
            return requests

        def clear_resume_marker() -> None:
            if UNFINISHED_DOWNLOAD.read_value(settings) == resume_marker:
                UNFINISHED_DOWNLOAD.remove_value(settings)

        UNFINISHED_DOWNLOAD.write_value(settings, resume_marker)
        self.queue.add_batch(
            DownloadBatch(scope.subject, sources, build_requests, on_finished=clear_resume_marker)
        )

    def _format_resume_marker(self, scope: DownloadScope) -> str:
        """Return the setting that identifies a bulk download, to resume it at the next start."""
        return f"{scope.name} {self.services.lexicon.path.resolve()}"
