"""Joint angles of the handshapes that ASL-LEX names, written from their phonological features."""

from functools import cache

import numpy as np

from signseek_engine.figure.hand import MAX_ANGLES, MIN_ANGLES, THUMB_ANGLES, compute_hand_joints
from signseek_engine.util.arrays import FloatArray

# Degrees at the knuckle and the two interphalangeal joints.
_FLEXIONS = {
    "|": (2, 2, 2),  # extended
    "f": (62, 6, 3),  # flat
    "h": (38, 10, 5),  # half flat
    "c": (20, 42, 30),  # curved
    "g": (30, 48, 32),  # curved into a half circle
    "u": (20, 26, 16),  # cupped
    "b": (8, 82, 58),  # bent
    "e": (18, 105, 70),  # bent onto the palm
    "o": (42, 55, 35),  # rounded to meet the thumb
    "p": (60, 28, 14),  # flat, to meet the thumb
    "x": (48, 95, 50),  # hooked over the thumb
    "m": (68, 75, 30),  # draped over the thumb
    "n": (58, 88, 35),  # folded over the thumb
    "k": (95, 100, 55),  # closed, and free to spread
    "w": (5, 108, 80),  # resting on the thumb
    "r": (15, 12, 6),  # relaxed
    "i": (11, -5, -5),  # in front of the finger that crosses it
    "j": (-8, 13, 16),  # wrapped around the back of its neighbour
    "q": (6, 68, 52),  # hooked
    ".": (86, 100, 55),  # closed
}
# Degrees towards the thumb, from the index to the little finger.
_SPREADS = {
    "together": (-2, 0, 1, 3),
    "spread": (15, 2, -10, -25),
    "slight": (8, 1, -5, -13),
    "v": (14, -12, 0, 3),
    "w": (16, 0, -16, 0),
    "horns": (6, 0, 0, -16),
    "crossed": (-11, 12, 0, 3),
    "after_index": (16, -8, -6, -3),
    "after_middle": (8, 11, -12, -8),
    "after_ring": (6, 8, 11, -12),
    "gathered": (-9, -1, 7, 17),
}
# The thumb's angles in degrees, or a joint and the thumb tip's offset from it in hand space.
_THUMB_POSES = {
    "out": (62, 8, 50, 0, -12),
    "up": (48, 14, 55, 0, -15),
    "along": (36, 10, 70, 24, 4),
    "upright": (36, 16, 70, 22, -12),
    "opposed": (22, 58, 85, 8, 22),
    "parallel": (18, 48, 85, 4, 0),
    "claw": (48, 36, 75, 18, 42),
    "hook": (60, 12, 60, 15, 55),
}
_THUMB_TARGETS = {
    "side": (5, (0.2, 0.16, 0.22)),
    "fist": (10, (0.0, -0.17, 0.17)),
    "across": (10, (-0.14, -0.24, 0.17)),
    "ring": (14, (0.04, -0.15, 0.16)),
    "palm": (13, (0.08, -0.3, 0.24)),
    "index": (8, (0.02, -0.15, 0.05)),
    "middle": (12, (0.06, -0.15, 0.05)),
    "third": (16, (0.04, -0.15, 0.05)),
    "little": (20, (0.08, -0.02, 0.14)),
    "key": (7, (0.17, 0.06, 0.04)),
    "under_tips": (16, (-0.03, -0.2, 0.03)),
    "after_index": (10, (0.12, 0.26, -0.04)),
    "after_middle": (14, (0.12, 0.24, -0.02)),
    "after_ring": (18, (0.08, 0.22, 0.04)),
    "between": (10, (0.15, -0.02, -0.08)),
}
# Name: flexions from the index to the little finger, spread and thumb. A suffix after "/" marks
# a variant that ASL-LEX codes under the same name.
_DEFINITIONS = {
    "1": ("|...", "together", "fist"),
    "flat_1": ("h...", "together", "fist"),
    "curved_1": ("c...", "together", "fist"),
    "curved_1/hook": ("b...", "together", "fist"),
    "bent_1": ("q...", "together", "fist"),
    "l": ("|...", "together", "out"),
    "l/opposed": ("|...", "together", "parallel"),
    "curved_l": ("c...", "together", "claw"),
    "bent_l": ("b...", "together", "hook"),
    "g": ("f...", "together", "parallel"),
    "baby_o": ("p...", "together", "index"),
    "baby_o/key": ("x...", "together", "key"),
    "baby_o/t": ("x...", "together", "between"),
    "t": ("x...", "together", "between"),
    "t/letter": ("nkkk", "after_index", "after_index"),
    "d": ("|ooo", "together", "middle"),
    "s": ("....", "together", "fist"),
    "s/letter": ("....", "together", "across"),
    "a": ("....", "together", "side"),
    "a/letter": ("....", "together", "upright"),
    "a/open": ("....", "together", "up"),
    "a/closed": ("....", "together", "hook"),
    "e": ("eeee", "together", "palm"),
    "e/letter": ("wwww", "together", "under_tips"),
    "open_e": ("bbbb", "together", "hook"),
    "open_b": ("||||", "together", "up"),
    "open_b/along": ("||||", "together", "along"),
    "closed_b": ("||||", "together", "palm"),
    "closed_b/along": ("||||", "together", "along"),
    "flat_b": ("ffff", "together", "along"),
    "flat_b/open": ("ffff", "together", "up"),
    "flat_b/half": ("hhhh", "together", "along"),
    "flat_b/opposed": ("ffff", "together", "parallel"),
    "c": ("cccc", "together", "opposed"),
    "c/letter": ("gggg", "together", "opposed"),
    "c/open": ("cccc", "together", "up"),
    "c/shallow": ("uuuu", "together", "up"),
    "c/wide": ("uuuu", "together", "opposed"),
    "o": ("oooo", "gathered", "index"),
    "o/flat": ("pppp", "gathered", "middle"),
    "flat_o": ("pppp", "gathered", "middle"),
    "flat_m": ("mmm.", "together", "palm"),
    "flat_m/letter": ("nnnk", "after_ring", "after_ring"),
    "flat_m/flat": ("fff.", "together", "palm"),
    "5": ("||||", "spread", "out"),
    "4": ("||||", "spread", "palm"),
    "curved_4": ("cccc", "spread", "palm"),
    "curved_5": ("cccc", "spread", "claw"),
    "flatspread_5": ("hhhh", "spread", "claw"),
    "spread_open_e": ("bbbb", "spread", "claw"),
    "stacked_5": ("rhff", "slight", "up"),
    "f": ("orr|", "spread", "index"),
    "open_f": ("crr|", "spread", "opposed"),
    "8": ("|o||", "spread", "middle"),
    "open_8": ("|f||", "spread", "up"),
    "7": ("||o|", "spread", "third"),
    "w": ("|||m", "w", "little"),
    "h": ("||..", "together", "ring"),
    "open_h": ("||..", "together", "out"),
    "flat_h": ("ff..", "together", "ring"),
    "flat_h/opposed": ("ff..", "together", "parallel"),
    "flat_h/closed": ("pp..", "together", "middle"),
    "curved_h": ("cc..", "together", "ring"),
    "flat_n": ("mm..", "together", "palm"),
    "flat_n/letter": ("nnkk", "after_middle", "after_middle"),
    "flat_n/flat": ("ff..", "together", "ring"),
    "r": ("ij..", "crossed", "ring"),
    "v": ("||..", "v", "ring"),
    "flat_v": ("hh..", "v", "ring"),
    "curved_v": ("cc..", "v", "ring"),
    "bent_v": ("bb..", "v", "ring"),
    "bent_v/open": ("bb..", "v", "hook"),
    "curved_v/open": ("cc..", "v", "claw"),
    "flat_h/open": ("ff..", "together", "up"),
    "3": ("||..", "v", "out"),
    "p": ("|f..", "together", "between"),
    "i": ("...|", "horns", "fist"),
    "y": ("...|", "spread", "out"),
    "horns": ("|..|", "horns", "ring"),
    "ily": ("|..|", "horns", "out"),
}
_ALIASES = {
    "k": "p",
    "flat_4": "4",
    "flat_horns": "horns",
    "flat_ily": "ily",
    "closed_e": "e",
    "spread_e": "e",
    "B": "open_b",
    "curved_b": "c",
    **{name.upper(): name for name in "acos"},
}

# Handshapes that close onto the thumb, and what they close to.
CLOSED_VARIANTS = {
    "g": "baby_o",
    "flat_b/opposed": "flat_o",
    "flat_h/opposed": "flat_h/closed",
    "flat_h/open": "flat_h/closed",
    "open_f": "f",
}

HANDSHAPE_NAMES = tuple(name for name in _DEFINITIONS if "/" not in name)
VARIANT_NAMES = tuple(_DEFINITIONS)
VARIANT_HANDSHAPES = np.array([HANDSHAPE_NAMES.index(n.partition("/")[0]) for n in VARIANT_NAMES])


def find_handshape_index(coded_name: str) -> int | None:
    """Return the index in HANDSHAPE_NAMES of an ASL-LEX value, or None if it names no handshape."""
    name = _ALIASES.get(coded_name, coded_name)
    return HANDSHAPE_NAMES.index(name) if name in HANDSHAPE_NAMES else None


@cache
def get_variant_angles() -> FloatArray:
    """Return shape (variant_count, 21), in radians, in the order of VARIANT_NAMES."""
    return np.array([_compute_angles(*definition) for definition in _DEFINITIONS.values()])


def _compute_angles(flexions: str, spread: str, thumb: str) -> FloatArray:
    degrees = [*_THUMB_POSES.get(thumb, (20, 40, 85, 25, 25))]
    for index, symbol in enumerate(flexions):
        knuckle, middle, distal = _FLEXIONS[symbol]
        degrees += [
            knuckle,
            _SPREADS["together" if symbol == "." else spread][index],
            middle,
            distal,
        ]
    angles = np.radians(degrees)
    return _solve_thumb(angles, *_THUMB_TARGETS[thumb]) if thumb in _THUMB_TARGETS else angles


def _solve_thumb(angles: FloatArray, joint: int, offset: tuple[float, float, float]) -> FloatArray:
    """Bring the thumb tip to `offset` from `joint` by damped least squares."""
    for _ in range(40):
        joints, axes = compute_hand_joints(angles)
        jacobian = np.cross(axes[THUMB_ANGLES], joints[4] - joints[[1, 1, 1, 2, 3]])
        error = joints[joint] + offset - joints[4]
        normal_matrix = jacobian @ jacobian.T + 0.1 * np.eye(len(jacobian))
        angles[THUMB_ANGLES] += np.linalg.solve(normal_matrix, jacobian @ error)
        angles = angles.clip(MIN_ANGLES, MAX_ANGLES)
    return angles
