import numpy as np
import pytest

from signseek_engine.features.network import SignNetwork
from signseek_engine.matching.form_model import estimate_form_model
from signseek_engine.phonemes.inventory import load_inventory
from signseek_engine.util.arrays import normalise_vectors
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.described import make_coding, make_described_form
from tests.support.lexicons import make_sign_recording
from tools.training.coded_signs import CODED_NOTATION_PATH, build_phoneme_forms, merge_coded_signs
from tools.training.described_forms import read_described_signs
from tools.training.figures.form_context import read_form_contexts
from tools.training.figures.notation.parser import parse_notation, read_notations
from tools.training.figures.notation.synthesis import synthesise_animation
from tools.training.figures.notation.validation import FormMatcher
from tools.training.form_keys import KeyRecord
from tools.training.lexicon_builder import BuiltForm
from tools.training.notation_encoder import (
    NotatedExample,
    NotationEncoder,
    collect_notated_examples,
)


def make_form(*sign_names):
    signs = [make_sign_recording(name).sign for name in sign_names]
    return BuiltForm(signs, estimate_form_model(signs), clip_ids=sign_names)


@pytest.fixture(scope="module")
def embeddings_by_key():
    contexts = read_form_contexts(BUILT_IN_LEXICON_PATH)
    return {key: context.embedding for key, context in contexts.items()}


def test_variants_with_equal_codings_make_one_form():
    first = make_coding("A")
    variants = [first, first | {"Code": "B"}, first | {"Code": "C", "Handshape": "s"}]
    forms = build_phoneme_forms({"new": variants}, load_inventory())
    assert [form.key for form in forms] == ["wlasl:new#asl-lex-A", "wlasl:new#asl-lex-C"]


def test_only_signs_that_no_form_of_their_gloss_shows_are_described():
    forms = {"shown": [make_form("tap")], "other": [make_form("circle")]}
    signs = [make_described_form(gloss, "A", 0.9) for gloss in ("shown", "other", "new")]
    refined_forms, described_forms = merge_coded_signs(forms, signs)
    assert [form.gloss for form in described_forms] == ["other", "new"]
    assert refined_forms["other"][0] is forms["other"][0]


def test_shown_sign_turns_only_nearest_form_and_keeps_its_norm():
    forms = [make_form("circle"), make_form("tap", "tap", "wave")]
    sign = make_described_form("shown", "A", 0.9)
    first, second = merge_coded_signs({"shown": forms}, [sign])[0]["shown"]
    old, new = forms[1].model.embeddings[0], second.model.embeddings[0]
    assert first is forms[0]
    assert (new - old) @ sign.model.embeddings[0] > 0.02
    assert np.linalg.norm(new) == pytest.approx(np.linalg.norm(old), abs=0.005)
    assert second.model.example_counts[0] == 3


def test_notation_is_paired_only_with_clips_that_were_built():
    registry = [KeyRecord("a", 1, ("tap", "held out")), KeyRecord("b", 1, ("held out too",))]
    notations = {record.key: parse_notation("S u/f nod") for record in registry}
    [example] = collect_notated_examples({"a": [make_form("tap", "wave")]}, registry, notations)
    assert np.array_equal(example.embeddings, [make_sign_recording("tap").sign.embedding])


@pytest.mark.slow
def test_every_described_form_has_notation():
    described_keys = read_described_signs(BUILT_IN_LEXICON_PATH).keys()
    assert described_keys
    assert described_keys <= read_notations(CODED_NOTATION_PATH).keys()


@pytest.mark.slow
def test_encoder_predicts_embeddings_of_unseen_signs(embeddings_by_key):
    notations = read_notations()
    keys = np.random.default_rng(0).choice(sorted(notations), 40, replace=False)
    examples = [NotatedExample(key, notations[key], embeddings_by_key[key][None]) for key in keys]
    encoder = NotationEncoder.fit(examples[:30], SignNetwork())
    predictions = encoder.predict_embeddings([example.notation for example in examples[30:]])
    candidates = normalise_vectors(np.vstack([example.embeddings for example in examples]))
    assert np.sum((predictions @ candidates.T).argmax(axis=1) == np.arange(30, 40)) >= 8


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "expected"),
    [("W u/i index@chin x2", True), ("5 u/i thumb@chin x2", False), ("both S u/f 5,2 ~o", False)],
)
def test_lookup_rejects_notation_of_another_sign(embeddings_by_key, text, expected):
    matcher = FormMatcher(embeddings_by_key, SignNetwork())
    animation = synthesise_animation(parse_notation(text))
    assert matcher.matches_form(animation, "wlasl:water#1") == expected
