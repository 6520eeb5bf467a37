import shutil
import tempfile
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signseek.export.messages import format_merge_summary
from signseek_engine.errors import OperationCancelledError
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.changes import UNKNOWN_SCOPE
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits import entries, examples, forms, word_lists
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import create_lexicon, open_lexicon
from signseek_engine.lexicon.queries.summaries import read_word_list_items, read_word_lists
from signseek_engine.lexicon.undo_stack import UndoStack, UndoStep
from signseek_engine.lexicon.user_data import read_starred_entries, set_starred
from signseek_engine.lexicon_packages import plan_writer
from signseek_engine.lexicon_packages.merge import create_lexicon_from_package
from signseek_engine.lexicon_packages.snapshot import get_or_create_sender_id, read_snapshot
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.description import TWO_HANDS, Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.cancellation import make_token_cancelled_at
from tests.support.lexicons import dump_all_tables, read_entry_by_gloss, select_rows
from tests.support.package_helpers import (
    add_entry_with_signs,
    apply_edit,
    create_word_list,
    export_test_package,
    make_example_with_video,
    merge_package_file,
    read_entry_examples,
    read_row_ids,
    read_sorted_glosses,
    transfer_package,
    update_entry_fields,
)

FIST = {Aspect.HANDSHAPE: "Fist"}
ARC = {Aspect.MOVEMENT: "Arc"}


@pytest.fixture(scope="module")
def baseline_directory(tmp_path_factory):
    """A directory with a teacher's lexicon, and a student's lexicon created from its package."""
    directory = tmp_path_factory.mktemp("baseline")
    teacher = create_lexicon(directory / "teacher.db", "ISL")
    add_entry_with_signs(
        teacher, "cat", "wave", words=("kitten", "puss"), notes="Twice.\nAt the cheek."
    )
    add_entry_with_signs(teacher, "dog", "circle", "open")
    add_entry_with_signs(teacher, "bird", "open")
    create_word_list(teacher, "Pets", "cat", "dog", "fish")
    create_lexicon_from_package(export_test_package(teacher), directory / "student.db")
    return directory


def copy_lexicons(baseline_directory, directory):
    return [
        Lexicon(Path(shutil.copy(baseline_directory / name, directory)))
        for name in ("teacher.db", "student.db")
    ]


@pytest.fixture
def lexicon_pair(baseline_directory, tmp_path):
    return copy_lexicons(baseline_directory, tmp_path)


def read_first_list_items(lexicon):
    return read_word_list_items(lexicon, read_word_lists(lexicon)[0].id)


@pytest.mark.slow
def test_concurrent_changes_to_one_entry_are_merged(lexicon_pair):
    teacher, student = lexicon_pair
    update_entry_fields(
        teacher, "cat", gloss="CAT", words=("kitten", "tom"), notes="Once.\nAt the cheek."
    )
    apply_edit(
        teacher, forms.set_form_description, read_entry_by_gloss(teacher, "cat").forms[0].id, FIST
    )
    update_entry_fields(
        student, "cat", words=("puss", "moggy"), notes="Twice.\nAt the cheek.\nOn the test!"
    )
    apply_edit(
        student, forms.set_form_description, read_entry_by_gloss(student, "cat").forms[0].id, ARC
    )
    set_starred(student, read_entry_by_gloss(student, "cat").id, starred=True)

    assert format_merge_summary(transfer_package(teacher, student)) == "Updated 1 entry and 1 list."
    cat = read_entry_by_gloss(student, "cat")
    assert cat.text == EntryText("CAT", ("moggy", "tom"), (), "At the cheek.\nOn the test!\nOnce.")
    assert cat.forms[0].description.stated_values == FIST | ARC
    assert cat.starred


def test_conflict_keeps_local_value_and_is_reported(lexicon_pair):
    teacher, student = lexicon_pair
    update_entry_fields(teacher, "bird", gloss="theirs")
    update_entry_fields(student, "bird", gloss="mine")
    assert "“mine”, your change was kept" in format_merge_summary(
        transfer_package(teacher, student)
    )
    assert read_sorted_glosses(student) == ["cat", "dog", "mine"]


def test_local_deletion_persists_despite_sender_edits(lexicon_pair):
    teacher, student = lexicon_pair
    apply_edit(student, entries.delete_entries, [read_entry_by_gloss(student, "dog").id])
    apply_edit(student, word_lists.remove_list_items, [read_first_list_items(student)[0].id])
    dog = read_entry_by_gloss(teacher, "dog")
    apply_edit(
        teacher,
        examples.add_example_to_entry,
        dog.id,
        make_example_with_video("wave", b"a third form"),
    )
    apply_edit(teacher, entries.split_entry, dog.forms[1].id, "puppy")

    assert "stays deleted" in format_merge_summary(transfer_package(teacher, student))
    assert read_sorted_glosses(student) == ["bird", "cat"]
    assert [(item.word, item.entry_id) for item in read_first_list_items(student)] == [
        ("dog", None),
        ("fish", None),
    ]


def test_locally_deleted_example_stays_deleted_after_sender_moves_it(lexicon_pair):
    teacher, student = lexicon_pair
    apply_edit(student, examples.delete_example, read_entry_examples(student, "dog")[1].id)
    target_form_id = read_entry_by_gloss(teacher, "dog").forms[0].id
    apply_edit(
        teacher, examples.move_example, read_entry_examples(teacher, "dog")[1].id, target_form_id
    )
    transfer_package(teacher, student)
    assert len(read_entry_examples(student, "dog")) == 1


@pytest.mark.slow
@pytest.mark.parametrize("list_id", [None, 1])
def test_local_edits_follow_sender_entry_merge(lexicon_pair, list_id):
    teacher, student = lexicon_pair
    bird_id = read_entry_by_gloss(student, "bird").id
    set_starred(student, bird_id, starred=True)
    update_entry_fields(student, "bird", notes="Like a beak.")
    apply_edit(
        student,
        examples.add_example_to_entry,
        bird_id,
        make_example_with_video("circle", b"my own"),
    )
    student_list_id = create_word_list(student, "Hard ones", "bird")
    apply_edit(
        teacher,
        entries.merge_entries,
        read_entry_by_gloss(teacher, "cat").id,
        [read_entry_by_gloss(teacher, "bird").id],
    )

    transfer_package(teacher, student, list_id)
    cat = read_entry_by_gloss(student, "cat")
    assert read_sorted_glosses(student) == ["cat", "dog"]
    assert (len(cat.forms), cat.starred, cat.text.words[-1]) == (3, True, "bird")
    assert cat.text.notes.endswith("Like a beak.")
    assert read_word_list_items(student, student_list_id)[0].entry_id == cat.id


def test_new_form_is_added_to_locally_merged_entry(lexicon_pair):
    teacher, student = lexicon_pair
    apply_edit(
        student,
        entries.merge_entries,
        read_entry_by_gloss(student, "cat").id,
        [read_entry_by_gloss(student, "bird").id],
    )
    apply_edit(
        teacher,
        examples.add_example_to_entry,
        read_entry_by_gloss(teacher, "bird").id,
        make_example_with_video("circle", b"new"),
    )
    transfer_package(teacher, student)
    assert (read_sorted_glosses(student), len(read_entry_by_gloss(student, "cat").forms)) == (
        ["cat", "dog"],
        3,
    )


def test_list_package_delivers_split_and_selected_form(lexicon_pair):
    teacher, student = lexicon_pair
    form = read_entry_by_gloss(teacher, "dog").forms[1]
    apply_edit(
        teacher, word_lists.set_list_item_form, read_first_list_items(teacher)[1].id, form.id
    )
    apply_edit(teacher, entries.split_entry, form.id, "puppy")
    apply_edit(teacher, word_lists.rename_word_list, 1, "Animals")
    transfer_package(teacher, student, 1)
    puppy = read_entry_by_gloss(student, "puppy")
    item = read_first_list_items(student)[1]
    assert (item.entry_id, item.form_id) == (puppy.id, puppy.forms[0].id)
    assert (puppy.forms[0].key, read_word_lists(student)[0].name) == (form.key, "Animals")
    assert (
        len(read_entry_examples(student, "dog")) == len(read_entry_examples(student, "bird")) == 1
    )


def test_sender_deletions_apply_except_to_starred_entries(lexicon_pair):
    teacher, student = lexicon_pair
    set_starred(student, read_entry_by_gloss(student, "bird").id, starred=True)
    apply_edit(
        teacher,
        entries.delete_entries,
        [read_entry_by_gloss(teacher, gloss).id for gloss in ("cat", "bird")],
    )
    apply_edit(teacher, examples.delete_example, read_entry_examples(teacher, "dog")[0].id)
    assert "Removed 1 entry and 2 examples." in format_merge_summary(
        transfer_package(teacher, student)
    )
    assert read_sorted_glosses(student) == ["bird", "dog"]
    assert (
        len(read_entry_examples(student, "bird"))
        == len(read_entry_by_gloss(student, "dog").forms)
        == 1
    )


def test_entry_restored_by_sender_is_added_again(lexicon_pair):
    teacher, student = lexicon_pair
    undo_stack = UndoStack(teacher)
    with undo_stack.begin_undoable_transaction(UndoStep("Delete")) as connection:
        entries.delete_entries(connection, [1])
    transfer_package(teacher, student)
    undo_stack.undo()
    transfer_package(teacher, student)
    assert len(read_entry_examples(student, "cat")) == 1
    assert read_first_list_items(student)[0].gloss == "cat"


def test_older_package_reverts_nothing(lexicon_pair):
    teacher, student = lexicon_pair
    older_package = export_test_package(teacher, name="older")
    update_entry_fields(teacher, "cat", gloss="lion")
    add_entry_with_signs(teacher, "fish", "wave")
    apply_edit(teacher, entries.delete_entries, [read_entry_by_gloss(teacher, "bird").id])
    transfer_package(teacher, student)
    before = dump_all_tables(student)
    assert "a later package" in format_merge_summary(merge_package_file(student, older_package))
    assert dump_all_tables(student) == before


@pytest.mark.slow
@pytest.mark.parametrize("sign", ["wave", "circle"], ids=["existing_form", "new_form"])
def test_video_or_word_added_on_both_sides_is_not_duplicated(lexicon_pair, sign):
    for lexicon in lexicon_pair:
        apply_edit(
            lexicon,
            examples.add_example_to_entry,
            read_entry_by_gloss(lexicon, "cat").id,
            make_example_with_video(sign, b"download"),
        )
        apply_edit(lexicon, word_lists.add_words_to_list, 1, ["bird"])
    transfer_package(*lexicon_pair)
    assert (
        len(read_entry_examples(lexicon_pair[1], "cat")),
        len(read_first_list_items(lexicon_pair[1])),
    ) == (2, 4)
    assert format_merge_summary(transfer_package(*lexicon_pair)) == "The package holds nothing new."


@pytest.mark.slow
def test_readded_list_item_moves_to_end(lexicon_pair):
    teacher, student = lexicon_pair
    apply_edit(teacher, word_lists.remove_list_items, [read_first_list_items(teacher)[0].id])
    apply_edit(teacher, word_lists.add_words_to_list, 1, ["cat"])
    transfer_package(teacher, student)
    assert [item.word for item in read_first_list_items(student)] == ["dog", "fish", "cat"]


def test_package_returned_to_sender_applies_only_additions(lexicon_pair):
    teacher, student = lexicon_pair
    update_entry_fields(student, "dog", notes="From a colleague.")
    update_entry_fields(teacher, "cat", gloss="lion")
    transfer_package(student, teacher)
    assert read_entry_by_gloss(teacher, "dog").text.notes == "From a colleague."
    assert (len(read_entry_examples(teacher, "lion")), len(read_first_list_items(teacher))) == (
        1,
        3,
    )


@pytest.mark.slow
def test_built_in_entries_merge_by_key_across_two_senders(tmp_path):
    first_teacher, second_teacher, student = (
        open_lexicon(shutil.copyfile(BUILT_IN_LEXICON_PATH, tmp_path / name)) for name in "abc"
    )
    update_entry_fields(first_teacher, "book", notes="From the first.")
    update_entry_fields(second_teacher, "book", topics=("Reading",))
    update_entry_fields(student, "book", gloss="BOOK")
    apply_edit(student, entries.delete_entries, [read_entry_by_gloss(student, "drink").id])
    list_id = create_word_list(first_teacher, "One", "book", "drink")
    transfer_package(first_teacher, student, list_id)
    transfer_package(second_teacher, student, create_word_list(second_teacher, "Two", "book"))
    book = read_entry_by_gloss(student, "book").text
    assert (book.gloss, book.notes, book.topics) == ("BOOK", "From the first.", ("Reading",))
    assert "drink" not in read_sorted_glosses(student)

    create_lexicon_from_package(export_test_package(first_teacher, list_id), tmp_path / "new.db")
    expected_form, received_form = (
        read_entry_by_gloss(lexicon, "drink").get_form(None)
        for lexicon in (first_teacher, Lexicon(tmp_path / "new.db"))
    )
    assert (received_form.model_clip_count, received_form.description) == (
        expected_form.model_clip_count,
        expected_form.description,
    )
    assert received_form.sketch.to_bytes() == expected_form.sketch.to_bytes()


def test_merge_is_one_undo_step_and_cancellation_changes_nothing(lexicon_pair):
    teacher, student = lexicon_pair
    add_entry_with_signs(teacher, "fish", "wave")
    apply_edit(teacher, examples.set_example_credit, 1, Credit("Signer 2"))
    apply_edit(
        teacher,
        entries.merge_entries,
        read_entry_by_gloss(teacher, "cat").id,
        [read_entry_by_gloss(teacher, "bird").id],
    )
    set_starred(student, read_entry_by_gloss(student, "bird").id, starred=True)
    package = export_test_package(teacher)
    before = dump_all_tables(student)
    undo_stack = UndoStack(student)

    token = make_token_cancelled_at(lambda count, total: count == total - 1)
    with pytest.raises(OperationCancelledError):
        merge_package_file(student, package, cancellation_token=token)
    assert dump_all_tables(student) == before
    merge_package_file(
        student,
        package,
        begin_transaction=partial(undo_stack.begin_undoable_transaction, UndoStep("Merge")),
    )
    assert read_entry_examples(student, "cat")[0].credit == Credit("Signer 2")
    undo_stack.undo()
    ignored_tables = {"videos": None, "tracks": None}  # unreferenced media is deleted later
    assert dump_all_tables(student) | ignored_tables == before | ignored_tables


def _apply_indexed_edit(connection, edit_index, first_index, second_index):
    """Apply the edit at `edit_index` to the rows that `first_index` and `second_index` select."""

    def pick_row_id(table, index=first_index):
        row_ids = read_row_ids(connection, table)
        return row_ids[index % len(row_ids)] if row_ids else None

    entry_id, form_id, example_id = map(
        pick_row_id, (schema.entries, schema.forms, schema.examples)
    )
    item_id = pick_row_id(schema.list_items)
    text = f"word {second_index}"
    sign = ["wave", "circle", "open"][second_index % 3]
    edits = {
        "add": (entries.add_entry, EntryText(text)),
        "update text": (
            entries.update_entry_text,
            entry_id,
            EntryText(text, (f"{first_index}",), (), f"note {first_index}"),
        ),
        "merge": (entries.merge_entries, entry_id, [pick_row_id(schema.entries, second_index)]),
        "split": (entries.split_entry, form_id, text),
        "delete": (
            entries.delete_entries,
            [entry_id] * (len(read_row_ids(connection, schema.entries)) > 1),
        ),
        "describe": (
            forms.set_form_description,
            form_id,
            [FIST, ARC, {Aspect.HANDS: TWO_HANDS}][second_index % 3],
        ),
        "delete form": (forms.delete_form, form_id),
        "add example": (
            examples.add_example_to_entry,
            entry_id,
            make_example_with_video(sign, bytes([first_index, second_index])),
        ),
        "move": (examples.move_example, example_id, pick_row_id(schema.forms, second_index)),
        "delete example": (examples.delete_example, example_id),
        "list": (word_lists.add_entries_to_list, 1, [entry_id]),
        "unlist": (word_lists.remove_list_items, [item_id]),
        "select form": (
            word_lists.set_list_item_form,
            item_id,
            pick_row_id(schema.forms, second_index),
        ),
    }
    edit, *arguments = list(edits.values())[edit_index]
    if None not in arguments:
        edit(connection, *arguments)


EDITS = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 5), st.integers(0, 5)), max_size=5)


def _apply_edits(lexicon, edits):
    with lexicon.begin_write_transaction() as connection:
        for edit in edits:
            _apply_indexed_edit(connection, *edit)


def _read_records(lexicon):
    sender = get_or_create_sender_id(lexicon)
    with lexicon.begin_read_transaction() as connection:
        return read_snapshot(connection, sender).records


@pytest.mark.slow
@settings(max_examples=12)
@given(edit_batches=st.lists(EDITS, min_size=1, max_size=2))
def test_unedited_receiver_matches_sender(baseline_directory, edit_batches):
    with tempfile.TemporaryDirectory() as directory:
        teacher, student = copy_lexicons(baseline_directory, directory)
        for edits in edit_batches:
            _apply_edits(teacher, edits)
            transfer_package(teacher, student)
            assert _read_records(student) == _read_records(teacher)


@pytest.mark.slow
@settings(max_examples=12)
@given(teacher_edits=EDITS, student_edits=EDITS, is_whole_lexicon=st.booleans())
def test_merge_preserves_local_examples_and_is_idempotent(
    baseline_directory, teacher_edits, student_edits, is_whole_lexicon
):
    with tempfile.TemporaryDirectory() as directory:
        teacher, student = copy_lexicons(baseline_directory, directory)
        initial = _read_records(student)
        _apply_edits(teacher, teacher_edits)
        _apply_edits(student, student_edits)
        set_starred(
            student, read_entry_by_gloss(student, read_sorted_glosses(student)[0]).id, starred=True
        )
        before = _read_records(student)
        package = export_test_package(
            teacher,
            None
            if is_whole_lexicon or not any(item.entry_id for item in read_first_list_items(teacher))
            else 1,
        )
        merge_package_file(student, package)
        after = _read_records(student)
        assert {
            key for key in before.keys() - initial.keys() if before[key].kind == "example"
        } <= set(after)
        assert not (initial.keys() - before.keys()) & after.keys()
        assert read_starred_entries(student)
        assert not list(find_integrity_errors(student))
        entry_keys_with_forms = {record.entry for record in after.values() if record.kind == "form"}
        assert entry_keys_with_forms == {
            key for key, record in after.items() if record.kind == "entry"
        }

        expected_state = dump_all_tables(student), student.data_version
        merge_package_file(student, package)
        assert (dump_all_tables(student), student.data_version) == expected_state


@pytest.mark.slow
def test_large_merge_is_indexed_reported_and_undoable(lexicon_pair, monkeypatch):
    teacher, student = lexicon_pair
    monkeypatch.setattr(plan_writer, "_MAX_TRACKED_RECORDS", 0)
    update_entry_fields(teacher, "dog", notes="Snap the fingers.")
    old_version = student.data_version
    undo_stack = UndoStack(student)
    begin_transaction = partial(undo_stack.begin_undoable_transaction, UndoStep("Merge"))
    merge_package_file(student, export_test_package(teacher), begin_transaction=begin_transaction)
    scope = student.change_journal.get_change_between(old_version, student.data_version)
    assert scope == UNKNOWN_SCOPE
    assert ("snap",) in select_rows(student, schema.entry_terms.c.term)
    undo_stack.undo()
    assert ("snap",) not in select_rows(student, schema.entry_terms.c.term)
