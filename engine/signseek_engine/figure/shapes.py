"""The capsules and ellipsoids that make up the figure's surface, in figure space."""

from enum import IntEnum

import numpy as np

from signseek_engine.figure import skeleton as body
from signseek_engine.figure.hand import JOINT_COUNT, JOINT_RADII
from signseek_engine.figure.skeleton import PALM_LENGTH, Skeleton
from signseek_engine.util.arrays import FloatArray


class Material(IntEnum):
    SKIN = 0
    NAIL = 1
    SHIRT = 2
    HAIR = 3
    EYE_WHITE = 4
    LIP = 5
    ARROW = 6
    CONTACT = 7


# A part is a surface with no outline inside it. Parts from this index on cast a shadow.
FIRST_ARM_PART = 16
_TORSO_PART, _HEAD_PART, _ARROW_PART = 1, 2, 3
_PARTS_PER_ARM = 8
_HIPS = np.array([[0, 1.9, 0], [0.5, 1.2, 0.27]])


def create_capsule(
    start: FloatArray,
    end: FloatArray,
    radii: tuple[float, float],
    material: Material,
    part: int = _HEAD_PART,
) -> FloatArray:
    """Return one row of `rasterise_shapes`' capsules. `start` and `end` have shape (3,)."""
    return np.array([*start, radii[0], *end, radii[1], material, part, 0])


def create_arrow_capsules(points: FloatArray, radii: FloatArray) -> FloatArray:
    """Return overlay capsules along `points` (point_count, 3), with `radii` (point_count,)."""
    capsules = np.empty((len(points) - 1, 11))
    spheres = np.column_stack([points, radii])
    capsules[:, 0:4], capsules[:, 4:8] = spheres[:-1], spheres[1:]
    capsules[:, 8:] = Material.ARROW, _ARROW_PART, 1
    return capsules


def create_contact_capsules(point: FloatArray) -> FloatArray:
    """Return rays around `point` (3,), in view space. A hand in front of them hides them."""
    capsules = _CONTACT_RAYS.copy()
    capsules[:, 0:3] += point
    capsules[:, 4:7] += point
    return capsules


def create_arm_capsules(skeleton: Skeleton, arm: int, *, hand_only: bool = False) -> FloatArray:
    """Return the capsules (capsule_count, 11) of one arm of a single pose's `skeleton`."""
    hand, elbow, shoulder = skeleton.hands[arm], skeleton.elbows[arm], skeleton.shoulders[arm]
    tips, distal_joints = hand[4::4], hand[3::4]
    nail_offsets = skeleton.nail_normals[arm] * (0.5 * PALM_LENGTH * JOINT_RADII[4::4, None])
    points = np.concatenate(
        [
            hand,
            hand[0] + _PALM_POINTS @ skeleton.hand_axes[arm].T,
            tips + nail_offsets,
            0.6 * tips + 0.4 * distal_joints + 1.1 * nail_offsets,
            [0.12 * elbow + 0.88 * hand[0], elbow, 0.45 * elbow + 0.55 * shoulder, shoulder],
        ]
    )
    capsules = _ARM_CAPSULES.copy()
    capsules[:, 0:3], capsules[:, 4:7] = points[_ARM_ENDS[:, 0]], points[_ARM_ENDS[:, 1]]
    capsules[:-1, 9] += FIRST_ARM_PART + arm * _PARTS_PER_ARM
    return capsules[:-3] if hand_only else capsules


def _define_arm() -> tuple[FloatArray, list[tuple[int, int]], FloatArray]:
    """Return the palm's points, and each capsule's two point indices and constant columns."""
    fan_count = 9
    fan = np.linspace(-1, 1, fan_count)
    heel = np.column_stack([0.14 * fan, np.full(fan_count, 0.14), np.zeros(fan_count)])
    knuckle_heights = np.interp(fan, [-1, -0.36, 0.3, 1], [0.87, 0.96, 1.0, 0.96])
    knuckles = np.column_stack([0.32 * fan, knuckle_heights, np.zeros(fan_count)])
    nail = JOINT_COUNT + 2 * fan_count
    cuff, elbow, sleeve, shoulder = range(nail + 10, nail + 14)
    radii, skin, palm = PALM_LENGTH * JOINT_RADII, Material.SKIN, 0
    rows: list[tuple[int, int, float, float, Material, int]] = []
    for finger in range(5):
        base = 1 + 4 * finger
        for joint in range(base, base + 3):
            part = palm if joint == 1 else 1 + finger
            rows.append((joint, joint + 1, radii[joint], radii[joint + 1], skin, part))
        radius = 0.62 * radii[base + 3]
        rows.append((nail + finger, nail + 5 + finger, radius, radius, Material.NAIL, 1 + finger))
    for index in range(JOINT_COUNT, JOINT_COUNT + fan_count):
        rows.append((index, index + fan_count, 0.17 * PALM_LENGTH, 0.13 * PALM_LENGTH, skin, palm))
    rows += [
        # The web of the thumb.
        (2, nail - 1, 0.044, 0.036, skin, palm),
        (1, nail - 1, 0.06, 0.042, skin, palm),
        (0, cuff, radii[0], 0.067, skin, palm),
        (cuff, elbow, 0.067, 0.098, skin, palm),
        (elbow, sleeve, 0.098, 0.11, skin, palm),
        (sleeve, shoulder, 0.128, 0.145, Material.SHIRT, _TORSO_PART),
    ]
    constants = np.array([[0, 0, 0, r0, 0, 0, 0, r1, m, part, 0] for _, _, r0, r1, m, part in rows])
    return PALM_LENGTH * np.concatenate([heel, knuckles]), [row[:2] for row in rows], constants


def _define_contact_rays() -> FloatArray:
    angles = np.radians(np.arange(0, 360, 60))
    rays = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(len(angles))])
    lift = np.array([0, 0, -0.1])  # clear of the surface that is touched
    return np.array(
        [
            create_capsule(0.065 * ray + lift, 0.13 * ray + lift, (0.008, 0.016), Material.CONTACT)
            for ray in rays
        ]
    )


def _create_ellipsoid(shape: FloatArray, material: Material, part: int = _HEAD_PART) -> FloatArray:
    return np.array([*shape[0], *np.diag(shape[1] ** -2.0).flat, material, part])


def _locate_on_face(x: float, y: float, inset: float = 0) -> FloatArray:
    depths = []
    for centre, radii in (body.HEAD, body.JAW):
        remainder = 1 - (x / radii[0]) ** 2 - ((y - centre[1]) / radii[1]) ** 2
        depths.append(centre[2] - radii[2] * np.sqrt(max(remainder, 0)))
    return np.array([x, y, min(depths) + inset])


def _define_body() -> tuple[FloatArray, FloatArray]:
    ellipsoids = [
        _create_ellipsoid(np.array([[0, -0.8, 0.025], [0.292, 0.315, 0.34]]), Material.HAIR),
        *(_create_ellipsoid(s, Material.SKIN) for s in (body.HEAD, body.JAW, body.NOSE, body.NECK)),
        *(
            _create_ellipsoid(s, Material.SHIRT, _TORSO_PART)
            for s in (body.CHEST, body.ABDOMEN, _HIPS)
        ),
    ]
    capsules = []
    for sign in (-1, 1):
        eye_x = sign * body.EYE_X
        for centre, radii, material in (
            (_locate_on_face(eye_x, body.EYE_Y, 0.016), [0.054, 0.032, 0.032], Material.EYE_WHITE),
            (_locate_on_face(eye_x, body.EYE_Y, -0.003), [0.026, 0.026, 0.018], Material.HAIR),
            (np.array([sign * 0.277, -0.66, -0.03]), [0.03, 0.072, 0.045], Material.SKIN),
        ):
            ellipsoids.append(_create_ellipsoid(np.array([centre, radii]), material))
        for start, end, end_radii, material in (
            ((0.06, -0.79), (0.12, -0.803), (0.011, 0.012), Material.HAIR),
            ((0.12, -0.803), (0.172, -0.786), (0.012, 0.008), Material.HAIR),
            ((0, body.MOUTH_Y + 0.004), (0.075, body.MOUTH_Y - 0.008), (0.02, 0.01), Material.LIP),
        ):
            first, second = (_locate_on_face(sign * x, y) for x, y in (start, end))
            capsules.append(create_capsule(first, second, end_radii, material))
        collar, shoulder = np.array([0, -0.03, 0.04]), body.SHOULDER * [sign, 1, 1]
        capsules.append(
            create_capsule(collar, shoulder, (0.16, 0.145), Material.SHIRT, _TORSO_PART)
        )
    return np.array(capsules), np.array(ellipsoids)


_PALM_POINTS, _arm_ends, _ARM_CAPSULES = _define_arm()
_CONTACT_RAYS = _define_contact_rays()
_ARM_ENDS = np.array(_arm_ends)
BODY_CAPSULES, BODY_ELLIPSOIDS = _define_body()
