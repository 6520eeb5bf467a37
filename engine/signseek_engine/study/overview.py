"""What is due, new and learned in each deck at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.study.decks import (
    Deck,
    query_deck_glosses,
    query_decks,
    remove_duplicate_cards,
)
from signseek_engine.study.review_log import StudyProgress, query_progress
from signseek_engine.study.scheduling import StudyCard, get_available_time, is_learning


@dataclass(frozen=True)
class DeckStatus:
    """The state of one deck.

    Attributes:
        due_cards: The longest overdue first.
        new_cards: Those that today's limit allows, in the deck's order.
        learned_sign_count: The signs whose cards all have an interval of a day or more.
        next_due_time: When the next card that is not yet due will be.
    """

    deck: Deck
    due_cards: list[StudyCard]
    new_cards: list[StudyCard]
    sign_count: int
    started_sign_count: int
    learned_sign_count: int
    next_due_time: datetime | None

    @property
    def has_cards_to_study(self) -> bool:
        return bool(self.due_cards or self.new_cards)


@dataclass(frozen=True)
class StudyOverview:
    """`total` covers every card of `decks` once. The first of `decks` is the starred signs."""

    total: DeckStatus
    decks: Sequence[DeckStatus]
    progress: StudyProgress
    glosses: dict[int, str]  # by entry ID

    def find_deck(self, list_id: int | None) -> DeckStatus | None:
        return next((status for status in self.decks if status.deck.list_id == list_id), None)


def read_study_overview(
    lexicon: Lexicon, now: datetime, daily_new_card_limit: int
) -> StudyOverview:
    with lexicon.begin_read_transaction() as connection:
        decks = query_decks(connection)
        progress = query_progress(connection, now)
        glosses = query_deck_glosses(connection)
    max_new_count = max(daily_new_card_limit - progress.new_today_count, 0)
    available_times = {key: get_available_time(value) for key, value in progress.schedules.items()}

    def build_status(deck: Deck) -> DeckStatus:
        due_times: dict[StudyCard, datetime] = {}
        new_cards, later_times = [], []
        started_ids, unlearned_ids = set(), set()
        for card in deck.cards:
            schedule = progress.schedules.get((card.entry_id, card.kind))
            if schedule is None or is_learning(schedule):
                unlearned_ids.add(card.entry_id)
            if schedule is None:
                new_cards.append(card)
                continue
            started_ids.add(card.entry_id)
            if (available_time := available_times[card.entry_id, card.kind]) <= now:
                due_times[card] = schedule.due
            else:
                later_times.append(available_time)
        return DeckStatus(
            deck,
            due_cards=sorted(due_times, key=due_times.__getitem__),
            new_cards=new_cards[:max_new_count],
            sign_count=len(started_ids | unlearned_ids),
            started_sign_count=len(started_ids),
            learned_sign_count=len(started_ids - unlearned_ids),
            next_due_time=min(later_times, default=None),
        )

    all_cards = remove_duplicate_cards(card for deck in decks for card in deck.cards)
    total = build_status(Deck(None, "", all_cards))
    return StudyOverview(total, list(map(build_status, decks)), progress, glosses)
