"""Fuzz tests: a corrupted file is either read or rejected with a SignSeekError.

For a long run, pass `--hypothesis-profile=long`.
"""

import io
import re
from contextlib import suppress
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from signseek_engine.clips.clip import read_clip
from signseek_engine.errors import SignSeekError
from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.import_formats.preview import ImportPreview
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon_packages.merge import create_lexicon_from_package
from signseek_engine.video import read_frames
from signseek_resources import SAMPLE_QUERY_PATH
from tests.support.elan_files import write_annotated_elan_file
from tests.support.package_helpers import (
    add_entry_with_signs,
    create_word_list,
    export_test_package,
)
from tests.support.videos import render_moving_square, write_video

SHEET_ROWS = [
    ["gloss", "file", "start", "end", "words", "hands", "list"],
    ["book", "a.mp4", "0:01.5", "2,5", "to read; text", "2", "Unit 1"],
    ["TRUE", "clips/b.mov", 1, 2.5, "", "one", ""],
]
EDGE_CASE_TOKENS = [
    b"-1",
    b"0",
    b"nan",
    b"inf",
    b"1e999",
    b"9" * 400,
    b"null",
    b"[]",
    "²".encode(),
    b"",
]
EXTREME_32_BIT_VALUES = [
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\0\0\x80\x7f",
    b"\1\0\0\0",
]
REPLACEMENTS = st.binary(max_size=4) | st.sampled_from(
    [*EDGE_CASE_TOKENS, *EXTREME_32_BIT_VALUES, b"x" * 300, b'"', b"\n"]
)


@st.composite
def corrupt_bytes(draw, original):
    """Overwrite bytes, truncate, or replace a token, which usually keeps the syntax valid."""
    data = bytearray(original)
    rng = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 3))):
        replacement = draw(REPLACEMENTS)
        mutation = draw(st.sampled_from(["word", "word", "bytes", "bytes", "end"]))
        offset = rng.randrange(len(data) + 1)
        if mutation == "word" and (words := list(re.finditer(rb"[\w.]+", bytes(data)))):
            data[slice(*rng.choice(words).span())] = replacement
        elif mutation == "end":
            del data[offset:]
        else:
            data[offset : offset + len(replacement)] = replacement
    return bytes(data)


@st.composite
def corrupt_zip_member(draw, original):
    """Corrupt one member of a zip and keep its checksum valid, so that readers get to parse it."""
    with ZipFile(io.BytesIO(original)) as source, ZipFile(buffer := io.BytesIO(), "w") as target:
        target_name = draw(
            st.sampled_from(
                [
                    member_name
                    for member_name in source.namelist()
                    if re.search("json|sheet", member_name)
                ]
            )
        )
        for name in source.namelist():
            target.writestr(
                name,
                draw(corrupt_bytes(source.read(name)))
                if name == target_name
                else source.read(name),
            )
    return buffer.getvalue()


@pytest.fixture(scope="module")
def sample_directory(tmp_path_factory):
    sample_directory = tmp_path_factory.mktemp("samples")
    for suffix, codec in {"mp4": "libx264", "mkv": "mpeg4", "avi": "mpeg4", "gif": "gif"}.items():
        write_video(
            sample_directory / f"a.{suffix}",
            render_moving_square(8, 16, 16),
            codec=codec,
            rotation_degrees=90,
        )
    (sample_directory / "a.pose").write_bytes(SAMPLE_QUERY_PATH.read_bytes())
    (sample_directory / "a.csv").write_text(
        "\n".join("\t".join(map(str, line)) for line in SHEET_ROWS)
    )
    workbook = Workbook()
    for line in SHEET_ROWS:
        workbook.active.append(line)
    workbook.save(sample_directory / "a.xlsx")
    write_annotated_elan_file(
        sample_directory, {"Gloss": [(0, 900, "book"), (900, 1500, "cat")]}, origin=5
    )
    lexicon = create_lexicon(sample_directory / "teacher.db", "ISL")
    add_entry_with_signs(lexicon, "cat", "wave", words=("kitten",))
    create_word_list(lexicon, "Unit 1", "cat")
    export_test_package(lexicon)
    return sample_directory


def build_preview_text(path):
    return ImportPreview.from_parsed_source(read_import_source(path)).summary_text


def import_package(path):
    path.with_suffix(".db").unlink(missing_ok=True)
    create_lexicon_from_package(path, path.with_suffix(".db"))


READERS = {
    **dict.fromkeys(["a.mp4", "a.mkv", "a.avi", "a.gif"], lambda path: list(read_frames(path))),
    "a.pose": lambda path: read_clip(path).extract_sign(),
    **dict.fromkeys(["a.csv", "a.xlsx", "talk.eaf"], build_preview_text),
    "class.signseek": import_package,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", READERS)
def test_corrupted_file_is_read_or_raises_signseek_error(sample_directory, name):
    original = (sample_directory / name).read_bytes()
    path = sample_directory / f"damaged-{name}"
    READERS[name](sample_directory / name)

    @given(
        corrupt_bytes(original) | corrupt_zip_member(original)
        if original[:2] == b"PK"
        else corrupt_bytes(original)
    )
    def check_reader(data):
        path.write_bytes(data)
        with suppress(SignSeekError):
            READERS[name](path)

    check_reader()
