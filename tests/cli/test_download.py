"""Tests of `signseek download`."""

import pytest
from typer.testing import CliRunner

from signseek.cli.main import cli_app
from signseek_engine.downloads import downloader
from signseek_engine.downloads.consent import DownloadConsent
from signseek_engine.lexicon.edits.entries import add_entry
from signseek_engine.lexicon.edits.word_lists import add_word_list, add_words_to_list
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon.media import read_video
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.video.stripping import strip_metadata
from tests.support.cli_runner import parse_json_lines, run_signseek
from tests.support.fake_archive_server import NO_DELAY_CONFIG
from tests.support.lexicons import read_entry_by_gloss
from tests.support.videos import render_moving_square, write_video


@pytest.fixture
def lexicon(tmp_path):
    return create_lexicon(tmp_path / "asl.db", "ASL")


@pytest.fixture
def run_download(lexicon, monkeypatch):
    """Return a function that runs the command in this process, which is faster."""
    monkeypatch.setattr(downloader, "HttpClientConfig", lambda: NO_DELAY_CONFIG)
    return lambda *arguments: CliRunner().invoke(
        cli_app, [f"--lexicon={lexicon.path}", "download", *arguments]
    )


@pytest.mark.slow
def test_downloaded_word_can_be_looked_up(archive_server, lexicon, examples_directory):
    video = examples_directory / "circle.mp4"
    archive_server.add_item("circleASL", "circle,ring-noun", video.read_bytes())
    result = run_signseek("download", "circle", "--yes", "--lexicon", lexicon.path)
    assert (result.returncode, result.stdout) == (0, f"Added 1 video to {lexicon.path}.\n")
    [example] = read_entry_by_gloss(lexicon, "circle").forms[0].examples
    assert read_video(lexicon, example.video_hash) == strip_metadata(video.read_bytes())
    [lookup_result] = parse_json_lines(
        run_signseek("lookup", video, "--json", "--lexicon", lexicon.path).stdout
    )
    assert lookup_result["matches"][0]["gloss"] == "circle"


@pytest.mark.slow
def test_consent_is_requested_once_and_can_be_withdrawn(archive_server, run_download):
    archive_server.add_item("a", "rain")
    refused_result = run_download("zebra")
    assert f"• {DownloadConsent().host}: " in refused_result.stderr
    assert "--yes" in str(refused_result.exception)
    assert not archive_server.requested_paths

    run_download("zebra", "--yes")
    repeated_result = run_download("zebra")
    assert "internet address" not in repeated_result.stderr
    assert (repeated_result.exit_code, "no video of: zebra." in repeated_result.stderr) == (1, True)

    assert run_download("--withdraw").exit_code == 0
    assert "--yes" in str(run_download("rain").exception)
    assert not archive_server.get_requested_paths("/metadata/")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "expected_identifiers"),
    [(["--list", "unit 1"], "b"), (["--all"], "ab"), (["--new-words"], "abc")],
)
def test_scope_option_selects_videos(
    archive_server, lexicon, run_download, options, expected_identifiers
):
    for identifier, title in zip("abc", ["rain", "snow", "hail"], strict=True):
        archive_server.add_item(identifier, title, rights="")
    with lexicon.begin_write_transaction() as connection:
        for gloss in ("rain", "snow"):
            add_entry(connection, EntryText(gloss))
        add_words_to_list(connection, add_word_list(connection, "Unit 1"), ["snow"])
    result = run_download("--yes", *options)
    assert archive_server.get_requested_paths("/metadata/") == list(expected_identifiers)
    assert "snow: It is not marked as public domain." in result.stderr


@pytest.mark.slow
def test_invalid_arguments_fail_before_any_request(archive_server, run_download):
    assert run_download().exit_code == 2
    assert "no list “Unit 9”" in str(run_download("--yes", "--list", "Unit 9").exception)
    assert not archive_server.requested_paths


@pytest.mark.slow
def test_offline_download_stops_at_first_word(run_download):
    assert "cannot be reached" in str(run_download("--yes", "rain", "snow").exception)


@pytest.fixture
def popsign_rain(popsign_server, lexicon, tmp_path):
    """Add the entry "rain", and serve a PopSign clip of it."""
    with lexicon.begin_write_transaction() as connection:
        add_entry(connection, EntryText("rain"))
    video = write_video(tmp_path / "a.mp4", render_moving_square(4)).read_bytes()
    popsign_server.add_clip("rain", video, read_entry_by_gloss(lexicon, "rain").forms[0].key)


@pytest.mark.slow
@pytest.mark.usefixtures("popsign_rain")
def test_source_option_limits_requests_and_consent(archive_server, popsign_server, run_download):
    result = run_download("rain", "--source", "popsign", "--yes")
    assert (result.exit_code, result.stdout.startswith("Added 1 video ")) == (0, True)
    assert "--yes" in str(run_download("rain", "--source", "archive").exception)
    assert run_download("rain").exit_code == 0
    assert (popsign_server.requested_titles, archive_server.requested_paths) == (["rain"], [])
    run_download("--withdraw")
    assert "--yes" in str(run_download("rain", "--source", "popsign").exception)


@pytest.mark.slow
@pytest.mark.usefixtures("popsign_rain")
def test_unreachable_popsign_does_not_block_archive(archive_server, popsign_server, run_download):
    archive_server.add_item("a", "rain", rights="")
    popsign_server.shutdown()
    popsign_server.socket.close()
    assert "cannot be reached" in str(run_download("rain", "--yes").exception)
    assert archive_server.get_requested_paths("/metadata/") == ["a"]
