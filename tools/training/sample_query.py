"""Export of a built-in sketch as the sample query's `.pose` file."""

from pathlib import Path

import numpy as np
from pose_format import Pose
from pose_format.numpy import NumPyPoseBody
from pose_format.pose_header import PoseHeader, PoseHeaderComponent, PoseHeaderDimensions

from signseek_engine.tracking.pose_file import ARM_LANDMARK_NAMES, BODY_COMPONENT, HAND_COMPONENTS
from signseek_engine.tracking.track import (
    ARMS_SLICE,
    BOTH_HANDS_SLICE,
    EYES,
    HAND_JOINT_COUNT,
    MOUTH,
)
from signseek_engine.util.arrays import FloatArray

POSE_FILE_FRAME_RATE = 30  # frames per second
_IMAGE_SIZE = 640  # pixels
_SHOULDER_WIDTH_PIXELS = 200


def write_pose_file(path: Path, figure: FloatArray) -> None:
    """Write `figure` to `path` as a `.pose` file.

    Args:
        figure: Shape (frame_count, 51, 3), in shoulder widths, at POSE_FILE_FRAME_RATE.
    """
    body_names = [*ARM_LANDMARK_NAMES, "MOUTH_LEFT", "MOUTH_RIGHT", "LEFT_EYE", "RIGHT_EYE"]
    parts = [figure[:, ARMS_SLICE], figure[:, [MOUTH, MOUTH, *EYES]], figure[:, BOTH_HANDS_SLICE]]
    points = np.hstack(parts) * _SHOULDER_WIDTH_PIXELS + [_IMAGE_SIZE / 2, 0.4 * _IMAGE_SIZE, 0]
    points[..., 2] /= _IMAGE_SIZE
    joint_names = [str(joint) for joint in range(HAND_JOINT_COUNT)]
    components = [
        PoseHeaderComponent(name, names, [], [], "XYZC")
        for name, names in [
            (BODY_COMPONENT, body_names),
            *((hand_component, joint_names) for hand_component in HAND_COMPONENTS.values()),
        ]
    ]
    header = PoseHeader(0.2, PoseHeaderDimensions(_IMAGE_SIZE, _IMAGE_SIZE, 0), components)
    data = points[:, None].astype(np.float32)
    body = NumPyPoseBody(POSE_FILE_FRAME_RATE, data, np.ones(data.shape[:-1]))
    with path.open("wb") as file:
        Pose(header, body).write(file)
