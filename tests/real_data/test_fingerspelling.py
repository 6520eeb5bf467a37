import csv

import pytest
from rapidfuzz.distance import Levenshtein

from signseek_engine.clips.clip import read_clip, read_full_rate_track
from signseek_engine.spelling.detection import find_spelled_stretches, is_spelled
from signseek_engine.spelling.incremental import IncrementalSpellingReader
from signseek_engine.spelling.reader import read_spelling
from signseek_engine.spelling.spelled_words import read_spelled_words
from tests.support.cli_runner import parse_json_lines, run_signseek
from tests.support.signs import make_mirrored_track
from tools.benchmarks.fingerspelling import splice_tracks, thin_track, to_right_handed

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def slow_track(data_directory):
    """Return C-A-L-L from videos that the network never saw, with a rest after each letter."""
    directory = data_directory / "fingerspelling/letters"
    tracks = {letter: read_full_rate_track(directory / f"letter-{letter}.mp4") for letter in "cal"}
    return splice_tracks([to_right_handed(tracks[letter]) for letter in "call"])


@pytest.fixture(scope="module")
def sign_track(data_directory):
    with (data_directory / "queries-studio/index.csv").open(encoding="utf-8") as file:
        name = next(row["file"] for row in csv.DictReader(file) if row["gloss"] == "mother")
    return read_clip(data_directory / "queries-studio" / name).track


def test_slow_spelling_is_read_from_either_hand(slow_track):
    for track in (slow_track, make_mirrored_track(slow_track)):
        reading = read_spelling(track)
        assert (reading.text, reading.words[0].word) == ("call", "call")


def test_spelling_is_found_between_signs_at_low_frame_rate(slow_track, sign_track):
    assert not is_spelled(sign_track)
    phrase = splice_tracks([sign_track, thin_track(slow_track), sign_track])
    [stretch] = find_spelled_stretches(phrase)
    assert sign_track.times[-1] < stretch.start_seconds
    assert stretch.end_seconds < phrase.times[-1] - sign_track.times[-1]
    spelled_track = phrase.slice_by_time(stretch.start_seconds, stretch.end_seconds)
    assert read_spelling(spelled_track).words[0].word == "call"


def test_letters_that_resemble_signs_are_part_of_slow_word(data_directory):
    paths = [data_directory / f"fingerspelling/letters/letter-{letter}.mp4" for letter in "paul"]
    track = splice_tracks([to_right_handed(read_clip(path).track) for path in paths])
    assert [word.gloss for word in read_spelled_words(track)] == ["fs-paul"]


def test_incremental_reader_reports_each_letter_as_it_is_spelled(slow_track):
    reader = IncrementalSpellingReader()
    texts = set()
    for time, points in zip(slow_track.times, slow_track.points, strict=True):
        reader.add_frame(time, points)
        texts.add(reader.text)
    assert {"", "c", "ca", "cal"} <= texts
    assert reader.text == "call"


def test_lookup_spelling_prints_letters_and_words_as_json(data_directory, tmp_path):
    video_path, missing_path = data_directory / "cats-archive/018.mp4", tmp_path / "missing.mp4"
    result = run_signseek("lookup", "--spelling", "--json", "--top", 2, video_path, missing_path)
    reading, failure = parse_json_lines(result.stdout)
    assert list(reading) == ["query", "letters", "words"]
    # Signs follow the word, and add letters to it.
    assert Levenshtein.distance(reading["letters"][:11], "precipitate") <= 2
    assert reading["words"][0] == {"word": "precipitate", "score": pytest.approx(0.6, abs=0.4)}
    assert (list(failure), result.returncode) == (["query", "error"], 1)
