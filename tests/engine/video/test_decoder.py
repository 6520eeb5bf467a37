import io
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from signseek_engine import video
from signseek_engine.errors import UnreadableFileError
from signseek_engine.video import Frame, encode_video, read_frames
from tests.support.videos import render_moving_square, write_video

IMAGES = render_moving_square(50)
# Video and audio codecs by suffix, for containers that declare their duration.
CODECS_WITH_DURATION = {
    "mp4": ("libx264", "aac"),
    "mov": ("mjpeg", "pcm_s16le"),
    "mkv": ("libx264", "aac"),
    "webm": ("libvpx", "libopus"),
    "avi": ("mpeg4", "pcm_s16le"),
    "flv": ("libx264", "aac"),
}
STREAMING_CODECS = {
    "ts": ("libx264", "aac"),
    "mpg": ("mpeg2video", "mp2"),
    "ogv": ("libvpx", "libopus"),
}


def read_frame_times(source, **options):
    return [frame.time for frame in read_frames(source, **options)]


def find_red_corner(pixels):
    corners = {
        "top left": (2, 2),
        "top right": (2, -3),
        "bottom left": (-3, 2),
        "bottom right": (-3, -3),
    }
    return max(corners, key=lambda name: pixels[corners[name]].astype(int) @ [1, -1, -1])


@pytest.mark.slow
@pytest.mark.parametrize("suffix", CODECS_WITH_DURATION | STREAMING_CODECS)
def test_video_with_longer_audio_returns_all_frames(tmp_path, suffix):
    codec, audio_codec = (CODECS_WITH_DURATION | STREAMING_CODECS)[suffix]
    path = write_video(tmp_path / f"a.{suffix}", IMAGES, 25, codec=codec, sound=(audio_codec, 5))
    assert read_frame_times(path) == pytest.approx(np.arange(50) / 25, abs=0.002)


@pytest.mark.parametrize(
    ("name", "write_options"),
    [
        ("no-duration.webm", {"codec": "libvpx", "options": {"live": "1"}}),
        ("fragments.mp4", {"options": {"movflags": "frag_keyframe+empty_moov"}}),
        ("late.mp4", {"first_frame": 100}),
        ("hours-late.mkv", {"first_frame": 25 * 3600}),
        ("a.gif", {"codec": "gif"}),
    ],
)
def test_frame_times_start_at_zero(tmp_path, name, write_options):
    path = write_video(tmp_path / name, IMAGES, 25, **write_options)
    assert read_frame_times(path) == pytest.approx(np.arange(50) / 25, abs=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("skipped_seconds", [0, 25])
def test_mp4_trimmed_by_edit_list_is_accepted(tmp_path, skipped_seconds):
    data = bytearray(write_video(tmp_path / "a.mp4", render_moving_square(900)).read_bytes())
    edit_offset = data.find(b"elst") + 12
    (time_scale,) = struct.unpack_from(">I", data, data.find(b"mdhd") + 16)
    _, media_start = struct.unpack_from(">Ii", data, edit_offset)
    struct.pack_into(">Ii", data, edit_offset, 2000, media_start + skipped_seconds * time_scale)
    assert read_frame_times(bytes(data)) == pytest.approx(np.arange(30) / 15)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suffix", "write_options"),
    [
        *((suffix, {"codec": codecs[0]}) for suffix, codecs in CODECS_WITH_DURATION.items()),
        ("mp4", {"options": {"movflags": "faststart"}}),
        ("wmv", {"codec": "wmv2"}),
        ("gif", {"codec": "gif"}),
    ],
)
def test_truncated_video_is_rejected_before_first_frame(tmp_path, suffix, write_options):
    path = write_video(tmp_path / f"a.{suffix}", IMAGES, **write_options)
    data = path.read_bytes()
    with av.open(path) as container:
        packet_offsets = [packet.pos for packet in container.demux() if packet.size][1:35]
    for end in [*range(16, packet_offsets[-1], len(data) // 40), *packet_offsets]:
        with pytest.raises(UnreadableFileError, match="cut short"):
            next(read_frames(data[:end]))


@pytest.mark.parametrize("trailing_data", [b"", b"\n", bytes(100), b"a comment"], ids=len)
def test_gif_with_trailing_data_is_accepted(tmp_path, trailing_data):
    data = write_video(tmp_path / "a.gif", IMAGES, 25, codec="gif").read_bytes()
    assert len(read_frame_times(data + trailing_data)) == len(IMAGES)


def test_real_videos_are_not_reported_as_truncated(data_directory):
    rejected_paths = []
    paths = sorted(data_directory.rglob("*.mp4"))[::5]
    for path in paths:
        try:
            next(read_frames(path))
        except UnreadableFileError:
            rejected_paths.append(path)
    assert paths
    assert not rejected_paths


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_display_matrix_rotates_and_mirrors_frames(tmp_path, rotation, mirror):
    upright = np.flip(IMAGES[:6], axis=2) if mirror else IMAGES[:6]
    stored = list(np.rot90(upright, -rotation // 90, axes=(1, 2)))
    path = write_video(tmp_path / "a.mp4", stored, rotation_degrees=rotation, mirror=mirror)
    pixels = next(read_frames(path)).pixels
    assert (pixels.shape, find_red_corner(pixels)) == ((48, 64, 3), "top left")


def test_non_square_pixels_are_rescaled(tmp_path):
    path = write_video(tmp_path / "a.mp4", IMAGES, pixel_aspect=Fraction(3, 2))
    assert next(read_frames(path)).pixels.shape == (48, 96, 3)


def test_large_frame_is_downscaled_with_same_aspect_ratio(tmp_path):
    path = write_video(tmp_path / "a.mp4", [np.zeros((1920, 1080, 3), np.uint8)] * 5)
    assert next(read_frames(path)).pixels.shape == (960, 540, 3)


def test_resolution_change_keeps_first_frame_size(tmp_path):
    path = tmp_path / "a.mpg"
    write_options = {"codec": "mpeg2video", "rate": 25}
    parts = [
        write_video(
            path, render_moving_square(10, *size), first_frame=first_frame, **write_options
        ).read_bytes()
        for size, first_frame in [((48, 64), 10), ((90, 160), 20)]
    ]
    frames = list(read_frames(b"".join(parts)))
    assert len(frames) > 15
    assert {frame.pixels.shape for frame in frames} == {(48, 64, 3)}


@pytest.mark.parametrize(
    ("rate", "expected_count"), [(10, 20), (15, 30), (24, 30), (30, 30), (120, 30)]
)
def test_frame_rate_is_limited_to_max_fps(tmp_path, rate, expected_count):
    path = write_video(tmp_path / "a.mp4", render_moving_square(2 * rate), rate)
    assert len(read_frame_times(path, max_fps=15)) == pytest.approx(expected_count, abs=1)


def test_time_range_selects_frames_with_original_timestamps(tmp_path):
    path = write_video(tmp_path / "a.mp4", IMAGES, 10)
    assert read_frame_times(path, start_seconds=0.95, end_seconds=1.25) == pytest.approx(
        [1, 1.1, 1.2]
    )


@pytest.mark.slow
def test_long_video_is_rejected_without_time_range(tmp_path):
    path = write_video(
        tmp_path / "a.mp4", render_moving_square(video.MAX_VIDEO_SECONDS + 10), frame_rate=1
    )
    with pytest.raises(UnreadableFileError, match="longer than"):
        read_frame_times(path)
    assert read_frame_times(path, start_seconds=3, end_seconds=5) == [3, 4, 5]


def test_non_utf8_metadata_is_accepted(tmp_path):
    data = write_video(tmp_path / "a.avi", IMAGES, codec="mpeg4").read_bytes()
    assert b"Lavf" in data
    assert len(read_frame_times(data.replace(b"Lavf", b"B\xe4r!"))) == len(IMAGES)


def test_encoded_frames_keep_timestamps():
    uneven_times = [0, 0.04, 0.1, 0.3, 0.33, 0.5]
    data = encode_video(
        Frame(time, pixels)
        for time, pixels in zip(uneven_times, render_moving_square(6, 49, 65), strict=True)
    )
    assert read_frame_times(data) == pytest.approx(uneven_times)
    assert find_red_corner(next(read_frames(data)).pixels) == "top left"
    with av.open(io.BytesIO(data)) as container:
        # Required by most players.
        assert container.streams.video[0].codec_context.pix_fmt == "yuv420p"
