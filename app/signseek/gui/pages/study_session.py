"""The page that runs a study session: it asks each card, takes the answer and stores the review."""

import random
import time
from dataclasses import replace
from datetime import UTC, datetime
from enum import Enum, auto

from fsrs import Rating
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QProgressBar

from signseek.gui.core.action_ids import ActionId
from signseek.gui.core.services import LatestTaskHandle, WindowServices
from signseek.gui.pages.base import BasePage
from signseek.gui.study.card_view import CardContent, CardView
from signseek.gui.widgets.controls import create_button, create_label
from signseek.gui.widgets.shortcuts import bind_shortcuts
from signseek.gui.widgets.submit_guard import connect_submit
from signseek.painting.animation_loading import load_animation
from signseek_engine.clips.attempt import Attempt
from signseek_engine.errors import SignSeekError
from signseek_engine.lexicon.queries.entries import find_entry
from signseek_engine.search.service import SearchResult, SearchService
from signseek_engine.study.choices import build_word_choices
from signseek_engine.study.finger_count import count_held_fingers
from signseek_engine.study.grading import (
    RATINGS_BY_VERDICT,
    AttemptGrade,
    Verdict,
    grade_attempt,
)
from signseek_engine.study.review_log import delete_review, store_review
from signseek_engine.study.scheduling import CardKind, Review
from signseek_engine.study.session import StudySession, StudyStep

RIGHT_ANSWER_DELAY_MS = 2500  # before the next card
WRONG_ANSWER_DELAY_MS = 9000  # enough to watch the example twice, and to start another attempt
# A hands-free attempt that began this soon after a card appeared belongs to the previous card.
MIN_REACTION_SECONDS = 0.7
_VIDEO_SIZE_PIXELS = 720


class _Phase(Enum):
    LOADING = auto()
    INTRODUCTION = auto()
    QUESTION = auto()
    UNRATED = auto()  # the answer is shown, and the learner rates it
    RATED = auto()  # the review is stored, and the learner may overrule it


class StudySessionPage(BasePage):
    session_finished = Signal(object)  # the StudySession

    def __init__(self, services: WindowServices) -> None:
        super().__init__(shows_camera=True)
        self._services = services
        self._task = LatestTaskHandle()
        self._session: StudySession | None = None
        self._introduced_entry_ids: set[int] = set()  # in this session
        self._phase = _Phase.LOADING
        self._has_camera = False
        self._has_ignored_attempt = False
        self._card_shown_time = 0.0  # in `time.monotonic` seconds
        self.step: StudyStep | None = None
        self.content: CardContent | None = None
        self.card_view = CardView(services)
        self.advance_timer = QTimer(self, singleShot=True)
        self.remaining_label = create_label(role="secondary")
        self.progress_bar = QProgressBar(textVisible=False)
        self.progress_bar.setProperty("role", "thin")
        self.progress_bar.setAccessibleName(self.tr("Progress"))
        self.regrade_button = create_button(ActionId.REGRADE_CARD.text)
        self.finish_button = create_button(self.tr("Finish"))
        self.finish_button.setToolTip(
            self.tr("Finish the session ({key})").format(key=ActionId.GO_BACK.shortcuts[0])
        )
        for widget in (self.remaining_label, self.regrade_button, self.finish_button):
            self.header_layout.addWidget(widget)
        self.body_layout.addWidget(self.progress_bar)
        self.body_layout.addWidget(self.card_view, 1)

        self.advance_timer.timeout.connect(self._show_next_step)
        self.card_view.answer_buttons.answer_selected.connect(self._handle_answer_button)
        self.card_view.wait_button.clicked.connect(self._stop_advance_timer)
        self.finish_button.clicked.connect(self._finish_session)
        connect_submit(self.card_view.next_button, services, self._handle_next_button)
        connect_submit(self.regrade_button, services, self._regrade_last_card)
        bind_shortcuts(self.regrade_button, ActionId.REGRADE_CARD, self.regrade_button.click)

    @property
    def hit(self) -> SearchResult | None:
        if (content := self.content) is None:
            return None
        return SearchResult(content.entry.id, content.entry.gloss, content.form.id)

    def start_session(self, session: StudySession, title: str) -> None:
        self._session = session
        self._introduced_entry_ids.clear()
        self.heading_label.set_full_text(title)
        self._show_next_step()

    def set_has_camera(self, *, has_camera: bool) -> None:
        self._has_camera = has_camera
        self._update_status()

    def handle_record_key(self) -> bool:
        """With no camera, the key works the Next button, or rates Good. Return whether it did."""
        if self._has_camera or not self.isVisible():
            return False
        if self._phase is _Phase.UNRATED:
            self._handle_answer_button(list(Rating).index(Rating.Good))
        elif self.card_view.next_button.isVisible():
            self._handle_next_button()
        return True

    def handle_attempt(self, attempt: Attempt, is_deliberate: bool) -> None:
        if not (self.step and (content := self.content)):
            return
        sign = attempt.sign
        start_time = time.monotonic() - (sign.end_seconds - sign.start_seconds)
        if not is_deliberate and start_time < self._card_shown_time + MIN_REACTION_SECONDS:
            return
        if self._phase is _Phase.QUESTION and self.step.card.kind is CardKind.RECOGNITION:
            if (count := count_held_fingers(sign)) and count <= len(content.choices):
                self._choose_word(count - 1, is_hands_free=True)
            elif content.choices:
                self.card_view.hint_label.setText(
                    self.tr("To choose a word, hold up that many fingers, still, for a second.")
                )
            return
        lexicon = self._services.lexicon
        self._task.replace_task(
            self._services.submit_search(
                lambda service: grade_attempt(
                    lexicon, service, attempt, content.entry, content.form
                ),
                lambda grade: self._show_grade(attempt, grade, is_deliberate=is_deliberate),
            )
        )

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop_advance_timer()

    def clear_card(self) -> None:
        """Cancel pending work, and release the attempt."""
        self._task.replace_task(None)
        self.advance_timer.stop()
        self.step = self.content = None
        self._phase = _Phase.LOADING
        self.card_view.clear_card()

    def _show_next_step(self) -> None:
        if self._session and (step := self._session.advance_step(datetime.now(UTC))):
            self._load_step(step, _Phase.INTRODUCTION if step.is_introduction else _Phase.QUESTION)
        else:
            self._finish_session()

    def _finish_session(self) -> None:
        self.clear_card()
        self.session_finished.emit(self._session)

    def _load_step(self, step: StudyStep, phase: _Phase) -> None:
        self.clear_card()
        self._update_status()
        lexicon = self._services.lexicon
        deck_entry_ids = self._session.deck_entry_ids if self._session else set()
        if step.is_introduction:
            self._introduced_entry_ids.add(step.card.entry_id)
        elif {step.card.entry_id} < self._introduced_entry_ids:
            # A distractor from a later lesson would leave the answer as the only familiar word.
            deck_entry_ids = self._introduced_entry_ids.copy()

        def load_content(service: SearchService) -> CardContent | None:
            if (entry := find_entry(lexicon, step.card.entry_id)) is None:
                return None
            form = entry.get_form(step.card.form_id)
            content = CardContent(entry, form, None, [])
            if phase is _Phase.QUESTION and step.card.kind is CardKind.RECOGNITION:
                choices = build_word_choices(
                    lexicon, service, entry, form, deck_entry_ids, random.Random()
                )
                content = replace(content, choices=choices)
            try:
                animation = load_animation(lexicon, form, size_pixels=_VIDEO_SIZE_PIXELS)
            except SignSeekError as error:  # one damaged video must not end the session
                self._services.message_posted.emit(str(error))
                return None
            return replace(content, animation=animation)

        self._task.replace_task(
            self._services.submit_search(
                load_content,
                lambda content: (
                    self._show_step(step, content, phase) if content else self._show_next_step()
                ),
            )
        )

    def _show_step(self, step: StudyStep, content: CardContent, phase: _Phase) -> None:
        self.step, self.content, self._phase = step, content, phase
        self._card_shown_time = time.monotonic()
        self._has_ignored_attempt = False
        if phase is _Phase.INTRODUCTION:
            self.card_view.show_word_and_sign(content, is_new=True)
            self.card_view.show_next_button(self.tr("Next"))
        elif phase is _Phase.UNRATED:
            self._reveal_answer(None)
        elif step.card.kind is CardKind.PRODUCTION:
            self.card_view.show_word(content)
        else:
            self.card_view.show_sign(content)
        self._update_status()

    def _reveal_answer(self, rating: Rating | None) -> None:
        """Show both sides of the card. Store `rating`, or ask for one if it is None."""
        if not (self._session and self.step and self.content):
            return
        now = datetime.now(UTC)
        intervals = self._session.compute_intervals(self.step.card, now)
        self.card_view.show_word_and_sign(self.content)
        self.card_view.show_ratings(intervals if self._session.is_scheduled else {}, rating)
        self._phase = _Phase.RATED if rating else _Phase.UNRATED
        if rating:
            self._store_review(self._session.rate_current_card(rating, now))
        self._update_status()

    def _store_review(self, review: Review, replacing: Review | None = None) -> None:
        if self._session and self._session.is_scheduled:
            self._services.submit_write(
                lambda lexicon: store_review(lexicon, review, replacing=replacing)
            )

    def _handle_next_button(self) -> None:
        if self._phase is _Phase.QUESTION:
            self._reveal_answer(None)
        elif self._phase in (_Phase.INTRODUCTION, _Phase.RATED):
            self._show_next_step()

    def _handle_answer_button(self, index: int) -> None:
        if self._phase is _Phase.QUESTION:
            self._choose_word(index, is_hands_free=False)
        elif self._session and self._phase in (_Phase.UNRATED, _Phase.RATED):
            overruled = self._session.undo_last_review() if self._phase is _Phase.RATED else None
            review = self._session.rate_current_card(list(Rating)[index], datetime.now(UTC))
            self._store_review(review, overruled)
            self._show_next_step()

    def _choose_word(self, index: int, *, is_hands_free: bool) -> None:
        if not self.content:
            return
        choice = self.content.choices[index]
        verdict = Verdict.RIGHT if choice.is_right else Verdict.DIFFERENT
        self._reveal_answer(RATINGS_BY_VERDICT[verdict])
        title = self.tr("Right") if choice.is_right else self.tr("It is “{word}”, not “{choice}”")
        self.card_view.answer_view.banner.show_verdict(
            verdict, title.format(word=self.content.entry.heading, choice=choice.heading)
        )
        if choice.is_right or is_hands_free:
            self._start_advance_timer(verdict)

    def _show_grade(self, attempt: Attempt, grade: AttemptGrade, *, is_deliberate: bool) -> None:
        """Only the first attempt at a question is rated: later ones follow the example."""
        if not (is_deliberate or grade.is_known_sign or self._has_ignored_attempt):
            self._has_ignored_attempt = True  # a scratch must not fail a card
            self.card_view.hint_label.setText(
                self.tr("That may not have been a sign. Sign it once more.")
            )
            return
        if self._phase is _Phase.QUESTION:
            self._reveal_answer(RATINGS_BY_VERDICT[grade.verdict] if grade.verdict else None)
        self.card_view.answer_view.show_grade(attempt, grade)
        if self._phase is not _Phase.UNRATED:
            self._start_advance_timer(grade.verdict)

    def _regrade_last_card(self) -> None:
        if (session := self._session) and session.reviews:
            review = session.undo_last_review()
            if session.is_scheduled:
                self._services.submit_write(lambda lexicon: delete_review(lexicon, review))
            self._load_step(StudyStep(review.card), _Phase.UNRATED)

    def _start_advance_timer(self, verdict: Verdict | None) -> None:
        is_right = verdict is Verdict.RIGHT
        self.advance_timer.start(RIGHT_ANSWER_DELAY_MS if is_right else WRONG_ANSWER_DELAY_MS)
        self._update_status()

    def _stop_advance_timer(self) -> None:
        self.advance_timer.stop()
        if self.card_view.wait_button.hasFocus():
            self.card_view.next_button.setFocus()
        self._update_status()

    def _update_status(self) -> None:
        if not (session := self._session):
            return
        remaining_count = session.remaining_answer_count
        self.remaining_label.setText(self.tr("%n answer(s) to go", "", remaining_count))
        self.progress_bar.setRange(0, max(len(session.reviews) + remaining_count, 1))
        self.progress_bar.setValue(len(session.reviews))
        self.regrade_button.setEnabled(bool(session.reviews))
        self.card_view.wait_button.setVisible(self.advance_timer.isActive())
        self.card_view.hint_label.setText(self._get_hint())

    def _get_hint(self) -> str:
        if not (self.step and self.content):
            return ""
        if self._phase is _Phase.UNRATED:
            return self.tr("How well did you know it?")
        if self._phase is _Phase.RATED:
            if self.advance_timer.isActive():
                return self.tr("The next card follows. To overrule the grade, choose another.")
            return self.tr("To overrule the grade, choose another.")
        if self._phase is _Phase.INTRODUCTION:
            if self.advance_timer.isActive():
                return self.tr("The next card follows.")
            if self._has_camera:
                return self.tr("Watch it, then copy it at the camera.")
            return self.tr("Watch it, and copy it a few times.")
        if self.step.card.kind is CardKind.PRODUCTION:
            if self._has_camera:
                return self.tr("Sign it at the camera. If you cannot, show the sign.")
            return self.tr("Sign it from memory, then check yourself.")
        if not self.content.choices:
            return self.tr("Think of the word, then check yourself.")
        if self._has_camera:
            return self.tr("Choose a word, press its number, or hold up that many fingers.")
        return self.tr("Choose a word, or press its number.")
