import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.clips.clip import get_sign_network
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.phrases.candidates import (
    WINDOW_LENGTHS_AND_STRIDES,
    CandidateSegments,
    compute_overlap_ratios,
    find_candidate_segments,
    list_sliding_windows,
)
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.decoding_network import DecodingNetwork
from signseek_engine.phrases.rescoring import (
    MAX_MERGE_GAP_FRAMES,
    RescoringWeights,
    find_best_segment_sequence,
)
from signseek_engine.search.searcher import Searcher
from signseek_engine.tracking.track import Track
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.phrases import ASL_GLOSSES, make_phrase_track, make_splice_source
from tools.training.fit_rescoring import fit_rescoring
from tools.training.phrase_augmentation import splice_augmented_phrase
from tools.training.phrase_samples import PhraseTrainingSample
from tools.training.synthetic_phrases import splice_phrase

FRAME_COUNT = 17
FRAME_RANGE_STRATEGY = st.tuples(st.integers(0, 12), st.integers(1, 5)).map(
    lambda pair: (pair[0], sum(pair))
)


@pytest.fixture(scope="module")
def index():
    return Searcher.from_lexicon(Lexicon(BUILT_IN_LEXICON_PATH)).catalogue.index


@given(
    st.dictionaries(FRAME_RANGE_STRATEGY, st.integers(-3, 9), max_size=7),
    st.lists(st.integers(0, 2), min_size=FRAME_COUNT, max_size=FRAME_COUNT),
    st.lists(st.integers(-3, 3), min_size=2, max_size=5),
)
def test_best_segment_sequence_matches_exhaustive_search(scores, ticks, gap_scores):
    def compute_total_score(selected_ranges):
        boundaries = [0, *itertools.chain(*selected_ranges), FRAME_COUNT]
        if boundaries != sorted(boundaries):
            return -np.inf
        gap_lengths = [
            sum(ticks[start:stop]) for start, stop in itertools.batched(boundaries, 2, strict=True)
        ]
        gap_total = sum(
            gap_scores[min(n, len(gap_scores) - 1)]
            for gap_length in gap_lengths
            for n in range(gap_length)
        )
        return gap_total + sum(map(scores.get, selected_ranges))

    frame_ranges = np.array([*scores], int).reshape(-1, 2)
    selected_indices = find_best_segment_sequence(
        frame_ranges, np.array([*scores.values()]), np.array(ticks), np.array(gap_scores)
    )
    subsets = (
        subset
        for n in range(len(scores) + 1)
        for subset in itertools.combinations(sorted(scores), n)
    )
    assert compute_total_score(
        [[*scores][segment_index] for segment_index in selected_indices]
    ) == max(map(compute_total_score, subsets))


@given(st.integers(0, 60), st.integers(6, WINDOW_LENGTHS_AND_STRIDES[-1][0]))
def test_sliding_windows_cover_any_sign_and_exclude_rest(start, frame_count):
    active_mask = np.zeros(120, bool)
    active_mask[start : start + frame_count] = True
    overlap_ratios = compute_overlap_ratios(
        np.array(list_sliding_windows(active_mask)), (start, start + frame_count)
    )
    assert overlap_ratios.max() > 0.5
    assert overlap_ratios.min() > 0


def test_forced_alignment_gain_equals_decoded_gain_plus_sign_cost(index):
    phrase_clip = PhraseClip.from_track(make_phrase_track(ASL_GLOSSES))
    decoding_network = DecodingNetwork(
        index.select_forms(np.arange(0, len(index.entry_indices), 10)), use_weak_hand=False
    )
    features = phrase_clip.compute_frame_features(get_sign_network())
    decoded_signs = [
        sign
        for sign in decoding_network.decode_signs(features, phrase_clip.active_channels)
        if sign.sign_index < len(decoding_network.form_indices)
    ]
    frame_ranges = np.array([(sign.start_frame, sign.stop_frame) for sign in decoded_signs])
    form_indices = [sign.sign_index for sign in decoded_signs]
    costs = decoding_network.compute_forced_alignment_gains(
        features, phrase_clip.active_channels, frame_ranges, form_indices
    ) - [sign.gain for sign in decoded_signs]
    assert len(costs) > 1
    assert costs == pytest.approx([costs[0]] * len(costs), abs=0.01)
    assert costs[0] > 0


@pytest.mark.slow
def test_candidates_have_all_weighted_features_and_include_decoded_path(index):
    phrase_clip = PhraseClip.from_track(make_phrase_track(ASL_GLOSSES))
    candidates = find_candidate_segments(phrase_clip, index, get_sign_network())
    assert candidates.features.keys() == RescoringWeights.load().sign.keys()
    assert all(np.isfinite(values).all() for values in candidates.features.values())
    decoded_signs = DecodingNetwork(index).decode_signs(
        phrase_clip.compute_frame_features(get_sign_network()), phrase_clip.active_channels
    )
    on_path = candidates.frame_ranges[candidates.features["on_path"] == 1]
    assert on_path.tolist() == [[sign.start_frame, sign.stop_frame] for sign in decoded_signs]


@pytest.mark.slow
def test_ticks_scale_with_signing_rate_and_are_zero_at_rest(index):
    track = make_phrase_track(ASL_GLOSSES)
    rates = []
    for time_scale in (1, 2):
        phrase_clip = PhraseClip.from_track(Track(track.times * time_scale, track.points))
        ticks = find_candidate_segments(phrase_clip, index, get_sign_network()).ticks_per_frame
        active_mask = phrase_clip.active_channels[:, 0]
        assert ticks[~active_mask].tolist() == [0] * np.count_nonzero(~active_mask) != []
        rates.append(ticks[active_mask].mean())
    assert 1.3 < rates[0] / rates[1] < 2.2


def test_only_adjacent_known_segments_of_same_entry_are_merged():
    distant_start = 21 + MAX_MERGE_GAP_FRAMES
    frame_ranges = np.array([(0, 9), (11, 20), (distant_start, 40), (40, 50), (50, 60), (60, 70)])
    features = {"sign": np.ones(6), "cosine": np.array([1, 1, 1, 1, -1, -1])}
    candidates = CandidateSegments(
        frame_ranges, np.array([3, 3, 3, 4, 4, 4]), features, np.ones(70, int)
    )
    selected_segments = RescoringWeights({"sign": 1}, [0, 0], {"cosine": 1}).select_segments(
        candidates
    )
    assert [frame_range for frame_range, _ in selected_segments] == [
        (0, 20),
        (distant_start, 40),
        (40, 50),
        (50, 60),
        (60, 70),
    ]
    assert [is_known for _, is_known in selected_segments] == [True, True, True, False, False]


@pytest.mark.parametrize("build_phrase", [splice_phrase, splice_augmented_phrase])
@pytest.mark.parametrize("seed", range(3))
def test_spliced_phrase_spans_contain_source_signs(index, build_phrase, seed):
    glosses = Searcher.from_lexicon(Lexicon(BUILT_IN_LEXICON_PATH)).catalogue.glosses
    phrase = build_phrase(
        [make_splice_source(gloss) for gloss in ASL_GLOSSES], np.random.default_rng(seed)
    )
    embeddings = get_sign_network().compute_embeddings(
        [phrase.poses[slice(*span)] for span in phrase.spans]
    )
    cosines = index.compute_entry_scores(index.embeddings @ embeddings.T)
    assert cosines[[glosses.index(gloss) for gloss in ASL_GLOSSES]].argmax(axis=0).tolist() == [
        0,
        1,
        2,
        3,
    ]


def make_training_sample(rng):
    """Return a sample in which `cosine` tracks the overlap with a sign and `rivals` is noise."""
    boundaries = np.cumsum(rng.integers([3, 8] * 3, [6, 20] * 3)).reshape(-1, 2)
    active_mask = np.ones(boundaries.max() + 4, bool)
    spans = [tuple(span) for span in boundaries.tolist()]
    frame_ranges = np.array(list_sliding_windows(active_mask))
    overlap_ratios = np.stack([compute_overlap_ratios(frame_ranges, span) for span in spans])
    noise = rng.normal(size=(2, len(frame_ranges)))
    cosine = overlap_ratios.max(axis=0) + 0.03 * noise[0]
    features = {"sign": np.ones(len(frame_ranges)), "cosine": cosine, "rivals": 10 * noise[1]}
    entry_indices = overlap_ratios.argmax(axis=0) + 3 * (
        cosine < rng.uniform(0.4, 0.9, len(cosine))
    )
    return PhraseTrainingSample(
        CandidateSegments(frame_ranges, entry_indices, features, active_mask.astype(int)),
        spans,
        np.arange(3),
    )


@pytest.mark.slow
def test_fit_rescoring_learns_informative_feature():
    rng = np.random.default_rng(0)
    rescoring = fit_rescoring([make_training_sample(rng) for _ in range(30)], rng)
    assert rescoring.known["cosine"] > 0
    for held_out_sample in (make_training_sample(rng) for _ in range(10)):
        selected_ranges = np.array(
            [
                frame_range
                for frame_range, _ in rescoring.select_segments(held_out_sample.candidates)
            ]
        )
        assert len(selected_ranges) == len(held_out_sample.spans)
        assert all(
            compute_overlap_ratios(selected_ranges, span).max() > 0.5
            for span in held_out_sample.spans
        )
