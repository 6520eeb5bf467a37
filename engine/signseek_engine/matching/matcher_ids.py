"""Matcher and filter enums, in a module that imports quickly for the command line's help."""

from enum import StrEnum


class Matcher(StrEnum):
    FUSION = "fusion"
    EMBEDDING = "embedding"
    PAHMM = "pahmm"
    TRAJECTORY = "trajectory"  # the PaHMM with only the paper's trajectory channels
    MEI = "mei"  # MEIs rasterised from the track
    PIXEL_MEI = "pixel-mei"

    @property
    def requires_hands(self) -> bool:
        """Whether the matcher scores the track, and so needs tracked hands in the query."""
        return self is not Matcher.PIXEL_MEI


class HandCountFilter(StrEnum):
    """A filter on the number of hands that a form uses."""

    ANY = "any"
    ONE = "one"
    TWO = "two"
    AUTO = "auto"  # the number of active hands in the query
