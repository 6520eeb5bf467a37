import numpy as np
import pytest

from signseek_engine.clips.clip import TrackedClip
from signseek_engine.errors import NoSignError
from signseek_engine.features.poses import (
    FEATURE_FPS,
    NO_HANDS_MESSAGE,
    NO_PERSON_MESSAGE,
    PoseSequence,
    compute_palm_sizes,
    normalise_track,
)
from signseek_engine.features.segmentation import (
    NO_SIGN_MESSAGE,
    TOO_FEW_HAND_FRAMES_MESSAGE,
    find_sign_span,
)
from signseek_engine.features.sign import MAX_SIGN_FRAMES, MIN_SIGN_FRAMES
from signseek_engine.features.trajectory import (
    CAMERA_DISTANCE,
    PALM_LENGTH_AT_CHEST,
    TRAJECTORY_WINDOW_FRAMES,
    compute_trajectory_features,
    estimate_hand_positions,
)
from signseek_engine.tracking.track import HAND_SLICES, LEFT, RIGHT, Track
from tests.support.signs import (
    REST_SECONDS,
    SYNTHETIC_SIGNS,
    TRANSITION_SECONDS,
    SyntheticSign,
    generate_sign_points,
    make_body_points,
    make_mirrored_track,
    make_right_hand,
    make_sign_track,
    make_track_from_points,
    remove_hands,
)

TIMES = np.arange(3 * TRAJECTORY_WINDOW_FRAMES) / FEATURE_FPS
SIGN_START_SECONDS = REST_SECONDS + TRANSITION_SECONDS


def make_two_hand_poses(x, y, size=1):
    hands = [make_right_hand() * size + [*wrist, 0] for wrist in np.broadcast(x, y)]
    return PoseSequence(
        np.array([make_body_points(hand, hand) for hand in hands]), np.ones((len(hands), 2))
    )


def compute_midpoint_features(x, y):
    return compute_trajectory_features(make_two_hand_poses(x, y))[len(TIMES) // 2]


def test_linear_trajectory_has_expected_velocity_and_one_eigenvalue():
    features = compute_midpoint_features(2 * TIMES, -1.5 * TIMES)[RIGHT]
    assert features[3:] == pytest.approx([2, -1.5, 0, 1, 0], abs=0.03)


def test_circular_trajectory_has_two_equal_eigenvalues():
    angles = 2 * np.pi * np.arange(len(TIMES)) / TRAJECTORY_WINDOW_FRAMES
    features = compute_midpoint_features(0.3 * np.cos(angles), 0.3 * np.sin(angles))[RIGHT]
    assert features[6:] == pytest.approx([0.5, 0.5], abs=0.01)


def test_noisy_hold_has_zero_velocity_and_eigenvalues():
    features = compute_midpoint_features(
        *np.random.default_rng(0).normal(0, 0.003, (2, len(TIMES)))
    )[RIGHT]
    assert features[3:] == pytest.approx(0, abs=0.07)


def test_left_hand_features_match_mirrored_right_hand():
    left, right = compute_midpoint_features(TIMES - 0.8, TIMES**2)
    assert left == pytest.approx(right, abs=1e-5)


def test_doubled_hand_size_halves_camera_distance():
    scale_at_chest = (
        PALM_LENGTH_AT_CHEST / compute_palm_sizes(make_two_hand_poses(TIMES, 0).points)[0, RIGHT]
    )
    depths = [
        estimate_hand_positions(make_two_hand_poses(TIMES, 0, scale_at_chest * factor))[0, RIGHT, 2]
        for factor in (1, 2)
    ]
    assert depths == pytest.approx([0, CAMERA_DISTANCE / 2], abs=1e-4)


def test_poses_are_invariant_to_position_scale_tilt_and_frame_rate():
    cos, sin = np.cos(0.4), np.sin(0.4)
    tilted_points = generate_sign_points(SYNTHETIC_SIGNS["circle"], frame_rate=60) @ [
        [cos, sin, 0],
        [-sin, cos, 0],
        [0, 0, 1],
    ]
    poses = normalise_track(make_track_from_points(tilted_points, (0.3, 0.6), 0.12, frame_rate=60))
    expected = generate_sign_points(SYNTHETIC_SIGNS["circle"])
    assert poses.points[: len(expected)] == pytest.approx(expected, abs=1e-4)


def test_untracked_hand_follows_arm_and_has_low_visibility():
    track = make_sign_track("circle")
    track.points[12:17, HAND_SLICES[RIGHT]] = np.nan
    poses = normalise_track(track)
    assert np.flatnonzero(poses.hand_visibility[:, RIGHT] < 0.5).tolist() == [12, 13, 14, 15, 16]
    assert poses.points == pytest.approx(generate_sign_points(SYNTHETIC_SIGNS["circle"]), abs=1e-4)


@pytest.mark.parametrize("gloss", SYNTHETIC_SIGNS)
def test_span_excludes_rest_and_detects_hand_count(gloss):
    sign = TrackedClip(make_sign_track(gloss, seconds=1.2, noise=0.004)).extract_sign()
    assert (sign.start_seconds, sign.end_seconds) == pytest.approx(
        (SIGN_START_SECONDS, SIGN_START_SECONDS + 1.2), abs=0.15
    )
    assert sign.two_handed == SYNTHETIC_SIGNS[gloss].two_handed


def test_signing_hand_is_strong_hand():
    track = make_sign_track("wave")
    assert [
        find_sign_span(normalise_track(variant)).strong_hand
        for variant in (track, make_mirrored_track(track))
    ] == [RIGHT, LEFT]


def test_brief_hand_lift_is_not_selected_as_sign():
    lift_points = generate_sign_points(SYNTHETIC_SIGNS["circle"], seconds=0.1)
    sign = TrackedClip(
        make_track_from_points(
            np.concatenate([lift_points, generate_sign_points(SYNTHETIC_SIGNS["wave"])])
        )
    ).extract_sign()
    assert sign.start_seconds == pytest.approx(
        len(lift_points) / FEATURE_FPS + SIGN_START_SECONDS, abs=0.15
    )


def test_sign_frame_count_is_clamped_to_limits():
    fast_track = make_track_from_points(generate_sign_points(SYNTHETIC_SIGNS["wave"])[12:16])
    slow_track = make_sign_track("wave", seconds=30)
    assert [
        len(TrackedClip(track).extract_sign().learned) for track in (fast_track, slow_track)
    ] == [
        MIN_SIGN_FRAMES,
        MAX_SIGN_FRAMES,
    ]


def test_small_low_sign_is_detected_in_trimmed_clip():
    tapping_sign = SyntheticSign(
        lambda progress: (-0.25 + 0.08 * np.sin(4 * np.pi * progress), 1.1), two_handed=True
    )
    assert (
        TrackedClip(make_track_from_points(generate_sign_points(tapping_sign)[8:23], noise=0.004))
        .extract_sign()
        .two_handed
    )


def make_track_with_one_hand_frame():
    track = remove_hands(make_sign_track("wave"))
    track.points[15] = make_sign_track("wave").points[15]
    return track


@pytest.mark.parametrize(
    ("track", "message"),
    [
        (
            make_track_from_points(generate_sign_points(SYNTHETIC_SIGNS["wave"]) * np.nan),
            NO_PERSON_MESSAGE,
        ),
        (remove_hands(make_sign_track("wave")), NO_HANDS_MESSAGE),
        (make_track_with_one_hand_frame(), TOO_FEW_HAND_FRAMES_MESSAGE),
        (
            make_track_from_points(
                generate_sign_points(SYNTHETIC_SIGNS["wave"])[[0] * 30], noise=0.004
            ),
            NO_SIGN_MESSAGE,
        ),
    ],
    ids=["no person", "no hands", "one hand frame", "at rest"],
)
def test_track_without_sign_raises_specific_message(track, message):
    with pytest.raises(NoSignError, match=message):
        TrackedClip(track).extract_sign()


def test_track_round_trip_preserves_gaps():
    track = remove_hands(make_sign_track("wave"), [LEFT])
    stored = Track.from_bytes(track.to_bytes())
    np.testing.assert_array_equal(stored.points, track.points)
    np.testing.assert_array_equal(stored.times, track.times)
