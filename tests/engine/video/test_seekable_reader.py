from contextlib import closing

import numpy as np
import pytest

from signseek_engine.errors import UnreadableFileError
from signseek_engine.video import read_frames
from signseek_engine.video.seekable_reader import SeekableReader
from tests.support.videos import render_moving_square, write_video


@pytest.mark.parametrize("cache_bytes", [0, 2**20])
@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {}),
        ("a.mkv", "libx264", {}),
        ("a.ts", "libx264", {}),
        ("a.avi", "mpeg4", {}),
        ("a.gif", "gif", {}),
        ("browser.webm", "libvpx", {"live": "1"}),  # declares no duration, and has no index
    ],
)
def test_random_access_matches_sequential_decoding(tmp_path, name, codec, options, cache_bytes):
    images = render_moving_square(75, 32, 32)
    path = write_video(tmp_path / name, images, 25, codec=codec, options=options, gop_size=20)
    expected_frames = list(read_frames(path))
    generator = np.random.default_rng(0)
    with closing(SeekableReader(path, 960, cache_bytes)) as reader:
        assert reader.read_duration() == pytest.approx(3, abs=0.1)
        for index in [74, 0, 20, 0, *generator.integers(0, 75, 12)]:
            for offset in (-1, 0, 1):
                expected = expected_frames[np.clip(index + offset, 0, 74)]
                frame = reader.read_frame(expected_frames[index].time, offset)
                assert frame.time == pytest.approx(expected.time)
                assert np.array_equal(frame.pixels, expected.pixels)
        assert reader.read_frame(99).time == pytest.approx(expected_frames[-1].time)


def test_program_stream_with_estimated_timestamps_is_sought_within_a_frame(tmp_path):
    images = render_moving_square(75, 96, 128)
    path = write_video(tmp_path / "a.mpg", images, 25, codec="mpeg2video", gop_size=20)
    with closing(SeekableReader(path, 960)) as reader:
        for seconds in (2.4, 0, 1.84, 0.9):
            assert reader.read_frame(seconds).time == pytest.approx(seconds, abs=0.041)


def test_lead_returns_earlier_downscaled_frame(tmp_path):
    path = write_video(tmp_path / "a.avi", render_moving_square(75), 25, codec="mjpeg")
    with closing(SeekableReader(path, 32)) as reader:
        frame = reader.read_frame(0.9, max_lead_seconds=0.5)
    assert 0.4 <= frame.time < 0.5
    assert frame.pixels.shape == (24, 32, 3)


def test_text_file_is_rejected(tmp_path):
    (tmp_path / "a.mp4").write_text("not a video")
    with pytest.raises(UnreadableFileError, match="not a video"):
        SeekableReader(tmp_path / "a.mp4", 960)
