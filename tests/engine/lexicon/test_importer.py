import shutil

import numpy as np
import pytest

from signseek_engine.errors import OperationCancelledError, SignSeekError
from signseek_engine.import_formats.dispatch import read_clip_rows, read_import_source
from signseek_engine.import_formats.row import ClipRow, ImportRow
from signseek_engine.lexicon import importer, schema
from signseek_engine.lexicon.form_models import MAX_REALIGNED_EXAMPLES
from signseek_engine.lexicon.importer import ImportStatus, import_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import read_video
from signseek_engine.video.stripping import strip_metadata
from tests.support.cancellation import make_token_cancelled_at
from tests.support.lexicons import (
    TEST_CREDIT,
    add_synthetic_sign,
    add_track_example,
    read_database_bytes,
    read_entry_by_gloss,
    select_rows,
)
from tests.support.signs import make_sign_track, make_track_from_points


def run_import(lexicon, rows):
    return [outcome for _, outcome in import_rows(lexicon, rows)]


@pytest.mark.slow
def test_imported_video_is_stored_losslessly_with_credit(empty_lexicon, examples_directory):
    run_import(empty_lexicon, [ClipRow(examples_directory / "wave.mp4", "Hello", TEST_CREDIT)])
    (form,) = read_entry_by_gloss(empty_lexicon, "Hello").forms
    (example,) = form.examples
    assert (example.file_name, example.credit, form.model_clip_count) == (
        "wave.mp4",
        TEST_CREDIT,
        1,
    )
    expected = strip_metadata((examples_directory / "wave.mp4").read_bytes())
    assert read_video(empty_lexicon, example.video_hash) == expected


def test_timed_out_transaction_commits_before_next_row(empty_lexicon, monkeypatch):
    monkeypatch.setattr(importer, "_group_into_batches", lambda results: [list(results)])
    monkeypatch.setattr(importer, "_MAX_BATCH_SECONDS", 0)
    outcomes = import_rows(empty_lexicon, [ImportRow(None, gloss) for gloss in "abc"])
    assert [len(select_rows(empty_lexicon, schema.entries)) for _ in outcomes] == [1, 2, 3]


def test_cancellation_stops_reading_of_sheet(tmp_path):
    (tmp_path / "signs.csv").write_text("gloss\ncat\ndog\nfish\n")
    token = make_token_cancelled_at(lambda *counts: counts == (1, 3))
    with pytest.raises(OperationCancelledError):
        read_import_source(tmp_path / "signs.csv", None, token)


def test_repeated_import_leaves_database_unchanged(
    small_lexicon_path, examples_directory, tmp_path
):
    lexicon = open_lexicon(shutil.copyfile(small_lexicon_path, tmp_path / "copy.db"))
    assert run_import(lexicon, read_clip_rows(examples_directory)) == [ImportStatus.UNCHANGED] * 3
    assert read_database_bytes(lexicon.path) == read_database_bytes(small_lexicon_path)


@pytest.mark.slow
def test_video_shared_by_several_glosses_is_stored_once(empty_lexicon, examples_directory):
    rows = [
        ClipRow(examples_directory / "wave.mp4", gloss) for gloss in ("hello", "HELLO", "goodbye")
    ]
    assert run_import(empty_lexicon, rows) == [
        ImportStatus.EXAMPLE_ADDED,
        ImportStatus.UNCHANGED,
        ImportStatus.EXAMPLE_ADDED,
    ]
    assert [
        len(select_rows(empty_lexicon, table)) for table in (schema.entries, schema.videos)
    ] == [2, 1]


@pytest.mark.slow
def test_invalid_row_is_skipped_without_affecting_other_rows(empty_lexicon, examples_directory):
    video_path = examples_directory / "wave.mp4"
    rows = [
        ClipRow(examples_directory / "missing.mp4", "gone"),
        ClipRow(video_path, ""),
        ClipRow(video_path, "wave"),
    ]
    missing_file_outcome, no_gloss_outcome, valid_outcome = run_import(empty_lexicon, rows)
    assert isinstance(missing_file_outcome, SignSeekError)
    assert "no gloss" in str(no_gloss_outcome)
    assert valid_outcome is ImportStatus.EXAMPLE_ADDED
    assert select_rows(empty_lexicon, schema.entries.c.gloss) == [("wave",)]


@pytest.mark.slow
def test_examples_are_grouped_into_one_form_per_sign(empty_lexicon):
    example_count = MAX_REALIGNED_EXAMPLES + 2
    for seconds in np.linspace(0.8, 1.4, example_count):
        add_track_example(empty_lexicon, "hello", make_sign_track("circle", seconds))
    add_synthetic_sign(empty_lexicon, "Hello", "tap")
    forms = read_entry_by_gloss(empty_lexicon, "hello").forms
    assert [(form.model_clip_count, len(form.examples)) for form in forms] == [
        (example_count, example_count),
        (1, 1),
    ]


def test_examples_of_built_in_sign_are_added_to_its_form():
    lexicon = open_lexicon()
    original_entry = read_entry_by_gloss(lexicon, "book")
    sketch = original_entry.forms[0].sketch
    entry_ids = select_rows(lexicon, schema.entries.c.id)
    for noise in (0, 0.004):
        add_track_example(lexicon, "BOOK", make_track_from_points(sketch.points, noise=noise))
    updated_entry = read_entry_by_gloss(lexicon, "book")
    assert select_rows(lexicon, schema.entries.c.id) == entry_ids
    assert len(updated_entry.forms) == len(original_entry.forms)
    assert (updated_entry.forms[0].model_clip_count, len(updated_entry.forms[0].examples)) == (
        original_entry.forms[0].model_clip_count + 2,
        2,
    )
