from contextlib import contextmanager

import pytest

from signseek.cli import tracking_progress
from signseek.cli.tracking_progress import map_files_with_progress
from signseek_engine.clips.clip import read_full_rate_track
from signseek_engine.errors import UnreadableFileError
from signseek_engine.util.progress import CancellationToken
from tests.support.videos import render_moving_square, write_video


@pytest.mark.slow
def test_bar_shows_tracked_seconds_of_range_and_closes_before_each_result(tmp_path, monkeypatch):
    video_path = write_video(tmp_path / "square.mp4", render_moving_square(6), frame_rate=1)
    events = []

    @contextmanager
    def record_progress_bar(_description):
        yield CancellationToken(lambda *progress: events.append(progress))
        events.append("closed")

    def track_file(path, cancellation_token):
        return read_full_rate_track(path, 2, 100, cancellation_token=cancellation_token)

    monkeypatch.setattr(tracking_progress, "show_progress_bar", record_progress_bar)
    for path, result in map_files_with_progress(
        track_file, [video_path, tmp_path / "missing.mp4"], 2, 100
    ):
        events.append((path.name, isinstance(result, UnreadableFileError)))

    assert events == [
        *[(second, 4) for second in range(4)],
        "closed",
        ("square.mp4", False),
        "closed",
        ("missing.mp4", True),
    ]
