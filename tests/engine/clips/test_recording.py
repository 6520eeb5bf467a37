import pytest

from signseek_engine.clips.recording import create_recording_from_file
from signseek_engine.errors import NoSignError, UnreadableFileError
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.video import decoder, read_frames
from tests.support.videos import render_moving_square, write_video

FRAME_RATE = 25


@pytest.mark.parametrize(
    ("name", "codec", "first_frame"),
    [
        ("a.mp4", "libx264", 0),
        ("a.mkv", "libx264", 40),
        ("a.ts", "libx264", 40),
        ("a.mpg", "mpeg1video", 0),
        ("a.avi", "mpeg4", 0),
    ],
)
def test_late_time_range_seeks_and_returns_same_frames(tmp_path, name, codec, first_frame):
    images = render_moving_square(12 * FRAME_RATE)
    path = write_video(tmp_path / name, images, FRAME_RATE, codec=codec, first_frame=first_frame)
    frame_indices = {
        frame.pixels.tobytes(): round(frame.time * FRAME_RATE) for frame in read_frames(path)
    }
    range_frames = list(read_frames(path, start_seconds=10.51, end_seconds=11.51))
    assert [round(frame.time * FRAME_RATE) for frame in range_frames] == list(range(263, 288))
    # An MPEG program stream timestamps only some frames, so a seek may be off by one frame.
    index_errors = {
        abs(frame_indices[frame.pixels.tobytes()] - round(frame.time * FRAME_RATE))
        for frame in range_frames
    }
    assert max(index_errors) <= (name == "a.mpg")
    assert decoder._find_seek_target(path, 10.51)[1] is not None


def test_replaced_video_is_revalidated(tmp_path):
    path = write_video(tmp_path / "a.mkv", render_moving_square(60))
    assert list(read_frames(path, end_seconds=1))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UnreadableFileError, match="cut short"):
        list(read_frames(path, end_seconds=1))


def test_time_range_after_video_end_raises_no_sign_error(tmp_path):
    path = write_video(tmp_path / "a.mp4", render_moving_square())
    with pytest.raises(NoSignError, match="no frames between"):
        create_recording_from_file(path, CameraAngle.SIDE, 50, 51)
