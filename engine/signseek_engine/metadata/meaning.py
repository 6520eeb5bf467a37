"""The meaning of an entry and the sense of a form, with the provenance of each text."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from signseek_engine.errors import LexiconError
from signseek_engine.metadata.glosses import normalise_text

MAX_MEANING_LENGTH = 2000  # characters in one field
MODEL_LABELLED_SUFFIX = " (model-labelled)"
LETTER_PART_OF_SPEECH = "letter"  # of the manual alphabet


@dataclass(frozen=True)
class LabelledText:
    """One line of text, and whether a model wrote it."""

    text: str = ""
    model_labelled: bool = False

    @property
    def display_text(self) -> str:
        return self.text + MODEL_LABELLED_SUFFIX * self.model_labelled

    def to_normalised(self) -> LabelledText:
        """Return the stored form. Raise LexiconError if `text` exceeds `MAX_MEANING_LENGTH`."""
        if not (self.text or self.model_labelled):
            return self
        text = normalise_text(self.text)
        if len(text) > MAX_MEANING_LENGTH:
            raise LexiconError(
                "A part of speech, definition, example sentence or sense may have at most "
                f"{MAX_MEANING_LENGTH:,} letters."
            )
        return LabelledText(text, self.model_labelled and bool(text))

    def merge_with(self, other: LabelledText) -> LabelledText:
        """Return `other` if this text is blank, or if it replaces a model's with a person's."""
        is_correction = self.model_labelled and not other.model_labelled
        return other if other.text and (is_correction or not self.text) else self


class MeaningField(StrEnum):
    """Each value is an attribute of `Meaning`, a column of `entries` and a CSV heading."""

    PART_OF_SPEECH = "part_of_speech"
    DEFINITION = "definition"
    EXAMPLE_SENTENCE = "example_sentence"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


_MEANING_FIELDS = tuple(MeaningField)  # iterating an enum is slow


@dataclass(frozen=True)
class Meaning:
    part_of_speech: LabelledText = LabelledText()
    definition: LabelledText = LabelledText()
    example_sentence: LabelledText = LabelledText()

    @property
    def values_by_field(self) -> dict[MeaningField, LabelledText]:
        return {field: getattr(self, field) for field in _MEANING_FIELDS}

    @property
    def model_labelled_fields(self) -> list[MeaningField]:
        return [field for field, value in self.values_by_field.items() if value.model_labelled]

    def replace_values(self, values_by_field: dict[MeaningField, LabelledText]) -> Self:
        return replace(self, **{field.value: value for field, value in values_by_field.items()})

    def to_normalised(self) -> Meaning:
        return Meaning(*(value.to_normalised() for value in self.values_by_field.values()))

    def merge_with(self, other: Meaning) -> Meaning:
        return Meaning(
            *(getattr(self, field).merge_with(getattr(other, field)) for field in MeaningField)
        )


def format_surplus_notes(merged: Meaning, source: Meaning) -> str:
    """Return a line for each text that a person wrote in `source`, and that `merged` lacks."""
    return "\n".join(
        f"{field.label}: {value.text}"
        for field, value in source.values_by_field.items()
        if value.text not in ("", getattr(merged, field).text) and not value.model_labelled
    )
