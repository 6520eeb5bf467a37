"""Fitting of the estimator of location, handshape and movement to ASL-LEX's coding."""

from collections.abc import Mapping

import numpy as np

from signseek_engine.import_formats.asl_lex_reader import map_asl_lex_coding
from signseek_engine.metadata.description import (
    ESTIMATED_ASPECT_VALUES,
    Aspect,
    DescriptionEstimator,
)
from signseek_engine.util.arrays import FloatArray, normalise_vectors
from tools.training.asl_lex import AslLexCoding
from tools.training.lexicon_builder import BuiltForm
from tools.training.trait_regression import solve_ridge_regression

_RIDGE_PENALTY = 1.0

FormsByGloss = Mapping[str, list[BuiltForm]]


def fit_description(forms: FormsByGloss, coding: AslLexCoding) -> FloatArray:
    """Fit a ridge regression from each coded gloss's largest form to its value frequencies.

    Returns:
        Weights of shape (EMBEDDING_SIZE + 1, value_count). The last row is the intercept.
    """
    glosses = [gloss for gloss in forms if gloss in coding]
    inputs = np.array([[*_get_primary_embedding(forms[gloss]), 1] for gloss in glosses])
    targets = np.array(
        [
            [
                np.mean([value in _collect_coded_values(aspect, [row]) for row in coding[gloss]])
                for aspect, values in ESTIMATED_ASPECT_VALUES.items()
                for value in values
            ]
            for gloss in glosses
        ]
    )
    return solve_ridge_regression(inputs, targets, _RIDGE_PENALTY).astype(np.float32)


def report_description(
    estimator: DescriptionEstimator, forms: FormsByGloss, coding: AslLexCoding
) -> None:
    """Print each aspect's top-1 accuracy against `coding`, and the recall of its filter."""
    descriptions = {
        gloss: estimator.estimate_description(
            _get_primary_embedding(forms[gloss]), two_handed=False
        )
        for gloss in coding
    }
    for aspect in ESTIMATED_ASPECT_VALUES:
        pairs = [
            (descriptions[gloss].values[aspect], _collect_coded_values(aspect, rows))
            for gloss, rows in coding.items()
        ]
        accuracy = np.mean([estimated[0] in coded for estimated, coded in pairs if coded])
        recall = np.mean([bool(coded & set(estimated)) for estimated, coded in pairs if coded])
        print(f"{aspect} of {len(pairs)} glosses left out: {accuracy:.1%} right, {recall:.1%} kept")


def _get_primary_embedding(forms: list[BuiltForm]) -> FloatArray:
    embedding: FloatArray = normalise_vectors(forms[0].model.embeddings)[0]
    return embedding


def _collect_coded_values(aspect: Aspect, rows: list[dict[str, str]]) -> set[str]:
    descriptions = map(map_asl_lex_coding, rows)
    return {values[aspect] for values in descriptions if aspect in values}
