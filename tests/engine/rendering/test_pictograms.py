import numpy as np
import pytest

from signseek_engine.rendering.pictograms import build_hand_shapes
from signseek_engine.rendering.shapes import ColourRole
from signseek_engine.rendering.trajectory_scene import Viewpoint
from signseek_engine.tracking.track import RIGHT
from tests.support.signs import make_right_hand


def build_skin_shapes(joints):
    return [
        shape for shape in build_hand_shapes(joints, RIGHT) if shape.colour_role is ColourRole.SKIN
    ]


def rotate_about_y(joints, degrees):
    cos = np.cos(np.radians(degrees))
    sin = np.sin(np.radians(degrees))
    return joints @ [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]


@pytest.mark.parametrize(("degrees", "expected_top_part"), [(0, "finger"), (180, "palm")])
def test_curled_fingers_are_drawn_in_depth_order(degrees, expected_top_part):
    top_shape = build_skin_shapes(rotate_about_y(make_right_hand((1, 1, 1, 1, 1)), degrees))[-1]
    assert ("palm" if top_shape.filled else "finger") == expected_top_part


def test_paleness_changes_continuously_with_rotation():
    paleness = [
        build_skin_shapes(rotate_about_y(make_right_hand(), degrees))[0].paleness
        for degrees in range(0, 181, 5)
    ]
    assert (paleness[0], paleness[-1]) == (1, 0)
    assert np.abs(np.diff(paleness)).max() < 0.1


def test_depth_is_visible_only_in_side_view():
    depth_segment = np.array([[0, -1.4, 0.2], [0, -1.4, 1]])
    front, side = (Viewpoint(azimuth, 0).project_points(depth_segment) for azimuth in (0, 90))
    assert np.ptp(front[:, 0]) == 0
    assert np.ptp(side[:, 0]) == pytest.approx(0.8, abs=0.05)
