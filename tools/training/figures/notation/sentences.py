"""The how-to sentence of a notation, so that a figure and its sentence cannot disagree."""

from itertools import pairwise

from signseek_engine.import_formats.asl_lex_reader import map_asl_lex_value
from signseek_engine.metadata.description import ONE_HAND, TWO_HANDS, Aspect
from tools.training.figures.notation.key_poses import is_tap
from tools.training.figures.notation.parser import (
    Contact,
    GridPosition,
    KeyPose,
    Morpheme,
    Notation,
    Oscillation,
    Symmetry,
)
from tools.training.figures.notation.placement import convert_offset
from tools.training.figures.notation.vocabulary import (
    BODY_SITES,
    FOREARM_SITES,
    GRID_STEP,
    HAND_SITES,
    HANDSHAPES,
    Region,
    get_direction,
)

_VOWEL_SOUND_PREFIXES = ("index", "open", "angled", "I-", *(f"{c} " for c in "8AEFHILMNOR"))
_DIRECTION_NAMES = {"u": "up", "d": "down", "f": "forward", "b": "back"}
_DIRECTION_NAMES |= {"i": "inward", "o": "outward"}
_PALM_NAMES = _DIRECTION_NAMES | {"b": "towards you", "i": "sideways"}
_REPEAT_NAMES = {2: "twice", 3: "three times", 4: "four times"}
_OSCILLATION_PHRASES = {
    "circle": "move in a circle",
    "twist": "twist back and forth",
    "nod": "bend the wrist back and forth",
    "wave": "rock at the wrist",
    "wiggle": "wiggle the fingers",
    "rub": "rub the thumb over the fingertips",
}
_SHAKE_PHRASES = {"u": "up and down", "f": "forward and back", "o": "from side to side"}
_SHAKE_PHRASES |= {second: _SHAKE_PHRASES[first] for first, second in ("ud", "fb", "oi")}
_ASL_LEX_LOCATIONS = {Region.HEAD: "Head", Region.TORSO: "Body", Region.ARM: "Arm"}
_MIN_NAMED_FRACTION = 0.45  # of a movement's length, along one axis


def build_sentence(notation: Notation) -> str:
    first, *others = map(_describe_morpheme, notation)
    return " Then ".join([f"{first[0].upper()}{first[1:]}.", *(f"{text}." for text in others)])


def derive_aspect_values(notation: Notation) -> dict[Aspect, str]:
    """Return the hand count, and the other values with which the sign starts."""
    morpheme = notation[0]
    poses, contact = morpheme.strong.poses, morpheme.strong.poses[0].location
    location = "Neutral"
    if isinstance(contact, Contact):
        location = _ASL_LEX_LOCATIONS[s.region] if (s := BODY_SITES.get(contact.site)) else "Hand"
    movement = "Straight" if len(poses) > 1 or is_tap(morpheme) else "None"
    if any(oscillation.kind == "circle" for oscillation in morpheme.strong.oscillations):
        movement = "Circular"
    elif any(pose.arc for pose in poses):
        movement = "Curved"
    coded_values = {
        Aspect.LOCATION: location,
        Aspect.HANDSHAPE: HANDSHAPES[poses[0].handshape].variant.partition("/")[0],
        Aspect.MOVEMENT: movement,
    }
    values = {aspect: map_asl_lex_value(aspect, name) for aspect, name in coded_values.items()}
    values[Aspect.HANDS] = TWO_HANDS if any(m.is_two_handed for m in notation) else ONE_HAND
    return {aspect: value for aspect, value in values.items() if value}


def _describe_morpheme(morpheme: Morpheme) -> str:
    score, weak = morpheme.strong, morpheme.weak
    first = score.poses[0]
    hands = _name_handshape(first.handshape, is_plural=morpheme.symmetry is not None)
    repeats = _REPEAT_NAMES.get(morpheme.repeat_count or 1, "")
    site = _name_site(first, morpheme)
    if is_tap(morpheme):
        verb = "tap" if repeats else "touch"
        target = f"{'on' if repeats else 'to'} {site}" if site else "together"
        return f"{verb} {hands} {target} {repeats}".strip()
    location = _describe_location(first, morpheme)
    if weak and not any(pose.is_on_weak_hand for pose in score.poses):
        role = "under the elbow" if weak.is_under_elbow else f"as {_name_weak_hand(morpheme)}"
        location += f", with the other hand {role}"
    palm = f"palm{'s' * bool(morpheme.symmetry)} {_PALM_NAMES[first.palm[0]]}"
    start = f"{hands}, {palm}, {location}"
    steps = [_describe_step(*poses, morpheme) for poses in pairwise(score.poses)]
    if morpheme.is_spelled:
        steps = [f"change to {', '.join(_name_handshape(p.handshape) for p in score.poses[1:])}"]
    path = ", then ".join(dict.fromkeys(filter(None, steps)))
    local = " and ".join(_describe_oscillation(o) for o in score.oscillations)
    if not (path or local):
        return f"hold {start}"
    details = [
        f"{path} as you {local}" if path and local else path or local,
        "alternating the hands" * (morpheme.symmetry is Symmetry.ALTERNATING),
        "both hands together" * (morpheme.symmetry is Symmetry.PARALLEL),
        "both hands together" * bool(weak and weak.is_carried),
        "back and forth" if morpheme.is_two_way else "" if path and local else repeats,
    ]
    return f"start with {start}; {', '.join(filter(None, details))}"


def _describe_step(previous: KeyPose, pose: KeyPose, morpheme: Morpheme) -> str:
    offset = convert_offset(pose.offset)
    if isinstance(pose.location, GridPosition) and isinstance(previous.location, GridPosition):
        x, y = (
            (getattr(pose.location, axis) or 0) - (getattr(previous.location, axis) or 0)
            for axis in "xy"
        )
        offset += GRID_STEP * (x * get_direction("o") + y * get_direction("u"))
        offset -= convert_offset(previous.offset)
    length = float((offset**2).sum() ** 0.5)
    route = " and ".join(
        name
        for letter, name in _DIRECTION_NAMES.items()
        if offset @ get_direction(letter) > _MIN_NAMED_FRACTION * length
    )
    if site := _name_site(pose, morpheme, previous):
        route = f"to {site}"
    elif isinstance(pose.location, GridPosition) and pose.location.x is None:
        route = "the hands together"
    elif pose.location and not isinstance(previous.location, GridPosition):
        route = f"to a point {_describe_location(pose, morpheme)}"
    actions = [f"move {route}{' in an arc' * bool(pose.arc)}"] if route else []
    if pose.palm[0] != previous.palm[0]:
        actions.append(f"turn the palm {_PALM_NAMES[pose.palm[0]]}")
    elif not route and (pose.fingers, pose.palm) != (previous.fingers, previous.palm):
        actions.append(f"tilt {_DIRECTION_NAMES[pose.fingers[-1]]}")
    if pose.handshape != previous.handshape:
        is_plural = morpheme.symmetry is not None
        actions.append(f"change to {_name_handshape(pose.handshape, is_plural=is_plural)}")
    return " and ".join(filter(None, [", ".join(actions[:-1]), *actions[-1:]]))


def _describe_oscillation(oscillation: Oscillation) -> str:
    if oscillation.kind == "shake":
        return f"shake {_SHAKE_PHRASES[oscillation.argument[0]]}"
    if oscillation.kind == "flex":
        return f"change to {_name_handshape(oscillation.argument)} and back repeatedly"
    return _OSCILLATION_PHRASES[oscillation.kind]


def _describe_location(pose: KeyPose, morpheme: Morpheme) -> str:
    if site := _name_site(pose, morpheme):
        return f"{'near' if pose.offset else 'at'} {site}"
    match pose.location:
        case GridPosition(x=None):
            return "touching in front of you"
        case GridPosition(x=int(x), y=y) if y >= 3:
            return "beside the head" if abs(x) > 3 else "in front of the face"
    return "in front of you"


def _name_site(pose: KeyPose, morpheme: Morpheme, previous: KeyPose | None = None) -> str:
    """Return "" if `pose` has no contact. The weak handshape is omitted if `previous` names it."""
    if not isinstance(contact := pose.location, Contact):
        return ""
    if site := BODY_SITES.get(contact.site):
        is_opposite = contact.is_contralateral and site.region is not Region.ARM
        return f"the {'opposite ' * is_opposite}{site.label}"
    if contact.site in FOREARM_SITES:
        return f"the other {FOREARM_SITES[contact.site][0]}"
    label = HAND_SITES[contact.site].label
    if previous and previous.is_on_weak_hand:
        return f"its {label}"
    return f"the {label} of the other {_name_weak_hand(morpheme).partition(' ')[2]}"


def _name_weak_hand(morpheme: Morpheme) -> str:
    return _name_handshape((morpheme.weak or morpheme.strong).poses[0].handshape)


def _name_handshape(handshape: str, *, is_plural: bool = False) -> str:
    label = HANDSHAPES[handshape].label
    if is_plural:
        return f"two {label}{'es' if label.endswith('ch') else 's'}"
    return f"{'an' if label.startswith(_VOWEL_SOUND_PREFIXES) else 'a'} {label}"
