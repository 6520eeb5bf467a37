"""Motion-energy images (MEIs; Athitsos et al. 2008) of camera pixels or a rasterised figure."""

from collections.abc import Sequence

import cv2
import numpy as np

from signseek_engine.features.poses import BodyCoordinateSystem, PoseSequence
from signseek_engine.features.segmentation import HANGING_HAND_Y
from signseek_engine.tracking.track import (
    ELBOWS,
    FACE_SLICE,
    FINGERTIPS,
    KNUCKLES,
    WRIST,
    get_hand_points,
)
from signseek_engine.util.arrays import FloatArray, ImageArray, compute_median

MEI_SIDE_PIXELS = 24  # after blurring, a larger image has no more detail
MEI_FIELD_OF_VIEW = 3.0  # shoulder widths across an image
MEI_FACE_POSITION = np.array([0.5, 0.27])  # position of the face centre, in image sides
PIXEL_BLUR_SIGMA = 0.12  # shoulder widths
FIGURE_BLUR_SIGMA = 0.12

# The resolution of the motion energy before blurring and downsampling.
_MEI_CANVAS_PIXELS = 4 * MEI_SIDE_PIXELS
FINGER_POLYLINE_JOINTS = np.array([[WRIST, tip - 3, tip - 2, tip] for tip in FINGERTIPS])


def compute_motion_energy(frames: ImageArray) -> FloatArray:
    """Sum each pixel's motion over time.

    A pixel contributes only where it differs from both adjacent frames, which excludes a hand's
    previous position.

    Args:
        frames: Greyscale, shape (frame_count, height, width).

    Returns:
        Shape (height, width), in grey levels.
    """
    energy: FloatArray = compute_frame_motion(frames).sum(axis=0, dtype=np.float32)
    return energy


def compute_frame_motion(frames: ImageArray) -> ImageArray:
    """Return each pixel's smaller absolute difference from its two adjacent frames.

    Args:
        frames: Greyscale, shape (frame_count, ...).

    Returns:
        Shape (frame_count - 2, ...). The first and last frames are omitted.
    """
    differences = np.maximum(frames[1:], frames[:-1]) - np.minimum(frames[1:], frames[:-1])
    motion: ImageArray = np.minimum(differences[1:], differences[:-1])
    return motion


def to_face_aligned_coordinates(poses: PoseSequence) -> FloatArray:
    """Return face-aligned positions, shape (frame_count, 51, 2), in MEI sides."""
    face = compute_median(poses.points[:, FACE_SLICE, :2].mean(axis=1))
    positions: FloatArray = (poses.points[..., :2] - face) / MEI_FIELD_OF_VIEW + MEI_FACE_POSITION
    return positions


def compute_pixel_mei(frames: Sequence[ImageArray], body: BodyCoordinateSystem) -> FloatArray:
    """Return the MEI of camera frames, aligned on the face and scaled by the shoulder width.

    Args:
        frames: Greyscale images of shape (height, width).

    Returns:
        Shape (MEI_SIDE_PIXELS, MEI_SIDE_PIXELS), from 0 to 1.
    """
    energy = (
        compute_motion_energy(np.stack(frames)) if len(frames) > 2 else np.zeros((1, 1), np.float32)
    )
    cos, sin = np.cos(body.tilt_radians), np.sin(body.tilt_radians)
    linear_transform = (
        np.array([[cos, -sin], [sin, cos]])
        * body.shoulder_width
        * len(energy)
        * MEI_FIELD_OF_VIEW
        / _MEI_CANVAS_PIXELS
    )
    canvas_to_frame = np.column_stack(
        [
            linear_transform,
            body.face_position * len(energy)
            - linear_transform @ MEI_FACE_POSITION * _MEI_CANVAS_PIXELS,
        ]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return _postprocess_mei(
        cv2.warpAffine(
            energy, canvas_to_frame, (_MEI_CANVAS_PIXELS, _MEI_CANVAS_PIXELS), flags=flags
        ),
        PIXEL_BLUR_SIGMA,
    )


def compute_figure_mei(poses: PoseSequence) -> FloatArray:
    """Return the MEI of the rasterised hands and forearms, which displays where a sign moves.

    Returns:
        Shape (MEI_SIDE_PIXELS, MEI_SIDE_PIXELS), from 0 to 1.
    """
    points = (to_face_aligned_coordinates(poses) * _MEI_CANVAS_PIXELS).round()
    hands = get_hand_points(points).astype(np.int32)
    elbows = points[:, ELBOWS].astype(np.int32)
    raised_mask = get_hand_points(poses.points)[:, :, KNUCKLES, 1].mean(axis=-1) < HANGING_HAND_Y
    frames = np.zeros((len(poses), _MEI_CANVAS_PIXELS, _MEI_CANVAS_PIXELS), np.uint8)
    for frame_index, side in zip(
        *np.nonzero(raised_mask & poses.hand_visibility.any(axis=0)), strict=True
    ):
        hand = hands[frame_index, side]
        cv2.line(
            frames[frame_index], elbows[frame_index, side].tolist(), hand[WRIST].tolist(), 50, 3
        )
        cv2.polylines(frames[frame_index], list(hand[FINGER_POLYLINE_JOINTS]), False, 255, 1)
    return _postprocess_mei(compute_motion_energy(frames), FIGURE_BLUR_SIGMA)


def _postprocess_mei(energy: cv2.typing.MatLike, sigma: float) -> FloatArray:
    """Blur `energy` by `sigma` shoulder widths, downsample it, and scale its maximum to 1."""
    blurred = cv2.GaussianBlur(energy, (0, 0), sigma / MEI_FIELD_OF_VIEW * _MEI_CANVAS_PIXELS)
    downsampled = cv2.resize(
        blurred, (MEI_SIDE_PIXELS, MEI_SIDE_PIXELS), interpolation=cv2.INTER_AREA
    )
    return np.asarray(downsampled / max(float(downsampled.max()), 1e-6), np.float32)
