"""The network's output classes: the CTC blank, then letters, digits and symbols."""

import string

from signseek_engine.util.arrays import FloatArray

BLANK = 0
# Symbols are never output. As classes of their own, they are not mistaken for letters.
SYMBOLS = "-./+"
CHARACTERS = string.ascii_lowercase + string.digits + SYMBOLS
CLASS_COUNT = 1 + len(CHARACTERS)
CLASS_INDICES = {character: index for index, character in enumerate(CHARACTERS, 1)}
FIRST_SYMBOL = CLASS_INDICES[SYMBOLS[0]]
# Only the context distinguishes these digits from the letter with the same handshape.
LETTERS_BY_DIGIT = {"0": "o", "2": "v", "6": "w", "9": "f"}


def encode_text(text: str) -> list[int]:
    """Return the class indices of those characters of `text` that have one."""
    return [CLASS_INDICES[character] for character in text if character in CLASS_INDICES]


def replace_ambiguous_digits(text: str) -> str:
    """Replace 0, 2, 6 and 9 in `text` with the letter that has the same handshape."""
    return text.translate(str.maketrans(LETTERS_BY_DIGIT))


def merge_ambiguous_digits(class_probabilities: FloatArray) -> FloatArray:
    """Return a copy, shape (..., CLASS_COUNT), in which 0, 2, 6 and 9 count as their letters."""
    merged = class_probabilities.astype(float)
    for digit, letter in LETTERS_BY_DIGIT.items():
        merged[..., CLASS_INDICES[letter]] += merged[..., CLASS_INDICES[digit]]
        merged[..., CLASS_INDICES[digit]] = 0
    return merged
