"""Frame-to-frame tracking of one person's body and hands."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from signseek_engine.tracking.crop_region import CropRegion
from signseek_engine.tracking.hand_search_trigger import HandSearchTrigger
from signseek_engine.tracking.networks import BodyDetection, TrackingNetworks
from signseek_engine.tracking.preprocessing import PreparedFrame
from signseek_engine.tracking.signing_space import (
    HANGING_CROP_Y,
    compute_distance_below_shoulders,
    compute_search_region,
    is_arm_raised,
    is_in_signing_space,
)
from signseek_engine.tracking.track import (
    BODY_SLICE,
    HAND_SLICES,
    LEFT,
    MIDDLE_KNUCKLE,
    POINT_COUNT,
    RIGHT,
    WRIST,
    extract_blazepose_body_points,
)
from signseek_engine.tracking.tracked_hand import HandSource, TrackedHand, compute_joint_distance
from signseek_engine.util.arrays import FloatArray, ImageArray, compute_norms

# The body is inferred when a hand is lost, searched for or displaced, and otherwise at intervals.
MAX_BODY_INTERVAL_SECONDS = 1.5
GROUP_BODY_INTERVAL_SECONDS = 0.3  # with other people, whose hands must be told apart by the arms
PALM_SEARCH_INTERVAL_SECONDS = 0.3  # while no untracked arm appears raised

# In shoulder widths.
MAX_WRIST_DISPLACEMENT = 0.65  # since the body was inferred

MAX_SAME_HAND_DISTANCE = 0.12  # mean distance between two detections' joints, in crop sides

# Parameters of the hand motion score. Distances are in shoulder widths.
JITTER_PER_FRAME = 0.03  # apparent motion of a stationary hand
MAX_MOTION_PER_FRAME = 0.25  # larger motion is as likely to be a tracking error
CHEST_Y = 0.8  # below the shoulders; fidgeting is mostly lower, and signing mostly higher
LOW_HAND_MOTION_WEIGHT = 0.25


@dataclass(frozen=True)
class PersonObservation:
    """One person in one frame.

    Attributes:
        measured_points: Shape (51, 3), in frame heights. The body points are NaN if the body was
            not updated in this frame.
        latest_points: As `measured_points`, but with the most recently detected body points.
        hand_motion: Weighted hand displacement since the previous frame, in shoulder widths.
        hand_sources: For the left and the right hand.
    """

    measured_points: FloatArray
    latest_points: FloatArray
    hand_motion: float
    hand_sources: tuple[HandSource, ...] = (HandSource.NETWORK, HandSource.NETWORK)


class PersonTracker:
    """A tracker for one person over consecutive frames. `body` is None while tracking is lost."""

    def __init__(self, networks: TrackingNetworks) -> None:
        self._networks = networks
        self.body: BodyDetection | None = None
        self._other_bodies: Sequence[BodyDetection] = ()
        self._hands: dict[int, TrackedHand] = {}
        self._wrists_at_body_update: list[FloatArray] = []
        self._search_trigger: HandSearchTrigger | None = None
        self._last_body_update_time = self._last_palm_search_time = -math.inf

    def process_frame(
        self,
        frame: PreparedFrame,
        other_bodies: Sequence[BodyDetection],
        find_body: Callable[[], BodyDetection | None],
        *,
        dense_inference: bool,
    ) -> PersonObservation | None:
        """Return the person's observation in `frame`, or None if the body is not detected.

        Args:
            other_bodies: The other tracked people.
            find_body: Searches for a body that is not in `other_bodies`.
            dense_inference: Whether to infer a raised hand in every frame.
        """
        self._other_bodies = other_bodies
        hands = self._track_hands(frame, dense_inference=dense_inference)
        is_search_due = self._is_search_due(frame, hands)
        body_updated = is_search_due or self._is_body_stale(frame.time, hands)
        if body_updated:
            self.body = self._track_body(frame.pixels) or find_body()
            self._last_body_update_time = frame.time
        if (body := self.body) is None:
            self._hands = {}
            return None

        own_hands = [hand for hand in hands.values() if self._is_own_hand(hand.centre, body)]
        self._hands = _assign_hands_to_sides(own_hands, body, body_updated=body_updated)
        if body_updated:
            if len(self._hands) < 2:
                self._detect_missing_hands(frame, body, has_motion=is_search_due)
            self._search_trigger = HandSearchTrigger(frame, body, self._hands)
            self._wrists_at_body_update = [hand.joints[WRIST, :2] for hand in self._hands.values()]
        return self._build_observation(body, len(frame.pixels), body_updated=body_updated)

    def _build_observation(
        self, body: BodyDetection, frame_height_pixels: int, *, body_updated: bool
    ) -> PersonObservation:
        latest_points = np.full((POINT_COUNT, 3), np.nan, np.float32)
        latest_points[BODY_SLICE, :2] = extract_blazepose_body_points(body.landmarks)
        latest_points[BODY_SLICE, 2] = 0
        hand_sources = [HandSource.NETWORK] * 2
        for side, hand in self._hands.items():
            latest_points[HAND_SLICES[side]] = hand.joints
            hand_sources[side] = hand.source
        latest_points /= np.float32(frame_height_pixels)
        measured_points = latest_points.copy()
        if not body_updated:
            measured_points[BODY_SLICE] = np.nan
        hand_motion = sum(_compute_hand_motion(hand, body) for hand in self._hands.values())
        return PersonObservation(measured_points, latest_points, hand_motion, tuple(hand_sources))

    def _is_search_due(self, frame: PreparedFrame, hands: dict[int, TrackedHand]) -> bool:
        if self.body is None or self._search_trigger is None:
            return False
        if any(
            side not in hands
            and compute_distance_below_shoulders(hand.centre, self.body) < HANGING_CROP_Y
            for side, hand in self._hands.items()
        ):
            return True
        return len(hands) < 2 and self._search_trigger.is_search_due(frame, self.body, hands)

    def _is_body_stale(self, time_seconds: float, hands: dict[int, TrackedHand]) -> bool:
        interval_seconds = (
            GROUP_BODY_INTERVAL_SECONDS if self._other_bodies else MAX_BODY_INTERVAL_SECONDS
        )
        if self.body is None or time_seconds - self._last_body_update_time >= interval_seconds:
            return True
        max_displacement = MAX_WRIST_DISPLACEMENT * self.body.shoulder_width
        return any(
            compute_norms(hand.joints[WRIST, :2] - np.array(self._wrists_at_body_update)).min()
            > max_displacement
            for hand in hands.values()
        )

    def _track_body(self, pixels: ImageArray) -> BodyDetection | None:
        body = self.body and self._networks.detect_body(pixels, self.body.region)
        is_other_person = body and any(
            other.has_face_at(body.face_position) for other in self._other_bodies
        )
        return None if is_other_person else body

    def _is_own_hand(self, palm: FloatArray, body: BodyDetection) -> bool:
        is_nearer_other_person = any(
            other.compute_distance_to(palm) < body.compute_distance_to(palm)
            for other in self._other_bodies
        )
        return is_in_signing_space(palm, body) and not is_nearer_other_person

    def _track_hands(
        self, frame: PreparedFrame, *, dense_inference: bool
    ) -> dict[int, TrackedHand]:
        if self.body is None:
            return {}
        hands = {}
        for side, previous in self._hands.items():
            crop_y = compute_distance_below_shoulders(previous.centre, self.body)
            if hand := previous.advance_to_frame(
                frame, self._networks, crop_y, dense_inference=dense_inference
            ):
                hands[side] = hand
        if len(hands) == 2 and _is_same_hand(hands[LEFT], hands[RIGHT]):
            del hands[max(hands, key=lambda side: hands[side].displacement_pixels)]
        return hands

    def _detect_missing_hands(
        self, frame: PreparedFrame, body: BodyDetection, *, has_motion: bool
    ) -> None:
        for region in self._iter_hand_search_regions(frame, body, has_motion=has_motion):
            if (detection := self._networks.detect_hand(frame.pixels, region)) is None:
                continue
            crop_error = region.compute_mismatch(detection.region)
            hand = TrackedHand(detection, frame.time, frame.motion_image, crop_error)
            hands = list(self._hands.values())
            if any(_is_same_hand(hand, other) for other in hands):
                continue
            self._hands = _assign_hands_to_sides([*hands, hand], body, body_updated=True)
            if len(self._hands) == 2:
                return

    def _iter_hand_search_regions(
        self, frame: PreparedFrame, body: BodyDetection, *, has_motion: bool
    ) -> Iterator[CropRegion]:
        """Yield candidate regions lazily, cheapest first: raised wrists, then detected palms."""

        def find_untracked_raised_sides() -> list[int]:
            return [
                side
                for side in (RIGHT, LEFT)
                if side not in self._hands and is_arm_raised(body, side)
            ]

        for side in find_untracked_raised_sides():
            region = self._networks.estimate_hand_region(frame.pixels, body, side)
            if self._is_untracked(region) and self._is_own_hand(region.centre, body):
                yield region
        # The body network misses an arm that is mostly outside the frame, or points at the camera.
        if not find_untracked_raised_sides() and not (
            has_motion and frame.time - self._last_palm_search_time >= PALM_SEARCH_INTERVAL_SECONDS
        ):
            return
        self._last_palm_search_time = frame.time
        for palm in self._networks.detect_palms(frame.pixels, compute_search_region(body)):
            if self._is_untracked(palm) and self._is_own_hand(palm.centre, body):
                yield palm

    def _is_untracked(self, region: CropRegion) -> bool:
        return all(
            compute_norms(region.centre - hand.centre) > 0.15 * hand.crop_side_pixels
            for hand in self._hands.values()
        )


def _assign_hands_to_sides(
    hands: list[TrackedHand], body: BodyDetection, *, body_updated: bool
) -> dict[int, TrackedHand]:
    """Assign each hand a side by wrist distance, predicted handedness and its previous score."""
    scored_hands = []
    for hand in hands:
        wrist = hand.joints[WRIST, :2]
        left_distance, right_distance = (
            compute_norms(wrist - body.get_wrist_position(side)) / body.shoulder_width
            for side in (LEFT, RIGHT)
        )
        arm_score = float(np.clip(3 * (left_distance - right_distance), -1, 1)) * (
            1 if body_updated else 0.3
        )
        score = (
            0.6 * hand.right_hand_score + arm_score + (hand.detection.right_hand_probability - 0.5)
        )
        scored_hands.append(replace(hand, right_hand_score=score))
    if len(scored_hands) == 1:
        return {RIGHT if scored_hands[0].right_hand_score > 0 else LEFT: scored_hands[0]}
    return dict(enumerate(sorted(scored_hands, key=lambda hand: hand.right_hand_score)))


def _compute_hand_motion(hand: TrackedHand, body: BodyDetection) -> float:
    is_high = compute_distance_below_shoulders(hand.joints[MIDDLE_KNUCKLE, :2], body) < CHEST_Y
    return (1 if is_high else LOW_HAND_MOTION_WEIGHT) * min(
        max(hand.displacement_pixels / body.shoulder_width - JITTER_PER_FRAME, 0),
        MAX_MOTION_PER_FRAME,
    )


def _is_same_hand(first: TrackedHand, second: TrackedHand) -> bool:
    return compute_joint_distance(first.joints, second.joints) < MAX_SAME_HAND_DISTANCE * max(
        first.crop_side_pixels, second.crop_side_pixels
    )
