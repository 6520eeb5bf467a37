"""Scripted camera input, and a fake tracker that returns the script and ignores the images."""

import numpy as np

from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.tracking.person_tracker import PersonObservation
from signseek_engine.tracking.track import ARM_WRISTS, HAND_SLICES, RIGHT
from signseek_engine.util.arrays import FloatArray, ImageArray
from signseek_engine.video import Frame
from tests.support.signs import SYNTHETIC_SIGNS, generate_sign_points, make_track_from_points

RAISED_HAND_FRAMES = slice(8, -8)  # a synthetic sign without its rests and transitions


def make_sign_points(gloss: str = "wave", seconds: float = 1) -> FloatArray:
    return generate_sign_points(SYNTHETIC_SIGNS[gloss], seconds)


def hold_pose(points: FloatArray, seconds: float) -> FloatArray:
    return np.repeat(points[None], round(seconds * FEATURE_FPS), axis=0)


def make_rest_points(seconds: float = 1) -> FloatArray:
    return hold_pose(make_sign_points()[0], seconds)


def translate_right_hand(points: FloatArray, x: float = 0, y: float = 0) -> FloatArray:
    """Return a copy of `points` with the right hand offset by `x` and `y` shoulder widths."""
    points = points.copy()
    points[..., HAND_SLICES[RIGHT], :2] += [x, y]
    points[..., ARM_WRISTS[RIGHT], :2] += [x, y]
    return points


def make_tracker_script(*parts: FloatArray) -> FloatArray:
    """Concatenate `parts` and convert them to noisy tracker coordinates."""
    return make_track_from_points(np.concatenate(parts), noise=0.005).points


def make_camera_image(frame_index: int) -> ImageArray:
    """Return a well-exposed image that differs from the one for the previous `frame_index`."""
    return np.full((24, 32, 3), 100 + 40 * (frame_index % 3), np.uint8)


class ScriptedTracker:
    """A tracker that returns the row of `script` at each frame's time, repeating the last row."""

    def __init__(self) -> None:
        self.script = make_tracker_script(make_rest_points())
        self.frame_times: list[float] = []

    def process_frame(
        self, frame: Frame, *, dense_inference: bool = False
    ) -> dict[int, PersonObservation]:
        self.frame_times.append(frame.time)
        row = self.script[min(round(frame.time * FEATURE_FPS), len(self.script) - 1)]
        return {0: PersonObservation(row, row, 0)}
