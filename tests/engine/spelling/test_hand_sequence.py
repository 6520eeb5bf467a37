import numpy as np
import pytest

from signseek_engine.errors import NoSignError
from signseek_engine.spelling.detection import find_spelled_stretches
from signseek_engine.spelling.hand_sequence import extract_hand_sequence
from signseek_engine.spelling.reader import read_spelling
from signseek_engine.tracking.track import HAND_SLICES, LEFT, RIGHT, Track
from tests.support.signs import make_mirrored_track, make_sign_track, remove_hands


def test_left_hand_is_mirrored_to_right_hand():
    track = make_sign_track("wave")
    right = extract_hand_sequence(track, RIGHT)
    left = extract_hand_sequence(make_mirrored_track(track), LEFT)
    np.testing.assert_allclose(left.points, right.points, atol=1e-4)
    np.testing.assert_array_equal(left.presence, right.presence)


def test_resting_hand_is_absent():
    track = make_sign_track("wave")
    presence = extract_hand_sequence(track, RIGHT).presence
    assert presence[[0, len(presence) // 2, -1]].tolist() == [False, True, False]
    assert not extract_hand_sequence(track, LEFT).presence.any()


@pytest.mark.parametrize(("gap_frame_count", "is_present"), [(2, True), (8, False)])
def test_only_short_gap_is_interpolated(gap_frame_count, is_present):
    track = make_sign_track("wave")
    track.points[10 : 10 + gap_frame_count, HAND_SLICES[RIGHT]] = np.nan
    assert extract_hand_sequence(track, RIGHT).presence[21] == is_present


@pytest.mark.parametrize(
    "track", [Track.from_frames([], []), remove_hands(make_sign_track("wave"), (RIGHT,))]
)
def test_track_without_raised_hand_has_no_spelling(track):
    assert find_spelled_stretches(track) == []
    with pytest.raises(NoSignError, match="No raised hand"):
        read_spelling(track)


@pytest.mark.parametrize(("interval_seconds", "is_present"), [(0.6, True), (1.5, False)])
def test_hold_continues_across_dropped_camera_frames(interval_seconds, is_present):
    track = make_sign_track("wave")
    sparse_track = Track(np.array([0, interval_seconds]), track.points[[10, 11]])
    assert extract_hand_sequence(sparse_track, RIGHT).presence.all() == is_present
