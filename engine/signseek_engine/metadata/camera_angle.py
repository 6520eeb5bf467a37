"""The side from which an example was filmed."""

from enum import StrEnum


class CameraAngle(StrEnum):
    """The camera's position. Only a front view is tracked and matched."""

    FRONT = "front"
    SIDE = "side"
    FACE = "face"
