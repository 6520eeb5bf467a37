"""Extraction of a gloss from the name of a clip or of its directory."""

import re
from collections.abc import Iterable

from signseek_engine.metadata.glosses import normalise_text

# File managers name a duplicate "book (2)" or "book - Copy", and editors export "book_01".
_COPY_SUFFIX_PATTERN = re.compile(r"(?<=\S)( - Copy)?( ?\(\d+\))?$|(?<=[^\W\d_])[_ -]0\d{1,2}$")
# Finder names a duplicate "book copy". Without its original it may be a gloss: "hard copy".
_FINDER_COPY_PATTERN = re.compile(r" copy( \d+)?$")
_SERIAL_NUMBER_PATTERN = re.compile(
    r"(\d{1,4}(\. ?|\) ?| [-\u2013] |- |[-_]{2})|[(\[]\d+[)\]] ?|0\d+[-_ ]|#\d+ )(?=[^\W\d_])"
    r"|\d{1,4}(\. |\) | [-\u2013] )(?=\S)"
)
# This number may also be part of the gloss, as in "1 dollar".
_LEADING_NUMBER_PATTERN = re.compile(r"(?:\d{1,2}[-._])?(\d{1,5})\.?[-_ ](\D.*)")
_CAMERA_NAME_PATTERN = re.compile(
    r"""
    (trim\.)?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}
    | (img|vid|mvi|mov|dsc[fn]?|pxl|gopr|g[hxp]|dji|ma[hq]|pict|sam|gmt|c|p)[_ -]?e?\d{4}.*
    | (video|movie|clip|win|photo|recording|signal|zoom|rpreplay_final)[_ -]?\d{4}.*
    | (whatsapp\ video|screen[_ ]?record(ing|er)?|screencast(\ from)?|movie\ on)[_ -]?\d.*
    | (take|clip|video|vid|img|recording|untitled|zoom)[_ -]?\d+
    | (19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d([-_. t]+\d[-_.\d ]*)?
    | untitled(\ (video|project))? | (my\ movie|new\ recording)(\ \d+)?
    | 00\d{3,}
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_camera_name(name: str) -> bool:
    """Return whether a camera or a recorder generated `name`, which is therefore no gloss."""
    return bool(_CAMERA_NAME_PATTERN.fullmatch(normalise_text(name)))


def parse_glosses(sibling_names: Iterable[str]) -> dict[str, str]:
    """Return the gloss for each of one directory's names, or "" if a name contains none."""
    stems = {name: _COPY_SUFFIX_PATTERN.sub("", normalise_text(name)) for name in sibling_names}
    stems = {name: "" if is_camera_name(stem) else stem for name, stem in stems.items()}
    all_stems = set(stems.values())
    for name, stem in stems.items():
        if (original_stem := _FINDER_COPY_PATTERN.sub("", stem)) in all_stems:
            stems[name] = original_stem
    is_numbered = _is_numbered_sequence(set(stems.values()) - {""})
    glosses = {}
    for name, stem in stems.items():
        if serial_match := _SERIAL_NUMBER_PATTERN.match(stem):
            stem = stem[serial_match.end() :]
        elif is_numbered and (number_match := _LEADING_NUMBER_PATTERN.fullmatch(stem)):
            stem = number_match[2]
        glosses[name] = "" if is_camera_name(stem) else stem.strip()
    return glosses


def _is_numbered_sequence(stems: set[str]) -> bool:
    """True for "1 apple", "2 book", "3 milk"; false for "1 dollar", "2 dollars", "3 dollars"."""
    matches = [match for match in map(_LEADING_NUMBER_PATTERN.fullmatch, stems) if match]
    if len(matches) < max(2, len(stems)):
        return False
    numbers = sorted(int(match[1]) for match in matches)
    words = {match[2].casefold().removesuffix("s") for match in matches}
    is_consecutive = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    is_zero_padded = any(re.match(r"0\d", match[1]) for match in matches)
    return is_zero_padded or (is_consecutive and len(words) == len(matches))
