"""A take's arms in the figure's proportions, without the travel from and to rest."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from signseek_engine.features.hand_geometry import compute_palm_length
from signseek_engine.figure import skeleton
from signseek_engine.figure.geometry import smooth_rows
from signseek_engine.figure.hand import FINGERTIPS
from signseek_engine.figure.skeleton import REFLECTIONS, STRONG, WEAK
from signseek_engine.tracking.track import ELBOWS, EYES, LEFT, MOUTH, RIGHT, get_hand_points
from signseek_engine.util.arrays import FloatArray, compute_norms, interpolate_at_indices
from tools.training.figures.hand_fit import DEPTH_GAIN
from tools.training.figures.takes import Take
from tools.training.figures.trimming import find_sign_positions

_RISE_FRAME_COUNT = 5
_LEADING_RATIO = 1.4  # a hand that moves this many times as far as the other is the strong one


@dataclass(frozen=True)
class Observation:
    """Each array starts with the axes (frame_count, hand_count), the strong arm first.

    The weak arm is reflected, so that it is a right arm. Lengths are in shoulder widths.

    Attributes:
        hands: (..., 21, 3), as tracked.
        targets: (..., 21, 2), the same joints, warped from the signer's face to the figure's.
        elbows: (..., 2).
        seen: 1 where the hand was tracked, and 0 where it is interpolated.
    """

    clip_id: str
    hands: FloatArray
    targets: FloatArray
    elbows: FloatArray
    seen: FloatArray

    def __len__(self) -> int:
        return len(self.hands)

    def resample(self, positions: FloatArray) -> Self:
        arrays = (self.hands, self.targets, self.elbows, self.seen)
        return type(self)(
            self.clip_id, *(interpolate_at_indices(rows, positions) for rows in arrays)
        )

    def select_arms(self, arms: slice) -> Self:
        return replace(
            self,
            hands=self.hands[:, arms],
            targets=self.targets[:, arms],
            elbows=self.elbows[:, arms],
            seen=self.seen[:, arms],
        )

    def swap_arms(self) -> Self:
        return self.select_arms(slice(None, None, -1))

    def measure_opening(self) -> float:
        """Return how far the strong hand opens or closes, in palm lengths at the fingertips."""
        hands = self.hands[:, STRONG] * [1, 1, DEPTH_GAIN]
        reaches = compute_norms(hands[:, FINGERTIPS] - hands[:, :1]).mean(axis=-1)
        return float(np.ptp(smooth_rows(reaches / compute_palm_length(hands), 2)))

    def measure_travel(self) -> FloatArray:
        """Return each hand's (hand_count,) mean fingertip path length."""
        steps = np.diff(smooth_rows(self.targets[:, :, FINGERTIPS], 2), axis=0)
        travel: FloatArray = compute_norms(steps).mean(axis=-1).sum(axis=0)
        return travel


def create_observation(take: Take, hand_count: int) -> Observation | None:
    """Return None if a hand that the form needs was never tracked."""
    points, sides = take.poses.points.astype(np.float64), [RIGHT, LEFT][:hand_count]
    hands, reflections = get_hand_points(points)[:, sides], REFLECTIONS[:hand_count]
    seen = take.poses.hand_visibility[:, sides].astype(np.float64)
    if (
        not seen[take.start : take.stop].any(axis=0).all()
        or compute_palm_length(hands).min() < 1e-3
    ):
        return None
    observation = Observation(
        take.clip_id,
        hands * reflections[:, None],
        _warp_to_figure(hands[..., :2], np.median(points, axis=0)) * reflections[:, None, :2],
        points[:, [ELBOWS[side] for side in sides], :2] * reflections[:, :2],
        seen,
    )
    sizes = compute_palm_length(hands[:, STRONG] * [1, 1, DEPTH_GAIN])
    positions = find_sign_positions(observation.targets, sizes, take.start, take.stop)
    if take.includes_rise:
        rise = np.arange(max(positions[0] - _RISE_FRAME_COUNT, 0), positions[0] - 0.5)
        positions = np.concatenate([rise, positions])
    observation = observation.resample(positions)
    travel = observation.measure_travel()
    is_led_by_weak_hand = hand_count == 2 and travel[WEAK] > _LEADING_RATIO * travel[STRONG]
    return observation.swap_arms() if is_led_by_weak_hand else observation


def _warp_to_figure(joints: FloatArray, body: FloatArray) -> FloatArray:
    """Move `joints` (..., 2) so that the mouth and eyes of `body` (51, 3) become the figure's."""
    mouth_y = float(np.clip(body[MOUTH, 1], -0.75, -0.2))
    eye_y = mouth_y - float(np.clip(body[MOUTH, 1] - body[EYES, 1].mean(), 0.16, 0.32))
    face_scale = (skeleton.MOUTH_Y - skeleton.EYE_Y) / (mouth_y - eye_y)
    face_x = body[[MOUTH, *EYES], 0].mean()
    x, y = joints[..., 0], joints[..., 1]
    figure_knots = [
        skeleton.EYE_Y - 2 * min(face_scale, 1.05),
        skeleton.EYE_Y,
        skeleton.MOUTH_Y,
        0,
        5,
    ]
    warped_y = np.interp(y, [eye_y - 2, eye_y, mouth_y, 0, 5], figure_knots)
    face_weights = np.interp(y, [mouth_y + 0.1, 0.1], [1, 0])
    near_x = (x - face_x).clip(-0.3, 0.3)
    warped_x = x + face_weights * (near_x * (min(face_scale, 1.25) - 1) - face_x)
    return np.stack([warped_x, warped_y], axis=-1)
