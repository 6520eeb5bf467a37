"""Detection of spelling among ordinary signs. It needs no more than about 10 frames a second."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from signseek_engine.spelling.hand_sequence import HandSequence, extract_hand_sequences
from signseek_engine.spelling.letters import SpelledLetter, decode_letters
from signseek_engine.spelling.network import SpellingNetwork, get_spelling_network
from signseek_engine.tracking.track import KNUCKLES, Track
from signseek_engine.util.arrays import BoolArray, FloatArray

_MIN_SPELLING_PROBABILITY = 0.5  # of each letter in a stretch, unless it is a steady hold
_MAX_PAUSE_SECONDS = 2.0  # between letters; a beginner may drop the hand
# The sum, over distinct letters, of the letter's probability times its weight.
MIN_EVIDENCE = 1.9
_MARGIN_SECONDS = 0.15
# To the network, which sees one hand and no body, a letter between two rests resembles a sign. So
# a steady hold has a minimum weight, at which three different ones are a stretch.
_STEADY_HOLD_WEIGHT = 0.7
_MIN_HOLD_SECONDS = 0.25  # the tracker may find a rising hand late
_MIN_HOLD_PROBABILITY = 0.5
_MAX_HOLD_DEVIATION = 0.06  # shoulder widths: the median distance from the hold's median position
_MOVING_LETTERS = "jz"
_MIN_OTHER_HAND_DROP = 0.5  # shoulder widths; a higher hand is part of a two-handed sign
_MIN_SLOW_HOLD_FRACTION = 0.6  # of the letters in a run, for it to be slow spelling


@dataclass(frozen=True)
class SpelledStretch:
    """A time range to pass to `read_spelling`, preferably after tracking it at the full rate."""

    start_seconds: float
    end_seconds: float
    evidence: float


@dataclass(frozen=True)
class _ScoredLetter:
    """A letter, and the mean spelling probability of its frames."""

    letter: SpelledLetter
    spelling_probability: float
    is_steady_hold: bool

    @property
    def is_spelling_likely(self) -> bool:
        return self.spelling_probability >= _MIN_SPELLING_PROBABILITY

    @property
    def weight(self) -> float:
        return max(self.spelling_probability, _STEADY_HOLD_WEIGHT * self.is_steady_hold)


def is_spelled(track: Track, network: SpellingNetwork | None = None) -> bool:
    """Return whether `track` seems to contain a spelled word. One letter alone is a sign."""
    return bool(find_spelled_stretches(track, network))


def find_spelled_stretches(
    track: Track, network: SpellingNetwork | None = None
) -> list[SpelledStretch]:
    """Return the time ranges in which either hand spells, in order and without overlap."""
    network = network or get_spelling_network()
    candidates = [
        stretch
        for hand, other_hand in permutations(extract_hand_sequences(track), 2)
        if hand.presence.any()
        for group in _group_letters(_score_letters(hand, other_hand, network))
        if (stretch := _build_stretch(group, track)).evidence >= MIN_EVIDENCE
    ]
    stretches: list[SpelledStretch] = []
    for stretch in sorted(candidates, key=lambda stretch: stretch.start_seconds):
        if stretches and stretch.start_seconds < stretches[-1].end_seconds:
            stretches[-1] = max(stretches[-1], stretch, key=lambda stretch: stretch.evidence)
        else:
            stretches.append(stretch)
    return stretches


def _score_letters(
    hand: HandSequence, other_hand: HandSequence, network: SpellingNetwork
) -> list[_ScoredLetter]:
    predictions = network.predict_frames(hand)
    positions, other_positions = (
        sequence.points[:, KNUCKLES, :2].mean(axis=1) for sequence in (hand, other_hand)
    )
    other_hand_drops = other_positions[:, 1] - positions[:, 1]
    is_two_handed = other_hand.presence & (other_hand_drops < _MIN_OTHER_HAND_DROP)
    letters = []
    for letter in decode_letters(predictions):
        first, last = np.searchsorted(hand.times, [letter.start_seconds, letter.end_seconds])
        frames = slice(first, last + 1)
        is_steady_hold = _is_steady_hold(letter, positions[frames], is_two_handed[frames])
        spelling_probability = float(predictions.spelling_probabilities[frames].mean())
        letters.append(_ScoredLetter(letter, spelling_probability, is_steady_hold))
    return letters


def _is_steady_hold(letter: SpelledLetter, positions: FloatArray, is_two_handed: BoolArray) -> bool:
    """Return whether `letter` is held still by one hand, given the values for its frames."""
    return bool(
        letter.character.isalpha()  # many signs hold a digit's handshape
        and letter.end_seconds - letter.start_seconds >= _MIN_HOLD_SECONDS
        and letter.probability >= _MIN_HOLD_PROBABILITY
        and is_two_handed.mean() <= 0.5
        and (
            letter.character in _MOVING_LETTERS
            or np.median(np.linalg.norm(positions - np.median(positions, axis=0), axis=1))
            < _MAX_HOLD_DEVIATION
        )
    )


def _group_letters(letters: list[_ScoredLetter]) -> list[list[_ScoredLetter]]:
    """Return runs of letters, split at signs and long pauses."""
    groups = []
    for run in _split_letters(letters, lambda s: s.is_spelling_likely or s.is_steady_hold):
        if sum(scored.is_steady_hold for scored in run) / len(run) >= _MIN_SLOW_HOLD_FRACTION:
            groups.append(run)
        else:  # beside fluent spelling, a sign-like hold is a sign
            groups += _split_letters(run, lambda scored: scored.is_spelling_likely)
    return groups


def _split_letters(
    letters: list[_ScoredLetter], is_included: Callable[[_ScoredLetter], bool]
) -> list[list[_ScoredLetter]]:
    """Split `letters` at long pauses, and at those that `is_included` rejects."""
    runs: list[list[_ScoredLetter]] = []
    previous_end_seconds = -np.inf
    for scored in letters:
        if not is_included(scored):
            previous_end_seconds = -np.inf
            continue
        if scored.letter.start_seconds - previous_end_seconds > _MAX_PAUSE_SECONDS:
            runs.append([])
        runs[-1].append(scored)
        previous_end_seconds = scored.letter.end_seconds
    return runs


def _build_stretch(group: list[_ScoredLetter], track: Track) -> SpelledStretch:
    # A sign often repeats one or two handshapes, so a repeated letter counts once.
    weights: dict[str, float] = {}
    for scored in group:
        character, weight = scored.letter.character, scored.letter.probability * scored.weight
        weights[character] = max(weights.get(character, 0), weight)
    return SpelledStretch(
        max(group[0].letter.start_seconds - _MARGIN_SECONDS, float(track.times[0])),
        min(group[-1].letter.end_seconds + _MARGIN_SECONDS, float(track.times[-1])),
        sum(weights.values()),
    )
