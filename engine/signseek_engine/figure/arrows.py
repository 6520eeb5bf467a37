"""Movement arrows on the hands' 3D paths."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from signseek_engine.figure.animation import Animation, Stroke
from signseek_engine.figure.finger_marks import is_wiggling, locate_wiggle_mark
from signseek_engine.figure.geometry import compute_rotation_vectors, create_rotations, smooth_rows
from signseek_engine.figure.hand import FINGERTIPS, PALM_JOINTS
from signseek_engine.figure.skeleton import (
    FINGER_ANGLES,
    REFLECTIONS,
    STRONG,
    Skeleton,
    compute_skeleton,
)
from signseek_engine.util.arrays import (
    FloatArray,
    compute_norms,
    interpolate_at_indices,
    normalise_vectors,
)

_MIN_TRAVEL = 0.06  # shoulder widths; a smaller movement gets no arrow
_MIN_ARROW_LENGTH = 0.26
_MIN_TWIST, _MIN_PIVOT_TWIST = np.radians([35, 80])
_PATH_TRAVEL = 0.28  # a hand that travels this far gets a path arrow, even if it also twists
_MIN_ROUNDNESS = 0.62
_CONTACT_GAP = 0.11  # between two touching hands' joints
_POINT_COUNT = 14
_CHIN_Y = -0.3
_MIN_FINGER_ARROW_LENGTH = 0.22
_MAX_RIPPLE = 0.09
_MAX_JITTER = 0.035  # a path this close to a parabola is drawn as one
_MIN_CURVE_WIDTH, _MIN_CURVE_WIDTH_FRACTION = 0.06, 0.12  # shoulder widths, and of the length
_MAX_LOOP_CHORD = 0.82  # as a fraction of the extent
_MIN_OSCILLATION_REVERSAL_COUNT = 5  # two cycles


class ArrowKind(Enum):
    PATH = auto()
    TWIST = auto()  # an arc around the wrist
    FINGERS = auto()  # a fingertip's path, while the hand stays where it is
    WIGGLE = auto()  # a wavy line with no head; its points are from `locate_wiggle_mark`


@dataclass(frozen=True, eq=False)
class Arrow:
    """One stroke or cycle of a movement, which is made `repeat_count` times.

    Attributes:
        points: Shape (point_count, 3), in figure space, from tail to head.
        arm: STRONG or WEAK.
        stroke_index: Which of the animation's strokes it shows, or 0 if there are none.
    """

    points: FloatArray
    arm: int
    repeat_count: int = 1
    is_two_way: bool = False
    kind: ArrowKind = ArrowKind.PATH
    stroke_index: int = 0


def find_arrows(animation: Animation) -> list[Arrow]:
    """Return each hand's arrows for each of the strokes, or else one for the whole sign."""
    poses, hand_count = animation.get_poses(), animation.hand_count
    if not animation.strokes:
        return _find_hand_arrows(compute_skeleton(poses), hand_count, None)
    return [
        replace(_move_to_contact_height(arrow, animation, stroke), stroke_index=index)
        for index, stroke in enumerate(animation.strokes)
        for arrow in _find_stroke_arrows(poses[stroke.start : stroke.stop + 1], hand_count, stroke)
    ]


def _move_to_contact_height(arrow: Arrow, animation: Animation, stroke: Stroke) -> Arrow:
    """Lower the arrow of a hand that rises above its contact, where it suggests another site."""
    contact_points = [
        c for c in animation.contact_points if stroke.start <= c.frame_index <= stroke.stop
    ]
    if (
        arrow.kind is not ArrowKind.PATH
        or not contact_points
        or contact_points[0].point[1] > _CHIN_Y
    ):
        return arrow
    hand = compute_skeleton(animation.get_poses()[contact_points[0].frame_index]).hands[arrow.arm]
    # The reflection is the weak hand's contact in a symmetric sign.
    points = contact_points[0].point * REFLECTIONS
    if compute_norms(hand[:, None] - points).min() > _CONTACT_GAP:
        return arrow
    drop = max(contact_points[0].point[1] - hand[1:, 1].mean(), 0)
    return replace(arrow, points=arrow.points + np.array([0, drop, 0]))


def _find_stroke_arrows(poses: FloatArray, hand_count: int, stroke: Stroke) -> list[Arrow]:
    """Return the stroke's own arrows, and those of a local movement that goes on during it."""
    if len(poses) < 3:
        return []
    skeleton = compute_skeleton(poses)
    arrows = [
        replace(arrow, repeat_count=stroke.repeat_count, is_two_way=stroke.is_two_way)
        for arrow in _find_hand_arrows(skeleton, hand_count, stroke)
    ]
    for arm in range(hand_count):
        if is_wiggling(poses[:, arm, FINGER_ANGLES]):
            arrows = [a for a in arrows if (a.arm, a.kind) != (arm, ArrowKind.FINGERS)]
            points = locate_wiggle_mark(skeleton.hands[:, arm].mean(axis=0))
            arrows.append(Arrow(points, arm, kind=ArrowKind.WIGGLE))
            continue
        for index, arrow in enumerate(arrows[:]):
            if (arrow.arm, arrow.kind) == (arm, ArrowKind.PATH):
                # The local movement's own arrow replaces the ripples that it leaves in the path.
                points = _fit_curve(arrow.points, 2, _MIN_ARROW_LENGTH)
                ripple = _measure_deviation(arrow.points, points)
                if ripple < _MAX_RIPPLE and (local_arrows := _find_local_arrows(skeleton, arm)):
                    arrows[index] = replace(arrow, points=points)
                    arrows += local_arrows
    return arrows


def _find_local_arrows(skeleton: Skeleton, arm: int) -> list[Arrow]:
    """Return an arrow if the fingers flex, or the hand twists, repeatedly along its path."""
    hand, axes = skeleton.hands[:, arm], skeleton.hand_axes[:, arm]
    tip = _select_widest_path(((hand - hand[:, :1]) @ axes)[:, FINGERTIPS])
    reversals = find_reversals(project_on_principal_axes(tip)[0][:, 0], _MIN_TRAVEL)
    middle = len(hand) // 2
    if len(reversals) >= _MIN_OSCILLATION_REVERSAL_COUNT:
        path = hand[middle, 0] + tip[reversals[1] : reversals[2] + 1] @ axes[middle].T
        points = _fit_curve(path, 2, _MIN_FINGER_ARROW_LENGTH)
        return [Arrow(points, arm, (len(reversals) - 1) // 2, True, kind=ArrowKind.FINGERS)]
    # The thumb's axis moves along the palm's normal as the hand twists.
    twists = np.cumsum(np.einsum("fx,fx->f", axes[1:, :, 0], axes[:-1, :, 2]))
    if len(find_reversals(twists, _MIN_TWIST / 2)) >= _MIN_OSCILLATION_REVERSAL_COUNT:
        return [_create_twist_arrow(hand, twists, axes[middle, :, 1], arm)]
    return []


def _find_hand_arrows(skeleton: Skeleton, hand_count: int, stroke: Stroke | None) -> list[Arrow]:
    if len(skeleton.hands) < 3:
        return []
    travels = [_measure_extent(skeleton.hands[:, arm]) for arm in range(hand_count)]
    arrows = [
        _find_arrow(skeleton, arm, stroke)
        for arm in range(hand_count)
        if travels[arm] > 0.5 * max(travels) and (arm == STRONG or travels[arm] > 2 * _MIN_TRAVEL)
    ]
    return [arrow for arrow in arrows if arrow]


def find_reversals(values: FloatArray, threshold: float) -> list[int]:
    """Return the indices of the alternating extremes of `values` (frame_count,).

    Consecutive extremes differ by more than `threshold`, so each pair bounds one stroke.
    """
    indices: list[int] = []
    lowest = highest = direction = 0
    for index, value in enumerate(values):
        lowest = index if value < values[lowest] else lowest
        highest = index if value > values[highest] else highest
        if direction <= 0 and value - values[lowest] > threshold:
            indices.append(lowest)
            direction, highest = 1, index
        elif direction >= 0 and values[highest] - value > threshold:
            indices.append(highest)
            direction, lowest = -1, index
    return [*indices, highest if direction > 0 else lowest] if indices else []


def find_strokes(rows: FloatArray, min_extent: float) -> tuple[list[int], FloatArray]:
    """Return the indices that bound the strokes of `rows` (frame_count, n), and the rows.

    If there is a repeated movement on top of a drift, the returned rows are without the drift.
    """
    detrended = remove_drift(rows)
    total_extent = float(np.ptp(project_on_principal_axes(rows)[0][:, 0]))
    for candidate, min_reversal_count in ((rows, 4), (detrended, 5), (rows, 2)):
        values = project_on_principal_axes(candidate)[0][:, 0]
        threshold = max(0.2 * float(np.ptp(values)), 0.13 * total_extent, min_extent)
        if len(reversals := find_reversals(values, threshold)) >= min_reversal_count:
            return reversals, candidate
    return [0, len(rows) - 1], rows


def remove_drift(rows: FloatArray) -> FloatArray:
    """Return `rows` (frame_count, n) without their linear trend, about the same mean."""
    drift = np.polynomial.polynomial.polyvander(np.linspace(-1, 1, len(rows)), 1)
    detrended: FloatArray = rows - drift @ np.linalg.lstsq(drift, rows)[0] + rows.mean(axis=0)
    return detrended


def project_on_principal_axes(rows: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the centred `rows` (row_count, n) in their principal axes, and those axes as rows."""
    centred = rows - rows.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False)[2]
    return centred @ axes.T, axes


def find_curve_normal(points: FloatArray) -> FloatArray | None:
    """Return the normal (3,) of the plane of `points` (n, 3), or None if they are on a line."""
    coordinates, axes = project_on_principal_axes(points)
    length, width, _ = np.ptp(coordinates, axis=0)
    return axes[-1] if width > max(_MIN_CURVE_WIDTH, _MIN_CURVE_WIDTH_FRACTION * length) else None


def is_loop(points: FloatArray) -> bool:
    """Return whether the curve `points` (n, 3) turns back, rather than following its chord."""
    return bool(compute_norms(points[-1] - points[0]) < _MAX_LOOP_CHORD * _measure_extent(points))


def _measure_deviation(points: FloatArray, curve: FloatArray) -> float:
    """Return the largest distance from one of `points` (n, 3) to the nearest of `curve` (m, 3)."""
    return float(compute_norms(points[:, None] - curve).min(axis=1).max())


def _measure_extent(points: FloatArray) -> float:
    return float(compute_norms(np.ptp(points, axis=0)).max())


def _find_arrow(skeleton: Skeleton, arm: int, stroke: Stroke | None) -> Arrow | None:
    hand, axes = skeleton.hands[:, arm], skeleton.hand_axes[:, arm]
    palm = hand[:, PALM_JOINTS].mean(axis=1)
    palm_travel = _measure_extent(palm)
    rotations = compute_rotation_vectors(axes @ axes[len(axes) // 2].T)
    angles, rotation_axes = project_on_principal_axes(smooth_rows(rotations))
    long_axes = np.mean([axes[:, :, 1], hand[:, 0] - skeleton.elbows[:, arm]], axis=1)
    is_axial = np.abs(normalise_vectors(long_axes) @ rotation_axes[0]).max() > 0.72
    twist = float(np.ptp(angles[:, 0]))
    # A wrist cannot rock this far, so it is a twist about a contact point, whatever its axis.
    is_pivoting = stroke and stroke.is_two_way and twist > _MIN_PIVOT_TWIST
    is_twist = (is_axial and twist > _MIN_TWIST) or is_pivoting
    if is_twist and palm_travel < min(0.25 if stroke and not is_pivoting else 0.4, 0.25 * twist):
        return _create_twist_arrow(hand, angles[:, 0], rotation_axes[0], arm)

    # The fingers are held at their mean angles, so that their own movement is not in the path.
    local_hand = (hand - hand[:, :1]) @ axes
    rigid_hand = hand[:, :1] + local_hand.mean(axis=0) @ axes.swapaxes(1, 2)
    tip = _select_widest_path(rigid_hand[:, FINGERTIPS])
    is_led_by_tip = _measure_extent(tip) > 1.6 * palm_travel and palm_travel < _PATH_TRAVEL
    # A known stroke has no noise to smooth, and its corners are part of the sign.
    path = smooth_rows(tip if is_led_by_tip else rigid_hand[:, 1:].mean(axis=1), 0 if stroke else 1)
    finger_travel = _measure_extent(local_hand[:, FINGERTIPS])
    if finger_travel > max(0.7 * _measure_extent(path), _MIN_TRAVEL) and palm_travel < 0.15:
        mean_axes = axes[len(axes) // 2]
        path = (
            hand[:, 0].mean(axis=0) + _select_widest_path(local_hand[:, FINGERTIPS]) @ mean_axes.T
        )
        arrow = _create_path_arrow(path, np.ones(len(path)), arm, _MIN_FINGER_ARROW_LENGTH)
        return replace(arrow, kind=ArrowKind.FINGERS, is_two_way=arrow.repeat_count > 1)
    if stroke and _measure_extent(path) < _MIN_TRAVEL:
        path = _select_widest_path(rigid_hand)  # the hand may rock about a contact
    if _measure_extent(path) < _MIN_TRAVEL:
        return None
    if stroke:
        points, curve = _resample_path(path, 3 * _POINT_COUNT), _fit_curve(path, 2, 0)
        is_smooth = _measure_deviation(points, curve) < _MAX_JITTER
        return Arrow(_enlarge_path(curve if is_smooth else points, _MIN_ARROW_LENGTH), arm)
    gaps = compute_norms(hand[:, ::2, None] - skeleton.hands[:, 1 - arm, None, ::2]).min(
        axis=(1, 2)
    )
    return _create_path_arrow(path, gaps, arm)


def _select_widest_path(paths: FloatArray) -> FloatArray:
    """Return the one of `paths` (frame_count, path_count, 3) with the largest extent."""
    return paths[:, compute_norms(np.ptp(paths, axis=0)).argmax()]


def _create_twist_arrow(hand: FloatArray, angles: FloatArray, axis: FloatArray, arm: int) -> Arrow:
    reversals, _ = find_strokes(angles[:, None], 0.3 * _MIN_TWIST)
    stroke_count = len(reversals) - 1
    strokes = np.diff(angles[reversals])
    direction = np.sign(strokes[0] if stroke_count > 2 else strokes[np.abs(strokes).argmax()])
    # The arc passes on the side of the hand that faces the viewer, or else over it.
    towards = np.array([0, 0, -1.0] if abs(axis[2]) < 0.8 else [0, -1.0, 0])
    radial = 0.19 * normalise_vectors(towards - axis * (towards @ axis))
    sweep = direction * np.linspace(-1.3, 1.3, _POINT_COUNT)
    points = hand[:, 0].mean(axis=0) + create_rotations(sweep[:, None] * axis) @ radial
    return Arrow(points, arm, (stroke_count + 1) // 2, stroke_count > 2, kind=ArrowKind.TWIST)


def _create_path_arrow(
    path: FloatArray, gaps: FloatArray, arm: int, min_length: float = _MIN_ARROW_LENGTH
) -> Arrow:
    """`gaps` (frame_count,) are the distances to the other hand."""
    reversals, stroke_path = find_strokes(path, 0.025)
    coordinates = project_on_principal_axes(stroke_path)[0][:, :2]
    stroke_count, deviations = len(reversals) - 1, coordinates.std(axis=0) + 1e-6
    phases = np.unwrap(np.arctan2(*(coordinates / deviations).T))
    turn_count = abs(phases[-1] - phases[0]) / (2 * np.pi)
    repeat_count, is_two_way, degree = 1, False, 3
    is_round = measure_roundness(stroke_path) > _MIN_ROUNDNESS and turn_count > 1.2
    if is_round and _measure_extent(path - stroke_path) < 2 * _PATH_TRAVEL:
        repeat_count, degree = round(turn_count + 0.15), 5
        progress = np.abs(phases - phases[0]) / (2 * np.pi) - (turn_count - 0.9) / 2
        path = stroke_path[np.argmax(progress >= 0) : np.argmax(progress > 0.85) + 1]
    elif stroke_count > 2:
        degree = 2
        is_tap = gaps.min() < _CONTACT_GAP and np.ptp(gaps) > 0.4 * _measure_extent(stroke_path)
        is_two_way = not is_tap and (stroke_count % 2 == 0 or stroke_count > 5)
        strokes = _select_stressed_strokes(stroke_path, gaps, reversals)
        repeat_count = max(len(strokes), 2)
        start, stop = max(strokes, key=lambda ends: np.ptp(coordinates[list(ends), 0]))
        is_travelling = _measure_extent(path - stroke_path) > _PATH_TRAVEL
        if is_travelling:
            repeat_count, is_two_way, degree = 1, False, 9
        else:
            path = stroke_path[start : stop + 1]
    elif _measure_extent(path) > _PATH_TRAVEL:
        degree = 5
    return Arrow(_fit_curve(path, degree, min_length), arm, repeat_count, is_two_way)


def _fit_curve(path: FloatArray, degree: int, min_length: float) -> FloatArray:
    """Return evenly spaced points of a polynomial through `path`, enlarged to `min_length`."""
    points = _resample_path(path, 2 * _POINT_COUNT)
    basis = np.polynomial.chebyshev.chebvander(np.linspace(-1, 1, len(points)), degree)
    return _enlarge_path(basis @ np.linalg.lstsq(basis, points)[0], min_length)


def _resample_path(path: FloatArray, point_count: int) -> FloatArray:
    distances = np.append(0, np.cumsum(compute_norms(np.diff(path, axis=0))))
    targets = np.linspace(0, distances[-1], point_count)
    return interpolate_at_indices(path, np.interp(targets, distances, np.arange(len(path))))


def _enlarge_path(points: FloatArray, min_length: float) -> FloatArray:
    centre = points.mean(axis=0)
    gain = max(min_length / max(_measure_extent(points), 1e-6), 1)
    enlarged: FloatArray = centre + gain * (points - centre)
    return enlarged


def _select_stressed_strokes(
    path: FloatArray, gaps: FloatArray, reversals: list[int]
) -> list[tuple[int, int]]:
    """Return every other stroke: those towards a contact, or else those that end the sign."""
    strokes = list(pairwise(reversals))[::-1]
    start, stop = strokes[0]
    step = path[stop] - path[start]
    approach = gaps[start] - gaps[stop] if gaps.min() < _CONTACT_GAP else 0
    score = 1 + (4 * approach + 0.8 * step[1]) / (compute_norms(step) + 1e-9)
    return strokes[::2] if score > 0 else strokes[1::2]


def measure_roundness(path: FloatArray) -> float:
    """Return 1 for a circle and 0 for a line, however often `path` (frame_count, 3) repeats it."""
    offsets, velocities = path - path.mean(axis=0), np.gradient(path, axis=0)
    swept_area = compute_norms(np.cross(offsets, velocities).sum(axis=0))
    return float(swept_area / (np.sqrt((offsets**2).sum() * (velocities**2).sum()) + 1e-9))
