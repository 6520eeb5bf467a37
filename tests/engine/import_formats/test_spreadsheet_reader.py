import csv
import datetime
import io
import math

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.column_mapping import ImportField
from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.import_formats.options import ImportOptions
from signseek_engine.import_formats.preview import ImportPreview
from signseek_engine.import_formats.row import ClipRange, ImportRow, TimeUnit
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.glosses import normalise_text


def parse_csv_text(directory, text, **options):
    (directory / "signs.csv").write_text(text, "utf-8")
    return read_import_source(directory / "signs.csv", ImportOptions(**options))


def write_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def test_every_field_is_detected_by_heading(tmp_path):
    (row,) = parse_csv_text(
        tmp_path,
        "Gloss;Video;English;Category;Comments;Lesson;Signer;Source;License;Camera view;"
        "Start time (ms);End time (ms);Handedness;Hands;Location;Handshape;Movement\n"
        'BOOK;a.mp4;novel, volume;School;"Opens\nonce";Unit 1, part 2;Ann;class;CC0;Side view;'
        "500;1,500;L;2;face;open_b;arc\n",
    ).rows
    expected_stated = dict(
        zip(Aspect, ["Two hands", "Head or face", "Flat hand", "Arc"], strict=True)
    )
    assert row == ImportRow(
        *(tmp_path / "a.mp4", "BOOK", Credit("Ann", "class", "CC0"), ("novel", "volume")),
        *(("School",), "Opens\nonce", ("Unit 1, part 2",), CameraAngle.SIDE),
        *(ClipRange(500, 1500, TimeUnit.MILLISECONDS), "left", expected_stated),
    )
    assert row.compute_range_seconds() == (0.5, 1.5)


def test_unknown_headings_require_column_mapping(tmp_path):
    text = "Woche 3\nDatei;Begriff;Notes\na.mp4;Buch;x\nb.mp4;Wort;y\n"
    unmapped = parse_csv_text(tmp_path, text)
    assert (unmapped.rows, unmapped.layout.headings) == ([], ["Datei", "Begriff", "Notes"])
    assert "Datei, Begriff, Notes" in unmapped.missing_option_message
    columns = {ImportField.GLOSS: "begriff", ImportField.FILE: "1", ImportField.NOTES: ""}
    mapped = parse_csv_text(tmp_path, text, columns=columns)
    assert mapped.rows == [
        ImportRow(tmp_path / "a.mp4", "Buch"),
        ImportRow(tmp_path / "b.mp4", "Wort"),
    ]
    assert mapped.warnings == ["Columns that are not read: Notes."]
    with pytest.raises(UnreadableFileError, match="no column “Wort”"):
        parse_csv_text(tmp_path, "a,b\nc,d\n", columns={ImportField.GLOSS: "Wort"})


@pytest.mark.parametrize("text", ["book\ncat\nsign\ndog\n", "book,a\ncat,b\nsign,c\ndog,d\n"])
def test_gloss_matching_heading_is_not_detected_as_header(tmp_path, text):
    assert parse_csv_text(tmp_path, text).missing_option_message
    rows = parse_csv_text(tmp_path, text, has_header=False, columns={ImportField.GLOSS: "1"}).rows
    assert [row.gloss for row in rows] == ["book", "cat", "sign", "dog"]


@pytest.mark.parametrize(
    "text",
    [
        "gloss\nword\nterm\n",
        "Unit 1\ngloss\nword\nterm\n",
        "Sign\nWord,Unread\nword,meaning\nterm,\n",
        "```csv\ngloss,x\nword,movement\nterm,\n```\n",
    ],
)
def test_header_is_detected_between_title_and_heading_like_glosses(tmp_path, text):
    assert [row.gloss for row in parse_csv_text(tmp_path, text).rows] == ["word", "term"]


@pytest.mark.parametrize(
    ("heading", "cell", "start"),
    [
        *(("start", cell, 1.5) for cell in ("1.5", "1,5", "1.500", "0:01.5", "1.5 s", "15E-01")),
        ("start", "01:02:03,500", 3723.5),
        *(("start", cell, 1300.5) for cell in ("1,300.5", "1.300,5", "1\u00a0300,5")),
        *(("start frame", cell, 1365) for cell in ("1365", "1,365", "1365.0")),
    ],
)
def test_common_time_notations_are_parsed(tmp_path, heading, cell, start):
    (row,) = parse_csv_text(tmp_path, f"gloss\tfile\t{heading}\na\ta.mp4\t{cell}\n").rows
    assert (row.clip_range.start, row.clip_range.end) == (start, math.inf)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('a,a.mp4,"1,500",,', "thousands or a fraction"),
        ("a,a.mp4,soon,,", "not a time"),
        ("a,a.mp4,3,2,", "not after its start"),
        ("a,,1,2,", "no file"),
        ("a,a.mp4,,,above", "front, side or face"),
        ("#NAME?,a.mp4,,,", "made “#NAME?” of its gloss"),
        ("a,gone.mp4,,,", "does not exist"),
        (",a.mp4,,,", "no gloss"),
        ("x" * 501 + ",a.mp4,,,", "at most 500"),
    ],
)
def test_invalid_line_is_skipped_with_line_number_and_cause(tmp_path, line, cause):
    (tmp_path / "a.mp4").write_text("video")
    preview = ImportPreview.from_parsed_source(
        parse_csv_text(tmp_path, f"gloss,file,start,end,view\n\n{line}\ngood,a.mp4\n")
    )
    (skipped,) = preview.skipped_rows
    assert skipped.location_text.startswith("Line 3")
    assert cause in skipped.reason
    assert [row.gloss for row in preview.valid_rows] == ["good"]


def test_unknown_aspect_value_is_kept_as_coding_with_warning(tmp_path):
    parsed_source = parse_csv_text(
        tmp_path, "gloss,location,movement,handedness\na,Temple,n/a,2s\n"
    )
    assert parsed_source.rows[0].stated == {Aspect.HANDS: "Two hands"}
    assert parsed_source.rows[0].coding == {"Location": "Temple"}
    assert "Temple" in parsed_source.warnings[0]


def test_only_formula_escaping_apostrophe_is_removed(tmp_path):
    rows = parse_csv_text(tmp_path, "gloss\n'=1+1\n'-ing\n'\uff20\n'em\n").rows
    assert [row.gloss for row in rows] == ["=1+1", "-ing", "\uff20", "'em"]


@pytest.mark.parametrize(
    "name",
    ["book.mp4", "BOOK.MP4", "book", r"C:\Users\Ann\book.mp4", "file:///D:/x/b%6Fok.mp4"],
)
@pytest.mark.parametrize("directory", ["splits", "splits/videos", "videos"])
def test_video_is_located_from_any_path_notation(tmp_path, name, directory):
    for subdirectory in ("splits", directory):
        (tmp_path / subdirectory).mkdir(exist_ok=True)
    (tmp_path / directory / "book.mp4").touch()
    (row,) = parse_csv_text(tmp_path / "splits", f"gloss,file\nbook,{name}\n").rows
    assert row.path.samefile(tmp_path / directory / "book.mp4")


def test_missing_video_is_not_replaced_by_same_name_in_other_directory(tmp_path):
    (tmp_path / "1.mp4").touch()
    (row,) = parse_csv_text(tmp_path, "gloss,file\nbook,book/1.mp4\n").rows
    assert row.path == tmp_path / "book" / "1.mp4"


def test_workbook_reads_displayed_values_from_gloss_sheet(tmp_path):
    sign_rows = [["Gloss", "File", "End"], [False, "a", datetime.time(0, 1, 2)], [], [7.0], [2.5]]
    path = write_workbook(
        tmp_path / "a.xlsx", Cover=[["By", "Ann"]], One=sign_rows, Two=[["gloss"], ["b"]]
    )
    parsed_source = read_import_source(path)
    assert [(row.gloss, row.source_location) for row in parsed_source.rows] == [
        *(("FALSE", "Row 2"), ("7", "Row 4"), ("2.5", "Row 5"))
    ]
    assert parsed_source.rows[0].clip_range == ClipRange(0, 62)
    assert parsed_source.warnings == ["The sheet “One” is read, and not: Cover, Two."]
    assert read_import_source(path, ImportOptions(sheet="Two")).rows == [ImportRow(None, "b")]


def test_truncated_workbook_raises_error_with_remedy(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", One=[["gloss"], ["a"]])
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(UnreadableFileError, match="Save it as CSV or XLSX"):
        read_import_source(path)


@given(
    st.lists(st.text('ab ,;|"é수', min_size=1, max_size=8).map("x{}x".format), min_size=1),
    st.sampled_from(",;\t"),
)
def test_quoted_csv_cells_round_trip(tmp_path_factory, glosses, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [["gloss", "notes"], *([gloss, gloss] for gloss in glosses)]
    )
    rows = parse_csv_text(tmp_path_factory.mktemp("sheet"), "\ufeff" + text.getvalue()).rows
    assert [(row.gloss, row.notes) for row in rows] == [
        (normalise_text(gloss), gloss) for gloss in glosses
    ]
