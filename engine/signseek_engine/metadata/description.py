"""Form descriptions (hands, location, handshape, movement) and their estimation."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np

from signseek_engine.util.arrays import FloatArray
from signseek_resources import SIGN_NETWORK_DIRECTORY

DESCRIPTION_WEIGHTS_FILE_NAME = "description.npy"
# In the key of a built-in form that has no clip, between its gloss and its ASL-LEX code.
DESCRIBED_KEY_MARKER = "#asl-lex-"
# Estimates are imprecise, so a filter accepts any value with at least this probability.
MIN_PLAUSIBLE_PROBABILITY = 0.2


class Aspect(StrEnum):
    HANDS = "Hands"
    LOCATION = "Location"
    HANDSHAPE = "Handshape"
    MOVEMENT = "Movement"

    @property
    def column_name(self) -> str:
        return self.lower()


ONE_HAND = "One hand"
TWO_HANDS = "Two hands"
# User-facing labels, in the order of the columns of the weight matrix.
ESTIMATED_ASPECT_VALUES = {
    Aspect.LOCATION: ["Head or face", "Neck or torso", "Other hand or arm", "In the air"],
    Aspect.HANDSHAPE: [
        "Fist",
        "Flat hand",
        "Spread fingers",
        "Curved or claw",
        "Fingertips together",
        "Index finger",
        "Thumb and index",
        "Two or three fingers",
        "F or 8",
        "Little finger out",
    ],
    Aspect.MOVEMENT: ["Straight", "Arc", "Circle", "In place"],
}
ASPECT_VALUES = {Aspect.HANDS: [ONE_HAND, TWO_HANDS], **ESTIMATED_ASPECT_VALUES}


@dataclass(frozen=True)
class FormDescription:
    """The plausible values of each known aspect, most probable first.

    A person specified the values of `stated_aspects`. The others are estimated.
    """

    values: dict[Aspect, list[str]]
    stated_aspects: frozenset[Aspect] = frozenset()

    @property
    def most_likely_values(self) -> dict[Aspect, str]:
        return {aspect: values[0] for aspect, values in self.values.items()}

    @property
    def stated_values(self) -> dict[Aspect, str]:
        return {
            aspect: value
            for aspect, value in self.most_likely_values.items()
            if aspect in self.stated_aspects
        }

    def format_lines(self, aspects: Iterable[Aspect] = Aspect) -> list[str]:
        return [
            f"{aspect}: {value.lower()}{'' if aspect in self.stated_aspects else ' (estimated)'}"
            for aspect in aspects
            if (value := self.most_likely_values.get(aspect))
        ]

    def apply_stated_values(self, stated_description: FormDescription) -> FormDescription:
        return FormDescription(
            self.values
            | {
                aspect: stated_description.values[aspect]
                for aspect in stated_description.stated_aspects
            },
            stated_description.stated_aspects,
        )

    def matches_filter(self, required_values: Mapping[Aspect, str]) -> bool:
        return all(
            value in self.values.get(aspect, []) for aspect, value in required_values.items()
        )


class DescriptionEstimator:
    """A linear model from a sign embedding to the probability of each aspect value.

    Args:
        weights: Shape (embedding_size + 1, value_count). The last row is the bias, and the columns
            follow `ESTIMATED_ASPECT_VALUES`.
    """

    def __init__(self, weights: FloatArray) -> None:
        self._weights = weights

    @classmethod
    def load(cls, network_directory: Path = SIGN_NETWORK_DIRECTORY) -> DescriptionEstimator:
        return cls(np.load(network_directory / DESCRIPTION_WEIGHTS_FILE_NAME))

    def estimate_description(self, embedding: FloatArray, *, two_handed: bool) -> FormDescription:
        """Return the plausible values of every aspect.

        Args:
            embedding: Shape (embedding_size,), with unit length.
            two_handed: Determines the value of `Aspect.HANDS`.
        """
        probabilities = iter((embedding @ self._weights[:-1] + self._weights[-1]).tolist())
        values = {Aspect.HANDS: [TWO_HANDS if two_handed else ONE_HAND]}
        for aspect, labels in ESTIMATED_ASPECT_VALUES.items():
            best, *alternatives = sorted(
                ((next(probabilities), label) for label in labels), reverse=True
            )
            values[aspect] = [
                best[1],
                *(
                    label
                    for probability, label in alternatives
                    if probability >= MIN_PLAUSIBLE_PROBABILITY
                ),
            ]
        return FormDescription(values)
