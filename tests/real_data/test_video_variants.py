"""One sign, encoded in the formats that phones, browsers and video editors produce."""

from fractions import Fraction
from functools import cache

import cv2
import numpy as np
import pytest
from av.video.reformatter import ColorTrc

from signseek_engine.clips.clip import read_clip
from signseek_engine.errors import UnreadableFileError
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.search.searcher import Searcher
from signseek_engine.video import read_frames
from tests.support.hdr import convert_sdr_to_nits, encode_hdr_signal
from tests.support.signs import SYNTHETIC_SIGNS, generate_sign_points
from tests.support.videos import render_moving_square, render_signer_frame, write_video

MIN_COSINE_SIMILARITY = 0.9  # between two embeddings
BT2020 = 9  # FFmpeg's constant for that colour space
HDR_OPTIONS = {
    "codec": "libx265",
    "pix_fmt": "yuv420p10le",
    "colorspace": BT2020,
    "color_primaries": BT2020,
}


@cache
def render_frames(frame_rate=15):
    return [
        render_signer_frame(points)
        for points in generate_sign_points(SYNTHETIC_SIGNS["circle"], 1, frame_rate=frame_rate)
    ]


def make_transforming_writer(transform, **options):
    return lambda path: write_video(
        path, [transform(frame) for frame in render_frames()], **options
    )


def make_writer(**options):
    return make_transforming_writer(lambda frame: frame, **options)


def make_hdr_writer(transfer):
    def encode_frame(frame):
        signal = encode_hdr_signal(convert_sdr_to_nits(frame.reshape(-1, 3)), transfer)
        return (255 * signal).round().astype(np.uint8).reshape(frame.shape)

    return make_transforming_writer(encode_frame, **HDR_OPTIONS, color_trc=transfer)


def make_rotating_writer(degrees):
    return make_transforming_writer(
        lambda frame: np.rot90(frame[:, 60:-60], -degrees // 90), rotation_degrees=degrees
    )


def make_padding_writer(row_padding, column_padding):
    return make_transforming_writer(
        lambda frame: np.pad(
            frame, [(row_padding, row_padding), (column_padding, column_padding), (0, 0)]
        )
    )


def make_high_rate_writer(frame_rate):
    """Repeat each frame to reach `frame_rate`, because rendering every frame would be slow."""
    repeat_count = frame_rate // 15
    return lambda path: write_video(
        path, [frame for frame in render_frames() for _ in range(repeat_count)], frame_rate
    )


def write_variable_rate_video(path):
    """Write 30, then 10, then 15 frames per second, as a phone does in low light."""
    section_length = len(render_frames(30)) // 3
    frame_indices = [
        index
        for index in range(3 * section_length)
        if index % (1, 3, 2)[index // section_length] == 0
    ]
    return write_video(
        path,
        [render_frames(30)[index] for index in frame_indices],
        30,
        times=[index / 30 for index in frame_indices],
    )


VARIANT_WRITERS = {
    **{f"portrait-{degrees}.mov": make_rotating_writer(degrees) for degrees in (90, 180, 270)},
    "hevc.mov": make_writer(codec="libx265"),
    "hlg.mov": make_hdr_writer(ColorTrc.ARIB_STD_B67),
    "pq.mov": make_hdr_writer(ColorTrc.SMPTE2084),
    "browser.webm": make_writer(codec="libvpx", options={"live": "1"}, bit_rate=10**6),
    "uneven.mp4": write_variable_rate_video,
    "60.mp4": make_high_rate_writer(60),
    "240.mp4": make_high_rate_writer(240),
    "squeezed.mp4": make_transforming_writer(
        lambda frame: cv2.resize(frame, (320, 360)), pixel_aspect=Fraction(3, 2)
    ),
    "odd.mov": make_transforming_writer(lambda frame: frame[:-1, :-3], codec="mjpeg"),
    "a.gif": make_writer(codec="gif"),
    "letterbox.mp4": make_padding_writer(246, 0),
    "pillarbox.mp4": make_padding_writer(0, 200),
    "sound-first.mp4": make_writer(sound=("aac", 3)),
    "cover-first.mp4": make_writer(add_cover_image=True),
    "cover-first.mkv": make_writer(add_cover_image=True),
    "IMG 100% 수어: ä.MOV": make_writer(),
}


@pytest.fixture(scope="module")
def searcher(small_lexicon_path):
    return Searcher.from_lexicon(open_lexicon(small_lexicon_path))


@pytest.fixture(scope="module")
def reference_sign(examples_directory):
    return read_clip(examples_directory / "circle.mp4").extract_sign()


@pytest.mark.parametrize("name", VARIANT_WRITERS)
def test_video_variant_matches_reference_clip(tmp_path, searcher, reference_sign, name):
    query = read_clip(VARIANT_WRITERS[name](tmp_path / name)).to_query()
    assert searcher.rank_entries(query).get_top_matches(1)[0].gloss == "circle"
    assert query.sign.embedding @ reference_sign.embedding > MIN_COSINE_SIMILARITY
    assert (query.sign.start_seconds, query.sign.end_seconds) == pytest.approx(
        (reference_sign.start_seconds, reference_sign.end_seconds), abs=0.15
    )


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "bmp", "tiff", "gif", "avif"])
def test_image_file_is_reported_as_still_picture(tmp_path, suffix):
    cv2.imwrite(path := tmp_path / f"a.{suffix}", render_frames()[0])
    with pytest.raises(UnreadableFileError, match="still picture"):
        next(read_frames(path))


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [("m4a", "aac"), ("mp3", "mp3"), ("wav", "pcm_s16le"), ("flac", "flac"), ("aac", "aac")],
)
def test_audio_file_is_reported_as_sound_only(tmp_path, suffix, codec):
    with pytest.raises(UnreadableFileError, match="sound but no picture"):
        next(read_frames(write_video(tmp_path / f"a.{suffix}", [], sound=(codec, 1))))


LINK_FILE_CONTENTS = {
    "a.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nreal.ts\n#EXT-X-ENDLIST\n",
    "a.ffconcat": "ffconcat version 1.0\nfile real.ts\n",
    "a.pls": "\ufeff[playlist]\nFile1=real.ts\n",
    "a.url": "[InternetShortcut]\nURL=real.ts\n",
    "a.xspf": '<?xml version="1.0"?><playlist><location>real.ts</location></playlist>',
    "saved-page.mp4": '<!DOCTYPE html><video src="real.ts"></video>',
}


@pytest.mark.parametrize("name", LINK_FILE_CONTENTS)
def test_playlist_or_link_is_not_followed(tmp_path, monkeypatch, name):
    monkeypatch.chdir(write_video(tmp_path / "real.ts", render_moving_square()).parent)
    (tmp_path / name).write_text(LINK_FILE_CONTENTS[name], encoding="utf-8")
    with pytest.raises(UnreadableFileError, match="is not followed"):
        next(read_frames(tmp_path / name))
