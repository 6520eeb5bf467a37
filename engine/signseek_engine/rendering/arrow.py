"""The vector shapes of an arrow along a polyline."""

import numpy as np

from signseek_engine.rendering.shapes import ColourRole, Shape
from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors


def build_arrow_shapes(
    polyline: FloatArray, colour_role: ColourRole, width: float, head_length: float
) -> list[Shape]:
    """Return an arrow's shaft and head.

    Args:
        polyline: Shape (vertex_count, 2), in the same unit as `width` and `head_length`.
    """
    shaft, corners = _split_shaft_and_head(polyline, head_length)
    return [Shape(colour_role, shaft, width), Shape(colour_role, corners, width / 2, filled=True)]


def _split_shaft_and_head(
    polyline: FloatArray, head_length: float
) -> tuple[FloatArray, FloatArray]:
    """Return the shaft's vertices and the head's triangle.

    The shaft ends at the last vertex at least `head_length` from the tip, because a final hold has
    no direction.
    """
    distances = compute_norms(polyline - polyline[-1])
    last_index = np.flatnonzero(distances >= np.minimum(head_length, distances.max()))[-1]
    polyline, tip = polyline[: last_index + 1], polyline[-1]
    head_axis = normalise_vectors(polyline[-1] - tip) * head_length
    head_half_width = 0.45 * head_axis[::-1] * [1, -1]
    return np.vstack([polyline, tip + head_axis]), tip + np.stack(
        [0 * head_axis, head_axis + head_half_width, head_axis - head_half_width]
    )
