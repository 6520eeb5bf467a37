"""Packages from a lexicon that has been copied, moved or restored from a backup."""

import shutil

import pytest

from signseek_engine.lexicon.backups.restore import restore_backup
from signseek_engine.lexicon.backups.store import create_backup, list_backups
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits import entries, examples, word_lists
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon.queries.summaries import read_word_list_items, read_word_lists
from tests.support.lexicons import dump_all_tables, read_entry_by_gloss
from tests.support.package_helpers import (
    add_entry_with_signs,
    apply_edit,
    create_word_list,
    export_test_package,
    make_example_with_video,
    merge_package_file,
    read_entry_examples,
    read_sorted_glosses,
    rewrite_package,
    transfer_package,
    update_entry_fields,
)


@pytest.fixture
def student(tmp_path):
    return create_lexicon(tmp_path / "student.db", "ISL")


@pytest.fixture
def original(tmp_path, student):
    lexicon = create_lexicon(tmp_path / "original.db", "ISL")
    add_entry_with_signs(lexicon, "cat", "wave", words=("kitten",))
    add_entry_with_signs(lexicon, "dog", "circle", "open")
    create_word_list(lexicon, "Pets", "cat")
    transfer_package(lexicon, student)
    return lexicon


@pytest.fixture(params=["same_computer", "other_computer"])
def copy(request, original, home_directory):
    if request.param == "other_computer":  # which has no record of the original's path
        shutil.rmtree(home_directory / "data", ignore_errors=True)
    return copy_lexicon(original)


@pytest.fixture(params=["current", "released"])
def send_package(request, student):
    """Merge a package into `student`, with or without the keys that version 0.1.0 lacks."""

    def export_and_merge(lexicon):
        path = export_test_package(lexicon)
        return merge_package_file(
            student, strip_lineage(path) if request.param == "released" else path
        )

    return export_and_merge


def copy_lexicon(lexicon):
    return Lexicon(shutil.copyfile(lexicon.path, lexicon.path.with_name("copy.db")))


def strip_lineage(path):
    return rewrite_package(path, lambda manifest, _: manifest.pop("lineage", None))


def delete_entry(lexicon, gloss):
    apply_edit(lexicon, entries.delete_entries, [read_entry_by_gloss(lexicon, gloss).id])


def get_list_words(lexicon):
    return sorted(
        item.word for item in read_word_list_items(lexicon, read_word_lists(lexicon)[0].id)
    )


@pytest.mark.slow
def test_additions_to_both_copies_survive_alternating_packages(
    original, copy, student, send_package
):
    for lexicon, gloss in [(original, "cow"), (copy, "pig")]:
        add_entry_with_signs(lexicon, gloss, "wave")
        apply_edit(lexicon, word_lists.add_words_to_list, 1, [gloss])  # the same row id in both
    for lexicon in (original, copy, original, copy):
        assert not send_package(lexicon).removed_counts
    assert read_sorted_glosses(student) == ["cat", "cow", "dog", "pig"]
    assert get_list_words(student) == ["cat", "cow", "pig"]


@pytest.mark.slow
def test_colliding_list_items_are_renamed_and_deleted_independently(original, copy, student):
    for lexicon, gloss in [(original, "cow"), (copy, "pig")]:
        add_entry_with_signs(lexicon, gloss, "wave")
        apply_edit(lexicon, word_lists.add_words_to_list, 1, [gloss])
        transfer_package(lexicon, student)
    update_entry_fields(copy, "pig", gloss="hog")
    transfer_package(copy, student)
    assert get_list_words(student) == ["cat", "cow", "hog"]
    apply_edit(copy, word_lists.remove_list_items, [2])
    transfer_package(copy, student)
    assert get_list_words(student) == ["cat", "cow"]


@pytest.mark.slow
@pytest.mark.parametrize("sign", ["wave", "circle"], ids=["existing_form", "new_form"])
@pytest.mark.parametrize("row_offset", [0, 1])
def test_video_and_word_added_to_both_copies_are_not_duplicated(
    original, copy, student, sign, row_offset
):
    if row_offset:
        add_entry_with_signs(copy, "pig", "open")
        create_word_list(copy, "Farm", "pig")
    for lexicon in (original, copy):
        apply_edit(
            lexicon, examples.add_example_to_entry, 1, make_example_with_video(sign, b"shared")
        )
        apply_edit(lexicon, word_lists.add_words_to_list, 1, ["dog"])
    for lexicon in (original, copy, copy, original):
        assert not transfer_package(lexicon, student).skipped_names
        assert len(read_entry_examples(student, "cat")) == 2
        assert len(read_entry_by_gloss(student, "cat").forms) == len(
            read_entry_by_gloss(original, "cat").forms
        )
        assert get_list_words(student) == ["cat", "dog"]


@pytest.mark.slow
def test_same_video_with_same_row_id_stays_in_both_entries(original, copy, student, send_package):
    for lexicon, gloss in [(original, "cow"), (copy, "pig")]:
        apply_edit(
            lexicon,
            examples.add_example_to_entry,
            add_entry_with_signs(lexicon, gloss),
            make_example_with_video("wave", b"shared"),
        )
        send_package(lexicon)
    assert len(read_entry_examples(student, "cow")) == len(read_entry_examples(student, "pig")) == 1


@pytest.mark.slow
def test_stale_copy_reverts_no_change_and_delivers_its_own(original, copy, student):
    update_entry_fields(original, "cat", gloss="CAT", words=())
    apply_edit(
        original, entries.split_entry, read_entry_by_gloss(original, "dog").forms[1].id, "puppy"
    )
    update_entry_fields(copy, "cat", notes="From the copy.")
    for lexicon in (original, copy, original, copy):
        assert not transfer_package(lexicon, student).conflict_names
    text = read_entry_by_gloss(student, "cat").text
    assert (text.gloss, text.words, text.notes) == ("CAT", (), "From the copy.")
    assert (
        len(read_entry_examples(student, "puppy")) == len(read_entry_examples(student, "dog")) == 1
    )


@pytest.mark.slow
def test_list_package_from_copy_keeps_form_that_original_moved(original, copy, student):
    apply_edit(original, entries.merge_entries, 1, [2])
    transfer_package(original, student)
    transfer_package(copy, student, 1)
    assert len(read_entry_examples(student, "cat")) == 3


@pytest.mark.slow
def test_pruned_copy_deletes_only_records_it_added(original, student):
    copy = copy_lexicon(original)
    add_entry_with_signs(copy, "pig", "wave")
    transfer_package(copy, student)
    delete_entry(copy, "dog")
    delete_entry(copy, "pig")
    transfer_package(copy, student)
    assert read_sorted_glosses(student) == ["cat", "dog"]


@pytest.mark.slow
def test_copy_of_lexicon_with_only_released_exports_deletes_nothing(original, tmp_path):
    student = create_lexicon(tmp_path / "second.db", "ISL")
    copy = copy_lexicon(original)
    add_entry_with_signs(original, "cow", "wave")
    merge_package_file(student, strip_lineage(export_test_package(original)))
    update_entry_fields(copy, "cat", notes="Changed since.")
    transfer_package(copy, student)
    assert read_sorted_glosses(student) == ["cat", "cow", "dog"]
    assert read_entry_by_gloss(student, "cat").text.notes == "Changed since."


@pytest.mark.slow
@pytest.mark.parametrize("path_is_reused", [False, True])
def test_moved_lexicon_delivers_changes_and_deletions(original, student, path_is_reused):
    moved = copy_lexicon(original)  # as a move to another volume does
    original.path.unlink()
    if path_is_reused:
        create_lexicon(original.path, "ISL")
    update_entry_fields(moved, "cat", gloss="lion")
    delete_entry(moved, "dog")
    transfer_package(moved, student)
    assert read_sorted_glosses(student) == ["lion"]


@pytest.mark.slow
def test_restored_lexicon_delivers_edits_without_deleting_post_backup_entries(original, student):
    add_entry_with_signs(original, "cow", "wave")
    create_backup(original.path)  # before the export that first holds "cow"
    backup = list_backups(original.path)[0]
    transfer_package(original, student)
    add_entry_with_signs(original, "pig", "wave")
    update_entry_fields(original, "cat", gloss="tiger")
    transfer_package(original, student)

    restore_backup(original.path, backup)
    update_entry_fields(original, "cat", gloss="lion")
    delete_entry(original, "dog")
    delete_entry(original, "cow")
    assert not transfer_package(original, student).conflict_names
    assert read_sorted_glosses(student) == ["lion", "pig"]


@pytest.mark.slow
def test_repeated_package_from_copy_changes_nothing(original, copy, student):
    for lexicon, word in [(original, "cow"), (copy, "pig")]:
        update_entry_fields(lexicon, "cat", notes=word)
        apply_edit(lexicon, word_lists.add_words_to_list, 1, [word])
    packages = [
        export_test_package(original, name="original"),
        export_test_package(copy, name="copy"),
    ]
    for package in packages:
        merge_package_file(student, package)
    expected = dump_all_tables(student)
    for package in packages:
        merge_package_file(student, package)
    assert dump_all_tables(student) == expected
