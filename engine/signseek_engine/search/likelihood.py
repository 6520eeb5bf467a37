"""User-facing labels for match probabilities."""

from enum import StrEnum

MIN_LIKELY_PROBABILITY = 0.75  # at least 80% of the results at or above this are correct
MIN_POSSIBLE_PROBABILITY = 0.05


class LikelihoodLabel(StrEnum):
    LIKELY = "Likely"
    POSSIBLE = "Possible"
    LONG_SHOT = "Long shot"

    @classmethod
    def from_probability(cls, probability: float) -> LikelihoodLabel:
        if probability >= MIN_LIKELY_PROBABILITY:
            return cls.LIKELY
        return cls.POSSIBLE if probability >= MIN_POSSIBLE_PROBABILITY else cls.LONG_SHOT
