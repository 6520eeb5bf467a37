"""The order of the cards in one study session. It is in memory; the caller stores each review."""

import random
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import batched

import fsrs

from signseek_engine.study.overview import DeckStatus
from signseek_engine.study.review_log import SchedulesByCard
from signseek_engine.study.scheduling import (
    CardKind,
    Review,
    StudyCard,
    count_remaining_steps,
    create_review,
    is_learning,
)

NEW_SIGN_BATCH_SIZE = 5  # signs that are introduced before any of them is tested


@dataclass(frozen=True)
class StudyStep:
    """A card to answer, or the introduction of its sign, which is not rated."""

    card: StudyCard
    is_introduction: bool = False


@dataclass(frozen=True)
class SessionSummary:
    """`right_count` is by each card's first rating. `missed_cards` has one card for each sign."""

    card_count: int
    right_count: int
    missed_cards: list[StudyCard]


class StudySession:
    """The due and new cards of a deck, each repeated until it leaves its learning steps.

    If the deck has neither, the session is unscheduled: it asks for each sign until it is not
    rated Again, and its reviews must not be stored.
    """

    def __init__(self, status: DeckStatus, schedules: SchedulesByCard, rng: random.Random) -> None:
        self.is_scheduled = status.has_cards_to_study
        self.deck_entry_ids = {card.entry_id for card in status.deck.cards}
        self.current_step: StudyStep | None = None
        self.reviews: list[Review] = []
        self._schedules = dict(schedules)
        self._previous_schedules: list[fsrs.Card | None] = []  # one for each of `reviews`
        self._repeat_times: dict[StudyStep, datetime] = {}
        if self.is_scheduled:
            # Grouped by kind, so that the learner seldom changes between choosing and signing.
            due_cards = sorted(status.due_cards, key=lambda card: card.kind)
            self._queue = deque(map(StudyStep, due_cards))
            self._queue.extend(_order_new_cards(status.new_cards, schedules, rng))
        else:
            cards = [card for card in status.deck.cards if card.kind is CardKind.PRODUCTION]
            self._queue = deque(map(StudyStep, rng.sample(cards, len(cards))))

    @property
    def remaining_answer_count(self) -> int:
        """The number of answers until the end, if each is rated Good."""
        steps = [*self._queue, *self._repeat_times, *filter(None, [self.current_step])]
        cards = [step.card for step in steps if not step.is_introduction]
        if not self.is_scheduled:
            return len(cards)
        return sum(
            count_remaining_steps(self._schedules.get((card.entry_id, card.kind))) for card in cards
        )

    def advance_step(self, now: datetime) -> StudyStep | None:
        """Drop the current step if it is unanswered, and return the next, or None at the end."""
        last_card = self.reviews[-1].card if self.reviews else None
        repeated_step = min(
            self._repeat_times,
            key=lambda step: (step.card == last_card, self._repeat_times[step]),
            default=None,
        )
        if repeated_step and (not self._queue or self._repeat_times[repeated_step] <= now):
            del self._repeat_times[repeated_step]
            self.current_step = repeated_step
        else:
            self.current_step = self._queue.popleft() if self._queue else None
        return self.current_step

    def compute_intervals(self, card: StudyCard, now: datetime) -> dict[fsrs.Rating, timedelta]:
        """Return the time until `card` would be due after each rating."""
        schedule = self._schedules.get((card.entry_id, card.kind))
        return {
            rating: create_review(card, schedule, rating, now).schedule.due - now
            for rating in fsrs.Rating
        }

    def rate_current_card(self, rating: fsrs.Rating, now: datetime) -> Review:
        """Rate the card of `current_step`, which becomes None."""
        step, self.current_step = self.current_step, None
        if step is None or step.is_introduction:
            raise ValueError(f"current_step is {step}, which cannot be rated.")
        key = step.card.entry_id, step.card.kind
        review = create_review(step.card, self._schedules.get(key), rating, now)
        self.reviews.append(review)
        self._previous_schedules.append(self._schedules.get(key))
        self._schedules[key] = review.schedule
        if is_learning(review.schedule) if self.is_scheduled else rating is fsrs.Rating.Again:
            self._repeat_times[step] = review.schedule.due
        return review

    def summarise_reviews(self) -> SessionSummary:
        first_ratings = {review.card: review.rating for review in reversed(self.reviews)}
        missed_cards = {
            review.card.entry_id: review.card
            for review in self.reviews
            if review.rating < fsrs.Rating.Good
        }
        right_count = sum(rating >= fsrs.Rating.Good for rating in first_ratings.values())
        return SessionSummary(len(first_ratings), right_count, list(missed_cards.values()))

    def undo_last_review(self) -> Review:
        """Remove and return the last of `reviews`, and make its card the current step."""
        review = self.reviews.pop()
        step = StudyStep(review.card)
        key = review.card.entry_id, review.card.kind
        if schedule := self._previous_schedules.pop():
            self._schedules[key] = schedule
        else:
            del self._schedules[key]
        if self.current_step:
            self._queue.appendleft(self.current_step)
        if step in self._queue:
            self._queue.remove(step)
        self._repeat_times.pop(step, None)
        self.current_step = step
        return review


def _order_new_cards(
    cards: Sequence[StudyCard], schedules: SchedulesByCard, rng: random.Random
) -> Iterator[StudyStep]:
    cards_by_entry_id: dict[int, list[StudyCard]] = {}
    for card in cards:
        cards_by_entry_id.setdefault(card.entry_id, []).append(card)
    for batch in batched(cards_by_entry_id.values(), NEW_SIGN_BATCH_SIZE, strict=False):
        for card, *_ in batch:
            if not any((card.entry_id, kind) in schedules for kind in CardKind):
                yield StudyStep(card, is_introduction=True)
        for kind in CardKind:
            kind_cards = [
                card for entry_cards in batch for card in entry_cards if card.kind is kind
            ]
            yield from map(StudyStep, rng.sample(kind_cards, len(kind_cards)))
