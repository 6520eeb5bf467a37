"""A cell is imported as the text that its author typed, or that the spreadsheet shows."""

import datetime

import openpyxl
import pytest

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.importer import import_rows
from signseek_engine.metadata.glosses import split_gloss_into_words
from tests.support.import_rows import get_glosses
from tests.support.lexicons import select_rows


def parse_workbook(directory, rows, *, number_formats=(), merged_ranges=(), links=()):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for row in rows:
        sheet.append(row)
    for coordinate, number_format in number_formats:
        sheet[coordinate].number_format = number_format
    for coordinate, url in links:
        sheet[coordinate].hyperlink = url
    for name in merged_ranges:
        sheet.merge_cells(name)
    workbook.save(directory / "signs.xlsx")
    return read_import_source(directory / "signs.xlsx")


def test_merged_cell_applies_to_each_of_its_rows(tmp_path):
    rows = [["lesson", "gloss"], ["Unit 1", "apple"], [None, "bread"], [None, "milk"]]
    rows += [["Spring term"], ["Unit 2", "book"], [None, "pen"], [None, "other"]]
    parsed_source = parse_workbook(tmp_path, rows, merged_ranges=["A2:A4", "A5:B5", "A6:A7"])
    assert [row.list_names for row in parsed_source.rows] == [
        *[("Unit 1",)] * 3,
        *[("Unit 2",)] * 2,
        (),
    ]
    assert "Spring term" in parsed_source.warnings[0]


@pytest.mark.parametrize(
    ("value", "number_format", "expected_text"),
    [
        (0.5, "0%", "50%"),
        (0.5, "# ?/?", "1/2"),
        (5, '"$"#,##0', "$5"),
        (7, "000", "007"),
        (1.5, "#\\ ?/?", "1 1/2"),
        (0.125, "0.0%", "12.5%"),
        (1000, "#,##0", "1,000"),
        (-2.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($2.50)"),
        (3, "#,##0.00\\ [$€-407]", "3.00 €"),
        (1200, "0.00E+00", "1200"),
        (datetime.time(15, 5), "h:mm AM/PM", "3:05 PM"),
        (datetime.datetime(2027, 9, 11), "m/d/yy", "9/11/27"),
        (1.1, "0.00", "1.10"),
        (datetime.time(3, 0), "h:mm", "3:00"),
        (datetime.datetime(2027, 1, 2), "d-mmm", "2-Jan"),
    ],
)
def test_formatted_cell_is_read_as_displayed(tmp_path, value, number_format, expected_text):
    parsed_source = parse_workbook(
        tmp_path, [["gloss"], [value]], number_formats=[("A2", number_format)]
    )
    assert get_glosses(parsed_source) == [expected_text]
    assert bool(parsed_source.warnings) == isinstance(value, datetime.datetime)


def test_formatted_time_keeps_its_precision_and_is_minutes_and_seconds(tmp_path):
    rows = [["gloss", "file", "start", "end"], ["a", "a.mp4", 0.54, datetime.time(1, 5)]]
    (row,) = parse_workbook(tmp_path, rows, number_formats=[("C2", "0"), ("D2", "h:mm")]).rows
    assert row.compute_range_seconds() == (0.54, 65)


def test_hyperlink_behind_cell_text_is_kept(tmp_path):
    url = "https://www.youtube.com/watch?v=abc&t=2"
    (row,) = parse_workbook(tmp_path, [["gloss", "video"], ["a", "see"]], links=[("B2", url)]).rows
    assert (row.path, row.notes) == (None, url)


@pytest.mark.parametrize(
    ("cell", "expected_words"),
    [
        ("1,000, one thousand", ("1,000", "one thousand")),
        ("$1,000,000,a million", ("$1,000,000", "a million")),
        ("1,2,3", ("1", "2", "3")),
        ("1. place", ("1. place",)),
        ("- 5", ("- 5",)),
        ("1. bench; 2. seat", ("bench", "seat")),
    ],
)
def test_punctuation_in_numbers_does_not_split_words(parse_file, cell, expected_words):
    assert parse_file(f'gloss,words\na,"{cell}"\n').rows[0].words == expected_words


def test_number_gloss_is_one_word():
    assert split_gloss_into_words("1,000, 1/2, a/b") == ["1,000", "1/2", "a", "b"]


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "notes",
    [["open", '"WH" face with brows down', "roof"], ['"open it', "down", 'about 5"', "roof"]],
)
def test_stray_quotes_are_text(parse_file, separator, notes):
    lines = [f"gloss{separator}notes", *(f"a{separator}{note}" for note in notes)]
    assert [row.notes for row in parse_file("\n".join(lines)).rows] == notes


def test_quoted_line_break_stays_in_its_cell(parse_file):
    rows = parse_file('gloss\tnotes\tlist\na\t"one\ntwo"\tUnit 1\nb\tthree\n', "a.tsv").rows
    assert [row.notes for row in rows] == ["one\ntwo", "three"]


def test_quoted_cell_that_resembles_rows_is_reported_by_line(parse_file):
    assert "line 2" in parse_file('gloss,notes\na,"open\nb,shut"\n').warnings[0]


@pytest.mark.parametrize(
    ("gloss", "encoding"), [("café", "mac-roman"), ("mañana", "cp1252"), ("学校", "gbk")]
)
def test_guessed_encoding_is_named_and_can_be_overridden(parse_file, gloss, encoding):
    content = f"gloss,words\r\nbook,novel\r\n{gloss},word\r\n".encode(encoding)
    guessed = parse_file(content)
    assert guessed.guessed_encoding
    assert f"guessed as {guessed.guessed_encoding}" in guessed.warnings[0]
    selected = parse_file(content, encoding=encoding)
    assert (get_glosses(selected), selected.warnings) == (["book", gloss], [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_mark_leaves_nothing_to_guess(parse_file, encoding):
    assert parse_file("gloss\ncafé\n".encode(encoding)).warnings == []


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("klingon", "not a text encoding"), ("hex", "not a text encoding"), ("utf-8", "not valid")],
)
def test_unusable_encoding_raises_error(parse_file, encoding, message):
    with pytest.raises(UnreadableFileError, match=message):
        parse_file(b"gloss\ncaf\x8e\n", encoding=encoding)


def test_case_separates_only_glosses_that_the_source_distinguishes(parse_file, empty_lexicon):
    for text in (
        "book,\n",
        "US,the country\nus,you and me\nMay,\nmay,\nBill,a name\nbill,to pay\nBOOK,opens\nBook,\n",
        "us,pronoun\n",
    ):
        list(import_rows(empty_lexicon, parse_file(f"gloss,notes\n{text}").rows))
    entries = schema.entries.c
    assert dict(select_rows(empty_lexicon, entries.gloss, entries.notes)) == {
        **{"book": "opens", "US": "the country", "us": "you and me\n\npronoun"},
        **{"May": "", "may": "", "Bill": "a name", "bill": "to pay"},
    }
