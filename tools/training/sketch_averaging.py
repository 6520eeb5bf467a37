"""Averaging of a form's clips into its sketch."""

from collections.abc import Sequence

import numpy as np

from signseek_engine.features.hand_geometry import compute_palm_length
from signseek_engine.features.poses import PoseSequence, compute_palm_centres
from signseek_engine.features.segmentation import MIN_TRANSITION_DISTANCE_PER_FRAME
from signseek_engine.features.sign import SignFeatures
from signseek_engine.features.sketch import Sketch, is_led_by_left_hand
from signseek_engine.matching import pahmm
from signseek_engine.matching.form_model import align_hand_dominance
from signseek_engine.matching.viterbi import decode_state_sequence
from signseek_engine.tracking.track import (
    ARM_WRISTS,
    BODY_SLICE,
    ELBOWS,
    FINGERTIPS,
    HAND_SLICES,
    LEFT,
    PARENT_JOINTS,
    POINT_COUNT,
    RIGHT,
    WRIST,
    get_hand_points,
)
from signseek_engine.util.arrays import (
    FloatArray,
    compute_norms,
    interpolate_at_indices,
    normalise_vectors,
)

# A sketch of one clip would be that clip's track, which may not be redistributed.
MIN_CLIP_COUNT = 2
DUPLICATE_SIMILARITY = 0.99  # cosine; WLASL lists some clips twice
# In shoulder widths, after alignment. A closer clip is a trimmed or cropped duplicate.
DUPLICATE_DISTANCE = 0.04
MAX_CLIP_WEIGHT = 0.75  # of one clip in a handshape
CANDIDATE_COUNT = 8  # the most typical clips, searched for similar movements
MAX_CLIP_COUNT = 4  # more clips only blur the movement
# A clip this many times as far from the reference as the nearest clip is another variant.
OUTLIER_DISTANCE_RATIO = 1.6
MAX_FRAME_COUNT = 36
MAX_TRIM_FRACTION = 0.28  # of the frames, at each end
MAX_GAIN = 1.5  # restores the amplitude that averaging removes

# In shoulder widths: a left arm that hangs at the side.
_IDLE_ELBOW = np.array([0.62, 0.8, 0])
_IDLE_WRIST = np.array([0.62, 1.6, 0])
# Clips are first resampled to one length, so most transitions advance 1 state.
_LOG_TRANSITIONS = np.log([0.2, 0.6, 0.2])
# In shoulder widths. It is small, so that repeated movements are aligned in phase.
_POSITION_STANDARD_DEVIATION = 0.06


def build_average_sketch(
    signs: Sequence[SignFeatures], *, two_handed: bool
) -> tuple[Sketch, int] | None:
    """Return the sketch and the number of clips averaged, or None if no two clips agree."""
    sides = [LEFT, RIGHT] if two_handed else [RIGHT]
    clips = _select_typical_clips(signs, sides)
    aligned = _align_similar_clips(clips, sides) if len(clips) >= MIN_CLIP_COUNT else []
    if len(aligned) < MIN_CLIP_COUNT:
        return None
    points = np.stack([clip.points for clip in aligned])
    visibility = np.stack([clip.hand_visibility for clip in aligned])

    figure = np.zeros((points.shape[1], POINT_COUNT, 3), np.float32)
    figure[:, BODY_SLICE] = points[:, :, BODY_SLICE].mean(axis=(0, 1))
    figure[:, ELBOWS[LEFT]] = _IDLE_ELBOW
    figure[:, HAND_SLICES[LEFT]] = _IDLE_WRIST
    for side in sides:
        figure[:, ELBOWS[side]] = _smooth_frames(points[:, :, ELBOWS[side]].mean(axis=0), 3)
        figure[:, HAND_SLICES[side]] = _average_hands(
            points[:, :, HAND_SLICES[side]], visibility[..., side]
        )
    figure[:, ARM_WRISTS] = get_hand_points(figure)[:, :, WRIST]
    poses = PoseSequence(figure, np.tile([float(two_handed), 1], (len(figure), 1)))
    poses = poses.to_mirrored() if is_led_by_left_hand(poses) else poses
    heights = compute_palm_centres(poses.points)[:, sides, 1]
    retained_frames = slice(
        _count_transition_frames(heights), len(figure) - _count_transition_frames(heights[::-1])
    )
    return Sketch(poses.points[retained_frames]), len(aligned)


def _count_transition_frames(heights: FloatArray) -> int:
    """Count the leading frames in which a hand still rises from rest.

    Return 0 if they exceed MAX_TRIM_FRACTION of the frames: such a rise is the sign's movement.
    """
    is_rising = -np.diff(heights, axis=0).min(axis=1) > 0.4 * MIN_TRANSITION_DISTANCE_PER_FRAME
    frame_count = int(np.argmin(is_rising))
    return frame_count if frame_count <= MAX_TRIM_FRACTION * len(heights) else 0


def _select_typical_clips(signs: Sequence[SignFeatures], sides: list[int]) -> list[SignFeatures]:
    """Return distinct, well-tracked clips with the form's hand count, most typical first."""
    usable_signs = [
        sign
        for sign in signs
        if 1 + sign.two_handed == len(sides)
        and sign.poses.hand_visibility[:, sides].mean(axis=0).min() > 0.3
    ]
    if not usable_signs:
        return []
    centre = np.mean([sign.embedding for sign in usable_signs], axis=0)
    usable_signs.sort(
        key=lambda sign: (
            -(sign.embedding @ centre + 0.3 * sign.poses.hand_visibility[:, sides].mean())
        )
    )
    distinct_signs: list[SignFeatures] = []
    for sign in usable_signs:
        if all(sign.embedding @ other.embedding < DUPLICATE_SIMILARITY for other in distinct_signs):
            distinct_signs.append(sign)
    return align_hand_dominance(distinct_signs[:CANDIDATE_COUNT])


def _align_similar_clips(clips: Sequence[SignFeatures], sides: list[int]) -> list[PoseSequence]:
    """Return the medoid of `clips` and its nearest neighbours, time-warped to the medoid."""
    frame_count = min(int(np.median([len(clip.poses) for clip in clips])), MAX_FRAME_COUNT)
    features = [
        _resample_frames(_compute_alignment_features(clip, sides), frame_count) for clip in clips
    ]
    warped = [
        [
            _warp_to_reference(clip.poses, clip_features, reference)
            for clip, clip_features in zip(clips, features, strict=True)
        ]
        for reference in features
    ]
    distances = np.array(
        [
            [_compute_pose_distance(row[index], poses, sides) for poses in row]
            for index, row in enumerate(warped)
        ]
    )
    reference = int(np.sort(distances)[:, :MAX_CLIP_COUNT].sum(axis=1).argmin())
    selected_indices = [reference]
    for index in distances[reference].argsort():
        is_distinct = (
            np.minimum(distances[selected_indices, index], distances[index, selected_indices]).min()
            > DUPLICATE_DISTANCE
        )
        if is_distinct and (
            len(selected_indices) == 1
            or distances[reference, index]
            < OUTLIER_DISTANCE_RATIO * distances[reference, selected_indices[1]]
        ):
            selected_indices.append(int(index))
    return [warped[reference][index] for index in selected_indices[:MAX_CLIP_COUNT]]


def _compute_pose_distance(first: PoseSequence, second: PoseSequence, sides: list[int]) -> float:
    """Return the mean joint distance, in which a constant translation has half the weight."""
    offsets = get_hand_points(first.points - second.points)[:, sides]
    return float(compute_norms(offsets - offsets.mean(axis=(0, 1, 2)) / 2).mean())


def _compute_alignment_features(sign: SignFeatures, sides: list[int]) -> FloatArray:
    fingertips = get_hand_points(sign.poses.points)[:, :, FINGERTIPS, :2].mean(axis=2)
    positions = np.dstack([compute_palm_centres(sign.poses.points), fingertips])
    scaled_features = [
        sign.learned[:, ::-1] / pahmm.LEARNED_STANDARD_DEVIATION,
        (positions - np.median(positions, axis=0)) / _POSITION_STANDARD_DEVIATION,
        2 * np.gradient(positions, axis=0) / _POSITION_STANDARD_DEVIATION,
    ]
    return np.dstack(scaled_features)[:, sides].reshape(len(sign.poses), -1)


def _resample_frames(rows: FloatArray, frame_count: int) -> FloatArray:
    return interpolate_at_indices(rows, np.linspace(0, len(rows) - 1, frame_count))


def _warp_to_reference(
    poses: PoseSequence, states: FloatArray, reference: FloatArray
) -> PoseSequence:
    """Time-warp `poses` to `reference`, with the clip's own features as the HMM's `states`."""
    log_emissions = -0.05 * np.square(reference[:, None] - states).sum(axis=-1)
    path = decode_state_sequence(log_emissions, np.tile(_LOG_TRANSITIONS, (len(states), 1)))
    return poses.interpolate_frames(
        _smooth_frames(path.astype(float)) * (len(poses) - 1) / (len(states) - 1)
    )


def _average_hands(hands: FloatArray, visibility: FloatArray) -> FloatArray:
    """Average `hands` bone by bone, so that fingers keep their length.

    Each frame keeps its apparent hand size, which is the only cue for depth.

    Args:
        hands: Shape (clip_count, frame_count, 21, 3), in shoulder widths.
        visibility: Shape (clip_count, frame_count).
    """
    bones = hands - hands[:, :, PARENT_JOINTS]
    sizes = np.maximum(compute_palm_length(hands), 1e-6)
    proportions = np.median(compute_norms(bones) / sizes[..., None], axis=(0, 1))
    size = _smooth_frames(np.average(sizes, axis=0, weights=visibility + 0.05), 3)
    joints = (
        _average_directions(normalise_vectors(bones), visibility)
        * np.outer(size, proportions)[..., None]
    )
    for joint, parent in enumerate(PARENT_JOINTS[1:], start=1):
        joints[:, joint] += joints[:, parent]
    # Position the hand by its centroid, so that fingertips are as accurate as the wrist.
    centroid = joints[..., :2].mean(axis=1)
    joints[..., :2] += (_average_paths(hands[..., :2].mean(axis=2)) - centroid)[:, None]
    return joints


def _average_directions(directions: FloatArray, visibility: FloatArray) -> FloatArray:
    """Return a mean that downweights outliers, as a blend of two handshapes is neither."""
    weights = visibility + 0.05
    for _ in range(3):
        mean = normalise_vectors(np.einsum("cf,cfjx->fjx", weights, directions))
        agreement = np.einsum("cfjx,fjx->fc", directions, mean) / (len(PARENT_JOINTS) - 1)
        weights = (visibility + 0.05) * np.exp(12 * _smooth_frames(agreement, 2).T)
    other_weights = weights.sum(axis=0) - weights
    weights = np.minimum(weights, other_weights * MAX_CLIP_WEIGHT / (1 - MAX_CLIP_WEIGHT))
    mean = normalise_vectors(np.einsum("cf,cfjx->fjx", weights / weights.sum(axis=0), directions))
    return normalise_vectors(2 * mean + _smooth_frames(mean))


def _average_paths(paths: FloatArray) -> FloatArray:
    """Average `paths`, and restore the amplitude lost to residual misalignment.

    Args:
        paths: Shape (clip_count, frame_count, 2), in shoulder widths.
    """
    mean = paths.mean(axis=0)
    mean = (mean + _smooth_frames(mean)) / 2
    median_amplitude = np.median(compute_norms(paths.std(axis=1)))
    gain = np.clip(
        median_amplitude / max(float(compute_norms(mean.std(axis=0))), 1e-6), 1, MAX_GAIN
    )
    centre = np.median(mean, axis=0)
    amplified_path: FloatArray = centre + gain * (mean - centre)
    return amplified_path


def _smooth_frames(rows: FloatArray, pass_count: int = 1) -> FloatArray:
    for _ in range(pass_count):
        padded = np.concatenate([rows[:1], rows, rows[-1:]])
        rows = (padded[:-2] + 2 * rows + padded[2:]) / 4
    return rows
