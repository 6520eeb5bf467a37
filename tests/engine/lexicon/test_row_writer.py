"""Import of rows with metadata, and how they are merged with existing data."""

import shutil
from dataclasses import replace

import pytest

from signseek_engine.clips import recording
from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.import_formats.row import ImportRow
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.edits.entries import update_entry_text
from signseek_engine.lexicon.edits.forms import set_form_description
from signseek_engine.lexicon.importer import ImportStatus, import_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import read_video
from signseek_engine.lexicon.undo_stack import UndoStack, UndoStep
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.video import read_frames
from tests.support.lexicons import (
    add_track_example,
    dump_all_tables,
    read_entry_by_gloss,
    select_rows,
)
from tests.support.signs import SYNTHETIC_SIGNS, make_sign_track
from tests.support.videos import render_sign_frames, write_video

ONE_HANDED, TWO_HANDED = ({Aspect.HANDS: hands} for hands in ("One hand", "Two hands"))


def run_import(lexicon, *rows, begin_transaction=None):
    return [outcome for _, outcome in import_rows(lexicon, rows, begin_transaction)]


def make_coded_row(gloss, code, stated, path=None):
    return ImportRow(path, gloss, stated=stated, coding={"Code": code})


@pytest.fixture
def populated_lexicon(small_lexicon_path, tmp_path):
    return open_lexicon(shutil.copyfile(small_lexicon_path, tmp_path / "copy.db"))


@pytest.fixture
def forbid_tracking(monkeypatch):
    def track_video(*_, **__):
        raise AssertionError("a video was tracked")

    return lambda: monkeypatch.setattr(recording, "track_video", track_video)


def test_row_without_video_adds_or_updates_entry(empty_lexicon):
    first_row = ImportRow(None, "book", words=("novel",), notes="Opens.", list_names=("Unit 1",))
    second_row = ImportRow(
        None, "BOOK", words=("Novel", "tome"), topics=("School",), list_names=("unit 1", "2")
    )
    outcomes = run_import(empty_lexicon, first_row, second_row, first_row)
    assert outcomes == [
        ImportStatus.ENTRY_ADDED,
        ImportStatus.ENTRY_UPDATED,
        ImportStatus.UNCHANGED,
    ]
    assert read_entry_by_gloss(empty_lexicon, "book").text == EntryText(
        "book", ("novel", "tome"), ("School",), "Opens."
    )
    assert select_rows(empty_lexicon, schema.lists.c.name) == [("Unit 1",), ("2",)]
    assert select_rows(empty_lexicon, *schema.list_items.c["list_id", "word"]) == [
        (1, "book"),
        (2, "book"),
    ]


def test_import_does_not_overwrite_user_text_or_stated_values(
    populated_lexicon, examples_directory
):
    entry = read_entry_by_gloss(populated_lexicon, "wave")
    with populated_lexicon.begin_write_transaction() as connection:
        update_entry_text(connection, entry.id, EntryText("Wave", ("hi",), (), "Mine."))
        set_form_description(connection, entry.forms[0].id, TWO_HANDED)
    row = ImportRow(
        examples_directory / "wave.mp4", "WAVE", Credit("Ann"), ("hello",), notes="Theirs."
    )
    row = replace(row, stated={**ONE_HANDED, Aspect.MOVEMENT: "Circle"})
    assert run_import(populated_lexicon, row) == [ImportStatus.ENTRY_UPDATED]
    assert run_import(populated_lexicon, replace(row, credit=Credit("Bo"))) == [
        ImportStatus.UNCHANGED
    ]
    entry = read_entry_by_gloss(populated_lexicon, "wave")
    assert entry.text == EntryText("Wave", ("hi", "hello"), (), "Mine.\n\nTheirs.")
    (form,) = entry.forms
    assert form.description.stated_values == {**TWO_HANDED, Aspect.MOVEMENT: "Circle"}
    assert [example.credit.signer for example in form.examples] == ["Ann"]


@pytest.mark.slow
def test_repeated_import_preserves_user_edits_and_skips_tracking(
    empty_lexicon, examples_directory, forbid_tracking
):
    rows = [
        ImportRow(examples_directory / "wave.mp4", "helo", words=("x",)),
        ImportRow(None, "bok", words=("y",)),
    ]
    run_import(empty_lexicon, *rows)
    for old_gloss, new_gloss in [("helo", "hello"), ("bok", "book")]:
        entry = read_entry_by_gloss(empty_lexicon, old_gloss)
        with empty_lexicon.begin_write_transaction() as connection:
            update_entry_text(connection, entry.id, EntryText(new_gloss))
    original_tables = dump_all_tables(empty_lexicon)
    forbid_tracking()
    assert run_import(empty_lexicon, *rows) == [ImportStatus.UNCHANGED] * 2
    assert dump_all_tables(empty_lexicon) == original_tables


def test_import_into_built_in_entry_preserves_model_labelled_flag():
    lexicon = open_lexicon()
    run_import(lexicon, ImportRow(None, "book", topics=("Week 3",)))
    entry = read_entry_by_gloss(lexicon, "book")
    assert (entry.text.topics[-1], entry.model_labelled) == ("Week 3", True)


def test_csv_export_is_reimported_without_marking_estimates_as_stated(empty_lexicon, tmp_path):
    (tmp_path / "a.csv").write_text(
        "gloss,words,topics,notes,hands,location,handshape,movement,unconfirmed,videos,credits\n"
        '\'-ing,"a, b",c,d,One hand,In the air,Fist,Arc,'
        '"model-labelled: words, topics; estimated: location, handshape",1,Signed by Ann\n'
        "'-ing,,,,Two hands,,,,,0,\n"
    )
    run_import(empty_lexicon, *read_import_source(tmp_path / "a.csv").rows)
    entry = read_entry_by_gloss(empty_lexicon, "-ing")
    assert (entry.text, entry.model_labelled) == (EntryText("-ing", ("a", "b"), ("c",), "d"), True)
    stated = [form.description.stated_values for form in entry.forms]
    assert stated == [{**ONE_HANDED, Aspect.MOVEMENT: "Arc"}, TWO_HANDED]


def test_row_rejected_during_write_is_rolled_back(empty_lexicon):
    long_rows = [
        ImportRow(None, "book", notes=letter * 60_000, stated=TWO_HANDED) for letter in "ab"
    ]
    outcomes = run_import(
        empty_lexicon,
        long_rows[0],
        replace(long_rows[1], stated=ONE_HANDED),
        ImportRow(None, "cat"),
    )
    assert "at most 100,000" in str(outcomes[1])
    assert (len(read_entry_by_gloss(empty_lexicon, "book").forms), outcomes[2]) == (
        1,
        ImportStatus.ENTRY_ADDED,
    )


@pytest.mark.slow
@pytest.mark.parametrize("step", [1, -1])
def test_descriptions_are_assigned_to_matching_forms_in_any_order(empty_lexicon, step):
    two_handed_form_id = add_track_example(empty_lexicon, "what", make_sign_track("open"))
    run_import(
        empty_lexicon,
        *[make_coded_row("what", "A", ONE_HANDED), make_coded_row("what", "B", TWO_HANDED)][::step],
    )
    forms_by_code = {
        form.coding["Code"]: form for form in read_entry_by_gloss(empty_lexicon, "what").forms
    }
    assert (forms_by_code["B"].id, forms_by_code["A"].examples) == (two_handed_form_id, [])


@pytest.mark.slow
def test_description_is_assigned_to_closest_form_despite_poor_match(empty_lexicon):
    form_ids = [
        add_track_example(empty_lexicon, "hello", make_sign_track(sign))
        for sign in ("circle", "open")
    ]
    run_import(empty_lexicon, ImportRow(None, "hello", stated=TWO_HANDED))
    add_track_example(empty_lexicon, "bye", make_sign_track("wave"))
    run_import(empty_lexicon, make_coded_row("bye", "A", TWO_HANDED))
    stated = {
        form.id: form.description.stated_values
        for form in read_entry_by_gloss(empty_lexicon, "hello").forms
    }
    assert list(stated.items()) == [(form_ids[0], {}), (form_ids[1], TWO_HANDED)]
    assert [
        form.description.stated_values for form in read_entry_by_gloss(empty_lexicon, "bye").forms
    ] == [TWO_HANDED]


@pytest.mark.slow
@pytest.mark.parametrize(("step", "gloss"), [(1, "only one"), (-1, "ONLYONE")])
def test_video_and_description_rows_are_joined_by_code(
    empty_lexicon, examples_directory, step, gloss
):
    rows = [
        make_coded_row("only one", "H_1", ONE_HANDED),
        make_coded_row("ONLYONE", "H_1", {}, examples_directory / "wave.mp4"),
    ]
    run_import(empty_lexicon, *rows[::step])
    assert select_rows(empty_lexicon, schema.entries.c.gloss) == [(gloss,)]
    (form,) = read_entry_by_gloss(empty_lexicon, gloss).forms
    assert (len(form.examples), form.description.stated_values) == (1, ONE_HANDED)
    assert run_import(empty_lexicon, *rows) == [ImportStatus.UNCHANGED] * 2


def test_side_view_is_added_to_form_without_tracking(
    populated_lexicon, examples_directory, forbid_tracking
):
    forbid_tracking()
    run_import(
        populated_lexicon,
        ImportRow(
            examples_directory / "open.mp4", "wave", view=CameraAngle.SIDE, handedness="left"
        ),
    )
    (form,) = read_entry_by_gloss(populated_lexicon, "wave").forms
    assert [(example.view, example.handedness) for example in form.examples] == [
        ("front", ""),
        ("side", "left"),
    ]


@pytest.mark.slow
def test_asllvd_import_extracts_each_sign_from_scene_video(
    populated_lexicon, tmp_path, forbid_tracking
):
    frames = []
    lines = []
    for gloss in SYNTHETIC_SIGNS:
        start = len(frames)
        weak_handshape = "B" * SYNTHETIC_SIGNS[gloss].two_handed
        frames += render_sign_frames(gloss)
        lines.append(
            f"Liz,{gloss},1,{weak_handshape},1,{weak_handshape},ASL_1,2,{start},{len(frames) - 1}"
        )
    write_video(tmp_path / "ASL_1" / "scene2-camera1.mp4", frames)
    header = "Consultant,Main New Gloss,D Start HS,N-D Start HS,D End HS,N-D End HS,Session,Scene"
    (tmp_path / "tokens.csv").write_text("\n".join([f"{header},Start,End", *lines]))
    rows = read_import_source(tmp_path / "tokens.csv").rows
    assert run_import(populated_lexicon, *rows) == [ImportStatus.EXAMPLE_ADDED] * 3
    for gloss, sign in SYNTHETIC_SIGNS.items():
        # The extracted clip matches the existing form of that sign.
        (form,) = read_entry_by_gloss(populated_lexicon, gloss).forms
        example = form.examples[1]
        assert (
            len(list(read_frames(read_video(populated_lexicon, example.video_hash))))
            == len(frames) // 3
        )
        assert example.credit.signer == "Liz"
        assert form.description.stated_values == (TWO_HANDED if sign.two_handed else ONE_HANDED)
    forbid_tracking()
    assert run_import(populated_lexicon, *rows) == [ImportStatus.UNCHANGED] * 3


@pytest.mark.slow
def test_multi_transaction_import_is_undone_and_redone_as_one_step(
    populated_lexicon, examples_directory
):
    undo_stack = UndoStack(populated_lexicon)
    step = UndoStep("Import")
    original_tables = dump_all_tables(populated_lexicon)
    rows = [
        ImportRow(None, f"word {index}", list_names=("Unit",), stated=ONE_HANDED)
        for index in range(110)
    ]
    rows += [ImportRow(examples_directory / "open.mp4", "wave", words=("hi",))]
    run_import(
        populated_lexicon,
        *rows,
        begin_transaction=lambda: undo_stack.begin_undoable_transaction(step),
    )
    imported_tables = dump_all_tables(populated_lexicon)
    assert (undo_stack.undo(), undo_stack.undo_redo_names) == ("Import", ("", "Import"))
    assert dump_all_tables(populated_lexicon) == original_tables != imported_tables
    undo_stack.redo()
    assert dump_all_tables(populated_lexicon) == imported_tables
