import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from signseek_engine.clips.clip import TrackedClip
from signseek_engine.clips.recording import create_recording_from_file
from signseek_engine.errors import LexiconError
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.edits import entries, examples, forms, word_lists
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import delete_unreferenced_media
from signseek_engine.lexicon.queries.entries import find_entry
from signseek_engine.lexicon.queries.summaries import read_word_list_items
from signseek_engine.lexicon.queries.text_search import EntryFilter, search_entries
from signseek_engine.lexicon.undo_stack import UndoStack, UndoStep
from signseek_engine.lexicon.user_data import read_starred_entries, set_starred
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.search.searcher import Searcher
from signseek_engine.search.service import SearchService
from tests.support.lexicons import (
    add_track_example,
    dump_all_tables,
    make_example_from_track,
    read_entry_by_gloss,
    select_rows,
)
from tests.support.signs import make_sign_track


@pytest.fixture
def lexicon(small_lexicon_path, tmp_path):
    """Entries 1 to 3 are circle, open and wave, each with one video and an item in list 1."""
    lexicon_copy = open_lexicon(shutil.copyfile(small_lexicon_path, tmp_path / "copy.db"))
    with lexicon_copy.begin_write_transaction() as connection:
        word_lists.add_words_to_list(
            connection, word_lists.add_word_list(connection, "Unit"), ["circle", "open", "wave"]
        )
    return lexicon_copy


def apply_edit(lexicon, edit_function, *arguments):
    with lexicon.begin_write_transaction() as connection:
        return edit_function(connection, *arguments)


def get_top_gloss(lexicon, gloss):
    return (
        Searcher.from_lexicon(lexicon)
        .rank_entries(TrackedClip(make_sign_track(gloss, 1.2)).to_query())
        .get_top_matches(1)[0]
        .gloss
    )


def test_rename_preserves_examples_lists_and_star_and_updates_search(lexicon):
    set_starred(lexicon, 3, starred=True)
    original_examples = read_entry_by_gloss(lexicon, "wave").forms[0].examples
    apply_edit(lexicon, entries.update_entry_text, 3, EntryText("HELLO"))
    assert read_entry_by_gloss(lexicon, "hello").forms[0].examples == original_examples
    assert [item.word for item in read_word_list_items(lexicon, 1)] == ["circle", "open", "HELLO"]
    assert read_starred_entries(lexicon) == {3: "HELLO"}
    assert (search_entries(lexicon, EntryFilter("wave")), get_top_gloss(lexicon, "wave")) == (
        [],
        "HELLO",
    )


def test_example_is_added_to_matching_entry_among_duplicate_glosses(lexicon):
    apply_edit(lexicon, entries.update_entry_text, 3, EntryText("open"))
    assert (
        add_track_example(lexicon, "open", make_sign_track("wave", 1.2))
        == find_entry(lexicon, 3).forms[0].id
    )


@pytest.mark.slow
def test_merge_combines_entry_data_and_split_separates_forms(lexicon):
    apply_edit(
        lexicon,
        entries.update_entry_text,
        3,
        EntryText("wave", ("hi",), ("Greetings",), "Relaxed wrist."),
    )
    set_starred(lexicon, 3, starred=True)
    apply_edit(lexicon, entries.merge_entries, 1, [1, 3])
    merged = read_entry_by_gloss(lexicon, "circle")
    assert merged.text == EntryText("circle", ("wave", "hi"), ("Greetings",), "Relaxed wrist.")
    assert (merged.starred, len(merged.forms), get_top_gloss(lexicon, "wave")) == (
        True,
        2,
        "circle",
    )
    assert [item.gloss for item in read_word_list_items(lexicon, 1)] == ["circle", "open"]

    apply_edit(lexicon, entries.split_entry, merged.forms[1].id, "hello")
    assert [get_top_gloss(lexicon, gloss) for gloss in ("circle", "wave")] == ["circle", "hello"]


@pytest.mark.slow
def test_merge_preserves_selected_list_form_and_model_labelled_flag():
    lexicon = open_lexicon()
    mother = read_entry_by_gloss(lexicon, "mother")
    mom = read_entry_by_gloss(lexicon, "mom")
    list_id = apply_edit(lexicon, word_lists.add_word_list, "Unit")
    apply_edit(lexicon, word_lists.add_words_to_list, list_id, ["mother", "mom"])
    item_id = read_word_list_items(lexicon, list_id)[1].id
    apply_edit(lexicon, word_lists.set_list_item_form, item_id, mom.forms[0].id)
    apply_edit(lexicon, entries.merge_entries, mother.id, [mom.id])
    assert read_entry_by_gloss(lexicon, "mother").model_labelled
    assert read_word_list_items(lexicon, list_id)[1].form_id == mom.forms[0].id


@pytest.mark.slow
def test_deleting_entry_unlinks_list_item_until_gloss_is_added_again(lexicon):
    apply_edit(lexicon, entries.delete_entries, [3])
    assert read_word_list_items(lexicon, 1)[2].entry_id is None
    delete_unreferenced_media(lexicon)
    assert [len(select_rows(lexicon, table.c.hash)) for table in schema.MEDIA_TABLES] == [2, 2]
    add_track_example(lexicon, "Wave", make_sign_track("wave"))
    assert read_word_list_items(lexicon, 1)[2].has_video


@pytest.mark.slow
def test_moved_or_deleted_example_is_removed_from_model(lexicon):
    form = read_entry_by_gloss(lexicon, "wave").forms[0]
    apply_edit(
        lexicon,
        examples.add_example_to_form,
        form.id,
        make_example_from_track(make_sign_track("open")),
    )
    misplaced_example = read_entry_by_gloss(lexicon, "wave").forms[0].examples[1]
    apply_edit(lexicon, examples.move_example, misplaced_example.id, None)
    assert [
        entry_form.model_clip_count for entry_form in read_entry_by_gloss(lexicon, "wave").forms
    ] == [1, 1]
    apply_edit(lexicon, examples.delete_example, misplaced_example.id)
    assert read_entry_by_gloss(lexicon, "wave").forms == [form]


def test_side_view_is_stored_without_changing_models(lexicon, small_lexicon_path, request):
    video = request.getfixturevalue("examples_directory") / "open.mp4"
    original_models = select_rows(lexicon, schema.models)
    apply_edit(
        lexicon,
        examples.add_example_to_entry,
        3,
        examples.NewExample(create_recording_from_file(video, CameraAngle.SIDE)),
    )
    assert [example.view for example in read_entry_by_gloss(lexicon, "wave").forms[0].examples] == [
        "front",
        "side",
    ]
    assert select_rows(lexicon, schema.models) == original_models


@pytest.mark.slow
def test_stated_description_overrides_estimate_and_survives_new_example(lexicon):
    form = read_entry_by_gloss(lexicon, "wave").forms[0]
    assert (len(form.description.values), form.description.stated_aspects) == (4, frozenset())
    apply_edit(lexicon, forms.set_form_description, form.id, {Aspect.HANDS: "Two hands"})
    add_track_example(lexicon, "wave", make_sign_track("wave", 1.2))
    assert read_entry_by_gloss(lexicon, "wave").forms[0].description.stated_values == {
        "Hands": "Two hands"
    }
    apply_edit(lexicon, forms.set_form_description, form.id, {})
    assert (
        read_entry_by_gloss(lexicon, "wave").forms[0].description.most_likely_values[Aspect.HANDS]
        == "One hand"
    )


@pytest.mark.slow
def test_find_likely_duplicate_detects_only_existing_sign(lexicon, empty_lexicon):
    sign = TrackedClip(make_sign_track("wave", 1.2)).extract_sign()
    assert SearchService(lexicon).find_likely_duplicate(sign).gloss == "wave"
    assert SearchService(empty_lexicon).find_likely_duplicate(sign) is None
    apply_edit(lexicon, entries.delete_entries, [3])
    assert SearchService(lexicon).find_likely_duplicate(sign) is None


def select_row_id(connection, table, index):
    ids = connection.scalars(
        table.select().with_only_columns(table.c.id).order_by(table.c.id)
    ).all()
    return ids[index % len(ids)] if ids else 0


EDIT_FUNCTIONS = [
    lambda connection, index: entries.add_entry(connection, EntryText(f"new {index}")),
    lambda connection, index: entries.update_entry_text(
        connection,
        select_row_id(connection, schema.entries, index),
        EntryText(f"gloss {index}", notes="x"),
    ),
    lambda connection, index: entries.merge_entries(
        connection,
        select_row_id(connection, schema.entries, index),
        [select_row_id(connection, schema.entries, 0)],
    ),
    lambda connection, index: entries.split_entry(
        connection, select_row_id(connection, schema.forms, index), "split"
    ),
    lambda connection, index: entries.delete_entries(
        connection, [select_row_id(connection, schema.entries, index)]
    ),
    lambda connection, index: forms.delete_form(
        connection, select_row_id(connection, schema.forms, index)
    ),
    lambda connection, index: forms.set_form_description(
        connection, select_row_id(connection, schema.forms, index), {Aspect.MOVEMENT: "Arc"}
    ),
    lambda connection, index: examples.move_example(
        connection,
        select_row_id(connection, schema.examples, index),
        select_row_id(connection, schema.forms, 0),
    ),
    lambda connection, index: examples.delete_example(
        connection, select_row_id(connection, schema.examples, index)
    ),
    lambda connection, index: word_lists.set_list_item_form(
        connection,
        select_row_id(connection, schema.list_items, index),
        select_row_id(connection, schema.forms, index),
    ),
    lambda connection, index: word_lists.delete_word_list(connection, 1),
]


@pytest.mark.slow
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from(EDIT_FUNCTIONS), st.integers(0, 3)), min_size=1, max_size=6)
)
def test_undo_and_redo_restore_all_rows_for_arbitrary_edits(lexicon, steps):
    undo_stack = UndoStack(lexicon)
    states = [dump_all_tables(lexicon)]
    for edit_function, index in steps:
        try:
            with undo_stack.begin_undoable_transaction(UndoStep("edit")) as connection:
                edit_function(connection, index)
        except LexiconError:  # the target row no longer exists
            pass
        if (current_state := dump_all_tables(lexicon)) != states[-1]:
            states.append(current_state)
    assert find_integrity_errors(lexicon) == []
    for operation, expected_states in [
        (undo_stack.undo, states[-2::-1]),
        (undo_stack.redo, states[1:]),
    ] * 2:
        for state in expected_states:
            assert operation() == "edit"
            assert dump_all_tables(lexicon) == state
        assert operation() == ""
    while undo_stack.undo():
        pass
    assert len(search_entries(lexicon, EntryFilter("wave"))) == 1


@pytest.mark.slow
def test_multiple_transactions_are_undone_as_one_step(lexicon):
    undo_stack = UndoStack(lexicon)
    step = UndoStep("Import")
    original_entries = select_rows(lexicon, schema.entries)
    for gloss in ("a", "b"):
        with undo_stack.begin_undoable_transaction(step) as connection:
            examples.add_example_to_gloss(
                connection, gloss, make_example_from_track(make_sign_track("wave"))
            )
    assert (undo_stack.undo(), select_rows(lexicon, schema.entries)) == ("Import", original_entries)


@pytest.mark.slow
@pytest.mark.parametrize(
    "apply_external_edit",
    [
        lambda lexicon: apply_edit(lexicon, entries.update_entry_text, 4, EntryText("theirs")),
        lambda lexicon: add_track_example(lexicon, "mine", make_sign_track("wave")),
    ],
)
def test_undo_is_rejected_after_conflicting_external_edit(lexicon, apply_external_edit):
    undo_stack = UndoStack(lexicon)
    with undo_stack.begin_undoable_transaction(UndoStep("Add")) as connection:
        entries.add_entry(connection, EntryText("mine"))
    apply_external_edit(lexicon)
    expected_tables = dump_all_tables(lexicon)
    with pytest.raises(LexiconError, match="cannot be reverted"):
        undo_stack.undo()
    assert dump_all_tables(lexicon) == expected_tables


def test_split_preserves_model_labelled_flag():
    lexicon = open_lexicon()
    apply_edit(
        lexicon, entries.split_entry, read_entry_by_gloss(lexicon, "book").forms[0].id, "novel"
    )
    assert read_entry_by_gloss(lexicon, "novel").model_labelled
