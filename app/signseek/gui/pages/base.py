"""Base classes for pages."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from signseek.gui.core.services import WindowServices
from signseek.gui.widgets.controls import ElidedLabel
from signseek_engine.lexicon.changes import LexiconChange

_HEADER_HEIGHT_PIXELS = 34  # so that headings align, whether or not a page has buttons
_DISPLAYED_CHANGES = LexiconChange.ENTRIES | LexiconChange.FORMS | LexiconChange.WORD_LISTS


class BasePage(QWidget):
    """A page with a header row (heading, then buttons) at the top of `body_layout`."""

    camera_visibility_changed = Signal()

    def __init__(self, heading_role: str = "section", *, shows_camera: bool = False) -> None:
        """With `shows_camera`, the input panel is shown, and runs, beside this page."""
        super().__init__()
        self.shows_camera = shows_camera
        self.heading_label = ElidedLabel(heading_role)
        self.header = QWidget()
        self.header_layout = QHBoxLayout(self.header)
        self.header_layout.setContentsMargins(0, 0, 0, 0)
        self.header_layout.addWidget(self.heading_label, 1)
        self.header_layout.addStrut(_HEADER_HEIGHT_PIXELS)
        self.body_layout = QVBoxLayout(self)
        self.body_layout.setContentsMargins(0, 0, 0, 0)
        self.body_layout.addWidget(self.header)

    def set_shows_camera(self, *, shows_camera: bool) -> None:
        self.shows_camera = shows_camera
        self.camera_visibility_changed.emit()


class FullWidthPage(BasePage):
    """A page without the camera, which reloads when it is shown or the lexicon changes."""

    def __init__(self, services: WindowServices) -> None:
        super().__init__()
        self.services = services
        services.lexicon_changed.connect(self._reload_if_visible)

    def reload_content(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.reload_content()

    def _reload_if_visible(self, change: LexiconChange) -> None:
        if change & _DISPLAYED_CHANGES and self.isVisible():
            self.reload_content()
