import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.clips.clip import SearchQuery, TrackedClip
from signseek_engine.errors import LexiconError
from signseek_engine.import_formats.asl_lex_reader import ASL_LEX_PROPERTIES
from signseek_engine.lexicon.edits.entries import add_entry
from signseek_engine.lexicon.edits.forms import set_form_description
from signseek_engine.lexicon.form_models import read_form_model
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.matching.pahmm import LEARNED_STANDARD_DEVIATION
from signseek_engine.metadata.description import ASPECT_VALUES, Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.phonemes.inventory import load_inventory, merge_channels, split_into_channels
from signseek_engine.phonemes.model_builder import (
    build_model_from_phonemes,
    compute_resampling_weights,
)
from signseek_engine.phonemes.sign_properties import merge_sign_properties
from signseek_engine.phonemes.transcription import (
    IDLE_HAND_TRANSCRIPTION,
    STATE_COUNTS_BY_SEGMENT,
    PhonemeChannel,
    transcribe_sign,
)
from signseek_engine.search.searcher import Searcher
from signseek_engine.util.arrays import normalise_vectors
from tests.support.lexicons import add_track_example, read_entry_by_gloss
from tests.support.phrases import make_track_from_sketch
from tools.training.baum_welch import Utterance, reestimate_phonemes, run_forward_backward

ASPECT_VALUES_BY_GLOSS = {
    "mother": ["One hand", "Head or face", "Spread fingers", "Straight"],
    "sorry": ["One hand", "Neck or torso", "Fist", "Circle"],
    "school": ["Two hands", "Other hand or arm", "Flat hand", "Straight"],
    "play": ["Two hands", "In the air", "Little finger out", "In place"],
}
FATHER_CODING = dict.fromkeys(ASL_LEX_PROPERTIES, "NA") | {
    "Handshape": "5",
    "SignType": "OneHanded",
    "Movement": "Straight",
    "RepeatedMovement": "1",
    "MajorLocation": "Head",
    "MinorLocation": "Forehead",
}


def get_stated_aspects(gloss):
    return dict(zip(Aspect, ASPECT_VALUES_BY_GLOSS[gloss], strict=True))


def add_described_entry(lexicon, gloss, values, coding=None):
    with lexicon.begin_write_transaction() as connection:
        add_entry(connection, EntryText(gloss))
    form_id = read_entry_by_gloss(lexicon, gloss).forms[0].id
    with lexicon.begin_write_transaction() as connection:
        set_form_description(connection, form_id, values, coding)
    return form_id


def rank_sketch(lexicon, gloss):
    return Searcher.from_lexicon(lexicon).rank_entries(
        SearchQuery(TrackedClip(make_track_from_sketch(gloss)).extract_sign())
    )


def search_glosses(lexicon, gloss, match_count=1):
    return [match.gloss for match in rank_sketch(lexicon, gloss).get_top_matches(match_count)]


def test_father_transcription_matches_paper():
    strong, weak = transcribe_sign(merge_sign_properties({}, FATHER_CODING))
    assert "".join(phoneme[0] for phoneme in strong[PhonemeChannel.MOVEMENT]) == "EXMMMHE"
    assert len(strong[PhonemeChannel.HANDSHAPE]) == len(strong[PhonemeChannel.ORIENTATION]) == 1
    assert weak == IDLE_HAND_TRANSCRIPTION
    assert [STATE_COUNTS_BY_SEGMENT[segment_type] for segment_type in "MHXE"] == [2, 2, 1, 1]


def test_typed_phoneme_is_prefix_of_coded_phoneme():
    coded = transcribe_sign(merge_sign_properties({}, FATHER_CODING))
    typed = transcribe_sign(merge_sign_properties(get_stated_aspects("mother"), {}))
    for channel in PhonemeChannel:
        coded_phoneme = coded[0][channel][0]
        typed_phoneme = typed[0][channel][0]
        assert coded_phoneme[: len(typed_phoneme)] == typed_phoneme != coded_phoneme
        assert typed_phoneme in load_inventory().channels[channel].first_state_indices


def test_conflicting_stated_aspect_discards_coding():
    assert "MinorLocation" in merge_sign_properties(get_stated_aspects("mother"), FATHER_CODING)
    assert merge_sign_properties(
        get_stated_aspects("sorry"), FATHER_CODING
    ) == merge_sign_properties(get_stated_aspects("sorry"), {"Code": "A_01_001"})


def test_merge_channels_inverts_split_into_channels():
    rng = np.random.default_rng(0)
    rotation = load_inventory().feature_rotation
    trajectory = rng.normal(size=(5, 8))
    learned = normalise_vectors(rng.normal(size=(5, 48)))
    merged = merge_channels(split_into_channels(trajectory, learned, rotation), rotation)
    assert merged[0] == pytest.approx(trajectory)
    assert merged[1] == pytest.approx(learned, abs=LEARNED_STANDARD_DEVIATION / 50)


@given(st.fixed_dictionaries({aspect: st.sampled_from(ASPECT_VALUES[aspect]) for aspect in Aspect}))
def test_any_typed_description_builds_valid_model(values):
    model = build_model_from_phonemes(merge_sign_properties(values, {}), load_inventory())
    assert model.two_handed[0] == (values[Aspect.HANDS] == "Two hands")
    assert np.linalg.norm(model.embeddings) == pytest.approx(1, abs=0.01)
    assert np.linalg.norm(model.learned_chains.means, axis=-1).min() > 0.1
    assert np.isfinite(model.trajectory_chains.means).all()


def test_resampling_weights_are_proportional_to_state_durations():
    assert compute_resampling_weights(np.array([3.0, 1.0]), 2).tolist() == [[1, 0], [0.5, 0.5]]


@pytest.mark.slow
@given(st.integers(0, 1000), st.integers(3, 6), st.integers(1, 4))
def test_forward_backward_matches_sum_over_all_paths(seed, frame_count, state_count):
    rng = np.random.default_rng(seed)
    log_emissions = rng.normal(size=(frame_count, state_count))
    log_transitions = rng.normal(size=(state_count, 3))
    occupancies = np.zeros((frame_count, state_count))
    transition_counts = np.zeros((state_count, 3))
    for steps in itertools.product(range(3), repeat=frame_count - 1):
        path = np.cumsum([0, *steps])
        if path[-1] == state_count - 1:
            probability = np.exp(
                log_emissions[range(frame_count), path].sum()
                + log_transitions[path[:-1], steps].sum()
            )
            occupancies[range(frame_count), path] += probability
            np.add.at(transition_counts, (path[:-1], steps), probability)
    total = occupancies[0].sum()
    result = run_forward_backward(log_emissions, log_transitions)
    assert result[0] == pytest.approx(occupancies / total)
    assert result[1] == pytest.approx(transition_counts / total)


def test_reestimation_learns_shared_phonemes_without_frame_labels():
    rng = np.random.default_rng(0)
    expected_means = {"a": [3, 0], "b": [0, 3], "c": [-3, 0]}
    utterances = []
    for utterance_index in range(200):
        names = rng.permutation(list(expected_means))[:2].tolist()
        frames = np.repeat([expected_means[name] for name in names], rng.integers(2, 12, 2), axis=0)
        noisy_frames = frames + rng.normal(0, 0.5, frames.shape)
        utterances.append(
            Utterance(str(utterance_index), [("X", "at", name) for name in names], noisy_frames)
        )

    def compute_max_error(phonemes):
        estimated_means = phonemes.means[
            phonemes.get_state_indices([("X", "at", name) for name in expected_means])
        ]
        return np.abs(estimated_means - list(expected_means.values())).max()

    assert (
        compute_max_error(reestimate_phonemes(utterances))
        < 0.15
        < compute_max_error(reestimate_phonemes(utterances, iteration_count=0))
    )


@pytest.mark.slow
def test_description_only_signs_rank_first(empty_lexicon):
    for gloss in ASPECT_VALUES_BY_GLOSS:
        add_described_entry(empty_lexicon, gloss, get_stated_aspects(gloss))
    assert [search_glosses(empty_lexicon, gloss)[0] for gloss in ASPECT_VALUES_BY_GLOSS] == list(
        ASPECT_VALUES_BY_GLOSS
    )


@pytest.mark.slow
def test_described_sign_is_shown_below_sign_with_examples():
    lexicon = open_lexicon(None)
    add_described_entry(lexicon, "described", {}, FATHER_CODING)
    ranking = rank_sketch(lexicon, "father")
    matches = ranking.get_top_matches(10) + ranking.get_described_matches(10)
    top_gloss, *other_glosses = (match.gloss for match in matches)
    assert top_gloss in ("father", "dad")
    assert "described" in other_glosses


@pytest.mark.slow
def test_video_example_replaces_description_model(empty_lexicon):
    form_id = add_described_entry(empty_lexicon, "mother", get_stated_aspects("sorry"))
    with pytest.raises(LexiconError, match="no video"):
        read_form_model(empty_lexicon, form_id)
    assert add_track_example(empty_lexicon, "mother", make_track_from_sketch("mother")) == form_id
    expected_embedding = TrackedClip(make_track_from_sketch("mother")).extract_sign().embedding
    assert read_form_model(empty_lexicon, form_id).embeddings[0] == pytest.approx(
        expected_embedding, abs=0.01
    )


def test_incomplete_description_is_not_searchable(empty_lexicon):
    form_id = add_described_entry(empty_lexicon, "vague", get_stated_aspects("sorry"))
    with empty_lexicon.begin_write_transaction() as connection:
        set_form_description(connection, form_id, {Aspect.HANDSHAPE: "Fist"})
    with pytest.raises(LexiconError, match="no signs yet"):
        Searcher.from_lexicon(empty_lexicon)
