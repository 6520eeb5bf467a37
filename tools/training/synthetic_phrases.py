"""Synthetic phrases: tracks of single signs, joined by interpolated transitions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from signseek_engine.errors import NoSignError
from signseek_engine.features.network_input import resample_by_progress
from signseek_engine.features.poses import FEATURE_FPS, PoseSequence, compute_palm_centres
from signseek_engine.features.segmentation import SignSpan
from signseek_engine.features.sign import extract_right_handed_poses
from signseek_engine.tracking.track import ARM_WRISTS, ELBOWS, HAND_SLICES, LEFT, RIGHT, Track
from signseek_engine.util.arrays import compute_norms
from tools.training.wlasl import WlaslClip

PHRASE_SIGN_COUNTS = range(2, 8)

# Relative to dictionary clips, a fluent signer is faster and a careful one slower. Each phrase has
# a base speed, around which the speeds of its signs and transitions vary.
SPEED_RANGE = 0.7, 2.5
LOG_SPEED_STANDARD_DEVIATION = 0.25
MAX_TRIM_FRACTION = 0.15  # of a sign, at each end
MIN_SIGN_FRAME_COUNT = 3
HOLD_PROBABILITY = 0.3  # that a sign's last frame is held
MAX_HOLD_SECONDS = 0.8  # at speed 1
WEAK_HAND_HOLD_PROBABILITY = 0.3  # that it stays raised through a one-handed sign
TRANSITION_SPEED = 2.0  # shoulder widths per second, at speed 1
MIN_TRANSITION_SECONDS = 0.2  # at speed 1

_WEAK_ARM_INDICES = np.r_[HAND_SLICES[LEFT], ELBOWS[LEFT], ARM_WRISTS[LEFT]]


@dataclass(frozen=True)
class SpliceSource:
    """A right-handed clip of one sign."""

    gloss: str
    poses: PoseSequence
    span: SignSpan


@dataclass(frozen=True)
class SyntheticPhrase:
    """A spliced phrase. `spans` has each sign's half-open range of frame indices."""

    glosses: list[str]
    spans: list[tuple[int, int]]
    poses: PoseSequence

    @property
    def track(self) -> Track:
        return convert_poses_to_track(self.poses)


def convert_poses_to_track(poses: PoseSequence) -> Track:
    points = poses.points.copy()
    for side in (LEFT, RIGHT):
        points[poses.hand_visibility[:, side] < 0.5, HAND_SLICES[side]] = np.nan
    return Track(np.arange(len(points)) / FEATURE_FPS, points)


def group_sources_by_signer(clips: Iterable[WlaslClip]) -> list[list[SpliceSource]]:
    """Return the sources of each signer who has enough for the longest phrase.

    Clips in which no sign is detected are skipped.
    """
    sources_by_signer = defaultdict(list)
    for clip in clips:
        with suppress(NoSignError):
            sources_by_signer[clip.signer].append(
                SpliceSource(clip.gloss, *extract_right_handed_poses(clip.track))
            )
    return [
        signer_sources
        for signer_sources in sources_by_signer.values()
        if len(signer_sources) >= PHRASE_SIGN_COUNTS[-1]
    ]


def sample_phrase_sources(
    pools: Sequence[Sequence[SpliceSource]], phrase_count: int, rng: np.random.Generator
) -> Iterator[list[SpliceSource]]:
    """Yield the sources of `phrase_count` phrases, each sampled from one of `pools`."""
    pool_sizes = np.array([len(pool) for pool in pools])
    for pool_index in rng.choice(len(pools), phrase_count, p=pool_sizes / pool_sizes.sum()):
        source_indices = rng.choice(
            pool_sizes[pool_index], rng.choice(PHRASE_SIGN_COUNTS), replace=False
        )
        yield [pools[pool_index][index] for index in source_indices]


def splice_phrase(sources: Sequence[SpliceSource], rng: np.random.Generator) -> SyntheticPhrase:
    """Concatenate `sources`, with the first's leading rest and the last's trailing rest."""
    first_source = sources[0]
    last_source = sources[-1]
    parts = [first_source.poses[: first_source.span.start + 1]]
    mean_log_speed = rng.uniform(*np.log(SPEED_RANGE))

    def sample_speed() -> float:
        return float(np.exp(rng.normal(mean_log_speed, LOG_SPEED_STANDARD_DEVIATION)))

    for index, source in enumerate(sources):
        sign = _retime_sign(source.poses[source.span.start : source.span.stop], sample_speed(), rng)
        if index and not source.span.two_handed and rng.random() < WEAK_HAND_HOLD_PROBABILITY:
            sign.points[:, _WEAK_ARM_INDICES] = parts[-1].points[-1, _WEAK_ARM_INDICES]
            sign.hand_visibility[:, LEFT] = parts[-1].hand_visibility[-1, LEFT]
        parts += [_interpolate_transition(parts[-1], sign, sample_speed()), sign]
    final_rest = last_source.poses[last_source.span.stop - 1 :]
    parts += [_interpolate_transition(parts[-1], final_rest, sample_speed()), final_rest]
    points = np.concatenate([part.points for part in parts])
    visibility = np.concatenate([part.hand_visibility for part in parts])
    boundaries = np.cumsum([len(part) for part in parts[:-2]])[1:].reshape(-1, 2).tolist()
    spans = [(start, stop) for start, stop in boundaries]
    return SyntheticPhrase(
        [source.gloss for source in sources], spans, PoseSequence(points, visibility)
    )


def _retime_sign(sign: PoseSequence, speed: float, rng: np.random.Generator) -> PoseSequence:
    start_trim, end_trim = rng.uniform(0, MAX_TRIM_FRACTION, 2)
    frame_count = max(round(len(sign) * (1 - start_trim - end_trim) / speed), MIN_SIGN_FRAME_COUNT)
    hold_seconds = (rng.random() < HOLD_PROBABILITY) * rng.uniform(0, MAX_HOLD_SECONDS) / speed
    progress = np.pad(
        np.linspace(start_trim, 1 - end_trim, frame_count),
        (0, round(hold_seconds * FEATURE_FPS)),
        "edge",
    )
    return resample_by_progress(sign, progress, movement_weight=0.3)


def _interpolate_transition(
    previous_poses: PoseSequence, next_poses: PoseSequence, speed: float
) -> PoseSequence:
    """Return an eased transition whose duration grows with the strong hand's distance."""
    endpoints = PoseSequence(
        np.stack([previous_poses.points[-1], next_poses.points[0]]),
        np.tile(
            np.minimum(previous_poses.hand_visibility[-1], next_poses.hand_visibility[0]), (2, 1)
        ),
    )
    start, end = compute_palm_centres(endpoints.points)[:, RIGHT]
    seconds = (
        MIN_TRANSITION_SECONDS + float(compute_norms(end - start)) / TRANSITION_SPEED
    ) / speed
    frame_count = max(round(seconds * FEATURE_FPS), 1)
    progress = np.arange(1, frame_count + 1) / (frame_count + 1)
    return endpoints.interpolate_frames(progress**2 * (3 - 2 * progress))
