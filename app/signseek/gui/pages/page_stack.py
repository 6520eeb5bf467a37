"""The stack that shows the current page and keeps the navigation history."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from signseek.gui.pages.base import BasePage

PopulatePageCallback = Callable[[], object]


class PageStack(QStackedWidget):
    page_changed = Signal()
    camera_visibility_changed = Signal()  # `shows_camera` may have changed

    def __init__(self) -> None:
        super().__init__()
        self._history: list[tuple[QWidget, PopulatePageCallback | None]] = []

    @property
    def root_page(self) -> QWidget | None:
        return self._history[0][0] if self._history else None

    @property
    def can_go_back(self) -> bool:
        return len(self._history) > 1

    @property
    def shows_camera(self) -> bool:
        page = self.currentWidget()
        return isinstance(page, BasePage) and page.shows_camera

    def has_page(self, page: QWidget) -> bool:
        """Return whether `page` is the current page, or one that Back returns to."""
        return any(page is other for other, _ in self._history)

    def add_pages(self, *pages: BasePage) -> None:
        for page in pages:
            page.camera_visibility_changed.connect(self.camera_visibility_changed)
            # Otherwise the stack's minimum width would be that of the widest full-width page.
            page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self.addWidget(page)

    def set_root_page(self, page: QWidget, populate: PopulatePageCallback | None = None) -> None:
        self._history.clear()
        self.push_page(page, populate)

    def push_page(self, page: QWidget, populate: PopulatePageCallback | None = None) -> None:
        """Show `page`, calling `populate` now and whenever navigation returns to it."""
        self._history.append((page, populate))
        self._show_top_page()

    def go_back(self) -> None:
        if self.can_go_back:
            self._history.pop()
            self._show_top_page()

    def leave_page(self, page: QWidget) -> None:
        """Go back if `page` is the current page."""
        if self.currentWidget() is page:
            self.go_back()

    def _show_top_page(self) -> None:
        page, populate = self._history[-1]
        if populate:
            populate()
        self.setCurrentWidget(page)
        self.camera_visibility_changed.emit()
        self.page_changed.emit()
