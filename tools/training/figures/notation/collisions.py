"""Measure how far a hand must move to touch the body or the other arm from outside."""

import numpy as np

from signseek_engine.figure.skeleton import REFLECTIONS, SHOULDER, WEAK
from signseek_engine.figure.surfaces import (
    ARM_RADII,
    BODY_SHAPES,
    HAND_RADII,
    SPHERE_FINGERS,
    measure_squared_distances,
)
from signseek_engine.util.arrays import FloatArray

SKIN_COMPRESSION = 0.006  # shoulder widths by which two touching surfaces overlap
_MAX_ENTRY_DISTANCE = 0.04  # a shape further ahead than this is no obstacle
_THUMB_COMPLIANCE = 0.03


def locate_on_upper_arm(weak_elbows: FloatArray, fraction: float | FloatArray) -> FloatArray:
    """Return the points (..., 3) at `share` of the way from the weak shoulder to `weak_elbows`."""
    shoulder = SHOULDER * REFLECTIONS[WEAK]
    points: FloatArray = shoulder + fraction * (weak_elbows - shoulder)
    return points


def measure_body_exits(points: FloatArray, radii: FloatArray, normals: FloatArray) -> FloatArray:
    """Return how far (...) spheres must move along `normals` (..., 3) to rest on the body.

    The distance is negative where there is a gap, and -inf where they would miss the body.

    Args:
        points: Shape (..., n, 3), the centres.
        radii: Shape (n,).
    """
    scales = BODY_SHAPES[:, 1] + radii[:, None, None] - SKIN_COMPRESSION
    origins = (points[..., None, :] - BODY_SHAPES[:, 0]) / scales
    rays = normals[..., None, None, :] / scales
    a, b, c = (
        np.einsum("...x,...x->...", *pair)
        for pair in ((rays, rays), (origins, rays), (origins, origins))
    )
    discriminants = b**2 - a * (c - 1)
    roots = np.sqrt(np.abs(discriminants))
    is_hit = (discriminants > 0) & (-(b + roots) / a < _MAX_ENTRY_DISTANCE)
    exits: FloatArray = np.where(is_hit, (roots - b) / a, -np.inf).max(axis=(-1, -2))
    return exits


def measure_arm_exits(hand: FloatArray, arm: FloatArray, normal: FloatArray) -> FloatArray:
    """Return how far (...) `hand` must move along `normal` (3,) to rest on `arm`.

    Args:
        hand: Shape (..., n, 3), from `compute_hand_spheres`.
        arm: Shape (..., m, 3), from `compute_hand_spheres` or `compute_arm_spheres`.
    """
    along = (hand @ normal)[..., None] - (arm @ normal)[..., None, :]
    reaches = HAND_RADII[:, None] + ARM_RADII[: arm.shape[-2]] - SKIN_COMPRESSION
    remainders = reaches**2 - measure_squared_distances(hand, arm) + along**2
    exits = np.where(remainders > 0, np.sqrt(np.abs(remainders)) - along, -np.inf)
    # A thumb that protrudes only slightly yields, so that it does not hold the hands apart.
    finger_exits = exits[..., SPHERE_FINGERS != 0, :].max(axis=(-1, -2))
    all_exits = exits.max(axis=(-1, -2))
    return np.where(all_exits < finger_exits + _THUMB_COMPLIANCE, finger_exits, all_exits)
