"""ASL-LEX's `OneHanded` excludes a passive weak arm and describes only the first morpheme."""

import csv

import pytest

from signseek_engine.import_formats.asl_lex_reader import ASL_LEX_PROPERTIES
from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.edits.examples import add_example_to_form
from signseek_engine.lexicon.edits.forms import add_form
from signseek_engine.lexicon.importer import import_rows
from signseek_engine.matching.form_model import FormModels
from signseek_engine.metadata.description import ONE_HAND, TWO_HANDS, Aspect
from signseek_engine.phonemes.inventory import load_inventory
from signseek_engine.phonemes.model_builder import build_model_from_phonemes
from signseek_engine.phonemes.sign_properties import merge_sign_properties
from tests.support.lexicons import read_entry_by_gloss, select_rows
from tests.support.package_helpers import add_entry_with_signs, apply_edit, make_example_with_video


def import_sheet(lexicon, major_location, minor_location, sign_type="OneHanded", **overrides):
    """Import one row for the gloss `sign`, and return its coding."""
    coding = dict.fromkeys(ASL_LEX_PROPERTIES, "NA") | {
        "Handshape": "5",
        "Movement": "Straight",
        "SignType": sign_type,
        "MajorLocation": major_location,
        "MinorLocation": minor_location,
        **overrides,
    }
    path = lexicon.path.with_name("signdata.csv")
    with path.open("w", newline="", encoding="utf-8") as file:
        headings = ["EntryID", "Code", *(f"{name}.2.0" for name in coding)]
        csv.writer(file).writerows([headings, ["sign", "A_01_001", *coding.values()]])
    list(import_rows(lexicon, read_import_source(path).rows))
    return coding


@pytest.mark.slow
@pytest.mark.parametrize(
    "location", [("Neutral", "Neutral"), ("Head", "Forehead"), ("Arm", "WristFront")]
)
def test_one_handed_coding_keeps_two_handed_form(empty_lexicon, location):
    add_entry_with_signs(empty_lexicon, "sign", "open")
    import_sheet(empty_lexicon, *location)
    [form] = read_entry_by_gloss(empty_lexicon, "sign").forms
    assert form.description.most_likely_values[Aspect.HANDS] == TWO_HANDS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("Head", "Forehead"), ONE_HAND),
        (("Arm", "UpperArm"), ONE_HAND),
        (("Arm", "ForearmBack"), TWO_HANDS),
        (("Neutral", "Neutral", "SymmetricalOrAlternating"), TWO_HANDS),
    ],
)
def test_form_without_video_gets_hand_count_and_keeps_full_coding(
    empty_lexicon, arguments, expected
):
    coding = import_sheet(empty_lexicon, *arguments)
    [form] = read_entry_by_gloss(empty_lexicon, "sign").forms
    [(model_bytes,)] = select_rows(empty_lexicon, schema.models.c.own)
    model = FormModels.from_bytes(model_bytes)
    assert form.description.most_likely_values[Aspect.HANDS] == expected
    assert model.two_handed[0] == (expected == TWO_HANDS)
    coded_model = build_model_from_phonemes(merge_sign_properties({}, coding), load_inventory())
    assert model.embeddings == pytest.approx(coded_model.embeddings)


@pytest.mark.slow
def test_one_handed_coding_selects_one_handed_form(empty_lexicon):
    form_id = apply_edit(
        empty_lexicon, add_form, add_entry_with_signs(empty_lexicon, "sign", "open")
    )
    apply_edit(
        empty_lexicon, add_example_to_form, form_id, make_example_with_video("wave", b"one hand")
    )
    import_sheet(empty_lexicon, "Other", "Other", Handshape="NA", Movement="NA")
    rows = select_rows(empty_lexicon, schema.forms.c.coding, schema.forms.c.hands)
    assert [(bool(coding), hands) for coding, hands in rows] == [
        (False, TWO_HANDS),
        (True, ONE_HAND),
    ]
