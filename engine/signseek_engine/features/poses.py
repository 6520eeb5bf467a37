"""Normalisation of a track to body coordinates, at a fixed frame rate and without gaps."""

from dataclasses import dataclass

import numpy as np

from signseek_engine.errors import NoSignError
from signseek_engine.tracking.track import (
    ARM_WRISTS,
    ARMS_SLICE,
    ELBOWS,
    FACE_SLICE,
    HAND_SLICES,
    KNUCKLES,
    LEFT,
    POINT_COUNT,
    RIGHT,
    SHOULDERS,
    WRIST,
    Track,
    get_hand_points,
    mirror_points,
)
from signseek_engine.util.arrays import (
    BoolArray,
    FloatArray,
    compute_median,
    compute_norms,
    interpolate_at_indices,
    interpolate_at_times,
)

FEATURE_FPS = 15  # doubling it does not improve the ranking

# The lengths below are in shoulder widths. An average signer's mouth and eyes are the default for
# an undetected face.
TYPICAL_FACE_POINTS = np.array([[0, -0.45, 0], [-0.1, -0.68, 0], [0.1, -0.68, 0]], np.float32)
TYPICAL_PALM_LENGTH = 0.26
# A hand detection farther from its arm's wrist is a face, a logo or another person's hand.
MAX_HAND_TO_WRIST_DISTANCE = 0.9

NO_PERSON_MESSAGE = "No person was seen. Face the camera with your head and shoulders in view."
GLOVES_ADVICE = "Take off any gloves: the tracker often misses gloved hands."
NO_HANDS_MESSAGE = (
    f"No hands were seen. Move back until your hands and shoulders are in view. {GLOVES_ADVICE}"
)


@dataclass(frozen=True)
class PoseSequence:
    """Landmarks in body coordinates.

    Attributes:
        points: Shape (frame_count, 51, 3), in shoulder widths from the shoulder midpoint.
        hand_visibility: Shape (frame_count, 2). 1 where a hand was tracked, 0 where it is imputed.
    """

    points: FloatArray
    hand_visibility: FloatArray

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, frames: slice) -> PoseSequence:
        return PoseSequence(self.points[frames], self.hand_visibility[frames])

    def interpolate_frames(self, frame_indices: FloatArray) -> PoseSequence:
        """Sample the sequence at fractional `frame_indices`, shape (sample_count,)."""
        return PoseSequence(
            interpolate_at_indices(self.points, frame_indices),
            interpolate_at_indices(self.hand_visibility, frame_indices),
        )

    def to_mirrored(self) -> PoseSequence:
        return PoseSequence(mirror_points(self.points), self.hand_visibility[..., ::-1])


@dataclass(frozen=True)
class BodyCoordinateSystem:
    """The body's position, scale and tilt in the image. Lengths are in frame heights.

    Attributes:
        origin: The shoulder midpoint, shape (2,).
        face_position: The face centre, shape (2,).
    """

    origin: FloatArray
    shoulder_width: float
    tilt_radians: float
    face_position: FloatArray

    @classmethod
    def from_track(cls, track: Track) -> BodyCoordinateSystem:
        shoulders = track.points[_compute_finite_mask(track.points[:, ARMS_SLICE])][
            :, SHOULDERS, :2
        ]
        if not len(shoulders):
            raise NoSignError(NO_PERSON_MESSAGE)
        left, right = compute_median(shoulders)
        shoulder_vector = left - right
        if compute_norms(shoulder_vector) < 1e-3:
            raise NoSignError(NO_PERSON_MESSAGE)
        origin = (left + right) / 2
        faces = track.points[_compute_finite_mask(track.points[:, FACE_SLICE]), FACE_SLICE, :2]
        typical_face_offset = TYPICAL_FACE_POINTS[:, 1].mean() * np.array(
            [-shoulder_vector[1], shoulder_vector[0]]
        )
        face = compute_median(faces.mean(axis=1)) if len(faces) else origin + typical_face_offset
        return cls(
            origin,
            float(compute_norms(shoulder_vector)),
            float(np.arctan2(*shoulder_vector[::-1])),
            face,
        )

    def to_body_coordinates(self, points: FloatArray) -> FloatArray:
        """Convert `points`, shape (..., 3), from frame heights to body coordinates."""
        cos, sin = np.cos(self.tilt_radians), np.sin(self.tilt_radians)
        transform = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) / self.shoulder_width
        body_points: FloatArray = ((points - np.append(self.origin, 0)) @ transform).astype(
            np.float32
        )
        return body_points


def normalise_track(track: Track) -> PoseSequence:
    """Resample `track` at FEATURE_FPS from its first frame, in body coordinates.

    Raises:
        NoSignError: If `track` has no body or no hands.
    """
    points = BodyCoordinateSystem.from_track(track).to_body_coordinates(track.points)
    elapsed_seconds = track.times - track.times[0]
    times = np.arange(int(elapsed_seconds[-1] * FEATURE_FPS + 0.5) + 1) / FEATURE_FPS

    def interpolate_valid_rows(
        rows: FloatArray, valid_mask: BoolArray, sample_times: FloatArray = times
    ) -> FloatArray:
        return interpolate_at_times(rows[valid_mask], elapsed_seconds[valid_mask], sample_times)

    normalised_points = np.zeros((len(times), POINT_COUNT, 3), np.float32)
    hand_visibility = np.zeros((len(times), 2), np.float32)
    has_arms = _compute_finite_mask(points[:, ARMS_SLICE])
    has_face = _compute_finite_mask(points[:, FACE_SLICE])
    normalised_points[:, ARMS_SLICE] = interpolate_valid_rows(points[:, ARMS_SLICE], has_arms)
    normalised_points[:, FACE_SLICE] = (
        interpolate_valid_rows(points[:, FACE_SLICE], has_face)
        if has_face.any()
        else TYPICAL_FACE_POINTS
    )
    for side in (LEFT, RIGHT):
        hand = points[:, HAND_SLICES[side]]
        arm_wrist = normalised_points[:, ARM_WRISTS[side], None]
        wrist_offsets = hand - interpolate_valid_rows(
            points[:, ARM_WRISTS[side], None], has_arms, elapsed_seconds
        )
        valid_mask = _compute_finite_mask(hand) & (
            compute_norms(wrist_offsets[:, WRIST]) < MAX_HAND_TO_WRIST_DISTANCE
        )
        if not valid_mask.any():
            normalised_points[:, HAND_SLICES[side]] = arm_wrist
            continue
        hand_visibility[:, side] = np.interp(times, elapsed_seconds, valid_mask)
        # An untracked hand is interpolated relative to its arm's wrist.
        tracked_mask = hand_visibility[:, side, None, None] > 0.25
        imputed_hand = arm_wrist + interpolate_valid_rows(wrist_offsets, valid_mask)
        normalised_points[:, HAND_SLICES[side]] = np.where(
            tracked_mask, interpolate_valid_rows(hand, valid_mask), imputed_hand
        )
    if not hand_visibility.any():
        raise NoSignError(NO_HANDS_MESSAGE)
    return PoseSequence(normalised_points, hand_visibility)


def compute_palm_centres(points: FloatArray) -> FloatArray:
    """Return each palm's x and y, shape (..., 2, 2), from `points`, shape (..., 51, 3)."""
    centres: FloatArray = get_hand_points(points)[..., [WRIST, *KNUCKLES], :2].mean(axis=-2)
    return centres


def compute_palm_sizes(points: FloatArray) -> FloatArray:
    """Return each palm's 3D length, which is invariant to rotation.

    Args:
        points: Shape (..., 51, 3), in shoulder widths.

    Returns:
        Shape (..., 2), in shoulder widths.
    """
    hands = get_hand_points(points)
    sizes: FloatArray = compute_norms(hands[..., KNUCKLES, :] - hands[..., [WRIST], :]).mean(
        axis=-1
    )
    return np.maximum(sizes, TYPICAL_PALM_LENGTH / 4)


def get_elbow_positions(points: FloatArray) -> FloatArray:
    """Return each elbow's x and y, shape (..., 2, 2), from `points`, shape (..., 51, 3)."""
    return points[..., ELBOWS, :2]


def _compute_finite_mask(points: FloatArray) -> BoolArray:
    return np.isfinite(points).all(axis=(1, 2))
