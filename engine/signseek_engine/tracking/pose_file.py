"""Conversion of a `.pose` file of MediaPipe Holistic landmarks to a track."""

import struct
from pathlib import Path

import numpy as np
from pose_format import Pose

from signseek_engine.errors import UnreadableFileError
from signseek_engine.tracking.track import (
    ARM_WRISTS,
    ARMS_SLICE,
    ELBOWS,
    EYES,
    HAND_JOINT_COUNT,
    HAND_SLICES,
    LEFT,
    MAX_COORDINATE_MAGNITUDE,
    MOUTH,
    POINT_COUNT,
    RIGHT,
    SHOULDERS,
    WRIST,
    Track,
)
from signseek_engine.util.arrays import FloatArray
from signseek_engine.util.filesystem import read_limited_bytes
from signseek_engine.video import MAX_VIDEO_SECONDS

MAX_POSE_FILE_MEGABYTES = 400  # ten minutes of all Holistic landmarks at 60 fps
MIN_POSE_FPS = 2  # a sign lasts about one second
MAX_POSE_FPS = 480  # 1000 or 90000 is a container's time base, mistaken for the frame rate
HANGING_ELBOW_Y = 0.8  # shoulder widths below the shoulder
HANGING_WRIST_Y = 1.5  # shoulder widths below the shoulder

BODY_COMPONENT = "POSE_LANDMARKS"
FACE_MESH_COMPONENT = "FACE_LANDMARKS"
HAND_COMPONENTS = {LEFT: "LEFT_HAND_LANDMARKS", RIGHT: "RIGHT_HAND_LANDMARKS"}
ARM_LANDMARK_NAMES = [
    f"{side}_{joint}" for joint in ("SHOULDER", "ELBOW", "WRIST") for side in ("LEFT", "RIGHT")
]
# Each face point is the mean of these body landmarks or, if they are absent, face mesh landmarks.
_FACE_POINT_SOURCES = {
    MOUTH: {BODY_COMPONENT: ["MOUTH_LEFT", "MOUTH_RIGHT"], FACE_MESH_COMPONENT: ["61", "291"]},
    EYES[LEFT]: {BODY_COMPONENT: ["LEFT_EYE"], FACE_MESH_COMPONENT: ["263", "362"]},
    EYES[RIGHT]: {BODY_COMPONENT: ["RIGHT_EYE"], FACE_MESH_COMPONENT: ["33", "133"]},
}


def read_pose_file(path: Path) -> Track:
    pose = _parse_pose_data(read_limited_bytes(path, MAX_POSE_FILE_MEGABYTES))
    is_detected = np.asarray(pose.body.confidence)[:, 0, :, None] > 0
    landmarks = np.asarray(pose.body.data)[:, 0]
    is_in_range = (np.abs(landmarks) <= MAX_COORDINATE_MAGNITUDE).all(axis=-1, keepdims=True)
    landmarks = np.where(is_detected & is_in_range, landmarks, np.nan)
    landmark_keys = [
        (component.name, point)
        for component in pose.header.components
        for point in component.points
    ]
    columns = {key: column for column, key in enumerate(landmark_keys)}

    def select_landmarks(component: str, points: list[str]) -> FloatArray | None:
        has_all_points = all((component, point) in columns for point in points)
        return (
            landmarks[:, [columns[component, point] for point in points]]
            if has_all_points
            else None
        )

    points = np.full((len(landmarks), POINT_COUNT, 3), np.nan, np.float32)
    arms = select_landmarks(BODY_COMPONENT, ARM_LANDMARK_NAMES)
    hands = [
        select_landmarks(
            component,
            [point for component_name, point in landmark_keys if component_name == component],
        )
        for component in HAND_COMPONENTS.values()
    ]
    if arms is None or any(
        hand is None or hand.shape[1:] != (HAND_JOINT_COUNT, 3) for hand in hands
    ):
        raise UnreadableFileError(
            "The pose file lacks MediaPipe Holistic's arms and 3D hands. Use the video instead."
        )
    points[:, ARMS_SLICE] = arms * [1, 1, 0]
    for point, sources in _FACE_POINT_SOURCES.items():
        candidates = [
            select_landmarks(component, point_names) for component, point_names in sources.items()
        ]
        if available := [source for source in candidates if source is not None]:
            points[:, point] = available[0].mean(axis=1) * [1, 1, 0]
    dimensions = pose.header.dimensions
    for side, hand in enumerate(hands):
        points[:, HAND_SLICES[side]] = hand
        # x and y are in pixels, but z is in frame widths, sometimes with an offset.
        depth = points[:, HAND_SLICES[side], 2]
        points[:, HAND_SLICES[side], 2] = (depth - depth[:, :1]) * dimensions.width
    _fill_missing_arm_joints(points)
    return Track(
        np.arange(len(points)) / pose.body.fps, points / np.float32(max(dimensions.height, 1))
    )


def _fill_missing_arm_joints(points: FloatArray) -> None:
    """Fill in out-of-frame arm joints in place, from the hand's wrist or as a hanging arm."""
    shoulder_vector = points[:, SHOULDERS[LEFT]] - points[:, SHOULDERS[RIGHT]]
    down_vector = shoulder_vector[:, [1, 0, 2]] * [-1, 1, 0]
    for side in (LEFT, RIGHT):
        shoulder = points[:, SHOULDERS[side]]
        for joint, estimate in [
            (ARM_WRISTS[side], points[:, HAND_SLICES[side]][:, WRIST]),
            (ARM_WRISTS[side], shoulder + HANGING_WRIST_Y * down_vector),
            (ELBOWS[side], shoulder + HANGING_ELBOW_Y * down_vector),
        ]:
            np.copyto(points[:, joint], estimate, where=np.isnan(points[:, joint, :1]))


def _parse_pose_data(data: bytes) -> Pose:
    damaged_file_error = UnreadableFileError(
        "The pose file is damaged or cut short. Export it again."
    )
    try:
        pose = Pose.read(data)
    except (
        struct.error,
        EOFError,
        LookupError,
        NotImplementedError,
        TypeError,
        ValueError,
    ) as error:
        raise damaged_file_error from error
    if 0 in pose.body.data.shape:
        raise damaged_file_error
    if not MIN_POSE_FPS <= pose.body.fps <= MAX_POSE_FPS:
        raise UnreadableFileError(
            f"The pose file's frame rate is {pose.body.fps:g} frames per second, but must be from "
            f"{MIN_POSE_FPS} to {MAX_POSE_FPS}. Export it again with the video's frame rate."
        )
    if len(pose.body.data) / pose.body.fps > MAX_VIDEO_SECONDS:
        raise UnreadableFileError(
            f"The pose file is longer than {MAX_VIDEO_SECONDS // 60} minutes. Trim it to the sign."
        )
    return pose
