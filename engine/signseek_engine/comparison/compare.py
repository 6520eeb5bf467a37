"""Comparison of an attempt with a form's example video, else its sketch, else its model."""

import math
from dataclasses import dataclass

import numpy as np

from signseek_engine.clips.attempt import Attempt
from signseek_engine.clips.clip import TrackedClip, get_sign_network
from signseek_engine.comparison.alignment import (
    AlignedSign,
    AlignmentTimeline,
    align_model,
    align_sign,
    align_sketch,
    build_alignment_timeline,
    find_corresponding_frames,
)
from signseek_engine.comparison.feedback import (
    ComparisonFinding,
    ComparisonVerdict,
    SignParameter,
    build_verdict,
    compare_strong_hand,
    compare_weak_hand,
)
from signseek_engine.comparison.metrics import HandSamples, compute_location_offset
from signseek_engine.features.sign import STRONG, WEAK
from signseek_engine.features.sketch import is_led_by_left_hand
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.form_models import read_form_model
from signseek_engine.lexicon.media import read_track
from signseek_engine.lexicon.queries.entries import Form
from signseek_engine.matching.form_model import FormModels
from signseek_engine.tracking.track import LEFT, RIGHT, get_hand_points
from signseek_engine.util.arrays import FloatArray, interpolate_at_indices, normalise_vectors

# Fractions of the sign's duration at which both performances are sampled. The start and end are
# excluded, because preparation and retraction vary between signers.
_SAMPLE_FRACTIONS = np.linspace(0.15, 0.85, 15)

WEAK_HAND_MISSING_MESSAGE = "this sign uses both hands, and only one was seen signing"
WEAK_HAND_RAISED_MESSAGE = "this sign uses one hand, and your other hand was raised too"


@dataclass(frozen=True)
class ComparisonResult:
    attempt: AlignedSign
    example: AlignedSign
    timeline: AlignmentTimeline
    verdict: ComparisonVerdict


def compare_attempt_with_form(lexicon: Lexicon, attempt: Attempt, form: Form) -> ComparisonResult:
    """Compare `attempt` with the form's first example, if any. May raise `SignSeekError`."""
    model = read_form_model(lexicon, form.id)
    if form.examples and form.examples[0].track_hash:
        track = read_track(lexicon, form.examples[0].track_hash)
        example = align_sign(TrackedClip(track).extract_sign(), track, model)
    elif form.sketch:
        example = align_sketch(form.sketch, model, get_sign_network())
    else:
        example = align_model(model)
    return compare_attempt_with_example(attempt, example, model)


def compare_attempt_with_example(
    attempt: Attempt, example: AlignedSign, model: FormModels
) -> ComparisonResult:
    aligned_attempt = align_sign(attempt.sign, attempt.track, model)
    if example.hand_count == 2 and example.poses and is_led_by_left_hand(example.poses):
        aligned_attempt = aligned_attempt.swap_hands()
        example = example.swap_hands()
    frame_pairs = find_corresponding_frames(aligned_attempt.states, example.states)
    times = [
        interpolate_at_indices(aligned_attempt.times, frame_pairs[:, 0]),
        interpolate_at_indices(example.times, frame_pairs[:, 1]),
    ]
    similarity = float(normalise_vectors(model.embeddings[0]) @ attempt.sign.embedding)
    verdict = build_verdict(
        _collect_findings(aligned_attempt, example, frame_pairs),
        similarity,
        is_averaged=example.is_averaged,
    )
    return ComparisonResult(
        aligned_attempt, example, build_alignment_timeline(np.column_stack(times)), verdict
    )


def _collect_findings(
    attempt: AlignedSign, example: AlignedSign, frame_pairs: FloatArray
) -> list[ComparisonFinding]:
    if attempt.hand_count != example.hand_count:
        message = WEAK_HAND_MISSING_MESSAGE if attempt.hand_count == 1 else WEAK_HAND_RAISED_MESSAGE
        return [ComparisonFinding(SignParameter.WEAK_HAND, math.inf, message)]
    progress = (frame_pairs / frame_pairs[-1]).mean(axis=1)
    attempt_frames, example_frames = (
        np.interp(_SAMPLE_FRACTIONS, progress, frames) for frames in frame_pairs.T
    )
    strong_samples = (
        _sample_hand(attempt, attempt_frames, STRONG),
        _sample_hand(example, example_frames, STRONG),
    )
    findings = list(compare_strong_hand(*strong_samples))
    if attempt.hand_count == 2:
        weak_samples = (
            _sample_hand(attempt, attempt_frames, WEAK),
            _sample_hand(example, example_frames, WEAK),
        )
        findings += compare_weak_hand(*weak_samples, compute_location_offset(*strong_samples))
    return findings


def _sample_hand(aligned_sign: AlignedSign, frame_indices: FloatArray, hand: int) -> HandSamples:
    positions = interpolate_at_indices(aligned_sign.palm_trajectories[:, hand, :2], frame_indices)
    if aligned_sign.poses is None:
        return HandSamples(positions, None, np.ones(len(frame_indices)))
    poses = aligned_sign.poses.interpolate_frames(frame_indices)
    side = (RIGHT, LEFT)[hand]
    return HandSamples(
        positions, get_hand_points(poses.points)[:, side], poses.hand_visibility[:, side]
    )
