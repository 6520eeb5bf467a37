"""Inverse kinematics: complete a placed hand's channels with an elbow and a legal wrist."""

import numpy as np

from signseek_engine.figure.geometry import (
    compute_cross,
    convert_to_quaternions,
    create_rotations,
    smooth_rows,
)
from signseek_engine.figure.skeleton import MAX_REACH, SHOULDER, clamp_reach, compute_elbows
from signseek_engine.figure.surfaces import measure_squared_distances
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors

MAX_WRIST_BEND = np.radians(88)
_COMFORTABLE_WRIST_BEND = np.radians(45)
_COMFORTABLE_FOREARM_ROLL = np.radians(95)  # either way from the thumb facing the shoulder
_SWIVELS = np.radians(np.arange(-180, 180, 6))
_RELAXED_ELBOW_DIRECTION = np.array([-0.35, 1, 0.1])
_MID_CHEST_Y = 0.35
_ELBOW_STEP_SCALE = 0.05  # shoulder widths in one frame


def solve_arm(
    wrists: FloatArray, rotations: FloatArray, angles: FloatArray, elbow_targets: FloatArray
) -> FloatArray:
    """Return the channels (frame_count, CHANNEL_COUNT) that reach `wrists` (frame_count, 3).

    Args:
        rotations: Shape (frame_count, 3, 3), from hand space to figure space.
        angles: Shape (frame_count, 21), the fingers'.
        elbow_targets: Shape (frame_count, 2), where the elbow should be seen from the front.
    """
    # Depth is the least certain coordinate, so it gives way first where the arm is too short.
    flat_distances = compute_norms((wrists - SHOULDER)[:, :2])
    max_depths = np.sqrt(((0.97 * MAX_REACH) ** 2 - flat_distances**2).clip(min=0.4**2))
    wrists = clamp_reach(np.column_stack([wrists[:, :2], np.maximum(wrists[:, 2], -max_depths)]))

    elbows = compute_elbows(wrists[:, None], _SWIVELS)
    costs = _compute_elbow_costs(wrists, rotations, elbows)
    costs += (compute_norms(elbows[..., :2] - elbow_targets[:, None]) / 0.25) ** 2
    # The swivel's zero turns quickly near the opposite shoulder, so positions are smoothed instead.
    path = _decode_elbow_path(elbows, costs)
    swivels = _compute_swivels(wrists, smooth_rows(path - wrists / 2, 3) + wrists / 2)

    forearms = normalise_vectors(wrists - compute_elbows(wrists, swivels))
    directions = rotations[..., 1]
    bends = np.arccos((forearms * directions).sum(axis=-1).clip(-1, 1))
    excess = (bends - MAX_WRIST_BEND).clip(min=0)[:, None]
    corrections = create_rotations(normalise_vectors(np.cross(directions, forearms)) * excess)
    quaternions = convert_to_quaternions(corrections @ rotations)
    return np.column_stack([wrists, swivels, quaternions, angles])


def _compute_elbow_costs(
    wrists: FloatArray, rotations: FloatArray, elbows: FloatArray
) -> FloatArray:
    """Return the strain (frame_count, swivel_count) of `elbows` (frame_count, swivel_count, 3)."""
    forearms = normalise_vectors(wrists[:, None] - elbows)
    fingers, thumbs = rotations[:, None, :, 1], rotations[:, None, :, 0]
    cosines = (forearms * fingers).sum(axis=-1)
    bends = np.arccos(cosines.clip(-1, 1))
    # The thumb's direction if the wrist were straight, against the plane of the arm.
    shares = (thumbs * forearms).sum(axis=-1) / (1 + cosines).clip(min=0.2)
    thumbs = thumbs - shares[..., None] * (fingers + forearms)
    normals = normalise_vectors(compute_cross(SHOULDER - elbows, forearms))
    neutral_thumbs = compute_cross(forearms, normals)
    rolls = np.arccos((normalise_vectors(thumbs) * neutral_thumbs).sum(axis=-1).clip(-1, 1))
    torso_radii = compute_norms(elbows[..., [0, 2]] / np.array([0.58, 0.4]))
    middles = (elbows + wrists[:, None]) / 2
    forearm_radii = compute_norms(middles[..., [0, 2]] / np.array([0.58, 0.36]))
    heights = np.minimum(wrists[:, None, 1] + 0.1, _MID_CHEST_Y) - elbows[..., 1]
    relaxed_swivels = _compute_swivels(wrists, SHOULDER + _RELAXED_ELBOW_DIRECTION)
    costs: FloatArray = (
        ((bends - _COMFORTABLE_WRIST_BEND).clip(min=0) / 0.4) ** 2
        + ((rolls - _COMFORTABLE_FOREARM_ROLL).clip(min=0) / 0.6) ** 2
        + ((1 - torso_radii).clip(min=0) / 0.1) ** 2
        + ((1 - forearm_radii).clip(min=0) / 0.08) ** 2 * (middles[..., 1] > 0)
        + (heights.clip(min=0) / 0.07) ** 2
        + 3 * (1 - np.cos(_SWIVELS - relaxed_swivels[:, None]))
    )
    return costs


def _decode_elbow_path(elbows: FloatArray, costs: FloatArray) -> FloatArray:
    """Return the Viterbi path (frame_count, 3) through `elbows`, with a cost for each step."""
    steps = measure_squared_distances(elbows[1:], elbows[:-1]) / _ELBOW_STEP_SCALE**2
    totals, predecessors = costs[0], []
    for step_costs, frame_costs in zip(steps, costs[1:], strict=True):
        candidates = totals + step_costs
        predecessors.append(candidates.argmin(axis=1))
        totals = candidates.min(axis=1) + frame_costs
    indices = [totals.argmin()]
    for row in reversed(predecessors):
        indices.append(row[indices[-1]])
    return elbows[np.arange(len(elbows)), indices[::-1]]


def _compute_swivels(wrists: FloatArray, targets: FloatArray) -> FloatArray:
    """Return the unwrapped swivels (frame_count,) that bring the elbows nearest to `targets`."""
    down, outwards, up = (compute_elbows(wrists, np.array(n * np.pi / 2)) for n in range(3))
    centres = (down + up) / 2
    sines, cosines = (((targets - centres) * (e - centres)).sum(axis=-1) for e in (outwards, down))
    return np.unwrap(np.arctan2(sines, cosines))
