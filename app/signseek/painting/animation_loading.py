"""Creation of the animation that shows a form, an example or an attempt. Use a worker thread."""

from PySide6.QtCore import QCoreApplication

from signseek.painting.animation import Animation, VideoAnimation
from signseek.painting.figure_animation import FigureAnimation
from signseek_engine.clips.attempt import Attempt
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.features.sign import extract_right_handed_poses
from signseek_engine.figure.camera import ViewAngle
from signseek_engine.figure.renderer import FigureRenderer
from signseek_engine.figure.store import Figure
from signseek_engine.figure.track_conversion import convert_poses_to_animation
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.media import read_track, read_video
from signseek_engine.lexicon.queries.entries import Example, Form
from signseek_engine.rendering.frame_cache import MAX_PLAYBACK_SECONDS, FrameCache
from signseek_engine.tracking.track import LEFT, Track


def load_animation(
    lexicon: Lexicon, form: Form, example: Example | None = None, size_pixels: int = 360
) -> Animation | None:
    """Load `example`, or else the first example of `form`, or else its figure."""
    example = example or next(iter(form.examples), None)
    if example:
        track = read_track(lexicon, example.track_hash) if example.track_hash else None
        if example.video_hash:
            frame_cache = FrameCache.from_video(
                read_video(lexicon, example.video_hash), track, size_pixels
            )
            return VideoAnimation(frame_cache, example.credit.display_text)
        if track:
            return create_track_animation(track, example.credit.display_text)
    return create_figure_animation(form.figure) if form.figure else None


def load_poster_animation(lexicon: Lexicon, form: Form, size_pixels: int = 360) -> Animation | None:
    """Load only the first frame of the first example's video, or return None if it has no video."""
    example = next(iter(form.examples), None)
    if not (example and example.video_hash):
        return None
    track = read_track(lexicon, example.track_hash) if example.track_hash else None
    video = read_video(lexicon, example.video_hash)
    return VideoAnimation(
        FrameCache.from_first_frame(video, track, size_pixels), example.credit.display_text
    )


def load_thumbnail_animation(lexicon: Lexicon, form: Form) -> Animation | None:
    """Load an animation whose middle frame is the middle of the sign.

    For a video, that is the only frame of the animation.
    """
    example = next(iter(form.examples), None)
    if not (example and example.video_hash):
        return load_animation(lexicon, form)
    track = read_track(lexicon, example.track_hash) if example.track_hash else None
    frame_cache = FrameCache.from_middle_frame(read_video(lexicon, example.video_hash), track)
    return VideoAnimation(frame_cache, example.credit.display_text)


def create_attempt_animation(attempt: Attempt) -> Animation:
    """Return the unmirrored frames of `attempt`, or a figure of its track if it has none."""
    if attempt.frames:
        return VideoAnimation(
            FrameCache.from_frames(attempt.frames, attempt.track),
            QCoreApplication.translate("AnimationLoading", "Your attempt"),
        )
    return create_track_animation(
        attempt.track, QCoreApplication.translate("AnimationLoading", "Your attempt")
    )


def get_still_caption() -> str:
    return QCoreApplication.translate("AnimationLoading", "An estimated pose, with no movement.")


def create_figure_animation(figure: Figure) -> FigureAnimation:
    caption, tag = (
        (get_still_caption(), QCoreApplication.translate("AnimationLoading", "Estimated pose"))
        if figure.is_still
        else (
            QCoreApplication.translate(
                "AnimationLoading",
                "A computed figure. It shows no facial expression, which is part of many signs.",
            ),
            QCoreApplication.translate("AnimationLoading", "Computed"),
        )
    )
    # Every figure's handshapes come from a classifier that was trained on WLASL.
    credit = QCoreApplication.translate(
        "AnimationLoading", "Computed with WLASL (Li et al., 2020), for non-commercial use only."
    )
    caption = " ".join(filter(None, [caption, credit, figure.credit]))
    return FigureAnimation(FigureRenderer(figure.animation), caption, tag)


def create_track_animation(track: Track, credit: str) -> FigureAnimation:
    """Return a figure that makes the sign in `track`, seen from the front as the camera saw it."""
    poses, span = extract_right_handed_poses(track)
    stop = min(span.stop, span.start + MAX_PLAYBACK_SECONDS * FEATURE_FPS)
    animation = convert_poses_to_animation(poses[span.start : stop], two_handed=span.two_handed)
    caption = QCoreApplication.translate(
        "AnimationLoading", "Computed from a track, which has no distance from the body."
    )
    return FigureAnimation(
        FigureRenderer(animation),
        f"{credit} · {caption}",
        QCoreApplication.translate("AnimationLoading", "Computed"),
        angle=ViewAngle(),
        start_seconds=float(track.times[0]) + span.start / FEATURE_FPS,
        left_handed=span.strong_hand == LEFT,
    )
