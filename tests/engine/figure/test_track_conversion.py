import numpy as np
import pytest

from signseek_engine.features.sign import extract_right_handed_poses
from signseek_engine.figure.hand import MAX_ANGLES, MIN_ANGLES, compute_hand_joints
from signseek_engine.figure.skeleton import compute_skeleton
from signseek_engine.figure.track_conversion import (
    compute_finger_angles,
    convert_poses_to_animation,
)
from signseek_engine.tracking.track import LEFT, RIGHT, get_hand_points
from tests.support.signs import SYNTHETIC_SIGNS, make_sign_track


def test_finger_angles_invert_forward_kinematics():
    angles = np.random.default_rng(0).uniform(MIN_ANGLES, MAX_ANGLES, (200, len(MIN_ANGLES)))
    assert np.allclose(compute_finger_angles(compute_hand_joints(angles)[0]), angles, atol=1e-6)


@pytest.mark.parametrize("gloss", SYNTHETIC_SIGNS)
def test_figure_joints_follow_tracked_joints(gloss):
    poses, span = extract_right_handed_poses(make_sign_track(gloss))
    poses = poses[span.start : span.stop]
    animation = convert_poses_to_animation(poses, two_handed=span.two_handed)
    assert animation.hand_count == 1 + SYNTHETIC_SIGNS[gloss].two_handed

    indices = np.linspace(0, len(poses) - 1, len(animation.channels))
    expected = get_hand_points(poses.interpolate_frames(indices).points)[:, [RIGHT, LEFT]]
    errors = (compute_skeleton(animation.get_poses()).hands - expected)[:, : animation.hand_count]
    assert np.linalg.norm(errors[..., :2], axis=-1).mean() < 0.1
