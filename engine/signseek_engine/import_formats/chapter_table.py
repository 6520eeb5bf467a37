"""Conversion of a chapter list, as in a YouTube description (`0:05 apple`), to a table."""

import re

from signseek_engine.import_formats.table import RawTable, TableLine

_TIME = r"\d+(?::\d\d){1,2}(?:\.\d+)?"
_CHAPTER_PATTERN = re.compile(
    rf"({_TIME})(?: ?[-\u2013] ?({_TIME}))? +(?:[-\u2013\u2014] +)?([^\t]+)"
)


def parse_chapter_table(text: str) -> RawTable | None:
    """Return None unless every non-empty line is a chapter."""
    lines = [TableLine(0, ["start", "end", "gloss"])]
    for line_number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if match := _CHAPTER_PATTERN.fullmatch(line):
            lines.append(TableLine(line_number, list(match.groups(""))))
        elif line:
            return None
    return RawTable(lines, 0, format_name="a list of chapters") if lines[1:] else None
