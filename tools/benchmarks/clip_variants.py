"""Variants of a studio clip that simulate a learner's recording. They exist only in memory."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import cv2
import numpy as np

from signseek_engine.clips.clip import track_frames
from signseek_engine.features.poses import FEATURE_FPS, BodyCoordinateSystem, compute_palm_centres
from signseek_engine.features.sign import extract_right_handed_poses
from signseek_engine.tracking.track import (
    ARM_WRISTS,
    ELBOWS,
    HAND_SLICES,
    LEFT,
    RIGHT,
    SHOULDERS,
    Track,
)
from signseek_engine.util.arrays import ImageArray
from signseek_engine.video import Frame, FrameRateLimiter

REST_SECONDS = 2.0
REACH_SECONDS = 0.4  # how long the hand stays extended
BRIGHTNESS_FACTOR = 0.3
NOISE_STANDARD_DEVIATION = 5  # in 8-bit levels
TILT_DEGREES = 10

# In shoulder widths below the shoulders.
REACH_HEIGHT = 0.7
CHEST_CROP_HEIGHT = 0.7  # the lower end of the sternum
IDLE_ELBOW_HEIGHT = 0.85
IDLE_WRIST_HEIGHT = 1.6


@dataclass(frozen=True)
class OriginalClip:
    """All frames of a video, and its track."""

    frames: Sequence[Frame]
    track: Track

    @property
    def images(self) -> list[ImageArray]:
        return [frame.pixels for frame in self.frames]

    @property
    def frame_rate(self) -> float:
        return (len(self.frames) - 1) / (self.frames[-1].time - self.frames[0].time)

    def get_frame_index(self, pose_index: int) -> int:
        return min(round(pose_index / FEATURE_FPS * self.frame_rate), len(self.frames) - 1)


def track_at_frame_rate(frames: Iterable[Frame]) -> Track:
    limiter = FrameRateLimiter(FEATURE_FPS)
    return track_frames(frame for frame in frames if limiter.accept_frame(frame.time)).track


def _track_images(images: Iterable[cv2.typing.MatLike], frame_rate: float) -> Track:
    return track_at_frame_rate(
        map(Frame, count(0, 1 / frame_rate), (np.asarray(image, np.uint8) for image in images))
    )


def track_mirrored(clip: OriginalClip) -> Track:
    return _track_images((cv2.flip(image, 1) for image in clip.images), clip.frame_rate)


def track_at_half_speed(clip: OriginalClip) -> Track:
    return _track_images(clip.images, clip.frame_rate / 2)


def track_repeated_sign(clip: OriginalClip) -> Track:
    """Repeat the sign's span with no rest, as segmentation would otherwise select one copy."""
    span = extract_right_handed_poses(clip.track)[1]
    start = clip.get_frame_index(span.start)
    stop = clip.get_frame_index(span.stop)
    return _track_images(clip.images[:stop] + clip.images[start:], clip.frame_rate)


def track_with_rest_and_reach(clip: OriginalClip) -> Track:
    """Add a rest and a reach at both ends.

    The reach is the clip's first hand rise, truncated below the chest and then reversed.
    """
    poses, span = extract_right_handed_poses(clip.track)
    is_low = compute_palm_centres(poses.points)[: span.start + 1, :, 1].min(axis=1) > REACH_HEIGHT
    rising_images = clip.images[
        : clip.get_frame_index(max(int(np.cumprod(is_low).sum()) - 1, 0)) + 1
    ]
    reach_images = (
        rising_images
        + rising_images[-1:] * round(REACH_SECONDS * clip.frame_rate)
        + rising_images[::-1]
    )
    leading_rest, trailing_rest = (
        [clip.images[end]] * round(REST_SECONDS * clip.frame_rate) for end in (0, -1)
    )
    return _track_images(
        reach_images + leading_rest + clip.images + trailing_rest + reach_images, clip.frame_rate
    )


def track_at_low_frame_rate(clip: OriginalClip) -> Track:
    """Blend pairs of frames to double the exposure, as tracking always runs at FEATURE_FPS."""
    first_indices = np.arange(0, len(clip.frames) - 1, clip.frame_rate / FEATURE_FPS).astype(int)
    pairs = (clip.images[index : index + 2] for index in first_indices)
    return _track_images(
        (
            cv2.addWeighted(first_image, 0.5, second_image, 0.5, 0)
            for first_image, second_image in pairs
        ),
        FEATURE_FPS,
    )


def track_dim_and_noisy(clip: OriginalClip) -> Track:
    rng = np.random.default_rng(0)
    noisy_images = (
        BRIGHTNESS_FACTOR * image
        + NOISE_STANDARD_DEVIATION * rng.standard_normal(image.shape, np.float32)
        for image in clip.images
    )
    return _track_images((image.round().clip(0, 255) for image in noisy_images), clip.frame_rate)


def track_cropped_at_chest(clip: OriginalClip) -> Track:
    body = BodyCoordinateSystem.from_track(clip.track)
    bottom = round((body.origin[1] + CHEST_CROP_HEIGHT * body.shoulder_width) * len(clip.images[0]))
    return _track_images((image[:bottom] for image in clip.images), clip.frame_rate)


def track_tilted(clip: OriginalClip) -> Track:
    height, width = clip.images[0].shape[:2]
    rotation = cv2.getRotationMatrix2D((width / 2, height / 2), TILT_DEGREES, 1)
    return _track_images(
        (
            cv2.warpAffine(image, rotation, (width, height), borderMode=cv2.BORDER_REPLICATE)
            for image in clip.images
        ),
        clip.frame_rate,
    )


def make_one_handed(track: Track) -> Track:
    """Lower the weak arm to rest. This edits `track`, as a hand cannot be erased from a video."""
    weak_side = LEFT if extract_right_handed_poses(track)[1].strong_hand == RIGHT else RIGHT
    points = track.points.copy()
    width = BodyCoordinateSystem.from_track(track).shoulder_width
    points[:, HAND_SLICES[weak_side]] = np.nan
    for joints, height in ((ELBOWS, IDLE_ELBOW_HEIGHT), (ARM_WRISTS, IDLE_WRIST_HEIGHT)):
        points[:, joints[weak_side]] = points[:, SHOULDERS[weak_side]] + [0, height * width, 0]
    return Track(track.times, points)


CLIP_VARIANTS: dict[str, Callable[[OriginalClip], Track]] = {
    "mirrored": track_mirrored,
    "half-speed": track_at_half_speed,
    "twice": track_repeated_sign,
    "rest-and-reach": track_with_rest_and_reach,
    "15-fps": track_at_low_frame_rate,
    "dim-and-noisy": track_dim_and_noisy,
    "chest-crop": track_cropped_at_chest,
    "tilted": track_tilted,
}
