"""An instruction from the four aspects of a description."""

from collections.abc import Mapping

from signseek_engine.metadata.description import ASPECT_VALUES, TWO_HANDS, Aspect

# In the order of `ASPECT_VALUES`.
_PHRASES = {
    Aspect.LOCATION: [
        "near the head or face",
        "near the neck or torso",
        "at the other hand or arm",
        "in front of you",
    ],
    Aspect.HANDSHAPE: [
        "a fist",
        "a flat hand",
        "spread fingers",
        "a curved or clawed hand",
        "the fingertips together",
        "the index finger",
        "the thumb and index finger",
        "two or three fingers",
        "an F or 8 hand",
        "the little finger out",
    ],
    Aspect.MOVEMENT: [
        "moving in a line",
        "moving in an arc",
        "moving in a circle",
        "staying in place",
    ],
}


def build_described_instruction(values: Mapping[Aspect, str]) -> str:
    """Return a sentence for the aspects in `values`, or "" if there are none."""
    phrases = {
        aspect: _PHRASES[aspect][ASPECT_VALUES[aspect].index(value)]
        for aspect, value in values.items()
        if aspect in _PHRASES
    }
    hands = ""
    if Aspect.HANDS in values and values.get(Aspect.LOCATION) != "Other hand or arm":
        hands = "with both hands" if values[Aspect.HANDS] == TWO_HANDS else "with one hand"
    clause = " ".join(filter(None, ["Sign", hands, phrases.get(Aspect.LOCATION)]))
    handshape = phrases.get(Aspect.HANDSHAPE)
    details = list(filter(None, [handshape and f"using {handshape}", phrases.get(Aspect.MOVEMENT)]))
    if clause == "Sign":
        return f"Sign {', '.join(details)}." if details else ""
    return ", ".join([clause, *details]) + "."
