"""Warnings about lighting and the signer's position in the camera frame."""

import math
from enum import Enum

import numpy as np

from signseek_engine.features.segmentation import FOLDED_HANDS_Y
from signseek_engine.live.sign_detector import FramePose
from signseek_engine.tracking.track import get_hand_points
from signseek_engine.util.arrays import ImageArray

MIN_BRIGHTNESS = 50  # of 255, for the brightest 10% of pixels
MIN_VISIBLE_CHEST_HEIGHT = 0.3  # In shoulder widths below the shoulders, where many signs are made.
MAX_SHOULDER_WIDTH_FRACTION = 0.7  # of the frame width
MIN_SHOULDER_WIDTH_FRACTION = 0.14  # of the frame height; below it, fingers are a few pixels wide
MIN_OUT_OF_FRAME_JOINTS = 4  # one whole finger

WARNING_DELAY_SECONDS = 0.8  # how long a problem persists before its warning appears
WARNING_HOLD_SECONDS = 0.6  # how long the warning remains afterwards, to prevent flicker
# Hands leave the frame only briefly, so that warning has a shorter delay and a longer hold.
HANDS_WARNING_DELAY_SECONDS = 0.15
HANDS_WARNING_HOLD_SECONDS = 3.0


class FramingWarning(Enum):
    """Warning messages, in descending order of priority."""

    TOO_DARK = "It is too dark. Turn on a light, or face a window."
    NO_PERSON = "Nobody is in view. Face the camera with your head and shoulders showing."
    TOO_CLOSE = "You are too close. Move back, or tilt the camera down, until your chest shows."
    TOO_FAR = "You are far away. Move closer, so that your fingers can be seen."
    HANDS_OUT_OF_FRAME = "Your hands left the picture. Move back, or sign nearer the middle."


def detect_framing_problems(
    grey_frame: ImageArray, frame_pose: FramePose | None
) -> set[FramingWarning]:
    """Return the warnings that apply to one frame.

    Args:
        grey_frame: Shape (height, width), values 0 to 255.
        frame_pose: None if no person was detected.
    """
    conditions = {
        FramingWarning.TOO_DARK: np.mean(grey_frame < MIN_BRIGHTNESS) > 0.9,
        FramingWarning.NO_PERSON: frame_pose is None,
    }
    if frame_pose is not None:
        body = frame_pose.body
        aspect_ratio = grey_frame.shape[1] / grey_frame.shape[0]
        visible_chest_height = (1 - body.origin[1]) / body.shoulder_width
        x, y = get_hand_points(frame_pose.points)[frame_pose.palm_heights < FOLDED_HANDS_Y, :, :2].T
        # The bottom edge is excluded: the hands cross it before every sign.
        outside_joint_counts = ((x < 0) | (x > aspect_ratio) | (y < 0)).sum(axis=0)
        conditions |= {
            FramingWarning.TOO_CLOSE: visible_chest_height < MIN_VISIBLE_CHEST_HEIGHT
            or body.shoulder_width > MAX_SHOULDER_WIDTH_FRACTION * aspect_ratio,
            FramingWarning.TOO_FAR: body.shoulder_width < MIN_SHOULDER_WIDTH_FRACTION,
            FramingWarning.HANDS_OUT_OF_FRAME: (
                outside_joint_counts >= MIN_OUT_OF_FRAME_JOINTS
            ).any(),
        }
    return {warning for warning, applies in conditions.items() if applies}


class FramingMonitor:
    """A debouncer that reduces per-frame problems to at most one warning."""

    def __init__(self) -> None:
        self._first_detected_times: dict[FramingWarning, float] = {}
        self._expiry_times = dict.fromkeys(FramingWarning, -math.inf)

    def process_frame(
        self, time_seconds: float, grey_frame: ImageArray, frame_pose: FramePose | None
    ) -> FramingWarning | None:
        self._first_detected_times = {
            warning: self._first_detected_times.get(warning, time_seconds)
            for warning in detect_framing_problems(grey_frame, frame_pose)
        }
        for warning, first_detected_time in self._first_detected_times.items():
            is_hands_warning = warning is FramingWarning.HANDS_OUT_OF_FRAME
            delay_seconds, hold_seconds = (
                (HANDS_WARNING_DELAY_SECONDS, HANDS_WARNING_HOLD_SECONDS)
                if is_hands_warning
                else (WARNING_DELAY_SECONDS, WARNING_HOLD_SECONDS)
            )
            if (
                time_seconds - first_detected_time >= delay_seconds
                or time_seconds < self._expiry_times[warning]
            ):
                self._expiry_times[warning] = time_seconds + hold_seconds
        return next(
            (warning for warning in FramingWarning if time_seconds < self._expiry_times[warning]),
            None,
        )
