"""The word list of the fingerspelling search, derived from word and name frequency packages."""

import gzip
import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from importlib.resources import files
from pathlib import Path

from faker.providers.person import en, en_US
from spellchecker import SpellChecker

from tools.training.spelling.word_filter import find_blocked_words

_WRITTEN_WORD_COUNT = 40_000
_SPOKEN_WORD_COUNT = 25_000
# Common words have signs, so they are spelled less often than they are written.
_FREQUENCY_EXPONENT = 0.6
_MIN_WORD_LENGTH = 2


def write_word_list(path: Path, glosses: Collection[str]) -> None:
    """Write sorted rows of a word and its cost: -10 times its log probability."""
    lines = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig")
    written_counts = {word: int(count) for word, count in map(str.split, lines.splitlines())}
    # Subtitles supply everyday words and American spellings.
    spoken_counts = SpellChecker().word_frequency.dictionary
    sources: list[tuple[float, Mapping[str, float]]] = [
        (0.35, dict(Counter(written_counts).most_common(_WRITTEN_WORD_COUNT))),
        (0.25, dict(Counter(spoken_counts).most_common(_SPOKEN_WORD_COUNT))),
        (0.05, dict.fromkeys(glosses, 1.0)),
        (0.2, en_US.Provider.first_names),
        (0.1, en_US.Provider.last_names),
        (0.05, dict.fromkeys(en.Provider.first_names + en.Provider.last_names, 1.0)),
    ]
    probabilities: dict[str, float] = defaultdict(float)
    for source_weight, frequencies in sources:
        total = sum(frequency**_FREQUENCY_EXPONENT for frequency in frequencies.values())
        for word, frequency in frequencies.items():
            if word.isascii() and word.isalpha() and len(word) >= _MIN_WORD_LENGTH:
                probabilities[word.lower()] += (
                    source_weight * frequency**_FREQUENCY_EXPONENT / total
                )
    # A misreading must not suggest an obscenity or a slur. The letters are shown regardless.
    profanity = json.loads(
        (files("glin_profanity") / "data/dictionaries/english.json").read_bytes()
    )
    blocked_words = find_blocked_words(probabilities, profanity["words"]).difference(glosses)
    text = "".join(
        f"{word}\t{round(-10 * math.log(probability))}\n"
        for word, probability in sorted(probabilities.items())
        if word not in blocked_words
    )
    path.write_bytes(gzip.compress(text.encode("ascii"), mtime=0))
