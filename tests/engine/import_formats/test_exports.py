"""Files that other programs and corpora write are read with no option."""

import json
from math import inf

import pytest

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats import anki_table
from signseek_engine.metadata.description import Aspect
from tests.support.import_rows import get_glosses, summarise_clips

EXPECTED_CLIPS = [("APPLE", "lesson.mp4", 0.5, 2.7), ("BOOK", "lesson.mp4", 3.6, 6.2)]
SRT_TEXT = "1\n00:00:00,500 --> 00:00:02,700\nAPPLE\n\n2\n00:00:03,600 --> 00:00:06,200\nBOOK\n"
ELAN_MEDIA_LINE = (
    '"#file:///C:/Users/a/lesson.mp4 -- offset: 0, duration: 00:00:09.000 / 9.000 / 9000, '
    'ms per sample: 40.0"\n\n'
)


@pytest.fixture
def lesson_video(add_video):
    add_video("other.mp4")
    return add_video("lesson.mp4")


@pytest.fixture(autouse=True)
def anki_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(anki_table, "user_data_path", lambda *_, **__: tmp_path / "Anki2")


@pytest.mark.parametrize(
    "text",
    [
        "Begin Time - ss.msec|End Time - ss.msec|Gloss|File\n"
        "0.5|2.7|APPLE|lesson.mp4\n3.6|6.2|BOOK|lesson.mp4\n",
        "Begin Time - hh:mm:ss.ms|Begin Time - msec|End Time - hh:mm:ss.ms|End Time - msec|default|"
        "File|File Path\n00:00:00.500|500|00:00:02.700|2700|APPLE|lesson.eaf|C:/a/lesson.eaf\n"
        "00:00:03.600|3600|00:00:06.200|6200|BOOK|lesson.eaf|C:/a/lesson.eaf\n",
        f"{ELAN_MEDIA_LINE}Begin Time - msec|Duration - msec|RH gloss|LH gloss|Translation\n"
        "0|7000|||An apple and a book\n500|2200|APPLE||\n3600|2600|BOOK|BOOK|\n",
        f"{ELAN_MEDIA_LINE}Begin Time - PAL|End Time - PAL|Gloss\n"
        "00:00:00:12|00:00:02:17|APPLE\n00:00:03:15|00:00:06:05|BOOK\n",
        f"{ELAN_MEDIA_LINE}Gloss||00:00:00.500|0.5|00:00:02.700|2.7|00:00:02.200|2.2|APPLE\n"
        "Gloss||00:00:03.600|3.6|00:00:06.200|6.2|00:00:02.600|2.6|BOOK\n"
        "Translation||00:00:00.000|0.0|00:00:07.000|7.0|00:00:07.000|7.0|An apple, a book\n",
        "Week 3\ndefault|Ann|500|2700|APPLE|lesson.eaf|/a/lesson.eaf\n"
        "default|Ann|3600|6200|BOOK|lesson.eaf|/a/lesson.eaf\n",
    ],
)
def test_elan_export_gives_timed_glosses(parse_file, lesson_video, text):
    assert summarise_clips(parse_file(text.replace("|", "\t"), "export.txt")) == EXPECTED_CLIPS


def test_elan_export_with_unknown_tiers_asks_for_one(parse_file, lesson_video):
    text = "A\t\t0.5\t2.7\tAPPLE\nB\t\t3.6\t6.2\tBOOK\n"
    assert "from: A, B" in parse_file(text, "lesson.txt").missing_option_message
    assert summarise_clips(parse_file(text, "lesson.txt", tiers=("B",))) == EXPECTED_CLIPS[1:]


def test_signbank_export_gives_english_senses_and_every_row(parse_file):
    rows = parse_file(
        "Signbank ID,Dataset,Lemma ID Gloss (English),Annotation ID Gloss (English),"
        "Senses (Dutch),Senses (English),Handedness,Strong Hand,Notes\n"
        '1,DEMO,BENCH,BENCH-A,1. bank,"1. bench, seat | 2. sofa",2s,B,'
        '"Note: (True,1,Low (old), flat), Usage: (True,2,Rare)"\n'
        "2,DEMO,GROUP,GROUP,1. groep,1. group,X,C,\n"
    ).rows
    assert [(row.gloss, row.words, row.error_message) for row in rows] == [
        ("BENCH-A", ("bench", "seat", "sofa"), ""),
        ("GROUP", ("group",), ""),
    ]
    assert rows[0].stated == {Aspect.HANDS: "Two hands"}
    assert rows[0].notes == "Note: Low (old), flat\nUsage: Rare"


@pytest.mark.parametrize(
    "text",
    [
        "#separator:tab\n#html:true\napple\t[sound:a.mp4]\nbook\t[sound:b.mp4]\n",
        "#separator:tab,\n#html:true,\n# Week 3,\napple,[sound:a.mp4]\nbook,[sound:b.mp4]\n",
        "apple\t[sound:a.mp4]\n[sound:b.mp4]\t<b>book</b>&nbsp;\n",
        "#separator:Semicolon\n1;apple[sound:a.mp3];[sound:a.mp4]\n2;book;[sound:b.mp4]\n",
        '#html:true\nWhich sign?[sound:a.mp4]\tapple\n"Which sign?<video src=""b.mp4"">"\tbook\n',
    ],
)
def test_anki_export_gives_entries_with_clips_from_profile(parse_file, add_video, text):
    expected_paths = [add_video(f"Anki2/User 1/collection.media/{name}.mp4") for name in "ab"]
    rows = parse_file(text, "notes.txt").rows
    assert [(row.gloss, row.path) for row in rows] == list(
        zip(["apple", "book"], expected_paths, strict=True)
    )


def test_anki_deck_tags_and_other_fields_are_kept(parse_file):
    (row,) = parse_file(
        "#separator:tab\n#html:true\n#guid column:1\n#notetype column:2\n#deck column:3\n"
        "#tags column:6\nx9$k\tBasic\tASL::Unit 1\tapple\tTwist<br>twice\tfood daily_life\n",
        "notes.txt",
    ).rows
    assert (row.gloss, row.notes, row.list_names, row.topics) == (
        *("apple", "Twist\ntwice", ("ASL / Unit 1",), ("food", "daily life")),
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lesson.srt", SRT_TEXT),
        ("lesson.en.srt", SRT_TEXT.replace("APPLE", "{\\an8}<i>APPLE</i>").encode("utf-16")),
        ("lesson.SRT", SRT_TEXT.replace("\n", "\r\n").encode("utf-8-sig")),
        (
            "lesson.vtt",
            "WEBVTT\n\nfirst\n00:00.500 --> 00:02.700 align:start\n<v Ann>APPLE\n\nNOTE aside\n\n"
            "second\n00:00:03.600 --> 00:00:06.200\nBOOK\n",
        ),
    ],
)
def test_subtitles_give_timed_glosses(parse_file, lesson_video, name, content):
    assert summarise_clips(parse_file(content, name)) == EXPECTED_CLIPS


def test_subtitles_with_another_name_need_their_video(parse_file, lesson_video):
    assert "--videos" in summarise_clips(parse_file(SRT_TEXT, "a.srt"))[0]
    assert summarise_clips(parse_file(SRT_TEXT, "a.srt", videos=lesson_video)) == EXPECTED_CLIPS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.srt", SRT_TEXT.replace("00:00:03,600", "3.6"), "only 1 subtitles"),
        ("a.txt", "Gloss\t\t0.5\t2.7\tA\n" * 2 + "Total\n", "Line 3 is not a tier"),
        ("a.vtt", "hello", "no subtitles"),
        ("a.pdf", "%PDF-1.7\nxref\n", "does not read .pdf files"),
        ("a.ods", b"PK\x03\x04", "does not read .ods files"),
        ("a.json", '[\n{"gloss": }]', "Line 2 is not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", "7", "not a list of signs"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unreadable_file_is_named_with_its_cause(parse_file, name, content, message):
    with pytest.raises(UnreadableFileError, match=message):
        parse_file(content, name)


def test_wlasl_frames_apply_only_to_uncut_videos(parse_file, add_video):
    add_video("videos/001.mp4", 2)
    add_video("raw_videos_mp4/abc.mp4")
    add_video("videos/003.mp4", 2)
    instances = [
        {"video_id": video_id, "url": url, "frame_start": start, "frame_end": end}
        | {"signer_id": 5, "source": "site", "bbox": [1, 2, 3, 4]}
        for video_id, url, start, end in [
            ("001", "https://youtu.be/xyz", 101, 150),
            ("002", "https://www.youtube.com/watch?v=abc", 101, 150),
            ("003", "https://example.org/book.mp4", 1, -1),
            ("004", "https://youtu.be/gone", 26, 50),
        ]
    ]
    rows = parse_file(json.dumps([{"gloss": "book", "instances": instances}]), "a.json").rows
    assert [(row.path.name, *row.compute_range_seconds()) for row in rows[:3]] == [
        *(("001.mp4", 0, inf), ("abc.mp4", 4, 6), ("003.mp4", 0, inf))
    ]
    assert (rows[0].credit.signer, rows[0].credit.source) == ("WLASL signer 5", "WLASL, site")
    assert (rows[3].path, rows[3].notes) == (None, "https://youtu.be/gone from 1 to 2 (seconds)")


def test_ms_asl_list_gives_words_and_seconds(parse_file, lesson_video):
    items = [
        {"org_text": f"{text} ", "text": text, "label": 12, "signer_id": 3, "file": "lesson"}
        | {"start": 15, "end": 81, "start_time": start, "end_time": end, "url": "www.a.org/v"}
        for text, _, start, end in EXPECTED_CLIPS
    ]
    assert summarise_clips(parse_file(json.dumps(items), "a.json")) == EXPECTED_CLIPS


@pytest.mark.parametrize(
    "document",
    [
        [{"word": "apple", "video": "a.mp4"}, {"word": "book", "video": "b.mp4", "x": None}],
        {"version": 2, "signs": [{"gloss": "apple", "file": "a"}, {"gloss": "book", "file": "b"}]},
        [{"gloss": "apple", "videos": ["a.mp4"]}, {"gloss": "book", "clips": [{"file": "b.mp4"}]}],
        {"apple": "a.mp4", "book": ["b.mp4"]},
        {"a.mp4": "apple", "b.mp4": "book"},
        {"apple": [{"file": "a.mp4"}], "book": [{"file": "b.mp4"}]},
    ],
)
def test_json_list_gives_glosses_and_clips(parse_file, document):
    rows = parse_file(json.dumps(document), "a.json").rows
    assert [(row.gloss, row.path.stem) for row in rows] == [("apple", "a"), ("book", "b")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '["apple", "book"]'),
        ("a.json", '{"0": "apple", "1": "book"}'),
        ("a.json", '{"apple": 0, "book": 1}'),
        ("a.jsonl", '{"gloss": "apple"}\n\n{"gloss": "book"}\n'),
    ],
)
def test_json_word_list_gives_entries(parse_file, name, text):
    assert get_glosses(parse_file(text, name)) == ["apple", "book"]


@pytest.mark.parametrize("step", [1, -1])
def test_asllvd_columns_may_be_in_any_order(parse_file, step):
    lines = [
        "Main New Gloss,Consultant,Main New Gloss,D Start HS,N-D Start HS,D End HS,N-D End HS,"
        "Session,Scene,Start,End",
        "TWENTY,====,====,,,,,====,,====,====",
        ",Liz,TWENTY,L,,baby-O,,ASL_2008_01_11,2,2635,2661",
    ]
    (row,) = parse_file("\n".join(",".join(line.split(",")[::step]) for line in lines)).rows
    assert (row.gloss, row.path.name, str(row.clip_range)) == (
        *("TWENTY", "ASL_2008_01_11_scene2-camera1.mov", "2635 to 2661 (frames)"),
    )
