"""Glosses with special characters survive import, search and export, without network access."""

import csv
import shutil
import sys

import pytest

from signseek_engine.lexicon.lifecycle import open_lexicon
from tests.support.cli_runner import OFFLINE_SCRIPT, parse_json_lines, run_signseek
from tests.support.package_helpers import read_sorted_glosses
from tools.benchmarks.package_round_trip import SPECIAL_CHARACTER_GLOSSES

GLOSSES = [*SPECIAL_CHARACTER_GLOSSES, "None"]


def run_offline(lexicon_path, *arguments):
    result = run_signseek(
        "--lexicon", lexicon_path, *arguments, program=[sys.executable, "-c", OFFLINE_SCRIPT]
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.slow
def test_glosses_survive_csv_round_trip(tmp_path):
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["gloss", "topics"], *([gloss, "odd"] for gloss in GLOSSES)])
    source_path = tmp_path / "teacher.db"
    destination_path = tmp_path / "student.db"
    run_offline(source_path, "import", tmp_path / "a.csv")
    entries = parse_json_lines(run_offline(source_path, "search", "--topic", "odd", "--json"))
    assert sorted(entry["gloss"] for entry in entries) == sorted(GLOSSES)
    run_offline(source_path, "export", tmp_path / "b.csv")
    run_offline(destination_path, "import", tmp_path / "b.csv")
    assert read_sorted_glosses(open_lexicon(destination_path)) == sorted(GLOSSES)


@pytest.mark.slow
def test_video_stem_becomes_gloss_with_uppercase_suffix(tmp_path, examples_directory):
    names = ["TRUE", "None", "#BACK", "=A1", "שלום", "안녕하세요"]
    for name in names:
        shutil.copyfile(examples_directory / "wave.mp4", tmp_path / f"{name}.MP4")
    run_offline(tmp_path / "a.db", "import", tmp_path)
    assert read_sorted_glosses(open_lexicon(tmp_path / "a.db")) == sorted(names)
