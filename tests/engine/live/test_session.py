import gc
import weakref
from functools import partial
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from signseek_engine.clips.clip import TrackedClip, track_frames
from signseek_engine.errors import NoSignError
from signseek_engine.features.poses import FEATURE_FPS, BodyCoordinateSystem
from signseek_engine.live import session as session_module
from signseek_engine.live.session import (
    MAX_TRACKING_PAUSE_SECONDS,
    SIGN_START_TIMEOUT_SECONDS,
    LiveSession,
)
from signseek_engine.video import Frame
from tests.support.live import (
    RAISED_HAND_FRAMES,
    ScriptedTracker,
    hold_pose,
    make_camera_image,
    make_rest_points,
    make_sign_points,
    make_tracker_script,
)
from tests.support.signs import make_sign_track
from tests.support.videos import FRAME_HEIGHT_PIXELS, FRAME_WIDTH_PIXELS, render_signer_frame


@pytest.fixture
def tracker(monkeypatch):
    scripted_tracker = ScriptedTracker()
    monkeypatch.setattr(session_module, "create_tracker", lambda: scripted_tracker)
    return scripted_tracker


def run_session(session, tracker, *pose_sequences, hands_free=True):
    tracker.script = make_tracker_script(*pose_sequences)
    frames = (
        Frame(frame_index / FEATURE_FPS, make_camera_image(frame_index))
        for frame_index in range(len(tracker.script))
    )
    return [session.process_frame(frame, hands_free=hands_free) for frame in frames]


def get_captured_segments(results):
    return [result.captured_segment for result in results if result.captured_segment]


def test_live_sign_features_match_file_features(tracker):
    results = run_session(
        LiveSession(), tracker, make_rest_points(3), make_sign_points("circle"), make_rest_points()
    )
    [segment] = get_captured_segments(results)
    attempt = segment.to_attempt()
    file_sign = TrackedClip(make_sign_track("circle")).extract_sign()
    assert not segment.is_manual
    assert attempt.sign.embedding @ file_sign.embedding > 0.95
    assert attempt.sign.start_seconds == pytest.approx(3 + file_sign.start_seconds, abs=0.1)
    assert (
        attempt.frames[0].time
        < attempt.sign.start_seconds
        < attempt.sign.end_seconds
        < attempt.frames[-1].time
    )
    assert [results[frame_index].is_recording for frame_index in (30, 60, -1)] == [
        False,
        True,
        False,
    ]


def test_features_are_precomputed_during_final_rest(tracker):
    [segment] = get_captured_segments(
        run_session(LiveSession(), tracker, make_sign_points("circle"), make_rest_points())
    )
    assert segment.to_attempt().sign is segment.sign
    assert segment.sign.embedding @ TrackedClip(segment.track).extract_sign().embedding > 0.99


def test_spelling_is_read_once_during_final_rest(tracker, monkeypatch):
    read_words = Mock(return_value=[])
    monkeypatch.setattr("signseek_engine.live.session.read_spelled_words", read_words)
    session = LiveSession()
    monkeypatch.setattr(
        session, "process_frame", partial(session.process_frame, reads_spelling=True)
    )
    [segment] = get_captured_segments(
        run_session(session, tracker, make_sign_points("circle"), make_rest_points())
    )
    read_words.assert_called_once()
    segment.to_attempt(reads_spelling=True)
    read_words.assert_called_once()


def test_precomputed_features_are_discarded_when_signing_resumes(tracker):
    session = LiveSession()
    raised_points = make_sign_points()[RAISED_HAND_FRAMES]
    run_session(
        session, tracker, make_rest_points(), raised_points, make_rest_points(0.4), raised_points
    )
    segment = session.stop_recording()
    assert segment.track.times[0] < 1
    assert segment.sign is None


def test_sign_is_not_captured_when_hands_free_is_disabled(tracker):
    results = run_session(
        LiveSession(), tracker, make_sign_points(), make_rest_points(), hands_free=False
    )
    assert not any(result.captured_segment or result.is_recording for result in results)


def test_manual_recording_continues_through_long_hold(tracker):
    session = LiveSession()
    wave_points = make_sign_points()
    session.start_recording()
    pose_sequences = (
        make_rest_points(2),
        wave_points[:9],
        hold_pose(wave_points[8], 3),
        wave_points[9:],
        make_rest_points(),
    )
    [segment] = get_captured_segments(
        run_session(session, tracker, *pose_sequences, hands_free=False)
    )
    assert segment.is_manual
    assert segment.to_attempt().sign.end_seconds > 6


def test_manual_recording_without_sign_times_out_and_raises_no_sign_error(tracker):
    session = LiveSession()
    session.start_recording()
    [segment] = get_captured_segments(
        run_session(session, tracker, make_rest_points(SIGN_START_TIMEOUT_SECONDS + 1))
    )
    with pytest.raises(NoSignError, match="never left their rest"):
        segment.to_attempt()


def test_recording_stopped_before_first_frame_raises_no_sign_error(tracker):
    session = LiveSession()
    session.start_recording()
    with pytest.raises(NoSignError):
        session.stop_recording().to_attempt()


def test_static_image_is_tracked_once_per_max_pause(tracker):
    session = LiveSession()
    for frame_index in range(4 * FEATURE_FPS):
        assert (
            session.process_frame(Frame(frame_index / FEATURE_FPS, make_camera_image(0))).points
            is not None
        )
    assert len(tracker.frame_times) == pytest.approx(4 / MAX_TRACKING_PAUSE_SECONDS, abs=1)


@pytest.mark.slow
def test_idle_frames_are_released_from_buffer(tracker, monkeypatch):
    monkeypatch.setattr(session_module, "downscale_frame", lambda frame: frame)
    session = LiveSession()
    frames = [
        weakref.ref(result.frame) for result in run_session(session, tracker, make_rest_points(6))
    ]
    gc.collect()
    assert 0 < sum(frame() is not None for frame in frames) < FEATURE_FPS


@pytest.mark.slow
@pytest.mark.parametrize("signer_is_left", [True, False])
def test_signer_is_tracked_instead_of_nearer_bystander(signer_is_left):
    bystander_image = cv2.resize(
        render_signer_frame(make_rest_points()[0])[:300, 70:410], None, fx=1.2, fy=1.2
    )
    frames = []
    for frame_index, points in enumerate(
        np.concatenate([make_sign_points("circle"), make_rest_points(0.5)])
    ):
        halves = [render_signer_frame(points)[:, 70:410], bystander_image]
        combined_image = np.hstack(halves if signer_is_left else halves[::-1])
        frames.append(Frame(frame_index / FEATURE_FPS, combined_image))
    expected_x = (
        FRAME_WIDTH_PIXELS / 2 - 70 + (0 if signer_is_left else bystander_image.shape[1])
    ) / FRAME_HEIGHT_PIXELS

    session = LiveSession()
    [segment] = get_captured_segments([session.process_frame(frame) for frame in frames])
    for track in (segment.track, track_frames(frames).track):
        assert BodyCoordinateSystem.from_track(track).origin[0] == pytest.approx(
            expected_x, abs=0.1
        )
        assert TrackedClip(track).extract_sign().end_seconds == pytest.approx(1.6, abs=0.3)


@pytest.mark.parametrize(("changing_columns", "tracking_interval"), [(2, 2), (20, 1)])
def test_small_image_changes_reduce_tracking_rate(tracker, changing_columns, tracking_interval):
    session = LiveSession()
    for frame_index in range(4 * FEATURE_FPS):
        pixels = np.full((144, 192, 3), 100, np.uint8)
        pixels[:, :changing_columns] = 50 * (frame_index % 5)
        session.process_frame(Frame(frame_index / FEATURE_FPS, pixels))
    assert len(tracker.frame_times) == 4 * FEATURE_FPS / tracking_interval
