import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.live.sign_detector import (
    HOLD_TIMEOUT_SECONDS,
    MAX_GESTURE_SECONDS,
    REST_TIMEOUT_SECONDS,
    SignDetector,
    compute_frame_pose,
)
from signseek_engine.tracking.track import BOTH_HANDS_SLICE, HAND_SLICES, RIGHT, mirror_points
from tests.support.live import (
    RAISED_HAND_FRAMES,
    hold_pose,
    make_rest_points,
    make_sign_points,
    make_tracker_script,
    translate_right_hand,
)
from tests.support.signs import SYNTHETIC_SIGNS

WAVE_POINTS = make_sign_points()[RAISED_HAND_FRAMES]
RAISE_AND_SIGN_POINTS = make_sign_points()[:-8]
LOWERING_POINTS = make_sign_points()[-8:]


def detect_signs(script, frame_indices=None):
    """Return the start time and the detected end time of each sign candidate."""
    detector = SignDetector()
    time_ranges = []
    for frame_index in range(len(script)) if frame_indices is None else frame_indices:
        time = frame_index / FEATURE_FPS
        ended_gesture = detector.process_frame(time, compute_frame_pose(time, script[frame_index]))
        if ended_gesture and ended_gesture.is_sign_candidate:
            time_ranges.append((ended_gesture.start_seconds, time))
    return time_ranges


@pytest.mark.parametrize("gloss", SYNTHETIC_SIGNS)
@pytest.mark.parametrize(
    "transform_points", [np.asarray, mirror_points], ids=["right-handed", "left-handed"]
)
def test_sign_is_one_gesture_ending_within_rest_timeout(gloss, transform_points):
    [(start, end)] = detect_signs(
        make_tracker_script(
            make_rest_points(), transform_points(make_sign_points(gloss)), make_rest_points(2)
        )
    )
    assert 1.2 < start < 1.5  # while the hand rises
    assert 2.5 < end < 2.8 + REST_TIMEOUT_SECONDS


def test_consecutive_signs_are_separate_gestures():
    assert len(
        detect_signs(
            make_tracker_script(*map(make_sign_points, SYNTHETIC_SIGNS), make_rest_points())
        )
    ) == len(SYNTHETIC_SIGNS)


def test_resting_hands_start_no_gesture():
    assert detect_signs(make_tracker_script(make_rest_points(5))) == []


def test_brief_dip_does_not_end_gesture():
    assert (
        len(
            detect_signs(
                make_tracker_script(
                    RAISE_AND_SIGN_POINTS,
                    make_rest_points(0.27),
                    WAVE_POINTS,
                    LOWERING_POINTS,
                    make_rest_points(),
                )
            )
        )
        == 1
    )


@pytest.mark.parametrize("frame_count", [1, 2, 3])
def test_briefly_raised_hand_is_not_sign(frame_count):
    assert (
        detect_signs(
            make_tracker_script(make_rest_points(), WAVE_POINTS[:frame_count], make_rest_points())
        )
        == []
    )


def test_untracked_hand_on_raised_arm_continues_gesture():
    untracked_points = WAVE_POINTS[:10].copy()
    untracked_points[:, BOTH_HANDS_SLICE] = np.nan
    assert (
        len(
            detect_signs(
                make_tracker_script(
                    RAISE_AND_SIGN_POINTS,
                    untracked_points,
                    WAVE_POINTS,
                    LOWERING_POINTS,
                    make_rest_points(),
                )
            )
        )
        == 1
    )


def test_hands_leaving_frame_end_gesture():
    untracked_points = make_rest_points()
    untracked_points[:, BOTH_HANDS_SLICE] = np.nan
    assert (
        len(detect_signs(make_tracker_script(untracked_points, WAVE_POINTS, untracked_points))) == 1
    )


def test_signer_leaving_frame_ends_gesture():
    assert (
        len(detect_signs(make_tracker_script(RAISE_AND_SIGN_POINTS, make_rest_points() * np.nan)))
        == 1
    )


def test_final_hold_ends_gesture_and_lowering_is_not_sign():
    [(_, end)] = detect_signs(
        make_tracker_script(
            RAISE_AND_SIGN_POINTS,
            hold_pose(RAISE_AND_SIGN_POINTS[-1], 4),
            LOWERING_POINTS,
            make_rest_points(),
        )
    )
    assert end == pytest.approx(
        len(RAISE_AND_SIGN_POINTS) / FEATURE_FPS + HOLD_TIMEOUT_SECONDS, abs=0.3
    )


def test_sign_after_hold_is_detected_without_rest():
    assert (
        len(
            detect_signs(
                make_tracker_script(
                    RAISE_AND_SIGN_POINTS,
                    hold_pose(RAISE_AND_SIGN_POINTS[-1], 3),
                    WAVE_POINTS,
                    LOWERING_POINTS,
                    make_rest_points(),
                )
            )
        )
        == 2
    )


def test_folded_hands_count_as_resting():
    folded_points = hold_pose(translate_right_hand(WAVE_POINTS[0], 0.6, 1.3), 2)
    [(start, end)] = detect_signs(make_tracker_script(folded_points, WAVE_POINTS, folded_points))
    assert start == pytest.approx(2, abs=0.1)
    assert end < 3 + HOLD_TIMEOUT_SECONDS


def test_hand_close_to_camera_is_not_sign():
    close_up_points = WAVE_POINTS.copy()
    wrists = close_up_points[:, HAND_SLICES[RIGHT]][:, :1]
    close_up_points[:, HAND_SLICES[RIGHT]] = wrists + 3 * (
        close_up_points[:, HAND_SLICES[RIGHT]] - wrists
    )
    assert (
        detect_signs(make_tracker_script(make_rest_points(), close_up_points, make_rest_points()))
        == []
    )


def test_continuous_movement_ends_once_at_max_duration():
    [(start, end)] = detect_signs(make_tracker_script(*[WAVE_POINTS] * 20, make_rest_points()))
    assert end - start == pytest.approx(MAX_GESTURE_SECONDS, abs=0.1)


def test_still_hands_rearm_detector_after_max_duration():
    pause = hold_pose(WAVE_POINTS[-1], 2)
    assert (
        len(
            detect_signs(
                make_tracker_script(
                    *[WAVE_POINTS] * 10, pause, WAVE_POINTS, LOWERING_POINTS, make_rest_points()
                )
            )
        )
        == 2
    )


TWO_SIGN_SCRIPT = make_tracker_script(
    make_rest_points(),
    make_sign_points("circle"),
    make_rest_points(),
    make_sign_points("open"),
    make_rest_points(2),
)


@pytest.mark.slow
@given(st.lists(st.integers(1, 4), min_size=1, max_size=12))
def test_dropping_three_of_four_frames_preserves_sign_count(frame_steps):
    frame_indices = np.cumsum(np.resize(frame_steps, len(TWO_SIGN_SCRIPT)))
    assert (
        len(detect_signs(TWO_SIGN_SCRIPT, frame_indices[frame_indices < len(TWO_SIGN_SCRIPT)])) == 2
    )
