import numpy as np
import pytest

from signseek_engine.clips.clip import SearchQuery, TrackedClip, read_clip
from signseek_engine.errors import LexiconError, NoSignError
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.entries import read_entry
from signseek_engine.matching.clustering import cluster_into_forms, group_same_signs
from signseek_engine.matching.form_index import SHORTLIST_SIZE
from signseek_engine.matching.matcher_ids import HandCountFilter, Matcher
from signseek_engine.search.searcher import Searcher
from signseek_engine.search.service import SearchService
from signseek_engine.tracking.track import LEFT
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.gui_helpers import make_attempt_from_track
from tests.support.signs import (
    SYNTHETIC_SIGNS,
    make_mirrored_track,
    make_sign_track,
    make_track_from_points,
    remove_hands,
)
from tests.support.videos import render_sign_frames, write_video

TRACK_MATCHERS = [matcher for matcher in Matcher if matcher is not Matcher.PIXEL_MEI]


@pytest.fixture(scope="module")
def small_searcher(small_lexicon_path):
    return Searcher.from_lexicon(open_lexicon(small_lexicon_path))


@pytest.fixture(scope="module")
def built_in_searcher():
    return Searcher.from_lexicon(open_lexicon(BUILT_IN_LEXICON_PATH))


def get_top_glosses(searcher, query, *method, count=10):
    return [match.gloss for match in searcher.rank_entries(query, *method).get_top_matches(count)]


@pytest.mark.slow
@pytest.mark.parametrize("gloss", SYNTHETIC_SIGNS)
def test_all_matchers_rank_slower_mirrored_video_first(small_searcher, tmp_path, gloss):
    path = write_video(
        tmp_path / "query.mp4", list(np.flip(render_sign_frames(gloss, seconds=1.3), axis=2))
    )
    query = read_clip(path, keep_grey_frames=True).to_query()
    top_gloss_by_matcher = {
        matcher: get_top_glosses(small_searcher, query, matcher)[0] for matcher in Matcher
    }
    assert top_gloss_by_matcher == dict.fromkeys(Matcher, gloss)


@pytest.mark.slow
@pytest.mark.parametrize("gloss", SYNTHETIC_SIGNS)
def test_mirrored_query_returns_same_scores(built_in_searcher, gloss):
    track = make_sign_track(gloss, noise=0.004)
    queries = [TrackedClip(variant).to_query() for variant in (track, make_mirrored_track(track))]
    for matcher in TRACK_MATCHERS:
        original_scores, mirrored_scores = (
            built_in_searcher.rank_entries(query, matcher).entry_scores for query in queries
        )
        assert mirrored_scores == pytest.approx(original_scores, abs=0.01), matcher


@pytest.mark.slow
def test_built_in_sketch_queries_rank_own_entry_in_top_ten(built_in_searcher):
    lexicon = open_lexicon(BUILT_IN_LEXICON_PATH)
    assert len(built_in_searcher.catalogue.glosses) > 2900
    top_ten_flags = []
    for entry in (
        read_entry(lexicon, entry_id) for entry_id in built_in_searcher.catalogue.entry_ids[::50]
    ):
        if sketch := entry.forms[0].sketch:
            query = TrackedClip(
                make_track_from_points(
                    sketch.interpolate_points(
                        np.arange(0, sketch.duration_seconds, 1 / FEATURE_FPS)
                    )
                )
            ).to_query()
            top_ten_flags.append(entry.gloss in get_top_glosses(built_in_searcher, query))
    assert len(top_ten_flags) >= 30
    assert np.mean(top_ten_flags) >= 0.9


def test_matches_are_unique_and_sorted_with_total_probability_below_one(built_in_searcher):
    matches = built_in_searcher.rank_entries(
        TrackedClip(make_sign_track("wave")).to_query()
    ).get_top_matches(5000)
    scores = [match.score for match in matches]
    assert sorted(match.entry_id for match in matches) == built_in_searcher.catalogue.entry_ids
    assert scores == sorted(scores, reverse=True)
    assert 0 < sum(scores) < 1
    assert set(matches[0].matcher_scores) == set(TRACK_MATCHERS) - {Matcher.FUSION}


@pytest.mark.parametrize(
    ("gloss", "hands", "expected_glosses"),
    [
        ("wave", HandCountFilter.ANY, {"wave", "circle", "open"}),
        ("wave", HandCountFilter.TWO, {"open"}),
        ("open", HandCountFilter.ONE, {"wave", "circle"}),
        ("wave", HandCountFilter.AUTO, {"wave", "circle"}),
        ("open", HandCountFilter.AUTO, {"open"}),
    ],
)
def test_hand_count_filter_excludes_other_forms(small_searcher, gloss, hands, expected_glosses):
    assert (
        set(
            get_top_glosses(
                small_searcher, TrackedClip(make_sign_track(gloss)).to_query(), Matcher.MEI, hands
            )
        )
        == expected_glosses
    )


@pytest.mark.slow
def test_query_without_hands_matches_only_by_pixel_mei(small_searcher, examples_directory):
    clip = read_clip(examples_directory / "open.mp4", keep_grey_frames=True)
    query = TrackedClip(remove_hands(clip.track), clip.grey_frames).to_query(require_hands=False)
    assert get_top_glosses(small_searcher, query, Matcher.PIXEL_MEI)[0] == "open"
    with pytest.raises(NoSignError, match="No hands"):
        small_searcher.rank_entries(query)


def test_pixel_mei_requires_video_in_query_and_lexicon(small_searcher, built_in_searcher):
    with pytest.raises(NoSignError, match="needs a video"):
        small_searcher.rank_entries(
            TrackedClip(make_sign_track("wave")).to_query(), Matcher.PIXEL_MEI
        )
    with pytest.raises(LexiconError, match="No entry has a video"):
        built_in_searcher.rank_entries(SearchQuery(None, np.eye(24)), Matcher.PIXEL_MEI)


def test_dissimilar_embeddings_cluster_into_separate_forms():
    angles = np.array([2, 0, 0.1, 2.1, -0.1, 4])
    groups = cluster_into_forms(np.column_stack([np.cos(angles), np.sin(angles)]))
    assert [sorted(group) for group in groups] == [[1, 2, 4], [0, 3], [5]]


@pytest.mark.parametrize("hands", [HandCountFilter.ANY, HandCountFilter.ONE, HandCountFilter.TWO])
def test_shortlist_top_ten_equals_exhaustive_top_ten(built_in_searcher, hands):
    query, earlier_query = (
        TrackedClip(make_sign_track("open", noise=noise)).to_query() for noise in (0, 0.004)
    )
    shortlist_ranking, exhaustive_ranking = (
        built_in_searcher.rank_entries(
            query, hand_count_filter=hands, earlier_queries=[earlier_query], exhaustive=exhaustive
        )
        for exhaustive in (False, True)
    )
    for actual, expected in zip(
        shortlist_ranking.get_top_matches(10), exhaustive_ranking.get_top_matches(10), strict=True
    ):
        assert (actual.form_id, actual.matcher_scores) == (
            expected.form_id,
            pytest.approx(expected.matcher_scores, 1e-3),
        )
    assert len(shortlist_ranking.get_top_matches(5000)) == len(
        exhaustive_ranking.get_top_matches(5000)
    )
    assert set(shortlist_ranking.get_top_matches(5000)[-1].matcher_scores) == {Matcher.EMBEDDING}


def test_single_matchers_and_exhaustive_scoring_use_no_shortlist(built_in_searcher):
    query = TrackedClip(make_sign_track("wave")).to_query()
    for matcher in TRACK_MATCHERS:
        last_match = built_in_searcher.rank_entries(
            query, matcher, exhaustive=matcher is Matcher.FUSION
        ).get_top_matches(5000)[-1]
        assert set(last_match.matcher_scores) == set(TRACK_MATCHERS) - {Matcher.FUSION}


def test_index_subset_preserves_mei_scores(small_lexicon_path):
    index = Searcher.from_lexicon(open_lexicon(small_lexicon_path)).catalogue.index
    sign = TrackedClip(make_sign_track("open")).extract_sign()
    form_indices = np.array([0, 2])
    assert index.select_forms(form_indices).compute_evidence(sign).mei == pytest.approx(
        index.compute_evidence(sign).mei[form_indices]
    )


def test_same_sign_grouping_respects_mask_and_is_not_transitive():
    angles = np.array([0, 2, 0.4, 0.8, 0.1])
    embeddings = np.column_stack([np.cos(angles), np.sin(angles)])
    groupable_mask = np.array([True, True, True, True, False])
    assert group_same_signs(embeddings, groupable_mask) == [[0, 2], [1], [3], [4]]


def test_same_sign_glosses_share_one_result_with_summed_probability():
    lexicon = open_lexicon(BUILT_IN_LEXICON_PATH)
    search_service = SearchService(lexicon)
    form = read_entry(lexicon, search_service.search_by_text("doctor").hits[0].entry_id).forms[0]
    attempt = make_attempt_from_track(make_track_from_points(form.sketch.points))
    top_result, *other_results = search_service.look_up_attempts([attempt])
    grouped_glosses = {top_result.gloss, *top_result.same_sign_glosses}
    assert grouped_glosses >= {"doctor", "physician"}
    assert not grouped_glosses & {result.gloss for result in other_results}
    matches = search_service.searcher.rank_entries(SearchQuery(attempt.sign)).get_top_matches(96)
    assert top_result.probability == pytest.approx(
        sum(match.score for match in matches if match.gloss in grouped_glosses)
    )


def test_two_handed_sign_without_weak_hand_is_scored_on_strong_hand(small_searcher):
    two_handed_track = make_sign_track("open")
    queries = [
        TrackedClip(track).to_query()
        for track in (two_handed_track, remove_hands(two_handed_track, [LEFT]))
    ]
    two_hand_match, one_hand_match = (
        small_searcher.rank_entries(query, Matcher.PAHMM).get_top_matches(1)[0] for query in queries
    )
    assert one_hand_match.gloss == "open"
    assert one_hand_match.score == pytest.approx(two_hand_match.score, abs=0.1)


@pytest.mark.slow
def test_long_result_list_has_every_matcher_score(built_in_searcher):
    query = TrackedClip(make_sign_track("wave")).to_query()
    matches = built_in_searcher.rank_top_entries(query, SHORTLIST_SIZE + 1).get_top_matches(
        SHORTLIST_SIZE + 1
    )
    assert len(matches) == SHORTLIST_SIZE + 1
    assert all(Matcher.PAHMM in match.matcher_scores for match in matches)
