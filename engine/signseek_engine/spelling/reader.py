"""Reading of a track that is known to be spelled."""

from dataclasses import dataclass

from signseek_engine.errors import NoSignError
from signseek_engine.spelling.alphabet import BLANK
from signseek_engine.spelling.hand_sequence import extract_hand_sequences
from signseek_engine.spelling.letters import SpelledLetter, decode_letters
from signseek_engine.spelling.network import (
    FramePredictions,
    SpellingNetwork,
    get_spelling_network,
)
from signseek_engine.spelling.word_list import read_word_list
from signseek_engine.spelling.word_search import MAX_LETTER_COUNT, WordCandidate, find_likely_words
from signseek_engine.tracking.track import Track

DEFAULT_WORD_COUNT = 5
NO_RAISED_HAND_MESSAGE = (
    "No raised hand was seen. Spell beside your shoulder, with the whole hand in view."
)


@dataclass(frozen=True)
class SpellingReading:
    """The letters as they were read, and the likeliest words, best first. Both may be empty."""

    letters: list[SpelledLetter]
    words: list[WordCandidate]

    @property
    def text(self) -> str:
        return "".join(letter.character for letter in self.letters)


def read_spelling(
    track: Track,
    max_word_count: int = DEFAULT_WORD_COUNT,
    network: SpellingNetwork | None = None,
) -> SpellingReading:
    """Read all of `track` as one spelling, by either hand. It is most accurate at 30 fps.

    Raises:
        NoSignError: If no hand is raised.
    """
    if (predictions := predict_spelling_hand(track, network)) is None:
        raise NoSignError(NO_RAISED_HAND_MESSAGE)
    letters = decode_letters(predictions)
    # The word list has no one-letter word, so a single letter would match only improbable ones.
    if not (max_word_count and 1 < len(letters) <= MAX_LETTER_COUNT):
        return SpellingReading(letters, [])
    words = find_likely_words(predictions, read_word_list(), max_word_count)
    return SpellingReading(letters, words)


def predict_raised_hands(track: Track, network: SpellingNetwork | None) -> list[FramePredictions]:
    """Return the predictions for each hand that is ever raised. `network` defaults to ours."""
    hands = extract_hand_sequences(track)
    network = network or get_spelling_network()
    return [network.predict_frames(hand) for hand in hands if hand.presence.any()]


def predict_spelling_hand(track: Track, network: SpellingNetwork | None) -> FramePredictions | None:
    """Return the predictions for the hand that spells the most, or None if neither is raised."""
    return max(predict_raised_hands(track, network), key=count_spelled_frames, default=None)


def count_spelled_frames(hand: FramePredictions) -> float:
    return float(hand.spelling_probabilities @ (1 - hand.class_probabilities[:, BLANK]))
