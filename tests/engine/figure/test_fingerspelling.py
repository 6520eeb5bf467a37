import random

import numpy as np
import pytest

from signseek_engine.figure.fingerspelling import (
    FORM_KEYS_BY_CHARACTER,
    get_character_animation,
    spell_text,
    to_spellable_text,
)
from signseek_engine.figure.hand import compute_hand_joints
from signseek_engine.figure.skeleton import FINGER_ANGLES, STRONG, compute_skeleton
from tools.training.figures.alphabet import synthesise_alphabet


def compute_hands(animation):
    return compute_skeleton(animation.get_poses()).hands[:, STRONG]


def get_palm_direction(character, frame_index=0):
    skeleton = compute_skeleton(get_character_animation(character).get_poses())
    return skeleton.hand_axes[frame_index, STRONG, :, 2]


def test_resource_is_generated_from_notation():
    figures = synthesise_alphabet()
    assert figures.keys() == set(FORM_KEYS_BY_CHARACTER.values())
    for character, key in FORM_KEYS_BY_CHARACTER.items():
        stored_hands = compute_hands(get_character_animation(character))
        assert stored_hands == pytest.approx(compute_hands(figures[key].animation), abs=0.02), key


@pytest.mark.parametrize(
    ("characters", "direction"),
    [("12345h", (0, 0, 1)), ("6789abelmnrstuvwy", (0, 0, -1)), ("pq", (0, 1, 0))],
)
def test_palm_direction(characters, direction):
    assert [c for c in characters if get_palm_direction(c) @ direction < 0.8] == []


@pytest.mark.parametrize(
    ("letter", "covering_finger_count"), [("a", 0), ("t", 1), ("n", 2), ("m", 3)]
)
def test_thumb_emerges_after_its_fingers(letter, covering_finger_count):
    joints, _ = compute_hand_joints(get_character_animation(letter).channels[0, 0, FINGER_ANGLES])
    assert (joints[6::4, 0] > joints[4, 0]).sum() == covering_finger_count


def test_j_turns_palm_back_and_z_starts_outwards():
    assert get_palm_direction("j")[2] < -0.8 < 0.8 < get_palm_direction("j", -1)[2]
    x, y, _ = compute_hands(get_character_animation("z"))[:, 8].T
    assert x[len(x) // 3] < x[0] - 0.2
    assert y[-1] > y[0] + 0.2


def test_double_letter_slides_outwards():
    hands = compute_hands(spell_text("ll", 2).animation)
    assert hands[-1] - hands[0] == pytest.approx(np.tile([-0.14, 0, 0], (21, 1)), abs=0.01)


@pytest.mark.parametrize("pace", [0.5, 1, 2, 5])
def test_duration_follows_pace(pace):
    duration_seconds = spell_text("abcdefiklm", pace).animation.duration_seconds
    assert duration_seconds == pytest.approx(10 / pace, rel=0.1)


def test_random_text_has_no_jump_and_shows_each_character_in_turn():
    generator = random.Random(0)
    for _ in range(20):
        text = "".join(generator.choices([*FORM_KEYS_BY_CHARACTER, " "], k=8))
        spelling = spell_text(text, 1)
        steps = np.linalg.norm(np.diff(compute_hands(spelling.animation), axis=0), axis=-1)
        assert steps.max() < 0.3, text
        times = [*spelling.start_seconds, spelling.animation.duration_seconds]
        assert times == sorted(times)
        assert len(spelling.start_seconds) == len(spelling.text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Zoë O'Neil-Strauß", "zoe oneilstrauss"), (" Łódź  ? 4 ", "lodz 4"), ("東京", "")],
)
def test_spellable_text(text, expected):
    assert to_spellable_text(text) == expected


def test_text_without_letters_is_rejected():
    with pytest.raises(ValueError, match="no letter"):
        spell_text("?!", 1)
