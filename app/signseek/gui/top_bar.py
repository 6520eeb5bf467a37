"""The bar above the pages: the back button, the sources that replace a camera, and search."""

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from signseek.gui.controllers.editor_pages import EditorPagesController
from signseek.gui.controllers.lookup_pages import LookupPagesController
from signseek.gui.core.action_ids import ActionId
from signseek.gui.widgets.controls import create_button, create_label, create_row_layout
from signseek.gui.widgets.icons import create_labelled_button, get_icon
from signseek.gui.widgets.shortcuts import create_action_button

_SEARCH_FIELD_WIDTH_PIXELS = 300


class TopBar(QWidget):
    """`gui.actions` connects the buttons."""

    def __init__(self, browser: LookupPagesController, editor: EditorPagesController) -> None:
        super().__init__()
        self._browser = browser
        self._editor = editor
        self.back_button = create_action_button(ActionId.GO_BACK, "back")
        # Shown in place of the input panel, while that is collapsed.
        self.source_bar = QWidget()
        self.open_button = create_labelled_button("video", ActionId.OPEN_VIDEO.text)
        self.screen_button = create_labelled_button("screen", ActionId.CAPTURE_SCREEN.text)
        self.sample_button = create_button(ActionId.OPEN_SAMPLE.text)
        self.camera_status_label = create_label(role="small", wrap=True)
        self.camera_status_label.setSizePolicy(
            QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred
        )
        self.source_bar.setLayout(
            create_row_layout(
                self.open_button,
                self.screen_button,
                self.sample_button,
                self.camera_status_label,
            )
        )
        self.search_field = QLineEdit()
        self.search_field.setPlaceholderText(self.tr("Type a word"))
        self.search_field.setAccessibleName(self.tr("Find the sign for a word"))
        self._lexicon_search_field = editor.lexicon_page.filter_bar.search_field
        search_fields = self.search_field, self._lexicon_search_field
        for field in search_fields:
            field.addAction(
                get_icon("search", QPalette.ColorRole.PlaceholderText),
                QLineEdit.ActionPosition.LeadingPosition,
            )
            field.setClearButtonEnabled(True)
            field.setFixedWidth(_SEARCH_FIELD_WIDTH_PIXELS)

        self.search_field.textEdited.connect(browser.search_word)
        self.search_field.returnPressed.connect(browser.word_search_page.focus_first_item)
        browser.page_stack.page_changed.connect(self._on_page_changed)

        row = create_row_layout(self.back_button, self.source_bar, None, *search_fields)
        row.setStretchFactor(self.source_bar, 1)
        self.setLayout(row)
        self._on_page_changed()

    def focus_search_field(self) -> None:
        field = self.search_field if self.search_field.isVisible() else self._lexicon_search_field
        field.setFocus()
        field.selectAll()

    def _on_page_changed(self) -> None:
        page_stack = self._browser.page_stack
        is_lexicon_page = page_stack.currentWidget() is self._editor.lexicon_page
        self._lexicon_search_field.setVisible(is_lexicon_page)
        self.search_field.setVisible(not is_lexicon_page)
        if page_stack.root_page is not self._browser.word_search_page:
            self.search_field.clear()
