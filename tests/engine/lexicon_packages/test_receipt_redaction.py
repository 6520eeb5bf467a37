"""Receipts keep no deleted text or image, and merges give the same results without them."""

from base64 import b64encode

import pytest
from sqlalchemy import update

from signseek_engine.features.motion_energy import MEI_SIDE_PIXELS
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.backups.purge import purge_backups
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.edits.entries import delete_entries
from signseek_engine.lexicon.edits.examples import delete_example
from signseek_engine.lexicon.edits.word_lists import delete_word_list
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import delete_unreferenced_media
from signseek_engine.lexicon.undo_stack import UndoStack, UndoStep
from tests.support.erasure import find_residue
from tests.support.lexicons import read_entry_by_gloss, select_rows
from tests.support.package_helpers import (
    add_entry_with_signs,
    create_word_list,
    export_test_package,
    merge_package_file,
    read_entry_examples,
    transfer_package,
    update_entry_fields,
)

GLOSS = "zqxgloss"
PIXEL_MEI = bytes(index % 251 for index in range(MEI_SIDE_PIXELS**2))
EXAMPLE_MARKERS = [b"zqxsigner", b"zqxsource", b"zqxlicence", b64encode(PIXEL_MEI)[:40]]
MARKERS_BY_KIND = {
    "entry": [b"zqxgloss", b"zqxword", b"zqxtopic", b"zqxnote", b"zqxcode", *EXAMPLE_MARKERS],
    "example": EXAMPLE_MARKERS,
    "list": [b"zqxlist", b"zqxitem"],
}


@pytest.fixture
def teacher(empty_lexicon):
    add_entry_with_signs(
        empty_lexicon, GLOSS, "wave", words=("zqxword",), topics=("zqxtopic",), notes="a\nzqxnote"
    )
    create_word_list(empty_lexicon, "zqxlist", "zqxitem")
    with empty_lexicon.begin_write_transaction() as connection:
        credit = {name: f"zqx{name}" for name in ("signer", "source", "licence")}
        connection.execute(update(schema.examples).values(pixel_mei=PIXEL_MEI, **credit))
        connection.execute(update(schema.forms).values(coding={"Code": "zqxcode"}))
    return empty_lexicon


@pytest.fixture
def package_path(teacher):
    return export_test_package(teacher, name="first")


@pytest.fixture
def student(package_path, tmp_path):
    lexicon = open_lexicon(tmp_path / "student.db", create=True)
    merge_package_file(lexicon, package_path)
    return lexicon


def delete_record(lexicon, kind, begin_transaction):
    entry_id = read_entry_by_gloss(lexicon, GLOSS).id
    [example] = read_entry_examples(lexicon, GLOSS)
    [(list_id,)] = select_rows(lexicon, schema.lists.c.id)
    delete, argument = {
        "entry": (delete_entries, [entry_id]),
        "example": (delete_example, example.id),
        "list": (delete_word_list, list_id),
    }[kind]
    with begin_transaction() as connection:
        delete(connection, argument)


@pytest.mark.slow
@pytest.mark.parametrize("kind", MARKERS_BY_KIND)
def test_deleted_record_is_erased_and_stays_deleted(teacher, student, package_path, kind):
    markers = MARKERS_BY_KIND[kind]
    assert find_residue(student.path, markers) == markers
    delete_record(student, kind, student.begin_write_transaction)
    delete_unreferenced_media(student)
    assert find_residue(student.path, markers) == []

    expected_receipts = select_rows(student, schema.received)
    assert not merge_package_file(student, package_path).added_counts
    assert select_rows(student, schema.received) == expected_receipts
    assert not transfer_package(teacher, student).added_counts
    assert find_residue(student.path, markers) == []
    assert not merge_package_file(student, package_path).is_outdated


@pytest.mark.slow
@pytest.mark.parametrize("kind", MARKERS_BY_KIND)
def test_undo_after_erasure_restores_receipts(student, kind):
    expected_receipts = select_rows(student, schema.received)
    undo_stack = UndoStack(student)
    delete_record(student, kind, lambda: undo_stack.begin_undoable_transaction(UndoStep("Delete")))
    delete_unreferenced_media(student)
    assert find_residue(student.path, MARKERS_BY_KIND[kind]) == []
    undo_stack.undo()
    assert select_rows(student, schema.received) == expected_receipts


@pytest.mark.slow
def test_purged_backup_has_no_deleted_record(student):
    create_backup(student.path)
    delete_record(student, "entry", student.begin_write_transaction)
    purge_backups(student)
    [backup] = list_backups(student.path)
    assert find_residue(backup.path, MARKERS_BY_KIND["entry"]) == []


@pytest.mark.slow
def test_locally_overwritten_note_is_erased_and_not_merged_again(teacher, student, package_path):
    update_entry_fields(student, GLOSS, notes="a\nlocal")
    delete_unreferenced_media(student)
    assert find_residue(student.path, [b"zqxnote"]) == []
    expected_receipts = select_rows(student, schema.received)
    assert not merge_package_file(student, package_path).changed_counts
    assert select_rows(student, schema.received) == expected_receipts

    for sent_notes, expected_notes in [("zqxnote\nb", "local\nb"), ("c", "local\nc")]:
        update_entry_fields(teacher, GLOSS, notes=sent_notes)
        transfer_package(teacher, student)
        delete_unreferenced_media(student)
        assert read_entry_by_gloss(student, GLOSS).text.notes == expected_notes
        assert find_residue(student.path, [b"zqxnote"]) == []


@pytest.mark.slow
def test_note_overwritten_by_sender_is_erased(teacher, student):
    update_entry_fields(teacher, GLOSS, notes="b")
    transfer_package(teacher, student)
    delete_unreferenced_media(student)
    assert read_entry_by_gloss(student, GLOSS).text.notes == "b"
    assert find_residue(student.path, [b"zqxnote"]) == []
