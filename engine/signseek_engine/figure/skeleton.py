"""The figure's proportions, its pose channels and forward kinematics.

Figure space has its origin between the shoulders, x to the viewer's right, y down and z away from
the viewer. Its unit is the shoulder width. Each arm's channels describe a right arm: the weak
arm is reflected in x when it is posed.
"""

from dataclasses import dataclass

import numpy as np

from signseek_engine.figure.geometry import compute_cross, convert_to_matrices
from signseek_engine.figure.hand import ANGLE_COUNT, MAX_ANGLES, MIN_ANGLES, compute_hand_joints
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors

STRONG, WEAK = 0, 1
REFLECTIONS = np.array([[1.0, 1, 1], [-1, 1, 1]])

WRIST_POSITION = slice(0, 3)
ELBOW_SWIVEL = 3  # radians about the shoulder-wrist axis; positive raises the elbow outwards
HAND_ROTATION = slice(4, 8)  # a quaternion, from hand space to figure space
FINGER_ANGLES = slice(8, 8 + ANGLE_COUNT)
CHANNEL_COUNT = 8 + ANGLE_COUNT

PALM_LENGTH = 0.3  # about 15% over life size, so that fingers are legible in a thumbnail
UPPER_ARM_LENGTH = 0.8
FOREARM_LENGTH = 0.74
MIN_REACH, MAX_REACH = 0.3, 0.995 * (UPPER_ARM_LENGTH + FOREARM_LENGTH)
SHOULDER = np.array([-0.48, 0.04, 0])
# Outwards and backwards, where no wrist goes: the swivel is undefined along this axis.
_SWIVEL_REFERENCE = np.array([-0.87, 0, 0.5])

EYE_Y, MOUTH_Y, EYE_X = -0.72, -0.47, 0.112
# Axis-aligned ellipsoids, as a centre and three radii.
HEAD = np.array([[0, -0.71, -0.05], [0.275, 0.365, 0.3]])
JAW = np.array([[0, -0.55, -0.13], [0.2, 0.22, 0.21]])
NOSE = np.array([[0, -0.605, -0.345], [0.042, 0.06, 0.055]])
NECK = np.array([[0, -0.25, 0.02], [0.135, 0.4, 0.135]])
CHEST = np.array([[0, 0.3, 0], [0.52, 0.47, 0.27]])
ABDOMEN = np.array([[0, 0.95, 0], [0.47, 1.1, 0.28]])


@dataclass(frozen=True)
class Skeleton:
    """Joints in figure space. After any leading axes, each array has an axis for the two arms.

    Attributes:
        shoulders: Shape (..., 2, 3).
        elbows: Shape (..., 2, 3).
        hands: Shape (..., 2, 21, 3).
        hand_axes: Shape (..., 2, 3, 3). The columns are the axes of hand space.
        nail_normals: Shape (..., 2, 5, 3).
    """

    shoulders: FloatArray
    elbows: FloatArray
    hands: FloatArray
    hand_axes: FloatArray
    nail_normals: FloatArray


def compute_skeleton(pose: FloatArray) -> Skeleton:
    """Apply forward kinematics to `pose` (..., 2, CHANNEL_COUNT), within the joint limits."""
    wrists = clamp_reach(pose[..., WRIST_POSITION])
    elbows = compute_elbows(wrists, pose[..., ELBOW_SWIVEL])
    joints, axes = compute_hand_joints(pose[..., FINGER_ANGLES].clip(MIN_ANGLES, MAX_ANGLES))
    hand_axes = convert_to_matrices(pose[..., HAND_ROTATION]) * REFLECTIONS[..., None]
    to_figure = hand_axes.swapaxes(-1, -2)
    distal_bones = normalise_vectors(joints[..., 4::4, :] - joints[..., 3::4, :])
    return Skeleton(
        shoulders=np.broadcast_to(SHOULDER * REFLECTIONS, elbows.shape),
        elbows=elbows * REFLECTIONS,
        hands=(wrists * REFLECTIONS)[..., None, :] + PALM_LENGTH * joints @ to_figure,
        hand_axes=hand_axes,
        nail_normals=compute_cross(distal_bones, axes[..., 4::4, :]) @ to_figure,
    )


def clamp_reach(wrists: FloatArray) -> FloatArray:
    """Move `wrists` (..., 3) to the nearest positions that the right arm can reach."""
    offsets = wrists - SHOULDER
    distances = compute_norms(offsets).clip(MIN_REACH, MAX_REACH)
    clamped: FloatArray = SHOULDER + normalise_vectors(offsets) * distances[..., None]
    return clamped


def compute_elbows(wrists: FloatArray, swivels: FloatArray) -> FloatArray:
    """Return the right elbows (..., 3) for reachable `wrists` (..., 3) and `swivels` (...)."""
    distances = compute_norms(wrists - SHOULDER)[..., None]
    directions = (wrists - SHOULDER) / distances
    along = (distances**2 + UPPER_ARM_LENGTH**2 - FOREARM_LENGTH**2) / (2 * distances)
    radii = np.sqrt(np.maximum(UPPER_ARM_LENGTH**2 - along**2, 0))
    down = normalise_vectors(compute_cross(directions, _SWIVEL_REFERENCE))
    outwards = compute_cross(down, directions)
    offsets = down * np.cos(swivels)[..., None] + outwards * np.sin(swivels)[..., None]
    elbows: FloatArray = SHOULDER + directions * along + radii * offsets
    return elbows
