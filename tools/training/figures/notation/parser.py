"""Parse a form's notation into morphemes."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from signseek_engine.lexicon.schema import BUILT_IN_KEY_PREFIX
from tools.training.figures.notation.vocabulary import (
    BODY_SITES,
    FOREARM_SITES,
    HAND_SITES,
    HANDSHAPES,
    Region,
    get_direction,
)

NOTATION_PATH = Path(__file__).parents[2] / "model_labelled_notation.tsv"
ALPHABET_NOTATION_PATH = NOTATION_PATH.with_name("model_labelled_alphabet.tsv")

_LETTERS = "[udfbio]+"
_MAX_AXIS_COSINE = 0.9  # between the fingers' direction and the palm's

type Offset = tuple[tuple[str, int], ...]  # direction letters, each with a count of grid steps


class Symmetry(StrEnum):
    MIRRORED = "both"
    ALTERNATING = "alt"
    PARALLEL = "par"


@dataclass(frozen=True)
class GridPosition:
    """Grid steps out from the midline and up from the shoulders. With no `x` the hands touch."""

    x: int | None
    y: int


@dataclass(frozen=True)
class Contact:
    """The hand's `part` touches `site`. An empty `part` or `normal` is the site's default."""

    site: str
    part: str = ""
    normal: str = ""
    is_contralateral: bool = False


@dataclass(frozen=True)
class KeyPose:
    """With no `location`, `offset` is from the previous pose. Its path bulges towards `arc`,
    by `arc_size` grid steps or else in proportion to its length.
    """

    handshape: str
    fingers: str
    palm: str
    location: GridPosition | Contact | None = None
    offset: Offset = ()
    arc: str = ""
    arc_size: int = 0

    @property
    def region(self) -> Region | None:
        site = BODY_SITES.get(self.location.site) if isinstance(self.location, Contact) else None
        return site.region if site else None

    @property
    def is_on_body(self) -> bool:
        return self.region is not None

    @property
    def is_on_weak_hand(self) -> bool:
        return isinstance(self.location, Contact) and self.location.site not in BODY_SITES


@dataclass(frozen=True)
class Oscillation:
    """A local movement. `argument` is directions or a handshape, and `size` is in grid steps."""

    kind: str
    argument: str = ""
    size: int = 0


@dataclass(frozen=True)
class HandScore:
    """One hand's part in a morpheme.

    Attributes:
        is_carried: The weak hand moves with the strong one.
        is_under_elbow: The weak hand supports the strong elbow.
    """

    poses: tuple[KeyPose, ...]
    oscillations: tuple[Oscillation, ...] = ()
    is_carried: bool = False
    is_under_elbow: bool = False


@dataclass(frozen=True)
class Morpheme:
    """`repeat_count` is None if it is not stated. With a `symmetry` there is no `weak` score."""

    strong: HandScore
    weak: HandScore | None
    symmetry: Symmetry | None
    repeat_count: int | None
    is_two_way: bool

    @property
    def is_two_handed(self) -> bool:
        return bool(self.weak or self.symmetry)

    @property
    def is_spelled(self) -> bool:
        """Return whether one hand makes three or more handshapes, without a path."""
        later_poses = self.strong.poses[1:]
        has_path = any(pose.location or sum(n for _, n in pose.offset) > 1 for pose in later_poses)
        return len(later_poses) > 1 and not (has_path or self.is_two_handed)


type Notation = tuple[Morpheme, ...]


def read_all_notations() -> dict[str, Notation]:
    return read_notations() | read_notations(ALPHABET_NOTATION_PATH)


def read_notations(path: Path = NOTATION_PATH) -> dict[str, Notation]:
    """Return the table's rows by form key. Raise ValueError for a malformed or duplicate row."""
    notations: dict[str, Notation] = {}
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()[1:], start=2):
        name, _, text = line.partition("\t")
        try:
            if BUILT_IN_KEY_PREFIX + name in notations:
                raise ValueError("The form has more than one row.")
            notations[BUILT_IN_KEY_PREFIX + name] = parse_notation(text)
        except ValueError as error:
            raise ValueError(f"{path.name}, line {number} ({name}): {error}") from error
    return notations


def parse_notation(text: str) -> Notation:
    """Raises ValueError if `text` is malformed."""
    return tuple(_parse_morpheme(part.split()) for part in text.split(";"))


def _parse_morpheme(tokens: list[str]) -> Morpheme:
    symmetry = Symmetry(tokens.pop(0)) if tokens and tokens[0] in Symmetry else None
    repeats = [token for token in tokens if re.fullmatch("x[1-4]|wag", token)]
    text = " ".join(token for token in tokens if token not in repeats)
    strong_text, separator, weak_text = text.partition("|")
    strong, weak = _parse_hand(strong_text), _parse_hand(weak_text) if separator else None
    if weak and symmetry:
        raise ValueError(f"{symmetry.value!r} defines the weak hand. Remove it, or the '|' part.")
    if weak and len(weak.poses) > 1 and len(weak.poses) != len(strong.poses):
        raise ValueError(f"The weak hand needs 1 pose or {len(strong.poses)}, as the strong hand.")
    if any(pose.is_on_weak_hand for pose in (weak or strong).poses):
        raise ValueError("A site on the other hand needs a weak hand, after '|'.")
    repeat_count = next((int(token[1]) for token in repeats if token != "wag"), None)
    is_two_way = "wag" in repeats
    return Morpheme(strong, weak, symmetry, repeat_count or (2 if is_two_way else None), is_two_way)


def _parse_hand(text: str) -> HandScore:
    poses, oscillations, flags = [KeyPose("", "", "")], [], set()
    for pose_text in text.split(">"):
        pose = replace(poses[-1], location=None, offset=(), arc="", arc_size=0)
        for token in pose_text.split():
            if token in ("carry", "prop"):
                flags.add(token)
            elif oscillation := _parse_oscillation(token):
                oscillations.append(oscillation)
            else:
                pose = _apply_token(pose, token)
        if not (pose.handshape and pose.fingers):
            raise ValueError(
                f"The first pose of {text.strip()!r} needs a handshape and directions."
            )
        poses.append(pose)
    return HandScore(tuple(poses[1:]), tuple(oscillations), "carry" in flags, "prop" in flags)


def _parse_oscillation(token: str) -> Oscillation | None:
    if token in ("twist", "nod", "wave", "wiggle", "rub"):
        return Oscillation(token)
    if match := re.fullmatch(r"O([udfbio]{2})(\d?)", token):
        return Oscillation("circle", match[1], int(match[2] or 0))
    if match := re.fullmatch(rf"~({_LETTERS})(\d?)", token):
        return Oscillation("shake", match[1], int(match[2] or 0))
    if token.startswith("~") and token[1:] in HANDSHAPES:
        return Oscillation("flex", token[1:])
    return None


def _apply_token(pose: KeyPose, token: str) -> KeyPose:
    if token == ".":
        return pose
    if token in HANDSHAPES:
        return replace(pose, handshape=token)
    if match := re.fullmatch(f"({_LETTERS})/({_LETTERS})", token):
        if abs(get_direction(match[1]) @ get_direction(match[2])) > _MAX_AXIS_COSINE:
            raise ValueError(f"In {token!r} the fingers and the palm have the same axis.")
        return replace(pose, fingers=match[1], palm=match[2])
    if re.fullmatch(r"[udfbio]\d+", token):
        return replace(pose, offset=(*pose.offset, (token[0], int(token[1:]))))
    if match := re.fullmatch(rf"\^({_LETTERS})(\d?)", token):
        return replace(pose, arc=match[1], arc_size=int(match[2] or 0))
    if match := re.fullmatch(r"(=|-?\d+),(-?\d+)", token):
        x = None if match[1] == "=" else int(match[1])
        return replace(pose, location=GridPosition(x, int(match[2])))
    if match := re.fullmatch(rf"(\w*)@(\w+)('?)(?::({_LETTERS}))?", token):
        part, site, prime, normal = match.groups("")
        if site in {*BODY_SITES, *HAND_SITES, *FOREARM_SITES} and part in {"", *HAND_SITES}:
            return replace(pose, location=Contact(site, part, normal, bool(prime)))
    raise ValueError(f"Unknown token {token!r}. docs/notation.md lists the valid ones.")
