"""A sign as a sequence of poses, and its serialisation."""

import struct
import zlib
from dataclasses import astuple, dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from signseek_engine.figure.hand import ANGLE_COUNT
from signseek_engine.figure.skeleton import CHANNEL_COUNT, STRONG, WEAK, WRIST_POSITION
from signseek_engine.util.arrays import BoolArray, FloatArray, interpolate_at_indices

FRAME_RATE = 20

_FORMAT_VERSION = 1
_HEADER = struct.Struct("<BBHH")  # version, hand count, frame count, key frame index
_STROKE = struct.Struct("<HHB?")  # any number of them follow the channels
_CONTACT_POINT = struct.Struct("<H3e")  # any number of them follow the compressed data
_STROKE_LEAD_FRAME_COUNT = 3
_STEPS_PER_UNIT = np.array([*[400] * 3, 100, *[250] * 4, *[60] * ANGLE_COUNT])
# An arm that hangs at the side, with the palm towards the thigh.
IDLE_ARM = np.array(
    [
        *(-0.62, 1.56, -0.1, 0.3),
        *(0.707, 0, 0.707, 0),
        *(0.4, 0.4, 1, 0.2, 0.2, *[0.3, 0, 0.4, 0.2] * 4),
    ]
)
_MIN_IDLE_WRIST_Y = 1.5


@dataclass(frozen=True)
class Stroke:
    """Frames `start` to `stop`, inclusive, of a movement that is made `repeat_count` times."""

    start: int
    stop: int
    repeat_count: int = 1
    is_two_way: bool = False


@dataclass(frozen=True)
class ContactPoint:
    """In one frame, a hand touches the body or the other arm at `point`, in figure space."""

    frame_index: int
    point: tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Animation:
    """A right-handed sign. With one frame it is a still of the handshape and location.

    Attributes:
        channels: Shape (frame_count, hand_count, CHANNEL_COUNT), the strong arm first.
        key_frame_index: The frame that shows the handshape and location best.
        strokes: One for each part of the sign, if they are known. Otherwise arrows estimate them.
        contact_points: The contacts that belong to the sign, if they are known.
    """

    channels: FloatArray
    key_frame_index: int = 0
    strokes: tuple[Stroke, ...] = ()
    contact_points: tuple[ContactPoint, ...] = ()

    @property
    def hand_count(self) -> int:
        return int(self.channels.shape[1])

    @property
    def is_still(self) -> bool:
        return len(self.channels) == 1

    @property
    def duration_seconds(self) -> float:
        return (len(self.channels) - 1) / FRAME_RATE

    @property
    def key_seconds(self) -> float:
        return self.key_frame_index / FRAME_RATE

    def find_stroke_index(self, seconds: float) -> int:
        """Return the stroke that is current at `seconds`, or the next one just before it starts."""
        frame_index = seconds * FRAME_RATE + _STROKE_LEAD_FRAME_COUNT
        return sum(stroke.start <= frame_index for stroke in self.strokes[1:])

    def find_active_hands(self) -> BoolArray:
        """Return whether each hand signs in each frame (frame_count, 2), and is not at rest."""
        is_active = self.get_poses()[..., WRIST_POSITION][..., 1] < _MIN_IDLE_WRIST_Y
        is_active[:, STRONG] = True
        # Between two strokes, a hand may be on its way from or to rest.
        for first, second in pairwise(self.strokes):
            ends = is_active[[first.stop, second.start]]
            is_active[first.stop + 1 : second.start] &= ends.all(axis=0)
        return is_active

    def get_poses(self) -> FloatArray:
        """Return every frame with both arms: shape (frame_count, 2, CHANNEL_COUNT)."""
        return _add_idle_arm(self.channels)

    def sample_pose(self, seconds: float) -> FloatArray:
        """Return the pose (2, CHANNEL_COUNT) at `seconds`, clamped to the duration."""
        rows = interpolate_at_indices(self.channels, np.array([seconds * FRAME_RATE]))
        pose: FloatArray = _add_idle_arm(rows)[0]
        return pose

    def to_bytes(self) -> bytes:
        header = (_FORMAT_VERSION, self.hand_count, len(self.channels), self.key_frame_index)
        steps = np.diff((self.channels * _STEPS_PER_UNIT).round(), axis=0, prepend=0)
        strokes = b"".join(_STROKE.pack(*astuple(stroke)) for stroke in self.strokes)
        payload = steps.astype("<i2").T.tobytes() + strokes
        contact_points = b"".join(
            _CONTACT_POINT.pack(contact_point.frame_index, *contact_point.point)
            for contact_point in self.contact_points
        )
        return _HEADER.pack(*header) + zlib.compress(payload, level=9) + contact_points

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises ValueError if `data` is damaged or has another format version."""
        try:
            version, hand_count, frame_count, key_frame_index = _HEADER.unpack_from(data)
            if version != _FORMAT_VERSION:
                raise ValueError(f"Animation format {version} is not {_FORMAT_VERSION}.")
            decompressor = zlib.decompressobj()
            payload = decompressor.decompress(data[_HEADER.size :])
            if not decompressor.eof:
                raise ValueError("The animation data is damaged: it is truncated.")
            records = _CONTACT_POINT.iter_unpack(decompressor.unused_data)
            contact_points = tuple(ContactPoint(index, (x, y, z)) for index, x, y, z in records)
            size = 2 * CHANNEL_COUNT * hand_count * frame_count
            strokes = tuple(Stroke(*values) for values in _STROKE.iter_unpack(payload[size:]))
        except (struct.error, zlib.error) as error:
            raise ValueError(f"The animation data is damaged: {error}.") from error
        if hand_count not in (1, 2) or key_frame_index >= frame_count:
            raise ValueError("The animation header is damaged.")
        steps = np.frombuffer(payload[:size], "<i2").reshape(CHANNEL_COUNT, hand_count, frame_count)
        return cls(
            np.cumsum(steps.T, axis=0) / _STEPS_PER_UNIT, key_frame_index, strokes, contact_points
        )


def _add_idle_arm(channels: FloatArray) -> FloatArray:
    poses = np.empty((len(channels), 2, CHANNEL_COUNT))
    poses[:, STRONG] = channels[:, STRONG]
    poses[:, WEAK] = channels[:, WEAK] if channels.shape[1] == 2 else IDLE_ARM
    return poses
