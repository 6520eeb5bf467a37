"""The spelled words of a clip that may also contain signs."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from signseek_engine.errors import NoSignError
from signseek_engine.spelling.detection import find_spelled_stretches
from signseek_engine.spelling.reader import SpellingReading, read_spelling
from signseek_engine.tracking.track import Track

SPELLED_GLOSS_PREFIX = "fs-"  # the convention of ASL transcription
MAX_SIGN_OVERLAP = 0.5  # the fraction of an ordinary sign that may be within a spelled word
_MIN_GLOSS_WORD_SCORE = 0.5  # below this, the gloss has the raw letters
_MIN_LETTER_COUNT = 2  # one letter alone is a sign


@dataclass(frozen=True)
class SpelledWord:
    start_seconds: float
    end_seconds: float
    reading: SpellingReading

    @property
    def gloss(self) -> str:
        words = (word.word for word in self.reading.words if word.score >= _MIN_GLOSS_WORD_SCORE)
        return SPELLED_GLOSS_PREFIX + next(words, self.reading.text)

    def measure_overlap(self, start_seconds: float, end_seconds: float) -> float:
        """Return the fraction of that time range that is within this word."""
        overlap = min(end_seconds, self.end_seconds) - max(start_seconds, self.start_seconds)
        return overlap / (end_seconds - start_seconds) if overlap > 0 else 0

    def covers_range(self, start_seconds: float, end_seconds: float) -> bool:
        """Return whether more of that time range is within this word than of an ordinary sign."""
        return self.measure_overlap(start_seconds, end_seconds) > MAX_SIGN_OVERLAP


def read_spelled_words(
    track: Track, track_at_full_rate: Callable[[float, float], Track] | None = None
) -> list[SpelledWord]:
    """Return the words in time order.

    `track_at_full_rate` is called with the start and end of each stretch that looks spelled.
    Without it, `track` itself is read.
    """
    words = []
    for stretch in find_spelled_stretches(track):
        time_range = stretch.start_seconds, stretch.end_seconds
        with suppress(NoSignError):
            reading = read_spelling((track_at_full_rate or track.slice_by_time)(*time_range))
            if len(reading.letters) >= _MIN_LETTER_COUNT:
                words.append(SpelledWord(*time_range, reading))
    return words


def find_longest_word(words: Iterable[SpelledWord]) -> SpelledWord | None:
    return max(words, key=lambda word: len(word.reading.letters), default=None)
