"""Deleted videos and text are erased from the file, and undo does not depend on them."""

import random
import sqlite3
from contextlib import closing

import pytest

from signseek_engine.clips.recording import compute_content_hash
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import add_entry, delete_entries, update_entry_text
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import delete_unreferenced_media, read_video
from signseek_engine.lexicon.queries.text_search import EntryFilter, search_entries
from signseek_engine.lexicon.undo_stack import UndoStack, UndoStep
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.util.progress import CancellationToken
from tests.support.cli_runner import run_signseek
from tests.support.erasure import NOTE, VIDEO, add_private_entry, find_residue
from tests.support.lexicons import dump_all_tables, read_entry_by_gloss, select_rows
from tests.support.package_helpers import (
    add_entry_with_signs,
    apply_edit,
    export_test_package,
    merge_package_file,
    transfer_package,
)


@pytest.mark.slow
def test_cleanup_erases_deleted_video_and_note(empty_lexicon):
    add_entry_with_signs(empty_lexicon, "kept", "circle", notes="retained")
    entry_id = apply_edit(empty_lexicon, add_private_entry)
    delete_unreferenced_media(empty_lexicon)
    assert len(find_residue(empty_lexicon.path)) == 2
    apply_edit(empty_lexicon, delete_entries, [entry_id])
    delete_unreferenced_media(empty_lexicon)
    assert find_residue(empty_lexicon.path) == []
    assert find_integrity_errors(empty_lexicon) == []
    assert len(search_entries(empty_lexicon, EntryFilter("retained"))) == 1


@pytest.mark.slow
def test_cleanup_erases_overwritten_notes_after_page_rebalancing(empty_lexicon):
    delete_unreferenced_media(empty_lexicon)
    generator = random.Random(0)
    with empty_lexicon.begin_write_transaction() as connection:
        entry_ids = [add_entry(connection, EntryText(f"gloss {index}")) for index in range(300)]
        for entry_id in generator.choices(entry_ids, k=900):
            notes = f"{NOTE} " * generator.randrange(150)
            update_entry_text(connection, entry_id, EntryText(f"gloss {entry_id}", notes=notes))
    with empty_lexicon.begin_write_transaction() as connection:
        for entry_id in entry_ids:
            update_entry_text(
                connection, entry_id, EntryText(f"gloss {entry_id}", notes="public " * 20)
            )
    delete_unreferenced_media(empty_lexicon)
    assert find_residue(empty_lexicon.path) == []


def test_cleanup_erases_residue_of_deletion_without_secure_delete(empty_lexicon):
    apply_edit(empty_lexicon, add_private_entry)
    with closing(sqlite3.connect(empty_lexicon.path)) as connection, connection:
        connection.execute("PRAGMA secure_delete = OFF")
        for table in ("examples", "videos", "tracks", "models", "forms", "entries"):
            connection.execute(f"DELETE FROM {table}")
    assert len(find_residue(empty_lexicon.path)) == 2
    delete_unreferenced_media(Lexicon(empty_lexicon.path))
    assert find_residue(empty_lexicon.path) == []


@pytest.mark.slow
def test_cleanup_preserves_rows_data_version_and_text_index_triggers(empty_lexicon):
    add_entry_with_signs(empty_lexicon, "kept", "circle")
    expected_rows = dump_all_tables(empty_lexicon) | {"properties": None}
    expected_data_version = empty_lexicon.data_version
    delete_unreferenced_media(empty_lexicon)
    assert dump_all_tables(empty_lexicon) | {"properties": None} == expected_rows
    assert empty_lexicon.data_version == expected_data_version
    cleaned_bytes = empty_lexicon.path.read_bytes()
    delete_unreferenced_media(empty_lexicon)
    assert empty_lexicon.path.read_bytes() == cleaned_bytes
    add_entry_with_signs(empty_lexicon, "later", notes="searchable")
    assert len(search_entries(empty_lexicon, EntryFilter("searchable"))) == 1


@pytest.mark.slow
def test_command_line_merge_erases_withdrawn_video_and_note(empty_lexicon, tmp_path):
    student_path = tmp_path / "student.db"
    add_entry_with_signs(empty_lexicon, "kept", "circle")
    entry_id = apply_edit(empty_lexicon, add_private_entry)
    assert (
        run_signseek(
            "import", export_test_package(empty_lexicon), "--lexicon", student_path
        ).returncode
        == 0
    )
    assert len(find_residue(student_path)) == 2
    apply_edit(empty_lexicon, delete_entries, [entry_id])
    package_path = export_test_package(empty_lexicon, name="second")
    assert run_signseek("import", package_path, "--lexicon", student_path).returncode == 0
    assert find_residue(student_path) == []


@pytest.mark.slow
@pytest.mark.parametrize("operation", ["undo", "redo"])
def test_undo_stack_restores_video_purged_by_another_window(empty_lexicon, operation):
    undo_stack = UndoStack(empty_lexicon)
    with undo_stack.begin_undoable_transaction(UndoStep("Add")) as connection:
        entry_id = add_private_entry(connection)
    if operation == "undo":
        with undo_stack.begin_undoable_transaction(UndoStep("Delete")) as connection:
            delete_entries(connection, [entry_id])
    else:
        undo_stack.undo()
    delete_unreferenced_media(Lexicon(empty_lexicon.path))
    assert select_rows(empty_lexicon, schema.videos) == []
    getattr(undo_stack, operation)()
    assert read_video(empty_lexicon, compute_content_hash(VIDEO)) == VIDEO
    assert find_integrity_errors(empty_lexicon) == []


@pytest.mark.slow
def test_check_skips_media_purged_while_it_runs(empty_lexicon):
    apply_edit(empty_lexicon, delete_entries, [apply_edit(empty_lexicon, add_private_entry)])
    assert (
        find_integrity_errors(
            empty_lexicon, CancellationToken(lambda *_: delete_unreferenced_media(empty_lexicon))
        )
        == []
    )


@pytest.mark.slow
@pytest.mark.parametrize("is_withdrawn", [True, False])
def test_received_note_is_erased_and_undo_restores_its_receipt(
    empty_lexicon, tmp_path, is_withdrawn
):
    student = open_lexicon(tmp_path / "student.db", create=True)
    add_entry_with_signs(empty_lexicon, "kept", "circle")
    entry_id = apply_edit(empty_lexicon, add_private_entry)
    transfer_package(empty_lexicon, student)
    undo_stack = UndoStack(student)
    expected_receipts = select_rows(student, schema.received)
    if is_withdrawn:
        apply_edit(empty_lexicon, delete_entries, [entry_id])
        merge_package_file(
            student,
            export_test_package(empty_lexicon),
            begin_transaction=lambda: undo_stack.begin_undoable_transaction(UndoStep("Merge")),
        )
    else:
        with undo_stack.begin_undoable_transaction(UndoStep("Delete")) as connection:
            delete_entries(connection, [read_entry_by_gloss(student, "name sign").id])
    delete_unreferenced_media(student)
    assert find_residue(student.path) == []
    undo_stack.undo()
    assert select_rows(student, schema.received) == expected_receipts
    assert read_entry_by_gloss(student, "name sign").text.notes == NOTE
