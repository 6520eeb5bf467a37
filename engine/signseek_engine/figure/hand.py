"""The jointed right hand: bone lengths, joint limits and forward kinematics.

Hand space has its origin at the wrist, x towards the thumb, y along the palm and z out of the
palm. Its unit is the palm length. Joints are in MediaPipe's order.
"""

import numpy as np

from signseek_engine.util.arrays import FloatArray

JOINT_COUNT = 21
ANGLE_COUNT = 21
FINGERTIPS = np.array([4, 8, 12, 16, 20])
PALM_JOINTS = np.array([0, 5, 9, 13, 17])

# The thumb's angles are spread, elevation, twist and two flexions. Each finger's are knuckle
# flexion, spread towards the thumb and two flexions.
THUMB_ANGLES = slice(0, 5)
ANGLE_FINGERS = np.repeat(np.arange(5), [5, 4, 4, 4, 4])
MIN_ANGLES = np.radians([-25, -15, 0, -15, -25, *[-20, -28, -5, -5] * 4])
MAX_ANGLES = np.radians([85, 70, 110, 70, 85, *[95, 28, 110, 85] * 4])
# The joint that each angle rotates about.
ANGLE_PIVOTS = np.array([1, 1, 1, 2, 3, 5, 5, 6, 7, 9, 9, 10, 11, 13, 13, 14, 15, 17, 17, 18, 19])
ANGLE_AXES = np.array([2, 0, 1, 0, 0, *[0, 2, 0, 0] * 4])
AXIS_SIGNS = np.array([1.0, -1.0, -1.0])

FINGER_BASES = np.array(
    [[0.24, 0.26, 0.09], [0.33, 0.98, 0], [0.1, 1.02, 0], [-0.12, 0.98, 0], [-0.33, 0.89, 0]]
)
# The length of the bone that follows each angle, or 0 if another angle of that joint follows.
BONE_LENGTHS = np.array(
    [
        *(0, 0, 0.45, 0.37, 0.27),
        *(0, 0.48, 0.29, 0.21),
        *(0, 0.52, 0.31, 0.22),
        *(0, 0.49, 0.29, 0.21),
        *(0, 0.39, 0.23, 0.18),
    ]
)
JOINT_RADII = np.array(
    [0.21, 0.19, 0.14, 0.12, 0.105, *[0.125, 0.106, 0.097, 0.088] * 3, 0.115, 0.096, 0.088, 0.08]
)


def compute_hand_joints(angles: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the joints (..., 21, 3) and each angle's rotation axis (..., 21, 3), in hand space.

    Args:
        angles: Shape (..., 21), in radians.
    """
    from signseek_engine.figure.hand_kernels import fill_hand_joints

    rows = np.ascontiguousarray(angles, np.float64).reshape(-1, ANGLE_COUNT)
    joints, axes = np.empty((2, len(rows), JOINT_COUNT, 3))
    for row, row_joints, row_axes in zip(rows, joints, axes, strict=True):
        fill_hand_joints(row, row_joints, row_axes)
    return joints.reshape(*angles.shape, 3), axes.reshape(*angles.shape, 3)
