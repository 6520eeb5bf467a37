import json
from zipfile import ZipFile

import pytest

from signseek_engine.lexicon import schema
from signseek_engine.lexicon.backups.restore import restore_backup
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.changes import LexiconChange
from signseek_engine.lexicon.edits.entries import delete_entries, merge_entries, split_entry
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import delete_unreferenced_media
from signseek_engine.lexicon.undo_stack import UndoStack, UndoStep
from signseek_engine.search.service import SearchService
from tests.support.lexicons import read_entry_by_gloss, select_rows
from tests.support.package_helpers import (
    apply_edit,
    export_test_package,
    transfer_package,
    update_entry_fields,
)
from tests.support.study import add_lesson, rate_gloss, read_learned_glosses


@pytest.fixture
def lexicon(empty_lexicon):
    add_lesson(empty_lexicon)
    return empty_lexicon


def get_entry_id(lexicon, gloss):
    return read_entry_by_gloss(lexicon, gloss).id


def test_review_does_not_reload_the_models(lexicon):
    service = SearchService(lexicon)
    searcher = service.searcher
    lexicon.change_journal.pop_unreported_change()
    rate_gloss(lexicon, "wave")
    assert lexicon.change_journal.pop_unreported_change() is LexiconChange.REVIEWS
    assert service.searcher is searcher


def test_progress_follows_a_rename_a_merge_and_a_split(lexicon):
    rate_gloss(lexicon, "wave")
    wave = read_entry_by_gloss(lexicon, "wave")
    update_entry_fields(lexicon, "wave", gloss="hello")
    assert read_learned_glosses(lexicon) == {"hello"}
    apply_edit(lexicon, merge_entries, get_entry_id(lexicon, "circle"), [wave.id])
    assert read_learned_glosses(lexicon) == {"circle"}
    new_entry_id = apply_edit(lexicon, split_entry, wave.forms[0].id, "hi")
    assert select_rows(lexicon, schema.reviews.c.entry_id) == [(new_entry_id,)] * 2


@pytest.mark.parametrize("is_merge", [True, False])
def test_undo_restores_progress_and_keeps_later_reviews(lexicon, is_merge):
    rate_gloss(lexicon, "wave")
    wave_id, circle_id = (get_entry_id(lexicon, gloss) for gloss in ("wave", "circle"))
    undo_stack = UndoStack(lexicon)
    with undo_stack.begin_undoable_transaction(UndoStep("Edit")) as connection:
        if is_merge:
            merge_entries(connection, circle_id, [wave_id])
        else:
            delete_entries(connection, [wave_id])
    rate_gloss(lexicon, "circle")
    assert undo_stack.undo() == "Edit"
    assert read_learned_glosses(lexicon) == {"wave", "circle"}
    assert undo_stack.undo() == ""
    undo_stack.close()


@pytest.mark.slow
def test_progress_is_backed_up_and_survives_erasure(lexicon):
    create_backup(lexicon.path)
    rate_gloss(lexicon, "wave")
    delete_unreferenced_media(lexicon)
    create_backup(lexicon.path)
    backup = list_backups(lexicon.path)[0]
    rate_gloss(lexicon, "circle")
    restore_backup(lexicon.path, backup)
    assert read_learned_glosses(open_lexicon(lexicon.path)) == {"wave"}


def test_package_holds_no_progress(lexicon):
    def read_package_members():
        with ZipFile(export_test_package(lexicon)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        manifest = json.loads(members.pop("manifest.json"))
        return members, {**manifest, "exported": None, "lineage": None}

    expected_members = read_package_members()
    rate_gloss(lexicon, "wave")
    assert read_package_members() == expected_members


@pytest.mark.slow
def test_progress_follows_the_senders_rename_merge_and_split(lexicon, tmp_path):
    student = open_lexicon(tmp_path / "student.db", create=True)
    result = transfer_package(lexicon, student)
    assert [(result.lesson_list_id,)] == select_rows(student, schema.lists.c.id)
    for gloss in ("wave", "open"):
        rate_gloss(student, gloss)
    wave = read_entry_by_gloss(lexicon, "wave")
    update_entry_fields(lexicon, "open", gloss="door")
    apply_edit(lexicon, merge_entries, get_entry_id(lexicon, "circle"), [wave.id])
    transfer_package(lexicon, student)
    assert read_learned_glosses(student) == {"circle", "door"}
    apply_edit(lexicon, split_entry, wave.forms[0].id, "hi")
    transfer_package(lexicon, student)
    assert set(select_rows(student, schema.reviews.c.entry_id)) == {
        (get_entry_id(student, gloss),) for gloss in ("hi", "door")
    }
