from dataclasses import replace
from pathlib import Path

import pytest

from signseek_engine.errors import LexiconError
from signseek_engine.import_formats.row import ImportRow
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.edits.entries import delete_entries
from signseek_engine.lexicon.edits.examples import confirm_example, move_example_to_lookalike
from signseek_engine.lexicon.edits.row_writer import (
    ImportState,
    ImportStatus,
    PreparedRow,
    RowWriter,
)
from signseek_engine.lexicon.form_models import recompute_form_model
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon.queries.flagged_examples import read_flagged_examples
from signseek_engine.lexicon.undo_stack import UndoStack, UndoStep
from tests.support.lexicons import make_sign_recording, read_entry_by_gloss, select_rows
from tests.support.package_helpers import apply_edit, transfer_package


def import_signs(lexicon, *labelled_signs, **row_fields):
    """Import (gloss, synthetic sign name) pairs in one run, and return the stored rows."""
    results = []
    with lexicon.begin_write_transaction() as connection:
        writer = RowWriter(connection, ImportState({}))
        for gloss, sign_name in labelled_signs:
            recording = replace(make_sign_recording(sign_name), origin=f"{gloss}/{sign_name}")
            row = ImportRow(Path(f"{gloss}.mp4"), gloss, **row_fields)
            results.append(writer.write_row(PreparedRow(row, recording.origin, recording)))
    return results


def count_examples_by_form(lexicon, gloss):
    forms = read_entry_by_gloss(lexicon, gloss).forms
    return [(len(form.examples), form.model_clip_count) for form in forms]


@pytest.fixture
def lexicon(empty_lexicon):
    import_signs(empty_lexicon, ("Katze", "tap"), ("Hund", "circle"))
    return empty_lexicon


@pytest.fixture
def flagged_id(lexicon):
    import_signs(lexicon, ("hund", "tap"))
    (flagged,) = read_flagged_examples(lexicon)
    assert (flagged.gloss, flagged.lookalike_gloss) == ("Hund", "Katze")
    return flagged.example.id


@pytest.mark.slow
def test_flagged_clip_changes_no_model_and_is_hidden(lexicon):
    original_entry = read_entry_by_gloss(lexicon, "Hund")
    original_models = select_rows(lexicon, schema.models)
    (result,) = import_signs(lexicon, ("hund", "tap"))
    apply_edit(lexicon, recompute_form_model, result.form_id)
    assert result.status is ImportStatus.EXAMPLE_FLAGGED
    assert read_entry_by_gloss(lexicon, "Hund") == original_entry
    assert select_rows(lexicon, schema.models) == original_models


def test_clip_is_checked_against_earlier_rows_of_same_import(empty_lexicon):
    results = import_signs(empty_lexicon, ("Katze", "tap"), ("Hund", "circle"), ("Hund", "tap"))
    assert results[-1].status is ImportStatus.EXAMPLE_FLAGGED


@pytest.mark.slow
def test_new_gloss_is_reported_but_not_flagged(lexicon):
    (result,) = import_signs(lexicon, ("Mieze", "tap"))
    assert (result.status, result.lookalike.gloss) == (ImportStatus.EXAMPLE_ADDED, "Katze")
    assert count_examples_by_form(lexicon, "Mieze") == [(1, 1)]


def test_second_form_that_resembles_no_other_entry_is_not_flagged(empty_lexicon):
    results = import_signs(empty_lexicon, ("Hund", "circle"), ("Hund", "tap"))
    assert {result.status for result in results} == {ImportStatus.EXAMPLE_ADDED}


@pytest.mark.slow
def test_confirmation_adds_form_and_is_undoable(lexicon, flagged_id):
    undo_stack = UndoStack(lexicon)
    with undo_stack.begin_undoable_transaction(UndoStep("Confirm")) as connection:
        confirm_example(connection, flagged_id)
    assert count_examples_by_form(lexicon, "Hund") == [(1, 1), (1, 1)]
    assert read_flagged_examples(lexicon) == []
    undo_stack.undo()
    undo_stack.close()
    assert count_examples_by_form(lexicon, "Hund") == [(1, 1)]
    assert len(read_flagged_examples(lexicon)) == 1


@pytest.mark.slow
def test_description_of_flagged_clip_stays_with_its_form(lexicon):
    import_signs(lexicon, ("hund", "tap"), coding={"Handshape": "1"})
    apply_edit(lexicon, confirm_example, read_flagged_examples(lexicon)[0].example.id)
    forms = read_entry_by_gloss(lexicon, "Hund").forms
    assert [(form.coding, len(form.examples)) for form in forms] == [
        ({}, 1),
        ({"Handshape": "1"}, 1),
    ]


@pytest.mark.slow
def test_moved_clip_joins_lookalike_and_is_not_imported_again(lexicon, flagged_id):
    apply_edit(lexicon, move_example_to_lookalike, flagged_id)
    assert import_signs(lexicon, ("hund", "tap"))[0].status is ImportStatus.UNCHANGED
    assert count_examples_by_form(lexicon, "Katze") == [(2, 2)]
    assert count_examples_by_form(lexicon, "Hund") == [(1, 1)]


@pytest.mark.slow
def test_move_to_deleted_entry_fails_and_keeps_flag(lexicon, flagged_id):
    apply_edit(lexicon, delete_entries, [read_entry_by_gloss(lexicon, "Katze").id])
    with pytest.raises(LexiconError, match="no longer"):
        apply_edit(lexicon, move_example_to_lookalike, flagged_id)
    assert read_flagged_examples(lexicon)[0].lookalike_gloss is None


@pytest.mark.slow
def test_package_omits_flagged_clip_until_confirmed(lexicon, flagged_id, tmp_path):
    student_lexicon = create_lexicon(tmp_path / "student.db", "")
    transfer_package(lexicon, student_lexicon)
    assert count_examples_by_form(student_lexicon, "Hund") == [(1, 1)]
    apply_edit(lexicon, confirm_example, flagged_id)
    transfer_package(lexicon, student_lexicon)
    assert count_examples_by_form(student_lexicon, "Hund") == [(1, 1), (1, 1)]


def test_rows_that_start_new_entry_share_it_and_import_once(lexicon):
    for _ in range(2):
        import_signs(lexicon, ("Hund", "tap"), ("hund", "wave"), starts_new_entry=True)
    assert select_rows(lexicon, schema.entries.c.gloss) == [("Katze",), ("Hund",), ("Hund",)]
    assert len(select_rows(lexicon, schema.examples.c.id)) == 4
