"""Array type aliases, and vector and interpolation helpers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
ImageArray = NDArray[np.uint8]


def compute_norms(vectors: FloatArray) -> FloatArray:
    """Return the Euclidean norms, shape (...), of `vectors`, shape (..., dimension_count)."""
    norms: FloatArray = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return norms


def normalise_vectors(vectors: FloatArray) -> FloatArray:
    """Scale `vectors` to unit length along the last axis. A zero vector stays zero."""
    return vectors / np.maximum(compute_norms(vectors), 1e-6)[..., None]


def compute_median(rows: FloatArray) -> FloatArray:
    """Return the median of finite `rows` along the first axis, without the overhead of NumPy's."""
    sorted_rows = np.sort(rows, axis=0)
    median: FloatArray = (sorted_rows[(len(rows) - 1) // 2] + sorted_rows[len(rows) // 2]) / 2
    return median


def interpolate_at_indices(rows: FloatArray, indices: FloatArray) -> FloatArray:
    """Interpolate linearly between `rows` at fractional `indices`.

    Args:
        rows: Shape (row_count, ...).
        indices: Any shape. Values are clamped to the first and last row.

    Returns:
        Shape (*indices.shape, ...).
    """
    indices = np.minimum(np.maximum(indices, 0), len(rows) - 1)
    lower_indices = indices.astype(np.intp)
    upper_indices = np.minimum(lower_indices + 1, len(rows) - 1)
    weights = (indices - lower_indices).astype(rows.dtype)
    lower_rows = rows[lower_indices]
    weights = weights.reshape(weights.shape + (1,) * (rows.ndim - 1))
    interpolated: FloatArray = lower_rows + (rows[upper_indices] - lower_rows) * weights
    return interpolated


def interpolate_at_times(rows: FloatArray, row_times: FloatArray, times: FloatArray) -> FloatArray:
    """Interpolate linearly between `rows` at `times`.

    Args:
        rows: Shape (row_count, ...).
        row_times: Shape (row_count,), ascending.
        times: Any shape, in the unit of `row_times`. Values are clamped to its range.

    Returns:
        Shape (*times.shape, ...).
    """
    return interpolate_at_indices(rows, np.interp(times, row_times, np.arange(len(rows))))
