import numpy as np
import pytest

from signseek_engine.tracking.interpolation import interpolate_body, interpolate_hand
from signseek_engine.tracking.track import (
    ARM_WRISTS,
    BODY_SLICE,
    HAND_SLICES,
    LEFT,
    POINT_COUNT,
    RIGHT,
    Track,
)
from signseek_engine.tracking.tracked_hand import HandSource

NETWORK, FLOW, UNRELIABLE_FLOW = HandSource


def interpolate_positions(positions, sources):
    joints = np.tile(np.array(positions, float)[:, None, None], (1, 21, 3))
    return interpolate_hand(np.arange(len(positions), dtype=float), joints, sources)[:, 0, 0]


@pytest.mark.parametrize(("source", "expected"), [(FLOW, 5), (UNRELIABLE_FLOW, 1)])
def test_only_reliable_flow_gives_position_between_inferences(source, expected):
    assert interpolate_positions([0, 5, 2], [NETWORK, source, NETWORK])[1] == expected


def test_unreliable_flow_before_loss_of_hand_is_discarded():
    positions = interpolate_positions([0, 1, 7, np.nan], [NETWORK, FLOW, UNRELIABLE_FLOW, NETWORK])
    np.testing.assert_array_equal(positions, [0, 1, np.nan, np.nan])


@pytest.mark.parametrize("seed", range(5))
def test_inferred_joints_and_input_are_unchanged(seed):
    rng = np.random.default_rng(seed)
    joints = rng.normal(size=(30, 21, 3))
    sources = rng.choice(list(HandSource), 30)
    original_joints = joints.copy()
    result = interpolate_hand(np.cumsum(rng.uniform(0.01, 0.2, 30)), joints, sources)
    np.testing.assert_array_equal(result[sources == NETWORK], original_joints[sources == NETWORK])
    np.testing.assert_array_equal(joints, original_joints)


def test_arm_follows_its_held_hand_and_other_arm_is_interpolated_by_time():
    points = np.full((5, POINT_COUNT, 3), np.nan, np.float32)
    points[0, BODY_SLICE] = points[:4, HAND_SLICES[RIGHT]] = 0
    points[4, BODY_SLICE] = 1
    result = interpolate_body(Track(np.arange(5.0), points)).points
    assert result[:, ARM_WRISTS[RIGHT], 1].tolist() == [0, 0, 0, 0, 1]
    assert result[:, ARM_WRISTS[LEFT], 1].tolist() == [0, 0.25, 0.5, 0.75, 1]
