"""An instruction from the ASL-LEX coding of one morpheme."""

from collections.abc import Mapping

# Each name follows "a" or "two". A letter or digit is that of the manual alphabet or numbers.
_HANDSHAPE_NAMES = {
    "1": "index finger",
    "bent_1": "bent index finger",
    "curved_1": "curved index finger",
    "s": "fist",
    "a": "A hand",
    "5": "open 5 hand",
    "curved_5": "curved 5 hand",
    "open_b": "flat hand",
    "closed_b": "flat hand",
    "flat_b": "flat or bent hand",
    "flat_o": "flat O hand",
    "baby_o": "thumb-and-index pinch",
    "open_8": "open 8 hand",
    "horns": "horns hand",
    "ily": "I-love-you hand",
    "p": "K or P hand",
    "k": "K or P hand",
    "h": "H or U hand",
    **{
        f"{flexion}_{letter}": f"{flexion} {letter.upper()} hand"
        for flexion in ("bent", "curved")
        for letter in "4hlv"
    },
    **{letter: f"{letter.upper()} hand" for letter in "348cdefgilrtvwy"},
    "o": "O or flat O hand",
}
_VOWEL_SOUND_PREFIXES = ("index", "open", *(f"{letter} " for letter in "8AEFHILOR"), "I-")
_LOCATION_NAMES = {
    "HeadTop": "the top of the head",
    "Forehead": "the forehead",
    "CheekNose": "the cheek or nose",
    "UpperLip": "the upper lip",
    "Mouth": "the mouth",
    "Chin": "the chin",
    "UnderChin": "the underside of the chin",
    "Neck": "the neck",
    "Shoulder": "the shoulder",
    "Clavicle": "the upper chest",
    "TorsoTop": "the chest",
    "Waist": "the waist",
    "Hips": "the hip",
    "UpperArm": "the other upper arm",
    "ElbowBack": "the other elbow",
    "Palm": "the other palm",
    "PalmBack": "the back of the other hand",
    "Heel": "the heel of the other hand",
    **dict.fromkeys(["WristFront", "WristBack"], "the other wrist"),
    **dict.fromkeys(["ForearmFront", "ForearmBack", "ForearmUlnar"], "the other forearm"),
}
_MAJOR_LOCATION_NAMES = {
    "Head": "the head",
    "Body": "the body",
    "Hand": "the other hand",
    "Arm": "the other arm",
}
_HEAD_TAP_CODING = {
    "MajorLocation": "Head",
    "SecondMinorLocation": "NA",
    "Movement": "Straight",
    "RepeatedMovement": "1",
    "UlnarRotation": "0",
    "FlexionChange": "0",
}
_PATH_PHRASES = {
    "Straight": "",
    "Curved": "in an arc",
    "Circular": "in a circle",
    "BackAndForth": "back and forth",
}


def build_coded_instruction(coding: Mapping[str, str]) -> str:
    """Return a sentence for `coding`, whose keys are ASL-LEX's property names without `.2.0`."""
    movement = coding.get("Movement", "")
    has_twist = coding.get("UlnarRotation") == "1"
    has_finger_movement = coding.get("FlexionChange") == "1"
    is_repeated = coding.get("RepeatedMovement") == "1"
    # The handshape of a sign whose fingers move is only one of its two.
    hands = _format_hands(coding, omit_handshape=has_finger_movement)
    location = _format_location(coding)
    details = []
    if _is_tap_on_head(coding):
        clause = f"Touch {hands} to {location.removeprefix('at ')}"
    elif movement != "None":
        path = _PATH_PHRASES.get(movement, "")
        clause = f"Move {hands} {path} {_format_route(coding) or location}"
        details += ["with a twist of the wrist"] * (has_twist and movement != "Circular")
    elif has_twist:
        clause = f"Twist {hands} {location}"
    else:  # "None" also covers a bend of the wrist and a wiggle of the fingers
        clause = f"Make a small movement with {hands} {location}"
        is_repeated = is_repeated and has_finger_movement
        if not (has_finger_movement or coding.get("RepeatedMovement") == "1"):
            clause = f"Sign with {hands} {location}"
    is_symmetric = coding.get("SignType") == "SymmetricalOrAlternating"
    if is_symmetric and (coding.get("MajorLocation"), coding.get("Contact")) == ("Neutral", "1"):
        details.append("letting the hands touch")
    details += ["opening or closing the fingers"] * has_finger_movement
    details += ["twice"] * is_repeated
    return ", ".join([" ".join(clause.split()), *details]) + "."


def build_compound_instruction(coding: Mapping[str, str]) -> str:
    """Return a sentence for a sign with several morphemes, of which `coding` is the first."""
    hands = _format_hands(coding, omit_handshape=coding.get("FlexionChange") == "1")
    start = f"Start with {hands} {_format_location(coding)}".strip()
    return f"{start}; the sign has more than one part."


def _is_tap_on_head(coding: Mapping[str, str]) -> bool:
    return all(
        coding.get(name) == value for name, value in _HEAD_TAP_CODING.items()
    ) and _format_location(coding).startswith("at ")


def _format_hands(coding: Mapping[str, str], *, omit_handshape: bool) -> str:
    name = None if omit_handshape else _HANDSHAPE_NAMES.get(coding.get("Handshape", "").lower())
    is_symmetric = coding.get("SignType") == "SymmetricalOrAlternating"
    if name is None:
        return "both hands" if is_symmetric else "your strong hand"
    if is_symmetric:
        return f"two {name}{'es' if name.endswith('ch') else 's'}"
    return f"{'an' if name.startswith(_VOWEL_SOUND_PREFIXES) else 'a'} {name}"


def _format_location(coding: Mapping[str, str]) -> str:
    major_location = coding.get("MajorLocation", "")
    minor_location = coding.get("MinorLocation", "")
    if major_location == "Neutral":
        return "in front of you"
    if major_location == "Hand" and coding.get("SignType") == "SymmetricalOrAlternating":
        return "close to each other"
    if minor_location == "Eye":
        return "near the eye"
    if name := _LOCATION_NAMES.get(minor_location) or _MAJOR_LOCATION_NAMES.get(major_location):
        is_touching = coding.get("Contact") == "1" and not minor_location.endswith("Away")
        return f"{'at' if is_touching else 'near'} {name}"
    return ""


def _format_route(coding: Mapping[str, str]) -> str:
    """Return the start and end of a single movement, or "" if they are not both known."""
    first, second = coding.get("MinorLocation", ""), coding.get("SecondMinorLocation", "")
    is_mutual = (coding.get("MajorLocation"), coding.get("SignType")) == (
        "Hand",
        "SymmetricalOrAlternating",
    )
    if (
        coding.get("RepeatedMovement") == "1"
        or coding.get("Movement") not in ("Straight", "Curved")
        or is_mutual
    ):
        return ""
    start, end = _LOCATION_NAMES.get(first), _LOCATION_NAMES.get(second)
    if start and end and start != end:
        return f"from {start} to {end}"
    if start and second.endswith("Away"):
        return f"away from {start}"
    return f"to {end}" if end and first.endswith("Away") else ""
