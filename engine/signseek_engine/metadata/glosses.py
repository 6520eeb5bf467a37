"""Normalisation and parsing of glosses and English words, and online dictionary URLs."""

import re
import unicodedata
from functools import lru_cache
from itertools import accumulate, filterfalse
from urllib.parse import quote

ONLINE_DICTIONARY_URL = "https://www.signasl.org/sign/"

_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_DECIMAL_PART = r"(?<!\d,\d,)(?<!\d,\d\d,)\d\d?\b(?!,\d)"  # of 0,5 but not of 1,2,3
# A comma, unless it is a thousands or decimal separator.
_COMMA = rf"(?<!\d),|,(?!(?:\d\d,){{0,3}}\d{{3}}(?!\d)|{_DECIMAL_PART})"
# Includes the Arabic and Chinese commas.
_WORD_SEPARATOR_PATTERN = re.compile(rf"[\r\n\t;\u060c\u3001\uff0c]|{_COMMA}")
# A slash between digits belongs to a fraction.
_GLOSS_SEPARATOR_PATTERN = re.compile(rf";|(?<!\d)/|/(?!\d)|{_COMMA}")
_BRACKET_PATTERN = re.compile(r"[][()\uff08\uff09\r\n\t]")
_OPENING_BRACKETS = {")": "(", "]": "[", "\uff09": "\uff08"}
_BULLET_PATTERN = re.compile(r"^([-*\u2013\u2022\u25e6]|\d+[.)])\s+")
_INNER_HYPHEN_PATTERN = re.compile(r"(?<=\w)-(?=\w)")
_APOSTROPHE_REMOVAL_TABLE = dict.fromkeys(map(ord, "'\u2019"))


def normalise_text(text: str) -> str:
    """Return `text` in NFC, with whitespace and control characters collapsed to single spaces."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    return " ".join(unicodedata.normalize("NFC", _CONTROL_CHARACTER_PATTERN.sub(" ", text)).split())


@lru_cache(maxsize=64)  # storing an entry needs the key of each of its words several times
def make_gloss_key(gloss: str) -> str:
    """Return the comparison key of `gloss`: `Thank_You` and `thank you` have the same key."""
    return normalise_text(gloss.replace("_", " ")).casefold()


def split_gloss_into_words(gloss: str) -> list[str]:
    """Return the English words in `gloss`: `this/it` contains two."""
    parts = _split_outside_brackets(make_gloss_key(gloss), _GLOSS_SEPARATOR_PATTERN)
    return [word for word in map(str.strip, parts) if word] or [gloss]


def parse_word_list(text: str, *, keep_single_marker: bool = False) -> list[str]:
    """Split `text` at newlines, tabs, commas and semicolons, and strip bullets and numbering.

    Commas and semicolons inside brackets are not separators: `sit (chair, sofa)` is one word.
    With `keep_single_marker`, a number or a minus sign that marks only one word is not list
    formatting, as in `1. place` and `- 5`.
    """
    words = list(map(normalise_text, _split_outside_brackets(text, _WORD_SEPARATOR_PATTERN)))
    marked_words = list(filter(_BULLET_PATTERN.match, words))
    is_single_marker = len(marked_words) == 1 and re.match(r"\d|[-\u2013] \d", marked_words[0])
    if not (keep_single_marker and is_single_marker):
        words = [_BULLET_PATTERN.sub("", word) for word in words]
    return [word for word in words if word]


def _split_outside_brackets(text: str, separator_pattern: re.Pattern[str]) -> list[str]:
    """Split `text` at `separator_pattern`, except inside a bracket pair on one line."""
    if not _BRACKET_PATTERN.search(text):
        return separator_pattern.split(text)
    depth_changes = [0] * len(text)
    open_indices: list[int] = []
    for match in _BRACKET_PATTERN.finditer(text):
        if match[0].isspace():
            open_indices.clear()
        elif match[0] not in _OPENING_BRACKETS:
            open_indices.append(match.start())
        elif open_indices and text[open_indices[-1]] == _OPENING_BRACKETS[match[0]]:
            depth_changes[open_indices.pop()] = 1
            depth_changes[match.start()] = -1
    depths = list(accumulate(depth_changes))
    parts = []
    start_index = 0
    for match in separator_pattern.finditer(text):
        if not depths[match.start()]:
            parts.append(text[start_index : match.start()])
            start_index = match.end()
    return [*parts, text[start_index:]]


def build_online_dictionary_url(gloss: str) -> str:
    return ONLINE_DICTIONARY_URL + quote(
        split_gloss_into_words(gloss)[0].replace(" ", "-"), safe=""
    )


def to_search_text(text: str) -> str:
    """Remove case, accents and apostrophes, and replace hyphens between words with spaces."""
    decomposed_text = unicodedata.normalize("NFKD", make_gloss_key(text)).translate(
        _APOSTROPHE_REMOVAL_TABLE
    )
    if not decomposed_text.isascii():
        decomposed_text = "".join(filterfalse(unicodedata.combining, decomposed_text))
    return _INNER_HYPHEN_PATTERN.sub(" ", decomposed_text)
