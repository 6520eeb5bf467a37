"""Synthetic signs as tracks. Coordinates are in shoulder widths from the shoulders' midpoint."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from signseek_engine.features.poses import FEATURE_FPS, TYPICAL_FACE_POINTS
from signseek_engine.tracking.track import (
    ARM_WRISTS,
    ELBOWS,
    FACE_SLICE,
    HAND_SLICES,
    LEFT,
    POINT_COUNT,
    RIGHT,
    SHOULDERS,
    Track,
    mirror_points,
)
from signseek_engine.util.arrays import FloatArray

# The right wrist, which is on the left of the image.
REST_WRIST_POSITION = np.array([-0.62, 1.6])
REST_SECONDS = 0.2
TRANSITION_SECONDS = 0.3

# Per finger, thumb first: base position, angle from vertical, and length.
_FINGER_BASES = np.array(
    [[0.05, -0.04], [0.07, -0.25], [0.015, -0.26], [-0.035, -0.245], [-0.08, -0.215]]
)
_FINGER_ANGLES_RADIANS = np.array([0.75, 0.2, 0.0, -0.18, -0.42])
_FINGER_LENGTHS = np.array([0.22, 0.22, 0.245, 0.225, 0.18])


@dataclass(frozen=True)
class SyntheticSign:
    """A sign whose `wrist_path` maps progress, from 0 to 1, to the right wrist's (x, y)."""

    wrist_path: Callable[[float], tuple[float, float]]
    finger_curls: tuple[float, ...] = (0, 0, 0, 0, 0)
    two_handed: bool = False


SYNTHETIC_SIGNS = {
    "wave": SyntheticSign(lambda t: (-0.75 + 0.18 * np.sin(4 * np.pi * t), -0.15)),
    "circle": SyntheticSign(
        lambda t: (-0.3 + 0.2 * np.cos(2 * np.pi * t), 0.65 + 0.2 * np.sin(2 * np.pi * t)),
        finger_curls=(0, 0, 0, 1, 1),
    ),
    "open": SyntheticSign(lambda t: (-0.3 - 0.5 * t, 0.55), two_handed=True),
}


def make_right_hand(finger_curls: tuple[float, ...] = (0, 0, 0, 0, 0)) -> FloatArray:
    """Return an upright, camera-facing right hand of shape (21, 3), relative to its wrist."""
    joints = [np.zeros(3)]
    for base, angle, finger_length, curl in zip(
        _FINGER_BASES, _FINGER_ANGLES_RADIANS, _FINGER_LENGTHS, finger_curls, strict=True
    ):
        joints.append(np.append(base, 0))
        for bone_number, length_fraction in enumerate((0.42, 0.32, 0.26), start=1):
            bend_angle = curl * bone_number * 1.2
            direction = np.array([np.sin(angle), -np.cos(angle), 0]) * np.cos(bend_angle)
            joints.append(
                joints[-1]
                + finger_length * length_fraction * (direction - [0, 0, np.sin(bend_angle)])
            )
    return np.array(joints)


def make_body_points(right: FloatArray, left: FloatArray) -> FloatArray:
    """Return a body of shape (51, 3). Both hands are given as right hands of shape (21, 3)."""
    halves = np.zeros((2, POINT_COUNT, 3))
    for half, hand in zip(halves, (right, left), strict=True):
        half[HAND_SLICES[RIGHT]] = hand
        half[ARM_WRISTS[RIGHT]] = hand[0]
        half[SHOULDERS[RIGHT]] = [-0.5, 0, 0]
        half[ELBOWS[RIGHT]] = [-0.68, 0.72 + 0.06 * hand[0, 1], 0]
    points = halves[0] + mirror_points(halves[1])
    points[FACE_SLICE] = TYPICAL_FACE_POINTS
    return points


def generate_sign_points(
    sign: SyntheticSign, seconds: float = 1, frame_rate: float = FEATURE_FPS
) -> FloatArray:
    """Return points of shape (frame_count, 51, 3): rest, transition, sign, transition, rest."""
    phase_end_times = np.cumsum(
        [REST_SECONDS, TRANSITION_SECONDS, seconds, TRANSITION_SECONDS, REST_SECONDS]
    )

    def make_hand_points(raise_fraction: float, progress: float) -> FloatArray:
        wrist = REST_WRIST_POSITION + raise_fraction * (
            np.array(sign.wrist_path(progress)) - REST_WRIST_POSITION
        )
        angle = np.pi * (1 - raise_fraction) ** 2  # a resting hand points down
        cos = np.cos(angle)
        sin = np.sin(angle)
        rotation = [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]
        return make_right_hand(sign.finger_curls) @ rotation + [*wrist, 0]

    frames = []
    for time in np.arange(0, phase_end_times[-1], 1 / frame_rate):
        raise_fraction = np.interp(time, phase_end_times[:4], [0, 1, 1, 0])
        progress = np.interp(time, phase_end_times[1:3], [0, 1])
        frames.append(
            make_body_points(
                make_hand_points(raise_fraction, progress),
                make_hand_points(raise_fraction * sign.two_handed, progress),
            )
        )
    return np.array(frames)


def make_track_from_points(
    points: FloatArray,
    centre: tuple[float, float] = (0.66, 0.4),
    shoulder_width: float = 0.3,
    frame_rate: float = FEATURE_FPS,
    noise: float = 0,
) -> Track:
    """Return `points` as a track, with the shoulders at `centre` and `shoulder_width` apart."""
    points = points + np.random.default_rng(0).normal(0, noise, points.shape)
    return Track.from_frames(
        list(np.arange(len(points)) / frame_rate), list(points * shoulder_width + [*centre, 0])
    )


def make_sign_track(gloss: str, seconds: float = 1, noise: float = 0) -> Track:
    return make_track_from_points(
        generate_sign_points(SYNTHETIC_SIGNS[gloss], seconds), noise=noise
    )


def make_mirrored_track(track: Track) -> Track:
    return Track(track.times, mirror_points(track.points) + np.float32([4 / 3, 0, 0]))


def remove_hands(track: Track, sides: tuple[int, ...] = (LEFT, RIGHT)) -> Track:
    points = track.points.copy()
    for side in sides:
        points[:, HAND_SLICES[side]] = np.nan
    return Track(track.times, points)
