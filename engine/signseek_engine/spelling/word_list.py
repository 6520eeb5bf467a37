"""The English words and names that spelling is matched against."""

import gzip
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from signseek_engine.util.arrays import FloatArray
from signseek_resources import SPELLING_WORDS_PATH


@dataclass(frozen=True)
class WordList:
    """Sorted lowercase `words`, and the natural logarithm of each one's prior probability."""

    words: list[str]
    log_probabilities: FloatArray

    def iterate_extensions(self, prefix: str) -> Iterator[tuple[str, range]]:
        """Yield each extension of `prefix` by one letter, and the indices of words that have it."""
        start = bisect_right(self.words, prefix)
        while start < len(self.words) and self.words[start].startswith(prefix):
            extension = self.words[start][: len(prefix) + 1]
            stop = bisect_left(self.words, extension + "{", start)  # "{" follows "z" in ASCII
            yield extension, range(start, stop)
            start = stop


@cache
def read_word_list(path: Path = SPELLING_WORDS_PATH) -> WordList:
    """Read rows of a word and its cost, which is -10 times its log probability."""
    cells = gzip.decompress(path.read_bytes()).decode("ascii").split()
    return WordList(cells[::2], np.array(cells[1::2], float) / -10)
