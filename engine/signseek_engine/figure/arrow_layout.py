"""Shape arrows for one view, and move them clear of the hands and the face."""

from collections.abc import Sequence

import numpy as np

from signseek_engine.figure.arrows import (
    Arrow,
    ArrowKind,
    find_curve_normal,
    is_loop,
    project_on_principal_axes,
)
from signseek_engine.figure.finger_marks import create_wave
from signseek_engine.figure.geometry import create_rotations
from signseek_engine.figure.shapes import create_arrow_capsules
from signseek_engine.figure.skeleton import STRONG
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors

_RADIUS, _HEAD_LENGTH = 0.018, 0.08  # shoulder widths
_ARROW_CLEARANCE, _LABEL_CLEARANCE = 0.07, 0.13
_MIN_PROJECTED_LENGTH = 0.1  # a shorter arrow is seen end-on, and would read as a sideways dash
_MAX_OFFSET = 0.36
_MAX_PAIR_HEIGHT_DIFFERENCE = 0.08
_MIN_CURVE_ASPECT = 0.55  # a rounder ellipse reads as a circle that faces the viewer
_DEPTH_TAPER = 2.2  # relative change of the radius for each shoulder width of depth
_UP = np.array([0, -1.0])
_MIRROR = np.array([-1, 1])
_OFFSETS = np.array(
    [[0.0, 0.0]]
    + [
        [radius * np.cos(direction), radius * np.sin(direction)]
        for radius in np.linspace(0.09, _MAX_OFFSET, 4)
        for direction in np.arange(8) * np.pi / 4
    ]
)


def project_arrow(arrow: Arrow, rotation: FloatArray) -> FloatArray:
    """Return the points (n, 3) of `arrow` in view space, with less foreshortening."""
    points: FloatArray = arrow.points @ rotation.T
    if arrow.kind is ArrowKind.WIGGLE:
        return create_wave(points)
    if arrow.kind is ArrowKind.TWIST:
        points = _spin_arc_to_viewer(points)
        normal = _orient_normal(project_on_principal_axes(points)[1][-1])
        depths = points[:, 2] - points[:, 2].mean()
        points -= np.outer(depths, 0.8 * (1 - normal[2]) * normal * [1, 1, 0])
        return points
    # A path along the line of sight is lengthened, so that its direction shows.
    centre, extent = points.mean(axis=0), compute_norms(np.ptp(points[:, :2], axis=0))
    points = centre + (points - centre) * np.clip(0.24 / (extent + 1e-6), 1, 1.8)
    curve_normal = find_curve_normal(arrow.points)
    return points if curve_normal is None else _widen_curve(points, rotation @ curve_normal)


def find_arrow_offsets(
    arrows: Sequence[Arrow], paths: Sequence[FloatArray], obstacles: FloatArray, yaw_cosine: float
) -> FloatArray:
    """Return translations (arrow_count, 2) that keep `paths` off `obstacles` and each other.

    Two hands' arrows at one height stay level, because a difference suggests alternation.

    Args:
        paths: Each of `arrows` in the image plane (n, 2).
        obstacles: Shape (m, 2).
        yaw_cosine: Scales the preference for an outward translation, which a side view lacks.
    """
    # The first coordinate of _OFFSETS is outwards.
    offset_costs = 0.8 * compute_norms(_OFFSETS) - 0.4 * yaw_cosine * _OFFSETS[:, 0]
    offsets: dict[int, FloatArray] = {}
    for index, (arrow, path) in enumerate(zip(arrows, paths, strict=True)):
        if index in offsets:
            continue
        placed = [
            paths[i][::3] + offset
            for i, offset in offsets.items()
            if arrows[i].stroke_index == arrow.stroke_index
        ]
        points = np.concatenate([obstacles, *placed])
        candidates = _OFFSETS * (_MIRROR if arrow.arm == STRONG else 1)
        shifted = path[::4] + candidates[:, None]
        costs = _measure_overlaps(shifted, points, _ARROW_CLEARANCE)
        for other in range(index + 1, len(arrows)):
            if _is_level_pair(arrow, arrows[other]):
                mirrored = paths[other][::4] + (candidates * _MIRROR)[:, None]
                costs = (costs + _measure_overlaps(mirrored, points, _ARROW_CLEARANCE)) / 2
                costs += _measure_overlaps(shifted, mirrored[:, None], _ARROW_CLEARANCE)
                offsets[other] = candidates[(costs + offset_costs).argmin()] * _MIRROR
                break
        offsets[index] = candidates[(costs + offset_costs).argmin()]
    return np.array([offsets[index] for index in range(len(arrows))]).reshape(-1, 2)


def find_label_offset(position: FloatArray, obstacles: FloatArray) -> FloatArray:
    """Return a translation (2,) that keeps a label at `position` (2,) off `obstacles` (m, 2)."""
    overlaps = _measure_overlaps(position + _OFFSETS[:, None], obstacles, _LABEL_CLEARANCE)
    costs = overlaps + 0.8 * compute_norms(_OFFSETS) - 0.4 * _OFFSETS @ _UP
    offset: FloatArray = _OFFSETS[costs.argmin()]
    return offset


def create_arrow_shapes(arrow: Arrow, points: FloatArray) -> list[FloatArray]:
    """Return the capsules of `arrow` along `points` (n, 3), thicker where they are nearer."""
    if compute_norms(np.ptp(points[:, :2], axis=0)) < _MIN_PROJECTED_LENGTH:
        return []
    scale = 0.75 if arrow.kind in (ArrowKind.FINGERS, ArrowKind.WIGGLE) else 1
    radius, head_length = scale * _RADIUS, scale * _HEAD_LENGTH
    tapers = (1 - _DEPTH_TAPER * (points[:, 2] - points[:, 2].mean())).clip(0.65, 1.5)
    shapes = [create_arrow_capsules(points, radius * tapers)]
    if arrow.kind is ArrowKind.WIGGLE:
        return shapes
    for path in (points, points[::-1]) if arrow.is_two_way else (points,):
        # A head lies in the image plane, so that it shows where the path ends in depth.
        tip, offsets = path[-1], (path - path[-1]) * [1, 1, 0]
        is_far = compute_norms(offsets) > 0.7 * head_length
        backwards = normalise_vectors(offsets[np.flatnonzero(is_far).max(initial=0)])
        sideways = normalise_vectors(np.cross(backwards, [0, 0, 1]))
        barbs = tip + head_length * (backwards + np.outer([0.65, -0.65], sideways))
        head = np.array([barbs[0], tip, barbs[1]])
        shapes.append(create_arrow_capsules(head, np.full(len(head), radius)))
    return shapes


def _is_level_pair(first: Arrow, second: Arrow) -> bool:
    is_pair = (first.stroke_index, first.kind) == (second.stroke_index, second.kind)
    difference = abs(float(first.points[:, 1].mean() - second.points[:, 1].mean()))
    return is_pair and first.arm != second.arm and difference < _MAX_PAIR_HEIGHT_DIFFERENCE


def _measure_overlaps(paths: FloatArray, obstacles: FloatArray, clearance: float) -> FloatArray:
    """Return fractions (path_count,) for `paths` (path_count, n, 2), `obstacles` (..., m, 2)."""
    distances = compute_norms(paths[:, :, None] - obstacles).min(axis=2)
    overlaps: FloatArray = (1 - distances / (1.5 * clearance)).clip(min=0).mean(axis=1)
    return overlaps


def _spin_arc_to_viewer(points: FloatArray) -> FloatArray:
    """Rotate a twist's arc (n, 3) about its axis, until its chord is across the line of sight."""
    axis = project_on_principal_axes(points)[1][-1]
    chord, across = points[-1] - points[0], np.cross(axis, [0, 0, 1])
    angle = np.arctan(np.cross(chord, across) @ axis / (chord @ across + 1e-9))
    # Seen along its axis, the arc is legible as it is.
    angle *= np.interp(compute_norms(across), [0.3, 0.7], [0, 1])
    centre = points.mean(axis=0)
    rotated: FloatArray = centre + (points - centre) @ create_rotations(angle * axis).T
    return rotated


def _orient_normal(normal: FloatArray) -> FloatArray:
    """Return the `normal` (3,) that points away from the viewer, or down if it is edge-on."""
    oriented: FloatArray = normal * np.copysign(1, normal[2] + 0.05 * normal[1])
    return oriented


def _widen_curve(points: FloatArray, normal: FloatArray) -> FloatArray:
    """Shear a curve (n, 3) that is seen edge-on, so that it does not read as a straight line."""
    normal = _orient_normal(normal)
    depths = points[:, 2] - points[:, 2].mean()
    gain = max(_MIN_CURVE_ASPECT - normal[2], 0)
    if not is_loop(points):
        # Only the deviation from the chord is sheared, so that the path keeps its direction.
        across = normalise_vectors(np.cross(normal, points[-1] - points[0]))
        depths = (points - points[0]) @ across * np.copysign(1, across[2])
        gain *= 1.3 * np.interp(abs(across[2]), [0.2, 0.5], [0, 1])
    sheared: FloatArray = points - np.outer(depths, gain * normal * [1, 1, 0])
    return sheared
