"""Selection charts: one hand per handshape group, and a body with the location regions."""

from dataclasses import dataclass

import numpy as np

from signseek_engine.features.poses import TYPICAL_FACE_POINTS, TYPICAL_PALM_LENGTH
from signseek_engine.metadata.description import ASPECT_VALUES, Aspect
from signseek_engine.rendering.pictograms import (
    build_arm_shapes,
    build_body_shapes,
    build_hand_shapes,
)
from signseek_engine.rendering.shapes import BoundingBox, Shape
from signseek_engine.tracking.track import LEFT, RIGHT
from signseek_engine.util.arrays import FloatArray

# In shoulder widths. The regions are in the order of `ASPECT_VALUES[Aspect.LOCATION]`.
LOCATION_CHART_BOX = BoundingBox(-1.5, -1.15, 1.5, 1.05)
LOCATION_CHART_REGIONS = [
    BoundingBox(-0.48, -1.1, 1.45, -0.3),
    BoundingBox(-0.48, -0.27, 0.48, 1),
    BoundingBox(0.52, -0.27, 1.45, 1),
    BoundingBox(-1.45, -1.1, -0.52, 1),
]

# In palm lengths from the wrist, with the palm facing the viewer. The index finger is first.
_KNUCKLE_POSITIONS = np.array(
    [[0.3, -0.97, 0], [0.08, -1, 0], [-0.14, -0.95, 0], [-0.34, -0.85, 0]]
)
_FINGER_LENGTHS = [0.85, 0.93, 0.87, 0.7]
_BONE_LENGTH_FRACTIONS = [0.45, 0.3, 0.25]  # of the finger length
# from vertical, with the fingers spread
_SPREAD_ANGLES_RADIANS = [0.25, 0.03, -0.2, -0.48]

# Flexion in degrees at a finger's three joints.
_FINGER_STRAIGHT = (0, 0, 0)
_FINGER_CLOSED = (75, 100, 60)
_FINGER_CURVED = (15, 45, 35)
_FINGER_ROUNDED = (35, 60, 45)

# The thumb's last three joints.
_THUMB_BASE = [0.22, -0.2, -0.05]
_THUMB_EXTENDED = [[0.5, -0.36, -0.08], [0.78, -0.5, -0.1], [1.02, -0.6, -0.1]]
_THUMB_ALONGSIDE = [[0.42, -0.45, -0.1], [0.52, -0.72, -0.12], [0.53, -0.97, -0.12]]
_THUMB_ACROSS = [[0.42, -0.45, -0.3], [0.3, -0.75, -0.6], [0.0, -0.86, -0.65]]
_THUMB_OPPOSED = [[0.33, -0.3, -0.33], [0.33, -0.4, -0.62], [0.3, -0.56, -0.84]]
_THUMB_PINCHED = [[0.33, -0.38, -0.33], [0.33, -0.65, -0.58], [0.3, -0.95, -0.66]]


@dataclass(frozen=True)
class _HandPose:
    finger_angles: list[tuple[int, int, int]]
    thumb_joints: list[list[float]]
    spread: float = 0
    rotation_degrees: float = 0  # about the y axis, to make bent fingers visible


_HANDSHAPE_POSES = [
    _HandPose([_FINGER_CLOSED] * 4, _THUMB_ACROSS),
    _HandPose([_FINGER_STRAIGHT] * 4, _THUMB_ALONGSIDE),
    _HandPose([_FINGER_STRAIGHT] * 4, _THUMB_EXTENDED, spread=1),
    _HandPose([_FINGER_CURVED] * 4, _THUMB_OPPOSED, rotation_degrees=70),
    _HandPose([_FINGER_ROUNDED] * 4, _THUMB_PINCHED, rotation_degrees=70),
    _HandPose([_FINGER_STRAIGHT, *[_FINGER_CLOSED] * 3], _THUMB_ACROSS),
    _HandPose([_FINGER_STRAIGHT, *[_FINGER_CLOSED] * 3], _THUMB_EXTENDED),
    _HandPose(
        [_FINGER_STRAIGHT, _FINGER_STRAIGHT, _FINGER_CLOSED, _FINGER_CLOSED],
        _THUMB_ACROSS,
        spread=1,
    ),
    _HandPose(
        [_FINGER_ROUNDED, (8, 0, 0), (-8, 0, 0), (-26, 0, 0)], _THUMB_PINCHED, rotation_degrees=70
    ),
    _HandPose([*[_FINGER_CLOSED] * 3, _FINGER_STRAIGHT], _THUMB_EXTENDED, spread=1),
]


def build_handshape_chart(handshape: str) -> tuple[list[Shape], BoundingBox]:
    """Return a right hand's shapes and a bounding box of the same height for every handshape."""
    joints = _compute_hand_joints(
        _HANDSHAPE_POSES[ASPECT_VALUES[Aspect.HANDSHAPE].index(handshape)]
    )
    hand_box = BoundingBox.from_points(joints[:, :2], 0.2)
    return build_hand_shapes(joints, RIGHT), BoundingBox(hand_box.left, -2.1, hand_box.right, 0.2)


def build_location_chart() -> list[Shape]:
    """Return the shapes of a signer with the weak hand raised."""
    wrist = np.array([0.98, 0.25, 0])
    hand = (
        _compute_hand_joints(_HANDSHAPE_POSES[1])
        * [-TYPICAL_PALM_LENGTH, TYPICAL_PALM_LENGTH, TYPICAL_PALM_LENGTH]
        + wrist
    )
    return [
        *build_body_shapes(TYPICAL_FACE_POINTS[:, :2]),
        *build_arm_shapes(LEFT, np.array([0.72, 0.82]), wrist[:2]),
        *build_hand_shapes(hand, LEFT),
    ]


def _compute_hand_joints(pose: _HandPose) -> FloatArray:
    joints = [np.zeros(3), np.array(_THUMB_BASE), *np.array(pose.thumb_joints)]
    for knuckle, finger_length, spread_angle, joint_angles in zip(
        _KNUCKLE_POSITIONS, _FINGER_LENGTHS, _SPREAD_ANGLES_RADIANS, pose.finger_angles, strict=True
    ):
        lateral_angle = spread_angle * pose.spread * (joint_angles == _FINGER_STRAIGHT)
        joints.append(knuckle)
        for bone_fraction, flexion_angle in zip(
            _BONE_LENGTH_FRACTIONS, np.radians(np.cumsum(joint_angles)), strict=True
        ):
            bone_direction = np.cos(flexion_angle) * np.array(
                [np.sin(lateral_angle), -np.cos(lateral_angle), 0]
            )
            joints.append(
                joints[-1]
                + finger_length * bone_fraction * (bone_direction - [0, 0, np.sin(flexion_angle)])
            )
    cos = np.cos(np.radians(pose.rotation_degrees))
    sin = np.sin(np.radians(pose.rotation_degrees))
    rotated_joints: FloatArray = np.array(joints) @ [[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]
    return rotated_joints
