"""Time alignment of two performances of a sign by their state sequences in one form's HMM.

A performance is an attempt, an example, a sketch or the model itself.
"""

from dataclasses import dataclass, replace

import numpy as np

from signseek_engine.features.motion_energy import compute_figure_mei
from signseek_engine.features.network import SignNetwork
from signseek_engine.features.poses import FEATURE_FPS, PoseSequence
from signseek_engine.features.sign import (
    MIN_SIGN_FRAMES,
    STRONG,
    SignFeatures,
    extract_right_handed_poses,
)
from signseek_engine.features.sketch import Sketch
from signseek_engine.features.trajectory import compute_trajectory_features
from signseek_engine.matching import pahmm
from signseek_engine.matching.form_model import FormModels
from signseek_engine.rendering.frame_cache import MAX_PLAYBACK_FPS
from signseek_engine.tracking.track import LEFT, Track
from signseek_engine.util.arrays import FloatArray, IntArray

# A symmetric sign fits equally well with either hand as the strong hand. The filmed orientation is
# kept unless its mirror image exceeds it by this cosine similarity of the learned features.
_MIRROR_SIMILARITY_MARGIN = 0.05

PLAYBACK_MARGIN_SECONDS = 0.3  # played before and after the sign


@dataclass(frozen=True)
class AlignedSign:
    """One performance, normalised to right-handed. If `left_handed`, its video is the mirror image.

    `times` (seconds in the clip) and `states` (indices in the form's HMM) have shape
    (frame_count,). `palm_trajectories` has shape (frame_count, hand_count, 3), in shoulder widths,
    strong hand first. An aligned model has one frame per state and no `poses`.
    """

    times: FloatArray
    states: IntArray
    palm_trajectories: FloatArray
    motion_energy: FloatArray
    poses: PoseSequence | None = None
    left_handed: bool = False
    is_averaged: bool = False

    @property
    def hand_count(self) -> int:
        return int(self.palm_trajectories.shape[1])

    def swap_hands(self) -> AlignedSign:
        """Return a copy with the strong and weak hands swapped, or `self` if one-handed."""
        if self.hand_count == 1:
            return self
        return replace(
            self,
            palm_trajectories=self.palm_trajectories[:, ::-1] * [-1, 1, 1],
            motion_energy=self.motion_energy[:, ::-1],
            poses=self.poses and self.poses.to_mirrored(),
            left_handed=not self.left_handed,
        )


def align_sign(sign: SignFeatures, track: Track, model: FormModels) -> AlignedSign:
    times = np.linspace(sign.start_seconds, sign.end_seconds, len(sign.poses))
    left_handed = extract_right_handed_poses(track)[1].strong_hand == LEFT
    palm_trajectories = _extract_palm_trajectories(sign.trajectory, two_handed=sign.two_handed)
    aligned_sign = AlignedSign(
        times,
        _decode_strong_hand_states(sign.learned, model),
        palm_trajectories,
        sign.figure_mei,
        sign.poses,
        left_handed,
    )
    return _match_model_dominance(aligned_sign, sign.learned, model)


def align_sketch(sketch: Sketch, model: FormModels, network: SignNetwork) -> AlignedSign:
    times = np.linspace(0, sketch.duration_seconds, max(len(sketch.points), MIN_SIGN_FRAMES))
    two_handed = bool(model.two_handed[0])
    poses = PoseSequence(
        sketch.interpolate_points(times), np.tile([float(two_handed), 1], (len(times), 1))
    )
    learned_features = network.compute_frame_features(poses)[:, ::-1]
    palm_trajectories = _extract_palm_trajectories(
        compute_trajectory_features(poses)[:, ::-1], two_handed=two_handed
    )
    aligned_sign = AlignedSign(
        times,
        _decode_strong_hand_states(learned_features, model),
        palm_trajectories,
        compute_figure_mei(poses),
        poses,
        is_averaged=True,
    )
    return _match_model_dominance(aligned_sign, learned_features, model)


def align_model(model: FormModels) -> AlignedSign:
    chains = model.trajectory_chains
    # Expected number of frames in each state.
    state_durations = 1 / (1 - chains.transitions[0, STRONG, :, 0])
    times = (state_durations.cumsum() - state_durations[0]) / FEATURE_FPS
    palm_trajectories = _extract_palm_trajectories(
        chains.means[0].swapaxes(0, 1), two_handed=bool(model.two_handed[0])
    )
    is_averaged = bool(model.example_counts[0] > 1)
    return AlignedSign(
        times,
        np.arange(pahmm.STATE_COUNT),
        palm_trajectories,
        model.figure_meis[0],
        is_averaged=is_averaged,
    )


def _match_model_dominance(
    aligned_sign: AlignedSign, learned_features: FloatArray, model: FormModels
) -> AlignedSign:
    """Swap the hands of a two-handed `aligned_sign` if that fits `model` better."""
    model_means = model.learned_chains.means[0].mean(axis=1)[: 1 + bool(model.two_handed[0])]
    swap_gain = (
        (learned_features[:, ::-1] - learned_features).mean(axis=0)[: len(model_means)]
        * model_means
    ).sum() / len(model_means)
    if aligned_sign.hand_count == 1 or swap_gain < (
        -_MIRROR_SIMILARITY_MARGIN if aligned_sign.left_handed else _MIRROR_SIMILARITY_MARGIN
    ):
        return aligned_sign
    return replace(
        aligned_sign.swap_hands(),
        states=_decode_strong_hand_states(learned_features[:, ::-1], model),
    )


def _decode_strong_hand_states(learned_features: FloatArray, model: FormModels) -> IntArray:
    """Return the strong hand's Viterbi state sequence in the learned channel."""
    chains = model.learned_chains
    chain = pahmm.HmmChains(chains.means[0, STRONG], chains.transitions[0, STRONG])
    return pahmm.align_frames_to_states(
        learned_features[:, STRONG], chain, pahmm.LEARNED_STANDARD_DEVIATION
    )


def _extract_palm_trajectories(trajectory: FloatArray, *, two_handed: bool) -> FloatArray:
    """Return the palm positions, undoing the features' mirroring of the weak hand."""
    positions: FloatArray = trajectory[..., :3] * [[1, 1, 1], [-1, 1, 1]]
    return positions[:, : 1 + two_handed]


@dataclass(frozen=True)
class AlignmentTimeline:
    """Frame times of a synchronised playback, and the corresponding time in each performance."""

    playback_times: FloatArray
    attempt_times: FloatArray
    example_times: FloatArray


def find_corresponding_frames(first_states: IntArray, second_states: IntArray) -> FloatArray:
    """Pair the first frames, the midpoints of each shared state, and the last frames.

    Args:
        first_states: Shape (first_frame_count,), the state index of each frame.
        second_states: Shape (second_frame_count,).

    Returns:
        Fractional frame indices of shape (pair_count, 2).
    """
    state_midpoints = [
        [np.flatnonzero(states == state).mean() for states in (first_states, second_states)]
        for state in np.intersect1d(first_states, second_states)
    ]
    # A midpoint on a first or last frame would freeze one performance while the other plays.
    last_indices = np.array([len(first_states) - 1, len(second_states) - 1], float)
    interior_pairs = [
        pair for pair in state_midpoints if min(pair) > 0 and (pair < last_indices).all()
    ]
    return np.array([[0, 0], *interior_pairs, last_indices])


def build_alignment_timeline(time_pairs: FloatArray) -> AlignmentTimeline:
    """Return a timeline that plays each interval at the slower speed, so no frame is skipped.

    Args:
        time_pairs: Shape (pair_count, 2), corresponding attempt and example times in seconds.
    """
    time_pairs = np.vstack(
        [
            time_pairs[0] - PLAYBACK_MARGIN_SECONDS,
            time_pairs,
            time_pairs[-1] + PLAYBACK_MARGIN_SECONDS,
        ]
    )
    pair_playback_times = np.append(0, np.diff(time_pairs, axis=0).max(axis=1).cumsum())
    playback_times = np.arange(0, pair_playback_times[-1], 1 / MAX_PLAYBACK_FPS)
    return AlignmentTimeline(
        playback_times,
        *(np.interp(playback_times, pair_playback_times, times) for times in time_pairs.T),
    )
