"""Random text for synthetic spelling."""

import string

import numpy as np

from signseek_engine.spelling.alphabet import BLANK, encode_text
from signseek_engine.spelling.word_list import WordList

_ITEM_COUNT = 40_000
_SEPARATORS = [*" " * 7, *[""] * 9, *"../-"]


def generate_class_stream(word_list: WordList, rng: np.random.Generator) -> list[int]:
    """Return the class indices of words, numbers and random letters. A blank is a pause."""
    probabilities = np.exp(word_list.log_probabilities)
    word_indices = rng.choice(
        len(probabilities), _ITEM_COUNT, p=probabilities / probabilities.sum()
    )
    stream = []
    for word_index, kind in zip(word_indices, rng.random(_ITEM_COUNT), strict=True):
        if kind < 0.62:
            text = word_list.words[word_index]
        elif kind < 0.76:  # these supply the letters that English seldom uses
            text = "".join(rng.choice(list(string.ascii_lowercase), rng.integers(1, 8)))
        else:
            group_lengths = rng.integers(2, 6, rng.integers(1, 4))
            groups = ("".join(rng.choice(list(string.digits), size)) for size in group_lengths)
            text = "+" * (rng.random() < 0.1) + "-".join(groups)
        separator = _SEPARATORS[rng.integers(len(_SEPARATORS))]
        stream += encode_text(text + separator) + [BLANK] * (separator == " ")
    return stream
