"""A built-in form's key identifies the same sign in every build of lexicon.db."""

import hashlib
import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from signseek_engine.features.network import SignNetwork
from signseek_engine.features.sign import extract_sign_features
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.matching.form_model import FormModels
from signseek_engine.util.arrays import normalise_vectors
from signseek_resources import BUILT_IN_LEXICON_PATH, SIGN_NETWORK_DIRECTORY
from tests.support.lexicons import make_sign_recording
from tools.training.described_forms import read_described_signs
from tools.training.form_keys import (
    KeyRecord,
    KeyStatus,
    assign_keys,
    read_registry,
    select_active_records,
    validate_clips,
    write_registry,
)
from tools.training.lexicon_builder import build_keyed_forms, write_built_in_lexicon
from tools.training.wlasl import WlaslClip, read_wlasl_clips

# For each release: its row count, and the SHA-256 of those rows' keys and clip IDs.
RELEASED_REGISTRIES = {
    "0.1.0": (2831, "9ff3b97fe559057eae99ebf241e7266f4ccb91807acde4941b3c56311737cc4e")
}
SIGN_NAMES = ["wave", "circle", "tap"]
REGISTRY = [
    KeyRecord("book", 1, ("wave/0", "wave/1", "wave/2")),
    KeyRecord("book", 2, ("circle/0", "circle/1")),
]


def make_clips(**clip_counts):
    """Return clips of one gloss. A clip's ID starts with the name of the sign that it shows."""
    return [
        WlaslClip(f"{name}/{index}", "book", "signer", "train", make_sign_recording(name).track)
        for name, clip_count in clip_counts.items()
        for index in range(clip_count)
    ]


def get_sign_name(clip):
    return clip.id.partition("/")[0]


def embed_by_sign(clips):
    return np.eye(3)[[SIGN_NAMES.index(get_sign_name(clip)) for clip in clips]]


def build_forms(clips, embeddings, registry):
    signs = [make_sign_recording(get_sign_name(clip)).sign for clip in clips]
    return build_keyed_forms(clips, signs, embeddings, registry)


@cache
def read_models(path):
    with Lexicon(path).begin_read_transaction() as connection:
        query = select(schema.forms.c.key, schema.models.c.built_in).join(schema.models)
        return {key: FormModels.from_bytes(data) for key, data in connection.execute(query)}


def build_lexicon(path, clips, embeddings, registry=REGISTRY):
    """Return the name of the sign that each key's stored model shows, and the new registry."""
    forms = build_forms(clips, embeddings, registry)
    registry = write_built_in_lexicon(path, forms, SIGN_NETWORK_DIRECTORY, registry)
    references = np.stack([make_sign_recording(name).sign.embedding for name in SIGN_NAMES])
    sign_names = {
        key.removeprefix("wlasl:book"): SIGN_NAMES[np.argmax(references @ model.embeddings[0])]
        for key, model in read_models(path).items()
    }
    return sign_names, registry


def test_keys_keep_their_signs_when_clip_counts_change(tmp_path):
    clips = make_clips(tap=9, circle=6, wave=2)
    sign_names, registry = build_lexicon(tmp_path / "new.db", clips, embed_by_sign(clips))
    assert sign_names == {"#1": "wave", "#2": "circle", "#3": "tap"}
    assert registry == [*REGISTRY, KeyRecord("book", 3, tuple(f"tap/{i}" for i in range(9)))]
    assert read_models(tmp_path / "new.db")["wlasl:book#2"].example_counts[0] == 6


@pytest.mark.parametrize("embeddings", [np.eye(5), np.ones((5, 1))], ids=["split", "joined"])
def test_keys_keep_their_signs_when_embeddings_cluster_differently(tmp_path, embeddings):
    result = build_lexicon(tmp_path / "new.db", make_clips(circle=2, wave=3), embeddings)
    assert result == ({"#1": "wave", "#2": "circle"}, REGISTRY)


@given(st.lists(st.integers(0, 2**16), min_size=1, max_size=4))
def test_registered_clips_keep_their_keys_through_successive_builds(seeds):
    registry = REGISTRY
    for build_index, seed in enumerate(seeds):
        rng = np.random.default_rng(seed)
        clips = make_clips(wave=3 + build_index, circle=2 + 3 * build_index, tap=build_index)
        rng.shuffle(clips)
        assignments = assign_keys(
            clips, normalise_vectors(rng.normal(size=(len(clips), 3))), registry
        )
        assert sorted(np.concatenate([*assignments.values()])) == list(range(len(clips)))
        assert len({record.key for record in assignments}) == len(assignments)
        for record in registry:
            assert set(record.clip_ids) <= {clips[index].id for index in assignments[record]}
        registry = list(assignments)


def test_added_clips_do_not_move_key_to_another_sign():
    angles = np.radians([0, 30, 70, 70, 70])  # the second clip is similar to both signs
    embeddings = np.column_stack([np.cos(angles), np.sin(angles)])
    record = KeyRecord("book", 1, ("wave/0",))
    assert assign_keys(make_clips(wave=2, tap=3), embeddings, [record])[record] == [0, 1]


@pytest.mark.parametrize(
    ("angle", "verdicts", "expected_groups"),
    [
        (65, [], [[0, 1]]),
        (80, [], [[0], [1]]),
        (80, [("tap/0", "wlasl:book#1", True)], [[0, 1]]),
        (0, [("tap/0", "wlasl:book#1", False), ("wave/0", "wlasl:book#1", False)], [[0], [1]]),
    ],
)
def test_single_clip_makes_a_form_only_if_clearly_another_sign(angle, verdicts, expected_groups):
    embeddings = np.array([[1, 0], [np.cos(np.radians(angle)), np.sin(np.radians(angle))]])
    registry = [KeyRecord("book", 1, ("wave/0",))]
    assignments = assign_keys(make_clips(wave=1, tap=1), embeddings, registry, verdicts)
    assert list(assignments.values()) == expected_groups


def test_retired_key_is_not_reused(tmp_path):
    registry = [REGISTRY[0], replace(REGISTRY[1], status=KeyStatus.RETIRED)]
    clips = make_clips(wave=3, circle=2)
    sign_names, registry = build_lexicon(tmp_path / "new.db", clips, embed_by_sign(clips), registry)
    assert sign_names == {"#1": "wave", "#3": "circle"}
    write_registry(tmp_path / "keys.tsv", registry)
    assert read_registry(tmp_path / "keys.tsv") == registry
    assert [record.status for record in registry] == ["active", "retired", "active"]


def test_build_fails_if_key_has_no_registered_clip():
    with pytest.raises(ValueError, match=r": wlasl:book#2\. Restore"):
        validate_clips(make_clips(wave=3, tap=2), REGISTRY)


def test_build_fails_if_registered_clip_has_another_gloss():
    first_clip, *other_clips = make_clips(wave=3, circle=2)
    with pytest.raises(ValueError, match=r": wlasl:book#1\. Restore"):
        validate_clips([replace(first_clip, gloss="cat"), *other_clips], REGISTRY)


def test_build_fails_on_duplicate_clip_id():
    with pytest.raises(ValueError, match="wave/0 occurs more than once"):
        validate_clips(make_clips(wave=3, circle=2) + make_clips(wave=1), REGISTRY)


def test_forms_built_without_registry_are_not_written(tmp_path):
    clips = make_clips(wave=3, circle=4)
    forms = build_forms(clips, embed_by_sign(clips), [])
    with pytest.raises(ValueError, match="would change: wlasl:book#1, wlasl:book#2"):
        write_built_in_lexicon(tmp_path / "new.db", forms, SIGN_NETWORK_DIRECTORY, REGISTRY)
    assert not (tmp_path / "new.db").exists()


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (KeyRecord("book", 2, ("tap/0",)), "book#2 has more than one row"),
        (KeyRecord("book", 3, ("wave/0",)), "wave/0 is in both"),
    ],
)
def test_ambiguous_registry_is_rejected(tmp_path, record, message):
    write_registry(tmp_path / "keys.tsv", [*REGISTRY, record])
    with pytest.raises(ValueError, match=message):
        read_registry(tmp_path / "keys.tsv")


@pytest.mark.parametrize("release", RELEASED_REGISTRIES)
def test_released_registry_rows_are_unchanged(release):
    row_count, expected_digest = RELEASED_REGISTRIES[release]
    rows = [[record.key, record.clip_ids] for record in read_registry()[:row_count]]
    assert hashlib.sha256(json.dumps(rows).encode()).hexdigest() == expected_digest


def test_built_in_lexicon_keys_equal_active_keys():
    active_keys = {record.key for record in select_active_records(read_registry())}
    clip_form_keys = (
        read_models(BUILT_IN_LEXICON_PATH).keys()
        - read_described_signs(BUILT_IN_LEXICON_PATH).keys()
    )
    assert clip_form_keys == active_keys


def test_built_in_models_match_their_registered_clips(data_directory):
    clip_by_id = {clip.id: clip for clip in read_wlasl_clips(data_directory / "wlasl-tracks")}
    # Later keys are also defined by videos, which would have to be tracked.
    registry = select_active_records(read_registry()[: RELEASED_REGISTRIES["0.1.0"][0]])
    network = SignNetwork()
    validate_clips(clip_by_id.values(), registry)
    models = read_models(BUILT_IN_LEXICON_PATH)
    # A sample, because embedding every clip takes minutes.
    for gloss in sorted({record.gloss for record in registry if record.number > 1})[::20]:
        records = [record for record in registry if record.gloss == gloss]
        stored_embeddings = normalise_vectors(
            np.vstack([models[record.key].embeddings for record in records])
        )
        for index, record in enumerate(records):
            signs = [
                extract_sign_features(clip_by_id[clip_id].track, network)
                for clip_id in record.clip_ids
            ]
            embedding = np.mean([sign.embedding for sign in signs], axis=0)
            assert np.argmax(stored_embeddings @ embedding) == index, record.key
