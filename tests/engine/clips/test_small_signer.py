"""The real tracking networks, run on a rendered signer in a small tile of a large frame."""

import cv2
import numpy as np
import pytest

from signseek_engine.clips import clip as clip_module
from signseek_engine.clips.clip import read_clip, track_frames
from signseek_engine.clips.recording import create_recording_from_file
from signseek_engine.features.poses import FEATURE_FPS, BodyCoordinateSystem
from signseek_engine.video import read_frames
from tests.support.lexicons import make_sign_recording
from tests.support.videos import (
    FRAME_HEIGHT_PIXELS,
    SHOULDER_CENTRE_PIXELS,
    render_sign_frames,
    write_video,
)

pytestmark = pytest.mark.slow


def write_tile_video(path, frame_size, tile_position, tile_scale, *, add_photograph=False):
    """Write a slide of `frame_size` (width, height) with a signer at `tile_position` (x, y)."""
    x, y = tile_position
    tiles = render_sign_frames("wave")
    background = np.full((*frame_size[::-1], 3), (32, 56, 96), np.uint8)
    if add_photograph:
        background[:720, :960] = cv2.resize(tiles[0], (960, 720))
    images = []
    for tile in tiles:
        tile = cv2.resize(tile, None, fx=tile_scale, fy=tile_scale, interpolation=cv2.INTER_AREA)
        images.append(background.copy())
        images[-1][y : y + tile.shape[0], x : x + tile.shape[1]] = tile
    return write_video(path, images)


@pytest.mark.parametrize(
    ("frame_size", "tile_position", "tile_scale", "add_photograph"),
    [
        ((1920, 1080), (1540, 20), 0.75, False),
        ((1920, 1080), (0, 900), 0.5, False),
        ((720, 1280), (470, 1090), 0.5, False),
        ((1920, 1080), (1540, 790), 0.75, True),
    ],
    ids=["top right", "bottom left", "portrait", "beside a photograph"],
)
def test_signer_in_tile_is_tracked_in_frame_coordinates(
    tmp_path, frame_size, tile_position, tile_scale, add_photograph
):
    path = write_tile_video(
        tmp_path / "a.mp4", frame_size, tile_position, tile_scale, add_photograph=add_photograph
    )
    recording = create_recording_from_file(path)
    assert recording.sign.embedding @ make_sign_recording("wave").sign.embedding > 0.8
    origin_pixels = BodyCoordinateSystem.from_track(recording.track).origin * frame_size[1]
    assert origin_pixels == pytest.approx(
        tile_position + SHOULDER_CENTRE_PIXELS * tile_scale,
        abs=0.06 * FRAME_HEIGHT_PIXELS * tile_scale,
    )


def test_ordinary_video_is_decoded_once_and_has_whole_frame_track(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mp4", render_sign_frames("wave"))
    decoded_sources = []

    def record_read_frames(source, *arguments, **options):
        decoded_sources.append(source)
        return read_frames(source, *arguments, **options)

    monkeypatch.setattr(clip_module, "read_frames", record_read_frames)
    np.testing.assert_array_equal(
        read_clip(path).track.points, track_frames(read_frames(path, FEATURE_FPS)).track.points
    )
    assert decoded_sources == [path]
