"""A package from a newer release has built-in keys that the receiver's lexicon.db lacks."""

import shutil

import pytest

from signseek_engine.import_formats.row import ImportRow
from signseek_engine.lexicon import rebuild, schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import add_entry_without_form, merge_entries
from signseek_engine.lexicon.edits.examples import add_example_to_form, delete_example
from signseek_engine.lexicon.edits.forms import add_form, set_form_description
from signseek_engine.lexicon.edits.word_lists import set_list_item_form
from signseek_engine.lexicon.importer import import_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.summaries import read_word_list_items, read_word_lists
from signseek_engine.lexicon_packages.snapshot import read_snapshot
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.lexicons import (
    add_synthetic_sign,
    mark_models_outdated,
    read_entry_by_gloss,
    select_rows,
)
from tests.support.package_helpers import (
    apply_edit,
    create_word_list,
    export_test_package,
    make_example_with_video,
    merge_package_file,
)

BLANK_KEY, SELECTED_KEY, VIDEO_KEY, DESCRIBED_KEY = (
    f"wlasl:book#{number}" for number in range(901, 905)
)
NEW_ENTRY_KEY = "wlasl:zebu"
NEW_ENTRY_FORM_KEY = "wlasl:zebu#1"
NEW_FORM_KEYS = {BLANK_KEY, SELECTED_KEY, VIDEO_KEY, DESCRIBED_KEY, NEW_ENTRY_FORM_KEY}


def read_forms(lexicon, gloss="book"):
    return {form.key: form for form in read_entry_by_gloss(lexicon, gloss).forms}


def read_records(lexicon):
    with lexicon.begin_read_transaction() as connection:
        return read_snapshot(connection, "").records


def rebuild_lexicon(lexicon):
    mark_models_outdated(lexicon)
    open_lexicon(lexicon.path)


@pytest.fixture(scope="module")
def newer_lexicon_path(tmp_path_factory):
    path = shutil.copyfile(BUILT_IN_LEXICON_PATH, tmp_path_factory.mktemp("newer") / "lexicon.db")
    lexicon = Lexicon(path)
    book_id = read_entry_by_gloss(lexicon, "book").id
    with (
        lexicon.begin_write_transaction() as connection,
        Lexicon(BUILT_IN_LEXICON_PATH).begin_read_transaction() as source,
    ):
        zebu_id = add_entry_without_form(connection, EntryText("zebu"), NEW_ENTRY_KEY)
        for key in sorted(NEW_FORM_KEYS):
            form_id = add_form(connection, zebu_id if key == NEW_ENTRY_FORM_KEY else book_id, key)
            rebuild.copy_built_in_form(connection, source, form_id, "wlasl:apple#1")
    return path


@pytest.fixture(scope="module")
def package_path(newer_lexicon_path):
    teacher = Lexicon(shutil.copyfile(newer_lexicon_path, newer_lexicon_path.with_stem("teacher")))
    forms = read_forms(teacher)
    list_id = create_word_list(teacher, "Week 1", "book", "zebu")
    apply_edit(
        teacher,
        set_list_item_form,
        read_word_list_items(teacher, list_id)[0].id,
        forms[SELECTED_KEY].id,
    )
    apply_edit(
        teacher,
        add_example_to_form,
        forms[VIDEO_KEY].id,
        make_example_with_video("circle", b"video"),
    )
    apply_edit(teacher, set_form_description, forms[DESCRIBED_KEY].id, {Aspect.MOVEMENT: "Circle"})
    return export_test_package(teacher, list_id)


@pytest.fixture
def student(empty_lexicon, package_path):
    merge_package_file(empty_lexicon, package_path)
    return empty_lexicon


@pytest.mark.slow
def test_unknown_keys_survive_rebuild_and_get_models_after_upgrade(
    student, package_path, newer_lexicon_path, monkeypatch
):
    expected_records = read_records(student)
    rebuild_lexicon(student)
    assert read_records(student) == expected_records

    monkeypatch.setattr(rebuild, "BUILT_IN_LEXICON_PATH", newer_lexicon_path)
    rebuild_lexicon(student)
    merge_package_file(student, package_path)
    assert read_records(student) == expected_records
    forms = read_forms(student) | read_forms(student, "zebu")
    assert all(forms[key].sketch for key in NEW_FORM_KEYS)
    assert len(forms[VIDEO_KEY].examples) == 1
    assert forms[DESCRIBED_KEY].description.stated_values == {Aspect.MOVEMENT: "Circle"}
    assert (
        read_word_list_items(student, read_word_lists(student)[0].id)[0].form_id
        == forms[SELECTED_KEY].id
    )


@pytest.mark.slow
def test_default_lexicon_upgrade_does_not_duplicate_received_forms(
    package_path, newer_lexicon_path, monkeypatch
):
    student = open_lexicon()
    merge_package_file(student, package_path)
    expected_records = read_records(student)
    monkeypatch.setattr(rebuild, "BUILT_IN_LEXICON_PATH", newer_lexicon_path)
    rebuild_lexicon(student)
    assert read_records(student) == expected_records
    assert all(form.sketch for form in read_forms(student, "zebu").values())


def test_unmatched_example_is_not_assigned_to_unknown_key(student):
    add_synthetic_sign(student, "book", "tap")
    forms = read_forms(student)
    assert {key for key in NEW_FORM_KEYS & forms.keys() if forms[key].examples} == {VIDEO_KEY}


def test_imported_description_is_not_assigned_to_unknown_key(student):
    stated = {Aspect.HANDS: "Two hands"}
    for _ in range(2):
        list(import_rows(student, [ImportRow(None, "zebu", stated=stated)]))
    forms = read_forms(student, "zebu")
    assert forms.pop(NEW_ENTRY_FORM_KEY).description.stated_values == {}
    assert [form.description.stated_values for form in forms.values()] == [stated]


def test_edits_do_not_delete_unknown_keys_as_blank_forms(student):
    apply_edit(student, delete_example, read_forms(student)[VIDEO_KEY].examples[0].id)
    apply_edit(
        student,
        merge_entries,
        read_entry_by_gloss(student, "book").id,
        [read_entry_by_gloss(student, "zebu").id],
    )
    assert {key for (key,) in select_rows(student, schema.forms.c.key)} >= NEW_FORM_KEYS


@pytest.mark.slow
def test_new_form_of_merged_entry_is_not_recorded_as_deleted(
    package_path, newer_lexicon_path, monkeypatch
):
    student = open_lexicon()
    apply_edit(
        student,
        merge_entries,
        read_entry_by_gloss(student, "cat").id,
        [read_entry_by_gloss(student, "book").id],
    )
    monkeypatch.setattr(rebuild, "BUILT_IN_LEXICON_PATH", newer_lexicon_path)
    rebuild_lexicon(student)
    assert merge_package_file(student, package_path).skipped_names == []
    assert len(read_forms(student, "cat")[VIDEO_KEY].examples) == 1
