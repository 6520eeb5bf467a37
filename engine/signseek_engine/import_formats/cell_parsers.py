"""Parsers for hand-typed spreadsheet cells. An ambiguous cell raises UnreadableFileError."""

import math
import re
import unicodedata
from functools import lru_cache

from signseek_engine.errors import UnreadableFileError
from signseek_engine.import_formats.asl_lex_reader import map_asl_lex_value
from signseek_engine.import_formats.column_mapping import normalise_heading
from signseek_engine.import_formats.row import ClipRange, TimeUnit
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.metadata.description import ASPECT_VALUES, ONE_HAND, TWO_HANDS, Aspect
from signseek_engine.metadata.glosses import normalise_text, parse_word_list

# A leading apostrophe prevents a spreadsheet from evaluating a cell as a formula.
_FORMULA_ESCAPE_PATTERN = re.compile(r"'\s*[-=+@]")
_FORMULA_ERROR_PATTERN = re.compile(r"#(N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!)")
_OPEN_END_PATTERN = re.compile(r"-1([.,]0+)?|0+([:.,]0+)*|(?i:end|inf)")
_RANGE_PATTERN = re.compile(r"(\d[\d:.,]*) ?(?:[-\u2013\u2014]|-->|to|; ) ?(\d[\d:.,]*)")
_AUTO_CONVERTED_DATE_PATTERN = re.compile(r"\d{4}-\d\d-\d\d 00:00:00")
# Compared after `normalise_heading`, so `-`, `?` and `N/A` also match.
_BLANK_VALUES = {"", "na", "null", "nan", "unknown"}
_CLOCK_TIME_PATTERN = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d(?:[.,]\d+)?)")
_TIMECODE_PATTERN = re.compile(r"(\d\d?)[:;](\d\d)[:;](\d\d)([:;])(\d\d)")
_SPELLED_TIME_PATTERN = re.compile(
    r"(?=\d)(?:(\d{1,3}) ?h ?)?(?:(\d{1,4}) ?m(?:in)? ?)?(?:(\d{1,6}(?:\.\d+)?) ?s(?:ecs?)?)?"
)
_NUMBER_PATTERN = re.compile(r"(\d{1,12}([.,]\d*)?|[.,]\d+)([eE][-+]?0?\d)?")
_GROUPED_DIGITS_PATTERN = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_HAND_COUNT_PATTERNS = {
    ONE_HAND: "(1|one)(hand|handed|h)?",
    TWO_HANDS: "(2|two|both)(hands?|handed|[hsan])?",
}


def unescape_formula(cell: str) -> str:
    is_escaped = cell.startswith("'") and _FORMULA_ESCAPE_PATTERN.match(
        unicodedata.normalize("NFKC", cell)
    )
    return cell[1:] if is_escaped else cell


def is_blank_cell(cell: str) -> bool:
    """Return whether `cell` is empty or a placeholder such as `-` or `NA`. Not for free text."""
    return normalise_heading(cell) in _BLANK_VALUES


def parse_gloss(cell: str) -> str:
    if _FORMULA_ERROR_PATTERN.fullmatch(cell) or _AUTO_CONVERTED_DATE_PATTERN.fullmatch(cell):
        raise UnreadableFileError(
            f"The spreadsheet made “{cell}” of its gloss. Type it again after an apostrophe."
        )
    return normalise_text(cell)


def parse_list_names(cell: str) -> tuple[str, ...]:
    """Split `cell` at semicolons and newlines only, because list names may contain commas."""
    return tuple(filter(None, map(normalise_text, re.split("[;\n]", cell))))


def parse_camera_angle(cell: str) -> CameraAngle:
    key = normalise_heading(cell)
    for view in CameraAngle:
        if key.startswith(view) or is_blank_cell(cell):
            return view
    raise UnreadableFileError(f"Its view is “{cell}”. Write front, side or face.")


def parse_handedness(cell: str) -> str:
    """Return "left", "right" or "".

    A hand count gives "": some corpora use the heading "handedness" for the number of hands.
    """
    if side_match := re.fullmatch("(l(eft)?|r(ight)?)(h|hand|handed)?", normalise_heading(cell)):
        return "left" if side_match[1].startswith("l") else "right"
    if is_blank_cell(cell) or parse_aspect_value(Aspect.HANDS, cell):
        return ""
    raise UnreadableFileError(f"Its handedness is “{cell}”. Write left or right.")


@lru_cache(maxsize=1024)
def parse_aspect_value(aspect: Aspect, cell: str) -> str | None:
    """Return the aspect value that `cell` names in full, in part or in ASL-LEX terms, or None."""
    key = normalise_heading(cell)
    for value in ASPECT_VALUES[aspect]:
        if key in map(normalise_heading, [value, *value.split(" or ")]):
            return value
        if value in _HAND_COUNT_PATTERNS and re.fullmatch(_HAND_COUNT_PATTERNS[value], key):
            return value
    return map_asl_lex_value(aspect, cell)


def parse_words(cell: str, *, is_numbered: bool) -> tuple[str, ...]:
    """Split `cell` into words. Signbank writes its numbered senses as `1. a, b | 2. c`."""
    text = re.sub(r"\s\|\s", "\n", cell)
    return tuple(parse_word_list(text, keep_single_marker=not is_numbered))


def parse_clip_range(
    start_cell: str, end_cell: str, unit: TimeUnit, duration_cell: str = ""
) -> ClipRange | None:
    """Return None if all cells are blank. An end of 0 or -1 is the video's end, like a blank."""
    if not end_cell and (range_match := _RANGE_PATTERN.fullmatch(start_cell)):
        start_cell, end_cell = range_match.groups()
    if all(map(is_blank_cell, (start_cell, end_cell, duration_cell))):
        return None
    start = 0 if start_cell == "-1" else _parse_time(start_cell, unit, 0)
    if _OPEN_END_PATTERN.fullmatch(end_cell):
        return ClipRange(start, math.inf, unit)
    duration = _parse_time(duration_cell, unit, 0) or math.inf
    # A range of frames includes its end.
    end = _parse_time(end_cell, unit, round(start + duration, 6) - (unit is TimeUnit.FRAMES))
    if end <= start:
        raise UnreadableFileError(f"Its end, {end_cell}, is not after its start. Check both.")
    return ClipRange(start, end, unit)


def is_timecode(cell: str) -> bool:
    return bool(_TIMECODE_PATTERN.fullmatch(cell))


def convert_timecode(cell: str, frame_rate: float, *, is_drop_frame: bool = False) -> str:
    """Convert an `hh:mm:ss:ff` timecode to seconds. Other text is returned unchanged."""
    if not (match := _TIMECODE_PATTERN.fullmatch(cell)):
        return cell
    seconds = int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3])
    # Drop-frame timecode, which `;` also marks, follows real time. Non-drop counts 30 at 29.97 fps.
    frames_per_second = frame_rate if is_drop_frame or match[4] == ";" else round(frame_rate)
    return f"{(seconds * frames_per_second + int(match[5])) / frame_rate:.4f}"


def _parse_time(cell: str, unit: TimeUnit, default: float) -> float:
    if is_blank_cell(cell):
        return default
    text = unicodedata.normalize("NFKC", cell)
    in_seconds = unit is TimeUnit.SECONDS
    if in_seconds and (
        clock_match := _CLOCK_TIME_PATTERN.fullmatch(text) or _SPELLED_TIME_PATTERN.fullmatch(text)
    ):
        return (
            int(clock_match[1] or 0) * 3600
            + int(clock_match[2] or 0) * 60
            + float((clock_match[3] or "0").replace(",", "."))
        )
    text = text.removesuffix("s").strip() if in_seconds else text
    if grouped_match := _GROUPED_DIGITS_PATTERN.fullmatch(text):
        may_be_decimal = grouped_match[1] in ".," and not (grouped_match[2] or grouped_match[3])
        if may_be_decimal and grouped_match[1] == ("," if in_seconds else "."):
            raise UnreadableFileError(
                f"The time “{cell}” could be thousands or a fraction. Write it like 1500 or 1.5."
            )
        text = text if may_be_decimal and in_seconds else text.replace(grouped_match[1], "")
    if not _NUMBER_PATTERN.fullmatch(text):
        example = "1.5 or 0:01.5" if in_seconds else "1500"
        raise UnreadableFileError(f"“{cell}” is not a time in {unit}. Write it like {example}.")
    return float(text.replace(",", "."))
