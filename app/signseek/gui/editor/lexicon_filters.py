"""The search field and filters above the lexicon's table."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from signseek.gui.core.terms import get_any_value_text
from signseek.gui.lookup.description_pickers import AspectPicker
from signseek.gui.widgets.controls import (
    create_button,
    create_combo_box,
    create_line_edit,
    create_row_layout,
    set_combo_items,
)
from signseek_engine.lexicon.queries.summaries import WordList
from signseek_engine.lexicon.queries.text_search import EntryFilter
from signseek_engine.metadata.description import Aspect


class LexiconFilterBar(QWidget):
    """The top bar displays `search_field`, in place of its own."""

    filters_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.search_field = create_line_edit(
            self.tr("Search the lexicon"), self.tr("Search glosses, words and notes")
        )
        self.pickers = {
            aspect: AspectPicker(aspect, get_any_value_text(aspect)) for aspect in Aspect
        }
        self.topic_combo, self.list_combo, self.video_combo = map(
            create_combo_box, (self.tr("Topic"), self.tr("List"), self.tr("Video"))
        )
        self.clear_button = create_button(self.tr("Clear"), "link")
        set_combo_items(
            self.video_combo,
            [
                (self.tr("Any video"), None),
                (self.tr("Has a video"), True),
                (self.tr("No video"), False),
            ],
        )
        self.set_options([], [])

        self.search_field.textChanged.connect(self.filters_changed)
        self.clear_button.clicked.connect(self._clear_filters)
        for picker in self.pickers.values():
            picker.value_selected.connect(self.filters_changed)
        for combo in (self.topic_combo, self.list_combo, self.video_combo):
            combo.activated.connect(self.filters_changed)
        widgets = (
            *self.pickers.values(),
            self.topic_combo,
            self.list_combo,
            self.video_combo,
            self.clear_button,
        )
        self.setLayout(create_row_layout(*widgets, None))

    @property
    def entry_filter(self) -> EntryFilter:
        aspect_values = {
            aspect: picker.value for aspect, picker in self.pickers.items() if picker.value
        }
        combo_values = (
            combo.currentData() for combo in (self.topic_combo, self.list_combo, self.video_combo)
        )
        return EntryFilter(self.search_field.text(), aspect_values, *combo_values)

    def set_options(self, topics: list[str], word_lists: list[WordList]) -> None:
        set_combo_items(
            self.topic_combo, [(self.tr("Any topic"), ""), *((topic, topic) for topic in topics)]
        )
        set_combo_items(
            self.list_combo,
            [
                (self.tr("Any list"), None),
                *((word_list.name, word_list.id) for word_list in word_lists),
            ],
        )

    def _clear_filters(self) -> None:
        for picker in self.pickers.values():
            picker.set_value("")
        for combo in (self.topic_combo, self.list_combo, self.video_combo):
            combo.setCurrentIndex(0)
        self.search_field.clear()
        self.filters_changed.emit()
