import shutil

import pytest

from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.catalogue import read_catalogue
from tests.support.cli_runner import parse_json_lines, run_signseek


@pytest.fixture
def index_path(examples_directory, tmp_path):
    """Two hits, a wrong label, an unknown gloss, a missing file and a row with no gloss."""
    shutil.copytree(examples_directory, tmp_path, dirs_exist_ok=True)
    rows = "wave.mp4,Wave open.mp4,open open.mp4,wave wave.mp4,zebra gone.mp4,wave wave.mp4,"
    (tmp_path / "index.csv").write_text("\n".join(["file,gloss", *rows.split()]))
    return tmp_path / "index.csv"


@pytest.mark.slow
def test_import_reports_summary_progress_and_skipped_files(examples_directory, tmp_path):
    clip_directory = tmp_path / "signs" / "hello"
    lexicon_path = tmp_path / "new.db"
    clip_directory.mkdir(parents=True)
    shutil.copyfile(examples_directory / "wave.mp4", clip_directory / "1.mp4")
    (clip_directory / "2.mp4").touch()
    first_result = run_signseek("import", clip_directory.parent, "--lexicon", lexicon_path)
    assert first_result.returncode == 1
    assert first_result.stdout.splitlines() == [
        "Read as a folder of named clips. Clips: 1. To be skipped: 1. Glosses: 1 (hello).",
        "New entries (1): hello",
        f"Imported into {lexicon_path}. Examples added: 1. Skipped: 1.",
    ]
    assert "2.mp4: The file is empty" in first_result.stderr
    assert "Importing: 1 of 1" in first_result.stderr
    assert read_catalogue(open_lexicon(lexicon_path)).glosses == ["hello"]

    (clip_directory / "2.mp4").unlink()
    second_result = run_signseek("--lexicon", lexicon_path, "import", clip_directory.parent)
    assert second_result.returncode == 0
    assert "Already there: 1. Skipped: 0." in second_result.stdout


@pytest.mark.slow
def test_missing_source_creates_no_lexicon(tmp_path):
    result = run_signseek("import", tmp_path / "typo", "--lexicon", tmp_path / "new.db")
    assert result.returncode == 1
    assert "typo: The file does not exist" in result.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
def test_evaluate_counts_failures_as_misses_and_unlabelled_rows_separately(
    index_path, small_lexicon_path
):
    methods = ["--matcher", "fusion", "--matcher", "pixel-mei", "--hands", "any", "--hands", "2"]
    result = run_signseek(
        "evaluate", index_path, "--lexicon", small_lexicon_path, "--json", *methods
    )
    (report,) = parse_json_lines(result.stdout)
    expected_counts = {
        "entries": 3,
        "queries": 5,
        "failed": 1,
        "not_in_lexicon": 1,
        "unlabelled": 1,
    }
    assert expected_counts.items() <= report.items()
    top_accuracies = {
        name: (accuracy["top"]["1"], accuracy["top"]["5"])
        for name, accuracy in report["accuracy"].items()
    }
    assert top_accuracies == {
        "fusion": (40, 60),
        "fusion+two": (20, 20),
        "pixel-mei": (40, 60),
        "pixel-mei+two": (20, 20),
    }
    assert "gone.mp4: The file does not exist" in result.stderr


@pytest.mark.slow
def test_evaluate_prints_accuracy_rank_table_time_and_memory(index_path, small_lexicon_path):
    result = run_signseek("--lexicon", small_lexicon_path, "evaluate", index_path)
    assert result.returncode == 0
    rows = dict(line.split()[:2] for line in result.stdout.splitlines() if len(line.split()) > 1)
    assert [rows[f"top-{count}"] for count in (1, 5, 10, 20)] == ["40.0%", *["60.0%"] * 3]
    assert [rows[f"{percentage}%"] for percentage in (10, 40, 70, 100)] == ["33.33"] * 2 + [
        "100.00"
    ] * 2
    assert {"MRR", "Time:", "Peak"} <= rows.keys()


@pytest.mark.slow
def test_evaluate_rejects_matcher_unsupported_by_lexicon(index_path):
    result = run_signseek("evaluate", index_path, "--matcher", "pixel-mei")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.count("No entry has a video") == 1
