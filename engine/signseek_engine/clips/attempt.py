"""A learner's attempt at a sign. It stays in memory unless the learner saves it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from signseek_engine.clips.clip import TrackedClip, downscale_image
from signseek_engine.errors import NoSignError
from signseek_engine.features.sign import SignFeatures
from signseek_engine.spelling.spelled_words import SpelledWord
from signseek_engine.tracking.track import Track
from signseek_engine.video import Frame, encode_video

PREVIEW_SIDE_PIXELS = 480  # longer side; sufficient for a teacher to identify the handshape
ATTEMPT_MARGIN_SECONDS = 0.5  # video retained before and after the sign


@dataclass(frozen=True)
class AttemptSource:
    """The file and the time range from which an attempt was read."""

    path: Path
    start_seconds: float
    end_seconds: float


@dataclass(frozen=True)
class Attempt:
    """A tracked sign and its preview frames.

    `frames` are downscaled and unmirrored, and cover the sign plus a margin on each side. They
    share one time base with `track` and `sign`. An attempt from a `.pose` file has no frames.
    `spelled_word` is set if the attempt looks fingerspelled.
    """

    track: Track
    sign: SignFeatures
    frames: tuple[Frame, ...] = ()
    source: AttemptSource | None = None
    spelled_word: SpelledWord | None = None

    @property
    def is_cut_off(self) -> bool:
        """Whether the source file ends during the sign.

        It is false for a camera attempt, which is ended by a final hold.
        """
        return self.source is not None and TrackedClip(self.track).is_cut_off(
            self.sign, self.source.path
        )


def downscale_frame(frame: Frame) -> Frame:
    return Frame(frame.time, downscale_image(frame.pixels, PREVIEW_SIDE_PIXELS))


def extract_attempt(
    track: Track, frames: Iterable[Frame], sign: SignFeatures | None = None
) -> Attempt:
    """Find the sign in `track` unless `sign` is given, and retain the `frames` around it.

    Raises:
        NoSignError: If `track` contains no sign.
    """
    sign = sign or TrackedClip(track).extract_sign()
    sign_frames = (
        frame
        for frame in frames
        if sign.start_seconds - ATTEMPT_MARGIN_SECONDS
        <= frame.time
        <= sign.end_seconds + ATTEMPT_MARGIN_SECONDS
    )
    return Attempt(track, sign, tuple(sign_frames))


def encode_attempt(attempt: Attempt) -> bytes:
    """Encode `attempt` as an MP4 whose first frame is at time 0."""
    if not attempt.frames:
        raise NoSignError("This attempt has no pictures to save. Sign it at the camera instead.")
    start_time = attempt.frames[0].time
    return encode_video(Frame(frame.time - start_time, frame.pixels) for frame in attempt.frames)
