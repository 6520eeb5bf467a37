"""Searches in a lexicon in which most entries have only a description."""

from dataclasses import replace

import numpy as np
import pytest

from signseek_engine.clips.attempt import Attempt
from signseek_engine.clips.clip import SearchQuery
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import add_entry_without_form
from signseek_engine.lexicon.edits.forms import add_form, set_form_description
from signseek_engine.matching.matcher_ids import HandCountFilter, Matcher
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.search.evaluation import AccuracyMetrics
from signseek_engine.search.hand_filter import compute_allowed_mask
from signseek_engine.search.service import SearchService
from tests.support.described import DESCRIBED_GLOSSES, write_described_lexicon
from tests.support.lexicons import make_sign_recording, read_entry_by_gloss


@pytest.fixture
def lexicon(tmp_path):
    return Lexicon(write_described_lexicon(tmp_path / "a.db", {"book": "tap", "cat": "circle"}))


@pytest.fixture
def service(lexicon):
    return SearchService(lexicon)


def test_described_matches_are_the_best_six_that_miss_the_matches(service):
    query = SearchQuery(make_sign_recording("tap").sign)
    ranking = service.searcher.rank_entries(query, Matcher.EMBEDDING)
    ranked_glosses = [match.gloss for match in ranking.get_top_matches(10)]
    for match_count in range(1, 11):
        expected = [gloss for gloss in DESCRIBED_GLOSSES if gloss in ranked_glosses[match_count:]]
        assert [match.gloss for match in ranking.get_described_matches(match_count)] == expected[:6]


def test_listed_accuracy_adds_described_entries_to_the_top_ten():
    metrics = AccuracyMetrics.from_ranks([1, 10, 11, 500], 1000, described_count=1)
    assert (metrics.top[10], metrics.described, metrics.listed) == (50, 25, 75)


def test_similar_described_entries_do_not_share_a_card(service):
    recording = make_sign_recording("tap")
    hits = service.look_up_attempts([Attempt(recording.track, recording.sign, ())])
    assert {hit.gloss for hit in hits if hit.is_described} == set(DESCRIBED_GLOSSES)


def test_similar_signs_are_recorded_ones(service, lexicon):
    for gloss, expected_glosses in [("book", ["cat"]), ("eleven", ["book", "cat"])]:
        results = service.find_similar_entries(read_entry_by_gloss(lexicon, gloss).forms[0].id, 4)
        assert sorted(result.gloss for result in results) == expected_glosses


def test_phrases_are_segmented_by_recorded_forms_and_own_descriptions(service, lexicon):
    assert service.searcher.catalogue.phrase_index.description_only_mask.tolist() == [False, False]
    with lexicon.begin_write_transaction() as connection:
        form_id = add_form(connection, add_entry_without_form(connection, EntryText("mine")))
        values = {Aspect.LOCATION: "In the air", Aspect.HANDSHAPE: "Fist"}
        set_form_description(connection, form_id, values)
    index = service.searcher.catalogue.phrase_index
    assert index.description_only_mask.tolist() == [False, False, True]
    assert index.entry_indices.tolist() == [0, 1, 2]


def test_automatic_hand_filter_excludes_nothing_if_similar_forms_disagree(service):
    index, sign = service.searcher.catalogue.index, make_sign_recording("tap").sign
    mask = compute_allowed_mask(index, HandCountFilter.AUTO, sign)
    assert np.array_equal(mask, ~index.description_only_mask)  # those are two-handed
    assert compute_allowed_mask(index, HandCountFilter.AUTO, replace(sign, two_handed=True)).all()
