import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.errors import NoSignError
from signseek_engine.video import read_frames
from signseek_engine.video.region import Region
from signseek_engine.video.replay_buffer import (
    MAX_FRAME_GAP_SECONDS,
    REPLAY_SECONDS,
    JpegFrame,
    ReplayBuffer,
    mux_jpeg_frames,
)


def make_frame(time_seconds, blue_level, width=32):
    return JpegFrame.from_bgr(time_seconds, np.full((24, width, 3), (blue_level, 0, 0), np.uint8))


@given(st.lists(st.tuples(st.floats(0, 4), st.binary(min_size=1, max_size=60))))
def test_buffer_stays_within_both_limits(steps):
    buffer = ReplayBuffer(max_bytes=100)
    current_time = 0
    for gap_seconds, data in steps:
        current_time += gap_seconds
        buffer.append_frame(JpegFrame(current_time, data, (1, 1)))
        assert buffer.size_bytes == sum(len(frame.data) for frame in buffer.frames) <= 100
        assert all(frame.time >= current_time - REPLAY_SECONDS for frame in buffer.frames)
    buffer.discard_expired_frames(current_time + REPLAY_SECONDS + 1)
    assert (len(buffer.frames), buffer.size_bytes) == (0, 0)


def test_replay_keeps_colours_and_times_but_shortens_pause():
    buffer = ReplayBuffer()
    for time_seconds, level in [
        (0, 40),
        (0.1, 80),
        (1, 80),
        (3, 120),
        (3.1, 160),
        (3.2, 200),
        (8, 200),
    ]:
        buffer.append_frame(make_frame(500 + time_seconds, level))
    frames = list(read_frames(mux_jpeg_frames(buffer.frames), is_new_video=True))
    gaps = np.diff([frame.time for frame in frames])
    assert gaps == pytest.approx([0.1, MAX_FRAME_GAP_SECONDS, 0.1, 0.1])
    assert [frame.pixels[5, 5, 2] for frame in frames] == pytest.approx(range(40, 201, 40), abs=4)


def test_resized_window_restarts_buffer():
    buffer = ReplayBuffer()
    for index in range(8):
        buffer.append_frame(make_frame(index / 10, 30 * index, 32 if index < 6 else 40))
    assert [frame.size for frame in buffer.frames] == [(40, 24)] * 2
    with pytest.raises(NoSignError, match="Nothing moved"):
        mux_jpeg_frames(buffer.frames)


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4).map(sorted))
def test_region_crop_is_never_empty(edges):
    assert min(Region(*edges).crop_pixels(np.zeros((7, 9, 3), np.uint8)).shape) >= 2
