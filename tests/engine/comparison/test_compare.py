from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signseek_engine.clips.attempt import Attempt
from signseek_engine.clips.clip import TrackedClip, get_sign_network
from signseek_engine.comparison.alignment import (
    align_model,
    align_sign,
    align_sketch,
    build_alignment_timeline,
    find_corresponding_frames,
)
from signseek_engine.comparison.compare import (
    WEAK_HAND_MISSING_MESSAGE,
    WEAK_HAND_RAISED_MESSAGE,
    compare_attempt_with_example,
)
from signseek_engine.comparison.feedback import SignParameter
from signseek_engine.features.sketch import Sketch
from signseek_engine.matching.form_model import estimate_form_model
from signseek_engine.rendering.frame_cache import MAX_PLAYBACK_FPS
from signseek_engine.tracking.track import ARM_WRISTS, HAND_SLICES, LEFT, WRIST
from tests.support.signs import (
    SYNTHETIC_SIGNS,
    SyntheticSign,
    generate_sign_points,
    make_mirrored_track,
    make_sign_track,
    make_track_from_points,
)

FIST_CURLS = (1, 1, 1, 1, 1)
WAVE = SYNTHETIC_SIGNS["wave"]
CIRCLE = SYNTHETIC_SIGNS["circle"]
OPEN = SYNTHETIC_SIGNS["open"]
EXAMPLE_TYPES = ["video", "sketch", "model"]


def make_attempt(track):
    return Attempt(track, TrackedClip(track).extract_sign())


@cache
def build_example_and_model(sign, example_type):
    example = make_attempt(make_track_from_points(generate_sign_points(sign)))
    model = estimate_form_model([example.sign])
    if example_type == "video":
        return align_sign(example.sign, example.track, model), model
    if example_type == "sketch":
        return align_sketch(Sketch(example.sign.poses.points), model, get_sign_network()), model
    return align_model(model), model


def compare_track(track, sign, example_type="sketch"):
    return compare_attempt_with_example(
        make_attempt(track), *build_example_and_model(sign, example_type)
    )


def compute_verdict(attempt, sign, example_type):
    return compare_track(
        make_track_from_points(generate_sign_points(attempt)), sign, example_type
    ).verdict


@pytest.mark.slow
@pytest.mark.parametrize("example_type", EXAMPLE_TYPES)
@pytest.mark.parametrize("gloss", SYNTHETIC_SIGNS)
def test_same_sign_is_close_despite_speed_and_framing(gloss, example_type):
    track = make_track_from_points(
        generate_sign_points(SYNTHETIC_SIGNS[gloss], 1.5),
        centre=(0.5, 0.3),
        shoulder_width=0.22,
        noise=0.005,
    )
    verdict = compare_track(track, SYNTHETIC_SIGNS[gloss], example_type).verdict
    assert verdict.is_close
    assert ("Handshape was not compared" in verdict.message) == (example_type == "model")


@pytest.mark.parametrize("gloss", ["wave", "circle"])
def test_mirrored_attempt_is_close(gloss):
    result = compare_track(make_mirrored_track(make_sign_track(gloss)), SYNTHETIC_SIGNS[gloss])
    assert result.verdict.is_close
    assert (result.attempt.left_handed, result.example.left_handed) == (True, False)


@pytest.mark.slow
@pytest.mark.parametrize("example_type", ["video", "sketch"])
def test_wrong_handshape_feedback_names_finger(example_type):
    bent_verdict = compute_verdict(replace(WAVE, finger_curls=(0, 0, 1, 0, 0)), WAVE, example_type)
    assert bent_verdict.message.endswith(
        "Handshape differs most: your middle finger is more bent than in the example."
    )
    straight_verdict = compute_verdict(
        replace(CIRCLE, finger_curls=(0, 0, 0, 0, 1)), CIRCLE, example_type
    )
    assert "ring finger is straighter" in straight_verdict.message


@pytest.mark.slow
@pytest.mark.parametrize("example_type", EXAMPLE_TYPES)
@pytest.mark.parametrize(
    ("offset", "direction"),
    [([0, 0.8], "lower"), ([0, -0.7], "higher"), ([0.9, 0], "further to your weak side")],
)
def test_wrong_location_feedback_names_direction(example_type, offset, direction):
    displaced_sign = SyntheticSign(lambda t: np.add(WAVE.wrist_path(t), offset))
    verdict = compute_verdict(displaced_sign, WAVE, example_type)
    assert verdict.parameter is SignParameter.LOCATION
    assert f"you sign {direction} than" in verdict.message


@pytest.mark.parametrize("example_type", EXAMPLE_TYPES)
def test_wrong_movement_feedback_names_direction(example_type):
    outward_sign = SyntheticSign(lambda t: (-0.1 - 0.9 * t, 0.3))
    verdict = compute_verdict(
        SyntheticSign(lambda t: outward_sign.wrist_path(1 - t)), outward_sign, example_type
    )
    assert verdict.parameter is SignParameter.MOVEMENT
    assert "goes to your weak side, where it should go to your strong side" in verdict.message


@pytest.mark.slow
@pytest.mark.parametrize("example_type", EXAMPLE_TYPES)
def test_missing_or_extra_weak_hand_is_reported(example_type):
    one_handed = replace(OPEN, two_handed=False)
    for attempt, sign, expected_message in (
        (one_handed, OPEN, WEAK_HAND_MISSING_MESSAGE),
        (OPEN, one_handed, WEAK_HAND_RAISED_MESSAGE),
    ):
        assert (
            compute_verdict(attempt, sign, example_type).message
            == f"Weak hand differs most: {expected_message}."
        )


def test_wrong_weak_handshape_is_attributed_to_weak_hand():
    sign = SyntheticSign(lambda t: (-0.4, 0.4 + 0.15 * np.sin(4 * np.pi * t)))
    base = SyntheticSign(lambda t: (-0.3, 0.7), two_handed=True)

    def make_attempt_with_base_hand(base):
        points = generate_sign_points(sign)
        points[:, HAND_SLICES[LEFT]] = generate_sign_points(base)[:, HAND_SLICES[LEFT]]
        points[:, ARM_WRISTS[LEFT]] = points[:, HAND_SLICES[LEFT]][:, WRIST]
        return make_attempt(make_track_from_points(points))

    correct_attempt = make_attempt_with_base_hand(base)
    model = estimate_form_model([correct_attempt.sign])
    example = align_sketch(Sketch(correct_attempt.sign.poses.points), model, get_sign_network())
    verdict = compare_attempt_with_example(
        make_attempt_with_base_hand(replace(base, finger_curls=FIST_CURLS)), example, model
    ).verdict
    assert verdict.parameter is SignParameter.WEAK_HAND
    assert "more bent" in verdict.message


def test_alignment_compensates_for_uneven_speed():
    diagonal_sign = SyntheticSign(lambda t: (-1 + 1.2 * t, 0.3 - 0.7 * t))
    result = compare_track(
        make_track_from_points(
            generate_sign_points(SyntheticSign(lambda t: diagonal_sign.wrist_path(t**3)), 2)
        ),
        diagonal_sign,
        "video",
    )
    attempt = result.attempt
    example = result.example
    timeline = result.timeline

    def compute_mean_distance(attempt_times, example_times):
        x_positions = [
            np.interp(times, aligned_sign.times, aligned_sign.palm_trajectories[:, 0, 0])
            for aligned_sign, times in ((attempt, attempt_times), (example, example_times))
        ]
        return np.abs(x_positions[0] - x_positions[1]).mean()

    uniform_times = [
        np.linspace(*aligned_sign.times[[0, -1]]) for aligned_sign in (attempt, example)
    ]
    assert (
        compute_mean_distance(timeline.attempt_times, timeline.example_times)
        < compute_mean_distance(*uniform_times) / 2
    )


STATE_SEQUENCE_STRATEGY = (
    st.lists(st.integers(0, 7), min_size=2, max_size=40).map(sorted).map(np.array)
)


@pytest.mark.slow
@given(STATE_SEQUENCE_STRATEGY, STATE_SEQUENCE_STRATEGY)
def test_timeline_covers_both_signs_monotonically_without_speedup(first_states, second_states):
    timeline = build_alignment_timeline(find_corresponding_frames(first_states, second_states) / 15)
    for times, states in (
        (timeline.attempt_times, first_states),
        (timeline.example_times, second_states),
    ):
        assert times[0] < 0 < (len(states) - 1) / 15 < times[-1]
        assert (np.diff(times) > 0).all()
        assert (np.diff(times) < 1.001 / MAX_PLAYBACK_FPS).all()
