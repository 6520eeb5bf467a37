"""The part of ASL-LEX's coding that constrains a figure."""

import csv
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from signseek_engine.import_formats.row import ASL_LEX_CODE_KEY
from tools.training.asl_lex import read_asl_lex_coding
from tools.training.figures.handshapes import find_handshape_index


class Location(StrEnum):
    HEAD = "Head"
    BODY = "Body"
    HAND = "Hand"
    NEUTRAL = "Neutral"


_LOCATIONS = {**{location.value: location for location in Location}, "Arm": Location.HAND}


@dataclass(frozen=True)
class SignCoding:
    """One ASL-LEX sign. Handshapes are indices in HANDSHAPE_NAMES.

    A compound is coded by its first morpheme.
    """

    entry_id: str
    code: str
    handshape: int | None
    weak_handshape: int | None
    second_handshape: int | None  # of a compound's second morpheme
    location: Location
    is_two_handed: bool
    is_symmetric: bool
    is_compound: bool
    is_repeated: bool
    has_contact: bool
    has_thumb_contact: bool  # with the selected fingers, at some time
    minor_location: str
    has_path: bool
    is_straight: bool  # or without a path
    is_circular: bool
    has_twist: bool
    has_finger_movement: bool
    changes_only_spread: bool
    moves_away: bool
    selected_fingers: str  # letters of "timrp", from the thumb to the little finger
    is_borrowed: bool = False  # from another gloss that seems to have the same sign

    @property
    def has_base_hand(self) -> bool:
        return self.location is Location.HAND and self.minor_location != "UpperArm"

    @property
    def moves_only_fingers(self) -> bool:
        return self.has_finger_movement and not (
            self.has_path or self.has_twist or self.is_compound
        )


def read_codings(path: Path) -> dict[str, list[SignCoding]]:
    """Return each gloss's variants in ASL-LEX's `signdata.csv`."""
    codings: dict[str, list[SignCoding]] = {}
    glosses_by_code = {
        variant[ASL_LEX_CODE_KEY]: gloss
        for gloss, variants in read_asl_lex_coding(path).items()
        for variant in variants
    }
    with path.open(newline="", encoding="latin-1") as file:
        for raw_row in csv.DictReader(file):
            row = {name.removesuffix(".2.0"): value.strip() for name, value in raw_row.items()}
            has_thumb_contact = row["ThumbContact"] == "1"
            # ASL-LEX codes D as a 1 whose other fingers meet the thumb.
            is_d = row["Handshape"] == "1" and has_thumb_contact and row["FlexionChange"] != "1"
            coding = SignCoding(
                entry_id=row["EntryID"],
                code=row[ASL_LEX_CODE_KEY],
                handshape=find_handshape_index("d" if is_d else row["Handshape"]),
                second_handshape=find_handshape_index(row["HandshapeM2"]),
                has_thumb_contact=has_thumb_contact,
                weak_handshape=find_handshape_index(row["NonDominantHandshape"]),
                location=_LOCATIONS.get(row["MajorLocation"], Location.NEUTRAL),
                is_two_handed=row["SignType"] != "OneHanded",
                is_symmetric=row["SignType"] == "SymmetricalOrAlternating",
                is_compound=row["NumberOfMorphemes"] != "1" or row["FingerspelledLoanSign"] == "1",
                is_repeated=row["RepeatedMovement"] == "1",
                has_contact=row["Contact"] == "1",
                minor_location=row["MinorLocation"],
                has_path=row["Movement"] != "None",
                is_straight=row["Movement"] in ("Straight", "None"),
                is_circular=row["Movement"] == "Circular",
                has_twist=row["UlnarRotation"] == "1",
                has_finger_movement="1" in (row["FlexionChange"], row["SpreadChange"]),
                changes_only_spread=row["SpreadChange"] == "1" and row["FlexionChange"] != "1",
                moves_away=row["SecondMinorLocation"] in ("HeadAway", "BodyAway"),
                selected_fingers=row["SelectedFingers"],
            )
            codings.setdefault(glosses_by_code[coding.code], []).append(coding)
    return codings
