import os
import signal
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from signseek.cli.main import cli_app
from signseek.cli.output import print_table
from signseek_engine.lexicon.lifecycle import get_default_lexicon_path
from signseek_resources import SAMPLE_QUERY_PATH
from tests.support.cli_runner import OFFLINE_SCRIPT, parse_json_lines, run_signseek, start_signseek
from tests.support.signs import SYNTHETIC_SIGNS, generate_sign_points
from tests.support.videos import (
    render_moving_square,
    render_sign_frames,
    render_signer_frame,
    write_video,
)

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


@pytest.fixture
def run_lookup(small_lexicon_path):
    """Return a function that looks up one file in this process, which is faster."""

    def look_up_file(*arguments):
        command_line = ["lookup", "--json", "--lexicon", small_lexicon_path, *arguments]
        result = CliRunner().invoke(cli_app, list(map(str, command_line)), catch_exceptions=False)
        return parse_json_lines(result.stdout)[0]

    return look_up_file


def get_glosses(record):
    return [match["gloss"] for match in record["matches"]]


@pytest.mark.slow
def test_json_output_has_one_line_per_file_and_continues_after_failure(
    small_lexicon_path, examples_directory
):
    files = [str(examples_directory / f"{name}.mp4") for name in ("wave", "missing", "open")]
    result = run_signseek("--lexicon", small_lexicon_path, "lookup", *files, "--json", "--top", 2)
    wave_record, missing_record, open_record = records = parse_json_lines(result.stdout)
    assert [record["query"] for record in records] == files
    assert [
        get_glosses(wave_record)[0],
        get_glosses(open_record)[0],
        len(wave_record["matches"]),
    ] == ["wave", "open", 2]
    assert wave_record["matches"][0]["score"] > wave_record["matches"][1]["score"]
    assert {"pahmm", "mei", "embedding"} <= wave_record["matches"][0]["scores"].keys()
    assert missing_record.keys() == {"query", "error"}
    assert (result.returncode, result.stderr) == (1, f"{files[1]}: {missing_record['error']}\n")
    assert not get_default_lexicon_path().exists()


@pytest.mark.slow
def test_sample_lookup_opens_no_socket_and_is_labelled_generated():
    result = run_signseek("lookup", "--sample", program=[sys.executable, "-c", OFFLINE_SCRIPT])
    title, heading, *rows, described_line = result.stdout.splitlines()
    assert (result.returncode, result.stderr) == (0, "")
    assert "generated" in title
    assert heading.split()[:2] == ["gloss", "score"]
    assert [row.split()[0] for row in rows] == [str(rank) for rank in range(1, 11)]
    assert rows[0].split()[1] == "book"
    assert described_line.startswith("Also possible, with no example yet: ")


@pytest.mark.slow
def test_video_lookup_opens_no_socket(examples_directory):
    result = run_signseek(
        "lookup", examples_directory / "wave.mp4", program=[sys.executable, "-c", OFFLINE_SCRIPT]
    )
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.slow
def test_each_unusable_file_gets_one_error_line(small_lexicon_path, examples_directory, tmp_path):
    def write_file(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    valid_path = examples_directory / "wave.mp4"
    handless_frames = [
        render_signer_frame(points, draw_hands=False)
        for points in generate_sign_points(SYNTHETIC_SIGNS["wave"])
    ]
    expected_errors = {
        tmp_path / "missing.mp4": "does not exist",
        tmp_path: "folder",
        write_file("empty.mp4", b""): "is empty",
        write_file(
            "half.mp4", valid_path.read_bytes()[: valid_path.stat().st_size // 2]
        ): "cut short",
        write_file("text.mp4", b"Not a video.\n" * 50): "not a video",
        write_file("text.pose", b"Not a pose.\n" * 50): "damaged",
        write_file("list.mp4", b"ffconcat version 1.0\nfile nobody.mp4\n"): "playlist",
        write_video(tmp_path / "still.png", handless_frames[:1], codec="png"): "still picture",
        write_video(tmp_path / "blink.mp4", handless_frames[:3]): "only 3 frames",
        write_video(tmp_path / "sound.mp4", [], sound=("aac", 1)): "sound but no picture",
        write_video(tmp_path / "nobody.mp4", render_moving_square()): "No person",
        write_video(tmp_path / "sleeves.mp4", handless_frames): "No hands",
    }
    result = run_signseek("lookup", *expected_errors, "--lexicon", small_lexicon_path)
    assert (result.returncode, result.stdout) == (1, "")
    for line, (path, expected_error) in zip(
        result.stderr.splitlines(), expected_errors.items(), strict=True
    ):
        assert line.startswith(f"{path}: ")
        assert expected_error in line.removeprefix(str(path))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["typo.db", "x" * 300])
def test_unopenable_lexicon_stops_command(tmp_path, name):
    result = run_signseek("lookup", "--sample", "--json", "--lexicon", tmp_path / name)
    assert (result.returncode, result.stdout) == (1, "")
    assert [name in line for line in result.stderr.splitlines()] == [True]


@pytest.mark.parametrize(("hands", "expected_count"), [("1", 1), ("One", 1), ("2", 2), ("two", 2)])
def test_hands_option_accepts_digit_or_word(run_lookup, hands, expected_count):
    matches = run_lookup("--sample", "--hands", hands)["matches"]
    assert {match["hands"] for match in matches} == {expected_count}


@pytest.mark.slow
@pytest.mark.parametrize("matcher", ["pahmm", "mei", "embedding", "trajectory", "pixel-mei"])
def test_single_matcher_ranks_by_its_own_score(run_lookup, examples_directory, matcher):
    matches = run_lookup(examples_directory / "circle.mp4", "--matcher", matcher)["matches"]
    matcher_scores = [match["scores"][matcher] for match in matches]
    assert (
        [match["score"] for match in matches]
        == sorted(matcher_scores, reverse=True)
        == matcher_scores
    )


@pytest.mark.slow
def test_start_and_end_select_sign_in_video(run_lookup, tmp_path):
    path = write_video(
        tmp_path / "two.mp4", render_sign_frames("circle") + render_sign_frames("open")
    )
    first_record = run_lookup(path, "--end", 2)
    second_record = run_lookup(path, "--start", 2)
    assert [get_glosses(first_record)[0], get_glosses(second_record)[0]] == ["circle", "open"]
    assert second_record["start"] == pytest.approx(first_record["start"] + 2, abs=0.2)
    assert "no frames" in run_lookup(path, "--start", 60)["error"]


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ([], "--sample"),
        (["a.mp4", "--top", "0"], "--top"),
        (["a.mp4", "--hands", "3"], "one, two"),
        (["a.mp4", "--matcher", "dtw"], "pahmm"),
        (["a.mp4", "--start", "2", "--end", "1"], "later than"),
        (["a.mp4", "--end", "nan"], "later than"),
    ],
)
def test_invalid_options_are_rejected(options, expected_message):
    result = CliRunner().invoke(cli_app, ["lookup", *options])
    assert result.exit_code == 2
    assert expected_message in result.stderr


def test_table_aligns_wide_characters_and_replaces_control_codes(capsys):
    print_table([["手", "1"], ["a\x1b[2J", "22"]], text_columns=[0])
    assert capsys.readouterr().out == "手      1\na?[2J  22\n"


@pytest.mark.slow
@posix_only
def test_closed_output_pipe_exits_without_message(small_lexicon_path):
    with start_signseek("lookup", "--sample", "--lexicon", small_lexicon_path) as process:
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == 1


@pytest.mark.slow
@posix_only
def test_sigint_stops_lookup_without_traceback(small_lexicon_path, tmp_path):
    long_video_path = write_video(tmp_path / "long.mp4", [np.zeros((16, 16, 3), np.uint8)] * 4000)
    # A background job ignores SIGINT, and its child processes would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with start_signseek(
        "lookup", SAMPLE_QUERY_PATH, long_video_path, "--json", "--lexicon", small_lexicon_path
    ) as process:
        assert "matches" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate()
    assert (process.returncode, stdout, stderr.strip()) == (130, "", "")
