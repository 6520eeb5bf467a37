"""The bar that filters lookup results by the aspects of a sign's description."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from signseek.gui.core.terms import get_any_value_text
from signseek.gui.lookup.description_pickers import AspectPicker
from signseek.gui.widgets.controls import create_button, create_row_layout
from signseek_engine.metadata.description import Aspect


class ResultFilterBar(QWidget):
    filters_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.pickers = {
            aspect: AspectPicker(aspect, get_any_value_text(aspect)) for aspect in Aspect
        }
        self.show_all_button = create_button("", "link")
        for picker in self.pickers.values():
            picker.value_selected.connect(self.filters_changed)
        self.show_all_button.clicked.connect(self._on_show_all_clicked)
        self.setLayout(create_row_layout(*self.pickers.values(), None, self.show_all_button))

    @property
    def selected_values(self) -> dict[Aspect, str]:
        return {aspect: picker.value for aspect, picker in self.pickers.items() if picker.value}

    def reset_filters(self) -> None:
        for picker in self.pickers.values():
            picker.set_value("")

    def show_hidden_count(self, hidden_count: int, total_count: int) -> None:
        self.show_all_button.setText(
            self.tr("{hidden_count} of {total_count} hidden. Show all").format(
                hidden_count=hidden_count, total_count=total_count
            )
        )
        self.show_all_button.setVisible(bool(self.selected_values))

    def _on_show_all_clicked(self) -> None:
        self.reset_filters()
        self.filters_changed.emit()
