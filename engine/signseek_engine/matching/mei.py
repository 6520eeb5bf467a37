"""Comparison of motion-energy images by normalised correlation (Athitsos et al. 2008)."""

import math
from dataclasses import dataclass

import numpy as np

from signseek_engine.util.arrays import FloatArray, IntArray, compute_norms, normalise_vectors


@dataclass(frozen=True)
class ExampleMeis:
    """Examples' MEIs, shape (example_count, ...), and `form_indices`, shape (example_count,)."""

    form_indices: IntArray
    images: FloatArray


class MeiScorer:
    """A scorer of forms by MEI correlation. Correlations of a sign's layers are averaged.

    Args:
        images: Shape (example_count, ..., height, width).
        form_indices: Each example's form index, shape (example_count,).
    """

    def __init__(self, images: FloatArray, form_indices: IntArray, form_count: int) -> None:
        self._images = _standardise_images(images)
        self._form_indices = form_indices
        self._form_count = form_count

    def compute_scores(self, query_images: FloatArray) -> FloatArray:
        """Return each form's highest correlation with any query.

        Args:
            query_images: Shape (query_count, ..., height, width).

        Returns:
            Shape (form_count,). The score of a form with no image is -inf.
        """
        scores = np.full(self._form_count, -np.inf, np.float32)
        np.maximum.at(
            scores,
            self._form_indices,
            (self._images @ _standardise_images(query_images).T).max(axis=1),
        )
        return scores


def _standardise_images(images: FloatArray) -> FloatArray:
    """Return unit vectors in which every non-uniform layer has zero mean and the same norm."""
    pixel_count = math.prod(images.shape[-2:])
    layer_count = math.prod(images.shape[1:-2])
    layers = images.reshape(len(images), layer_count, pixel_count).astype(np.float32)
    layers -= np.einsum("...i->...", layers)[..., None] / pixel_count
    norms = compute_norms(layers)
    divisors = np.maximum(norms, 1e-6)
    layers *= (normalise_vectors(norms / divisors) / divisors)[..., None]
    return layers.reshape(len(images), layer_count * pixel_count)
