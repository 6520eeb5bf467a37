"""Ridge regression on traits: the named binary features of a sign's description."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from signseek_engine.util.arrays import FloatArray
from tools.training.baum_welch import MIN_GLOSSES_PER_PHONEME

RIDGE_PENALTY = 10.0  # kernel regression and a contrastive perceptron gain under a point
SHRINKAGE_STRENGTH = 0.3


def index_shared_traits(signs: Iterable[tuple[str, Collection[str]]]) -> dict[str, int]:
    """Index the traits that MIN_GLOSSES_PER_PHONEME of `signs` (gloss, traits) have in common."""
    trait_gloss_pairs = {(trait, gloss) for gloss, traits in signs for trait in traits}
    gloss_counts = Counter(trait for trait, _ in trait_gloss_pairs)
    shared_traits = sorted(
        trait for trait, count in gloss_counts.items() if count >= MIN_GLOSSES_PER_PHONEME
    )
    return {trait: index for index, trait in enumerate(shared_traits)}


def encode_traits(signs: Sequence[Collection[str]], trait_indices: Mapping[str, int]) -> FloatArray:
    """Return a multi-hot row for each sign's traits, shape (len(signs), len(trait_indices))."""
    inputs = np.zeros((len(signs), len(trait_indices)), np.float32)
    for row, traits in zip(inputs, signs, strict=True):
        row[[trait_indices[trait] for trait in traits if trait in trait_indices]] = 1
    return inputs


def solve_ridge_regression(
    inputs: FloatArray, targets: FloatArray, penalty: float = RIDGE_PENALTY
) -> FloatArray:
    gram_matrix = inputs.T @ inputs + penalty * np.eye(inputs.shape[1])
    return np.linalg.solve(gram_matrix, inputs.T @ targets)


def compute_shrinkage_matrix(residuals: FloatArray) -> FloatArray:
    """Return a matrix that shrinks an embedding along the axes of largest residual variance."""
    covariance = np.cov(residuals.T)
    relative_covariance = covariance / covariance.diagonal().mean()
    return np.linalg.inv(np.eye(len(covariance)) + SHRINKAGE_STRENGTH * relative_covariance)
