"""A small built-in lexicon that has described forms, as a newer release would ship."""

from dataclasses import replace

import numpy as np

from signseek_engine.import_formats.asl_lex_reader import ASL_LEX_PROPERTIES
from signseek_engine.matching.form_model import FormModels, estimate_form_model
from signseek_resources import SIGN_NETWORK_DIRECTORY
from tests.support.lexicons import make_sign_recording
from tools.training.described_forms import DescribedForm
from tools.training.form_keys import KeyRecord
from tools.training.lexicon_builder import BuiltForm, write_built_in_lexicon

DESCRIBED_GLOSSES = [
    "don't know",
    "eleven",
    "he",
    "i love you",
    "donut",
    "job",
    "however",
    "elect",
]


def make_coding(code):
    return dict.fromkeys(ASL_LEX_PROPERTIES, "NA") | {
        "Code": code,
        "Handshape": "5",
        "SignType": "SymmetricalOrAlternating",
        "Movement": "Straight",
        "MajorLocation": "Head",
    }


def make_described_form(gloss, code, similarity):
    """Return a two-handed form whose embedding has `similarity` to that of the sign "tap"."""
    sign = make_sign_recording("tap").sign
    noise = np.random.default_rng(0).normal(size=sign.embedding.shape)
    noise -= (noise @ sign.embedding) * sign.embedding
    noise *= np.sqrt(1 - similarity**2) / np.linalg.norm(noise)
    embedding = similarity * sign.embedding + noise
    records = estimate_form_model([replace(sign, embedding=embedding)]).records
    records["examples"], records["two_handed_examples"] = 0, 1
    return DescribedForm(gloss, make_coding(code), FormModels(records))


def write_described_lexicon(path, sign_names_by_gloss):
    """Write recorded entries, and `DESCRIBED_GLOSSES` in descending similarity to "tap"."""
    forms = {}
    for gloss, sign_name in sign_names_by_gloss.items():
        signs = [make_sign_recording(sign_name).sign]
        forms[gloss] = [BuiltForm(signs, estimate_form_model(signs), KeyRecord(gloss, 1, (gloss,)))]
    described_forms = [
        make_described_form(gloss, f"A_01_{index:03}", 0.4 - 0.02 * index)
        for index, gloss in enumerate(DESCRIBED_GLOSSES)
    ]
    write_built_in_lexicon(path, forms, SIGN_NETWORK_DIRECTORY, [], described_forms)
    return path
