"""Recordings: the video and features from which a lexicon example is created."""

import hashlib
import math
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from signseek_engine.clips.attempt import Attempt, encode_attempt
from signseek_engine.clips.clip import (
    TrackedClip,
    is_pose_file,
    read_clip,
    track_video,
)
from signseek_engine.errors import NoSignError
from signseek_engine.features.sign import SignFeatures
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.tracking.track import Track
from signseek_engine.util.arrays import FloatArray
from signseek_engine.util.filesystem import read_limited_bytes
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken
from signseek_engine.video import Frame, encode_video, read_frames
from signseek_engine.video.stripping import strip_metadata

MAX_VIDEO_MEGABYTES = 500  # SQLite limits a row to 1,000 MB
MAX_TRIMMED_VIDEO_FPS = 30  # applies when a time range is re-encoded from a longer video


@dataclass(frozen=True)
class Recording:
    """An example's video and features. `origin` is a key that identifies repeated imports."""

    origin: str
    view: CameraAngle
    video: bytes | None
    track: Track | None = None
    sign: SignFeatures | None = None
    pixel_mei: FloatArray | None = None


def compute_content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def create_recording_from_video(
    video: bytes,
    view: CameraAngle = CameraAngle.FRONT,
    origin: str = "",
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> Recording:
    """Create a recording that stores `video` without its audio and metadata.

    `origin` defaults to the hash of the unmodified `video`, which does not depend on the muxer's
    version.

    Raises:
        SignSeekError: If `video` is not a complete video, or is a front view with no sign.
    """
    origin = origin or compute_content_hash(video)
    if view is not CameraAngle.FRONT:
        next(read_frames(video, is_new_video=True))
        return Recording(origin, view, strip_metadata(video))
    # A stored track is kept, and may be its sign's only example, so no frame is interpolated.
    clip = track_video(
        video,
        dense_inference=True,
        keep_grey_frames=True,
        cancellation_token=cancellation_token,
    )
    sign = clip.extract_sign()
    return Recording(
        origin, view, strip_metadata(video), clip.track, sign, clip.compute_pixel_mei(sign)
    )


def create_recording_from_track(track: Track, origin: str = "") -> Recording:
    origin = origin or compute_content_hash(track.times.tobytes() + track.points.tobytes())
    return Recording(origin, CameraAngle.FRONT, None, track, TrackedClip(track).extract_sign())


def create_recording_from_file(
    path: Path,
    view: CameraAngle = CameraAngle.FRONT,
    start_seconds: float = 0,
    end_seconds: float = math.inf,
    origin: str = "",
) -> Recording:
    """Create a recording from `path`. A whole video is remuxed; a time range is re-encoded."""
    if is_pose_file(path):
        return create_recording_from_track(
            read_clip(path, start_seconds, end_seconds).track, origin
        )
    if (start_seconds, end_seconds) == (0, math.inf):
        return create_recording_from_video(
            read_limited_bytes(path, MAX_VIDEO_MEGABYTES), view, origin
        )
    return create_recording_from_video(
        encode_time_range(path, start_seconds, end_seconds), view, origin
    )


def encode_time_range(source: Path | bytes, start_seconds: float, end_seconds: float) -> bytes:
    """Re-encode a time range of `source` as an MP4 whose first frame is at time 0."""
    frames = read_frames(source, MAX_TRIMMED_VIDEO_FPS, start_seconds, end_seconds)
    if (first_frame := next(frames, None)) is None:
        raise NoSignError("The video has no frames between that start and end. Check both times.")
    return encode_video(
        Frame(frame.time - first_frame.time, frame.pixels) for frame in chain([first_frame], frames)
    )


def create_recording_from_attempt(attempt: Attempt) -> Recording:
    if source := attempt.source:
        return create_recording_from_file(
            source.path, CameraAngle.FRONT, source.start_seconds, source.end_seconds
        )
    return create_recording_from_video(encode_attempt(attempt))
