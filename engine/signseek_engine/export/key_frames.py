"""Selection and decoding of the key frames that represent a sign in print."""

from collections.abc import Iterator

from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.features.sign import extract_right_handed_poses
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.media import read_track, read_video
from signseek_engine.lexicon.queries.entries import Form
from signseek_engine.rendering.frame_cache import MAX_PLAYBACK_FPS, FrameCache
from signseek_engine.tracking.track import Track
from signseek_engine.video import Frame, read_frames

# Fractions of the sign's duration. Near 0 and 1 the hands are in transit from and to rest.
KEY_FRAME_FRACTIONS = (0.2, 0.4, 0.6, 0.8)


def compute_key_frame_times(
    lexicon: Lexicon, form: Form, video_duration_seconds: float
) -> list[float]:
    """Return the key frame times, in seconds, in the video of the form's first example.

    `video_duration_seconds` is used only if the example has no track.
    """
    track_hash = form.examples[0].track_hash
    return (
        _compute_track_key_times(read_track(lexicon, track_hash))
        if track_hash
        else _distribute_key_times(0, video_duration_seconds)
    )


def read_key_frames(lexicon: Lexicon, form: Form, max_side_pixels: int) -> FrameCache | None:
    """Decode only the key frames of the form's first example, which is faster than decoding all.

    Return None unless that example has both a video and a track.
    """
    for example in form.examples[:1]:
        if example.video_hash and example.track_hash:
            track = read_track(lexicon, example.track_hash)
            video = read_video(lexicon, example.video_hash)
            return FrameCache.from_frames(
                _read_frames_at_times(video, _compute_track_key_times(track)),
                track,
                max_side_pixels,
            )
    return None


def _read_frames_at_times(video: bytes, times: list[float]) -> Iterator[Frame]:
    pending_times = [time - 0.5 / MAX_PLAYBACK_FPS for time in times]
    for frame in read_frames(video, MAX_PLAYBACK_FPS, pending_times[0]):
        if frame.time >= pending_times[0]:
            yield frame
            if not (pending_times := [time for time in pending_times if time > frame.time]):
                return


def _compute_track_key_times(track: Track) -> list[float]:
    span = extract_right_handed_poses(track)[1]
    start_time = float(track.times[0])
    return _distribute_key_times(
        start_time + span.start / FEATURE_FPS, start_time + (span.stop - 1) / FEATURE_FPS
    )


def _distribute_key_times(start_seconds: float, end_seconds: float) -> list[float]:
    return [
        start_seconds + fraction * (end_seconds - start_seconds) for fraction in KEY_FRAME_FRACTIONS
    ]
