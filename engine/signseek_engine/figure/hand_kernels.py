"""The hand's numba kernel. It is imported lazily, because numba is slow to load."""

import numpy as np
from numba import njit

from signseek_engine.figure.hand import (
    ANGLE_AXES,
    ANGLE_COUNT,
    ANGLE_FINGERS,
    ANGLE_PIVOTS,
    AXIS_SIGNS,
    BONE_LENGTHS,
    FINGER_BASES,
)
from signseek_engine.util.arrays import FloatArray


@njit(cache=True, nogil=True)
def fill_hand_joints(angles: FloatArray, joints: FloatArray, axes: FloatArray) -> None:
    """Write one hand's `joints` (21, 3) and `axes` (21, 3), given `angles` (21,) in radians."""
    basis = np.empty((3, 3))
    for index in range(ANGLE_COUNT):
        finger, pivot, axis = ANGLE_FINGERS[index], ANGLE_PIVOTS[index], ANGLE_AXES[index]
        if index == 0 or finger != ANGLE_FINGERS[index - 1]:
            for row in range(3):
                joints[0, row] = 0
                joints[pivot, row] = FINGER_BASES[finger, row]
                for column in range(3):
                    basis[row, column] = 1.0 if row == column else 0.0
        cosine, sine = np.cos(angles[index]), np.sin(angles[index]) * AXIS_SIGNS[axis]
        first, second = (axis + 1) % 3, (axis + 2) % 3
        for row in range(3):
            axes[index, row] = basis[row, axis] * AXIS_SIGNS[axis]
            a, b = basis[row, first], basis[row, second]
            basis[row, first], basis[row, second] = cosine * a + sine * b, cosine * b - sine * a
            joints[pivot + 1, row] = joints[pivot, row] + BONE_LENGTHS[index] * basis[row, 1]
