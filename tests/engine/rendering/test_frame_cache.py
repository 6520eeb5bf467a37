import numpy as np
import pytest

from signseek_engine.clips.attempt import PREVIEW_SIDE_PIXELS
from signseek_engine.errors import UnreadableFileError
from signseek_engine.rendering.frame_cache import FrameCache
from signseek_engine.video import Frame

COLOUR = (200, 100, 20)


def make_frames(height, width):
    return [Frame(time, np.full((height, width, 3), COLOUR, np.uint8)) for time in (1, 1.5, 2)]


@pytest.mark.parametrize(("size", "expected"), [((540, 960), (270, 480)), ((48, 64), (48, 64))])
def test_frames_are_only_downscaled_and_keep_colour(size, expected):
    pixels = FrameCache.from_frames(make_frames(*size), None, PREVIEW_SIDE_PIXELS).decode_frame(1)
    assert pixels.shape[:2] == expected
    assert pixels[0, 0].tolist() == pytest.approx(COLOUR, abs=3)


def test_video_without_frames_is_rejected():
    with pytest.raises(UnreadableFileError, match="no frames"):
        FrameCache.from_frames([], None)


def test_untracked_video_is_cropped_to_foreground_of_all_frames():
    frames = make_frames(90, 160)
    for frame in frames:
        frame.pixels[20:, 65:95] = 0  # the body
    frames[1].pixels[30:40, 25:35] = 0  # a hand, in one frame
    box = FrameCache.from_frames(frames, None).signer_box
    assert 10 < box.left * 90 < 25
    assert 95 < box.right * 90 < 110
    assert (box.top, box.bottom) == (0, 1)


@pytest.mark.parametrize("noise_amplitude", [1, 256])
def test_blank_or_detailed_untracked_video_is_not_cropped(noise_amplitude):
    pixels = np.random.default_rng(0).integers(noise_amplitude, size=(90, 160, 3), dtype=np.uint8)
    frame_cache = FrameCache.from_frames([Frame(0, pixels)], None)
    assert frame_cache.signer_box == frame_cache.frame_box
