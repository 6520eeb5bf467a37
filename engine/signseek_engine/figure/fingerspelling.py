"""The figure's manual alphabet, and the animation of any text that is spelled with it."""

import string
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from signseek_engine.figure.animation import FRAME_RATE, Animation, Stroke
from signseek_engine.figure.skeleton import FINGER_ANGLES, HAND_ROTATION, STRONG, WRIST_POSITION
from signseek_engine.figure.store import load_built_in_figures
from signseek_engine.util.arrays import FloatArray, compute_norms, interpolate_at_indices

_DIGIT_GLOSSES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
GLOSSES_BY_CHARACTER = {letter: letter for letter in string.ascii_lowercase} | {
    str(digit): gloss for digit, gloss in enumerate(_DIGIT_GLOSSES)
}
FORM_KEYS_BY_CHARACTER = {
    character: f"wlasl:{gloss}#1" for character, gloss in GLOSSES_BY_CHARACTER.items()
}
MAX_TEXT_LENGTH = 60

# Letters that Unicode does not decompose into an ASCII letter and a mark.
_TRANSLITERATIONS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "\u0131": "i"}
)
_MOVING_LETTERS = "jz"
_MOVEMENT_PERIODS = 1.6  # the duration of J and Z, in the durations of one letter
_TRANSITION_FRACTION = 0.45  # of a letter's duration
_MAX_TRANSITION_SECONDS = 0.3  # slow spelling lengthens the holds, not the transitions
_DOUBLE_LETTER_SHIFT = np.array([-0.14, 0, 0])  # outwards, in shoulder widths
_DOUBLE_LETTER_BOUNCE = np.array([0, -0.04, 0])
_WORD_GAP_DIP = np.array([0, 0.14, 0])
_FINGER_FLEXIONS = FINGER_ANGLES.start + np.flatnonzero([0] * 5 + [1, 0, 1, 1] * 4)
_MAX_FINGER_RELAXATION = 0.35  # of the flexion, while the thumb changes sides
_THUMB_ANGLES = slice(FINGER_ANGLES.start, FINGER_ANGLES.start + 5)


@dataclass(frozen=True)
class Spelling:
    """`start_seconds` is when the hand starts to form each character of `text`."""

    text: str
    animation: Animation
    start_seconds: list[float]

    def find_character_index(self, seconds: float) -> int:
        return max(bisect_right(self.start_seconds, seconds) - 1, 0)


def to_spellable_text(text: str) -> str:
    """Return the lowercase ASCII letters and digits of `text`, with one space between words."""
    decomposed = unicodedata.normalize("NFKD", text).casefold().translate(_TRANSLITERATIONS)
    words = ["".join(filter(FORM_KEYS_BY_CHARACTER.__contains__, w)) for w in decomposed.split()]
    return " ".join(filter(None, words))


def select_spellable_words(words: Iterable[str]) -> list[str]:
    return [word for word in dict.fromkeys(words) if to_spellable_text(word)]


def get_character_animation(character: str) -> Animation:
    """Return the animation of a key of FORM_KEYS_BY_CHARACTER, which its entry also shows."""
    figure = load_built_in_figures().get_figure(FORM_KEYS_BY_CHARACTER[character])
    assert figure is not None
    return figure.animation


def spell_text(text: str, letters_per_second: float) -> Spelling:
    """Return the spelling of `to_spellable_text(text)`.

    Raises:
        ValueError: If `text` has no letter or digit.
    """
    if not (spellable_text := to_spellable_text(text)):
        raise ValueError(f"text {text!r} has no letter from a to z and no digit.")
    period = FRAME_RATE / letters_per_second  # in frames
    transition_count = round(
        np.clip(_TRANSITION_FRACTION * period, 2, _MAX_TRANSITION_SECONDS * FRAME_RATE)
    )
    parts: list[FloatArray] = []
    start_seconds: list[float] = []
    frame_count = repeat_index = 0
    for previous, character in zip(f" {spellable_text}", spellable_text, strict=False):
        start_seconds.append((frame_count + transition_count / 2 * bool(parts)) / FRAME_RATE)
        if character == " ":
            continue
        repeat_index = (repeat_index + 1) % 3 if character == previous else 0
        hold_count = _MOVEMENT_PERIODS * period if character in _MOVING_LETTERS else period
        frames = _sample_character(character, max(round(hold_count) - transition_count, 2))
        frames[:, WRIST_POSITION] += repeat_index * _DOUBLE_LETTER_SHIFT
        if parts:
            # A half turn of the palm takes twice as long.
            similarity = parts[-1][-1, HAND_ROTATION] @ frames[0, HAND_ROTATION]
            count = round(transition_count * (2 - similarity))
            bulge = _DOUBLE_LETTER_BOUNCE * (character == previous)
            if previous == " ":
                count, bulge = count + round(period), _WORD_GAP_DIP
            frames = np.concatenate([_blend_poses(parts[-1][-1], frames[0], count, bulge), frames])
        parts.append(frames)
        frame_count += len(frames)
    # An empty stroke suppresses the movement arrows.
    animation = Animation(np.concatenate(parts)[:, None], strokes=(Stroke(0, 0),))
    return Spelling(spellable_text, animation, start_seconds)


def _sample_character(character: str, frame_count: int) -> FloatArray:
    """Return the strong arm's channels, shape (frame_count, CHANNEL_COUNT)."""
    channels = get_character_animation(character).channels[:, STRONG]
    frames = interpolate_at_indices(channels, np.linspace(0, len(channels) - 1, frame_count))
    # With these signs a turn passes through the rotation of 0, as a forearm must.
    neutral = get_character_animation("0").channels[0, STRONG, HAND_ROTATION]
    frames[:, HAND_ROTATION] *= np.copysign(1, frames[0, HAND_ROTATION] @ neutral)
    return frames


def _blend_poses(first: FloatArray, last: FloatArray, count: int, bulge: FloatArray) -> FloatArray:
    """Return `count` frames between two poses. Midway, the wrist is displaced by `bulge` (3,)."""
    phases = np.linspace(0, np.pi, count + 2)[1:-1, None]
    frames: FloatArray = first + (1 - np.cos(phases)) / 2 * (last - first)
    peak = np.sin(phases) ** 2
    frames[:, WRIST_POSITION] += peak * bulge
    # Closed fingers open a little, so that the thumb does not pass through them.
    thumb_travel = min(float(compute_norms((last - first)[_THUMB_ANGLES])), 1)
    frames[:, _FINGER_FLEXIONS] *= 1 - _MAX_FINGER_RELAXATION * thumb_travel * peak
    return frames
