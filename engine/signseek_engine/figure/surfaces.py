"""Spheres and ellipsoids that approximate the figure's surface, for contact and occlusion tests."""

import numpy as np

from signseek_engine.figure import skeleton
from signseek_engine.figure.hand import JOINT_COUNT, JOINT_RADII
from signseek_engine.util.arrays import FloatArray, IntArray, compute_norms

BODY_SHAPES = np.array(
    [
        *(skeleton.HEAD, skeleton.JAW, skeleton.NOSE),
        *(skeleton.NECK, skeleton.CHEST, skeleton.ABDOMEN),
        [[0, -0.8, 0.025], [0.292, 0.315, 0.34]],  # the hair
        [[0, 0.03, 0.01], [0.68, 0.19, 0.17]],  # the shoulders
        [[0, 1.9, 0], [0.5, 1.2, 0.27]],  # the hips
    ]
)
_FOREARM_FRACTIONS = np.linspace(0.1, 1, 10)[:, None]  # of the distance from the wrist to the elbow


def _define_hand_spheres() -> tuple[FloatArray, FloatArray, IntArray]:
    """Return each sphere's joint weights, radius and finger index, which is -1 on the palm."""
    bones = [(joint, joint + 1) for joint in range(1, JOINT_COUNT) if joint % 4]
    rows = [(joint, joint, 0.0) for joint in range(JOINT_COUNT)]
    rows += [(*bone, fraction) for bone in bones for fraction in (1 / 3, 2 / 3)]
    rows += [(0, knuckle, fraction) for knuckle in (5, 9, 13, 17) for fraction in (0.4, 0.7)]
    starts, ends, fractions = (np.array(column) for column in zip(*rows, strict=True))
    identity = np.eye(JOINT_COUNT)
    weights = identity[starts] + fractions[:, None] * (identity[ends] - identity[starts])
    is_on_palm = (starts == 0) | (ends % 4 == 1)
    radii = skeleton.PALM_LENGTH * weights @ JOINT_RADII
    return weights, radii, np.where(is_on_palm, -1, (ends - 1) // 4)


_HAND_WEIGHTS, HAND_RADII, SPHERE_FINGERS = _define_hand_spheres()
ARM_RADII = np.append(HAND_RADII, 0.063 + 0.035 * _FOREARM_FRACTIONS)


def compute_hand_spheres(joints: FloatArray) -> FloatArray:
    """Return the centres (..., sphere_count, 3) for `joints` (..., 21, 3), the joints first."""
    centres: FloatArray = _HAND_WEIGHTS @ joints
    return centres


def compute_arm_spheres(joints: FloatArray, elbows: FloatArray) -> FloatArray:
    """Return the centres of the hand's spheres, and then those of the forearm's."""
    wrists = joints[..., :1, :]
    forearms = wrists + _FOREARM_FRACTIONS * (elbows[..., None, :] - wrists)
    return np.concatenate([compute_hand_spheres(joints), forearms], axis=-2)


def measure_body_distances(points: FloatArray) -> FloatArray:
    """Return the distances (...) from `points` (..., 3) to the body, negative inside it."""
    scaled = (points[..., None, :] - BODY_SHAPES[:, 0]) / BODY_SHAPES[:, 1]
    norms = compute_norms(scaled)
    distances = norms * (norms - 1) / (compute_norms(scaled / BODY_SHAPES[:, 1]) + 1e-9)
    nearest: FloatArray = distances.min(axis=-1)
    return nearest


def measure_squared_distances(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return shape (..., n, m) for the points `first` (..., n, d) and `second` (..., m, d)."""
    squares = (first**2).sum(axis=-1)[..., None] + (second**2).sum(axis=-1)[..., None, :]
    distances: FloatArray = np.maximum(squares - 2 * first @ second.swapaxes(-1, -2), 0)
    return distances


def measure_arm_gaps(hand: FloatArray, arm: FloatArray) -> FloatArray:
    """Return the gap (..., sphere_count) from each of the spheres `hand` to the spheres `arm`."""
    gaps = np.sqrt(measure_squared_distances(hand, arm)) - ARM_RADII[: arm.shape[-2]]
    nearest: FloatArray = gaps.min(axis=-1) - HAND_RADII
    return nearest
