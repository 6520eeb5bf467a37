"""The importable fields of a spreadsheet, and their detection from column headings."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache

from signseek_engine.errors import UnreadableFileError
from signseek_engine.metadata.glosses import make_gloss_key


class ImportField(StrEnum):
    GLOSS = "gloss"
    FILE = "file"
    WORDS = "words"
    TOPICS = "topics"
    NOTES = "notes"
    PART_OF_SPEECH = "part_of_speech"
    DEFINITION = "definition"  # a heading `meaning` denotes WORDS
    EXAMPLE_SENTENCE = "example_sentence"
    SENSE = "sense"
    LIST = "list"
    SIGNER = "signer"
    SOURCE = "source"
    LICENCE = "licence"
    VIEW = "view"
    START = "start"
    END = "end"
    DURATION = "duration"  # used only with a start and no end
    HANDEDNESS = "handedness"
    HANDS = "hands"
    LOCATION = "location"
    HANDSHAPE = "handshape"
    MOVEMENT = "movement"
    UNCONFIRMED = "unconfirmed"  # in a CSV export: "model-labelled: words; estimated: hands"


ColumnMapping = dict[ImportField, int]  # zero-based column indices

_TIME_UNIT_SUFFIX_PATTERN = "(time)?(in)?(s|secs?|seconds|ms|msec|milliseconds|frames?)?"
_SIGN_LANGUAGE_PATTERN = r"(\w{1,3}s[lg]|ls\w|dgs|ngt|vgt|lis|auslan|libras|\w*signlanguage)"
# Headings that contain "gloss". `Gloss ID`, `Gloss start` and `Glossary` must not match.
_EXPLICIT_GLOSS_PATTERNS = (
    r"gloss (annotation)?idgloss\w* "
    rf"{_SIGN_LANGUAGE_PATTERN}(sign|id)?gloss(es)?|gloss(es)?(in)?{_SIGN_LANGUAGE_PATTERN} "
    r"lemmaidgloss\w*|gloss(es|name|text|label|word|1)|(sign|main|primary|entry)gloss|gloss?[ae] "
    "englishgloss|glossenglish"
)
# "Sign" and "word" in other languages.
_TRANSLATED_GLOSS_PATTERNS = (
    "gebärde|gebaar|signe|seña|signo|sinal|segno|жест "
    "wort|woord|mot|palabra|palavra|parola|słowo|слово|词语|詞語|单词|単語|단어"
)
# Space-separated patterns for a normalised heading, in order of priority.
_HEADING_PATTERNS = {
    ImportField.GLOSS: (
        f"{_EXPLICIT_GLOSS_PATTERNS} word label sign term english(word)? "
        + _TRANSLATED_GLOSS_PATTERNS
    ),
    ImportField.FILE: "file filename videofile(name)? video (file|video)?path clip pose(file)?",
    ImportField.WORDS: (
        r"words english(words?)? word translations? meanings? keywords "
        r"(senses|keywords|translations)english senses\w*"
    ),
    ImportField.TOPICS: "topics? category categories themes? tags?",
    ImportField.NOTES: "notes? comments? remarks? description",
    ImportField.LIST: "lists? wordlist lesson unit",
    ImportField.SIGNER: "signer(id|name)? participant(id)? consultant",
    ImportField.SOURCE: "source",
    ImportField.LICENCE: "licen[cs]e",
    ImportField.VIEW: "(camera)?(view|angle)",
    ImportField.START: f"(start|begin|onset){_TIME_UNIT_SUFFIX_PATTERN} framestart",
    ImportField.END: f"(end|stop|offset){_TIME_UNIT_SUFFIX_PATTERN} frameend",
    ImportField.HANDEDNESS: "handedness (dominant|strong)hand",
    ImportField.HANDS: "(numberof)?hands",
    ImportField.LOCATION: "location",
    ImportField.HANDSHAPE: "handshape",
    ImportField.MOVEMENT: "movement",
    ImportField.UNCONFIRMED: "unconfirmed",
    ImportField.PART_OF_SPEECH: "partofspeech wordclass",
    ImportField.DEFINITION: "definition",
    ImportField.EXAMPLE_SENTENCE: "examplesentence",
    ImportField.SENSE: "sense senselabel",
}


@lru_cache(maxsize=1024)
def normalise_heading(heading: str) -> str:
    """Return a comparison key that is equal for `File name`, `file_name` and `FileName`."""
    return re.sub(r"\W", "", make_gloss_key(heading))


def guess_column_mapping(headings: Sequence[str]) -> ColumnMapping:
    keys = list(map(normalise_heading, headings))
    columns = ColumnMapping()
    for field, patterns in _HEADING_PATTERNS.items():
        matching_indices = (
            index
            for pattern in map(re.compile, patterns.split())
            for index, key in enumerate(keys)
            if pattern.fullmatch(key) and index not in columns.values()
        )
        if (index := next(matching_indices, None)) is not None:
            columns[field] = index
    return columns


def find_column_index(name: str, headings: Sequence[str]) -> int:
    """Return the zero-based index for `name`, which is a heading or a column number from 1."""
    keys = list(map(normalise_heading, headings))
    if name.isdecimal() and 0 < int(name) <= len(headings):
        return int(name) - 1
    if normalise_heading(name) in keys:
        return keys.index(normalise_heading(name))
    raise UnreadableFileError(
        f"It has no column “{name}”. Its columns are: {format_name_list(headings)}."
    )


def format_name_list(names: Sequence[str], max_count: int = 12) -> str:
    truncated_names = [name[:60] for name in names[:max_count]]
    return ", ".join([*truncated_names, "..."] if names[max_count:] else truncated_names)
