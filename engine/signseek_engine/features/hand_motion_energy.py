"""Per-hand motion-energy images (MEIs), rasterised from a track.

A single MEI of a sign records only where motion occurred. The location layers also record which
hand moved and when. The finger layers are aligned on the palm instead of the face, and record the
area that the fingers cover.
"""

from functools import cache

import cv2
import numpy as np

from signseek_engine.features.motion_energy import (
    FINGER_POLYLINE_JOINTS,
    MEI_FIELD_OF_VIEW,
    compute_frame_motion,
    to_face_aligned_coordinates,
)
from signseek_engine.features.network_input import resample_by_progress
from signseek_engine.features.poses import (
    TYPICAL_PALM_LENGTH,
    PoseSequence,
    compute_palm_centres,
    compute_palm_sizes,
)
from signseek_engine.features.segmentation import HANGING_HAND_Y
from signseek_engine.tracking.track import get_hand_points
from signseek_engine.util.arrays import BoolArray, FloatArray, ImageArray, compute_median

TIME_SEGMENT_COUNT = 2
FINGER_GROUPS = ([0], [1], [2], [3, 4])  # the ring and little fingers usually move together
HAND_MEI_SIDE_PIXELS = 8  # doubling it does not improve the ranking
HAND_MEI_SHAPE = (
    TIME_SEGMENT_COUNT + len(FINGER_GROUPS),
    HAND_MEI_SIDE_PIXELS,
    2 * HAND_MEI_SIDE_PIXELS,
)

# In shoulder widths.
HAND_FIELD_OF_VIEW = 0.9
BODY_BLUR_SIGMA = 0.24
HAND_BLUR_SIGMA = 0.055

# Sampled by movement as well as time, so that a long hold does not fill a time segment.
_HAND_MEI_FRAME_COUNT = 14
_BODY_CANVAS_PIXELS = 96
_HAND_CANVAS_PIXELS = 32


def compute_hand_meis(poses: PoseSequence) -> FloatArray:
    """Return the MEI layers of `poses`, shape HAND_MEI_SHAPE, with values from 0 to 1.

    The two hands are adjacent along the last axis, so reversing that axis mirrors the sign.
    """
    poses = resample_by_progress(
        poses, np.linspace(0, 1, _HAND_MEI_FRAME_COUNT), movement_weight=0.5
    )
    raised_mask = (
        compute_palm_centres(poses.points)[..., 1] < HANGING_HAND_Y
    ) & poses.hand_visibility.any(axis=0)
    layers = np.concatenate(
        [_compute_location_layers(poses, raised_mask), _compute_finger_layers(poses, raised_mask)]
    )
    # The square root prevents the location of a hold from dominating the image.
    images = np.sqrt(np.concatenate([layers[:, 0], layers[:, 1]], axis=-1))
    normalised: FloatArray = images / np.maximum(images.max(axis=(1, 2), keepdims=True), 1e-6)
    return normalised


def _compute_location_layers(poses: PoseSequence, raised_mask: BoolArray) -> FloatArray:
    """Return face-aligned MEIs, shape (TIME_SEGMENT_COUNT, 2, height, width).

    The time segments overlap, because timing varies between signers.
    """
    hands = get_hand_points(to_face_aligned_coordinates(poses))
    motion = compute_frame_motion(
        _rasterise_fingers(
            hands[:, :, FINGER_POLYLINE_JOINTS] * _BODY_CANVAS_PIXELS,
            raised_mask,
            _BODY_CANVAS_PIXELS,
        )
    )
    time_offsets = _compute_bin_centres(TIME_SEGMENT_COUNT)[:, None] - _compute_bin_centres(
        len(motion)
    )
    segment_weights = np.maximum(1 - TIME_SEGMENT_COUNT * np.abs(time_offsets), 0)
    energy = segment_weights @ motion.reshape(len(motion), -1).astype(np.float32)
    return _blur_and_downsample(
        energy.reshape(-1, *motion.shape[1:]), BODY_BLUR_SIGMA / MEI_FIELD_OF_VIEW
    )


def _compute_finger_layers(poses: PoseSequence, raised_mask: BoolArray) -> FloatArray:
    """Return finger coverage summed over time, shape (len(FINGER_GROUPS), 2, height, width)."""
    scales = (
        HAND_FIELD_OF_VIEW * compute_median(compute_palm_sizes(poses.points)) / TYPICAL_PALM_LENGTH
    )
    joints = get_hand_points(poses.points)[..., :2] - compute_palm_centres(poses.points)[:, :, None]
    fingers = (joints / scales[:, None, None] + 0.5)[
        1:-1, :, FINGER_POLYLINE_JOINTS
    ] * _HAND_CANVAS_PIXELS
    finger_images = [
        _rasterise_fingers(fingers[:, :, group], raised_mask[1:-1], _HAND_CANVAS_PIXELS)
        for group in FINGER_GROUPS
    ]
    return _blur_and_downsample(
        np.sum(finger_images, axis=1, dtype=np.float32), HAND_BLUR_SIGMA / HAND_FIELD_OF_VIEW
    )


def _rasterise_fingers(fingers: FloatArray, raised_mask: BoolArray, side_pixels: int) -> ImageArray:
    """Draw the fingers of raised hands, in shape (frame_count, 2, side_pixels, side_pixels).

    Args:
        fingers: Shape (frame_count, 2, finger_count, joint_count, 2), in pixels.
        raised_mask: Shape (frame_count, 2).
    """
    polylines = np.ascontiguousarray(np.floor(fingers), np.int32)
    images = np.zeros((*raised_mask.shape, side_pixels, side_pixels), np.uint8)
    for frame_index, side in np.argwhere(raised_mask).tolist():
        cv2.polylines(images[frame_index, side], polylines[frame_index, side], False, 255)
    return images


def _blur_and_downsample(images: FloatArray, sigma: float) -> FloatArray:
    """Blur `images` by `sigma` image sides, and resample them to HAND_MEI_SIDE_PIXELS square."""
    kernel = _build_blur_kernel(images.shape[-1], sigma)
    downsampled: FloatArray = kernel @ images @ kernel.T
    return downsampled


@cache
def _build_blur_kernel(side_pixels: int, sigma: float) -> FloatArray:
    distances = _compute_bin_centres(HAND_MEI_SIDE_PIXELS)[:, None] - _compute_bin_centres(
        side_pixels
    )
    return np.exp(-0.5 * (distances / sigma) ** 2)


def _compute_bin_centres(bin_count: int) -> FloatArray:
    return (np.arange(bin_count, dtype=np.float32) + 0.5) / bin_count
