"""The page for one entry: a player for its examples, its description, and similar signs."""

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.core.terms import mark_model_labelled, translate_term
from signseek.gui.lookup.card_grid import get_no_media_message
from signseek.gui.lookup.form_text_label import FormTextLabel
from signseek.gui.lookup.meaning_panel import MeaningPanel
from signseek.gui.lookup.similar_signs import SimilarSignsPanel
from signseek.gui.pages.base import BasePage
from signseek.gui.playback.figure_details import FigureDetailsPanel
from signseek.gui.playback.player import PlayerWidget
from signseek.gui.widgets.controls import (
    create_button,
    create_combo_box,
    create_label,
    set_combo_items,
)
from signseek.gui.widgets.icons import create_icon_button, create_labelled_button, set_button_icon
from signseek.painting.animation_loading import load_animation
from signseek_engine.lexicon.changes import LexiconChange
from signseek_engine.lexicon.queries.entries import Entry, Form, find_entry
from signseek_engine.lexicon.user_data import set_starred
from signseek_engine.metadata.description import ESTIMATED_ASPECT_VALUES, Aspect, FormDescription
from signseek_engine.metadata.glosses import build_online_dictionary_url
from signseek_engine.search.service import SearchResult

_SIDEBAR_WIDTH_PIXELS = 264
_VIDEO_SIZE_PIXELS = 720
_DISPLAYED_CHANGES = LexiconChange.ENTRIES | LexiconChange.FORMS | LexiconChange.STARS


class EntryPage(BasePage):
    entry_activated = Signal(object)  # SearchResult of a similar sign
    entry_deleted = Signal()  # the displayed entry was deleted

    def __init__(self, services: WindowServices) -> None:
        super().__init__("title")
        self._services = services
        self._read_task = LatestTaskHandle()
        self._animation_task = LatestTaskHandle()
        self.entry: Entry | None = None
        self._requested_hit: SearchResult | None = None
        self._animation_key: object = None
        self.star_button = create_icon_button("star", self.tr("Star"), checkable=True)
        self.add_to_list_button = create_labelled_button("list-add", self.tr("Add to list"))
        self.edit_button = create_icon_button("edit", self.tr("Edit"))
        self.compare_button = create_button(self.tr("Compare with mine"))
        self.practise_button = create_button(self.tr("Practise"), "primary")
        self.player = PlayerWidget(services.settings, services.render_worker)
        self.figure_details_panel = FigureDetailsPanel(self.player, services.render_worker)
        self.open_online_button = create_button(self.tr("Open on SignASL.org"), "link")
        self.form_combo = create_combo_box(self.tr("Form of the sign"))
        self.example_combo = create_combo_box(self.tr("Example"))
        self.meaning_panel = MeaningPanel()
        self.form_text_label = FormTextLabel()
        self.words_label = create_label(wrap=True)
        self.description_label = create_label(wrap=True)
        self.similar_signs_panel = SimilarSignsPanel(services)
        self.example_actions_layout = QVBoxLayout()
        self.words_heading_label = create_label(role="small")
        self.notes_heading_label = create_label(self.tr("Notes"), "small")
        self.notes_label = create_label(wrap=True)
        self.open_online_button.setToolTip(
            self.tr("Opens your web browser, and tells that site the word")
        )

        services.lexicon_changed.connect(self._reload_if_visible)
        self.similar_signs_panel.entry_activated.connect(self.entry_activated)
        self.star_button.clicked.connect(self._set_starred)
        self.open_online_button.clicked.connect(self._open_online_dictionary)
        self.form_combo.activated.connect(self._show_selected_form)
        self.example_combo.activated.connect(self._show_selected_example)
        for button in (
            self.star_button,
            self.edit_button,
            self.add_to_list_button,
            self.compare_button,
            self.practise_button,
        ):
            self.header_layout.addWidget(button)
        content_layout = QHBoxLayout()
        content_layout.setSpacing(16)
        content_layout.addWidget(self.player, 5)
        content_layout.addWidget(self.figure_details_panel, 2)
        content_layout.addWidget(self._build_sidebar())
        self.body_layout.addLayout(content_layout, 3)
        self.body_layout.addWidget(self.similar_signs_panel, 1)

    @property
    def hit(self) -> SearchResult | None:
        """The displayed entry and form, or None until the entry has loaded."""
        entry = self.entry
        return SearchResult(entry.id, entry.gloss, self.form_combo.currentData()) if entry else None

    def show_hit(self, hit: SearchResult) -> None:
        self._requested_hit = hit
        self.entry = self._animation_key = None
        self.heading_label.set_full_text(hit.gloss)
        self._animation_task.replace_task(None)
        self.player.set_animation(None)
        self._load_entry(hit)

    def _reload_if_visible(self, change: LexiconChange) -> None:
        if (
            change & _DISPLAYED_CHANGES
            and self.isVisible()
            and (hit := self.hit or self._requested_hit)
        ):
            self._load_entry(hit)

    def _load_entry(self, hit: SearchResult) -> None:
        self._read_task.replace_task(
            self._services.submit_view_read(
                lambda lexicon: find_entry(lexicon, hit.entry_id),
                lambda entry: (
                    self._show_entry(entry, hit.form_id) if entry else self.entry_deleted.emit()
                ),
            )
        )

    def _build_sidebar(self) -> QWidget:
        content = QWidget()
        scroll_area = QScrollArea()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(0, 0, 4, 0)
        sections: list[list[QWidget]] = [
            [self.meaning_panel],
            [
                create_label(self.tr("Forms and examples"), "small"),
                self.form_combo,
                self.form_text_label,
                self.example_combo,
            ],
            [
                self.notes_heading_label,
                self.notes_label,
                self.words_heading_label,
                self.words_label,
            ],
            [create_label(self.tr("Description"), "small"), self.description_label],
        ]
        for section in sections:
            for widget in section:
                layout.addWidget(widget)
            layout.addSpacing(8)
        layout.insertLayout(layout.indexOf(self.example_combo) + 1, self.example_actions_layout)
        for label in (self.words_label, self.notes_label):
            label.setMinimumWidth(1)
        layout.addWidget(self.open_online_button, 0, Qt.AlignmentFlag.AlignLeft)
        layout.addStretch()
        scroll_area.setWidget(content)
        scroll_area.setWidgetResizable(True)
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll_area.setFixedWidth(_SIDEBAR_WIDTH_PIXELS)
        return scroll_area

    def _show_entry(self, entry: Entry, form_id: int | None) -> None:
        selected_form = (
            entry.get_form(form_id) if self.entry else entry.get_displayable_form(form_id)
        )
        self.entry = entry
        entry_text = entry.text
        self.heading_label.set_full_text(entry.heading)
        self.meaning_panel.show_meaning(entry.meaning)
        self.words_heading_label.setText(
            mark_model_labelled(self.tr("Words and topics"), model_labelled=entry.model_labelled)
        )
        self.words_label.setText(
            "\n".join(
                ", ".join(terms) for terms in (entry_text.english_words, entry_text.topics) if terms
            )
        )
        self.notes_label.setText(entry_text.notes)
        for label in (self.notes_heading_label, self.notes_label):
            label.setVisible(bool(entry_text.notes))
        self.star_button.setChecked(entry.starred)
        set_button_icon(self.star_button, "star-filled" if entry.starred else "star")
        # The site covers ASL only, and a user's entry may be in another language.
        self.open_online_button.setVisible(entry.is_built_in)
        self.form_combo.clear()
        for form_number, form in enumerate(entry.forms, start=1):
            hands = form.description.most_likely_values.get(Aspect.HANDS)
            hands_text = translate_term(hands).lower() if hands else self.tr("not described")
            media_text = (
                self.tr("video")
                if form.has_video
                else self.tr("no example yet")
                if form.is_described
                else ""
                if form.is_displayable
                else self.tr("no figure")
            )
            form_name = form.sense.text or self.tr("Form {form_number} of {count}").format(
                form_number=form_number, count=len(entry.forms)
            )
            self.form_combo.addItem(
                ", ".join(filter(None, [form_name, hands_text, media_text])), form.id
            )
        self.form_combo.setCurrentIndex(self.form_combo.findData(selected_form.id))
        self._show_selected_form()

    def _get_selected_form(self) -> Form | None:
        return self.entry.get_form(self.form_combo.currentData()) if self.entry else None

    def _show_selected_form(self) -> None:
        if not (form := self._get_selected_form()):
            return
        set_combo_items(
            self.example_combo, [(example.display_name, example.id) for example in form.examples]
        )
        self.example_combo.setVisible(bool(form.examples))
        self.form_text_label.show_form(form)
        self.compare_button.setEnabled(not form.is_described)
        self.description_label.setText(self._format_description(form.description))
        self._show_selected_example()
        self.similar_signs_panel.set_form(form.id)

    def _format_description(self, description: FormDescription) -> str:
        templates = {
            True: self.tr("{aspect}: {value}"),
            False: self.tr("{aspect}: {value} (estimated)"),
        }
        return "\n".join(
            templates[aspect in description.stated_aspects].format(
                aspect=translate_term(aspect), value=translate_term(value).lower()
            )
            for aspect in ESTIMATED_ASPECT_VALUES
            if (value := description.most_likely_values.get(aspect))
        )

    def _show_selected_example(self) -> None:
        if not (form := self._get_selected_form()):
            return
        example = form.examples[self.example_combo.currentIndex()] if form.examples else None
        if (form.id, example) != self._animation_key:
            self._animation_key = form.id, example
            self._animation_task.replace_task(
                self._services.submit_media_task(
                    lambda: load_animation(
                        self._services.lexicon, form, example, _VIDEO_SIZE_PIXELS
                    ),
                    lambda animation: self.player.set_animation(animation, get_no_media_message()),
                )
            )

    def _set_starred(self, starred: bool) -> None:
        self.star_button.setChecked(not starred)  # revert until the write has succeeded

        if entry := self.entry:
            self._services.submit_write(
                lambda lexicon: set_starred(lexicon, entry.id, starred=starred)
            )

    def _open_online_dictionary(self) -> None:
        if self.entry:
            QDesktopServices.openUrl(QUrl(build_online_dictionary_url(self.entry.gloss)))
