"""Segmentation of a sign from the surrounding rest, and detection of its active hands."""

from dataclasses import dataclass

import numpy as np

from signseek_engine.errors import NoSignError
from signseek_engine.features.poses import (
    FEATURE_FPS,
    GLOVES_ADVICE,
    PoseSequence,
    compute_palm_centres,
)
from signseek_engine.tracking.track import FINGERTIPS, LEFT, RIGHT, get_hand_points
from signseek_engine.util.arrays import BoolArray, FloatArray, compute_norms

# Heights are a palm's y, in shoulder widths below the shoulders.
HANGING_HAND_Y = 1.15  # few signs are made lower
FOLDED_HANDS_Y = 0.8  # hands folded on the belly rest no higher
MIN_LIFT_DISTANCE = 0.15  # a hand this far above its rest position is active
MIN_FINGERTIP_MOVEMENT = 0.12  # fingertip displacement in the smallest signs
APPROACH_DISTANCE = 0.25  # length of the rise from rest, and of the return, kept in the span
# A hand that rises from rest or returns to it is faster.
MIN_TRANSITION_DISTANCE_PER_FRAME = 1.2 / FEATURE_FPS
MAX_REST_GAP_FRAMES = round(0.35 * FEATURE_FPS)  # a longer rest ends the sign
MIN_VISIBLE_HAND_FRAMES = 3  # a false detection lasts one or two frames
MIN_TWO_HANDED_FRACTION = 0.4  # of the span's frames, in which the weak hand is active

NO_SIGN_MESSAGE = "The hands never left their rest. Raise them into the picture and make the sign."
TOO_FEW_HAND_FRAMES_MESSAGE = (
    "The hands were seen only for a moment. Keep them in the picture for the whole sign. "
    + GLOVES_ADVICE
)


@dataclass(frozen=True)
class SignSpan:
    """The half-open frame range [`start`, `stop`) of one sign, and the hands that make it."""

    start: int
    stop: int
    strong_hand: int
    two_handed: bool


def find_sign_span(poses: PoseSequence) -> SignSpan:
    """Return the run of active frames with the highest total weight, less its transitions."""
    heights = compute_palm_centres(poses.points)[..., 1]
    visible_mask = poses.hand_visibility > 0.25
    active_hands = detect_active_hands(poses)

    # Higher hands have more weight, so a sign outscores a reach for the keyboard.
    frame_weights = (active_hands & visible_mask) * np.clip(
        HANGING_HAND_Y + 0.3 - heights, 0.1, 1.0
    )
    runs = find_active_runs(active_hands[:, LEFT] | active_hands[:, RIGHT])
    start, stop = max(runs, key=lambda run: frame_weights[slice(*run)].sum())
    tracked_indices = start + np.flatnonzero(frame_weights[start:stop].any(axis=1))
    if len(tracked_indices) < MIN_VISIBLE_HAND_FRAMES:
        raise NoSignError(TOO_FEW_HAND_FRAMES_MESSAGE)
    start = int(tracked_indices[0])
    stop = int(tracked_indices[-1]) + 1

    upper_hand_heights = (
        np.where(active_hands, heights, np.inf).min(axis=1).clip(max=2 * HANGING_HAND_Y)[start:stop]
    )
    rise_frame_count = (
        _count_transition_frames(upper_hand_heights)
        if start > 0 or upper_hand_heights[0] > FOLDED_HANDS_Y
        else 0
    )
    fall_frame_count = (
        _count_transition_frames(upper_hand_heights[::-1])
        if stop < len(poses) or upper_hand_heights[-1] > FOLDED_HANDS_Y
        else 0
    )
    if stop - start - rise_frame_count - fall_frame_count > MIN_VISIBLE_HAND_FRAMES:
        start = start + rise_frame_count
        stop = stop - fall_frame_count
    return build_sign_span(poses, active_hands, start, stop)


def detect_active_hands(poses: PoseSequence) -> BoolArray:
    """Return whether each hand is out of its rest position, shape (frame_count, 2).

    Raises:
        NoSignError: If neither hand is ever active, or hands are visible in too few frames.
    """
    heights = compute_palm_centres(poses.points)[..., 1]
    visible_mask = poses.hand_visibility > 0.25
    if visible_mask.any(axis=1).sum() < MIN_VISIBLE_HAND_FRAMES:
        raise NoSignError(TOO_FEW_HAND_FRAMES_MESSAGE)
    # An untracked hand is still active if its arm is raised.
    active_hands: BoolArray = np.where(
        visible_mask, _compute_raised_mask(heights), heights < FOLDED_HANDS_Y
    ) & visible_mask.any(axis=0)
    if (active_hands & visible_mask).any(axis=1).sum() < MIN_VISIBLE_HAND_FRAMES:
        return _detect_low_moving_hands(poses, visible_mask)
    return active_hands


def build_sign_span(
    poses: PoseSequence, active_hands: BoolArray, start_frame: int, stop_frame: int
) -> SignSpan:
    """Return the span [`start_frame`, `stop_frame`) with its strong hand and hand count.

    Args:
        active_hands: Shape (frame_count, 2), from `detect_active_hands`.
    """
    active_fractions = active_hands[start_frame:stop_frame].mean(axis=0)
    dominance_scores = _compute_dominance_scores(
        poses[start_frame:stop_frame], active_hands[start_frame:stop_frame]
    )
    strong_hand = RIGHT if dominance_scores[RIGHT] >= dominance_scores[LEFT] else LEFT
    return SignSpan(
        start_frame,
        stop_frame,
        strong_hand,
        bool(active_fractions.min() >= MIN_TWO_HANDED_FRACTION),
    )


def compute_fingertip_movement(poses: PoseSequence) -> FloatArray:
    """Return each hand's mean fingertip displacement between consecutive frames.

    Returns:
        Shape (frame_count - 1, 2), in shoulder widths, weighted by the hand's visibility.
    """
    fingertips = get_hand_points(poses.points)[:, :, FINGERTIPS, :2]
    distances: FloatArray = compute_norms(np.diff(fingertips, axis=0)).mean(axis=-1)
    return distances * np.minimum(poses.hand_visibility[1:], poses.hand_visibility[:-1])


def _compute_raised_mask(heights: FloatArray) -> BoolArray:
    rest_heights = np.maximum(heights[0], heights[-1])
    raised_mask: BoolArray = heights < np.clip(
        rest_heights - MIN_LIFT_DISTANCE, FOLDED_HANDS_Y, HANGING_HAND_Y
    )
    return raised_mask


def _detect_low_moving_hands(poses: PoseSequence, visible_mask: BoolArray) -> BoolArray:
    """Mark hands with significant movement as active, because signs at the hip raise no hand."""
    fingertips = get_hand_points(poses.points)[:, :, FINGERTIPS, :2]
    has_movement = [
        visible_mask[:, side].any()
        and _has_significant_movement(fingertips[visible_mask[:, side], side])
        for side in (LEFT, RIGHT)
    ]
    if not any(has_movement):
        raise NoSignError(NO_SIGN_MESSAGE)
    active_hands: BoolArray = visible_mask & np.array(has_movement)
    return active_hands


def _has_significant_movement(fingertips: FloatArray) -> bool:
    """Return whether `fingertips` move far once, or slightly in many frames, as in SHOES."""
    percentiles = np.percentile(fingertips, [15, 85], axis=0)
    return bool(
        np.ptp(fingertips, axis=0).max() > 2 * MIN_LIFT_DISTANCE
        or np.ptp(percentiles, axis=0).max() > MIN_FINGERTIP_MOVEMENT
    )


def find_active_runs(active_mask: BoolArray) -> list[tuple[int, int]]:
    frame_indices = np.flatnonzero(active_mask)
    runs = np.split(
        frame_indices, np.flatnonzero(np.diff(frame_indices) > MAX_REST_GAP_FRAMES + 1) + 1
    )
    return [(int(run[0]), int(run[-1]) + 1) for run in runs]


def _count_transition_frames(heights: FloatArray) -> int:
    """Count the leading frames in which the hand is still rising."""
    slow_indices = np.flatnonzero(-np.diff(heights) < MIN_TRANSITION_DISTANCE_PER_FRAME)
    arrival_height = heights[slow_indices[0]] if len(slow_indices) else heights[-1]
    return int(np.argmax(heights <= arrival_height + APPROACH_DISTANCE))


def _compute_dominance_scores(poses: PoseSequence, active_hands: BoolArray) -> FloatArray:
    """Score each hand, shape (2,). The strong hand moves more and is held higher."""
    elevations = (HANGING_HAND_Y - compute_palm_centres(poses.points)[..., 1]) * active_hands
    scores: FloatArray = (compute_fingertip_movement(poses) * active_hands[1:]).sum(
        axis=0
    ) + 2 * elevations.mean(axis=0)
    return scores
