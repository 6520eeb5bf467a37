"""Scoring of candidate segments, and selection of the best non-overlapping sequence."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from signseek_engine.phrases.candidates import CandidateSegments, FrameRange, compute_overlap_ratios
from signseek_engine.util.arrays import FloatArray, IntArray
from signseek_resources import PHRASE_WEIGHTS_PATH

MAX_MERGE_GAP_FRAMES = 8  # between two segments of one held or repeated sign
MIN_OVERLAP_RATIO = 0.7  # reached by a sliding window for any range of 4 to 39 frames


def find_best_segment_sequence(
    frame_ranges: IntArray, scores: FloatArray, ticks_per_frame: IntArray, gap_scores: FloatArray
) -> list[int]:
    """Return the indices of the highest-scoring non-overlapping segments, in time order.

    Args:
        frame_ranges: Shape (segment_count, 2), start and exclusive stop frames.
        scores: Shape (segment_count,).
        ticks_per_frame: Shape (frame_count,), each frame's duration in ticks.
        gap_scores: Shape (tick_count,), the score of each successive tick between two segments. The
            last value repeats for longer gaps.
    """
    order = np.argsort(frame_ranges[:, 1], kind="stable")
    indices_by_stop_frame = np.split(
        order, np.searchsorted(frame_ranges[order, 1], np.arange(2, len(ticks_per_frame) + 1))
    )
    # For each gap length in ticks: the best path's score and its last segment.
    path_scores = np.full(len(gap_scores), -np.inf)
    last_segments = np.full(len(gap_scores), -1)
    path_scores[0] = 0
    best_scores = np.zeros(len(ticks_per_frame) + 1)
    best_last_segments = np.full(len(ticks_per_frame) + 1, -1)
    for stop, (tick_count, segment_indices) in enumerate(
        zip(ticks_per_frame, indices_by_stop_frame, strict=True), start=1
    ):
        for _ in range(tick_count):
            path_scores += gap_scores
            final_gap_index = len(path_scores) - 2 + path_scores[-2:].argmax()
            path_scores = np.concatenate(
                [[-np.inf], path_scores[:-2], path_scores[[final_gap_index]]]
            )
            last_segments = np.concatenate(
                [[-1], last_segments[:-2], last_segments[[final_gap_index]]]
            )
        if len(segment_indices):
            extended_scores = (
                best_scores[frame_ranges[segment_indices, 0]] + scores[segment_indices]
            )
            if extended_scores.max() > path_scores[0]:
                path_scores[0] = extended_scores.max()
                last_segments[0] = segment_indices[extended_scores.argmax()]
        best_scores[stop] = path_scores.max()
        best_last_segments[stop] = last_segments[path_scores.argmax()]

    selected_indices = []
    segment_index = int(best_last_segments[-1])
    while segment_index >= 0:
        selected_indices.append(segment_index)
        segment_index = int(best_last_segments[frame_ranges[segment_index, 0]])
    return selected_indices[::-1]


@dataclass(frozen=True)
class RescoringWeights:
    """Weights fitted on synthetic phrases by signers outside the network's training set."""

    sign: dict[str, float]  # weight of each feature in a segment's score
    waiting: list[float]  # score of each successive tick between two signs
    known: dict[str, float]  # feature weights whose sum is positive for an in-vocabulary sign

    @classmethod
    def load(cls, path: Path = PHRASE_WEIGHTS_PATH) -> RescoringWeights:
        return cls(**json.loads(path.read_text(encoding="utf-8")))

    def select_segments(self, candidates: CandidateSegments) -> list[tuple[FrameRange, bool]]:
        """Return each sign's (frame range, is_known), merging adjacent segments of one entry."""
        scores = _compute_scores(candidates, self.sign)
        known_scores = _compute_scores(candidates, self.known)
        selected_segments: list[tuple[FrameRange, bool]] = []
        previous_entry_index = None
        gap_scores = np.array(self.waiting)
        for segment_index in find_best_segment_sequence(
            candidates.frame_ranges, scores, candidates.ticks_per_frame, gap_scores
        ):
            start, stop = candidates.frame_ranges[segment_index].tolist()
            entry_index = (
                candidates.entry_indices[segment_index] if known_scores[segment_index] > 0 else None
            )
            if entry_index is not None and entry_index == previous_entry_index:
                previous_start, previous_stop = selected_segments[-1][0]
                if start - previous_stop <= MAX_MERGE_GAP_FRAMES:
                    start = previous_start
                    selected_segments.pop()
            selected_segments.append(((start, stop), entry_index is not None))
            previous_entry_index = entry_index
        return selected_segments

    def is_range_known(self, candidates: CandidateSegments, frame_range: FrameRange) -> bool:
        """Return whether a candidate that nearly equals `frame_range` is an in-vocabulary sign."""
        is_near = compute_overlap_ratios(candidates.frame_ranges, frame_range) >= MIN_OVERLAP_RATIO
        return bool((_compute_scores(candidates, self.known)[is_near] > 0).any())


def _compute_scores(candidates: CandidateSegments, weights: dict[str, float]) -> FloatArray:
    scores: FloatArray = np.sum(
        [weight * candidates.features[name] for name, weight in weights.items()], axis=0
    )
    return scores
