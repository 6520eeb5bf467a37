"""The in-memory JPEG frame cache, for looping videos."""

import math
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from itertools import islice

import cv2
import numpy as np

from signseek_engine.errors import NoSignError, UnreadableFileError
from signseek_engine.features.poses import FEATURE_FPS, BodyCoordinateSystem
from signseek_engine.features.sign import extract_right_handed_poses
from signseek_engine.rendering.backdrop import find_foreground_box
from signseek_engine.rendering.shapes import BoundingBox
from signseek_engine.tracking.track import BOTH_HANDS_SLICE, Track
from signseek_engine.util.arrays import FloatArray, ImageArray
from signseek_engine.video import Frame, read_frames
from signseek_engine.video.container import open_video
from signseek_engine.video.decoder import MAX_FRAME_SIDE_PIXELS

MAX_PLAYBACK_FPS = 30
MAX_PLAYBACK_SECONDS = 15  # a longer video is trimmed to this, starting just before its sign
_LEAD_IN_SECONDS = 1
_UNTRACKED_MIDDLE_LEAD_SECONDS = 0.1
_PLAYBACK_JPEG_QUALITY = 90  # about 5% of the raw size, with no visible loss

# The region that is always visible, in shoulder widths from the shoulder midpoint.
_HEAD_AND_CHEST_CORNERS = np.array([[-0.7, -1.15], [0.7, 0.9]])
_SIGNER_BOX_MARGIN = 0.15


@dataclass(frozen=True)
class FrameCache:
    """The frames of a clip. Boxes are in frame heights.

    Attributes:
        times: Shape (frame_count,). Seconds in the clip.
        jpegs: One for each of `times`.
        signer_box: The region of `frame_box` that must stay visible.
    """

    times: FloatArray
    jpegs: tuple[bytes, ...]
    frame_box: BoundingBox
    signer_box: BoundingBox

    @classmethod
    def from_frames(
        cls,
        frames: Iterable[Frame],
        track: Track | None,
        max_side_pixels: float = math.inf,
    ) -> FrameCache:
        """Encode `frames`, downscaled to at most `max_side_pixels` on the longer side."""
        times = []
        jpegs = []
        foreground_boxes = []
        encode_parameters = [cv2.IMWRITE_JPEG_QUALITY, _PLAYBACK_JPEG_QUALITY]
        for frame in frames:
            height, width = frame.pixels.shape[:2]
            scale = min(1, max_side_pixels / max(width, height))
            size = max(1, round(width * scale)), max(1, round(height * scale))
            resized = cv2.resize(frame.pixels, size, interpolation=cv2.INTER_AREA)
            jpegs.append(cv2.imencode(".jpg", resized[..., ::-1], encode_parameters)[1].tobytes())
            times.append(frame.time)
            if not track and (box := find_foreground_box(frame.pixels)):
                foreground_boxes.append(box)
        if not times:
            raise UnreadableFileError("The video has no frames to show. Import it again.")
        frame_box = BoundingBox(0, 0, width / height, 1)
        signer_box = _compute_signer_box(track, frame_box) if track else frame_box
        if foreground_boxes:
            corners = np.array([astuple(box) for box in foreground_boxes])
            signer_box = BoundingBox.from_points(corners).intersect_with(frame_box)
        return cls(np.array(times), tuple(jpegs), frame_box, signer_box)

    @classmethod
    def from_video(cls, video: bytes, track: Track | None, max_side_pixels: int) -> FrameCache:
        start_seconds = 0.0
        if track and track.times[-1] > MAX_PLAYBACK_SECONDS:
            sign_start_seconds = (
                track.times[0] + extract_right_handed_poses(track)[1].start / FEATURE_FPS
            )
            start_seconds = max(0.0, float(sign_start_seconds) - _LEAD_IN_SECONDS)
        return cls.from_frames(
            read_frames(
                video,
                MAX_PLAYBACK_FPS,
                start_seconds,
                start_seconds + MAX_PLAYBACK_SECONDS,
                max_side_pixels=min(max_side_pixels, MAX_FRAME_SIDE_PIXELS),
            ),
            track,
            max_side_pixels,
        )

    @classmethod
    def from_first_frame(
        cls, video: bytes, track: Track | None, max_side_pixels: int
    ) -> FrameCache:
        frames = read_frames(video, max_side_pixels=min(max_side_pixels, MAX_FRAME_SIDE_PIXELS))
        return cls.from_frames(islice(frames, 1), track, max_side_pixels)

    @classmethod
    def from_middle_frame(cls, video: bytes, track: Track | None) -> FrameCache:
        if track:
            span = extract_right_handed_poses(track)[1]
            middle_seconds = float(track.times[0]) + (span.start + span.stop) / 2 / FEATURE_FPS
        else:
            with open_video(video) as (_, stream):
                # Slightly early, so that a video of one frame has a frame at or after this time.
                duration_seconds = float((stream.duration or 0) * (stream.time_base or 0))
                middle_seconds = max(duration_seconds / 2 - _UNTRACKED_MIDDLE_LEAD_SECONDS, 0)
        return cls.from_frames(islice(read_frames(video, start_seconds=middle_seconds), 1), track)

    def decode_frame(self, frame_index: int) -> ImageArray:
        data = np.frombuffer(self.jpegs[frame_index], np.uint8)
        return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR_RGB), np.uint8)


def _compute_signer_box(track: Track, frame_box: BoundingBox) -> BoundingBox:
    """Return the region of `frame_box` that contains the head, the chest and all hand points."""
    try:
        body = BodyCoordinateSystem.from_track(track)
    except NoSignError:
        return frame_box
    hand_points = track.points[:, BOTH_HANDS_SLICE, :2].reshape(-1, 2)
    visible_points = np.vstack(
        [
            body.origin + _HEAD_AND_CHEST_CORNERS * body.shoulder_width,
            hand_points[np.isfinite(hand_points).all(axis=1)],
        ]
    )
    box = BoundingBox.from_points(
        visible_points, _SIGNER_BOX_MARGIN * body.shoulder_width
    ).intersect_with(frame_box)
    return box if min(box.width, box.height) > 0 else frame_box
