"""Frame predictions and tracks for the fingerspelling tests."""

import numpy as np

from signseek_engine.figure.animation import FRAME_RATE
from signseek_engine.figure.fingerspelling import spell_text
from signseek_engine.figure.skeleton import STRONG, compute_skeleton
from signseek_engine.spelling.alphabet import BLANK, CLASS_COUNT, CLASS_INDICES
from signseek_engine.spelling.hand_sequence import SPELLING_FPS
from signseek_engine.spelling.network import FramePredictions
from signseek_engine.tracking.track import HAND_SLICES, RIGHT
from signseek_engine.util.arrays import interpolate_at_times
from tests.support.signs import SYNTHETIC_SIGNS, generate_sign_points, make_body_points


def make_predictions(
    frames: str, confidence: float = 0.99, double_probability: float = 0.9
) -> FramePredictions:
    """Return predictions with one frame for each character of `frames`, where `_` is blank.

    The frames of an uppercase letter have `double_probability`.
    """
    probabilities = np.full((len(frames), CLASS_COUNT), (1 - confidence) / (CLASS_COUNT - 1))
    classes = [CLASS_INDICES.get(character, BLANK) for character in frames.lower()]
    probabilities[np.arange(len(frames)), classes] = confidence
    times = np.arange(len(frames)) / SPELLING_FPS
    double_probabilities = double_probability * np.array(list(map(str.isupper, frames)))
    return FramePredictions(times, probabilities, np.ones(len(frames)), double_probabilities)


def generate_spelled_points(text, frame_rate, letters_per_second=2):
    """Return the figure's spelling of `text` between two rests, shape (frame_count, 51, 3)."""
    animation = spell_text(text, letters_per_second).animation
    hands = compute_skeleton(animation.get_poses()).hands[:, STRONG]
    hands[..., 2] -= hands[:, :1, 2]
    times = np.arange(0, animation.duration_seconds, 1 / frame_rate)
    hands = interpolate_at_times(hands, np.arange(len(hands)) / FRAME_RATE, times)
    rest = generate_sign_points(SYNTHETIC_SIGNS["wave"])[0]
    rests = [rest] * round(frame_rate / 2)
    spelled = [make_body_points(hand, rest[HAND_SLICES[RIGHT]]) for hand in hands]
    return np.array([*rests, *spelled, *rests])
