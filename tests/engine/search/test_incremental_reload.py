import random

import numpy as np
import pytest

from signseek_engine.lexicon.edits.entries import (
    add_entry,
    delete_entries,
    merge_entries,
    split_entry,
    update_entry_text,
)
from signseek_engine.lexicon.edits.examples import NewExample, add_example_to_gloss
from signseek_engine.lexicon.edits.forms import add_form, set_form_description
from signseek_engine.lexicon.queries.catalogue import read_catalogue
from signseek_engine.lexicon.undo_stack import UndoStack, UndoStep
from signseek_engine.matching.form_index import FormIndex
from signseek_engine.matching.form_model import FormModels, FormModelView
from signseek_engine.metadata.description import ASPECT_VALUES, Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.search.searcher import Searcher
from signseek_engine.search.service import SearchService
from tests.support.lexicons import add_synthetic_sign, make_sign_recording

SIGN_NAMES = ["tap", "wave"]


def apply_random_edit(connection, catalogue, rng):
    entry_id, other_entry_id = rng.sample(catalogue.entry_ids, 2)
    gloss = f"sign {rng.random()}"
    description = {aspect: rng.choice(list(ASPECT_VALUES[aspect])) for aspect in Aspect}
    example = NewExample(make_sign_recording(rng.choice(SIGN_NAMES)))
    edits = [
        lambda: add_example_to_gloss(connection, gloss, example),
        lambda: set_form_description(connection, add_form(connection, entry_id), description),
        lambda: update_entry_text(connection, entry_id, EntryText(gloss)),
        lambda: split_entry(connection, rng.choice(catalogue.form_ids), gloss),
    ]
    if len(catalogue.entry_ids) > 2:
        edits += [
            lambda: merge_entries(connection, entry_id, [other_entry_id]),
            lambda: delete_entries(connection, [entry_id]),
        ]
    rng.choice(edits)()


def assert_same_evidence(actual_index, expected_index):
    sign = make_sign_recording("tap").sign
    expected = vars(expected_index.compute_evidence(sign))
    for name, values in vars(actual_index.compute_evidence(sign)).items():
        np.testing.assert_allclose(values, expected[name], atol=1e-5, err_msg=name)


@pytest.fixture
def lexicon(empty_lexicon):
    for index, name in enumerate(SIGN_NAMES * 2):
        add_synthetic_sign(empty_lexicon, f"{name} {index}", name)
    return empty_lexicon


@pytest.mark.slow
def test_catalogue_after_random_edits_equals_full_read(lexicon, monkeypatch):
    rng = random.Random(0)
    undo_stack = UndoStack(lexicon)
    service = SearchService(lexicon)
    catalogue = service.searcher.catalogue
    monkeypatch.delattr(Searcher, "from_lexicon")
    for step_index in range(25):
        with undo_stack.begin_undoable_transaction(UndoStep("Edit")) as connection:
            apply_random_edit(connection, catalogue, rng)
        if step_index % 5 == 3:
            assert service.searcher.catalogue is not catalogue
            undo_stack.undo()
        catalogue, expected = service.searcher.catalogue, read_catalogue(lexicon)
        for name in ("entry_ids", "glosses", "form_ids"):
            assert getattr(catalogue, name) == getattr(expected, name)
        assert_same_evidence(catalogue.index, expected.index)


def test_edit_of_more_entries_than_journal_records_reloads_all(lexicon):
    service = SearchService(lexicon)
    last_entry_id = service.searcher.catalogue.entry_ids[-1]
    with lexicon.begin_write_transaction() as connection:
        for index in range(300):
            add_entry(connection, EntryText(f"word {index}"))
        delete_entries(connection, [last_entry_id])
    assert last_entry_id not in service.searcher.catalogue.entry_ids


def test_nested_model_views_score_like_copy_of_their_records(lexicon):
    records = read_catalogue(lexicon).stored_forms.models.records
    view = FormModelView.create(FormModels(records[:2]), np.array([2, 1]), FormModels(records[2:3]))
    view = FormModelView.create(view, np.array([2, 0]), FormModels(records[3:]))
    assert view.to_bytes() == records[[3, 2]].tobytes()
    assert_same_evidence(
        FormIndex(view, np.arange(2)), FormIndex(FormModels(records[[3, 2]]), np.arange(2))
    )
