"""Transcription of a sign into Movement-Hold segments (Vogler and Metaxas 2001, section 3).

A phoneme is a tuple of its segment type, its role in the sign, and increasingly specific property
values. Each prefix is a backoff phoneme, used when a property is missing or too few training signs
share it.
"""

import math
from collections.abc import Mapping
from enum import StrEnum
from itertools import takewhile

from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.metadata.description import TWO_HANDS, Aspect

Phoneme = tuple[str, ...]
# The four user-entered aspects, plus ASL-LEX properties under their ASL-LEX names.
SignProperties = Mapping[str, str]
HANDS_KEY = Aspect.HANDS.column_name
LOCATION_KEY = Aspect.LOCATION.column_name
HANDSHAPE_KEY = Aspect.HANDSHAPE.column_name
MOVEMENT_KEY = Aspect.MOVEMENT.column_name
PASSIVE_ARM = "passive_arm"  # present if the weak arm is raised but its hand is not described

HOLD_SEGMENT = "H"
MOVEMENT_SEGMENT = "M"
X_SEGMENT = "X"
EPENTHESIS_SEGMENT = "E"
NOISE_SEGMENT = "N"
_PAPER_FPS = 60
_PAPER_STATE_COUNTS = {
    MOVEMENT_SEGMENT: 7,
    HOLD_SEGMENT: 5,
    X_SEGMENT: 1,
    EPENTHESIS_SEGMENT: 4,
    NOISE_SEGMENT: 1,
}
STATE_COUNTS_BY_SEGMENT = {
    segment_type: math.ceil(state_count * FEATURE_FPS / _PAPER_FPS)
    for segment_type, state_count in _PAPER_STATE_COUNTS.items()
}
# Any weak-hand activity in a one-handed sign.
IDLE_PHONEME: Phoneme = (NOISE_SEGMENT, "idle")

_WEAK_HAND_LOCATION = "Other hand or arm"
_IN_PLACE_MOVEMENT = "In place"


class PhonemeChannel(StrEnum):
    """The parallel channels of each hand."""

    MOVEMENT = "movement"  # includes location
    HANDSHAPE = "handshape"
    ORIENTATION = "orientation"


HandTranscription = dict[PhonemeChannel, list[Phoneme]]
IDLE_HAND_TRANSCRIPTION: HandTranscription = {channel: [IDLE_PHONEME] for channel in PhonemeChannel}


def transcribe_sign(sign_properties: SignProperties) -> tuple[HandTranscription, HandTranscription]:
    """Return the transcriptions of the strong hand and the weak hand."""
    strong_hand = _transcribe_moving_hand(sign_properties)
    if not is_two_handed(sign_properties):
        return strong_hand, IDLE_HAND_TRANSCRIPTION
    if has_base_hand(sign_properties):
        return strong_hand, _transcribe_base_hand(sign_properties)
    return strong_hand, strong_hand


def is_two_handed(sign_properties: SignProperties) -> bool:
    if HANDS_KEY in sign_properties:
        return sign_properties[HANDS_KEY] == TWO_HANDS
    return sign_properties.get(LOCATION_KEY) == _WEAK_HAND_LOCATION


def has_base_hand(sign_properties: SignProperties) -> bool:
    """Return whether the weak hand is stationary. Otherwise it mirrors the strong hand."""
    if "SignType" in sign_properties:
        return not sign_properties["SignType"].startswith("Symmetr")
    return sign_properties.get(LOCATION_KEY) == _WEAK_HAND_LOCATION


def list_backoff_phonemes(phoneme: Phoneme) -> list[Phoneme]:
    """Return `phoneme` and its backoff prefixes, from most to least specific."""
    return [phoneme[:length] for length in range(len(phoneme), 1, -1)]


def _transcribe_moving_hand(sign_properties: SignProperties) -> HandTranscription:
    location_keys = LOCATION_KEY, HANDS_KEY
    start_keys = (*location_keys, "MinorLocation")
    end_keys = (*location_keys, "MinorLocation", "SecondMinorLocation")
    movement_keys = *location_keys, MOVEMENT_KEY, "MinorLocation", "SecondMinorLocation"
    stroke = _build_phoneme(sign_properties, MOVEMENT_SEGMENT, "stroke", *movement_keys)
    if sign_properties.get(MOVEMENT_KEY) == _IN_PLACE_MOVEMENT:
        strokes = []
    elif sign_properties.get("RepeatedMovement") == "1":
        strokes = [
            stroke,
            _build_phoneme(sign_properties, MOVEMENT_SEGMENT, "return", *movement_keys),
            stroke,
        ]
    else:
        strokes = [stroke]

    handshape_keys = HANDSHAPE_KEY, "Handshape", "ThumbPosition"
    handshapes = [_build_phoneme(sign_properties, HOLD_SEGMENT, "kept", *handshape_keys)]
    if sign_properties.get("FlexionChange") == "1":
        handshapes = [
            _build_phoneme(sign_properties, HOLD_SEGMENT, role, *handshape_keys)
            for role in ("first", "changed")
        ]

    # Descriptions omit palm orientation, but handshape and location largely determine it.
    orientation_keys = LOCATION_KEY, HANDSHAPE_KEY, "MinorLocation"
    orientation_roles = (
        ("first", "turned") if sign_properties.get("UlnarRotation") == "1" else ("kept",)
    )
    return {
        PhonemeChannel.MOVEMENT: [
            _build_phoneme(sign_properties, EPENTHESIS_SEGMENT, "from rest", *start_keys),
            _build_phoneme(sign_properties, X_SEGMENT, "start", *start_keys),
            *strokes,
            _build_phoneme(sign_properties, HOLD_SEGMENT, "end", *end_keys),
            _build_phoneme(sign_properties, EPENTHESIS_SEGMENT, "to rest", *end_keys),
        ],
        PhonemeChannel.HANDSHAPE: handshapes,
        PhonemeChannel.ORIENTATION: [
            _build_phoneme(sign_properties, HOLD_SEGMENT, role, *orientation_keys)
            for role in orientation_roles
        ],
    }


def _transcribe_base_hand(sign_properties: SignProperties) -> HandTranscription:
    location_keys = LOCATION_KEY, "MinorLocation"
    return {
        PhonemeChannel.MOVEMENT: [
            _build_phoneme(sign_properties, HOLD_SEGMENT, "base", *location_keys)
        ],
        PhonemeChannel.HANDSHAPE: [
            _build_phoneme(sign_properties, HOLD_SEGMENT, "base", "NonDominantHandshape")
        ],
        PhonemeChannel.ORIENTATION: [
            _build_phoneme(sign_properties, HOLD_SEGMENT, "base", *location_keys)
        ],
    }


def _build_phoneme(
    sign_properties: SignProperties, segment_type: str, role: str, *property_names: str
) -> Phoneme:
    return (
        segment_type,
        role,
        *(
            sign_properties[name]
            for name in takewhile(sign_properties.__contains__, property_names)
        ),
    )
