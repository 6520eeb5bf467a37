"""Online detection of sign boundaries: raised hands start a sign, and resting hands end it."""

import math
from dataclasses import dataclass

import numpy as np

from signseek_engine.errors import NoSignError
from signseek_engine.features.poses import (
    FEATURE_FPS,
    TYPICAL_PALM_LENGTH,
    BodyCoordinateSystem,
    compute_palm_centres,
    compute_palm_sizes,
)
from signseek_engine.features.segmentation import (
    FOLDED_HANDS_Y,
    HANGING_HAND_Y,
    MIN_VISIBLE_HAND_FRAMES,
)
from signseek_engine.tracking.track import ARM_WRISTS, FINGERTIPS, Track, get_hand_points
from signseek_engine.util.arrays import BoolArray, FloatArray, compute_norms

REST_TIMEOUT_SECONDS = 0.45  # resting this long ends a sign; a dip within a sign is shorter
STILLNESS_SECONDS = 0.25  # a low hand that is motionless this long is resting
HOLD_TIMEOUT_SECONDS = 1.5  # holding the final pose this long ends a sign
LOST_HAND_TIMEOUT_SECONDS = 1.0  # an untracked hand on a raised arm stays active this long
MAX_GESTURE_SECONDS = 8.0  # allows a few repetitions of a sign
MIN_GESTURE_SECONDS = 0.3  # of visible raised hands; less is a twitch or a false detection
HAND_LOWERING_SECONDS = 0.8  # maximum time to lower a hand from a hold

# In shoulder widths.
MIN_MOVEMENT_DISTANCE = 0.1  # above the fingertip jitter of a stationary hand
MAX_SIGNING_PALM_SIZE = 2.2 * TYPICAL_PALM_LENGTH  # exceeded only very close to the camera


@dataclass(frozen=True)
class FramePose:
    """The signer's pose in one frame.

    `points` is one row of a track, shape (51, 3), with the most recent body points filled in.
    `body_points` is the same row in shoulder widths from the shoulder midpoint.
    """

    time: float
    points: FloatArray
    body: BodyCoordinateSystem
    body_points: FloatArray

    @property
    def palm_heights(self) -> FloatArray:
        """Each palm's distance below the shoulders, shape (2,). NaN for an untracked hand."""
        return compute_palm_centres(self.body_points)[:, 1]

    @property
    def visible_hands(self) -> BoolArray:
        return np.isfinite(self.palm_heights)

    @property
    def fingertips(self) -> FloatArray:
        return get_hand_points(self.body_points)[:, FINGERTIPS, :2]

    @property
    def palm_sizes(self) -> FloatArray:
        return compute_palm_sizes(self.body_points)

    @property
    def wrist_heights(self) -> FloatArray:
        """Each wrist's distance below the shoulders, shape (2,).

        Infinite below the frame, where the body network's estimate is unreliable.
        """
        wrist_indices = list(ARM_WRISTS)
        return np.where(
            self.points[wrist_indices, 1] < 1, self.body_points[wrist_indices, 1], np.inf
        )


def compute_frame_pose(time_seconds: float, points: FloatArray) -> FramePose | None:
    """Return the pose in body coordinates, or None if `points` contains no body.

    Args:
        points: One row of a track, shape (51, 3), in frame heights.
    """
    try:
        body = BodyCoordinateSystem.from_track(Track.from_frames([time_seconds], [points]))
    except NoSignError:
        return None
    return FramePose(time_seconds, points, body, body.to_body_coordinates(points))


@dataclass
class Gesture:
    """A continuous interval with raised hands, which may or may not be a sign."""

    start_seconds: float
    started_from_hold: bool
    frame_count: int = 0
    duration_seconds: float = 0
    movement_count: int = 0

    @property
    def is_sign_candidate(self) -> bool:
        min_duration_seconds = (
            HAND_LOWERING_SECONDS if self.started_from_hold else MIN_GESTURE_SECONDS
        )
        return (
            self.frame_count >= MIN_VISIBLE_HAND_FRAMES
            and self.duration_seconds >= min_duration_seconds
            and self.movement_count > 1
        )


class SignDetector:
    """A gesture state machine. Frames must arrive in time order, but may be dropped."""

    def __init__(self) -> None:
        self.current_gesture: Gesture | None = None
        self._reference_fingertips = np.full((2, len(FINGERTIPS), 2), np.nan)
        self._last_movement_times = np.full(2, -math.inf)
        self._last_raised_times = np.full(2, -math.inf)
        self._frame_time = self.last_active_time = -math.inf
        self._is_waiting_for_rest = False

    def process_frame(
        self,
        time_seconds: float,
        frame_pose: FramePose | None,
        hold_timeout_seconds: float = HOLD_TIMEOUT_SECONDS,
    ) -> Gesture | None:
        """Return the gesture that this frame ends, if any."""
        elapsed_seconds = min(time_seconds - self._frame_time, 3 / FEATURE_FPS)
        self._frame_time = time_seconds
        was_resting = time_seconds - self.last_active_time >= REST_TIMEOUT_SECONDS
        moved_hands = raised_hands = np.zeros(2, bool)
        if frame_pose is not None:
            moved_hands = self._update_moving_hands(frame_pose)
            raised_hands = self._update_raised_hands(frame_pose)
            if raised_hands.any() or self._is_raised_hand_lost(frame_pose):
                self.last_active_time = time_seconds
        is_resting = time_seconds - self.last_active_time >= REST_TIMEOUT_SECONDS
        still_seconds = time_seconds - self._last_movement_times.max()
        self._is_waiting_for_rest &= not (is_resting or still_seconds >= HOLD_TIMEOUT_SECONDS)

        if (
            self.current_gesture is None
            and (raised_hands & moved_hands).any()
            and not self._is_waiting_for_rest
        ):
            self.current_gesture = Gesture(time_seconds, started_from_hold=not was_resting)
        if (gesture := self.current_gesture) is None:
            return None
        if (
            frame_pose is not None
            and (raised_hands & (frame_pose.palm_sizes < MAX_SIGNING_PALM_SIZE)).any()
        ):
            gesture.frame_count += 1
            gesture.duration_seconds += elapsed_seconds
            gesture.movement_count += bool((raised_hands & moved_hands).any())
        if time_seconds - gesture.start_seconds >= MAX_GESTURE_SECONDS:
            return self.end_gesture()
        if is_resting or still_seconds >= hold_timeout_seconds:
            self.current_gesture = None
            return gesture
        return None

    def end_gesture(self) -> Gesture | None:
        """End the current gesture. The hands must rest or stay still before another starts."""
        gesture = self.current_gesture
        self.current_gesture = None
        self._is_waiting_for_rest = True
        return gesture

    def _update_moving_hands(self, frame_pose: FramePose) -> BoolArray:
        """Return which hands moved since their last detected movement.

        Using that reference, not the previous frame, accumulates slow movement but not jitter.
        """
        fingertips = frame_pose.fingertips
        moved_hands: BoolArray = frame_pose.visible_hands & ~(
            compute_norms(fingertips - self._reference_fingertips).mean(axis=1)
            < MIN_MOVEMENT_DISTANCE
        )
        self._reference_fingertips[moved_hands] = fingertips[moved_hands]
        self._last_movement_times[moved_hands] = frame_pose.time
        return moved_hands

    def _update_raised_hands(self, frame_pose: FramePose) -> BoolArray:
        """Return which hands are raised. At folded-hands height, only a moving hand counts."""
        moving_hands = frame_pose.time - self._last_movement_times < STILLNESS_SECONDS
        raised_hands: BoolArray = frame_pose.palm_heights < np.where(
            moving_hands, HANGING_HAND_Y, FOLDED_HANDS_Y
        )
        self._last_raised_times[raised_hands] = frame_pose.time
        return raised_hands

    def _is_raised_hand_lost(self, frame_pose: FramePose) -> bool:
        recently_raised = frame_pose.time - self._last_raised_times < LOST_HAND_TIMEOUT_SECONDS
        return bool(
            (
                recently_raised
                & ~frame_pose.visible_hands
                & (frame_pose.wrist_heights < FOLDED_HANDS_Y)
            ).any()
        )
