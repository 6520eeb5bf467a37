"""Input that has a plausible but incorrect second interpretation."""

import pytest

from signseek_engine.import_formats.column_mapping import ImportField, guess_column_mapping
from signseek_engine.metadata.glosses import parse_word_list, split_gloss_into_words
from tests.support.import_rows import get_glosses, summarise_clips

SRT_TEXT = "1\n00:00:00,500 --> 00:00:02,700\napple\n"
EXPECTED_CLIPS = [("apple", "lesson.mp4", 0.5, 2.7)]


@pytest.mark.parametrize("words_heading", ["English", "Word"])
@pytest.mark.parametrize("heading", ["ASL Gloss", "Gloss (DGS)", "sign_gloss", "Glosses", "Glosa"])
def test_gloss_heading_has_priority(parse_file, words_heading, heading):
    (row,) = parse_file(f"{words_heading},{heading}\nthanks,THANK-YOU\n").rows
    assert (row.gloss, row.words) == ("THANK-YOU", ("thanks",))


@pytest.mark.parametrize("heading", ["Gloss ID", "Gloss start", "Glossary", "lip gloss"])
def test_other_heading_containing_gloss_is_not_gloss_column(heading):
    assert guess_column_mapping([heading, "English"])[ImportField.GLOSS] == 1


@pytest.mark.parametrize(
    ("text", "expected_words"),
    [
        ("sit (chair, sofa), seat", ["sit (chair, sofa)", "seat"]),
        ("a [b; (c, d), e]; f", ["a [b; (c, d), e]", "f"]),
        ("a (b, c", ["a (b", "c"]),
        ("1) a (b\n2) c, 3) d", ["a (b", "c", "d"]),
    ],
)
def test_word_list_splits_only_outside_bracket_pairs(text, expected_words):
    assert parse_word_list(text) == expected_words


def test_gloss_and_words_cell_keep_bracketed_text(parse_file):
    assert split_gloss_into_words("SIT (chair, sofa)/SEAT") == ["sit (chair, sofa)", "seat"]
    assert parse_file('gloss,words\nSIT,"sit (chair, sofa)"').rows[0].words == (
        "sit (chair, sofa)",
    )


@pytest.mark.parametrize(
    ("fields", "expected_gloss"),
    [
        ("This sign means {{c1::<b>apple</b>::fruit}}.\t[sound:a.mp4]", "apple"),
        ("{{c1::apple}} is signed {{c2::[sound:a.mp4]}}\t", "apple"),
        ("apple {{c1::[sound:a.mp4]}}\t", "apple"),
        ("eat\tShe {{c1::ate}} it. [sound:a.mp4]", "eat"),
        ("{{c1::apple}} or {{c2::pear}}\t[sound:a.mp4]", ""),
        ("{{c1::red {{c2::apple}}}}\t[sound:a.mp4]", ""),
        ("How is apple signed? {{c1::[sound:a.mp4]}}\t", ""),
    ],
)
def test_cloze_gloss_is_its_only_answer(parse_file, add_video, fields, expected_gloss):
    add_video("a.mp4", 2)
    parsed_source = parse_file(f"#separator:tab\nbook\t\n{fields}\n", "notes.txt")
    assert get_glosses(parsed_source) == ["book", expected_gloss]
    assert any("no gloss: 3." in text for text in parsed_source.warnings) == (not expected_gloss)


@pytest.mark.parametrize(
    ("text", "expected_end"),
    [
        ("1\n00:00:00,5 --> 00:00:03,6\napple\n", 3.6),
        ("1\n00:00:00,500000 --> 00:00:03,06\napple\n", 3.06),
        ("1\n00:00:00,500 --> 00:00:03,1000\napple\n", 4),
        ("WEBVTT\n\n00:00.5 --> 00:03.6\napple\n", 3.6),
    ],
)
def test_subtitle_fraction_is_decimal(parse_file, add_video, text, expected_end):
    add_video("lesson.mp4")
    (row,) = parse_file(text, "lesson.srt").rows
    assert (row.clip_range.start, row.clip_range.end) == (0.5, expected_end)


@pytest.mark.parametrize(
    "content",
    [
        SRT_TEXT,
        SRT_TEXT.replace("\n", "\r\n").encode("utf-16"),
        "WEBVTT\n\n00:00.500 --> 00:02.700\napple\n".encode("utf-8-sig"),
    ],
)
@pytest.mark.parametrize("name", ["lesson.txt", "lesson.srt.txt"])
def test_subtitles_are_detected_by_content(parse_file, add_video, name, content):
    add_video("lesson.mp4")
    assert summarise_clips(parse_file(content, name)) == EXPECTED_CLIPS


def test_sheet_with_timing_cell_is_not_detected_as_subtitles(parse_file):
    text = "gloss\tnotes\napple\t00:00:00,500 --> 00:00:02,700\n"
    assert get_glosses(parse_file(text, "lesson.txt")) == ["apple"]
