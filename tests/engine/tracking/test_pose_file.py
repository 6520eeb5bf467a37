import numpy as np
import pytest
from pose_format import Pose

from signseek_engine.clips.clip import TrackedClip, read_clip
from signseek_engine.errors import UnreadableFileError
from signseek_engine.features.poses import normalise_track
from signseek_engine.tracking.pose_file import read_pose_file
from signseek_engine.tracking.track import (
    ARM_WRISTS,
    ELBOWS,
    HAND_SLICES,
    LEFT,
    RIGHT,
    get_hand_points,
)
from signseek_resources import SAMPLE_QUERY_PATH
from tests.support.signs import SYNTHETIC_SIGNS, generate_sign_points, make_sign_track
from tools.training.sample_query import POSE_FILE_FRAME_RATE, write_pose_file

# Frame count, frame rate, and the frame counts with a left and with a right hand.
REAL_POSE_FILES = {
    "kinder.pose": (45, 24, 0, 30),
    "mediapipe.pose": (170, 24, 0, 145),
    "fs-stse28e9ac023b0e29ca0a3acc12dc46540.pose": (21, 25, 0, 21),
    "6fb01565da31c5500d1ef2cd2906b06b.pose": (5, 25, 5, 5),
}


def test_pose_file_round_trip_preserves_3d_points(tmp_path):
    write_pose_file(
        tmp_path / "a.pose",
        generate_sign_points(SYNTHETIC_SIGNS["circle"], frame_rate=POSE_FILE_FRAME_RATE),
    )
    expected = generate_sign_points(SYNTHETIC_SIGNS["circle"])
    points = normalise_track(read_clip(tmp_path / "a.pose").track).points
    assert points[: len(expected)] == pytest.approx(expected, abs=1e-4)


def test_out_of_frame_arms_do_not_prevent_sign_extraction(tmp_path):
    close_up_points = generate_sign_points(SYNTHETIC_SIGNS["wave"], frame_rate=POSE_FILE_FRAME_RATE)
    close_up_points[:, [*ELBOWS, *ARM_WRISTS]] = close_up_points[:, HAND_SLICES[LEFT]] = np.nan
    write_pose_file(tmp_path / "a.pose", close_up_points)
    sign = read_clip(tmp_path / "a.pose").extract_sign()
    reference_sign = TrackedClip(make_sign_track("wave")).extract_sign()
    assert not sign.two_handed
    assert sign.embedding @ reference_sign.embedding > 0.9


@pytest.mark.parametrize("retained_fraction", [0.0001, 0.01, 0.5, 0.99])
def test_truncated_pose_file_is_rejected(tmp_path, retained_fraction):
    data = SAMPLE_QUERY_PATH.read_bytes()
    (tmp_path / "a.pose").write_bytes(data[: round(retained_fraction * len(data))])
    with pytest.raises(UnreadableFileError, match="cut short"):
        read_pose_file(tmp_path / "a.pose")


def test_pose_file_without_holistic_hands_is_rejected(tmp_path):
    (tmp_path / "a.pose").write_bytes(SAMPLE_QUERY_PATH.read_bytes().replace(b"_HAND_", b"_FOOT_"))
    with pytest.raises(UnreadableFileError, match="lacks MediaPipe"):
        read_pose_file(tmp_path / "a.pose")


@pytest.mark.parametrize("name", REAL_POSE_FILES)
def test_real_pose_files_of_both_versions_and_layouts_are_read(data_directory, name):
    clip = read_clip(data_directory / "formats" / "pose" / name)
    track = clip.track
    hand_frame_counts = [
        np.isfinite(track.points[:, HAND_SLICES[side], 0]).all(1).sum() for side in (LEFT, RIGHT)
    ]
    assert (len(track.times), round(1 / track.times[1]), *hand_frame_counts) == REAL_POSE_FILES[
        name
    ]
    # z has the same unit as x and y, so a hand's depth is nonzero and less than a shoulder width.
    assert 0.03 < np.abs(get_hand_points(normalise_track(track).points)[:, RIGHT, :, 2]).max() < 1
    assert np.isfinite(clip.extract_sign().embedding).all()


@pytest.mark.parametrize("frame_rate", [0, -25, 0.033, 1000, 90000, np.inf, np.nan])
def test_impossible_frame_rate_is_named_in_error(tmp_path, frame_rate):
    pose = Pose.read(SAMPLE_QUERY_PATH.read_bytes())
    pose.body.fps = frame_rate
    with (tmp_path / "a.pose").open("wb") as file:
        pose.write(file)
    with pytest.raises(UnreadableFileError, match=f"frame rate is {frame_rate:g} frames per"):
        read_pose_file(tmp_path / "a.pose")
