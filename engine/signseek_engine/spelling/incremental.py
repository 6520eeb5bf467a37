"""Reading of letters at the camera, while they are spelled."""

import math
from collections import deque

from signseek_engine.spelling.alphabet import BLANK
from signseek_engine.spelling.hand_sequence import SPELLING_FPS
from signseek_engine.spelling.letters import SpelledLetter, decode_letters
from signseek_engine.spelling.network import CONTEXT_FRAME_COUNT, SpellingNetwork
from signseek_engine.spelling.reader import count_spelled_frames, predict_raised_hands
from signseek_engine.tracking.track import Track
from signseek_engine.util.arrays import FloatArray

_UPDATE_INTERVAL_SECONDS = 0.09
# A newer letter is withheld, as it may be part of a transition.
_MIN_LETTER_AGE_SECONDS = 0.2
_CONTEXT_SECONDS = CONTEXT_FRAME_COUNT / SPELLING_FPS
_WINDOW_SECONDS = 4 * _CONTEXT_SECONDS


class IncrementalSpellingReader:
    """A reader for one spelling, whose cost for a frame is constant. It is not thread-safe."""

    def __init__(self, network: SpellingNetwork | None = None) -> None:
        self._network = network
        self._frames: deque[tuple[float, FloatArray]] = deque()
        self._last_update_time = -math.inf
        self._final_letters: list[SpelledLetter] = []
        self._recent_letters: list[SpelledLetter] = []

    @property
    def letters(self) -> list[SpelledLetter]:
        """The letters so far. Those that ended within about the last second may still change."""
        return self._final_letters + self._recent_letters

    @property
    def text(self) -> str:
        return "".join(letter.character for letter in self.letters)

    def add_frame(self, time: float, points: FloatArray) -> None:
        """Add one frame of a track: its `time` in seconds, ascending, and `points`, (51, 3)."""
        self._frames.append((time, points))
        while self._frames[0][0] < time - _WINDOW_SECONDS:
            self._frames.popleft()
        if time - self._last_update_time >= _UPDATE_INTERVAL_SECONDS:
            self._last_update_time = time
            self._update_letters(time)

    def _update_letters(self, time: float) -> None:
        # Letters are finalised before decoding, so that a gap in the frames loses none.
        while self._recent_letters and self._recent_letters[0].end_seconds < time - (
            _CONTEXT_SECONDS
        ):
            self._final_letters.append(self._recent_letters.pop(0))
        final_time = self._final_letters[-1].end_seconds if self._final_letters else -math.inf
        track = Track.from_frames(*zip(*self._frames, strict=True))
        self._recent_letters = [
            letter
            for letter in self._read_letters(track)
            if final_time < letter.start_seconds <= time - _MIN_LETTER_AGE_SECONDS
        ]

    def _read_letters(self, track: Track) -> list[SpelledLetter]:
        """Return the letters of the hand that spells most, and the other's while that is absent."""
        hands = predict_raised_hands(track, self._network)
        letters: list[SpelledLetter] = []
        raised_times: list[float] = []
        for hand in sorted(hands, key=count_spelled_frames, reverse=True):
            letters += [
                letter
                for letter in decode_letters(hand)
                if not any(letter.start_seconds <= t <= letter.end_seconds for t in raised_times)
            ]
            raised_times = hand.times[hand.class_probabilities[:, BLANK] < 1].tolist()
        return sorted(letters, key=lambda letter: letter.start_seconds)
