"""The dialog that requests consent to contact the sources, and the download scope."""

from collections.abc import Sequence
from enum import Enum, auto

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from signseek.gui.widgets.controls import create_label
from signseek.gui.widgets.dialogs import PromptDialog
from signseek_engine.downloads.config import DownloadSource
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.downloads.consent_prompt import build_consent_prompt, format_hosts


class DownloadScope(Enum):
    VISIBLE_ENTRIES = auto()
    EVERYDAY_SIGNS = auto()
    LEXICON = auto()
    DICTIONARY = auto()

    @property
    def subject(self) -> str:
        """The text that follows "videos for" in messages."""
        return {
            DownloadScope.VISIBLE_ENTRIES: QCoreApplication.translate(
                "DownloadScope", "the signs that I look at"
            ),
            DownloadScope.EVERYDAY_SIGNS: QCoreApplication.translate(
                "DownloadScope", "everyday signs"
            ),
            DownloadScope.LEXICON: QCoreApplication.translate("DownloadScope", "the whole lexicon"),
            DownloadScope.DICTIONARY: QCoreApplication.translate(
                "DownloadScope", "the whole dictionary"
            ),
        }[self]


class DownloadConsentDialog(PromptDialog):
    """It requests only the missing consents. If one is already granted, the other is optional."""

    def __init__(
        self, parent: QWidget, consents: Sequence[DownloadConsent], *, show_scope_options: bool
    ) -> None:
        granted_consents = [consent for consent in consents if consent.is_granted]
        missing_consents = [consent for consent in consents if consent not in granted_consents]
        scope_labels = {
            DownloadScope.VISIBLE_ENTRIES: self.tr("Only for the signs that I look at"),
            DownloadScope.EVERYDAY_SIGNS: self.tr(
                "For PopSign's everyday signs too, in the background"
            ),
            DownloadScope.LEXICON: self.tr("For the whole lexicon too, in the background"),
            DownloadScope.DICTIONARY: self.tr(
                "All 25,000 or so, adding the words that the lexicon lacks"
            ),
        }
        scope_buttons = {
            scope: QRadioButton(text) for scope, text in scope_labels.items() if show_scope_options
        }
        paragraphs = []
        if granted_consents:
            paragraphs.append(
                self.tr("They come from {hosts}.").format(hosts=format_hosts(granted_consents))
            )
        if missing_consents:
            paragraphs.append(build_consent_prompt(missing_consents))
        allow_checkbox = QCheckBox(
            self.tr("Allow {hosts} too").format(hosts=format_hosts(missing_consents))
        )
        super().__init__(
            parent,
            self.tr("Get example videos"),
            "\n\n".join(paragraphs),
            self.tr("Download") if granted_consents else self.tr("Allow and download"),
            [
                allow_checkbox,
                *scope_buttons.values(),
                create_label(
                    self.tr(
                        "A thousand videos take roughly 600 MB, and as much again in the "
                        "backups. You can stop at any time, and turn downloads off in the "
                        "menu."
                    ),
                    "secondary",
                    wrap=True,
                ),
            ],
        )
        self.setMinimumWidth(540)
        self._granted_consents = granted_consents
        self._missing_consents = missing_consents
        self.scope_buttons = scope_buttons
        self.allow_checkbox = allow_checkbox
        allow_checkbox.setChecked(not granted_consents)
        if not (granted_consents and missing_consents):
            allow_checkbox.hide()
        if show_scope_options:
            scope_buttons[DownloadScope.VISIBLE_ENTRIES].setChecked(True)
            allow_checkbox.toggled.connect(self._update_scope_buttons)
            self._update_scope_buttons()
        else:
            self.accept_button.setFocus()

    @property
    def selected_consents(self) -> list[DownloadConsent]:
        """The missing consents that accepting the dialog grants."""
        return self._missing_consents if self.allow_checkbox.isChecked() else []

    @property
    def selected_scope(self) -> DownloadScope:
        return next(
            (
                scope
                for scope, button in self.scope_buttons.items()
                if button.isChecked() and button.isEnabled()
            ),
            DownloadScope.VISIBLE_ENTRIES,
        )

    def _update_scope_buttons(self) -> None:
        sources = {consent.source for consent in (*self._granted_consents, *self.selected_consents)}
        self.scope_buttons[DownloadScope.EVERYDAY_SIGNS].setEnabled(
            DownloadSource.POPSIGN in sources
        )
        self.scope_buttons[DownloadScope.DICTIONARY].setEnabled(DownloadSource.ARCHIVE in sources)
