import csv
import string
from collections import Counter

import numpy as np

from signseek_engine.metadata.glosses import parse_word_list, to_search_text
from signseek_engine.tracking.track import POINT_COUNT, Track
from tools.training.asl_lex import (
    ASL_LEX_LABELS_PATH,
    SENSE_KEY,
    read_asl_lex_coding,
    read_cells_by_code,
)
from tools.training.built_in_text import MEANINGS_PATH, read_tsv_rows
from tools.training.corpus import VIDEO_LABELS_PATH, read_video_clip, read_video_labels

WORDS_PATH = MEANINGS_PATH.with_name("model_labelled_words.tsv")
ASL_LEX_TABLE = "formats/asl-lex/signdata.csv"


def list_column(path, column):
    return [row[column] for row in read_tsv_rows(path)]


def test_each_gloss_has_one_complete_row_in_both_text_tables():
    glosses = list_column(WORDS_PATH, "gloss")
    assert glosses == sorted(set(glosses)) == list_column(MEANINGS_PATH, "gloss")
    assert [row for row in read_tsv_rows(MEANINGS_PATH) if not all(row.values())] == []
    assert all(list_column(WORDS_PATH, "topics"))


def test_no_topic_is_a_one_off_spelling():
    topic_counts = Counter(
        topic for topics in list_column(WORDS_PATH, "topics") for topic in parse_word_list(topics)
    )
    assert [topic for topic, count in topic_counts.items() if count < 5] == []


def test_no_two_glosses_have_the_same_search_text():
    counts = Counter(map(to_search_text, list_column(WORDS_PATH, "gloss")))
    assert [text for text, count in counts.items() if count > 1] == []


def test_videos_cover_every_letter_and_digit():
    digits = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    glosses = [label.gloss for label in read_video_labels() if label.corpus == "letters"]
    assert glosses == [*string.ascii_lowercase, *digits]


def test_cached_track_is_cut_to_the_labelled_time_range(tmp_path):
    label = next(label for label in read_video_labels() if label.clip_id == "cats-archive/027")
    times = np.arange(50) / 10
    track_path = tmp_path / "cats-archive/027.npz"
    track_path.parent.mkdir()
    track_path.write_bytes(Track(times, np.zeros((50, POINT_COUNT, 3))).to_bytes())

    clip = read_video_clip(label, tmp_path / "no-videos", tmp_path)

    assert (clip.id, clip.gloss, clip.split) == ("cats-archive/027", "today", "train")
    assert clip.track.times[[0, -1]].tolist() == [2.7, 4.9]


def test_every_video_is_labelled_or_excluded_with_a_reason(data_directory):
    rows = read_tsv_rows(VIDEO_LABELS_PATH)
    directories = {label.get_video_path(data_directory).parent for label in read_video_labels()}
    video_stems = [path.stem for directory in directories for path in directory.glob("*.mp4")]
    assert len({row["clip"] for row in rows}) == len(rows)
    assert sorted(row["clip"].split("/")[1] for row in rows) == sorted(video_stems)
    assert all(row["gloss"] or row["reason"] for row in rows)


def test_text_tables_have_exactly_the_glosses_of_the_corpus_and_the_coding(data_directory):
    glosses = {label.gloss for label in read_video_labels()}
    glosses.update(read_asl_lex_coding(data_directory / ASL_LEX_TABLE))
    for name in ("wlasl-tracks", "asl5200-tracks"):
        with (data_directory / name / "index.csv").open(newline="", encoding="utf-8") as file:
            glosses.update(row["gloss"] for row in csv.DictReader(file))
    assert glosses == set(list_column(WORDS_PATH, "gloss"))


def test_asl_lex_signs_get_their_labelled_gloss_and_sense(data_directory):
    cells_by_code = read_cells_by_code(data_directory / ASL_LEX_TABLE)
    entry_ids_by_code = {code: cells["EntryID"].strip() for code, cells in cells_by_code.items()}
    labels_by_entry_id = {
        entry_ids_by_code[variant["Code"]]: (gloss, variant[SENSE_KEY])
        for gloss, variants in read_asl_lex_coding(data_directory / ASL_LEX_TABLE).items()
        for variant in variants
    }
    assert labels_by_entry_id.keys() == set(entry_ids_by_code.values())
    assert labels_by_entry_id.keys() >= set(list_column(ASL_LEX_LABELS_PATH, "entry_id"))
    assert labels_by_entry_id["dont_know"] == ("don't know", "")
    assert labels_by_entry_id["fall_1"] == ("autumn", "")
    assert labels_by_entry_id["bat_1"] == ("bat", "animal")
    assert labels_by_entry_id["I_love_you"] == ("i love you", "")
