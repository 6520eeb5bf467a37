"""Cards, reviews, and their FSRS schedule. Every datetime is timezone-aware."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from enum import StrEnum

import fsrs

DAY_START_TIME = time(4)  # local time, so that a session past midnight stays in one study day
LEARN_AHEAD_LIMIT = timedelta(minutes=20)  # a learning step may be shown this much early

# Without fuzzing, the interval on a rating's button is the interval that is stored.
_SCHEDULER = fsrs.Scheduler(enable_fuzzing=False)


class CardKind(StrEnum):
    RECOGNITION = "recognition"  # see the sign, choose its word
    PRODUCTION = "production"  # see the word, sign it


@dataclass(frozen=True)
class StudyCard:
    """Progress belongs to `entry_id` and `kind`. `form_id` is the form to show."""

    entry_id: int
    form_id: int
    kind: CardKind


@dataclass(frozen=True)
class Review:
    """One answer to `card`, and the `schedule` that resulted."""

    card: StudyCard
    time: datetime
    rating: fsrs.Rating
    schedule: fsrs.Card


def create_review(
    card: StudyCard, schedule: fsrs.Card | None, rating: fsrs.Rating, now: datetime
) -> Review:
    """Return the review of `card` at `now`. `schedule` is None for a new card."""
    now = now.astimezone(UTC)
    schedule = schedule or fsrs.Card(card.entry_id, due=now)
    return Review(card, now, rating, _SCHEDULER.review_card(schedule, rating, now)[0])


def get_study_day(now: datetime) -> tuple[datetime, datetime]:
    """Return the start and the end of the local study day that contains `now`."""
    local_now = now.astimezone()
    date = local_now.date() - timedelta(days=local_now.time() < DAY_START_TIME)
    start = datetime.combine(date, DAY_START_TIME)
    return start.astimezone(), (start + timedelta(days=1)).astimezone()


def is_learning(schedule: fsrs.Card) -> bool:
    return schedule.state is not fsrs.State.Review


def count_remaining_steps(schedule: fsrs.Card | None) -> int:
    """Return how many Good ratings give a due card an interval of days. None is a new card."""
    if schedule and schedule.state is not fsrs.State.Learning:
        return 1
    return len(_SCHEDULER.learning_steps) - ((schedule and schedule.step) or 0)


def get_available_time(schedule: fsrs.Card) -> datetime:
    """Return the time from which a session includes the card.

    An interval of days ends at the start of a study day, whatever the hour of the last review.
    """
    if is_learning(schedule):
        return schedule.due - LEARN_AHEAD_LIMIT
    # A study day has 25 hours when daylight saving time ends, and can contain a whole interval.
    last_review_day_end = get_study_day(schedule.last_review or schedule.due)[1]
    return max(get_study_day(schedule.due)[0], last_review_day_end)
