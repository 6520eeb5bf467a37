"""A still of the handshape and location that ASL-LEX codes, for a form with no clip."""

from signseek_engine.figure.animation import Animation
from tools.training.figures.coding import Location, SignCoding
from tools.training.figures.handshapes import HANDSHAPE_NAMES
from tools.training.figures.notation.parser import parse_notation
from tools.training.figures.notation.synthesis import synthesise_still
from tools.training.figures.notation.vocabulary import HANDSHAPES

# ASL-LEX codes no orientation, so these directions only keep the handshape and site visible.
_POSES_ON_BODY = {
    "HeadTop": "i/d @top",
    "Forehead": "u/i @temple",
    "Eye": "u/i @eye",
    "CheekNose": "u/i @cheek",
    "UpperLip": "u/i @nostril d1",
    "Mouth": "u/i @mouth",
    "Chin": "u/i @chin",
    "UnderChin": "u/i @under",
    "Neck": "u/i @neck",
    "Shoulder": "ui/b @collar u1",
    "Clavicle": "ui/b @collar",
    "TorsoTop": "i/b @pec",
    "TorsoMid": "i/b @ribs",
    "TorsoBottom": "i/b @waist",
    "Waist": "i/b @waist",
    "Hips": "fd/i @hip",
    "UpperArm": "i/b @biceps",
}
_POSES_BY_LOCATION = {Location.HEAD: "u/f 5,6", Location.BODY: "ui/b 3,-2 b2"}
# The site on the weak hand or arm, and that hand's pose.
_BASES = {
    "Palm": ("palm", "fi/u"),
    "Heel": ("heel", "fi/u"),
    "FingerFront": ("pads", "fi/u"),
    "WristFront": ("pulse", "fi/u"),
    "PalmBack": ("back", "i/d"),
    "FingerBack": ("nails", "i/d"),
    "WristBack": ("wrist", "i/d"),
    "FingerRadial": ("rad", "fi/i"),
    "FingerUlnar": ("uln:d", "fi/i 0,0"),
    "FingerTip": ("tip", "ui/b"),
    "ElbowBack": ("elbow", "i/d -3,-5"),
    **dict.fromkeys(["ForearmBack", "ForearmUlnar", "ForearmFront"], ("arm", "i/d -3,-5")),
}
_NAMES = {shape.variant.partition("/")[0]: name for name, shape in reversed(HANDSHAPES.items())}
_NAMES |= {"baby_o": "bO", "open_e": "5b", "stacked_5": "5"}


def create_coded_still(coding: SignCoding) -> Animation:
    strong = _get_handshape_name(coding.handshape)
    weak = _get_handshape_name(coding.weak_handshape)
    pose = _POSES_ON_BODY.get(coding.minor_location) or _POSES_BY_LOCATION.get(coding.location)
    lift = "" if coding.has_contact else "f1"
    if coding.is_symmetric:
        in_air = "uf/f =,-2" if coding.has_contact else "uf/f 4,-2"
        text = f"both {strong} {f'{pose} {lift}' if pose else in_air}"
    elif pose:
        text = f"{strong} {pose} {lift}"
    elif coding.is_two_handed or coding.has_base_hand:
        site, base = _BASES.get(coding.minor_location, ("palm u3", "fi/u"))
        text = f"{strong} uf/d @{site} {'' if coding.has_contact else 'u1'} | {weak} {base}"
    else:
        text = f"{strong} u/f"
    return synthesise_still(parse_notation(text)[0])


def _get_handshape_name(index: int | None) -> str:
    return "Bu" if index is None else _NAMES[HANDSHAPE_NAMES[index]]
