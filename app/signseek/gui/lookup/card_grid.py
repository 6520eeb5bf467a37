"""Entry cards (a looping animation, gloss and likelihood) and a scrolling grid of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from PySide6.QtCore import QCoreApplication, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.core.terms import translate_term
from signseek.gui.core.worker import BackgroundTask
from signseek.gui.playback.animation_view import AnimationView
from signseek.gui.widgets.controls import ElidedLabel, create_button, create_label, set_style_role
from signseek.painting.animation import Animation
from signseek.painting.animation_loading import (
    get_still_caption,
    load_animation,
    load_poster_animation,
)
from signseek_engine.export.captions import format_meaning_lines, format_sense_caption
from signseek_engine.lexicon.changes import LexiconChange
from signseek_engine.lexicon.queries.entries import Form, find_entry
from signseek_engine.search.likelihood import LikelihoodLabel
from signseek_engine.search.service import SearchResult

_LIKELIHOOD_ROLES = {LikelihoodLabel.LIKELY: "likely", LikelihoodLabel.POSSIBLE: "possible"}

MIN_COLUMN_COUNT = 3
NARROW_WIDTH_PIXELS = 480  # a narrower grid, as beside a wide video, has one column fewer
VISIBLE_ROW_COUNT = 2
CARDS_PER_PAGE = 12  # shown at first, and added by each "Show more"
_CARD_SPACING_PIXELS = 10
_NARROW_CARD_WIDTH_PIXELS = 190
_PARTIAL_ROW_PIXELS = 18  # visible height of the next row, as a hint that the grid scrolls
_MIN_CARD_WIDTH_PIXELS = 270  # of the columns beyond MIN_COLUMN_COUNT


@dataclass(frozen=True)
class _CardContent:
    cache_key: object  # equal keys mean that a reload would give the same content
    gloss: str
    animation: Animation | None = None
    note: str = ""
    placeholder: str = ""
    definition: str = ""
    tooltip: str = ""
    video_form: Form | None = None  # if set, `animation` is only the first frame of its video


def get_no_media_message() -> str:
    return QCoreApplication.translate("EntryCard", "No video or figure yet")


class EntryCard(QFrame):
    """A card for one search result. Cards are reused, so repeated lookups create no widgets."""

    entry_activated = Signal(object)

    def __init__(self, services: WindowServices, *, is_compact: bool = False) -> None:
        """A compact card has no likelihood and no note."""
        super().__init__()
        self._services = services
        self._is_compact = is_compact
        self._load_task = LatestTaskHandle()
        self._video_task = LatestTaskHandle()
        self.hit: SearchResult | None = None
        self._content_key: object = None
        self._is_stale = False
        services.lexicon_changed.connect(self._on_lexicon_changed)
        self.animation_view = AnimationView(render_worker=services.render_worker)
        self.gloss_label = ElidedLabel("small" if is_compact else "heading")
        self.likelihood_label = create_label(role="unlikely")
        self.note_label = ElidedLabel("small")
        self.setProperty("role", "card")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

        title_layout = QHBoxLayout()
        title_layout.addWidget(self.gloss_label, 1)
        title_layout.addWidget(self.likelihood_label)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 6)
        layout.setSpacing(4)
        layout.addWidget(self.animation_view, 1)
        layout.addLayout(title_layout)
        layout.addWidget(self.note_label)

    def set_hit(self, hit: SearchResult | None) -> None:
        is_same_content = hit and self.hit and _get_display_key(hit) == _get_display_key(self.hit)
        self.hit = hit
        self.setVisible(hit is not None)
        if not is_same_content:
            self._show_content(_CardContent(None, ""))
            self._load_task.replace_task(self._load_content(hit) if hit else None)
        if hit:
            if not is_same_content:
                self.gloss_label.set_full_text(hit.gloss)
            likelihood_text = translate_term(hit.likelihood or "")
            self.likelihood_label.setText(likelihood_text)
            self._update_likelihood_visibility()
            set_style_role(
                self.likelihood_label,
                _LIKELIHOOD_ROLES.get(hit.likelihood or LikelihoodLabel.LONG_SHOT, "unlikely"),
            )
            self.setAccessibleName(
                ", ".join(filter(None, [hit.gloss, likelihood_text, _format_same_sign_note(hit)]))
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_likelihood_visibility()

    def retain_size_when_hidden(self) -> None:
        """Keep the other cards of a row at their size when this one has no hit."""
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)

    def _update_likelihood_visibility(self) -> None:
        """A narrow card omits "Long shot", which would otherwise elide the gloss."""
        likelihood = self.hit.likelihood if self.hit and not self._is_compact else None
        is_narrow = self.width() < _NARROW_CARD_WIDTH_PIXELS
        self.likelihood_label.setVisible(
            likelihood is not None and not (is_narrow and likelihood is LikelihoodLabel.LONG_SHOT)
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and self.rect().contains(
            event.position().toPoint()
        ):
            self.entry_activated.emit(self.hit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entry_activated.emit(self.hit)
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._reload_if_visible()

    def _on_lexicon_changed(self, change: LexiconChange) -> None:
        if change & (LexiconChange.ENTRIES | LexiconChange.FORMS):
            self._reload_if_visible()

    def _reload_if_visible(self) -> None:
        self._is_stale = not self.isVisible()
        if self.hit and not self._is_stale:
            self._load_task.replace_task(self._load_content(self.hit))

    def _load_content(self, hit: SearchResult) -> BackgroundTask:
        lexicon = self._services.lexicon
        displayed_key = self._content_key

        def read_content() -> _CardContent | None:
            if (entry := find_entry(lexicon, hit.entry_id)) is None:
                return _CardContent(None, hit.gloss, placeholder=self.tr("This entry was deleted"))
            form = entry.get_displayable_form(hit.form_id)
            cache_key = (
                entry.gloss,
                entry.meaning,
                form.sense,
                form.id,
                form.examples[:1],
                hit.same_sign_glosses,
            )
            if cache_key == displayed_key:
                return None
            # Decoding a whole video takes up to a second, so its first frame is shown meanwhile.
            poster = load_poster_animation(lexicon, form)
            animation = poster or load_animation(lexicon, form)
            notes = [
                _format_same_sign_note(hit),
                hit.note,
                self.tr("Matched another form than this one.")
                if animation and hit.form_id not in (None, form.id)
                else "",
                animation.caption if animation and form.examples else _format_figure_note(form),
            ]
            tooltip_lines = [
                format_sense_caption(form),
                instruction.text if form.is_described and (instruction := form.instruction) else "",
                *format_meaning_lines(entry.meaning),
                form.figure.credit if form.figure and not form.examples else "",
            ]
            return _CardContent(
                cache_key,
                f"{entry.heading} ({form.sense.text})" if form.sense.text else entry.heading,
                animation,
                " ".join(filter(None, notes)).strip(),
                get_no_media_message(),
                # The definition covers every sense, so a form with one shows that instead.
                "" if form.sense.text else entry.meaning.definition.text,
                "\n".join(filter(None, tooltip_lines)),
                video_form=form if poster else None,
            )

        self._is_stale = False
        return self._services.submit_media_task(read_content, self._show_content)

    def _load_video(self, form: Form) -> BackgroundTask:
        return self._services.decode_worker.submit_task(
            lambda _: load_animation(self._services.lexicon, form),
            self.animation_view.set_animation,
            self._services.message_posted.emit,
        )

    def _show_content(self, content: _CardContent | None) -> None:
        if content:
            self._content_key = content.cache_key
            self._video_task.replace_task(
                self._load_video(content.video_form) if content.video_form else None
            )
            self.gloss_label.set_full_text(content.gloss)
            self.animation_view.set_animation(content.animation, content.placeholder)
            self.note_label.set_full_text(content.note or content.definition)
            self.note_label.setVisible(bool(self.note_label.full_text) and not self._is_compact)
            self.setToolTip(
                content.tooltip
                and f"<p style='white-space: pre-wrap'>{escape(content.tooltip)}</p>"
            )


def _get_display_key(hit: SearchResult) -> object:
    return hit.entry_id, hit.form_id, hit.note, hit.same_sign_glosses


def _format_figure_note(form: Form) -> str:
    if form.is_described:
        return QCoreApplication.translate("EntryCard", "No example yet.")
    return get_still_caption() if form.figure and form.figure.is_still else ""


def _format_same_sign_note(hit: SearchResult) -> str:
    glosses = ", ".join(hit.same_sign_glosses)
    return (
        QCoreApplication.translate("CardGrid", "Also: {glosses}.").format(glosses=glosses)
        if glosses
        else ""
    )


class CardGrid(QScrollArea):
    entry_activated = Signal(object)

    def __init__(self, services: WindowServices, accessible_name: str) -> None:
        super().__init__()
        self._services = services
        self._hits: Sequence[SearchResult] = []
        self._card_pool: list[EntryCard] = []
        self._grid_layout = QGridLayout()
        self._grid_layout.setSpacing(_CARD_SPACING_PIXELS)
        self._column_count = 0
        self._set_column_count(MIN_COLUMN_COUNT)
        self.show_more_button = create_button(self.tr("Show more"))
        self.show_more_button.clicked.connect(self._show_more_cards)

        content = QWidget()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(0, 0, 4, 0)
        layout.addLayout(self._grid_layout)
        layout.addWidget(self.show_more_button, 0, Qt.AlignmentFlag.AlignHCenter)
        layout.addStretch()
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(accessible_name)
        self._populate_cards(0)

    @property
    def cards(self) -> list[EntryCard]:
        return [card for card in self._card_pool if card.hit]

    def set_hits(self, hits: Sequence[SearchResult]) -> None:
        self._hits = hits
        self._populate_cards(CARDS_PER_PAGE)
        self.verticalScrollBar().setValue(0)

    def reserve_cards(self, card_count: int = CARDS_PER_PAGE) -> None:
        """Create and style hidden cards, which is most of the time that `set_hits` first takes."""
        while len(self._card_pool) < card_count:
            card = EntryCard(self._services)
            card.hide()
            card.setFixedHeight(self._compute_card_height())
            card.entry_activated.connect(self.entry_activated)
            self._grid_layout.addWidget(card, *divmod(len(self._card_pool), self._column_count))
            # A new widget is last in the tab order. Move it to just before show_more_button.
            QWidget.setTabOrder(self.show_more_button, card)
            QWidget.setTabOrder(card, self.show_more_button)
            self._card_pool.append(card)
            card.ensurePolished()

    def focus_card(self, index: int) -> None:
        if 0 <= index < len(self.cards):
            self._card_pool[index].setFocus(Qt.FocusReason.TabFocusReason)
            self.ensureWidgetVisible(self._card_pool[index], 0, _CARD_SPACING_PIXELS)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused_indices = [index for index, card in enumerate(self.cards) if card.hasFocus()]
        offsets = {
            Qt.Key.Key_Left: -1,
            Qt.Key.Key_Right: 1,
            Qt.Key.Key_Up: -self._column_count,
            Qt.Key.Key_Down: self._column_count,
        }
        if focused_indices and (offset := offsets.get(Qt.Key(event.key()))):
            self.focus_card(focused_indices[0] + offset)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        min_count = MIN_COLUMN_COUNT - (self.width() < NARROW_WIDTH_PIXELS)
        self._set_column_count(max(self.width() // _MIN_CARD_WIDTH_PIXELS, min_count))
        for card in self._card_pool:
            card.setFixedHeight(self._compute_card_height())

    def _set_column_count(self, column_count: int) -> None:
        if column_count == self._column_count:
            return
        for column in range(max(column_count, self._column_count)):
            self._grid_layout.setColumnStretch(column, int(column < column_count))
        self._column_count = column_count
        for index, card in enumerate(self._card_pool):
            self._grid_layout.addWidget(card, *divmod(index, column_count))

    def _compute_card_height(self) -> int:
        row_count = VISIBLE_ROW_COUNT + (self.width() < NARROW_WIDTH_PIXELS)
        return max((self.height() - _PARTIAL_ROW_PIXELS) // row_count - _CARD_SPACING_PIXELS, 150)

    def _show_more_cards(self) -> None:
        card_count = len(self.cards)
        self._populate_cards(card_count + CARDS_PER_PAGE)
        self._card_pool[card_count].setFocus(Qt.FocusReason.TabFocusReason)

    def _populate_cards(self, card_count: int) -> None:
        visible_hits = self._hits[:card_count]
        self.reserve_cards(len(visible_hits))
        for index, card in enumerate(self._card_pool):
            card.set_hit(visible_hits[index] if index < len(visible_hits) else None)
        self.show_more_button.setVisible(len(self._hits) > card_count)
