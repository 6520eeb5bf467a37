"""The download status bar, and the welcome page's banner that grants or withdraws consent."""

from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QVBoxLayout, QWidget

from signseek.gui.core.action_ids import ActionId
from signseek.gui.downloads.manager import DownloadManager
from signseek.gui.downloads.queue import DownloadQueue
from signseek.gui.widgets.controls import (
    ElidedLabel,
    create_button,
    create_label,
    create_row_layout,
)
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.consent_prompt import build_consent_prompt, format_hosts


class DownloadStatusBar(QWidget):
    def __init__(self, queue: DownloadQueue) -> None:
        super().__init__()
        self._queue = queue
        self.message_label = ElidedLabel("secondary")
        self.progress_bar = QProgressBar()
        self.retry_button = create_button(self.tr("Try now"))
        self.stop_button = create_button(self.tr("Stop"))
        self.progress_bar.setFixedWidth(180)
        self.progress_bar.setFormat(self.tr("%v of %m"))
        self.progress_bar.setAccessibleName(self.tr("Download of example videos"))
        self.stop_button.setAccessibleName(self.tr("Stop downloading"))
        self.retry_button.clicked.connect(queue.retry_now)
        self.stop_button.clicked.connect(queue.cancel_downloads)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.message_label, 1)
        for widget in (self.progress_bar, self.retry_button, self.stop_button):
            row.addWidget(widget)
        self.hide()
        queue.progress_changed.connect(self._update_widgets)

    def _update_widgets(self) -> None:
        self.setVisible(bool(self._queue.batches))
        for batch in self._queue.batches[:1]:
            is_retry_pending = self._queue.is_waiting_for_retry(batch)
            template = (
                self.tr("Waiting to get videos for {subject}")
                if is_retry_pending
                else self.tr("Getting videos for {subject}")
            )
            progress_text = (
                self.tr(": %Ln video(s) so far", "", batch.added_count)
                if batch.added_count
                else "…"
            )
            self.message_label.set_full_text(template.format(subject=batch.subject) + progress_text)
            self.progress_bar.setRange(0, batch.request_count)
            self.progress_bar.setValue(batch.completed_count)
            self.progress_bar.setVisible(not is_retry_pending)
            self.retry_button.setVisible(is_retry_pending)


class WelcomeDownloadBanner(QWidget):
    """The first-start question. It is not modal, so lookups work while it is unanswered."""

    def __init__(self, manager: DownloadManager) -> None:
        super().__init__()
        self._manager = manager
        self._offered_consents: list[DownloadConsent] = []
        self.heading_label = create_label(self.tr("See the signs on video?"), "heading")
        self.message_label = create_label(role="secondary", wrap=True)
        self.accept_button = create_button(self.tr("Get the videos"), "primary")
        self.decline_button = create_button(self.tr("No, thanks"))
        self.options_button = create_button(self.tr("Choose which…"), "link")
        self.turn_off_button = create_button(ActionId.DISABLE_DOWNLOADS.text)
        self.accept_button.clicked.connect(lambda: manager.accept_offer(self._offered_consents))
        self.decline_button.clicked.connect(manager.decline_offer)
        self._offer_buttons = [self.accept_button, self.decline_button, self.options_button]
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 16, 0, 0)
        column.addWidget(self.heading_label)
        column.addWidget(self.message_label)
        column.addLayout(create_row_layout(*self._offer_buttons, self.turn_off_button, None))
        manager.consent_changed.connect(self._update_widgets)
        self._update_widgets()

    def _update_widgets(self) -> None:
        manager = self._manager
        self._offered_consents = manager.unanswered_consents
        self.message_label.setText(
            build_consent_prompt(self._offered_consents)
            if self._offered_consents
            else self.tr(
                "Example videos come from {hosts}. A host sees which ones you fetch."
            ).format(hosts=format_hosts(manager.granted_consents))
        )
        for widget in (self.heading_label, *self._offer_buttons):
            widget.setVisible(bool(self._offered_consents))
        self.turn_off_button.setVisible(manager.has_consent)
        if not (manager.is_supported and (manager.has_consent or self._offered_consents)):
            self.hide()
        elif self.parent():
            self.show()
