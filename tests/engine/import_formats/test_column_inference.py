import pytest

from signseek_engine.import_formats.column_mapping import ImportField
from signseek_engine.metadata.description import Aspect
from tests.support.import_rows import get_glosses, summarise_clips


@pytest.mark.parametrize(
    "text",
    [
        "text,label\napple,12\nbook,40\n",
        "label,name,split\n0,apple,train\n1,book,test\n",
        "label,English\n0,apple\n1,book\n",
        "class_id,class_name\n0,apple\n1,book\n",
        "gloss,word\n,apple\n,book\n",
    ],
)
def test_gloss_is_the_column_of_words(parse_file, text):
    assert get_glosses(parse_file(text)) == ["apple", "book"]


@pytest.mark.parametrize("heading", ["gloss", "label"])
def test_number_signs_keep_their_glosses(parse_file, heading):
    assert get_glosses(parse_file(f"{heading},English\n1,one\n20,twenty\n")) == ["1", "20"]


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("label,Dutch,French\n1,appel,pomme\n", "“Dutch” (appel) or in “French” (pomme)"),
        ("gloss,word\n12,apple\n", "“word” (apple) or in “gloss” (12)"),
    ],
)
def test_two_possible_gloss_columns_are_named(parse_file, text, readings):
    assert readings in parse_file(text).missing_option_message
    assert parse_file(text, columns={ImportField.GLOSS: "1"}).rows[0].gloss.isdecimal()


@pytest.mark.parametrize(
    "text",
    [
        "Sign,English\na.mp4,apple\n",
        "gloss,Recording\napple,a.mp4\n",
        "gloss,video,Recording\napple,yes,a.mp4\n",
        "gloss,video_id\napple,a\n",
    ],
)
def test_file_is_the_column_that_names_clips(parse_file, add_video, text):
    add_video("a.mp4")
    assert summarise_clips(parse_file(text))[0][:2] == ("apple", "a.mp4")


def test_strong_hand_column_of_handshapes_is_not_a_hand_count(parse_file):
    rows = parse_file("gloss,Strong hand\na,1\nb,5\nc,L\n").rows
    assert [(list(row.stated), row.handedness) for row in rows] == [([Aspect.HANDSHAPE], "")] * 3


@pytest.mark.parametrize("heading", ["Video", "YouTube link"])
def test_web_link_is_kept_in_notes_until_its_video_is_saved(parse_file, add_video, heading):
    text = (
        f"Word,{heading},Notes\nbook,https://www.youtube.com/watch?v=abc,open\n"
        "house,youtu.be/xyz,\n"
    )
    add_video("watch.mp4")
    parsed_source = parse_file(text)
    assert [(row.path, row.notes, row.error_message) for row in parsed_source.rows] == [
        (None, "open\nhttps://www.youtube.com/watch?v=abc", ""),
        (None, "youtu.be/xyz", ""),
    ]
    assert "“abc.mp4”" in parsed_source.warnings[0]
    expected_paths = [add_video("abc.mp4"), add_video("House in ASL [xyz].mp4")]
    assert [row.path for row in parse_file(text).rows] == expected_paths
