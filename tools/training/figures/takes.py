"""Trim a clip to its sign span plus a margin, and resample it to the figure's frame rate."""

from dataclasses import dataclass

import numpy as np

from signseek_engine.features.poses import (
    FEATURE_FPS,
    PoseSequence,
    compute_palm_centres,
    normalise_track,
)
from signseek_engine.features.segmentation import HANGING_HAND_Y, find_sign_span
from signseek_engine.figure.animation import FRAME_RATE
from signseek_engine.tracking.track import RIGHT, Track
from signseek_engine.util.arrays import compute_norms

_MARGIN_FRAME_COUNT = 7
_MAX_BASE_DISTANCE = 0.45  # shoulder widths between the palms


@dataclass(frozen=True)
class Take:
    """One clip's right-handed poses. Frames `start` to `stop` are from `find_sign_span`."""

    clip_id: str
    poses: PoseSequence
    start: int
    stop: int
    two_handed: bool
    includes_rise: bool = False  # the frames in which the arms rise count as part of the sign


def extract_take(clip_id: str, track: Track) -> Take:
    """Raises NoSignError if `track` has no sign."""
    # Doubled timestamps give twice FEATURE_FPS, so that fast twists are not aliased.
    poses = normalise_track(Track(2 * track.times, track.points))
    span = find_sign_span(poses[::2])
    step = 2 * FEATURE_FPS / FRAME_RATE
    margin = _MARGIN_FRAME_COUNT * step
    first_index, last_index = 2 * span.start, 2 * (span.stop - 1)
    positions = np.arange(
        max(first_index - margin, 0), min(last_index + margin + 1, len(poses)), step
    )
    span_poses, poses = poses[first_index : last_index + 1], poses.interpolate_frames(positions)
    return Take(
        clip_id,
        poses if span.strong_hand == RIGHT else poses.to_mirrored(),
        int(np.searchsorted(positions, first_index)),
        int(np.searchsorted(positions, last_index, side="right")),
        span.two_handed or _has_base_hand(span_poses),
    )


def _has_base_hand(poses: PoseSequence) -> bool:
    """Detect a low, static base hand, which `find_sign_span` classifies as resting."""
    centres = compute_palm_centres(poses.points)
    is_near = compute_norms(centres[:, 0] - centres[:, 1]) < _MAX_BASE_DISTANCE
    is_raised = centres[..., 1].max(axis=1) < HANGING_HAND_Y
    return bool((is_near & is_raised & (poses.hand_visibility.min(axis=1) > 0.5)).mean() > 0.5)
