import codecs
from pathlib import Path

import pytest

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.dispatch import read_clip_rows, read_import_source
from signseek_engine.import_formats.row import ClipRow
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.glosses import make_gloss_key

INDEX_CSV = "file,gloss\na.mp4,café\nclips/b.mp4,thank you\n"


def read_index_rows(directory, content):
    (directory / "index.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return read_clip_rows(directory / "index.csv")


@pytest.mark.parametrize(
    "content",
    [
        INDEX_CSV,
        codecs.BOM_UTF8 + INDEX_CSV.replace("\n", "\r\n").encode(),
        INDEX_CSV.replace(",", "\t").encode("utf-16"),
        INDEX_CSV.replace(",", ";").encode("cp1252"),
        INDEX_CSV.replace("\n", "\r").rstrip(),
        "sep=,\nWeek 3, signs\n\n" + INDEX_CSV + ",\n\n",
        'Word , File Name,\n"cafe\u0301", a.mp4,\nthank\u00a0you\0 ,clips\\b.mp4,\n',
        "file,gloss\na.mp4,café\nfile,gloss\nclips/b.mp4,thank you\n",
    ],
)
def test_index_rows_are_independent_of_encoding_and_dialect(tmp_path, content):
    assert read_index_rows(tmp_path, content) == [
        ClipRow(tmp_path / "a.mp4", "café"),
        ClipRow(tmp_path / "clips" / "b.mp4", "thank you"),
    ]


@pytest.mark.parametrize(
    ("gloss", "encoding"),
    [
        ("artist 👨\u200d🎨 ✅", "utf-8"),
        ("שלום", "utf-8"),
        ("Bär", "cp1252"),
        ("niño", "cp1252"),
        ("скучать", "cp1251"),
        ("ありがとう", "cp932"),
    ],
)
def test_encoding_is_detected_from_one_short_word(tmp_path, gloss, encoding):
    (row,) = read_index_rows(tmp_path, f"file,gloss\na.mp4,{gloss}\n".encode(encoding))
    assert row.gloss == gloss


def test_glosses_stay_text_and_credits_are_kept(tmp_path):
    content = 'file,gloss,signer,license\na,TRUE,Ann,CC0\nb,007\nc,"release, rescue"\nd,,\ne,#AC\n'
    rows = read_index_rows(tmp_path, content)
    assert [row.gloss for row in rows] == ["TRUE", "007", "release, rescue", "", "#AC"]
    assert rows[0].credit == Credit(signer="Ann", licence="CC0")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.mp4,book,Ann\n", "no header"),
        (bytes(range(256)), "not a sheet|no header"),
        ("file,gloss\n", "lists no signs"),
        ("file,gloss\na.mp4,book\nb.mp4,release, rescue\n", "Line 3: .* more cells"),
        ("Title\nfile,gloss\n,book\n", "Line 3: .* names no file"),
        ('file,gloss\na.mp4,"book\nb.mp4,cat\n', "double quotes"),
    ],
)
def test_ambiguous_index_raises_error_with_cause(tmp_path, content, message):
    with pytest.raises(UnreadableFileError, match=message):
        read_index_rows(tmp_path, content)


@pytest.mark.parametrize(
    "glosses",
    [
        {"book.MP4": "book", "book (2).mov": "book", "1.mp4": "1", "a.m..webm": "a.m."},
        {"book/1.mp4": "book", "book/2.mp4": "book", "unit 2/thank you/01.mp4": "thank you"},
        {"book/IMG_0042.MOV": "book", "book/take 2.mp4": "book", "book/book_3.mp4": "book"},
        {"book/book.mp4": "book", "book/book2.mp4": "book", "7/1.mp4": "7"},
        {"animals/dog.mp4": "dog", "animals/cat.mp4": "cat", "media/movie.mp4": "movie"},
        {"week 1/1.mp4": "1", "week 1/hello.mp4": "hello", "Numbers/2.mp4": "2"},
        {"Food/1. apple/MVI_0101.MOV": "apple", "Book (Noun)/MVI_0102.MOV": "Book (Noun)"},
        {"03 - milk.mp4": "milk", "4) tea.mp4": "tea", "05_egg.mp4": "egg", "6. 7.mp4": "7"},
        {"9 apple.mp4": "apple", "10 book.mp4": "book", "a/milk_01.mp4": "milk", "a/b.mp4": "b"},
        {"1 dollar.mp4": "1 dollar", "2 dollars.mp4": "2 dollars", "a/3-D.mp4": "3-D"},
        {"1.5.mp4": "1.5", "9-11.mp4": "9-11", "1000.mp4": "1000", "movie 2.mp4": "movie 2"},
        {"IMG_4021.mp4": "", "GX010042.MP4": "", "20270102_101112.mp4": "", "milk.mp4": "milk"},
        {"Unit 1/IMG_0001.mov": "", "DCIM/100APPLE/IMG_0002.MOV": "", "a/DJI_0001.mp4": "a"},
    ],
)
def test_gloss_comes_from_file_name_or_single_sign_directory(tmp_path, glosses):
    for name in [*glosses, "notes.txt", "._book.mp4", ".trash/old.mp4"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    actual = {row.path.relative_to(tmp_path): row.gloss for row in read_clip_rows(tmp_path)}
    assert actual == {Path(name): gloss for name, gloss in glosses.items()}


def test_pose_file_is_skipped_if_its_video_exists(tmp_path):
    for name in ("book.mp4", "book.pose", "book.mp4.pose", "cat.pose", "unit 1.eaf"):
        (tmp_path / name).touch()
    parsed_source = read_import_source(tmp_path)
    assert [row.path.name for row in parsed_source.rows] == ["book.mp4", "cat.pose"]
    assert parsed_source.warnings == ["“unit 1.eaf” is not read. To use it, import that file."]


def test_index_file_overrides_file_names(tmp_path):
    (tmp_path / "a.mp4").touch()
    assert read_index_rows(tmp_path, INDEX_CSV) == read_clip_rows(tmp_path)


def test_directory_without_videos_raises_error(tmp_path):
    with pytest.raises(UnreadableFileError, match="no videos"):
        read_clip_rows(tmp_path)


def test_gloss_key_ignores_case_and_underscores():
    assert (
        make_gloss_key(" Thank_You") == make_gloss_key("thank  you") != make_gloss_key("thankyou")
    )
