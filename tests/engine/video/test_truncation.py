"""Truncated files in the containers that need not declare a duration."""

import av
import pytest

from signseek_engine.clips.recording import create_recording_from_file
from signseek_engine.errors import UnreadableFileError
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.video import read_frames
from tests.support.videos import render_moving_square, write_video

FRAME_COUNT = 50
CLUSTER_ID = b"\x1f\x43\xb6\x75"
LIVE_WEBM = {"codec": "libvpx", "options": {"live": "1"}}
ENCODINGS = {
    "plain.ts": {},
    "sound.ts": {"sound": ("aac", 2)},
    "camera.m2ts": {},
    "mpeg1.mpg": {"codec": "mpeg1video", "sound": ("mp2", 2)},
    "mpeg2.vob": {"codec": "mpeg2video"},
    "plain.ogv": {"codec": "libvpx"},
    "sound.ogv": {"codec": "libvpx", "sound": ("libopus", 2)},
    "live.webm": LIVE_WEBM,
    "browser.webm": LIVE_WEBM,
}


@pytest.fixture(params=ENCODINGS)
def video_path(request, tmp_path):
    name = request.param
    path = write_video(
        tmp_path / name, render_moving_square(FRAME_COUNT, 96, 128), 25, **ENCODINGS[name]
    )
    if name == "browser.webm":
        path.write_bytes(clear_cluster_sizes(path.read_bytes()))
    return path


def clear_cluster_sizes(data):
    """Mark each cluster's size as unknown, as MediaRecorder does."""
    header, *clusters = data.split(CLUSTER_ID)
    bodies = [b"\xff" + cluster[9 - cluster[0].bit_length() :] for cluster in clusters]
    return CLUSTER_ID.join([header, *bodies])


@pytest.mark.parametrize("padding", [0, 1000])
def test_complete_file_returns_every_frame(video_path, padding):
    video_path.write_bytes(video_path.read_bytes() + bytes(padding))
    assert len(list(read_frames(video_path))) == FRAME_COUNT


def test_file_truncated_within_packet_is_rejected(video_path):
    data = video_path.read_bytes()
    with av.open(video_path) as container:
        offsets = [
            packet.pos for packet in container.demux(video=0) if packet.size > 40 and packet.pos
        ]
    assert len(offsets) > 1
    for offset in offsets[len(offsets) // 2 :][-8:]:
        path = video_path.with_stem(str(offset))
        path.write_bytes(data[: offset + 30])
        with pytest.raises(UnreadableFileError, match="cut short"):
            next(read_frames(path))


@pytest.mark.parametrize("view", [CameraAngle.FRONT, CameraAngle.SIDE])
def test_truncated_file_is_rejected_as_example(video_path, view):
    with av.open(video_path) as container:
        offset = max(packet.pos or 0 for packet in container.demux(video=0) if packet.size > 40)
    video_path.write_bytes(video_path.read_bytes()[: offset + 30])
    with pytest.raises(UnreadableFileError, match="cut short"):
        create_recording_from_file(video_path, view)


def test_complete_file_is_accepted_as_example(video_path):
    recording = create_recording_from_file(video_path, CameraAngle.SIDE)
    assert len(list(read_frames(recording.video))) == FRAME_COUNT


def test_ogg_without_last_page_is_rejected(tmp_path):
    path = write_video(tmp_path / "a.ogv", render_moving_square(FRAME_COUNT), 25, codec="libvpx")
    path.write_bytes(path.read_bytes().rpartition(b"OggS")[0])
    with pytest.raises(UnreadableFileError, match="cut short"):
        next(read_frames(path))


def test_stored_truncated_video_still_plays(tmp_path):
    data = write_video(tmp_path / "a.ts", render_moving_square(FRAME_COUNT), 25).read_bytes()
    assert len(list(read_frames(data[: len(data) // 188 // 2 * 188 + 100]))) > 5
