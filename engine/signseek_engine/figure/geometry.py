"""Vector and rotation helpers. Quaternions are (w, x, y, z)."""

import numpy as np

from signseek_engine.util.arrays import FloatArray, compute_norms, normalise_vectors

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def compute_cross(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the cross products (..., 3). For small arrays this is far quicker than `np.cross`."""
    return first.take(_NEXT, -1) * second.take(_LAST, -1) - first.take(_LAST, -1) * second.take(
        _NEXT, -1
    )


def smooth_rows(rows: FloatArray, pass_count: int = 1) -> FloatArray:
    """Apply a [1, 2, 1] / 4 filter along the first axis `pass_count` times."""
    for _ in range(pass_count):
        padded = np.concatenate([rows[:1], rows, rows[-1:]])
        rows = (padded[:-2] + 2 * rows + padded[2:]) / 4
    return rows


def convert_to_matrices(quaternions: FloatArray) -> FloatArray:
    """Convert quaternions (..., 4) of any length to rotation matrices (..., 3, 3)."""
    w, x, y, z = np.moveaxis(normalise_vectors(quaternions), -1, 0)
    elements = [
        *(1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        *(2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        *(2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    ]
    return np.stack(elements, axis=-1).reshape(*quaternions.shape[:-1], 3, 3)


def convert_to_quaternions(matrices: FloatArray) -> FloatArray:
    """Convert (frame_count, 3, 3) to the nearest rotations' quaternions (frame_count, 4).

    Consecutive quaternions have a positive dot product, so they can be interpolated linearly.
    """
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = matrices.transpose(1, 2, 0)
    symmetric = np.array(
        [
            [xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, yy - xx - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, zz - xx - yy],
        ]
    )
    quaternions = np.linalg.eigh(symmetric.transpose(2, 0, 1))[1][..., -1]
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=-1) < 0, -1, 1)
    quaternions[1:] *= np.cumprod(flips)[:, None]
    return quaternions


def compute_rotation_vectors(matrices: FloatArray) -> FloatArray:
    """Convert (frame_count, 3, 3) to axis times angle (frame_count, 3), in radians up to pi."""
    quaternions = convert_to_quaternions(matrices)
    quaternions *= np.where(quaternions[:, :1] < 0, -1, 1)
    angles = 2 * np.arccos(quaternions[:, :1].clip(max=1))
    vectors: FloatArray = normalise_vectors(quaternions[:, 1:]) * angles
    return vectors


def create_rotations(vectors: FloatArray) -> FloatArray:
    """Convert axis times angle (..., 3), in radians, to rotation matrices (..., 3, 3)."""
    half_angles = compute_norms(vectors)[..., None] / 2
    parts = [np.cos(half_angles), normalise_vectors(vectors) * np.sin(half_angles)]
    return convert_to_matrices(np.concatenate(parts, axis=-1))
