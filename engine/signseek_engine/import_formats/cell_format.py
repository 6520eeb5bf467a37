"""The text that a spreadsheet displays for a number or date, in the formats that typing produces.

openpyxl reports a cell's format code (ECMA-376, 18.8.31) and does not apply it.
"""

import datetime
import re
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

# Quoted text, an escaped character, a currency symbol, or a colour, locale or padding code.
_LITERAL_PATTERN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_NUMBER_PATTERN = re.compile(
    _LITERAL_PATTERN.pattern
    + r"|(?P<fraction>(?:[#0]\\? )?[?#]+/(?:[?#]+|\d+))"
    + r"|(?P<digits>[#0][#0,]*(?:\.[#0]+)?)|(?P<other>.)"
)
_DATE_PATTERN = re.compile(
    _LITERAL_PATTERN.pattern + r"|(?P<code>AM/PM|y+|m+|d+|h+|s+)|(?P<other>.)", re.IGNORECASE
)
_STRFTIME_CODES = {
    **{"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "dddd": "%A", "ddd": "%a"},
    "am/pm": "%p",
}


def format_displayed_text(value: object, number_format: str) -> str | None:
    """Return `value` as `number_format` displays it, or None if that format is not supported."""
    sections = number_format.split(";")
    if isinstance(value, datetime.date | datetime.time):
        return _format_date(value, sections[0])
    if not isinstance(value, int | float):
        return None
    if value < 0 and len(sections) > 1:
        return _format_number(-value, sections[1])
    text = _format_number(abs(value), sections[0])
    return f"-{text}" if text and value < 0 else text


def _get_literal_text(token: re.Match[str]) -> str:
    return token[1] or token[2] or token[3] or token["other"] or ""


def _format_number(value: float, section: str) -> str | None:
    tokens = list(_NUMBER_PATTERN.finditer(section))
    placeholders = [token for token in tokens if token["fraction"] or token["digits"]]
    if len(placeholders) != 1:  # such as scientific notation or a telephone number
        return None
    number = Decimal(f"{value:.15g}") * 100 ** sum(token["other"] == "%" for token in tokens)
    placeholder = placeholders[0]
    format_placeholder = _format_fraction if placeholder["fraction"] else _format_decimal
    number_text = format_placeholder(number, placeholder[0])
    parts = (number_text if token is placeholder else _get_literal_text(token) for token in tokens)
    return "".join(parts).strip()


def _format_decimal(number: Decimal, code: str) -> str:
    integer_code, _, decimal_code = code.partition(".")
    scale = 10 ** len(decimal_code)
    integer, remainder = divmod(int((number * scale).to_integral_value(ROUND_HALF_UP)), scale)
    integer_text = f"{integer:0{integer_code.count('0')}{',' if ',' in integer_code else ''}d}"
    decimals = f"{remainder:0{len(decimal_code)}d}".rstrip("0").ljust(decimal_code.count("0"), "0")
    return f"{integer_text}.{decimals}" if decimals else integer_text


def _format_fraction(number: Decimal, code: str) -> str:
    denominator_code = code.rpartition("/")[2]
    if denominator_code.isdigit() and (denominator := int(denominator_code)):
        numerator = round(number * denominator)
    else:
        fraction = Fraction(number).limit_denominator(10 ** len(denominator_code) - 1)
        numerator, denominator = fraction.as_integer_ratio()
    if " " not in code:
        return f"{numerator}/{denominator}"
    integer, numerator = divmod(numerator, denominator)
    return f"{integer or ''} {numerator}/{denominator}".strip() if numerator else str(integer)


def _format_date(value: datetime.date | datetime.time, section: str) -> str:
    tokens = list(_DATE_PATTERN.finditer(section))
    codes = [token["code"].lower() for token in tokens if token["code"]]
    directives = {"y": "%Y", "d": "%d", "h": "%I" if "am/pm" in codes else "%H", "s": "%S"}
    fields = []
    for previous, code, following in zip(["", *codes], codes, [*codes[1:], ""], strict=False):
        if code in _STRFTIME_CODES:
            fields.append(value.strftime(_STRFTIME_CODES[code]))
        else:
            is_minute = previous.startswith("h") or following.startswith("s")
            directive = directives.get(code[0], "%M" if is_minute else "%m")
            fields.append(f"{int(value.strftime(directive)):0{len(code)}d}")
    parts = (fields.pop(0) if token["code"] else _get_literal_text(token) for token in tokens)
    return "".join(parts).strip()
