"""Detection of image motion that an untracked hand may have caused."""

from collections.abc import Iterator, Mapping

import numpy as np

from signseek_engine.tracking.motion_image import Capsule
from signseek_engine.tracking.networks import BodyDetection
from signseek_engine.tracking.preprocessing import PreparedFrame
from signseek_engine.tracking.signing_space import (
    LOW_HAND_Y,
    compute_distance_below_shoulders,
    is_arm_raised,
)
from signseek_engine.tracking.track import LEFT, RIGHT, WRIST
from signseek_engine.tracking.tracked_hand import TrackedHand

MIN_SEARCH_INTERVAL_SECONDS = 0.12
# Applies without motion, because a base hand is still and is often hidden by the other hand.
RAISED_ARM_SEARCH_INTERVAL_SECONDS = 0.38

# In shoulder widths.
SIGNING_SPACE_RADIUS = 1.6
RAISED_WRIST_RADIUS = 0.5
HEAD_RADIUS = 0.5
ARM_RADIUS = 0.3
MIN_CHANGED_AREA = 0.01  # square shoulder widths


class HandSearchTrigger:
    """The scene at the last search for a hand, with which later frames are compared."""

    def __init__(
        self, frame: PreparedFrame, body: BodyDetection, hands: Mapping[int, TrackedHand]
    ) -> None:
        self._time = frame.time
        self._motion_image = frame.motion_image
        self._capsules = list(_iter_tracked_capsules(body, hands))

    def is_search_due(
        self, frame: PreparedFrame, body: BodyDetection, hands: Mapping[int, TrackedHand]
    ) -> bool:
        """Return whether the image changed at a raised arm's end, or away from what is tracked."""
        elapsed_seconds = frame.time - self._time
        raised_sides = [
            side for side in (LEFT, RIGHT) if side not in hands and is_arm_raised(body, side)
        ]
        if elapsed_seconds < MIN_SEARCH_INTERVAL_SECONDS:
            return False
        if (
            elapsed_seconds >= RAISED_ARM_SEARCH_INTERVAL_SECONDS
            and hands
            and any(
                compute_distance_below_shoulders(body.get_wrist_position(side), body) < LOW_HAND_Y
                for side in raised_sides
            )
        ):
            return True
        width = body.shoulder_width
        regions: list[tuple[Capsule, list[Capsule]]] = [
            (Capsule(body.get_wrist_position(side)[None], RAISED_WRIST_RADIUS * width), [])
            for side in raised_sides
        ]
        regions.append(
            (
                Capsule(body.shoulder_midpoint[None], SIGNING_SPACE_RADIUS * width),
                [*self._capsules, *_iter_tracked_capsules(body, hands)],
            )
        )
        return any(
            frame.motion_image.compute_changed_area(self._motion_image, included, excluded)
            > MIN_CHANGED_AREA * width**2
            for included, excluded in regions
        )


def _iter_tracked_capsules(
    body: BodyDetection, hands: Mapping[int, TrackedHand]
) -> Iterator[Capsule]:
    """Yield the head, and each tracked hand with its arm."""
    yield Capsule(body.face_position[None], HEAD_RADIUS * body.shoulder_width)
    for side, hand in hands.items():
        arm_points = [body.shoulders[side], body.get_elbow_position(side), hand.joints[WRIST, :2]]
        yield Capsule(np.array(arm_points), ARM_RADIUS * body.shoulder_width)
        yield Capsule(hand.centre[None], 0.6 * hand.crop_side_pixels)
