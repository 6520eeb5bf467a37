"""The page for editing one entry's text, forms and examples."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.editor import form_actions
from signseek.gui.editor.description_form import DescriptionForm
from signseek.gui.editor.entry_text_form import EntryTextForm
from signseek.gui.editor.forms_tree import FormsTreeWidget
from signseek.gui.editor.labelled_text_field import LabelledTextField
from signseek.gui.lookup.card_grid import get_no_media_message
from signseek.gui.pages.base import FullWidthPage
from signseek.gui.playback.player import PlayerWidget
from signseek.gui.widgets.controls import create_button, create_label, create_row_layout
from signseek.gui.widgets.submit_guard import connect_submit
from signseek.painting.animation_loading import load_animation
from signseek_engine.lexicon.edits.meanings import set_form_sense
from signseek_engine.lexicon.queries.entries import Entry, find_entry
from signseek_engine.search.service import SearchResult

_TEXT_FORM_WIDTH_PIXELS = 300
_FORMS_TREE_WIDTH_PIXELS = 390


class EditEntryPage(FullWidthPage):
    entry_deleted = Signal()  # the displayed entry was deleted

    def __init__(self, services: WindowServices) -> None:
        super().__init__(services)
        self._read_task = LatestTaskHandle()
        self._animation_task = LatestTaskHandle()
        self.hit: SearchResult | None = None
        self._animation_key: object = None
        self.text_form = EntryTextForm(services)
        self.forms_tree = FormsTreeWidget()
        self.sense_field = LabelledTextField(
            services, self.tr("Sense of this form"), set_form_sense
        )
        self.description_form = DescriptionForm(services)
        self.player = PlayerWidget(services.settings, services.render_worker)
        self.record_button = create_button(self.tr("Record an example"), "primary")
        self.add_video_button = create_button(self.tr("Add a video…"))
        self.credit_button = create_button(self.tr("Credit…"))
        self.move_button = create_button(self.tr("Move…"))
        self.split_button = create_button(self.tr("Split off…"))
        self.delete_button = create_button(self.tr("Delete"), "danger")
        self.split_button.setToolTip(self.tr("Make this form an entry of its own"))
        self.move_button.setToolTip(self.tr("File this example under another form"))
        self._build_layout()

        self.forms_tree.currentItemChanged.connect(self._show_selection)
        connect_submit(
            self.add_video_button,
            services,
            lambda: self._run_form_action(form_actions.prompt_add_video),
        )
        connect_submit(
            self.credit_button,
            services,
            lambda: self._run_form_action(form_actions.prompt_edit_credit),
        )
        connect_submit(
            self.move_button,
            services,
            lambda: self._run_form_action(form_actions.prompt_move_example),
        )
        connect_submit(
            self.split_button,
            services,
            lambda: self._run_form_action(form_actions.prompt_split_form),
        )
        connect_submit(
            self.delete_button,
            services,
            lambda: self._run_form_action(form_actions.delete_selected_form_or_example),
        )

    def show_hit(self, hit: SearchResult) -> None:
        self.text_form.save_changes()
        self.hit = hit
        self.forms_tree.entry = None
        self.heading_label.set_full_text(self.tr("Edit: {gloss}").format(gloss=hit.gloss))
        self.setEnabled(False)  # until the fields hold this entry's values
        self.reload_content()

    def reload_content(self) -> None:
        if hit := self.hit:
            self._read_task.replace_task(
                self.services.submit_read(
                    lambda lexicon: find_entry(lexicon, hit.entry_id), self._show_entry
                )
            )

    def hideEvent(self, event: QHideEvent) -> None:
        self.sense_field.save_changes()
        self.text_form.save_changes()

    def _build_layout(self) -> None:
        self.header_layout.addWidget(
            create_label(self.tr("Changes are saved as you go, and can be undone."), "secondary")
        )
        self.header_layout.addWidget(self.add_video_button)
        self.header_layout.addWidget(self.record_button)
        self.text_form.setFixedWidth(_TEXT_FORM_WIDTH_PIXELS)
        forms_layout = QVBoxLayout()
        columns_layout = QHBoxLayout()
        forms_layout.addWidget(create_label(self.tr("Forms and examples"), "small"))
        forms_layout.addWidget(self.forms_tree, 1)
        forms_layout.addLayout(
            create_row_layout(
                self.credit_button, self.move_button, self.split_button, self.delete_button
            )
        )
        forms_layout.addSpacing(8)
        forms_layout.addWidget(self.sense_field)
        forms_layout.addWidget(self.description_form)
        for widget in (self.forms_tree, self.sense_field, self.description_form):
            widget.setFixedWidth(_FORMS_TREE_WIDTH_PIXELS)
        columns_layout.setSpacing(18)
        columns_layout.addWidget(self.text_form)
        columns_layout.addLayout(forms_layout)
        columns_layout.addWidget(self.player, 1)
        self.body_layout.addLayout(columns_layout, 1)

    def _show_entry(self, entry: Entry | None) -> None:
        if entry is None or self.hit is None:
            self.entry_deleted.emit()
            return
        self.hit = SearchResult(entry.id, entry.gloss, self.hit.form_id)
        if not self.isEnabled():
            self.setEnabled(True)
            self.forms_tree.setFocus()
        self.heading_label.set_full_text(self.tr("Edit: {gloss}").format(gloss=entry.gloss))
        self.text_form.show_entry(entry)
        self.forms_tree.show_entry(entry, self.hit.form_id)
        self._show_selection()

    def _show_selection(self) -> None:
        if not (self.forms_tree.entry and (selection := self.forms_tree.selected_form_and_example)):
            return
        form, example = selection
        self.sense_field.show_value(form.id, form.sense)
        self.description_form.show_form(form)
        self.credit_button.setEnabled(example is not None)
        self.move_button.setEnabled(example is not None)
        self.split_button.setEnabled(len(self.forms_tree.entry.forms) > 1)
        self.delete_button.setText(self.tr("Delete example") if example else self.tr("Delete form"))
        animation_key = form.id, example or form.examples[:1]
        if animation_key != self._animation_key:
            self._animation_key = animation_key
            self.player.set_animation(None)
            self._animation_task.replace_task(
                self.services.submit_media_task(
                    lambda: load_animation(self.services.lexicon, form, example, size_pixels=720),
                    lambda animation: self.player.set_animation(animation, get_no_media_message()),
                )
            )

    def _run_form_action(self, action: form_actions.FormAction) -> None:
        if self.forms_tree.entry and (selection := self.forms_tree.selected_form_and_example):
            action(
                form_actions.FormActionContext(
                    self, self.services, self.forms_tree.entry, *selection
                )
            )
