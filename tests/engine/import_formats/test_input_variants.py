"""Other headings, notations and layouts of the supported sources give the same rows."""

import json
from math import inf

import pytest

from signseek_engine.import_formats.cell_parsers import convert_timecode, parse_words
from signseek_engine.import_formats.clip_names import parse_glosses
from signseek_engine.import_formats.preview import ImportPreview
from tests.support.import_rows import get_glosses, summarise_clips

EXPECTED_CLIPS = [("apple", "lesson.mp4", 0.5, 2.7), ("book", "lesson.mp4", 3.6, 6.2)]
ANKI_NOTES = "apple\t[sound:apple.mp4]\nbook\t[sound:book.mp4]\n"


@pytest.fixture(autouse=True)
def lesson_video(add_video):
    return add_video("lesson.mp4")


@pytest.mark.parametrize(
    "text",
    [
        "Gebärde;Datei;Ende;Anfang\napple;lesson.mp4;2,7;0,5\nbook;lesson.mp4;6,2;3,6",
        "词语,开始时间,结束时间\napple,0.5,2.7\nbook,3.6,6.2",
        "ASL Gloss,t_end,t_start\napple,2.7,0.5\nbook,6.2,3.6",
        "word,video,alku,loppu\napple,lesson.mp4,0.5,2.7\nbook,lesson.mp4,3.6,6.2",
        "word,In,Out\napple,00:00:00:15,00:00:02:21\nbook,00:00:03:18,00:00:06:06",
        "word,start,end\napple,0m0.5s,2.7 sec\nbook,3.6s,0 min 6.2 s",
        "word,file,start,end\napple,lesson.mp4,0.5,2.7\nbook,,3.6,6.2",
        "0.500000\t2.700000\tapple\n3.600000\t6.200000\tbook",
        "0:00.5-0:02.7 apple\n\n0:03.6 - 0:06.2 - book",
    ],
)
def test_sheet_variant_gives_same_clips(parse_file, text):
    assert summarise_clips(parse_file(text)) == EXPECTED_CLIPS


@pytest.mark.parametrize(
    "text",
    ["Timestamp,Sign\n0:01,apple\n0:04,book", "0:01 apple\n0:04 book", "0:01,apple\n0:04,book"],
)
def test_chapter_ends_at_next_start(parse_file, text):
    expected_clips = [("apple", "lesson.mp4", 1, 4), ("book", "lesson.mp4", 4, inf)]
    assert summarise_clips(parse_file(text)) == expected_clips


@pytest.mark.parametrize(
    "text",
    [
        "word,chapter,page\napple,1,2\nbook,3,4",
        "word,file,id,page\napple,lesson.mp4,1,5\nbook,lesson.mp4,2,6",
        "word,file,width,height\napple,lesson.mp4,4,8\nbook,lesson.mp4,4,8",
        "word,Anfang,Ende\napple,fist,flat\nbook,flat,flat",
        "apple,lesson.mp4\nbook,lesson.mp4",
    ],
)
def test_other_columns_are_not_read_as_times(parse_file, text):
    rows = parse_file(text).rows
    assert [(row.gloss, row.clip_range, row.error_message) for row in rows] == [
        *(("apple", None, ""), ("book", None, ""))
    ]


def test_non_drop_timecode_is_counted_at_nominal_rate():
    assert convert_timecode("00:10:00:00", 30000 / 1001) == "600.6000"
    assert convert_timecode("00:10:00;00", 30000 / 1001) == "600.0000"


@pytest.mark.parametrize(
    "items",
    [
        [
            {"word": "apple", "video": {"path": "lesson.mp4", "start": 0.5, "end": 2.7}},
            {"word": "book", "video": {"path": "lesson.mp4", "start": 3.6, "end": 6.2}},
        ],
        [
            {"label": "apple", "video": "lesson.mp4", "segment": [0.5, 2.7]},
            {"label": "book", "video": "lesson.mp4", "segment": [3.6, 6.2]},
        ],
    ],
)
def test_nested_json_times_are_read(parse_file, items):
    assert summarise_clips(parse_file(json.dumps(items), "signs.json")) == EXPECTED_CLIPS


@pytest.mark.parametrize(
    "text",
    [
        f"My deck\nMonday\n#separator:tab\n#html:true\n{ANKI_NOTES}",
        f"#separator:tab\nMy deck\n{ANKI_NOTES}",
        f"#separator:tab\nMy deck\t\nFront\tBack\n{ANKI_NOTES}",
        f"Front\tBack\n{ANKI_NOTES}",
        f"My deck\n{ANKI_NOTES}",
        ANKI_NOTES.replace("sound", "SOUND"),
        "word\tvideo\n" + ANKI_NOTES.replace("sound", "SOUND"),
        f"#separator:comma\n{ANKI_NOTES}",
        "#separator:tab\n" + ANKI_NOTES.replace("\t", ";"),
        "#separator:tab\n" + ANKI_NOTES.replace("\t", "&nbsp;"),
    ],
)
def test_edited_anki_export_gives_same_notes(parse_file, add_video, text):
    add_video("apple.mp4")
    add_video("book.mp4")
    assert [(row.gloss, row.path.name, row.notes) for row in parse_file(text).rows] == [
        *(("apple", "apple.mp4", ""), ("book", "book.mp4", ""))
    ]


@pytest.mark.parametrize(("offset_ms", "start", "warning_count"), [(1000, 1.5, 0), (200, 0.5, 1)])
def test_elan_export_offset_is_added_if_times_lack_it(parse_file, offset_ms, start, warning_count):
    parsed_source = parse_file(
        f'"#file:///a/lesson.mp4 -- offset: {offset_ms}"\nGloss\t\t500\t2500\tapple\n', "a.txt"
    )
    assert summarise_clips(parsed_source) == [("apple", "lesson.mp4", start, start + 2)]
    assert sum("offset" in warning for warning in parsed_source.warnings) == warning_count


def test_sound_caption_is_no_gloss(parse_file):
    text = "WEBVTT\n\n00:00.500 --> 00:01.000\n[Music]\n\n00:02.000 --> 00:03.000\nmusic\n"
    assert get_glosses(parse_file(text, "lesson.vtt")) == ["music"]


@pytest.mark.parametrize(
    "expected_glosses",
    [
        {"1.1 hello": "hello", "1.2 bye": "bye", "Untitled": ""},
        {"#4 sun": "sun", "#BUS": "#BUS", "1.5 litres": "1.5 litres"},
        {"dog": "dog", "dog copy 2": "dog", "hard copy": "hard copy"},
    ],
)
def test_numbering_and_copy_suffix_are_removed_from_names(expected_glosses):
    assert parse_glosses(expected_glosses) == expected_glosses


def test_decimal_comma_does_not_split_word():
    assert parse_words("0,5, half,3,14 m", is_numbered=False) == ("0,5", "half", "3,14 m")


@pytest.mark.parametrize(
    ("rows_text", "expected_glosses"),
    [
        ("Apple,fruit,\nAPPLE,pome,", "1 (Apple)"),
        ("thank_you,thanks,\nThank You,,chin", "1 (thank_you)"),
        ("Run,jog,\nrun,operate,\nCat,,", "2 (Run, Cat)"),
        ("Bill,,a name\nbill,,money", "2 (Bill, bill)"),
        ("LED,lamp,\nled,guided,", "2 (LED, led)"),
    ],
)
def test_case_separates_only_different_signs(parse_file, rows_text, expected_glosses):
    preview = ImportPreview.from_parsed_source(parse_file(f"gloss,words,notes\n{rows_text}"))
    assert preview.summary_text.endswith(f"Glosses: {expected_glosses}.")
