"""Augmentation of synthetic phrases, so that fitted weights do not depend on splicing artefacts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from signseek_engine.features.poses import PoseSequence
from signseek_engine.tracking.track import BOTH_HANDS_SLICE, HAND_SLICES, RIGHT
from tools.training.sign_augmentation import RandomGenerator, augment_camera, augment_hands
from tools.training.synthetic_phrases import SpliceSource, SyntheticPhrase, splice_phrase

# The mean sign length before splice_phrase applies its speed. The `val` signers are slow.
SIGN_FRAME_COUNT_RANGE = 12, 26
HAND_AUGMENTATION_PROBABILITY = 0.5  # per sign
# The largest weight of another pose at the midpoint of a transition.
MAX_TRANSITION_BLEND = 0.4
PAUSE_PROBABILITY = 0.2  # that a sign's first frame is held
MAX_PAUSE_FRAMES = 6
# For the frames between signs. Real transitions are twice as fast as spliced ones.
MAX_DROP_PROBABILITY = 0.8
TRUNCATION_PROBABILITY = 0.2  # that a clip starts, or ends, within a sign
LATE_DETECTION_PROBABILITY = 0.3  # that the hands are undetected until the first sign


def splice_augmented_phrase(
    sources: Sequence[SpliceSource], rng: RandomGenerator
) -> SyntheticPhrase:
    mean_frame_count = np.mean([source.span.stop - source.span.start for source in sources])
    speed = float(mean_frame_count / rng.uniform(*SIGN_FRAME_COUNT_RANGE))
    sources = [_resample_source(source, speed) for source in sources]
    sources = [
        replace(source, poses=_augment_hand_poses(source.poses, rng))
        if rng.random() < HAND_AUGMENTATION_PROBABILITY
        else source
        for source in sources
    ]
    phrase = _augment_timing(_perturb_transitions(splice_phrase(sources, rng), rng), rng)
    poses = _augment_hand_poses(phrase.poses, rng)
    if rng.random() < LATE_DETECTION_PROBABILITY:
        leading_frames = slice(phrase.spans[0][0])
        poses.points[leading_frames, BOTH_HANDS_SLICE] = poses.points[0, BOTH_HANDS_SLICE]
        poses.hand_visibility[leading_frames] = 0
    return replace(
        phrase,
        poses=PoseSequence(augment_camera(poses.points[None], rng)[0], poses.hand_visibility),
    )


def _resample_source(source: SpliceSource, speed: float) -> SpliceSource:
    frame_indices = np.arange(0, len(source.poses), speed)
    start, stop = np.searchsorted(frame_indices, [source.span.start, source.span.stop]).tolist()
    span = replace(source.span, start=start, stop=stop)
    return SpliceSource(source.gloss, source.poses.interpolate_frames(frame_indices), span)


def _augment_hand_poses(poses: PoseSequence, rng: RandomGenerator) -> PoseSequence:
    points = poses.points[None].astype(np.float32)
    augment_hands(points, rng)
    return PoseSequence(points[0], poses.hand_visibility.copy())


def _perturb_transitions(phrase: SyntheticPhrase, rng: RandomGenerator) -> SyntheticPhrase:
    """Blend each transition towards a random pose, as a real hand curves and relaxes."""
    points = phrase.poses.points.copy()
    for (_, start), (stop, _) in pairwise(phrase.spans):
        other_pose = phrase.poses.points[rng.integers(phrase.spans[0][0], phrase.spans[-1][1])]
        blend_window = np.sin(np.linspace(0, np.pi, stop - start + 2)[1:-1, None, None]) ** 2
        hand = points[start:stop, HAND_SLICES[RIGHT]]
        hand += (
            rng.uniform(0, MAX_TRANSITION_BLEND)
            * blend_window
            * (other_pose[HAND_SLICES[RIGHT]] - hand)
        )
    return replace(phrase, poses=PoseSequence(points, phrase.poses.hand_visibility))


def _augment_timing(phrase: SyntheticPhrase, rng: RandomGenerator) -> SyntheticPhrase:
    start, stop = phrase.spans[0][0], phrase.spans[-1][1]
    repeat_counts = np.ones(len(phrase.poses), int)
    repeat_counts[:start], repeat_counts[stop:] = rng.random(2) > TRUNCATION_PROBABILITY
    repeat_counts[start:stop] = rng.random(stop - start) > rng.uniform(0, MAX_DROP_PROBABILITY)
    for sign_start, sign_stop in phrase.spans:
        repeat_counts[sign_start:sign_stop] = 1
        has_pause = rng.random() < PAUSE_PROBABILITY
        repeat_counts[sign_start] += has_pause * rng.integers(1, MAX_PAUSE_FRAMES + 1)
    cumulative_counts = np.cumsum(repeat_counts).tolist()
    spans = [
        (cumulative_counts[start] - 1, cumulative_counts[stop - 1]) for start, stop in phrase.spans
    ]
    poses = phrase.poses
    return SyntheticPhrase(
        phrase.glosses,
        spans,
        PoseSequence(
            poses.points.repeat(repeat_counts, axis=0),
            poses.hand_visibility.repeat(repeat_counts, axis=0),
        ),
    )
