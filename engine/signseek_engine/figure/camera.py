"""Camera angles, and the choice of those that show a sign best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signseek_engine.figure.animation import Animation
from signseek_engine.figure.arrows import (
    Arrow,
    ArrowKind,
    find_curve_normal,
    is_loop,
    measure_roundness,
    project_on_principal_axes,
)
from signseek_engine.figure.hand import FINGERTIPS, PALM_JOINTS, compute_hand_joints
from signseek_engine.figure.skeleton import HEAD, MOUTH_Y, STRONG, compute_skeleton
from signseek_engine.figure.visibility import (
    score_contact_visibility,
    score_hand_visibility,
)
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors

_YAW_CANDIDATES = (0, -20, 20, -35, 35, -50, 50, -70, 70)  # the last two for a second view only
_RAISED_ANGLES = ((0, 25), (-30, 20), (30, 20))  # yaw and pitch
_SAMPLE_COUNT = 4
_NECK_Y, _CHIN_Z = -0.1, -0.35
_MIN_CIRCLE_ROUNDNESS = 0.7
_MAX_PITCH = 60
_MIN_YAW_DIFFERENCE = 50  # degrees between the two views


@dataclass(frozen=True)
class ViewAngle:
    """A positive yaw moves the camera to the viewer's right, and a positive pitch raises it."""

    yaw_degrees: float = 0
    pitch_degrees: float = 0

    def rotate_by(self, yaw_degrees: float, pitch_degrees: float) -> ViewAngle:
        pitch = min(max(self.pitch_degrees + pitch_degrees, -_MAX_PITCH), _MAX_PITCH)
        return ViewAngle(self.yaw_degrees + yaw_degrees, pitch)

    def compute_rotation(self) -> FloatArray:
        """Return the matrix (3, 3) from figure space to view space."""
        yaw, pitch = np.radians([self.yaw_degrees, self.pitch_degrees])
        cos_yaw, sin_yaw, cos_pitch, sin_pitch = (
            np.cos(yaw),
            np.sin(yaw),
            np.cos(pitch),
            np.sin(pitch),
        )
        turn = np.array([[cos_yaw, 0, sin_yaw], [0, 1, 0], [-sin_yaw, 0, cos_yaw]])
        tilt = np.array([[1, 0, 0], [0, cos_pitch, -sin_pitch], [0, sin_pitch, cos_pitch]])
        rotation: FloatArray = tilt @ turn
        return rotation


def choose_view_angles(
    animation: Animation, hands: FloatArray, arrows: Sequence[Arrow]
) -> tuple[ViewAngle, ViewAngle]:
    """Return the angle that shows a sign best, and a second one that complements it.

    Args:
        hands: Shape (frame_count, hand_count, 21, 3), the joints of `animation` in figure space.
    """
    angles = [*(ViewAngle(*pair) for pair in _RAISED_ANGLES), *map(ViewAngle, _YAW_CANDIDATES)]
    rotations = np.array([angle.compute_rotation() for angle in angles])
    # A hand at rest is held still, so that its way into the sign does not count as movement.
    is_active = animation.find_active_hands()[:, : animation.hand_count]
    first_active_hands = hands[is_active.argmax(axis=0), np.arange(animation.hand_count)]
    hands = np.where(is_active[..., None, None], hands, first_active_hands)
    scores = 0.8 * _score_movement(hands, rotations) + _score_poses(animation, rotations)
    paths = [a.points for a in arrows if (a.arm, a.kind) == (STRONG, ArrowKind.PATH)]
    scores += sum(_score_path(path, rotations) for path in paths) / max(len(paths), 1) ** 0.5
    # An oblique view distorts the location, so it must show clearly more than the front view.
    # Two hands that are close and side by side hide each other in a turned view.
    separations = np.ptp(hands.mean(axis=2), axis=1)
    are_hands_adjacent = (
        hands.shape[1] == 2 and separations[:, 0].min() < 0.6 and separations[:, 2].mean() < 0.1
    )
    yaw_cost = 1 / 80 if are_hands_adjacent else 1 / 190
    # A raised camera distorts a location on the face, and the chin then hides the neck.
    is_high = hands[..., 1].mean(axis=2).min() < MOUTH_Y + 0.25
    is_high |= any(c.point[1] < _NECK_Y and c.point[2] > _CHIN_Z for c in animation.contact_points)
    pitch_cost = 1 / 50 if is_high else 1 / 300
    penalties = [yaw_cost * abs(a.yaw_degrees) + pitch_cost * abs(a.pitch_degrees) for a in angles]
    best = angles[int(np.argmax((scores - penalties)[:-2]))]
    if abs(best.yaw_degrees) > 30:
        return best, ViewAngle()
    is_distinct = [
        min(abs(a.yaw_degrees), abs(a.yaw_degrees - best.yaw_degrees)) >= _MIN_YAW_DIFFERENCE
        for a in angles
    ]
    second_scores = np.where(is_distinct, scores - 0.3 * np.array(penalties), -np.inf)
    return best, angles[int(np.argmax(second_scores))]


def choose_handshape_yaw(angles: FloatArray) -> float:
    """Return the yaw in degrees, from the palm towards the thumb, that shows a handshape best.

    Args:
        angles: Shape (21,), in radians.
    """
    # Fingers that stand out of the palm's plane are read in profile, and all others from the palm.
    protrusion = compute_hand_joints(angles)[0][FINGERTIPS[1:], 2].max()
    is_spread = np.ptp(angles[6::4]) > np.radians(25) and angles[6] > 0
    return float(np.interp(protrusion, [0.35, 0.6], [15, 38 if is_spread else 62]))


def _score_movement(hands: FloatArray, rotations: FloatArray) -> FloatArray:
    """Reward a movement that is not foreshortened."""
    steps = np.diff(hands[::2, :, FINGERTIPS], axis=0).reshape(-1, 3)
    movement: FloatArray = compute_norms(steps @ rotations[:, :2].swapaxes(1, 2)).sum(axis=1)
    movement /= compute_norms(steps).sum() + 0.5
    stroke = np.ptp(
        hands[:, :, PALM_JOINTS].mean(axis=2) @ rotations[:, None].swapaxes(2, 3), axis=1
    )
    movement += 0.6 * compute_norms(stroke[..., :2]).sum(1) / (compute_norms(stroke).sum(1) + 0.12)
    return movement


def _score_path(path: FloatArray, rotations: FloatArray) -> FloatArray:
    """Reward the angles from which the shape and direction of `path` (n, 3) are unambiguous."""
    extents = np.ptp(path, axis=0)
    sideways_fraction, _, depth_fraction = extents / (compute_norms(extents) + 0.02)
    normal = find_curve_normal(path)
    # A curve that is seen edge-on reads as a line.
    facing = np.zeros(len(rotations)) if normal is None else np.abs(rotations[:, 2] @ normal)
    if normal is not None and measure_roundness(path) > _MIN_CIRCLE_ROUNDNESS:
        return np.interp(facing, [0, 0.6], [0, 0.66])
    # From above, a line in depth looks vertical. From one side, a sideways one looks like depth.
    pitch_errors = np.abs(rotations[:, 1, 2]) * depth_fraction * (1.6 if normal is None else 0.5)
    yaw_errors = rotations[:, 0, 2] ** 2 * np.interp(sideways_fraction, [0.6, 0.85], [0, 1])
    yaw_errors *= 1.8 if path[:, 1].mean() < _NECK_Y else 1
    scores: FloatArray = 0.6 * facing.clip(max=0.45) - pitch_errors - yaw_errors
    # Along its main axis, a line is a dot, and a zigzag or a shallow arc overlaps itself.
    if normal is None:
        axis, legible_sine = project_on_principal_axes(path)[1][0], 0.55
    elif not is_loop(path):
        axis, legible_sine = normalise_vectors(path[-1] - path[0]), 0.8
    else:
        return scores
    scores -= np.interp(compute_norms(rotations[:, :2] @ axis), [0.3, legible_sine], [0.7, 0])
    return scores


def _score_poses(animation: Animation, rotations: FloatArray) -> FloatArray:
    """Reward visible fingers and contacts at the strokes' ends, or else throughout the sign."""
    poses = animation.get_poses()
    ends = {index for stroke in animation.strokes for index in (stroke.start, stroke.stop)}
    indices = sorted(ends) or [*np.linspace(0, len(poses) - 1, _SAMPLE_COUNT + 2, dtype=int)[1:-1]]
    posed = compute_skeleton(poses[indices])
    scores = 2.5 * score_hand_visibility(posed, animation.find_active_hands()[indices], rotations)
    if contact_points := animation.contact_points[
        :: len(animation.contact_points) // _SAMPLE_COUNT + 1
    ]:
        contact_skeleton = compute_skeleton(
            poses[[contact_point.frame_index for contact_point in contact_points]]
        )
        points = np.array([contact_point.point for contact_point in contact_points])
        scores += 0.45 * score_contact_visibility(contact_skeleton, points, rotations)
    # A hand is harder to read against the face, which has its colour.
    tips = posed.hands[:, : animation.hand_count, FINGERTIPS].reshape(-1, 3) - HEAD[0]
    scores -= 0.35 * (compute_norms(tips @ rotations[:, :2].swapaxes(1, 2)) < 0.3).mean(axis=1)
    return scores
