"""The real tracking networks, run on a rendered signer with known joint positions."""

from collections import Counter

import cv2
import numpy as np
import pytest

from signseek_engine.clips.clip import track_frames
from signseek_engine.features.poses import FEATURE_FPS, normalise_track
from signseek_engine.tracking.networks import TrackingNetworks
from signseek_engine.tracking.track import HAND_SLICES, LEFT, RIGHT, mirror_points
from signseek_engine.video import Frame
from tests.support.signs import SYNTHETIC_SIGNS, generate_sign_points
from tests.support.videos import render_moving_square, render_sign_frames, render_signer_frame

SIGN_FRAMES = slice(9, 22)


@pytest.fixture
def inference_counts(monkeypatch):
    counts = Counter()

    def count_calls(method):
        def call_method(*arguments):
            counts[method.__name__] += 1
            return method(*arguments)

        monkeypatch.setattr(TrackingNetworks, method.__name__, call_method)

    count_calls(TrackingNetworks.detect_hand)
    count_calls(TrackingNetworks.detect_body)
    return counts


def track_images(images):
    frames = (
        Frame(index / FEATURE_FPS, np.ascontiguousarray(image))
        for index, image in enumerate(images)
    )
    return track_frames(frames).track


def assert_hands_tracked(images, expected_points, sides):
    poses = normalise_track(track_images(images))
    for side in (LEFT, RIGHT):
        assert poses.hand_visibility[SIGN_FRAMES, side].mean() == pytest.approx(
            float(side in sides), abs=0.1
        )
    for side in sides:
        error = np.abs(poses.points - expected_points)[SIGN_FRAMES, HAND_SLICES[side], :2]
        assert np.median(error) < 0.1  # shoulder widths


@pytest.mark.slow
@pytest.mark.parametrize(("gloss", "sides"), [("circle", [RIGHT]), ("open", [LEFT, RIGHT])])
def test_raised_hands_are_tracked_and_assigned_to_correct_sides(gloss, sides):
    assert_hands_tracked(
        render_sign_frames(gloss), generate_sign_points(SYNTHETIC_SIGNS[gloss]), sides
    )


@pytest.mark.slow
def test_mirrored_video_swaps_signing_hand():
    assert_hands_tracked(
        np.flip(render_sign_frames("wave"), axis=2),
        mirror_points(generate_sign_points(SYNTHETIC_SIGNS["wave"])),
        [LEFT],
    )


@pytest.mark.slow
@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_rotated_video_without_rotation_metadata_is_tracked(quarter_turns):
    images = np.rot90(render_sign_frames("wave"), quarter_turns, axes=(1, 2))
    assert_hands_tracked(images, generate_sign_points(SYNTHETIC_SIGNS["wave"]), [RIGHT])


@pytest.mark.slow
@pytest.mark.parametrize("scale", [0.6, 2])
def test_small_and_large_frames_are_tracked(scale):
    images = [cv2.resize(image, None, fx=scale, fy=scale) for image in render_sign_frames("wave")]
    assert_hands_tracked(images, generate_sign_points(SYNTHETIC_SIGNS["wave"]), [RIGHT])


@pytest.mark.slow
def test_occluded_hand_is_redetected():
    expected_points = generate_sign_points(SYNTHETIC_SIGNS["wave"])
    images = [
        render_signer_frame(points, draw_hands=not 12 <= index < 15)
        for index, points in enumerate(expected_points)
    ]
    is_detected = np.isfinite(track_images(images).points[:, HAND_SLICES[RIGHT]]).all(axis=(1, 2))
    assert is_detected[[11, 13, 17]].tolist() == [True, False, True]


@pytest.mark.slow
def test_moving_hand_and_body_are_not_inferred_in_every_frame(inference_counts):
    images = render_sign_frames("circle")[SIGN_FRAMES]
    assert np.isfinite(track_images(images).points[:, HAND_SLICES[RIGHT]]).all()
    assert inference_counts["detect_hand"] < 0.8 * len(images)
    assert inference_counts["detect_body"] < 0.4 * len(images)


@pytest.mark.slow
@pytest.mark.parametrize(("dense_inference", "expected_range"), [(False, (2, 6)), (True, (12, 14))])
def test_still_raised_hand_is_inferred_in_every_frame_only_with_dense_inference(
    inference_counts, dense_inference, expected_range
):
    image = render_signer_frame(generate_sign_points(SYNTHETIC_SIGNS["wave"])[12])
    track_frames(
        (Frame(index / FEATURE_FPS, image) for index in range(12)), dense_inference=dense_inference
    )
    assert expected_range[0] <= inference_counts["detect_hand"] <= expected_range[1]


@pytest.mark.slow
def test_hand_is_tracked_across_change_of_frame_size():
    image = render_signer_frame(generate_sign_points(SYNTHETIC_SIGNS["wave"])[12])
    track = track_images([image, image, cv2.resize(image, None, fx=0.6, fy=0.6)])
    first_hand, _, last_hand = track.points[:, HAND_SLICES[RIGHT], :2]
    assert last_hand == pytest.approx(first_hand, abs=0.05)


@pytest.mark.slow
def test_video_without_person_returns_nan_points():
    assert np.isnan(track_images(render_moving_square(10, 240, 320)).points).all()
