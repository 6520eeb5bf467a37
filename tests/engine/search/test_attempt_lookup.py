from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from signseek_engine.clips.attempt import AttemptSource, extract_attempt
from signseek_engine.search.attempt_lookup import AttemptLookup, has_likely_hit
from signseek_engine.search.service import SearchResult
from signseek_engine.spelling.reader import SpellingReading
from signseek_engine.spelling.spelled_words import SpelledWord
from tests.support.signs import (
    SYNTHETIC_SIGNS,
    SyntheticSign,
    generate_sign_points,
    make_track_from_points,
)

LIKELY, POSSIBLE, LONG_SHOT = 0.75, 0.05, 0.04

MOVEMENTS = {
    "chest": SYNTHETIC_SIGNS["circle"],
    "one hand at head": SyntheticSign(lambda t: (-0.2 - 0.5 * t, -0.5)),
    "two hands at head": SyntheticSign(lambda t: (-0.2 - 0.5 * t, -0.5), two_handed=True),
    "ear scratch": SyntheticSign(
        lambda t: (-0.5, -0.25 + 0.02 * np.sin(10 * np.pi * t)), (0, 0, 1, 1, 1)
    ),
}


@pytest.fixture(scope="module")
def attempts():
    return {
        name: extract_attempt(make_track_from_points(generate_sign_points(movement)), [])
        for name, movement in MOVEMENTS.items()
    }


def make_hits(*probabilities):
    return [
        SearchResult(entry_id, f"gloss {entry_id}", probability=probability)
        for entry_id, probability in enumerate(probabilities, start=1)
    ]


@pytest.mark.parametrize(
    ("movement", "expected"),
    [
        ("chest", [True, True, False]),
        ("two hands at head", [True, True, False]),
        ("one hand at head", [True, False, False]),
        ("ear scratch", [False, False, False]),
    ],
)
def test_plausibility_depends_on_movement_and_likelihood(attempts, movement, expected):
    assert [
        AttemptLookup([attempts[movement]], make_hits(probability, 0.01)).is_plausible
        for probability in (LIKELY, POSSIBLE, LONG_SHOT)
    ] == expected


def test_plausibility_uses_latest_attempt(attempts):
    sign_then_scratch = [attempts["chest"], attempts["ear scratch"]]
    assert not AttemptLookup(sign_then_scratch, make_hits(LIKELY)).is_plausible
    assert AttemptLookup(sign_then_scratch[::-1], make_hits(LIKELY)).is_plausible


@pytest.mark.parametrize(("delay_seconds", "expected"), [(0, False), (10, True)])
def test_sign_is_likely_only_outside_spelled_word(attempts, delay_seconds, expected):
    sign = attempts["chest"].sign
    word = SpelledWord(
        sign.start_seconds + delay_seconds,
        sign.end_seconds + delay_seconds,
        SpellingReading([], []),
    )
    lookup = AttemptLookup([replace(attempts["chest"], spelled_word=word)], make_hits(1.0, 0.01))
    hits = lookup.discount_spelled_sign().hits
    assert (has_likely_hit(hits), [hit.entry_id for hit in hits]) == (expected, [1, 2])


def test_lookup_matches_only_best_entry(attempts):
    lookup = AttemptLookup([attempts["chest"]], make_hits(LONG_SHOT, 0.01))
    assert lookup.matches_entry(1)
    assert not lookup.matches_entry(2)


def test_lookup_is_cut_off_if_any_attempt_is(attempts):
    complete = attempts["chest"]
    truncated = replace(
        complete,
        track=complete.track.slice_by_time(0, complete.sign.end_seconds),
        source=AttemptSource(Path("sign.mp4"), 0, complete.sign.end_seconds),
    )
    assert AttemptLookup([truncated, complete], make_hits(LIKELY)).is_cut_off
    assert not AttemptLookup([complete, complete], make_hits(LIKELY)).is_cut_off


def test_likely_hit_needs_likely_probability():
    assert has_likely_hit(make_hits(LIKELY, POSSIBLE))
    assert not has_likely_hit(make_hits(LIKELY - 0.01, POSSIBLE, None))
