"""The directions, handshapes and contact sites that the notation names."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from signseek_engine.util.arrays import FloatArray, normalise_vectors

GRID_STEP = 0.1  # shoulder widths
# In figure space, for a right hand. Inwards is towards the midline.
DIRECTIONS = {
    "u": (0, -1, 0),
    "d": (0, 1, 0),
    "f": (0, 0, -1),
    "b": (0, 0, 1),
    "i": (1, 0, 0),
    "o": (-1, 0, 0),
}


class Region(StrEnum):
    HEAD = "head"
    TORSO = "torso"
    ARM = "arm"


@dataclass(frozen=True)
class Handshape:
    """`variant` is in VARIANT_NAMES. The mean of `tip_joints` is the hand's part `tip`.

    With `is_flat`, the thumb lies in the plane of the palm, so that the palm can rest on a surface.
    """

    variant: str
    label: str
    tip_joints: tuple[int, ...]
    is_flat: bool = False


@dataclass(frozen=True)
class BodySite:
    """The point where a ray from `origin`, in figure space, along `normal` leaves the body.

    With `is_recessed`, the chest obstructs the hand, which may therefore tilt further.
    """

    label: str
    region: Region
    origin: tuple[float, float, float]
    normal: str
    is_recessed: bool = False


@dataclass(frozen=True)
class HandSite:
    """The mean of `joints`. `normal` is in hand space, or None along the joints' bones."""

    label: str
    joints: tuple[int, ...]
    normal: tuple[float, float, float] | None = None
    is_enclosed: bool = False  # the other hand goes inside, so collisions are not resolved


THUMB_TIP = 4
_INDEX, _PAIR, _FINGERS, _KNUCKLES = (8,), (8, 12), (8, 12, 16), (6, 10, 14)
HANDSHAPES = {
    "1": Handshape("1", "index finger", _INDEX),
    "1f": Handshape("flat_1", "angled index finger", _INDEX),
    "1c": Handshape("curved_1", "curved index finger", _INDEX),
    "X": Handshape("bent_1", "bent index finger", _INDEX),
    "Xa": Handshape("baby_o/key", "closed X hand", (4, 7)),
    "bO": Handshape("baby_o", "thumb-and-index pinch", (4, 8)),
    "G": Handshape("g", "G hand", (4, 8)),
    "L": Handshape("l", "L hand", _INDEX),
    "Lo": Handshape("l/opposed", "open G hand", (4, 8)),
    "Lc": Handshape("curved_l", "curved L hand", (4, 8)),
    "Lb": Handshape("bent_l", "bent L hand", _INDEX),
    "D": Handshape("d", "D hand", (4, 12)),
    "T": Handshape("t/letter", "T hand", (4, 6)),
    "S": Handshape("s/letter", "fist", _KNUCKLES),
    "A": Handshape("a/letter", "A hand", _KNUCKLES),
    "10": Handshape("a/open", "open A hand", (4,)),
    "10b": Handshape("a/closed", "bent thumb", (4,)),
    "E": Handshape("e/letter", "E hand", _KNUCKLES),
    "B": Handshape("open_b/along", "flat hand", _FINGERS, is_flat=True),
    "Bo": Handshape("open_b", "flat hand", _FINGERS, is_flat=True),
    "Bc": Handshape("closed_b", "B hand", _FINGERS),
    "Bb": Handshape("flat_b", "bent hand", _FINGERS),
    "Bt": Handshape("flat_b/open", "bent hand", _FINGERS),
    "Bu": Handshape("c/shallow", "cupped hand", _FINGERS),
    "C": Handshape("c/letter", "C hand", (4, 8, 12)),
    "fC": Handshape("flat_b/opposed", "flat C hand", (4, 8, 12)),
    "O": Handshape("o", "O hand", _FINGERS),
    "fO": Handshape("flat_o", "flat O hand", _FINGERS),
    "M": Handshape("flat_m/letter", "M hand", _FINGERS),
    "Mf": Handshape("flat_m/flat", "M hand", _FINGERS),
    "N": Handshape("flat_n/letter", "N hand", _PAIR),
    "5": Handshape("5", "open 5 hand", _FINGERS, is_flat=True),
    "5c": Handshape("curved_5", "curved 5 hand", (4, 8, 12, 16, 20)),
    "5b": Handshape("spread_open_e", "clawed hand", _FINGERS),
    "5f": Handshape("flatspread_5", "angled 5 hand", _FINGERS),
    "4": Handshape("4", "4 hand", _FINGERS),
    "4c": Handshape("curved_4", "curved 4 hand", _FINGERS),
    "F": Handshape("f", "F hand", (4, 8)),
    "Fo": Handshape("open_f", "open F hand", (4, 8)),
    "8": Handshape("8", "8 hand", (4, 12)),
    "8o": Handshape("open_8", "open 8 hand", (12,)),
    "7": Handshape("7", "7 hand", (4, 16)),
    "W": Handshape("w", "W hand", _FINGERS),
    "H": Handshape("h", "H or U hand", _PAIR),
    "Ho": Handshape("open_h", "open H hand", _PAIR),
    "Hb": Handshape("flat_h", "bent H hand", _PAIR),
    "Ht": Handshape("flat_h/open", "bent H hand", _PAIR),
    "Hc": Handshape("curved_h", "curved H hand", _PAIR),
    "Hx": Handshape("flat_h/closed", "two-finger pinch", _PAIR),
    "R": Handshape("r", "R hand", _PAIR),
    "V": Handshape("v", "V hand", _PAIR),
    "Vf": Handshape("flat_v", "angled V hand", _PAIR),
    "Vc": Handshape("curved_v", "curved V hand", _PAIR),
    "Vb": Handshape("bent_v", "bent V hand", _PAIR),
    "3": Handshape("3", "3 hand", _PAIR),
    "3b": Handshape("bent_v/open", "bent 3 hand", _PAIR),
    "K": Handshape("p", "K or P hand", (12,)),
    "I": Handshape("i", "I hand", (20,)),
    "Y": Handshape("y", "Y hand", (4,)),
    "horns": Handshape("horns", "horns hand", _INDEX),
    "ILY": Handshape("ily", "I-love-you hand", _INDEX),
}

BODY_SITES = {
    "top": BodySite("top of the head", Region.HEAD, (-0.08, -0.9, -0.1), "u"),
    "side": BodySite("side of the head", Region.HEAD, (-0.2, -0.86, -0.08), "o"),
    "brow": BodySite("forehead", Region.HEAD, (-0.02, -0.87, -0.1), "f"),
    "temple": BodySite("side of the forehead", Region.HEAD, (-0.12, -0.86, -0.17), "fo"),
    "eyebrow": BodySite("eyebrow", Region.HEAD, (-0.12, -0.8, -0.2), "f"),
    "eye": BodySite("eye", Region.HEAD, (-0.13, -0.69, -0.22), "ffo"),
    "nose": BodySite("nose", Region.HEAD, (0, -0.61, -0.33), "f"),
    "nostril": BodySite("side of the nose", Region.HEAD, (-0.07, -0.6, -0.2), "f"),
    "cheek": BodySite("cheek", Region.HEAD, (-0.13, -0.51, -0.18), "fo"),
    "ear": BodySite("ear", Region.HEAD, (-0.25, -0.66, -0.05), "o"),
    "lip": BodySite("upper lip", Region.HEAD, (0, -0.51, -0.2), "f"),
    "mouth": BodySite("mouth", Region.HEAD, (0, -0.47, -0.2), "f"),
    "corner": BodySite("side of the mouth", Region.HEAD, (-0.08, -0.46, -0.2), "ffo"),
    "chin": BodySite("chin", Region.HEAD, (0, -0.375, -0.15), "f"),
    "jaw": BodySite("side of the chin", Region.HEAD, (-0.09, -0.42, -0.16), "fo"),
    "under": BodySite("underside of the chin", Region.HEAD, (0, -0.45, -0.24), "ddf"),
    "throat": BodySite("throat", Region.TORSO, (0, -0.2, 0), "f", is_recessed=True),
    "neck": BodySite("side of the neck", Region.TORSO, (-0.04, -0.22, 0), "fo", is_recessed=True),
    "shoulder": BodySite("shoulder", Region.TORSO, (-0.42, 0.02, -0.03), "uuf"),
    "collar": BodySite("upper chest", Region.TORSO, (-0.3, 0.08, 0), "f"),
    "chest": BodySite("chest", Region.TORSO, (0, 0.28, 0), "f"),
    "pec": BodySite("side of the chest", Region.TORSO, (-0.27, 0.27, 0), "f"),
    "ribs": BodySite("ribs", Region.TORSO, (-0.28, 0.58, 0), "f"),
    "belly": BodySite("stomach", Region.TORSO, (0, 0.8, 0), "f"),
    "waist": BodySite("waist", Region.TORSO, (-0.3, 0.92, 0), "f"),
    "hip": BodySite("hip", Region.TORSO, (-0.38, 1.15, 0), "fo"),
    "thigh": BodySite("thigh", Region.TORSO, (-0.36, 1.5, 0), "fo"),
    "biceps": BodySite("other upper arm", Region.ARM, (0.58, 0.42, 0), "f", is_recessed=True),
}

_OUT_OF_PALM, _OUT_OF_BACK = (0, 0, 1), (0, 0, -1)
HAND_SITES = {
    "palm": HandSite("palm", (0, 5, 9, 13, 17), _OUT_OF_PALM),
    "back": HandSite("back", (0, 5, 9, 13, 17), _OUT_OF_BACK),
    "heel": HandSite("heel", (0, 0, 0, 9), _OUT_OF_PALM),
    "pulse": HandSite("wrist", (0,), _OUT_OF_PALM),
    "wrist": HandSite("wrist", (0,), _OUT_OF_BACK),
    "pads": HandSite("fingers", (7, 11, 15), _OUT_OF_PALM),
    "nails": HandSite("back of the fingers", (6, 7, 10, 11), _OUT_OF_BACK),
    "rad": HandSite("thumb side", (5, 6), (1, 0, 0)),
    "uln": HandSite("little-finger side", (17, 17, 18), (-1, 0, 0)),
    "knu": HandSite("knuckles", (6, 9, 10, 14), (0, 1, 0)),
    "mid": HandSite("index finger", (6, 7), _OUT_OF_BACK),
    "tip": HandSite("tip", ()),  # the handshape's `tip_joints`
    "thumb": HandSite("thumb", (4,)),
    "index": HandSite("index fingertip", (8,)),
    "middle": HandSite("middle fingertip", (12,)),
    "ring": HandSite("ring finger", (13, 14), _OUT_OF_BACK),
    "pinky": HandSite("little finger", (20,)),
    "web": HandSite("base of the thumb", (3, 5, 6), (1, 0, 0), is_enclosed=True),
    "gap": HandSite("fingers", (6, 7, 10, 11), (0, 1, 0), is_enclosed=True),
    "grip": HandSite("inside", (2, 4, 5, 7, 9, 11), (1, 0, 0), is_enclosed=True),
}
# The label, the share of the way from the wrist to the elbow, and the normal.
FOREARM_SITES = {"arm": ("forearm", 0.4, "uuf"), "elbow": ("elbow", 0.92, "uf")}


def get_direction(letters: str) -> FloatArray:
    """Return the unit vector (3,) of `letters`. A repeated letter weighs more."""
    return normalise_vectors(
        np.sum([DIRECTIONS[letter] for letter in letters], axis=0, dtype=float)
    )


FORWARDS = get_direction("f")
