from math import inf

import pytest

from signseek_engine.import_formats.column_mapping import ImportField
from signseek_engine.import_formats.row import TimeUnit
from tests.support.import_rows import summarise_clips

EXPECTED_CLIPS = [("apple", "lesson.mp4", 0.5, 2.7), ("book", "lesson.mp4", 3.6, 6.2)]


@pytest.mark.parametrize(
    ("headings", "apple_times", "book_times"),
    [
        ("start,end,start_time,end_time", "15,81,0.5,2.7", "108,186,3.6,6.2"),
        ("end_time,start,start_time,end", "2.7,15,0.5,81", "6.2,108,3.6,186"),
        ("start_frame,start_time,end_time", "15,0.5,2.7", "108,3.6,6.2"),
        ("start_frame,end_frame,start,end", ",,0.5,2.7", ",,3.6,6.2"),
        ("start,end", "15,81", "108,186"),
        ("start_time,end_time", "500,2700", "3600,6200"),
        ("Start (mm:ss.ms),End (mm:ss.ms)", "0:00.5,0:02.7", "0:03.6,0:06.2"),
        ("From,To", "0:00.5,0:02.7", "0:03.6,0:06.2"),
        ("start,duration", "0.5,2.2", "3.6,2.6"),
        ("Time", "0:00.5 - 0:02.7", "0:03.6-0:06.2"),
    ],
)
def test_times_come_from_one_pair_in_one_unit(
    parse_file, add_video, headings, apple_times, book_times
):
    add_video("lesson.mp4")
    text = f"word,file,{headings}\napple,lesson,{apple_times}\nbook,lesson,{book_times}\n"
    assert summarise_clips(parse_file(text)) == EXPECTED_CLIPS


@pytest.mark.parametrize(
    ("text", "readings", "options", "expected_range"),
    [
        ("start,end\na,a.mp4,15,75", "seconds or frames", {"unit": TimeUnit.FRAMES}, (0.5, 2.5)),
        (
            "start (ms),end (s)\na,a.mp4,1,2",
            "“start (ms)” in ms and “end (s)” in seconds",
            {"unit": TimeUnit.SECONDS},
            (1, 2),
        ),
        (
            "clip start,clip end,sign start,sign end\na,a.mp4,1,5,2,3",
            "“clip start” to “clip end”, or “sign start” to “sign end”",
            {"columns": {ImportField.START: "sign start"}},
            (2, 3),
        ),
    ],
)
def test_two_readings_are_named_until_an_option_selects_one(
    parse_file, add_video, text, readings, options, expected_range
):
    add_video("a.mp4", 100)
    parsed_source = parse_file(f"gloss,file,{text}")
    assert not parsed_source.rows
    assert readings in parsed_source.missing_option_message
    clips = summarise_clips(parse_file(f"gloss,file,{text}", **options))
    assert clips == [("a", "a.mp4", *expected_range)]


def test_ranges_are_checked_against_video_length(parse_file, add_video):
    add_video("a.mp4")
    parsed_source = parse_file("gloss,file,start (s),end (s)\na,a.mp4,7,12\nb,a.mp4,20,22\n")
    overrunning, outside = summarise_clips(parsed_source)
    assert overrunning == ("a", "a.mp4", 7, 12)
    assert "Line 2" in parsed_source.warnings[0]
    assert "20 to 22 (seconds), but its video lasts 9.0 s" in outside


def test_row_without_end_stops_at_next_start_in_its_video(parse_file):
    text = "word,start_time,file\nbook,3.2,a.mp4\napple,0,a.mp4\nmilk,6.4,a.mp4\ncat,1,b.mp4\n"
    assert [clip[2:] for clip in summarise_clips(parse_file(text))] == [
        *((3.2, 6.4), (0, 3.2), (6.4, inf), (1, inf))
    ]


@pytest.mark.parametrize("end", ["0", "-1", "0.0", "0:00", "-1.0"])
def test_end_of_zero_or_minus_one_is_video_end(parse_file, end):
    rows = parse_file(f"gloss,path,start,end\na,a.mp4,0,{end}\nb,a.mp4,1,{end}\n").rows
    assert rows[0].clip_range is None
    assert [row.compute_range_seconds() for row in rows] == [(0, inf), (1, inf)]
    assert not any(row.error_message for row in rows)


def test_sheet_without_file_column_uses_selected_or_same_named_video(parse_file, add_video):
    text = "gloss,start,end\napple,0.5,2.7\nbook,3.6,6.2\n"
    add_video("other.mp4")
    video_path = add_video("lesson.mp4")
    assert summarise_clips(parse_file(text, videos=video_path)) == EXPECTED_CLIPS
    assert summarise_clips(parse_file(text, "lesson.csv")) == EXPECTED_CLIPS
    assert "--videos" in summarise_clips(parse_file(text))[0]


def test_time_of_day_is_not_a_start(parse_file):
    rows = parse_file("gloss,file,time\na,a.mp4,14:32\nb,b.mp4,14:35\n").rows
    assert [row.clip_range for row in rows] == [None, None]
