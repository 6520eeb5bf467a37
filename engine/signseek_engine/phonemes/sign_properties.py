"""Merging of user-entered aspects and a corpus coding into one set of sign properties."""

from collections.abc import Mapping

from signseek_engine.import_formats.asl_lex_reader import (
    ASL_LEX_PROPERTIES,
    has_passive_arm,
    map_asl_lex_coding,
)
from signseek_engine.metadata.description import ONE_HAND, TWO_HANDS, Aspect
from signseek_engine.phonemes.transcription import HANDS_KEY, PASSIVE_ARM, SignProperties

# ASL-LEX's coding of the whole sign and of a compound's second part. They improve the predicted
# embedding, and a coding may lack them.
SUPPLEMENTARY_PROPERTIES = [
    "Compound",
    "Initialized",
    "FingerspelledLoanSign",
    "SpreadChange",
    *(f"{name}M2" for name in ASL_LEX_PROPERTIES),
]


def merge_sign_properties(
    stated_aspects: Mapping[Aspect, str], coding: Mapping[str, str]
) -> SignProperties:
    """Merge `stated_aspects` and `coding`, ignoring a conflicting or non-ASL-LEX `coding`."""
    stated_properties = {aspect.column_name: value for aspect, value in stated_aspects.items()}
    if not all(name in coding for name in ASL_LEX_PROPERTIES):
        return stated_properties
    coded_aspects = {
        aspect.column_name: value for aspect, value in map_asl_lex_coding(coding).items()
    }
    if stated_properties.get(HANDS_KEY) == TWO_HANDS and has_passive_arm(coding):
        # Not a conflict: these signs' phonemes were trained with the coded hand count.
        merged_properties = merge_sign_properties(
            {**stated_aspects, Aspect.HANDS: ONE_HAND}, coding
        )
        return (
            {**merged_properties, PASSIVE_ARM: "1"}
            if "SignType" in merged_properties
            else stated_properties
        )
    if any(
        stated_properties.get(aspect, value) != value for aspect, value in coded_aspects.items()
    ):
        return stated_properties
    coded_names = [*ASL_LEX_PROPERTIES, *filter(coding.__contains__, SUPPLEMENTARY_PROPERTIES)]
    return coded_aspects | stated_properties | {name: coding[name] for name in coded_names}
