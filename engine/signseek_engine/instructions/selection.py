"""Selection of the most reliable instruction for a form."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from signseek_engine.instructions.coded import build_coded_instruction
from signseek_engine.instructions.described import build_described_instruction
from signseek_engine.metadata.description import DESCRIBED_KEY_MARKER, Aspect, FormDescription
from signseek_resources import INSTRUCTIONS_PATH

# Estimates of the other aspects are wrong too often to be used without a check.
_RELIABLY_ESTIMATED_ASPECTS = (Aspect.HANDS, Aspect.LOCATION)
_REQUIRED_CODING_KEYS = {"SignType", "MajorLocation", "MinorLocation", "Handshape", "Movement"}


class InstructionBasis(StrEnum):
    STATED = "stated"
    ESTIMATED = "estimated"
    NOTATED = "model-labelled"
    MATCHED_CODING = "matched automatically to ASL-LEX"
    OWN_CODING = "from ASL-LEX"
    IMPORTED_CODING = "from ASL-LEX; a compound sign has further parts"


@dataclass(frozen=True)
class Instruction:
    text: str
    basis: InstructionBasis

    @property
    def display_text(self) -> str:
        is_stated = self.basis is InstructionBasis.STATED
        return self.text if is_stated else f"{self.text} ({self.basis[0].upper()}{self.basis[1:]}.)"


@dataclass(frozen=True)
class _BuiltInInstruction:
    """A sentence and the `values` that it assumes. Without `text`, they are checked estimates."""

    text: str
    values: dict[Aspect, str]
    is_notated: bool


def select_instruction(
    form_key: str, description: FormDescription, coding: Mapping[str, str]
) -> Instruction | None:
    """Return an instruction that contradicts no stated value, or None if nothing is known."""
    stated_values = description.stated_values
    built_in = _load_built_in_instructions().get(form_key)
    if built_in and built_in.text and _is_consistent(built_in.values, stated_values):
        is_described = DESCRIBED_KEY_MARKER in form_key
        basis = InstructionBasis.OWN_CODING if is_described else InstructionBasis.MATCHED_CODING
        return Instruction(
            built_in.text, InstructionBasis.NOTATED if built_in.is_notated else basis
        )
    if coding.keys() >= _REQUIRED_CODING_KEYS:
        # Imported lazily: it loads the import formats, which a lookup does not need.
        from signseek_engine.import_formats.asl_lex_reader import map_asl_lex_coding

        if _is_consistent(map_asl_lex_coding(coding), stated_values):
            return Instruction(build_coded_instruction(coding), InstructionBasis.IMPORTED_CODING)
    estimates = {
        aspect: value
        for aspect, value in description.most_likely_values.items()
        if aspect in _RELIABLY_ESTIMATED_ASPECTS
    }
    if built_in and not built_in.text:
        estimates = built_in.values
    values = estimates | stated_values
    basis = InstructionBasis.STATED if values == stated_values else InstructionBasis.ESTIMATED
    return Instruction(text, basis) if (text := build_described_instruction(values)) else None


def _is_consistent(values: Mapping[Aspect, str], stated_values: Mapping[Aspect, str]) -> bool:
    return all(values.get(aspect, value) == value for aspect, value in stated_values.items())


@cache
def _load_built_in_instructions() -> dict[str, _BuiltInInstruction]:
    with INSTRUCTIONS_PATH.open(newline="", encoding="utf-8") as file:
        return {
            row["key"]: _BuiltInInstruction(
                row["instruction"],
                {aspect: value for aspect in Aspect if (value := row[aspect.column_name])},
                is_notated=row["is_notated"] == "1",
            )
            for row in csv.DictReader(file, delimiter="\t")
        }
