"""Formats of the ASL-LEX sign table, and of the ASL Citizen splits that use its codes."""

import re
from collections.abc import Mapping
from dataclasses import replace

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.clip_locator import ClipLocator
from signseek_engine.import_formats.column_mapping import ImportField
from signseek_engine.import_formats.corpus_format import CellGetter, CorpusFormat
from signseek_engine.import_formats.row import ASL_LEX_CODE_KEY, ImportRow
from signseek_engine.metadata.description import ASPECT_VALUES, ONE_HAND, TWO_HANDS, Aspect
from signseek_engine.metadata.glosses import normalise_text

# Properties of a sign's first morpheme. Each heading ends in `.2.0`.
ASL_LEX_PROPERTIES = [
    "Handshape",
    "SelectedFingers",
    "Flexion",
    "FlexionChange",
    "Spread",
    "ThumbPosition",
    "ThumbContact",
    "SignType",
    "Movement",
    "RepeatedMovement",
    "MajorLocation",
    "MinorLocation",
    "SecondMinorLocation",
    "Contact",
    "NonDominantHandshape",
    "UlnarRotation",
]

# For each aspect: the ASL-LEX property, and its values for each element of `ASPECT_VALUES`.
_ASL_LEX_VALUE_GROUPS = {
    Aspect.HANDS: (
        "SignType",
        [
            "OneHanded",
            "SymmetricalOrAlternating AsymmetricalDifferentHandshape AsymmetricalSameHandshape "
            "DominanceViolation SymmetryViolation",
        ],
    ),
    Aspect.LOCATION: ("MajorLocation", ["Head", "Body", "Hand Arm", "Neutral"]),
    Aspect.HANDSHAPE: (
        "Handshape",
        [
            "s a t e closed_e",
            "open_b closed_b flat_b",
            "5 4 flatspread_5 stacked_5 flat_4",
            "curved_5 c curved_4 spread_open_e open_e spread_e",
            "o flat_o flat_m",
            "1 bent_1 flat_1 curved_1 d",
            "baby_o l g curved_l bent_l",
            "h v p k r 3 w bent_v curved_v flat_h flat_v open_h curved_h flat_n",
            "f open_f 8 open_8 7 goody_goody",
            "y i horns ily flat_horns flat_ily",
        ],
    ),
    Aspect.MOVEMENT: (
        "Movement",
        ["Straight BackAndForth Z-shaped X-shaped", "Curved", "Circular", "None"],
    ),
}
_ASPECT_VALUES_BY_ASL_LEX_VALUE = {
    (aspect, asl_lex_value): aspect_value
    for aspect, (_, groups) in _ASL_LEX_VALUE_GROUPS.items()
    for aspect_value, group in zip(ASPECT_VALUES[aspect], groups, strict=True)
    for asl_lex_value in group.lower().split()
}


def map_asl_lex_value(aspect: Aspect, asl_lex_value: str) -> str | None:
    return _ASPECT_VALUES_BY_ASL_LEX_VALUE.get((aspect, asl_lex_value.lower()))


def map_asl_lex_coding(coding: Mapping[str, str]) -> dict[Aspect, str]:
    """Convert an ASL-LEX coding to aspect values, omitting those coded `Other` or `NA`."""
    values = {
        aspect: map_asl_lex_value(aspect, coding[name])
        for aspect, (name, _) in _ASL_LEX_VALUE_GROUPS.items()
    }
    return {aspect: value for aspect, value in values.items() if value}


def has_passive_arm(coding: Mapping[str, str]) -> bool:
    """Return whether a sign coded `OneHanded` is made on the raised weak arm (DOCTOR, TABLE)."""
    is_on_arm = coding["MajorLocation"] == "Arm" and coding["MinorLocation"] != "UpperArm"
    return is_on_arm and coding["SignType"] == "OneHanded"


def derive_stated_values(coding: Mapping[str, str]) -> dict[Aspect, str]:
    """Return the values from `map_asl_lex_coding` that apply to the whole visible sign.

    `OneHanded` does not imply ONE_HAND: it ignores a supporting arm (TREE) and every morpheme
    but the first (BROTHER).
    """
    values = map_asl_lex_coding(coding)
    if has_passive_arm(coding):
        values[Aspect.HANDS] = TWO_HANDS
    return {aspect: value for aspect, value in values.items() if value != ONE_HAND}


def _complete_asl_lex_row(row: ImportRow, get_cell: CellGetter, _: ClipLocator) -> ImportRow:
    """Add the coding, and strip the variant suffix: `only_one_2` is a form of `only one`."""
    if not get_cell("Code"):
        raise UnreadableFileError("It has no Code, as every sign in ASL-LEX has.")
    coding = {name: get_cell(f"{name}.2.0") for name in ASL_LEX_PROPERTIES}
    coding[ASL_LEX_CODE_KEY] = get_cell("Code")
    gloss = normalise_text(re.sub(r"_\d$", "", row.gloss).replace("_", " "))
    return replace(row, gloss=gloss, stated=derive_stated_values(coding), coding=coding)


def _complete_asl_citizen_row(row: ImportRow, get_cell: CellGetter, _: ClipLocator) -> ImportRow:
    """Add the ASL-LEX code, and strip the variant suffix: `DOG2` is a form of `DOG`."""
    code = get_cell("ASL-LEX Code")
    return replace(
        row,
        gloss=re.sub(r"(?<=[A-Z])\d$", "", row.gloss),
        credit=replace(row.credit, source=row.credit.source or "ASL Citizen"),
        coding={ASL_LEX_CODE_KEY: code} if re.fullmatch(r"\w_\d+_\d+", code) else {},
    )


ASL_LEX_FORMAT = CorpusFormat(
    "ASL-LEX descriptions",
    {ImportField.GLOSS: "EntryID"},
    ["Code", *(f"{name}.2.0" for name in ASL_LEX_PROPERTIES)],
    _complete_asl_lex_row,
)
ASL_CITIZEN_FORMAT = CorpusFormat(
    "an ASL Citizen split",
    {
        ImportField.GLOSS: "Gloss",
        ImportField.FILE: "Video file",
        ImportField.SIGNER: "Participant ID",
    },
    ["ASL-LEX Code"],
    _complete_asl_citizen_row,
)
