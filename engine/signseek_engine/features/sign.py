"""The features of one sign, computed identically for queries, examples and training clips."""

from dataclasses import dataclass, replace

import numpy as np

from signseek_engine.features.hand_motion_energy import compute_hand_meis
from signseek_engine.features.motion_energy import compute_figure_mei
from signseek_engine.features.network import SignNetwork
from signseek_engine.features.poses import FEATURE_FPS, PoseSequence, normalise_track
from signseek_engine.features.segmentation import SignSpan, find_sign_span
from signseek_engine.features.trajectory import compute_trajectory_features
from signseek_engine.tracking.track import POINT_COUNT, RIGHT, Track
from signseek_engine.util.arrays import FloatArray

STRONG, WEAK = 0, 1
# A shorter sign is upsampled to this length, so that a path can traverse every HMM chain.
MIN_SIGN_FRAMES = 6
# A longer sign is downsampled to this length, which bounds the memory of a search.
MAX_SIGN_FRAMES = 10 * FEATURE_FPS
CONTEXT_FRAMES = 3  # on each side, so that features equal those computed from the whole clip


@dataclass(frozen=True)
class SignFeatures:
    """The features of one sign, normalised to a right-handed signer.

    Attributes:
        trajectory: Shape (frame_count, 2, TRAJECTORY_FEATURE_COUNT), with the strong hand first.
        learned: Shape (frame_count, 2, LEARNED_FEATURE_COUNT), with the strong hand first.
        embedding: A unit vector, shape (EMBEDDING_SIZE,).
        hand_meis: Shape HAND_MEI_SHAPE.
        start_seconds: The clip time of the sign's first frame.
        end_seconds: The clip time of the sign's last frame.
    """

    poses: PoseSequence
    trajectory: FloatArray
    learned: FloatArray
    embedding: FloatArray
    hand_meis: FloatArray
    two_handed: bool
    start_seconds: float
    end_seconds: float

    @property
    def figure_mei(self) -> FloatArray:
        return compute_figure_mei(self.poses)

    def get_dominance_variants(self) -> list[SignFeatures]:
        """Return this sign and, if it is two-handed, a variant with the other hand as strong."""
        if not self.two_handed:
            return [self]
        swapped = replace(
            self,
            poses=self.poses.to_mirrored(),
            trajectory=self.trajectory[:, ::-1],
            learned=self.learned[:, ::-1],
            hand_meis=self.hand_meis[..., ::-1],
        )
        return [self, swapped]


def extract_right_handed_poses(track: Track) -> tuple[PoseSequence, SignSpan]:
    """Return the poses of all of `track`, mirrored if it is left-handed, and the sign's span.

    Raises:
        NoSignError: If `track` contains no sign.
    """
    poses = normalise_track(track)
    span = find_sign_span(poses)
    return (poses if span.strong_hand == RIGHT else poses.to_mirrored()), span


def extract_sign_features(track: Track, network: SignNetwork) -> SignFeatures:
    """Return the features of the sign in `track`, or raise NoSignError if it has none."""
    return compute_span_features(*extract_right_handed_poses(track), float(track.times[0]), network)


def warm_up_network(network: SignNetwork) -> None:
    """Compute the features of a dummy sign. OpenCV's first inference takes several times longer."""
    poses = PoseSequence(
        np.zeros((MIN_SIGN_FRAMES, POINT_COUNT, 3), np.float32),
        np.ones((MIN_SIGN_FRAMES, 2), np.float32),
    )
    compute_span_features(poses, SignSpan(0, len(poses), RIGHT, two_handed=True), 0, network)


def compute_span_features(
    poses: PoseSequence, span: SignSpan, first_frame_seconds: float, network: SignNetwork
) -> SignFeatures:
    """Compute the features of `span` in right-handed `poses` starting at `first_frame_seconds`."""
    context_start = max(span.start - CONTEXT_FRAMES, 0)
    context_poses = poses[context_start : span.stop + CONTEXT_FRAMES]
    frame_count = min(max(span.stop - span.start, MIN_SIGN_FRAMES), MAX_SIGN_FRAMES)
    frame_indices = (
        np.linspace(span.start - context_start, span.stop - context_start - 1, frame_count)
        .round()
        .astype(int)
    )
    sign_poses = PoseSequence(
        context_poses.points[frame_indices], context_poses.hand_visibility[frame_indices]
    )
    frame_features, embedding = network.compute_frame_features_and_embedding(
        context_poses, sign_poses, include_mirrored=span.two_handed
    )
    return SignFeatures(
        poses=sign_poses,
        trajectory=compute_trajectory_features(context_poses)[frame_indices, ::-1],
        learned=frame_features[frame_indices, ::-1],
        embedding=embedding,
        hand_meis=compute_hand_meis(sign_poses),
        two_handed=span.two_handed,
        start_seconds=first_frame_seconds + span.start / FEATURE_FPS,
        end_seconds=first_frame_seconds + (span.stop - 1) / FEATURE_FPS,
    )
