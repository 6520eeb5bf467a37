"""Tracking of a clip from a file or a camera, and extraction of its sign."""

import math
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from signseek_engine.clips import small_signer
from signseek_engine.errors import NoSignError
from signseek_engine.features.motion_energy import compute_pixel_mei
from signseek_engine.features.network import SignNetwork
from signseek_engine.features.poses import FEATURE_FPS, BodyCoordinateSystem
from signseek_engine.features.sign import SignFeatures, extract_sign_features
from signseek_engine.tracking.networks import TrackingNetworks
from signseek_engine.tracking.track import Track
from signseek_engine.tracking.tracker import MultiPersonTracker, build_signer_track
from signseek_engine.util.arrays import FloatArray, ImageArray
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken
from signseek_engine.video import MAX_FRAME_SIDE_PIXELS, Frame, read_frames
from signseek_resources import SAMPLE_QUERY_PATH

FULL_RATE_FPS = 30  # for fingerspelling; a fingerspelled letter lasts about 0.15 s
GREY_FRAME_SIDE_PIXELS = 192  # longer side of the frames retained for motion energy

CUT_OFF_NOTICE = (
    "The sign runs into the last frame and may be cut off. If so, these matches are unreliable."
)


@dataclass(frozen=True)
class SearchQuery:
    """The matchers' input. `sign` may be None only for pixel MEI matching."""

    sign: SignFeatures | None
    pixel_mei: FloatArray | None = None


@dataclass(frozen=True)
class TrackedClip:
    """A track and, if requested, one downscaled greyscale image for each of its frames."""

    track: Track
    grey_frames: tuple[ImageArray, ...] = ()

    def extract_sign(self) -> SignFeatures:
        """Return the features of the clip's sign, or raise NoSignError if it has none."""
        return extract_sign_features(self.track, get_sign_network())

    def is_cut_off(self, sign: SignFeatures, source_path: Path) -> bool:
        """Return whether `sign` ends in the last two frames; tracking may miss the final one."""
        if source_path == SAMPLE_QUERY_PATH:  # generated from a whole sign, with no rest around it
            return False
        return bool(self.track.times[-1] - sign.end_seconds < 1.5 / FEATURE_FPS)

    def to_query(self, *, require_hands: bool = True) -> SearchQuery:
        """Return the clip's search query, or raise NoSignError if it has nothing to match."""
        try:
            sign = self.extract_sign()
        except NoSignError:
            if (
                require_hands
                or not self.grey_frames
                or not (pixel_mei := self.compute_pixel_mei(None)).any()
            ):
                raise
            return SearchQuery(None, pixel_mei)
        return SearchQuery(sign, self.compute_pixel_mei(sign) if self.grey_frames else None)

    def compute_pixel_mei(self, sign: SignFeatures | None) -> FloatArray:
        """Return the pixel motion-energy image of `sign`, or of the whole clip if it is None."""
        margin_seconds = 1.5 / FEATURE_FPS  # each frame is differenced with both neighbours
        start_seconds, end_seconds = (
            (sign.start_seconds - margin_seconds, sign.end_seconds + margin_seconds)
            if sign
            else (-math.inf, math.inf)
        )
        timed_frames = zip(self.grey_frames, self.track.times, strict=True)
        frames = [frame for frame, time in timed_frames if start_seconds <= time <= end_seconds]
        return compute_pixel_mei(frames, BodyCoordinateSystem.from_track(self.track))


class _ThreadLocalNetworks(threading.local):
    """Per-thread networks, because neither LiteRT's nor OpenCV's are thread-safe."""

    tracking_networks: TrackingNetworks | None = None
    sign_network: SignNetwork | None = None


_thread_networks = _ThreadLocalNetworks()


def create_tracker() -> MultiPersonTracker:
    """Create a tracker for one clip. Use it only on the calling thread."""
    return MultiPersonTracker(_get_tracking_networks())


def _get_tracking_networks() -> TrackingNetworks:
    _thread_networks.tracking_networks = _thread_networks.tracking_networks or TrackingNetworks()
    return _thread_networks.tracking_networks


def unload_tracking_networks() -> None:
    """Release this thread's tracking networks (100 MB). They are reloaded on demand."""
    _thread_networks.tracking_networks = None


def get_sign_network() -> SignNetwork:
    _thread_networks.sign_network = _thread_networks.sign_network or SignNetwork()
    return _thread_networks.sign_network


def track_frames(
    frames: Iterable[Frame],
    *,
    dense_inference: bool = False,
    keep_grey_frames: bool = False,
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> TrackedClip:
    """Track `frames`, and report each frame's time in whole seconds as progress."""
    tracker = create_tracker()
    times = []
    frame_observations = []
    grey_frames = []
    for frame in frames:
        cancellation_token.report_progress(round(frame.time))
        times.append(frame.time)
        frame_observations.append(tracker.process_frame(frame, dense_inference=dense_inference))
        if keep_grey_frames:
            grey_frames.append(to_small_greyscale(frame.pixels))
    return TrackedClip(build_signer_track(times, frame_observations), tuple(grey_frames))


def track_video(
    source: Path | bytes,
    start_seconds: float = 0,
    end_seconds: float = math.inf,
    *,
    max_fps: float = FEATURE_FPS,
    dense_inference: bool = False,
    keep_grey_frames: bool = False,
    validate: bool = True,
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> TrackedClip:
    """Track a new video. A small signer is tracked again, in a crop at a higher resolution.

    Args:
        max_fps: Frames above this rate are dropped.
        dense_inference: Whether to infer a raised hand in every frame, instead of interpolating it.
    """
    frames = read_frames(
        source, max_fps, start_seconds, end_seconds, is_new_video=True, validate=validate
    )
    if (first_frame := next(frames, None)) is None:
        return track_frames([])
    clip = track_frames(
        chain([first_frame], frames),
        dense_inference=dense_inference,
        keep_grey_frames=keep_grey_frames,
        cancellation_token=cancellation_token,
    )
    height, width = first_frame.pixels.shape[:2]
    if small_signer.has_sign(clip.track):
        location = small_signer.locate_small_tracked_person(clip.track, width / height)
    else:
        search_fps = small_signer.SEARCH_FRAME_COUNT / max(float(np.ptp(clip.track.times)), 1)
        search_frames = read_frames(
            source,
            search_fps,
            start_seconds,
            end_seconds,
            validate=False,
            max_side_pixels=small_signer.SEARCH_FRAME_SIDE_PIXELS,
        )
        location = small_signer.search_for_small_person(
            search_frames, _get_tracking_networks(), cancellation_token
        )
    if location is None:
        return clip
    left, top, right, bottom = location.get_crop_bounds(height)
    if min(min(right, width) - left, min(bottom, height) - top) <= 0:
        return clip
    zoom = max(width, height) / max(right - left, bottom - top)
    large_frames = read_frames(
        source,
        max_fps,
        start_seconds,
        end_seconds,
        validate=False,
        max_side_pixels=round(MAX_FRAME_SIDE_PIXELS * max(zoom, 1)),
    )
    track = _track_in_crop(large_frames, location, cancellation_token)
    return replace(clip, track=track) if small_signer.has_sign(track) else clip


def _track_in_crop(
    frames: Iterator[Frame],
    location: small_signer.SignerLocation,
    cancellation_token: CancellationToken,
) -> Track:
    """Track the signing space at `location`. The result is in the whole frame's coordinates."""
    first_frame = next(frames)
    height = len(first_frame.pixels)
    left, top, right, bottom = location.get_crop_bounds(height)
    crops = (
        Frame(frame.time, np.ascontiguousarray(frame.pixels[top:bottom, left:right]))
        for frame in chain([first_frame], frames)
    )
    # A small hand has too few pixels for optical flow to detect a change of shape.
    track = track_frames(crops, dense_inference=True, cancellation_token=cancellation_token).track
    points = (track.points * (min(bottom, height) - top) + [left, top, 0]) / height
    return Track(track.times, points.astype(np.float32))


def is_pose_file(path: Path) -> bool:
    return path.suffix.lower() == ".pose"


def read_clip(
    path: Path,
    start_seconds: float = 0,
    end_seconds: float = math.inf,
    *,
    max_fps: float = FEATURE_FPS,
    dense_inference: bool = False,
    keep_grey_frames: bool = False,
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> TrackedClip:
    """Track a video, or read a `.pose` file, from `start_seconds` to `end_seconds`.

    The options are those of `track_video`, and do not apply to a `.pose` file.
    """
    if is_pose_file(path):
        # Deferred, because pose_format is slow to import.
        from signseek_engine.tracking.pose_file import read_pose_file

        clip = TrackedClip(read_pose_file(path).slice_by_time(start_seconds, end_seconds))
    else:
        clip = track_video(
            path,
            start_seconds,
            end_seconds,
            max_fps=max_fps,
            dense_inference=dense_inference,
            keep_grey_frames=keep_grey_frames,
            cancellation_token=cancellation_token,
        )
    if not len(clip.track.times):
        raise NoSignError("The clip has no frames between that start and end. Check both times.")
    return clip


def read_full_rate_track(
    path: Path,
    start_seconds: float = 0,
    end_seconds: float = math.inf,
    *,
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> Track:
    """Return a track that is detailed enough for fingerspelling."""
    return read_clip(
        path,
        start_seconds,
        end_seconds,
        max_fps=FULL_RATE_FPS,
        dense_inference=True,
        cancellation_token=cancellation_token,
    ).track


def to_small_greyscale(pixels: ImageArray) -> ImageArray:
    """Convert RGB `pixels`, shape (height, width, 3), to a downscaled greyscale image."""
    return _resize_image(
        np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8),
        GREY_FRAME_SIDE_PIXELS,
        cv2.INTER_AREA,
    )


def downscale_image(pixels: ImageArray, max_side_pixels: int) -> ImageArray:
    """Return `pixels` with no side above `max_side_pixels`, preserving the aspect ratio."""
    # INTER_AREA is slow at a non-integer ratio, and INTER_LINEAR aliases above 2:1.
    while (side_pixels := max(pixels.shape)) > max_side_pixels:
        pixels = _resize_image(pixels, max(side_pixels // 2, max_side_pixels), cv2.INTER_LINEAR)
    return pixels


def _resize_image(pixels: ImageArray, longer_side_pixels: int, interpolation: int) -> ImageArray:
    """Resize `pixels`, shape (height, width[, channel_count]), preserving the aspect ratio."""
    scale = longer_side_pixels / max(pixels.shape)
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=interpolation), np.uint8)
