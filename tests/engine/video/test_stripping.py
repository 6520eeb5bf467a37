"""A stripped video contains the same frames and no other data."""

import io
import struct
from fractions import Fraction

import av
import pytest

from signseek_engine.video import read_frames
from signseek_engine.video.stripping import detect_suffix, strip_metadata
from tests.support.private_videos import (
    decode_frame_signatures,
    find_private_data,
    write_private_video,
)
from tests.support.videos import render_moving_square, write_video

HLG_OPTIONS = {"pix_fmt": "yuv420p10le", "color_trc": 18, "color_primaries": 9, "colorspace": 9}
# Input suffix, video codec, audio codec, output suffix, and other options.
FORMATS = [
    ("mp4", "libx264", "aac", "mp4", {"rotation_degrees": 90}),
    ("mp4", "libx264", "aac", "mp4", {"rotation_degrees": 270, "mirror": True}),
    ("mp4", "libx264", "aac", "mp4", {"pixel_aspect": Fraction(4, 3)}),
    ("mp4", "libx264", "aac", "mp4", {"times": [index * index / 25 for index in range(9)]}),
    ("mp4", "libx264", "aac", "mp4", {"first_frame": 100}),
    ("mp4", "libx264", "aac", "mp4", {"add_cover_image": True}),
    ("mp4", "libsvtav1", "aac", "mp4", {}),
    ("mov", "libx265", "aac", "mp4", {"rotation_degrees": 90, **HLG_OPTIONS}),
    ("mov", "mjpeg", "pcm_s16le", "mov", {"rotation_degrees": 180}),
    ("mov", "prores", "pcm_s16le", "mov", HLG_OPTIONS | {"pix_fmt": "yuv422p10le"}),
    ("mov", "qtrle", "pcm_s16le", "mov", {}),
    ("m4v", "mpeg4", "aac", "mp4", {}),
    ("3gp", "h263", "aac", "mov", {}),
    ("mkv", "libx264", "aac", "mkv", {"rotation_degrees": 90}),
    ("mkv", "ffv1", "aac", "mkv", {"pixel_aspect": Fraction(4, 3)}),
    ("webm", "libvpx", "libopus", "webm", {}),
    ("webm", "libvpx-vp9", "libopus", "webm", HLG_OPTIONS | {"pix_fmt": "yuv420p"}),
    ("avi", "mpeg4", "pcm_s16le", "avi", {}),
    ("avi", "libx264", "pcm_s16le", "avi", {}),
    ("avi", "mjpeg", "pcm_s16le", "avi", {}),
    ("avi", "dvvideo", "pcm_s16le", "avi", {"pix_fmt": "yuv420p"}),
    ("flv", "libx264", "aac", "flv", {}),
    ("flv", "flv", "aac", "flv", {}),
    ("ts", "libx264", "aac", "ts", {}),
    ("ts", "libx265", "aac", "ts", {}),
    ("m2ts", "mpeg2video", "mp2", "ts", {}),
    ("mpg", "mpeg1video", "mp2", "mpg", {}),
    ("mpg", "mpeg2video", "mp2", "mpg", {}),
    ("wmv", "wmv2", "mp2", "wmv", {}),
    ("ogv", "libvpx", "libopus", "ogv", {}),
]


def assert_stripped(original):
    stripped = strip_metadata(original)
    assert find_private_data(original)
    assert find_private_data(stripped) == []
    assert decode_frame_signatures(stripped) == decode_frame_signatures(original)
    assert len(list(read_frames(stripped))) == len(list(read_frames(original)))
    assert strip_metadata(stripped) == stripped
    return stripped


@pytest.mark.parametrize(
    ("suffix", "codec", "audio_codec", "expected_suffix", "options"),
    FORMATS,
    ids=["-".join([suffix, codec, *options]) for suffix, codec, _, _, options in FORMATS],
)
def test_stripping_keeps_only_unchanged_frames(
    tmp_path, suffix, codec, audio_codec, expected_suffix, options
):
    path = tmp_path / f"a.{suffix}"
    images = (
        render_moving_square(6, 576, 720)
        if codec == "dvvideo"
        else render_moving_square(20, 96, 128)
    )
    write_private_video(path, images, codec=codec, audio_codec=audio_codec, **options)
    assert detect_suffix(assert_stripped(path.read_bytes())) == f".{expected_suffix}"


def test_gif_loses_comment_xmp_and_trailing_data(tmp_path):
    plain = write_video(tmp_path / "a.gif", render_moving_square(), codec="gif").read_bytes()
    extensions = b"!\xfe\x07PRIVATE\0" + b"!\xff\x0bXMP DataXMP\x07PRIVATE\0"
    assert assert_stripped(plain[:-1] + extensions + b";PRIVATE") == plain


def rewrite_packets(path, transform):
    buffer = io.BytesIO()
    buffer.name = path.name
    with av.open(path) as container, av.open(buffer, "w") as output:
        stream = output.add_stream_from_template(container.streams.video[0])
        for packet in container.demux():
            if packet.size:
                rewritten = av.Packet(transform(bytes(packet)))
                for name in ("pts", "dts", "duration", "time_base", "is_keyframe"):
                    setattr(rewritten, name, getattr(packet, name))
                rewritten.stream = stream
                output.mux(rewritten)
    return buffer.getvalue()


@pytest.mark.parametrize("suffix", ["mp4", "ts"])
@pytest.mark.parametrize(("codec", "header"), [("libx264", b"\x06"), ("libx265", b"\x4e\x01")])
def test_vendor_sei_is_removed_and_adjacent_message_kept(tmp_path, suffix, codec, header):
    vendor_message = b"\x05\xff\x01" + b"0123456789abcdefMDPM PRIVATE".ljust(256, b".")
    light_level_message = b"\x90\x04\0\0\3\1\x90"  # with an emulation prevention byte
    unit = header + vendor_message + light_level_message + b"\x80"

    def insert_unit(packet):
        if suffix == "mp4":
            return len(unit).to_bytes(4) + unit + packet
        offset = packet.index(b"\0\0\1", 4)  # after the access unit delimiter
        return packet[:offset] + b"\0\0\1" + unit + packet[offset:]

    path = write_video(tmp_path / f"a.{suffix}", render_moving_square(), codec=codec)
    stripped = assert_stripped(rewrite_packets(path, insert_unit))
    assert header + light_level_message + b"\x80" in stripped


def test_exif_is_removed_from_motion_jpeg(tmp_path):
    exif = b"Exif\0\0II*\0\x08\0\0\0" + bytes(6) + b"PRIVATE"
    segment = b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif
    path = write_video(tmp_path / "a.avi", render_moving_square(), codec="mjpeg")
    assert_stripped(rewrite_packets(path, lambda packet: packet[:2] + segment + packet[2:]))


def test_audio_and_date_are_removed_from_dv_frames(tmp_path):
    def insert_audio_and_date(packet):
        frame = bytearray(packet)
        frame[6 * 80 + 8 : 6 * 80 + 15] = b"PRIVATE"  # block 6 is the first audio block
        frame[3 * 80 + 13 : 3 * 80 + 18] = b"\x62DATE"  # block 3 is the first VAUX block
        return bytes(frame)

    images = render_moving_square(6, 576, 720)
    path = write_video(tmp_path / "a.avi", images, 25, codec="dvvideo", pix_fmt="yuv420p")
    assert b"DATE" not in assert_stripped(rewrite_packets(path, insert_audio_and_date))


def test_captions_are_removed_from_mpeg2_frames(tmp_path):
    first_slice = b"\0\0\1\1"
    captions = b"\0\0\1\xb2GA94\x03PRIVATE"
    path = write_video(tmp_path / "a.ts", render_moving_square(), 25, codec="mpeg2video")
    assert_stripped(
        rewrite_packets(path, lambda packet: packet.replace(first_slice, captions + first_slice))
    )


def test_apple_hevc_tag_is_kept(tmp_path):
    path = write_video(
        tmp_path / "a.mov", render_moving_square(), codec="libx265", codec_tag="hvc1"
    )
    assert b"hvc1" in strip_metadata(path.read_bytes())


@pytest.mark.parametrize(("skipped_seconds", "milliseconds"), [(0, 2000), (1, 5000), (1, 2000)])
def test_frames_trimmed_by_edit_list_stay_hidden(tmp_path, skipped_seconds, milliseconds):
    data = bytearray(write_video(tmp_path / "a.mp4", render_moving_square(90)).read_bytes())
    offset = data.find(b"elst") + 12
    (time_scale,) = struct.unpack_from(">I", data, data.find(b"mdhd") + 16)
    _, media_start = struct.unpack_from(">Ii", data, offset)
    struct.pack_into(">Ii", data, offset, milliseconds, media_start + skipped_seconds * time_scale)
    assert_stripped(bytes(data) + b"\0\0\0\x0ffreePRIVATE")


def test_video_is_reencoded_if_container_cannot_store_orientation(tmp_path):
    orientation_tag = struct.pack("<HHHII", 1, 0x112, 3, 1, 6)  # one entry: rotate by 90 degrees
    exif = b"Exif\0\0II*\0\x08\0\0\0" + orientation_tag + bytes(4) + b"PRIVATE"
    segment = b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif
    path = write_video(tmp_path / "a.avi", render_moving_square(), codec="mjpeg")
    original = rewrite_packets(path, lambda packet: packet[:2] + segment + packet[2:])
    stripped = strip_metadata(original)
    assert find_private_data(stripped) == []
    for video in (original, stripped):
        assert [frame.pixels.shape for frame in read_frames(video)] == [(64, 48, 3)] * 30


@pytest.mark.parametrize("frame_count", range(20, 24))
def test_edit_list_ending_among_b_frames_is_not_reencoded(tmp_path, frame_count):
    path = tmp_path / "a.mp4"
    with av.open(path, "w", options={"video_track_timescale": "2500"}) as container:
        stream = container.add_stream("libx264", 25, {"x264-params": "b-adapt=0:scenecut=0"})
        stream.codec_context.width = 64
        stream.codec_context.height = 48
        for pixels in render_moving_square():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())
    data = bytearray(path.read_bytes())
    (time_scale,) = struct.unpack_from(">I", data, data.find(b"mvhd") + 16)
    struct.pack_into(">I", data, data.find(b"elst") + 12, frame_count * time_scale // 25)
    stripped = strip_metadata(bytes(data))
    assert decode_frame_signatures(stripped)[:frame_count] == decode_frame_signatures(bytes(data))
    assert len(decode_frame_signatures(stripped)) <= frame_count + 3  # x264 uses three B-frames
    assert strip_metadata(stripped) == stripped
