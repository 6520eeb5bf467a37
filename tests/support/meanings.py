"""Helpers that read and write meanings and senses."""

from functools import partial

from signseek_engine.lexicon.edits.meanings import set_form_sense, set_meaning_field
from signseek_engine.metadata.meaning import LabelledText, MeaningField
from tests.support.lexicons import read_entry_by_gloss
from tests.support.package_helpers import apply_edit


def write_meaning(lexicon, gloss, *, model_labelled=False, **texts):
    """Set the given meaning fields of `gloss`, and the `sense` of its first form."""
    entry = read_entry_by_gloss(lexicon, gloss)
    for name, text in texts.items():
        value = LabelledText(text, model_labelled)
        if name == "sense":
            apply_edit(lexicon, set_form_sense, entry.forms[0].id, value)
        else:
            apply_edit(
                lexicon, partial(set_meaning_field, field=MeaningField(name)), entry.id, value
            )


def read_definition(lexicon, gloss):
    return read_entry_by_gloss(lexicon, gloss).meaning.definition


def read_senses(lexicon, gloss):
    return [form.sense.text for form in read_entry_by_gloss(lexicon, gloss).forms]
