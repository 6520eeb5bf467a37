import numpy as np
import pytest

from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.live.framing import HANDS_WARNING_HOLD_SECONDS, FramingMonitor, FramingWarning
from signseek_engine.live.sign_detector import compute_frame_pose
from tests.support.live import hold_pose, make_rest_points, make_sign_points, translate_right_hand
from tests.support.signs import make_track_from_points

BRIGHT_FRAME = np.full((48, 64), 120, np.uint8)
DARK_FRAME = np.full((48, 64), 20, np.uint8)
WAVE_POSE = make_sign_points()[10]


def collect_warnings(poses, grey_frames=(BRIGHT_FRAME,), **framing):
    monitor = FramingMonitor()
    track = make_track_from_points(poses, **framing)
    return [
        monitor.process_frame(
            time,
            grey_frames[min(frame_index, len(grey_frames) - 1)],
            compute_frame_pose(time, points),
        )
        for frame_index, (time, points) in enumerate(zip(track.times, track.points, strict=True))
    ]


def test_well_framed_signer_gets_no_warning():
    assert set(
        collect_warnings(
            np.concatenate([make_rest_points(), make_sign_points(), make_sign_points("open")])
        )
    ) == {None}


def test_resting_hands_below_frame_get_no_warning():
    assert set(collect_warnings(make_rest_points(2), centre=(0.66, 0.6), shoulder_width=0.45)) == {
        None
    }


@pytest.mark.parametrize(
    ("expected_warning", "poses", "options"),
    [
        (FramingWarning.TOO_DARK, make_rest_points(2), {"grey_frames": [DARK_FRAME]}),
        (FramingWarning.NO_PERSON, make_rest_points(2) * np.nan, {}),
        (
            FramingWarning.TOO_CLOSE,
            make_rest_points(2),
            {"centre": (0.66, 0.9), "shoulder_width": 0.6},
        ),
        (FramingWarning.TOO_CLOSE, make_rest_points(2), {"shoulder_width": 1.0}),
        (FramingWarning.TOO_FAR, make_rest_points(2), {"shoulder_width": 0.1}),
        (
            FramingWarning.HANDS_OUT_OF_FRAME,
            hold_pose(translate_right_hand(WAVE_POSE, x=-2), 2),
            {},
        ),
        (
            FramingWarning.HANDS_OUT_OF_FRAME,
            hold_pose(translate_right_hand(WAVE_POSE, y=-1), 2),
            {},
        ),
    ],
)
def test_framing_problem_returns_matching_warning(expected_warning, poses, options):
    assert collect_warnings(poses, **options)[-1] is expected_warning


def test_too_dark_takes_priority_over_no_person():
    assert (
        collect_warnings(make_rest_points(2) * np.nan, [DARK_FRAME])[-1] is FramingWarning.TOO_DARK
    )


def test_brief_darkness_gets_no_warning():
    assert set(collect_warnings(make_rest_points(2), [DARK_FRAME] * 5 + [BRIGHT_FRAME])) == {None}


def test_warning_is_debounced_and_clears_after_problem_ends():
    warnings = collect_warnings(
        make_rest_points(4), [DARK_FRAME] * 15 + [BRIGHT_FRAME, DARK_FRAME] * 10 + [BRIGHT_FRAME]
    )
    assert set(warnings[15:35]) == {FramingWarning.TOO_DARK}
    assert warnings[-1] is None


def test_hands_out_of_frame_warning_lasts_for_hold_duration():
    warnings = collect_warnings(
        np.concatenate([hold_pose(translate_right_hand(WAVE_POSE, x=-2), 0.3), make_rest_points(5)])
    )
    assert warnings.count(FramingWarning.HANDS_OUT_OF_FRAME) / FEATURE_FPS == pytest.approx(
        HANDS_WARNING_HOLD_SECONDS, abs=0.2
    )
