"""Decoding of a text file, in a selected or a detected encoding."""

import codecs
from dataclasses import dataclass

from signseek_engine.errors import UnreadableFileError

NOT_A_SHEET_MESSAGE = (
    "The file is not a sheet that can be read. Save it as CSV or XLSX, with no password."
)
_MIN_CERTAIN_CHARACTERS = 10


@dataclass(frozen=True)
class DecodedText:
    """`guessed_encoding` is set if the encoding was detected, and the file may have another."""

    text: str
    guessed_encoding: str = ""


def decode_text(data: bytes, encoding: str = "") -> DecodedText:
    """Decode `data` with `encoding`, or with the detected encoding if `encoding` is empty."""
    if encoding:
        try:
            return DecodedText(data.decode(encoding).removeprefix("\ufeff").replace("\0", ""))
        except LookupError as error:
            raise UnreadableFileError(
                f"“{encoding}” is not a text encoding. Use a name such as utf-8, cp1252, "
                "mac-roman or gbk."
            ) from error
        except ValueError as error:
            raise UnreadableFileError(
                f"The file is not valid {encoding}. Choose another encoding."
            ) from error
    import chardet  # slow to import

    encoding = (
        chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data))[
            "encoding"
        ]
        or ""
    )
    if not encoding and data.count(0) > 1:
        raise UnreadableFileError(NOT_A_SHEET_MESSAGE)
    is_unicode = codecs.lookup(encoding or "utf-8").name.startswith(("utf", "ascii"))
    text = data.decode(encoding or "utf-8", "replace").replace("\0", "")
    is_certain = is_unicode and not _may_be_utf8_by_chance(text, data)
    return DecodedText(text, "" if is_certain else encoding)


def _may_be_utf8_by_chance(text: str, data: bytes) -> bool:
    """A few legacy characters can form valid UTF-8: 学校 in GBK is ѧУ in UTF-8."""
    non_ascii_characters = set(text) - set(map(chr, range(128)))
    return 0 < len(non_ascii_characters) < _MIN_CERTAIN_CHARACTERS and data == text.encode()


def format_encoding_warnings(guessed_encoding: str) -> list[str]:
    message = (
        f"The file does not state its encoding, which was guessed as {guessed_encoding}. "
        "If any letters are wrong, choose the encoding (--encoding NAME)."
    )
    return [message] if guessed_encoding else []
