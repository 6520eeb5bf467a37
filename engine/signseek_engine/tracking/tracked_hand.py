"""One hand from frame to frame: by the hand network, and by optical flow between inferences."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from signseek_engine.tracking.motion_image import MotionImage
from signseek_engine.tracking.networks import HandDetection, TrackingNetworks
from signseek_engine.tracking.preprocessing import PreparedFrame
from signseek_engine.tracking.signing_space import HANGING_CROP_Y, LOW_HAND_Y
from signseek_engine.tracking.track import HAND_JOINT_COUNT
from signseek_engine.util.arrays import FloatArray, compute_norms

# Minimum times between inferences. At 15 frames a second, 0.12 s is every second frame.
DEFORMING_INTERVAL_SECONDS = 0.12
RIGID_INTERVAL_SECONDS = 0.38
RESTING_INTERVAL_SECONDS = 2.0  # for a low hand that has not moved
HANGING_HAND_FACTOR = 2  # multiplies the deforming interval and MAX_RIGID_DEFORMATION

# In crop sides. Deformation is the mean difference between a joint's flow and the hand's.
MAX_RIGID_DEFORMATION = 0.025
MAX_RELIABLE_DEFORMATION = 0.15
MAX_RESTING_TRANSLATION = 0.1
MAX_CROP_ERROR = 0.2  # joints from a worse crop are inferred again in the next frame
MAX_RIGID_CROP_ERROR = 0.08  # joints from a worse crop are not retained for the rigid interval
MIN_FRAME_EDGE_DISTANCE = 0.4  # a hand whose centre is nearer to an edge is partly out of view


class HandSource(Enum):
    """How a frame's hand joints were obtained."""

    NETWORK = auto()
    FLOW = auto()  # the last inferred joints, translated by optical flow
    UNRELIABLE_FLOW = auto()  # the same, but the joints' flows disagree, as for a blurred hand


@dataclass(frozen=True)
class TrackedHand:
    """A hand's last inference, and its motion since.

    Attributes:
        motion_image: Of the latest frame.
        crop_error: The mismatch between the inference's crop and the crop that its joints imply.
        translation: Shape (2,), in pixels. The median flow of the joints since the inference.
        joint_offsets: Shape (21, 2), in pixels. Each joint's flow, less `translation`.
        right_hand_score: Evidence that it is the right hand; negative for the left.
        displacement_pixels: Mean over the joints, since the previous frame.
    """

    detection: HandDetection
    inference_time: float
    motion_image: MotionImage
    crop_error: float
    translation: FloatArray = field(default_factory=lambda: np.zeros(2))
    joint_offsets: FloatArray = field(default_factory=lambda: np.zeros((HAND_JOINT_COUNT, 2)))
    source: HandSource = HandSource.NETWORK
    right_hand_score: float = 0
    displacement_pixels: float = 0

    @property
    def joints(self) -> FloatArray:
        joints: FloatArray = self.detection.joints + np.array([*self.translation, 0])
        return joints

    @property
    def centre(self) -> FloatArray:
        return self.detection.region.centre + self.translation

    @property
    def crop_side_pixels(self) -> float:
        return self.detection.region.side_pixels

    def advance_to_frame(
        self,
        frame: PreparedFrame,
        networks: TrackingNetworks,
        crop_y: float,
        *,
        dense_inference: bool,
    ) -> TrackedHand | None:
        """Return this hand in `frame`, or None if it is lost.

        Args:
            crop_y: The distance of `centre` below the shoulders, in shoulder widths.
            dense_inference: Whether to infer a raised hand in every frame.
        """
        moved = self._follow_flow(frame.motion_image)
        is_due = (dense_inference and crop_y < LOW_HAND_Y) or (
            frame.time - self.inference_time >= moved._select_inference_interval(frame, crop_y)
        )
        hand = moved._infer_joints(frame, networks) if is_due else moved
        return hand and replace(
            hand, displacement_pixels=compute_joint_distance(hand.joints, self.joints)
        )

    def _follow_flow(self, motion_image: MotionImage) -> TrackedHand:
        displacements = motion_image.compute_flow(self.motion_image, self.joints[:, :2])
        step = np.median(displacements, axis=0)
        joint_offsets = self.joint_offsets + displacements - step
        is_reliable = self._compute_deformation(joint_offsets) < MAX_RELIABLE_DEFORMATION
        return replace(
            self,
            motion_image=motion_image,
            translation=self.translation + step,
            joint_offsets=joint_offsets,
            source=HandSource.FLOW if is_reliable else HandSource.UNRELIABLE_FLOW,
        )

    def _compute_deformation(self, joint_offsets: FloatArray) -> float:
        return float(compute_norms(joint_offsets).mean()) / self.crop_side_pixels

    def _select_inference_interval(self, frame: PreparedFrame, crop_y: float) -> float:
        """Return the seconds after the last inference at which the next is due."""
        is_low = crop_y > LOW_HAND_Y
        factor = HANGING_HAND_FACTOR if crop_y > HANGING_CROP_Y else 1
        is_deforming = (
            self._compute_deformation(self.joint_offsets) > factor * MAX_RIGID_DEFORMATION
        )
        if not is_low and (
            self.crop_error > MAX_CROP_ERROR or (is_deforming and self._is_at_frame_edge(frame))
        ):
            return 0
        if self.source is HandSource.UNRELIABLE_FLOW:
            return DEFORMING_INTERVAL_SECONDS
        if is_deforming or (not is_low and self.crop_error > MAX_RIGID_CROP_ERROR):
            return factor * DEFORMING_INTERVAL_SECONDS
        is_still = compute_norms(self.translation) < MAX_RESTING_TRANSLATION * self.crop_side_pixels
        return RESTING_INTERVAL_SECONDS if is_low and is_still else RIGID_INTERVAL_SECONDS

    def _is_at_frame_edge(self, frame: PreparedFrame) -> bool:
        height, width = frame.pixels.shape[:2]
        x, y = self.centre
        edge_distance = min(x, y, width - x, height - y) / self.crop_side_pixels
        return bool(edge_distance < MIN_FRAME_EDGE_DISTANCE)

    def _infer_joints(self, frame: PreparedFrame, networks: TrackingNetworks) -> TrackedHand | None:
        region = self.detection.region.translate_by(self.translation)
        detection = networks.detect_hand(frame.pixels, region)
        if detection is None:
            return None
        return TrackedHand(
            detection,
            frame.time,
            frame.motion_image,
            region.compute_mismatch(detection.region),
            right_hand_score=self.right_hand_score,
        )


def compute_joint_distance(first_joints: FloatArray, second_joints: FloatArray) -> float:
    """Return the mean image distance between two hands' joints, each of shape (21, 3)."""
    return float(compute_norms((first_joints - second_joints)[:, :2]).mean())
