import random
from collections import Counter
from datetime import timedelta

import fsrs
import pytest
from fsrs import Rating
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.study.decks import Deck
from signseek_engine.study.overview import DeckStatus, read_study_overview
from signseek_engine.study.review_log import store_review
from signseek_engine.study.scheduling import CardKind, StudyCard, get_study_day
from signseek_engine.study.session import StudySession
from tests.support.study import START_TIME, add_lesson, rate_gloss

DAILY_LIMIT = 4
ANSWER_DURATION = timedelta(seconds=20)


@pytest.mark.slow
def test_thirty_days_with_restarts_give_the_fsrs_schedule(empty_lexicon):
    add_lesson(empty_lexicon, [f"sign {index}" for index in range(4)])
    rng = random.Random(0)
    scheduler = fsrs.Scheduler(enable_fuzzing=False)
    expected_schedules = {}
    new_card_counts = Counter()
    for day in [day for day in range(30) if day not in (4, 5, 17)]:
        now = START_TIME + timedelta(days=day, hours=rng.uniform(-4, 8))
        # The first session of each day is interrupted after three steps.
        for max_step_count in (3, 1000):
            lexicon = open_lexicon(empty_lexicon.path)
            overview = read_study_overview(lexicon, now, DAILY_LIMIT)
            assert overview.progress.schedules == expected_schedules
            day_end = get_study_day(now)[1]
            assert {(card.entry_id, card.kind) for card in overview.total.due_cards} == {
                key for key, schedule in expected_schedules.items() if schedule.due < day_end
            }
            session = StudySession(overview.total, overview.progress.schedules, rng)
            for _ in range(max_step_count if session.is_scheduled else 0):
                now += ANSWER_DURATION
                if (step := session.advance_step(now)) is None:
                    break
                if not step.is_introduction:
                    [rating] = rng.choices(list(Rating), weights=[2, 2, 8, 1])
                    store_review(lexicon, session.rate_current_card(rating, now))
                    key = step.card.entry_id, step.card.kind
                    new_card_counts[day] += key not in expected_schedules
                    schedule = expected_schedules.get(key) or fsrs.Card(key[0])
                    expected_schedules[key], _ = scheduler.review_card(schedule, rating, now)
    overview = read_study_overview(open_lexicon(empty_lexicon.path), now, DAILY_LIMIT)
    assert overview.progress.schedules == expected_schedules
    assert +new_card_counts == dict.fromkeys(range(2), DAILY_LIMIT)
    assert overview.total.learned_sign_count == 4
    assert max(schedule.due for schedule in expected_schedules.values()) > now + timedelta(days=14)


def test_daily_limit_counts_cards_until_the_study_day_ends(empty_lexicon):
    add_lesson(empty_lexicon)
    rate_gloss(empty_lexicon, "wave")
    day_end = get_study_day(START_TIME)[1]
    new_counts = [
        len(read_study_overview(empty_lexicon, now, 3).total.new_cards)
        for now in (day_end - timedelta(minutes=1), day_end)
    ]
    assert new_counts == [1, 3]


def make_session(*, is_new=True):
    cards = [StudyCard(entry_id, entry_id, kind) for entry_id in range(1, 8) for kind in CardKind]
    status = DeckStatus(Deck(1, "Unit 1", cards), [], cards if is_new else [], 7, 0, 0, None)
    return StudySession(status, {}, random.Random(0)), cards


@given(st.lists(st.sampled_from([*Rating, "undo"]), max_size=40))
def test_session_ends_when_every_card_has_graduated_whatever_is_undone(actions):
    session, cards = make_session()
    now, introduced_ids = START_TIME, set()
    session.advance_step(now)
    while step := session.current_step:
        now += ANSWER_DURATION
        action = actions.pop() if actions else Rating.Good
        if action == "undo":
            if session.reviews:
                session.undo_last_review()
            continue
        if step.is_introduction:
            introduced_ids.add(step.card.entry_id)
        else:
            assert step.card.entry_id in introduced_ids
            remaining_count = session.remaining_answer_count
            session.rate_current_card(action, now)
            assert (
                action is not Rating.Good or session.remaining_answer_count == remaining_count - 1
            )
        session.advance_step(now)
    states = {review.card: review.schedule.state for review in session.reviews}
    assert states == dict.fromkeys(cards, fsrs.State.Review)


def test_unscheduled_session_asks_each_sign_and_repeats_only_a_missed_one():
    session, cards = make_session(is_new=False)
    while session.advance_step(START_TIME):
        session.rate_current_card(Rating.Good if session.reviews else Rating.Again, START_TIME)
    assert not session.is_scheduled
    assert len(session.reviews) == 8
    assert {review.card for review in session.reviews} == set(cards[1::2])
    summary = session.summarise_reviews()
    assert (summary.right_count, summary.missed_cards) == (6, [session.reviews[0].card])
