"""The results of a lookup, and the decisions that depend on their likelihoods."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from signseek_engine.clips.attempt import Attempt
from signseek_engine.live.false_positives import is_ear_scratch, is_one_hand_at_head
from signseek_engine.search.likelihood import LikelihoodLabel
from signseek_engine.search.service import SearchResult

# The assumed probability that a movement within a spelled word is a sign after all. It is below
# MIN_LIKELY_PROBABILITY, so that one letter of a word is not presented as the answer.
_SPELLED_SIGN_PROBABILITY = 0.5


@dataclass(frozen=True)
class AttemptLookup:
    """One or more `attempts` at the same sign, oldest first, and their `hits`, best first."""

    attempts: Sequence[Attempt]
    hits: Sequence[SearchResult]

    def discount_spelled_sign(self) -> AttemptLookup:
        """Return a copy with lower probabilities if the latest sign is within a spelled word."""
        sign, word = self.attempts[-1].sign, self.attempts[-1].spelled_word
        if not (word and word.covers_range(sign.start_seconds, sign.end_seconds)):
            return self
        hits = [
            replace(
                hit, probability=hit.probability and hit.probability * _SPELLED_SIGN_PROBABILITY
            )
            for hit in self.hits
        ]
        return replace(self, hits=hits)

    @property
    def is_plausible(self) -> bool:
        """Whether an auto-captured movement was probably intended as a sign."""
        if self.attempts[-1].spelled_word:
            return True
        likelihood = self.hits[0].likelihood
        sign = self.attempts[-1].sign
        if is_one_hand_at_head(sign):
            return likelihood is LikelihoodLabel.LIKELY and not is_ear_scratch(sign)
        return likelihood is not LikelihoodLabel.LONG_SHOT

    @property
    def is_cut_off(self) -> bool:
        """Whether any attempt is cut off, which makes the combined `hits` unreliable."""
        return any(attempt.is_cut_off for attempt in self.attempts)

    def matches_entry(self, entry_id: int) -> bool:
        """Return whether `entry_id` is the best hit, at any likelihood."""
        return self.hits[0].entry_id == entry_id


def has_likely_hit(hits: Iterable[SearchResult]) -> bool:
    return any(hit.likelihood is LikelihoodLabel.LIKELY for hit in hits)
