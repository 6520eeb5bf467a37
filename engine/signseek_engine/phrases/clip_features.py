"""Features of a multi-sign clip, from which any frame range can be extracted as one sign."""

from dataclasses import dataclass, replace

import numpy as np

from signseek_engine.features.network import SignNetwork
from signseek_engine.features.poses import FEATURE_FPS, PoseSequence, normalise_track
from signseek_engine.features.segmentation import (
    SignSpan,
    build_sign_span,
    compute_fingertip_movement,
    detect_active_hands,
)
from signseek_engine.features.sign import CONTEXT_FRAMES, SignFeatures, compute_span_features
from signseek_engine.tracking.track import LEFT, RIGHT, Track
from signseek_engine.util.arrays import BoolArray, FloatArray

MAX_MOVEMENT_PER_FRAME = 0.3  # shoulder widths; a larger value may be a tracking error


@dataclass(frozen=True)
class PhraseClip:
    """A clip's poses, mirrored if the signer is left-handed.

    `active_hands` has shape (frame_count, 2), indexed by `LEFT` and `RIGHT`.
    """

    poses: PoseSequence
    active_hands: BoolArray
    first_frame_seconds: float

    @classmethod
    def from_track(cls, track: Track) -> PhraseClip:
        """Normalise `track`. Raise `NoSignError` if it contains no signing."""
        poses = normalise_track(track)
        active_hands = detect_active_hands(poses)
        if build_sign_span(poses, active_hands, 0, len(poses)).strong_hand == LEFT:
            poses = poses.to_mirrored()
            active_hands = active_hands[:, ::-1]
        return cls(poses, active_hands, float(track.times[0]))

    def __len__(self) -> int:
        return len(self.poses)

    def get_frame_index(self, time_seconds: float) -> int:
        return round(
            float(
                np.clip((time_seconds - self.first_frame_seconds) * FEATURE_FPS, 0, len(self) - 1)
            )
        )

    @property
    def active_channels(self) -> BoolArray:
        """Whether the strong and the weak channel are active, with shape (frame_count, 2)."""
        return np.stack([self.active_hands.any(axis=1), self.active_hands.all(axis=1)], axis=1)

    @property
    def hand_speeds(self) -> FloatArray:
        """Speed of the faster active hand in shoulder widths per frame, shape (frame_count,)."""
        return np.append(
            0,
            (compute_fingertip_movement(self.poses) * self.active_hands[1:])
            .max(axis=1)
            .clip(max=MAX_MOVEMENT_PER_FRAME),
        )

    def compute_frame_features(self, network: SignNetwork) -> FloatArray:
        """Return learned features of shape (frame_count, 2, feature_count), strong hand first.

        In frames where only the left hand is active, it fills the strong channel.
        """
        features = network.compute_frame_features(self.poses)
        left_hand_only = self.active_hands[:, LEFT] & ~self.active_hands[:, RIGHT]
        return np.where(left_hand_only[:, None, None], features, features[:, ::-1])

    def extract_poses(self, start_frame: int, stop_frame: int) -> PoseSequence:
        """Return the poses of the frame range, mirrored if only the left hand signs."""
        poses = self.poses[start_frame:stop_frame]
        span = build_sign_span(self.poses, self.active_hands, start_frame, stop_frame)
        return poses.to_mirrored() if _is_left_hand_only(span) else poses

    def extract_sign(self, start_frame: int, stop_frame: int, network: SignNetwork) -> SignFeatures:
        context_start = max(start_frame - CONTEXT_FRAMES, 0)
        context_slice = slice(context_start, stop_frame + CONTEXT_FRAMES)
        poses = self.poses[context_slice]
        active_hands = self.active_hands[context_slice]
        span = build_sign_span(
            poses, active_hands, start_frame - context_start, stop_frame - context_start
        )
        if _is_left_hand_only(span):
            poses = poses.to_mirrored()
        span = replace(span, strong_hand=RIGHT)
        return compute_span_features(
            poses, span, self.first_frame_seconds + context_start / FEATURE_FPS, network
        )


def _is_left_hand_only(span: SignSpan) -> bool:
    """Return whether `span` is one-handed and signed with the left hand.

    In a two-handed span, a weak hand still raised from the previous sign may be the higher one.
    """
    return span.strong_hand == LEFT and not span.two_handed
