"""The column of top-level pages at the left edge of the window."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from signseek.gui.controllers.editor_pages import EditorPagesController
from signseek.gui.controllers.lookup_pages import LookupPagesController
from signseek.gui.controllers.spelling_pages import SpellingPagesController
from signseek.gui.controllers.study_pages import StudyPagesController
from signseek.gui.core.action_ids import ActionId
from signseek.gui.widgets.icons import get_icon
from signseek.gui.widgets.shortcuts import format_tooltip

_ICON_SIZE = QSize(24, 24)


class Sidebar(QFrame):
    """`gui.actions` connects each of `buttons` to its action, and the View menu lists them."""

    def __init__(
        self,
        browser: LookupPagesController,
        editor: EditorPagesController,
        study: StudyPagesController,
        spelling: SpellingPagesController,
    ) -> None:
        super().__init__()
        self._page_stack = browser.page_stack
        self._session_pages = (study.session_page, study.summary_page)
        self.buttons: dict[ActionId, QToolButton] = {}
        self._root_pages: dict[ActionId, tuple[QWidget, ...]] = {}
        self.setProperty("role", "sidebar")
        self.setAccessibleName(self.tr("Pages"))
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(6, 10, 6, 10)
        self._column.setSpacing(4)

        self._add_item(ActionId.SHOW_LOOKUP, "hand", browser.welcome_page, browser.results_page)
        self._add_item(ActionId.SHOW_STUDY, "study", study.home_page)
        self._add_item(ActionId.SHOW_ALPHABET, "letters", spelling.alphabet_page)
        self._add_item(ActionId.SHOW_STARRED, "star", browser.starred_page)
        self._add_item(ActionId.SHOW_HISTORY, "clock", browser.history_page)
        self._add_item(ActionId.SHOW_LEXICON, "book", editor.lexicon_page)
        self._add_item(ActionId.SHOW_WORD_LISTS, "list", editor.word_lists_page)

        self._column.addStretch()
        self._page_stack.page_changed.connect(self._update_checked_item)
        self._update_checked_item()

    def _add_item(self, action_id: ActionId, icon_name: str, *root_pages: QWidget) -> None:
        """Add a button that is checked while one of `root_pages` is the root page."""
        button = QToolButton()
        button.setProperty("role", "sidebar")
        button.setText(action_id.text)
        button.setToolTip(format_tooltip(action_id))
        button.setIcon(get_icon(icon_name))
        button.setIconSize(_ICON_SIZE)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        button.setCheckable(True)
        self._column.addWidget(button)
        self.buttons[action_id] = button
        self._root_pages[action_id] = root_pages

    def _update_checked_item(self) -> None:
        """Check Study during a session, whose root page may be Starred or Lists."""
        is_in_session = any(map(self._page_stack.has_page, self._session_pages))
        for action_id, button in self.buttons.items():
            button.setChecked(
                action_id is ActionId.SHOW_STUDY
                if is_in_session
                else self._page_stack.root_page in self._root_pages[action_id]
            )
