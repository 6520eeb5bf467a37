"""A sign that is still in progress in a clip's last frame."""

import pytest
from typer.testing import CliRunner

from signseek.cli.main import cli_app
from signseek_resources import SAMPLE_QUERY_PATH
from tests.support.cli_runner import parse_json_lines
from tests.support.videos import read_attempt, render_sign_frames, write_video


@pytest.mark.slow
@pytest.mark.parametrize(
    ("frame_slice", "expected"),
    [(slice(None), False), (slice(10, None), False), (slice(16), True)],
    ids=["complete", "trimmed_start", "trimmed_end"],
)
def test_lookup_ranks_sign_and_reports_cut_off(small_lexicon_path, tmp_path, frame_slice, expected):
    path = write_video(tmp_path / "query.ts", render_sign_frames("wave")[frame_slice])
    arguments = ["lookup", "--lexicon", str(small_lexicon_path), str(path)]
    [lookup_result] = parse_json_lines(CliRunner().invoke(cli_app, [*arguments, "--json"]).stdout)
    assert (lookup_result["cut_off"], lookup_result["matches"][0]["gloss"]) == (expected, "wave")
    result = CliRunner().invoke(cli_app, arguments)
    assert ("cut off" in result.stdout, result.exit_code) == (expected, 0)


def test_sample_attempt_is_not_cut_off():
    assert not read_attempt(SAMPLE_QUERY_PATH).is_cut_off
