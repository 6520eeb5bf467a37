"""Helpers that build small lexicons to study, and read their schedules."""

from datetime import UTC, datetime

from fsrs import Rating

from signseek_engine.study.overview import read_study_overview
from signseek_engine.study.review_log import store_review
from signseek_engine.study.scheduling import create_review
from tests.support.gui_helpers import make_attempt_from_track
from tests.support.lexicons import add_synthetic_sign
from tests.support.package_helpers import create_word_list
from tests.support.signs import SyntheticSign, generate_sign_points, make_track_from_points

START_TIME = datetime(2030, 3, 4, 12).astimezone(UTC)
SIGN_NAMES = ["wave", "circle", "open"]


def add_lesson(lexicon, glosses=SIGN_NAMES):
    """Add an entry for each of `glosses`, with the synthetic signs in turn. Return the list ID."""
    for index, gloss in enumerate(glosses):
        add_synthetic_sign(lexicon, gloss, SIGN_NAMES[index % len(SIGN_NAMES)])
    return create_word_list(lexicon, "Unit 1", *glosses)


def rate_gloss(lexicon, gloss, rating=Rating.Easy):
    """Store a first review of both cards of `gloss`."""
    overview = read_study_overview(lexicon, START_TIME, 0)
    for card in overview.total.deck.cards:
        if overview.glosses[card.entry_id] == gloss:
            store_review(lexicon, create_review(card, None, rating, START_TIME))


def read_learned_glosses(lexicon):
    """Return the starred or listed glosses that have a review."""
    overview = read_study_overview(lexicon, START_TIME, 0)
    entry_ids = {entry_id for entry_id, _ in overview.progress.schedules}
    return {overview.glosses[entry_id] for entry_id in entry_ids}


def make_finger_attempt(finger_count, wrist_path=lambda _: (-0.6, 0.1)):
    """Return an attempt that holds up `finger_count` fingers, with the thumb across the palm."""
    curls = (1, *(float(index >= finger_count) for index in range(4)))
    points = generate_sign_points(SyntheticSign(wrist_path, curls), seconds=1.5)
    return make_attempt_from_track(make_track_from_points(points))
