"""Augmentation that simulates other signers, cameras and tracking errors."""

from collections.abc import Sequence

import numpy as np

from signseek_engine.features.network_input import RESAMPLED_FRAME_COUNT, resample_by_progress
from signseek_engine.features.poses import PoseSequence, compute_palm_centres
from signseek_engine.features.segmentation import HANGING_HAND_Y, SignSpan
from signseek_engine.tracking.track import (
    BOTH_HANDS_SLICE,
    ELBOWS,
    FACE_SLICE,
    HAND_JOINT_COUNT,
    LEFT,
    WRIST,
    get_hand_points,
    mirror_points,
)
from signseek_engine.util.arrays import FloatArray, IntArray

RandomGenerator = np.random.Generator


def build_augmented_batch(
    signs: Sequence[tuple[PoseSequence, SignSpan]], rng: RandomGenerator
) -> PoseSequence:
    """Return augmented copies of right-handed `signs`, with points of shape (batch, 16, 51, 3)."""
    clips = [_augment_timing(poses, span, rng) for poses, span in signs]
    points = np.stack([clip.points for clip in clips])
    visibility = np.stack([clip.hand_visibility for clip in clips])
    augment_hands(points, rng)
    _lower_neutral_space(points, rng)
    _simulate_tracking_jitter(points, rng)
    _simulate_hand_dropout(points, visibility, rng)
    points = augment_camera(points, rng)
    # The strong hand of a two-handed sign is often ambiguous.
    is_mirrored = rng.random(len(signs)) < [0.3 if span.two_handed else 0.03 for _, span in signs]
    points[is_mirrored] = mirror_points(points[is_mirrored])
    visibility[is_mirrored] = visibility[is_mirrored, :, ::-1]
    return PoseSequence(points, visibility)


def _augment_timing(poses: PoseSequence, span: SignSpan, rng: RandomGenerator) -> PoseSequence:
    leading_frame_count, trailing_frame_count = rng.integers(0, 3, 2)
    clip = poses[max(span.start - leading_frame_count, 0) : span.stop + trailing_frame_count]
    if rng.random() < 0.06:  # learners often repeat a sign
        clip = PoseSequence(np.tile(clip.points, (2, 1, 1)), np.tile(clip.hand_visibility, (2, 1)))
    start_trim, end_trim = np.abs(rng.normal(0, 0.12, 2)).clip(max=0.3)
    speeds = np.exp(np.cumsum(rng.normal(0, 0.2, RESAMPLED_FRAME_COUNT - 1)))
    progress = start_trim + np.append(0, np.cumsum(speeds)) / speeds.sum() * (
        1 - start_trim - end_trim
    )
    return resample_by_progress(clip, progress, movement_weight=rng.uniform(0, 0.9))


def augment_hands(points: FloatArray, rng: RandomGenerator) -> None:
    """Perturb the hands, elbows and face in place.

    Args:
        points: Shape (batch_size, frame_count, 51, 3), in shoulder widths.
    """
    batch_size = len(points)
    hands = get_hand_points(points)
    wrists = hands[..., [WRIST], :]
    joints = hands - wrists
    joints += _sample_noise(rng, 0.008, batch_size, 1, 2, 21, 3) + _sample_noise(
        rng, 0.004, *joints.shape
    )
    joints[..., 2] *= np.exp(_sample_noise(rng, 0.15, batch_size, 1, 1, 1))
    rotations = _compute_rotation_matrices(_sample_noise(rng, 0.17, batch_size, 1, 2, 3))
    centres = joints.mean(axis=-2, keepdims=True)
    joints = (joints - centres) @ rotations * np.exp(
        _sample_noise(rng, 0.1, batch_size, 1, 1, 1, 1)
    ) + centres

    mean_wrists = wrists.mean(axis=1, keepdims=True)
    movement_scale = np.exp(_sample_noise(rng, 0.2, batch_size, 1, 1, 1, 1))
    shift = _sample_noise(rng, 0.06, batch_size, 1, 1, 1, 3) + _sample_noise(
        rng, 0.025, batch_size, 1, 2, 1, 3
    )
    augmented_hands = mean_wrists + (wrists - mean_wrists) * movement_scale + shift + joints
    points[..., BOTH_HANDS_SLICE, :] = augmented_hands.reshape(batch_size, -1, 42, 3)
    points[..., ELBOWS, :] += _sample_noise(rng, 0.15, batch_size, 1, 2, 3)
    points[..., FACE_SLICE, :] += _sample_noise(rng, 0.03, batch_size, 1, 1, 3)


def _lower_neutral_space(points: FloatArray, rng: RandomGenerator) -> None:
    """Lower hands in place, as a seated signer does. Hands at the face keep their height."""
    batch_size = len(points)
    distances = rng.uniform(0, 0.35, batch_size) * (rng.random(batch_size) < 0.25)
    heights = compute_palm_centres(points)[..., 1]
    offsets = distances[:, None, None] * np.clip((heights + 0.3) / 0.6, 0, 1)
    offsets = np.minimum(offsets, (HANGING_HAND_Y - heights).clip(min=0))
    points[..., BOTH_HANDS_SLICE, 1] += offsets.repeat(HAND_JOINT_COUNT, axis=-1)


def _simulate_tracking_jitter(points: FloatArray, rng: RandomGenerator) -> None:
    """Add the per-frame error of dim or blurred video to some clips' hands, in place."""
    batch_size, frame_count = points.shape[:2]
    strengths, variates = rng.random((2, batch_size, 1, 1, 1))
    jitter = _sample_noise(rng, 0.012, batch_size, frame_count, 2, HAND_JOINT_COUNT, 3)
    jitter += _sample_noise(rng, 0.015, batch_size, frame_count, 2, 1, 3)
    jitter = jitter.reshape(batch_size, frame_count, -1, 3)
    points[..., BOTH_HANDS_SLICE, :] += strengths * (variates < 0.25) * jitter


def _simulate_hand_dropout(
    points: FloatArray, visibility: FloatArray, rng: RandomGenerator
) -> None:
    """Simulate cropping and tracking failures in place, and lower some weak hands to rest."""
    batch_size, frame_count = visibility.shape[:2]
    hands = get_hand_points(points)
    # A laptop's camera ends at the chest, and the tracker then guesses the elbows.
    is_close_up = rng.random((batch_size, 1, 1)) < 0.15
    lower_edge = np.where(
        is_close_up,
        rng.uniform(0.4, 0.9, is_close_up.shape),
        rng.uniform(0.7, 2.5, is_close_up.shape),
    )
    points[..., ELBOWS, :] += is_close_up[..., None] * _sample_noise(rng, 0.25, batch_size, 1, 2, 3)
    dropout_start = rng.integers(-frame_count, 2 * frame_count, (batch_size, 1, 2))
    elapsed_frames = np.arange(frame_count)[:, None] - dropout_start
    is_dropped = (elapsed_frames >= 0) & (elapsed_frames < rng.integers(1, 6, (batch_size, 1, 2)))
    is_dropped |= compute_palm_centres(points)[..., 1] > lower_edge
    is_dropped &= ~is_dropped.all(axis=(1, 2), keepdims=True)
    visibility[is_dropped] = 0

    nearest_hands = np.take_along_axis(
        hands, _find_nearest_visible_frames(is_dropped)[..., None, None], axis=1
    )
    handshapes = (nearest_hands - nearest_hands[..., [WRIST], :]) * ~is_dropped[
        ..., None, None
    ].all(axis=1, keepdims=True)
    hands = hands[..., [WRIST], :] + handshapes

    is_weak_hand_idle = rng.random(batch_size) < 0.04
    hands[is_weak_hand_idle, :, LEFT, :, 1] = 2
    points[..., BOTH_HANDS_SLICE, :] = hands.reshape(batch_size, frame_count, 42, 3)


def _find_nearest_visible_frames(is_dropped: np.ndarray) -> IntArray:
    frame_indices = np.arange(is_dropped.shape[1])
    distance = (
        np.abs(frame_indices[:, None] - frame_indices)[None, :, :, None] + 100 * is_dropped[:, None]
    )
    nearest_indices: IntArray = distance.argmin(axis=2)
    return nearest_indices


def augment_camera(points: FloatArray, rng: RandomGenerator) -> FloatArray:
    """Return `points` with a random linear transform applied to each clip.

    Args:
        points: Shape (batch_size, frame_count, 51, 3), in shoulder widths.
    """
    batch_size = len(points)
    transforms = np.tile(np.eye(3, dtype=np.float32), (batch_size, 1, 1))
    transforms[:, :2, :2] += _sample_noise(rng, 0.07, batch_size, 2, 2)
    transforms *= np.exp(_sample_noise(rng, 0.08, batch_size, 1, 1))
    return (points.reshape(batch_size, -1, 3) @ transforms).reshape(points.shape)


def _compute_rotation_matrices(rotation_vectors: FloatArray) -> FloatArray:
    """Convert small rotation vectors to matrices with the Cayley transform."""
    identity = np.eye(3, dtype=np.float32)
    skew = np.cross(rotation_vectors[..., None, :] / 2, identity)
    rotations: FloatArray = np.linalg.solve(identity - skew, identity + skew)
    return rotations


def _sample_noise(rng: RandomGenerator, standard_deviation: float, *shape: int) -> FloatArray:
    return rng.standard_normal(shape, np.float32) * standard_deviation
