"""Storage of reviews. These writes are not undoable edits, and change no search model."""

from dataclasses import dataclass
from datetime import UTC, datetime

import fsrs
from sqlalchemy import Connection, delete, func, insert, select

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.schema import entries, forms, reviews
from signseek_engine.study.scheduling import CardKind, Review, get_study_day

SchedulesByCard = dict[tuple[int, CardKind], fsrs.Card]  # by entry ID and kind


@dataclass(frozen=True)
class StudyProgress:
    schedules: SchedulesByCard
    new_today_count: int  # cards whose first review was in the current study day
    reviewed_today_count: int


def store_review(lexicon: Lexicon, review: Review, *, replacing: Review | None = None) -> None:
    """Store `review` and delete `replacing`. The review of a deleted entry is discarded."""
    card, schedule = review.card, review.schedule
    with lexicon.begin_write_transaction() as connection:
        if replacing:
            _delete_review_row(connection, replacing)
        # The form identifies the sign if its entry was merged or split during the session.
        form_entry_id = connection.scalar(select(forms.c.entry_id).filter_by(id=card.form_id))
        entry_query = select(entries.c.id).filter_by(id=card.entry_id)
        if entry_id := form_entry_id or connection.scalar(entry_query):
            row = {
                "entry_id": entry_id,
                "form_id": form_entry_id and card.form_id,
                "kind": card.kind,
                "time": review.time.timestamp(),
                "rating": review.rating,
                "state": schedule.state,
                "step": schedule.step,
                "stability": schedule.stability,
                "difficulty": schedule.difficulty,
                "due": schedule.due.timestamp(),
            }
            connection.execute(insert(reviews), row)


def delete_review(lexicon: Lexicon, review: Review) -> None:
    with lexicon.begin_write_transaction() as connection:
        _delete_review_row(connection, review)


def _delete_review_row(connection: Connection, review: Review) -> None:
    card = review.card
    connection.execute(
        delete(reviews).where(
            (reviews.c.entry_id == card.entry_id) | (reviews.c.form_id == card.form_id),
            reviews.c.kind == card.kind,
            reviews.c.time == review.time.timestamp(),
        )
    )


def query_progress(connection: Connection, now: datetime) -> StudyProgress:
    day_start, day_end = (time.timestamp() for time in get_study_day(now))
    cards = (
        select(
            # By ID and not by time, because the clock may have been set back.
            func.max(reviews.c.id).label("latest_id"),
            func.min(reviews.c.time).label("first_time"),
            func.count().filter(reviews.c.time.between(day_start, day_end)).label("today_count"),
        )
        .group_by(reviews.c.entry_id, reviews.c.kind)
        .subquery()
    )
    query = select(reviews, cards).join_from(cards, reviews, reviews.c.id == cards.c.latest_id)
    rows = connection.execute(query).all()
    schedules = {
        (row.entry_id, CardKind(row.kind)): fsrs.Card(
            row.entry_id,
            fsrs.State(row.state),
            row.step,
            row.stability,
            row.difficulty,
            due=datetime.fromtimestamp(row.due, UTC),
            last_review=datetime.fromtimestamp(row.time, UTC),
        )
        for row in rows
    }
    return StudyProgress(
        schedules,
        new_today_count=sum(day_start <= row.first_time < day_end for row in rows),
        reviewed_today_count=sum(row.today_count for row in rows),
    )
