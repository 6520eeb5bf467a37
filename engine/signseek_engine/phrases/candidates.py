"""Candidate sign segments of a clip, and the features by which they are scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signseek_engine.features.network import SignNetwork
from signseek_engine.features.poses import FEATURE_FPS
from signseek_engine.features.sign import STRONG
from signseek_engine.matching.form_index import FormIndex
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.decoding_network import DecodingNetwork, compute_log_entry_count
from signseek_engine.util.arrays import BoolArray, FloatArray, IntArray, compute_norms
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken

FrameRange = tuple[int, int]  # (start frame, exclusive stop frame)

# (length, stride) in frames. Each window costs one embedding.
WINDOW_LENGTHS_AND_STRIDES = [(4, 3), (6, 3), (9, 3), (13, 4), (19, 5), (27, 7), (39, 10)]
MIN_ACTIVE_FRACTION = 0.7  # of a window's frames
MIN_GAIN_PER_FRAME = -20.0  # lower bound on the `pahmm_gain` feature, per frame
# Distance between the strong hand's features in consecutive frames of a phrase.
TYPICAL_FEATURE_CHANGE_PER_FRAME = 0.44
SIGNING_RATE_RANGE = 0.4, 3.0  # minimum and maximum, relative to the typical rate
EMBEDDING_BATCH_SIZE = 16  # segments per network call


@dataclass(frozen=True)
class CandidateSegments:
    """Frame ranges that may each contain one sign.

    `frame_ranges` has shape (segment_count, 2). `entry_indices` and each array in `features` have
    shape (segment_count,) and describe the best-matching entry.

    `ticks_per_frame` has shape (frame_count,). A tick is one frame at the typical signing rate; a
    frame in which the hands rest has 0 ticks.
    """

    frame_ranges: IntArray
    entry_indices: IntArray
    features: dict[str, FloatArray]
    ticks_per_frame: IntArray


def find_candidate_segments(
    phrase_clip: PhraseClip,
    index: FormIndex,
    network: SignNetwork,
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> CandidateSegments:
    """Return the segments decoded by token passing, plus sliding windows of several lengths.

    Token passing alone splits or misses signs that differ from their examples.
    """
    frame_features = phrase_clip.compute_frame_features(network)
    active_channels = phrase_clip.active_channels
    decoded_signs = DecodingNetwork(index).decode_signs(
        frame_features, active_channels, cancellation_token=cancellation_token
    )
    decoded_ranges = [(sign.start_frame, sign.stop_frame) for sign in decoded_signs]
    frame_ranges = np.array(
        sorted({*decoded_ranges, *list_sliding_windows(active_channels[:, STRONG])}), np.intp
    ).reshape(-1, 2)

    form_indices = np.zeros(len(frame_ranges), np.intp)
    (cosines, gains) = np.zeros((2, len(frame_ranges)))
    for batch_start in range(0, len(frame_ranges), EMBEDDING_BATCH_SIZE):
        cancellation_token.report_progress(batch_start, len(frame_ranges))
        batch = slice(batch_start, batch_start + EMBEDDING_BATCH_SIZE)
        similarities = (
            network.compute_embeddings(
                [phrase_clip.extract_poses(*frame_range) for frame_range in frame_ranges[batch]]
            )
            @ index.embeddings.T
        )
        form_indices[batch] = similarities.argmax(axis=1)
        cosines[batch] = similarities.max(axis=1)
        batch_forms, batch_form_indices = np.unique(form_indices[batch], return_inverse=True)
        decoding_network = DecodingNetwork(index.select_forms(batch_forms))
        gains[batch] = decoding_network.compute_forced_alignment_gains(
            frame_features, active_channels, frame_ranges[batch], batch_form_indices
        )

    # Durations are normalised by the signing rate: a fluent sign is shorter than a slow transition.
    signing_rate = _estimate_signing_rate(frame_features[:, STRONG], active_channels[:, STRONG])
    ticks_per_frame: IntArray = np.diff(
        np.cumsum(active_channels[:, STRONG] * signing_rate).astype(int), prepend=0
    )
    frame_counts = frame_ranges[:, 1] - frame_ranges[:, 0]
    durations = frame_counts * signing_rate / FEATURE_FPS
    cumulative_distances = np.append(0, np.cumsum(phrase_clip.hand_speeds))
    log_entry_counts = np.full(len(frame_counts), compute_log_entry_count(index))
    segment_features = {
        "sign": np.ones(len(frame_counts)),
        "seconds": durations,
        "log_seconds": np.log(durations),
        "cosine": cosines,
        "cosine_seconds": cosines * durations,
        "rivals": log_entry_counts,
        "rivals_seconds": log_entry_counts * durations,
        "pahmm_gain": np.maximum(gains, MIN_GAIN_PER_FRAME * frame_counts) * signing_rate,
        "on_path": _compute_path_overlap(frame_ranges, decoded_ranges),
        "speed": np.diff(cumulative_distances[frame_ranges])[:, 0] / durations,
    }
    return CandidateSegments(
        frame_ranges, index.entry_indices[form_indices], segment_features, ticks_per_frame
    )


def list_sliding_windows(active_mask: BoolArray) -> list[FrameRange]:
    """Return the windows in which at least `MIN_ACTIVE_FRACTION` of the frames are active.

    Args:
        active_mask: Shape (frame_count,).
    """
    cumulative_active = np.append(0, np.cumsum(active_mask))
    return [
        (start, start + length)
        for length, stride in WINDOW_LENGTHS_AND_STRIDES
        for start in range(0, len(active_mask) - length + 1, stride)
        if cumulative_active[start + length] - cumulative_active[start]
        >= MIN_ACTIVE_FRACTION * length
    ]


def compute_overlap_ratios(frame_ranges: IntArray, other_range: FrameRange) -> FloatArray:
    """Return the intersection over union of each frame range with `other_range`.

    Args:
        frame_ranges: Shape (segment_count, 2), start and exclusive stop frames.

    Returns:
        Shape (segment_count,), from 0 to 1.
    """
    (starts, stops) = frame_ranges.T
    (start, stop) = other_range
    intersections = (np.minimum(stops, stop) - np.maximum(starts, start)).clip(min=0)
    ratios: FloatArray = intersections / (stops - starts + stop - start - intersections)
    return ratios


def _estimate_signing_rate(features: FloatArray, active_mask: BoolArray) -> float:
    changes = compute_norms(np.diff(features, axis=0))
    return float(
        np.clip(
            changes[active_mask[1:]].sum()
            / max(int(active_mask.sum()), 1)
            / TYPICAL_FEATURE_CHANGE_PER_FRAME,
            *SIGNING_RATE_RANGE,
        )
    )


def _compute_path_overlap(
    frame_ranges: IntArray, decoded_ranges: Sequence[FrameRange]
) -> FloatArray:
    """Return each segment's largest overlap ratio with any of `decoded_ranges`.

    `frame_ranges` must be sorted, and any range longer than a window must be in `decoded_ranges`.
    """
    max_overlaps = np.zeros(len(frame_ranges))
    for start, stop in decoded_ranges:
        nearby_slice = slice(
            *np.searchsorted(frame_ranges[:, 0], [start - WINDOW_LENGTHS_AND_STRIDES[-1][0], stop])
        )
        max_overlaps[nearby_slice] = np.maximum(
            max_overlaps[nearby_slice],
            compute_overlap_ratios(frame_ranges[nearby_slice], (start, stop)),
        )
    return max_overlaps
