"""ASL-LEX's signs in the lexicon: each refines the form that shows it, or becomes a new form."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from signseek_engine.features.network import SignNetwork
from signseek_engine.matching.form_model import FormModels
from signseek_engine.phonemes.inventory import PhonemeInventory
from signseek_engine.phonemes.model_builder import build_model_from_phonemes
from signseek_engine.phonemes.sign_properties import merge_sign_properties
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors
from tools.training.asl_lex import AslLexCoding
from tools.training.described_forms import DescribedForm
from tools.training.figures.notation.parser import read_notations
from tools.training.form_keys import read_registry
from tools.training.lexicon_builder import BuiltForm
from tools.training.notation_encoder import NotationEncoder, collect_notated_examples

# Written from each sign's gloss and coding alone, so that a sign with clips measures the others.
CODED_NOTATION_PATH = Path(__file__).with_name("model_labelled_asl_lex_notation.tsv")
CODING_WEIGHT = 0.4  # of the embedding predicted from the coding; the notation's has weight 1
PREDICTION_EXAMPLE_COUNT = 1.5  # the weight of a predicted embedding among a form's examples
# A sign is missing from its entry if this fraction of all forms resemble it more than any of the
# entry's own. Unlike a limit on the similarity, it does not depend on the predictor.
MIN_CLOSER_FORM_FRACTION = 0.02


def predict_coded_signs(
    coding: AslLexCoding,
    forms: Mapping[str, Sequence[BuiltForm]],
    inventory: PhonemeInventory,
    network: SignNetwork,
) -> list[DescribedForm]:
    """Predict the model of each distinct sign of `coding`, with an encoder fitted on `forms`."""
    signs = build_phoneme_forms(coding, inventory)
    examples = collect_notated_examples(forms, read_registry(), read_notations())
    notations = read_notations(CODED_NOTATION_PATH)
    predictions = NotationEncoder.fit(examples, network).predict_embeddings(
        [notations[sign.key] for sign in signs]
    )
    return [
        replace(sign, model=_blend_embedding(sign.model, prediction, CODING_WEIGHT))
        for sign, prediction in zip(signs, predictions, strict=True)
    ]


def build_phoneme_forms(coding: AslLexCoding, inventory: PhonemeInventory) -> list[DescribedForm]:
    """Return each distinct sign of `coding`, with the model that its coding alone predicts."""
    signs = []
    for gloss, variants in sorted(coding.items()):
        seen_properties = []
        for variant in variants:
            properties = merge_sign_properties({}, variant)
            model = build_model_from_phonemes(properties, inventory)
            if model is not None and properties not in seen_properties:
                seen_properties.append(properties)
                signs.append(DescribedForm(gloss, variant, model))
    return signs


def merge_coded_signs(
    forms: Mapping[str, Sequence[BuiltForm]], signs: Sequence[DescribedForm]
) -> tuple[dict[str, list[BuiltForm]], list[DescribedForm]]:
    """Return `forms`, refined by the `signs` that they show, and the signs that none shows."""
    refined_forms = {gloss: list(gloss_forms) for gloss, gloss_forms in forms.items()}
    glosses = np.array([gloss for gloss, gloss_forms in forms.items() for _ in gloss_forms])
    embeddings = normalise_vectors(
        np.vstack([form.model.embeddings for gloss_forms in forms.values() for form in gloss_forms])
    )
    described_forms = []
    for sign in signs:
        prediction = sign.model.embeddings[0]
        similarities = embeddings @ prediction
        own_similarities = similarities[glosses == sign.gloss]
        closer_mask = similarities > own_similarities.max(initial=-np.inf)
        if closer_mask.mean() >= MIN_CLOSER_FORM_FRACTION:
            described_forms.append(sign)
            continue
        form_index = own_similarities.argmax()
        form = refined_forms[sign.gloss][form_index]
        weight = form.model.example_counts[0] / PREDICTION_EXAMPLE_COUNT
        model = _blend_embedding(form.model, prediction, weight)
        refined_forms[sign.gloss][form_index] = replace(form, model=model)
    return refined_forms, described_forms


def _blend_embedding(model: FormModels, prediction: FloatArray, model_weight: float) -> FormModels:
    """Rotate the embedding towards `prediction`, and keep its norm: the examples' spread."""
    records = model.records.copy()
    direction = normalise_vectors(model_weight * model.embeddings + prediction)
    records["embedding"] = direction * compute_norms(model.embeddings)
    return FormModels(records)
