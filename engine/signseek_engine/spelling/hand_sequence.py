"""Extraction of one raised hand from a track, as a right hand at a fixed frame rate."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from signseek_engine.errors import NoSignError
from signseek_engine.features.hand_geometry import compute_palm_length
from signseek_engine.features.poses import BodyCoordinateSystem
from signseek_engine.features.segmentation import FOLDED_HANDS_Y
from signseek_engine.tracking.track import (
    HAND_JOINT_COUNT,
    HAND_SLICES,
    KNUCKLES,
    LEFT,
    RIGHT,
    Track,
)
from signseek_engine.util.arrays import BoolArray, FloatArray, interpolate_at_times

SPELLING_FPS = 30
MAX_GAP_SECONDS = 0.3  # a hand that is untracked for no longer than this is interpolated
# The same, where the track has no frame in the gap: a busy computer drops camera frames.
_MAX_FRAME_INTERVAL_SECONDS = 1.0
# In shoulder widths. Above FOLDED_HANDS_Y, a hand is still lowered if its knuckles are this far
# below the shoulders, and also this far below their highest position.
_LOWERED_HAND_Y = 0.6
_LOWERED_HAND_DROP = 0.4
_MIN_PALM_LENGTH = 1e-4  # some pose files store an undetected hand as zeros


@dataclass(frozen=True)
class HandSequence:
    """One hand at SPELLING_FPS. A left hand is mirrored.

    Attributes:
        times: Shape (frame_count,), in the track's seconds.
        points: Shape (frame_count, 21, 3), finite. In body coordinates, if there is a body.
        presence: Shape (frame_count,). Whether the hand is tracked and raised.
    """

    times: FloatArray
    points: FloatArray
    presence: BoolArray


def extract_hand_sequences(track: Track) -> list[HandSequence]:
    """Return the right and the left hand, or neither if `track` has no frame."""
    return [extract_hand_sequence(track, side) for side in (RIGHT, LEFT) if len(track.times)]


def extract_hand_sequence(track: Track, side: int) -> HandSequence:
    """Return the hand on `side`, LEFT or RIGHT. `track` needs a frame, but no body."""
    hands = track.points[:, HAND_SLICES[side]]
    is_valid = np.isfinite(hands).all(axis=(1, 2))
    is_valid[is_valid] = compute_palm_length(hands[is_valid]) > _MIN_PALM_LENGTH
    frame_count = round((track.times[-1] - track.times[0]) * SPELLING_FPS) + 1
    times = track.times[0] + np.arange(frame_count) / SPELLING_FPS
    if not is_valid.any():
        points = np.zeros((frame_count, HAND_JOINT_COUNT, 3), np.float32)
        return HandSequence(times, points, np.zeros(frame_count, bool))
    valid_times = track.times[is_valid]
    points = interpolate_at_times(hands[is_valid], valid_times, times)
    tolerance = 0.5 / SPELLING_FPS
    bounded_times = np.concatenate([[-np.inf], valid_times, [np.inf]])
    next_times = bounded_times[np.searchsorted(bounded_times, times - tolerance)]
    previous_times = bounded_times[np.searchsorted(bounded_times, times + tolerance) - 1]
    previous_indices, next_indices = np.searchsorted(track.times, [previous_times, next_times])
    presence = next_times - previous_times <= np.where(
        next_indices - previous_indices > 1, MAX_GAP_SECONDS, _MAX_FRAME_INTERVAL_SECONDS
    )
    with suppress(NoSignError):  # a close-up of the hand has no body
        points = BodyCoordinateSystem.from_track(track).to_body_coordinates(points)
        heights = points[:, KNUCKLES, 1].mean(axis=1)
        presence &= heights < np.clip(
            heights.min() + _LOWERED_HAND_DROP, _LOWERED_HAND_Y, FOLDED_HANDS_Y
        )
    if side == LEFT:
        points = points * [-1, 1, 1]
    return HandSequence(times, points.astype(np.float32), presence)
