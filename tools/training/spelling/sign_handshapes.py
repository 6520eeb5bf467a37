"""The letters and digits whose handshape an ordinary sign has, by ASL-LEX's coding."""

from collections.abc import Mapping, Sequence

_CHARACTERS_BY_HANDSHAPE = {
    **{character: character for character in "134578acdefilorstvwy"},
    "bent_1": "x",
    "closed_b": "b",
    "flat_m": "m",
    "flat_n": "n",
    "g": "gq",
    "h": "hu",
    "p": "kp",
}


def find_handshape_characters(variants: Sequence[Mapping[str, str]]) -> str:
    """Return the characters, if all `variants` of a gloss have their handshape throughout."""
    handshapes = {
        variant.get("Handshape")
        if variant.get("FlexionChange") != "1" and "HandshapeM2" not in variant
        else None
        for variant in variants
    }
    return _CHARACTERS_BY_HANDSHAPE.get(handshapes.pop() or "", "") if len(handshapes) == 1 else ""
