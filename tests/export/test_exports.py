import csv
import html
import json
import re
import shutil
import sqlite3
from contextlib import closing
from zipfile import ZipFile

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from signseek.export.formats import EXPORT_FORMATS, export_to_file
from signseek_engine.errors import OperationCancelledError, SignSeekError
from signseek_engine.export.csv_writer import escape_formula
from signseek_engine.lexicon.edits.examples import add_example_to_gloss, set_example_credit
from signseek_engine.lexicon.edits.forms import set_form_description
from signseek_engine.lexicon.edits.word_lists import set_list_item_form
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.summaries import read_word_list_items
from signseek_engine.metadata.description import Aspect
from signseek_engine.util.progress import NULL_TOKEN
from signseek_engine.video.stripping import strip_metadata
from tests.support.cancellation import make_token_cancelled_at
from tests.support.cli_runner import run_signseek
from tests.support.lexicons import TEST_CREDIT, read_entry_by_gloss
from tests.support.package_helpers import (
    add_entry_with_signs,
    apply_edit,
    create_word_list,
    make_example_with_video,
    read_sorted_glosses,
    update_entry_fields,
)
from tools.benchmarks.package_round_trip import SPECIAL_CHARACTER_GLOSSES

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture
def lexicon_with_videos(small_lexicon_path, tmp_path):
    lexicon = open_lexicon(shutil.copyfile(small_lexicon_path, tmp_path / "videos.db"))
    apply_edit(
        lexicon,
        set_example_credit,
        read_entry_by_gloss(lexicon, "wave").forms[0].examples[0].id,
        TEST_CREDIT,
    )
    for gloss in SPECIAL_CHARACTER_GLOSSES:
        add_entry_with_signs(lexicon, gloss, notes=f"{gloss}\n[sound:x.mp3]")
    return lexicon


def run_export(lexicon, path, list_id=None):
    export_to_file(lexicon, list_id, path, NULL_TOKEN, overwrite=True)
    return path


def read_csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["gloss"]: row for row in csv.DictReader(file)}


def read_anki_deck(path):
    """Return each note's fields by GUID, and each media file's data by name."""
    with ZipFile(path) as archive, closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(archive.read("collection.anki2"))
        notes = database.execute("SELECT guid, flds FROM notes").fetchall()
        files = {
            name: archive.read(member_name)
            for member_name, name in json.loads(archive.read("media")).items()
        }
    return {guid: fields.split("\x1f") for guid, fields in notes}, files


def read_pdf_pages(path):
    """Return the text of each page, and the image data of the first page."""
    pages = PdfReader(path).pages
    images = [image.get_object() for image in pages[0]["/Resources"]["/XObject"].values()]
    return [" ".join(page.extract_text().split()) for page in pages], [
        image.get_data() for image in images
    ]


def test_csv_escapes_formulas_and_marks_estimates(lexicon_with_videos, tmp_path):
    apply_edit(
        lexicon_with_videos,
        set_form_description,
        read_entry_by_gloss(lexicon_with_videos, "wave").forms[0].id,
        {Aspect.MOVEMENT: "Arc"},
    )
    path = run_export(lexicon_with_videos, tmp_path / "signs.csv")
    header = "\ufeffgloss,words,topics,notes,hands,location,handshape,movement,"
    assert path.read_bytes().startswith(header.encode())
    rows_by_gloss = read_csv_rows(path)
    assert set(rows_by_gloss) == {*SPECIAL_CHARACTER_GLOSSES, "'=A1", "wave", "circle", "open"} - {
        "=A1"
    }
    assert rows_by_gloss["'=A1"]["notes"] == "'=A1\n[sound:x.mp3]"
    assert (rows_by_gloss["wave"]["movement"], rows_by_gloss["wave"]["credits"]) == (
        "Arc",
        TEST_CREDIT.display_text,
    )
    assert rows_by_gloss["wave"]["unconfirmed"] == "estimated: hands, location, handshape"


@given(st.text(" \t\r\n"), st.sampled_from("=+-@\uff1d\uff0b"), st.text())
def test_only_leading_formula_operator_is_escaped(whitespace, operator, rest):
    assert escape_formula(whitespace + operator + rest) == f"'{whitespace}{operator}{rest}"
    assert escape_formula(f"a{operator}{rest}") == f"a{operator}{rest}"


def test_anki_deck_contains_videos_and_has_stable_guids(
    lexicon_with_videos, examples_directory, tmp_path
):
    notes, files = read_anki_deck(run_export(lexicon_with_videos, tmp_path / "signs.apkg"))
    fields_by_gloss = {html.unescape(fields[0]): fields for fields in notes.values()}
    assert set(fields_by_gloss) == set(read_sorted_glosses(lexicon_with_videos))
    [name] = re.fullmatch(r"\[sound:(.+\.mp4)\]", fields_by_gloss["wave"][1]).groups()
    assert files[name] == strip_metadata((examples_directory / "wave.mp4").read_bytes())
    assert fields_by_gloss["wave"][4] == TEST_CREDIT.display_text
    assert fields_by_gloss["<b>"][3] == "&lt;b&gt;<br>&#91;sound:x.mp3]"

    update_entry_fields(lexicon_with_videos, "wave", gloss="hello")
    assert (
        read_anki_deck(run_export(lexicon_with_videos, tmp_path / "signs.apkg"))[0].keys()
        == notes.keys()
    )


def test_pdf_contains_frames_glosses_and_credits(lexicon_with_videos, tmp_path):
    list_id = create_word_list(
        lexicon_with_videos, "<i>Unit 1", "wave", *SPECIAL_CHARACTER_GLOSSES[:6]
    )
    [text], images = read_pdf_pages(
        run_export(lexicon_with_videos, tmp_path / "signs.pdf", list_id)
    )
    assert all(
        part in text
        for part in ["<i>Unit 1", "wave", *SPECIAL_CHARACTER_GLOSSES[:6], "Signed by Signer 1"]
    )
    assert len(set(images)) == 4


def test_pdf_keeps_long_gloss_on_one_line(empty_lexicon, tmp_path):
    add_entry_with_signs(empty_lexicon, "congratulations")
    add_entry_with_signs(empty_lexicon, "misunderstanding")
    [page] = PdfReader(run_export(empty_lexicon, tmp_path / "signs.pdf")).pages
    assert {"congratulations", "misunderstanding"} <= set(page.extract_text().split())


@pytest.mark.slow
def test_pdf_keeps_all_rows_despite_long_text_and_invalid_video(empty_lexicon, tmp_path):
    for index in range(30):
        add_entry_with_signs(empty_lexicon, f"sign{index} " + "w" * 400, notes="long " * 2000)
    apply_edit(
        empty_lexicon,
        add_example_to_gloss,
        "broken",
        make_example_with_video("wave", b"not a video"),
    )
    pages, _ = read_pdf_pages(run_export(empty_lexicon, tmp_path / "signs.pdf"))
    assert len(pages) > 1
    assert len(set(re.findall(r"sign\d+", "".join(pages)))) == 30
    assert "cannot be shown" in pages[0]


@pytest.mark.slow
def test_form_without_video_exports_labelled_figure(tmp_path):
    lexicon = open_lexicon()
    list_id = create_word_list(lexicon, "Unit 1", "book")
    form = read_entry_by_gloss(lexicon, "book").get_form(None)
    apply_edit(lexicon, set_list_item_form, read_word_list_items(lexicon, list_id)[0].id, form.id)

    notes, files = read_anki_deck(run_export(lexicon, tmp_path / "unit.apkg", list_id))
    [(_, sign_markup, _, _, credit)] = notes.values()
    [(name, webp_data)] = files.items()
    assert (sign_markup, credit[:10], "WLASL" in credit) == (
        f'<img src="{name}">',
        "A computed",
        True,
    )
    frames = cv2.imdecodeanimation(np.frombuffer(webp_data, np.uint8))[1].frames
    assert np.abs(frames[0].astype(int) - frames[-1]).max() > 100
    [text], _ = read_pdf_pages(run_export(lexicon, tmp_path / "unit.pdf", list_id))
    assert (text.count("Computed"), "WLASL" in text) == (5, True)
    [row] = read_csv_rows(run_export(lexicon, tmp_path / "unit.csv", list_id)).values()
    assert re.fullmatch("model-labelled: .*topics, .*; estimated: .*", row["unconfirmed"])


@pytest.mark.parametrize("suffix", [export_format.suffix for export_format in EXPORT_FORMATS])
def test_cancelled_export_keeps_existing_file_and_leaves_no_other(
    lexicon_with_videos, tmp_path, suffix
):
    token = make_token_cancelled_at(lambda count, _: count > 0)
    path = tmp_path / f"old{suffix}"
    path.write_text("original")
    with pytest.raises(OperationCancelledError):
        export_to_file(lexicon_with_videos, None, path, token, overwrite=True)
    assert path.read_text() == "original"
    assert set(tmp_path.iterdir()) == {lexicon_with_videos.path, path}


@pytest.mark.parametrize("suffix", [".signseek", ".pdf"])
def test_full_disk_keeps_existing_file(lexicon_with_videos, tmp_path, suffix):
    resource = pytest.importorskip("resource")
    path = run_export(lexicon_with_videos, tmp_path / f"old{suffix}")
    before = path.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) - 1000, limits[1]))
    try:
        with pytest.raises(SignSeekError, match="was not written"):
            run_export(lexicon_with_videos, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before


def test_invalid_output_path_raises_error_and_keeps_lexicon(lexicon_with_videos, tmp_path):
    lexicon = open_lexicon(lexicon_with_videos.path.rename(tmp_path / "odd.csv"))
    for path, message in [
        (lexicon.path, "is the lexicon itself"),
        (tmp_path / "nowhere" / "a.csv", "was not written"),
        (tmp_path / "a.docx", r"one of: \.signseek"),
    ]:
        with pytest.raises(SignSeekError, match=message):
            run_export(lexicon, path)
    assert "wave" in read_sorted_glosses(lexicon)


@pytest.mark.slow
def test_cli_transfers_list_between_lexicons(lexicon_with_videos, tmp_path, monkeypatch):
    create_word_list(lexicon_with_videos, "Unit 1", "wave", "שלום", "fish")
    package = tmp_path / "unit.signseek"
    student_options = ["--lexicon", tmp_path / "student.db"]
    teacher_options = ["--lexicon", lexicon_with_videos.path]
    result = run_signseek("export", package, "--list", "unit 1", *teacher_options)
    assert result.stdout == f"Exported 2 entries to {package}. No entry yet for “fish”.\n"
    result = run_signseek("import", package, *student_options)
    assert (result.returncode, result.stdout) == (0, "Added 2 entries, 1 example and 1 list.\n")

    failed_result = run_signseek("export", package, "--list", "Unit 2", *teacher_options)
    assert failed_result.returncode == 1
    assert failed_result.stderr == "There is no list “Unit 2”. The lexicon has “Unit 1”.\n"
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert run_signseek("export", tmp_path / "unit.pdf", *student_options).returncode == 0
    assert "wave" in read_pdf_pages(tmp_path / "unit.pdf")[0][0]
