"""Interpolation of the hands and the body in the frames between two inferences."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from signseek_engine.tracking.track import (
    ARM_WRISTS,
    BODY_SLICE,
    ELBOWS,
    WRIST,
    Track,
    get_hand_points,
)
from signseek_engine.tracking.tracked_hand import HandSource
from signseek_engine.util.arrays import FloatArray, compute_norms


def interpolate_hand(
    times: FloatArray, joints: FloatArray, sources: Sequence[HandSource]
) -> FloatArray:
    """Return `joints` with the handshape interpolated between inferences.

    Optical flow gives the position, as a repeated movement can reverse between two inferences.
    Joints from unreliable flow that cannot be interpolated become NaN.

    Args:
        times: Shape (frame_count,), in seconds, ascending.
        joints: Shape (frame_count, 21, 3). NaN where the hand is not tracked.
        sources: One for each frame. NETWORK where the hand is not tracked.
    """
    result = joints.copy()
    result[[source is HandSource.UNRELIABLE_FLOW for source in sources]] = np.nan
    inferred_indices = [
        index for index, source in enumerate(sources) if source is HandSource.NETWORK
    ]
    for start, stop in pairwise(inferred_indices):
        if np.isnan(joints[[start, stop]]).any():
            continue
        for index in range(start + 1, stop):
            weight = (times[index] - times[start]) / (times[stop] - times[start])
            result[index] = (1 - weight) * joints[start] + weight * joints[stop]
            if sources[index] is HandSource.FLOW:
                result[index, :, :2] += np.median((joints[index] - result[index])[:, :2], axis=0)
    return result


def interpolate_body(track: Track) -> Track:
    """Return `track` with body points in each frame that has a hand, between two inferences.

    An arm is interpolated by its hand's position. By time, it would sink throughout a held sign.
    """
    points = track.points.copy()
    hand_wrists = get_hand_points(points)[:, :, WRIST, :2]
    has_hand = np.isfinite(hand_wrists).all(axis=-1)
    for start, stop in pairwise(np.flatnonzero(np.isfinite(points[:, BODY_SLICE.start, 0]))):
        indices = start + 1 + np.flatnonzero(has_hand[start + 1 : stop].any(axis=1))
        weights = np.zeros((len(indices), points.shape[1], 1))
        weights.T[:] = np.interp(track.times[indices], track.times[[start, stop]], [0, 1])
        for side, (elbow, wrist) in enumerate(zip(ELBOWS, ARM_WRISTS, strict=True)):
            start_distances, stop_distances = (
                compute_norms(hand_wrists[indices, side] - points[end, wrist, :2])
                for end in (start, stop)
            )
            hand_weights = start_distances / np.maximum(start_distances + stop_distances, 1e-6)
            weights[:, elbow, 0] = weights[:, wrist, 0] = np.where(
                has_hand[indices, side], hand_weights, weights[:, wrist, 0]
            )
        interpolated = (1 - weights) * points[start] + weights * points[stop]
        points[indices, BODY_SLICE] = interpolated[:, BODY_SLICE]
    return Track(track.times, points)
