"""Meanings and senses in packages of both formats."""

import pytest

from signseek_engine.lexicon.edits.entries import delete_entries
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import delete_unreferenced_media
from signseek_engine.metadata.meaning import LabelledText
from tests.support.erasure import find_residue
from tests.support.lexicons import read_entry_by_gloss
from tests.support.meanings import read_definition, read_senses, write_meaning
from tests.support.package_helpers import (
    add_entry_with_signs,
    apply_edit,
    export_test_package,
    merge_package_file,
    rewrite_package,
    transfer_package,
    update_entry_fields,
)


@pytest.fixture
def teacher(empty_lexicon):
    add_entry_with_signs(empty_lexicon, "bat")
    write_meaning(empty_lexicon, "bat", definition="zqxdefinition", sense="zqxsense")
    write_meaning(empty_lexicon, "bat", example_sentence="Bats fly.", model_labelled=True)
    return empty_lexicon


@pytest.fixture
def student(teacher, tmp_path):
    lexicon = open_lexicon(tmp_path / "student.db", create=True)
    transfer_package(teacher, lexicon)
    return lexicon


def convert_to_format_1(manifest, _members):
    manifest["format"] = 1
    for record in manifest["records"].values():
        record.pop("meaning", None)
        record.pop("sense", None)


def test_each_field_is_merged_with_its_own_provenance(teacher, student):
    assert (
        read_entry_by_gloss(student, "bat").meaning == read_entry_by_gloss(teacher, "bat").meaning
    )
    write_meaning(student, "bat", part_of_speech="noun")
    write_meaning(teacher, "bat", example_sentence="A bat hangs.", sense="animal")
    assert transfer_package(teacher, student).conflict_names == []
    meaning = read_entry_by_gloss(student, "bat").meaning
    assert meaning.part_of_speech == LabelledText("noun")
    assert meaning.example_sentence == LabelledText("A bat hangs.")
    assert read_senses(student, "bat") == ["animal"]


@pytest.mark.slow
@pytest.mark.parametrize("teacher_edits", [False, True])
def test_local_text_is_kept_and_conflicts_only_with_a_change(teacher, student, teacher_edits):
    write_meaning(student, "bat", definition="Mine.", sense="")
    delete_unreferenced_media(student)
    if teacher_edits:
        write_meaning(teacher, "bat", definition="Theirs.")
    assert transfer_package(teacher, student).conflict_names == ["bat"] * teacher_edits
    assert read_definition(student, "bat") == LabelledText("Mine.")
    assert read_senses(student, "bat") == [""]


@pytest.mark.parametrize("is_known_sender", [False, True])
def test_format_1_package_leaves_meanings_unchanged(teacher, student, is_known_sender):
    sender, receiver = (teacher, student) if is_known_sender else (student, teacher)
    expected = read_entry_by_gloss(receiver, "bat").meaning
    update_entry_fields(sender, "bat", notes="New.")
    path = rewrite_package(export_test_package(sender), convert_to_format_1)
    assert merge_package_file(receiver, path).conflict_names == []
    entry = read_entry_by_gloss(receiver, "bat")
    assert (entry.meaning, entry.text.notes, entry.forms[0].sense.text) == (
        expected,
        "New.",
        "zqxsense",
    )


@pytest.mark.slow
@pytest.mark.parametrize("edit", ["overwrite", "delete"])
def test_removed_meaning_is_erased_from_file(student, edit):
    markers = [b"zqxdefinition", b"zqxsense"]
    assert find_residue(student.path, markers) == markers
    if edit == "delete":
        apply_edit(student, delete_entries, [read_entry_by_gloss(student, "bat").id])
    else:
        write_meaning(student, "bat", definition="Mine.", sense="animal")
    delete_unreferenced_media(student)
    assert find_residue(student.path, markers) == []
