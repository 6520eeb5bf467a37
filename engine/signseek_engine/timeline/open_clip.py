"""A file or recording that is open for browsing, and the tracking of a part of it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from signseek_engine.clips.attempt import (
    ATTEMPT_MARGIN_SECONDS,
    Attempt,
    AttemptSource,
    downscale_frame,
)
from signseek_engine.clips.clip import (
    FULL_RATE_FPS,
    TrackedClip,
    is_pose_file,
    read_clip,
    track_frames,
    track_video,
)
from signseek_engine.errors import NoSignError
from signseek_engine.features.poses import FEATURE_FPS, BodyCoordinateSystem
from signseek_engine.features.sign import MAX_SIGN_FRAMES, SignFeatures
from signseek_engine.rendering.shapes import BoundingBox
from signseek_engine.spelling.spelled_words import (
    SpelledWord,
    find_longest_word,
    read_spelled_words,
)
from signseek_engine.tracking.track import Track
from signseek_engine.util.arrays import FloatArray
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken
from signseek_engine.video import MAX_FRAME_SIDE_PIXELS, Frame, read_frames
from signseek_engine.video.region import WHOLE_FRAME, Region
from signseek_engine.video.replay_buffer import JpegFrame, mux_jpeg_frames
from signseek_engine.video.seekable_reader import SeekableReader

MAX_VALIDATED_SECONDS = 60  # checking a longer file for damage would delay its first lookup
_MAX_OVERLAY_OFFSET_SECONDS = 1 / FEATURE_FPS  # the tracker may skip frames
# The region in which a `.pose` file is drawn, in shoulder widths from the shoulder midpoint.
_SIGNING_SPACE_CORNERS = np.array([[-1.3, -1.5], [1.3, 1.7]])


@dataclass(frozen=True)
class OpenClip:
    """Times are in seconds from the first frame.

    Attributes:
        video: A file, a recording in memory, or None for a `.pose` file.
        path: The file, or None for a recording.
        track: The whole frame's track, if it is known without tracking.
        figure_box: The region in which a `.pose` file's track is drawn.
        is_from_screen: If true, no frame is copied to an `Attempt`, from which it could be saved.
    """

    video: Path | bytes | None
    path: Path | None
    duration_seconds: float
    track: Track | None = None
    figure_box: BoundingBox | None = None
    is_from_screen: bool = False

    @classmethod
    def from_file(cls, path: Path, cancellation_token: CancellationToken = NULL_TOKEN) -> OpenClip:
        if is_pose_file(path):
            track = read_clip(path).track
            duration_seconds = max(float(track.times[-1]), 1 / FEATURE_FPS)
            return cls(None, path, duration_seconds, track, _compute_signing_space_box(track))
        return cls(path, path, _read_duration(path, cancellation_token))

    @classmethod
    def from_screen(cls, frames: Sequence[JpegFrame]) -> OpenClip:
        video = mux_jpeg_frames(frames)
        return cls(video, None, _read_duration(video), is_from_screen=True)

    @classmethod
    def from_camera(cls, track: Track, frames: Sequence[Frame]) -> OpenClip:
        """`track` and `frames` share one time base, with any origin."""
        video = mux_jpeg_frames(
            [JpegFrame.from_bgr(frame.time, frame.pixels[..., ::-1]) for frame in frames],
            max_gap_seconds=math.inf,
        )
        shifted_track = Track(track.times - frames[0].time, track.points)
        return cls(video, None, _read_duration(video), shifted_track)

    def track_part(
        self,
        start_seconds: float,
        end_seconds: float,
        region: Region = WHOLE_FRAME,
        cancellation_token: CancellationToken = NULL_TOKEN,
    ) -> TrackedPart:
        """Track `region` between both times. Progress is the current frame's time in seconds."""
        if end_seconds >= self.duration_seconds and not start_seconds:
            end_seconds = math.inf  # so that an example made from it is not re-encoded
        track = self.track_range(start_seconds, end_seconds, region, cancellation_token)
        if not len(track.times):
            raise NoSignError("The clip has no frames between that start and end. Move a mark.")
        return TrackedPart(self, start_seconds, end_seconds, region, track)

    def track_range(
        self,
        start_seconds: float,
        end_seconds: float,
        region: Region,
        cancellation_token: CancellationToken,
        *,
        max_fps: float = FEATURE_FPS,
        dense_inference: bool = False,
        validate: bool = True,
    ) -> Track:
        """Return the track of `region` in the time range. The options are `track_video`'s."""
        if self.track and (region == WHOLE_FRAME or self.video is None):
            return self.track.slice_by_time(start_seconds, end_seconds)
        if self.video and region == WHOLE_FRAME:
            return track_video(
                self.video,
                start_seconds,
                end_seconds,
                max_fps=max_fps,
                dense_inference=dense_inference,
                validate=validate and self.duration_seconds <= MAX_VALIDATED_SECONDS,
                cancellation_token=cancellation_token,
            ).track
        crops = self.read_crops(region, max_fps, start_seconds, end_seconds)
        return track_frames(
            crops, dense_inference=dense_inference, cancellation_token=cancellation_token
        ).track

    def read_crops(
        self, region: Region, max_fps: float, start_seconds: float, end_seconds: float
    ) -> Iterator[Frame]:
        """Yield `region` of each frame. A small region is read at a higher resolution."""
        if self.video:
            max_side = round(MAX_FRAME_SIDE_PIXELS / max(region.width, region.height))
            for frame in read_frames(
                self.video,
                max_fps,
                start_seconds,
                end_seconds,
                validate=False,
                max_side_pixels=max_side,
            ):
                yield Frame(frame.time, np.ascontiguousarray(region.crop_pixels(frame.pixels)))


@dataclass(frozen=True)
class TrackedPart:
    """The track of a time range of `clip`, in the coordinates of `region`."""

    clip: OpenClip
    start_seconds: float
    end_seconds: float
    region: Region
    track: Track
    spelled_words: Sequence[SpelledWord] = ()

    def add_spelled_words(self, cancellation_token: CancellationToken = NULL_TOKEN) -> TrackedPart:
        """Return a copy with `spelled_words`. Only what looks spelled is tracked again."""
        words = read_spelled_words(
            self.track,
            lambda start, end: self.clip.track_range(
                start,
                end,
                self.region,
                cancellation_token,
                max_fps=FULL_RATE_FPS,
                dense_inference=True,
                validate=False,  # it was validated when `track` was made
            ),
        )
        return replace(self, spelled_words=words)

    def extract_attempt(self) -> Attempt:
        """Return the part's most prominent sign, or raise `NoSignError` if it has none."""
        sign = TrackedClip(self.track).extract_sign()
        source = (
            AttemptSource(self.clip.path, self.start_seconds, self.end_seconds)
            if self.clip.path and self.region == WHOLE_FRAME
            else None
        )
        return Attempt(
            self.track,
            sign,
            self._read_sign_frames(sign),
            source,
            find_longest_word(self.spelled_words),
        )

    def create_attempt(self, sign: SignFeatures) -> Attempt:
        """Return the attempt for one `sign` of several in the part."""
        track = self.track.slice_by_time(*self._get_padded_range(sign))
        spelled_word = find_longest_word(
            word
            for word in self.spelled_words
            if word.covers_range(sign.start_seconds, sign.end_seconds)
        )
        return Attempt(track, sign, self._read_sign_frames(sign), spelled_word=spelled_word)

    def get_frame_points(self, time_seconds: float, aspect_ratio: float) -> FloatArray | None:
        """Return the landmarks at that time, shape (51, 3), in heights of the whole frame."""
        if (points := get_nearest_points(self.track, time_seconds)) is None:
            return None
        origin = np.array([self.region.left * aspect_ratio, self.region.top, 0])
        frame_points: FloatArray = points * self.region.height + origin
        return frame_points

    def _get_padded_range(self, sign: SignFeatures) -> tuple[float, float]:
        return (
            max(self.start_seconds, sign.start_seconds - ATTEMPT_MARGIN_SECONDS),
            min(self.end_seconds, sign.end_seconds + ATTEMPT_MARGIN_SECONDS),
        )

    def _read_sign_frames(self, sign: SignFeatures) -> tuple[Frame, ...]:
        if self.clip.is_from_screen:
            return ()
        start, end = self._get_padded_range(sign)
        max_fps = min(FEATURE_FPS, MAX_SIGN_FRAMES / max(end - start, ATTEMPT_MARGIN_SECONDS))
        return tuple(map(downscale_frame, self.clip.read_crops(self.region, max_fps, start, end)))


def get_nearest_points(track: Track, time_seconds: float) -> FloatArray | None:
    """Return the track row nearest `time_seconds`, or None if none is within a frame of it."""
    offsets = np.abs(track.times - time_seconds)
    points: FloatArray = track.points[offsets.argmin()]
    return points if offsets.min() <= _MAX_OVERLAY_OFFSET_SECONDS else None


def _read_duration(
    video: Path | bytes, cancellation_token: CancellationToken = NULL_TOKEN
) -> float:
    with closing(SeekableReader(video, MAX_FRAME_SIDE_PIXELS)) as reader:
        return max(reader.read_duration(cancellation_token), 1 / reader.frame_rate)


def _compute_signing_space_box(track: Track) -> BoundingBox:
    """Return the signing space around the signer's body. May raise `NoSignError`."""
    body = BodyCoordinateSystem.from_track(track)
    return BoundingBox.from_points(body.origin + _SIGNING_SPACE_CORNERS * body.shoulder_width)
