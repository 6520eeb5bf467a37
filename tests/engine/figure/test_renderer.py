import numpy as np
import pytest

from signseek_engine.figure import skeleton
from signseek_engine.figure.animation import Animation
from signseek_engine.figure.arrows import ArrowKind
from signseek_engine.figure.camera import ViewAngle
from signseek_engine.figure.geometry import convert_to_quaternions, create_rotations
from signseek_engine.figure.renderer import FigureRenderer, Palette
from signseek_engine.figure.skeleton import compute_skeleton
from signseek_engine.util.arrays import compute_norms

PALM_FORWARDS = np.diag([1.0, -1, -1])


def create_animation(wrists, twists=0.0):
    wrists = np.array(wrists, float)
    channels = np.zeros((len(wrists), 1, skeleton.CHANNEL_COUNT))
    channels[:, 0, skeleton.WRIST_POSITION] = wrists
    rotations = create_rotations(np.outer(np.broadcast_to(twists, len(wrists)), [0, 1, 0]))
    channels[:, 0, skeleton.HAND_ROTATION] = convert_to_quaternions(rotations @ PALM_FORWARDS)
    return Animation(channels)


def create_path(x=0.0, y=0.0, z=0.0):
    return np.column_stack(np.broadcast_arrays(x, y, z)) + np.array([-0.4, 0.2, -0.8])


def test_any_pose_keeps_bone_lengths():
    poses = np.random.default_rng(0).normal(0, 2, (50, 2, skeleton.CHANNEL_COUNT))
    posed = compute_skeleton(poses)
    assert np.allclose(compute_norms(posed.elbows - posed.shoulders), skeleton.UPPER_ARM_LENGTH)
    assert np.allclose(compute_norms(posed.hands[:, :, 0] - posed.elbows), skeleton.FOREARM_LENGTH)
    assert np.ptp(compute_norms(posed.hands[:, :, 8] - posed.hands[:, :, 7])) < 1e-9


def test_serialisation_preserves_joints():
    animation = create_animation(create_path(x=np.linspace(0, 0.5, 9)), np.linspace(0, 2, 9))
    restored = Animation.from_bytes(animation.to_bytes())
    expected, actual = (compute_skeleton(a.get_poses()).hands for a in (animation, restored))
    assert np.abs(expected - actual).max() < 0.01


@pytest.mark.parametrize("length", [0, 3, 12])
def test_truncated_data_raises_value_error(length):
    data = create_animation(create_path(x=np.linspace(0, 0.5, 9))).to_bytes()
    with pytest.raises(ValueError, match="damaged"):
        Animation.from_bytes(data[:length])


def test_arrow_follows_upward_stroke():
    (arrow,) = FigureRenderer(create_animation(create_path(y=np.linspace(0.4, 0, 12)))).arrows
    assert arrow.points[-1, 1] < arrow.points[0, 1] - 0.3
    assert arrow.repeat_count == 1


def test_two_taps_are_marked_as_repeated():
    path = create_path(z=-0.08 * np.cos(np.linspace(0, 3 * np.pi, 16)))
    (arrow,) = FigureRenderer(create_animation(path)).arrows
    assert arrow.repeat_count == 2


def test_twist_gets_twist_arrow():
    twists = 0.8 * np.cos(np.linspace(0, 4 * np.pi, 24))
    (arrow,) = FigureRenderer(create_animation(create_path(x=np.zeros(24)), twists)).arrows
    assert (arrow.kind, arrow.repeat_count) == (ArrowKind.TWIST, 2)


def test_stroke_in_depth_opens_in_turned_view():
    steps = np.linspace(-0.25, 0.25, 12)
    assert FigureRenderer(create_animation(create_path(z=steps))).best_angle.yaw_degrees != 0
    assert FigureRenderer(create_animation(create_path(x=steps))).best_angle.yaw_degrees == 0


def test_torso_hides_hand_from_behind():
    renderer = FigureRenderer(create_animation([[0, 0.75, -0.6]]))
    palette = Palette(skin=(255, 0, 0), shirt=(0, 0, 255))

    def count_skin_samples(yaw):
        pixels = renderer.render_frame(0, (100, 100), angle=ViewAngle(yaw), palette=palette)
        return (pixels[60:85, 45:55, 0] > 50).sum()

    assert count_skin_samples(0) > 100
    assert count_skin_samples(180) == 0


def test_mirrored_frame_is_reflection():
    renderer = FigureRenderer(create_animation([[-0.4, 0.2, -0.8]]))
    frame = renderer.render_frame(0, (90, 60))
    assert frame.shape == (60, 90, 4)
    assert np.array_equal(renderer.render_frame(0, (90, 60), mirrored=True), frame[:, ::-1])


def test_arrow_turns_smoothly_with_fixed_arrow_angle():
    renderer = FigureRenderer(create_animation(create_path(y=np.linspace(0.4, 0, 12))))
    palette = Palette(*[(0, 0, 0)] * 6, arrow=(255, 0, 0))

    def locate_arrow(yaw):
        pixels = renderer.render_frame(
            0, (120, 120), angle=ViewAngle(yaw), arrow_angle=ViewAngle(), palette=palette
        )
        return np.argwhere(pixels[..., 0] > 20)[:, 1].mean()

    centres = [locate_arrow(yaw) for yaw in range(-60, 60, 4)]
    assert np.abs(np.diff(centres)).max() < 6
