"""Injection of a single error into a real sign.

Each function takes a right-handed clip's poses and returns a modified copy. Distances are in
shoulder widths.
"""

import numpy as np

from signseek_engine.features.hand_geometry import (
    compute_palm_axes,
    compute_palm_length,
    to_palm_coordinates,
)
from signseek_engine.features.poses import PoseSequence, compute_palm_centres
from signseek_engine.features.segmentation import SignSpan
from signseek_engine.tracking.track import ARM_WRISTS, ELBOWS, HAND_SLICES, LEFT, RIGHT, WRIST
from signseek_engine.util.arrays import FloatArray

_IDLE_LEFT_WRIST = [0.62, 1.7, 0]  # in shoulder widths


def replace_handshape(poses: PoseSequence, hand: FloatArray) -> PoseSequence:
    """Give the strong hand the handshape of `hand`, a right hand of shape (21, 3)."""
    strong_hand = poses.points[:, HAND_SLICES[RIGHT]]
    fingers = (
        to_palm_coordinates(hand, RIGHT)
        @ compute_palm_axes(strong_hand, RIGHT)
        * compute_palm_length(strong_hand)[:, None, None]
    )
    return _replace_strong_hand(poses, strong_hand[:, [WRIST]] + fingers)


def flip_strong_palm(poses: PoseSequence) -> PoseSequence:
    """Rotate the strong hand by 180 degrees, so that its palm faces the opposite way."""
    strong_hand = poses.points[:, HAND_SLICES[RIGHT]]
    local_points = (
        to_palm_coordinates(strong_hand, RIGHT)
        * compute_palm_length(strong_hand)[:, None, None]
        * [-1, 1, -1]
    )
    return _replace_strong_hand(
        poses, strong_hand[:, [WRIST]] + local_points @ compute_palm_axes(strong_hand, RIGHT)
    )


def shift_sign_vertically(poses: PoseSequence, span: SignSpan, distance: float) -> PoseSequence:
    """Lower a high sign, or raise a low sign, by `distance`."""
    is_high = np.median(compute_palm_centres(poses.points)[span.start : span.stop, RIGHT, 1]) < 0
    offsets = np.tile([0, distance if is_high else -distance], (span.stop - span.start, 1))
    return _displace_hands(poses, span, offsets, [RIGHT, LEFT][: 1 + span.two_handed])


def add_lateral_sweep(poses: PoseSequence, span: SignSpan, distance: float) -> PoseSequence:
    """Add a lateral movement of length `distance`, centred on the strong hand's position."""
    sweep = np.linspace([-distance / 2, 0], [distance / 2, 0], span.stop - span.start)
    return _displace_hands(poses, span, sweep, [RIGHT])


def rotate_strong_hand_path(poses: PoseSequence, span: SignSpan) -> PoseSequence:
    """Rotate the strong hand's path by 90 degrees in the image plane."""
    path = compute_palm_centres(poses.points)[span.start : span.stop, RIGHT]
    centred_path = path - np.median(path, axis=0)
    return _displace_hands(poses, span, centred_path[:, ::-1] * [1, -1] - centred_path, [RIGHT])


def remove_weak_hand(poses: PoseSequence) -> PoseSequence:
    points = poses.points.copy()
    points[:, HAND_SLICES[LEFT]] = points[:, ARM_WRISTS[LEFT]] = _IDLE_LEFT_WRIST
    return PoseSequence(points, poses.hand_visibility * [0, 1])


def _replace_strong_hand(poses: PoseSequence, hands: FloatArray) -> PoseSequence:
    points = poses.points.copy()
    points[:, HAND_SLICES[RIGHT]] = hands
    return PoseSequence(points, poses.hand_visibility)


def _displace_hands(
    poses: PoseSequence, span: SignSpan, offsets: FloatArray, sides: list[int]
) -> PoseSequence:
    """Add `offsets`, ramped to 0 at the clip's ends so that the rest positions are unchanged."""
    padding = (span.start, len(poses) - span.stop)
    padded_offsets = np.pad(offsets, (padding, (0, 0)), mode="linear_ramp")
    points = poses.points.copy()
    for side in sides:
        points[:, HAND_SLICES[side], :2] += padded_offsets[:, None]
        points[:, ARM_WRISTS[side], :2] += padded_offsets
        points[:, ELBOWS[side], :2] += padded_offsets / 2
    return PoseSequence(points, poses.hand_visibility)
