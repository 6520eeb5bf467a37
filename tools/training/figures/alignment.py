"""Choose a form's medoid clip, and warp the most similar clips to its timing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signseek_engine.features.hand_geometry import compute_palm_length
from signseek_engine.figure.arrows import find_strokes
from signseek_engine.figure.geometry import smooth_rows
from signseek_engine.figure.hand import FINGERTIPS
from signseek_engine.figure.skeleton import STRONG
from signseek_engine.util.arrays import FloatArray, compute_norms
from tools.training.figures.kernels import decode_cheapest_path
from tools.training.figures.observations import Observation

_MAX_CANDIDATE_COUNT = 9
_MAX_CLIP_COUNT = 5
_MAX_FRAME_COUNT = 50
_MAX_HOLD_EXTENT, _MIN_STROKE_EXTENT = 0.3, 0.4  # shoulder widths
_MAX_HOLD_OPENING = 0.3  # palm lengths
_MIN_FRAMES_PER_STROKE = 4.5
_MAX_DISTANCE_RATIO = 1.7  # to the nearest clip's distance; a farther clip is another variant
_SAME_SIGN_DISTANCE = 2.8
_TYPICAL_ENERGY = 4.0  # mean distance of a clip's features from their own mean
# Shoulder widths between aligned joints. WLASL lists some videos twice, cut or cropped anew.
_DUPLICATE_DISTANCE = 0.035


@dataclass(frozen=True)
class Alignment:
    """Distinct clips with the same frame count, the medoid first.

    `distance` is from the medoid to the nearest other clip, in feature units, reduced for a
    large movement.
    """

    observations: list[Observation]
    distance: float


def drop_motionless_clips(clips: Sequence[Observation]) -> list[Observation]:
    """Drop the clips that only hold a pose, if two others show a stroke.

    Where a stroke follows on from the arms' rise, trimming cuts both and leaves the final hold.
    """
    paths = [smooth_rows(clip.targets[:, STRONG, FINGERTIPS]) for clip in clips]
    extents = np.array([compute_norms(np.ptp(path, axis=0)).max() for path in paths])
    if len(clips) < 3 or np.sort(extents)[-2] < _MIN_STROKE_EXTENT:
        return list(clips)
    min_extent = min(0.5 * np.sort(extents)[-2], _MAX_HOLD_EXTENT)
    return [
        clip
        for clip, path, extent in zip(clips, paths, extents, strict=True)
        if extent > min_extent
        or clip.measure_opening() > _MAX_HOLD_OPENING
        or count_strokes(path, min_extent=0.05) > 2
    ]


def align_observations(observations: Sequence[Observation], *, is_repeated: bool) -> Alignment:
    """With `is_repeated`, prefer a medoid that repeats its movement."""
    clips = sorted(observations, key=lambda clip: -clip.seen.mean())[:_MAX_CANDIDATE_COUNT]
    clips = _orient_consistently([_limit_duration(clip) for clip in clips])
    features = [_extract_features(clip) for clip in clips]
    warps = [[_warp_features(guide, other) for other in features] for guide in features]
    distances = np.array([[distance for _, distance in row] for row in warps])
    distances = (distances + distances.T) / 2

    distinct: list[int] = []
    for index, clip in enumerate(clips):
        if not any(_is_duplicate(clips[kept], clip, warps[kept][index][0]) for kept in distinct):
            distinct.append(index)
    if len(distinct) == 1:
        return Alignment([clips[0]], np.inf)
    # Clips that move little are near each other whatever they show, so scale by their movement.
    energies = np.array([compute_norms(f - f.mean(axis=0)).mean() for f in features]) + 0.5
    relative_distances = distances / np.sqrt(np.outer(energies, energies))
    nearest = np.sort(relative_distances[np.ix_(distinct, distinct)])[:, 1:_MAX_CLIP_COUNT]
    costs = np.log(nearest.mean(axis=1))
    costs += _measure_defects([clips[index] for index in distinct], is_repeated=is_repeated)
    medoid = distinct[int(costs.argmin())]
    others = sorted(set(distinct) - {medoid}, key=lambda index: distances[medoid, index])
    distance = float(distances[medoid, others[0]])
    # Clips of a large, fast sign are far apart even where they agree.
    tolerance = max(float(energies[medoid]) / _TYPICAL_ENERGY, 1)
    aligned = [
        clips[index].resample(warps[medoid][index][0])
        for index in others[: _MAX_CLIP_COUNT - 1]
        if distances[medoid, index] <= _MAX_DISTANCE_RATIO * distance
    ]
    return Alignment([clips[medoid], *aligned], distance / tolerance)


def is_same_sign(clip: Observation, members: Sequence[Observation]) -> bool:
    """Return whether `clip` is as near to one of a form's `members` as its clips typically are."""
    features = _extract_features(clip)
    return any(
        _warp_features(features, other)[1] + _warp_features(other, features)[1]
        < 2 * _SAME_SIGN_DISTANCE
        for other in map(_extract_features, members[:_MAX_CANDIDATE_COUNT])
    )


def count_strokes(points: FloatArray, min_extent: float = 0.025) -> int:
    """Count the strokes of `points` (frame_count, point_count, n), apart from any drift."""
    rows = smooth_rows(points).reshape(len(points), -1) / np.sqrt(points.shape[1])
    return len(find_strokes(rows, min_extent)[0]) - 1


def _limit_duration(clip: Observation) -> Observation:
    """Slow down a repetition that smoothing would erase, and speed up a very slow sign."""
    stroke_count = count_strokes(clip.targets[:, STRONG, FINGERTIPS])
    frame_count = min(
        max(len(clip), round(_MIN_FRAMES_PER_STROKE * stroke_count)), _MAX_FRAME_COUNT
    )
    return clip.resample(np.linspace(0, len(clip) - 1, frame_count))


def _orient_consistently(clips: list[Observation]) -> list[Observation]:
    """Swap the arms of the two-handed clips that then agree better with the majority."""
    if clips[0].hands.shape[1] == 1:
        return clips
    means = np.array([_extract_features(c).mean(axis=0).reshape(2, -1) for c in clips])
    asymmetries = means[:, 0] - means[:, 1]
    scores = asymmetries @ np.linalg.svd(asymmetries, full_matrices=False)[2][0]
    leads = np.array([np.log(c.measure_travel() + 0.2) @ [1, -1] for c in clips])
    scores *= 1 if np.sign(scores) @ (leads + 0.3) >= 0 else -1
    return [c.swap_arms() if s < -1 else c for c, s in zip(clips, scores, strict=True)]


def _extract_features(clip: Observation) -> FloatArray:
    centres = smooth_rows(clip.targets.mean(axis=2))
    median = np.median(centres, axis=0)
    offsets = clip.hands[:, :, [5, 17, *FINGERTIPS]] - clip.hands[:, :, :1]
    shapes = offsets.reshape(*centres.shape[:2], -1) / compute_palm_length(clip.hands)[..., None]
    parts = [
        (centres - 0.6 * median) / 0.12,
        np.gradient(centres, axis=0) / 0.035,
        0.9 * (shapes - 0.4 * np.median(shapes, axis=0)),
        2.5 * np.gradient(smooth_rows(shapes), axis=0),
    ]
    features: FloatArray = np.concatenate(parts, axis=-1) / np.sqrt(centres.shape[1])
    return features.reshape(len(clip), -1)


def _warp_features(guide: FloatArray, other: FloatArray) -> tuple[FloatArray, float]:
    """Return the position in `other` of each frame of `guide`, and their mean distance."""
    squared = (guide**2).sum(axis=1)[:, None] + (other**2).sum(axis=1) - 2 * guide @ other.T
    distances, states = np.sqrt(squared.clip(min=0)), np.arange(len(other))
    steps, rate = states[:, None] - states, len(other) / len(guide)
    transition_costs = np.where(steps < 0, np.inf, 0.5 * (steps - rate) ** 2 / rate)
    costs = distances.copy()
    costs[0] += 0.25 * states
    costs[-1] += 0.25 * states[::-1]
    path = decode_cheapest_path(costs, transition_costs)
    return smooth_rows(path.astype(float)), float(costs[np.arange(len(guide)), path].mean())


def _is_duplicate(guide: Observation, other: Observation, positions: FloatArray) -> bool:
    offsets = guide.hands - other.resample(positions).hands
    distances = compute_norms(offsets - offsets.mean(axis=(0, 1, 2)) / 2)
    return bool(distances.mean() < _DUPLICATE_DISTANCE)


def _measure_defects(clips: list[Observation], *, is_repeated: bool) -> FloatArray:
    """Penalise lost hands, tracker glitches, and an atypical extent, opening or repetition."""
    tips = [clip.targets[:, 0, FINGERTIPS] for clip in clips]
    extents = np.log([np.ptp(smooth_rows(path), axis=0).mean() + 0.03 for path in tips])
    openings = np.array([clip.measure_opening() for clip in clips])
    stroke_counts = np.array([min(count_strokes(path), 3) for path in tips])
    is_repeated = is_repeated and bool((stroke_counts > 2).mean() > 0.35)
    expected_count = 3 if is_repeated else np.median(stroke_counts)
    jitter = np.array([compute_norms(path - smooth_rows(path)).mean() for path in tips])
    defects: FloatArray = (
        np.array([1 - clip.seen.mean() for clip in clips])
        + 0.55 * np.abs(extents - np.quantile(extents, 0.6))
        + 0.7 * np.abs(openings - np.quantile(openings, 0.6))
        + 0.22 * np.abs(stroke_counts - expected_count)
        + 6 * jitter
    )
    return defects
