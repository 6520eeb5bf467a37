import pytest

from signseek_engine.instructions.coded import build_coded_instruction
from signseek_engine.instructions.selection import InstructionBasis, select_instruction
from signseek_engine.metadata.description import Aspect, FormDescription

CODING = {
    "Handshape": "bent_1",
    "SignType": "OneHanded",
    "Movement": "None",
    "MajorLocation": "Head",
    "MinorLocation": "Chin",
    "SecondMinorLocation": "NA",
    "Contact": "1",
    "RepeatedMovement": "0",
    "UlnarRotation": "0",
    "FlexionChange": "0",
}
ESTIMATES = {
    Aspect.HANDS: ["One hand"],
    Aspect.LOCATION: ["Head or face"],
    Aspect.HANDSHAPE: ["Fist"],
    Aspect.MOVEMENT: ["Circle"],
}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (
            {"UlnarRotation": "1", "RepeatedMovement": "1"},
            "Twist a bent index finger at the chin, twice.",
        ),
        (
            {"Movement": "Straight", "RepeatedMovement": "1", "Handshape": "f"},
            "Touch an F hand to the chin, twice.",
        ),
        (
            {"Movement": "Straight", "SecondMinorLocation": "HeadAway"},
            "Move a bent index finger away from the chin.",
        ),
        (
            {"Movement": "Other", "Handshape": "NA", "Contact": "0"},
            "Move your strong hand near the chin.",
        ),
        (
            {
                "Movement": "Circular",
                "SignType": "SymmetricalOrAlternating",
                "Handshape": "s",
                "MajorLocation": "Neutral",
            },
            "Move two fists in a circle in front of you, letting the hands touch.",
        ),
    ],
)
def test_coding_becomes_a_sentence(changes, expected):
    assert build_coded_instruction(CODING | changes) == expected


def test_unchecked_estimates_give_a_vague_marked_instruction():
    instruction = select_instruction("own", FormDescription(ESTIMATES), {})
    assert instruction.display_text == "Sign with one hand near the head or face. (Estimated.)"


@pytest.mark.parametrize(("key", "coding"), [("wlasl:apple#1", {}), ("own", CODING)])
def test_stated_values_override_a_coding_that_contradicts_them(key, coding):
    assert "bent index finger" in select_instruction(key, FormDescription(ESTIMATES), coding).text
    instruction = select_instruction(key, FormDescription(ESTIMATES, frozenset(Aspect)), coding)
    assert instruction.basis is InstructionBasis.STATED
    assert (
        instruction.text
        == "Sign with one hand near the head or face, using a fist, moving in a circle."
    )


def test_undescribed_form_has_no_instruction():
    assert select_instruction("own", FormDescription({}), {}) is None
