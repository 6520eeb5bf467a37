"""Combine one hand's fits to the aligned clips, keeping the size of each kind of movement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from signseek_engine.figure.geometry import compute_rotation_vectors, create_rotations, smooth_rows
from signseek_engine.figure.hand import PALM_JOINTS
from signseek_engine.util.arrays import FloatArray, compute_norms, interpolate_at_indices
from tools.training.figures.alignment import count_strokes
from tools.training.figures.coding import SignCoding
from tools.training.figures.fingers import combine_finger_angles
from tools.training.figures.hand_fit import fit_hands, project_to_rotations
from tools.training.figures.handshape_prior import HandshapePrior
from tools.training.figures.observations import Observation

MAX_CLIP_SHARE = 0.7  # of any frame, so that a figure is never one clip's track
_MAX_GAIN = 1.6  # by which a movement that averaging has shrunk is enlarged again
_CAMERA_DISTANCE = 4.0  # shoulder widths from a typical camera to the hands
_TRACKED_BONE_LENGTHS = (0.95, 0.92)  # of an upper arm and a forearm that are not foreshortened
_SCALE_BIAS_PER_RADIAN = 0.08  # a closed hand is fitted larger than an open one at equal depth
_DRIFT_PASS_COUNT = 24
_MIN_REPEAT_AMPLITUDE = 0.042  # standard deviation at which a repeated movement is legible


@dataclass(frozen=True)
class HandMotion:
    """One right hand over time. Arrays have a leading axis of frames, in shoulder widths.

    Attributes:
        angles: (..., 21), in radians.
        rotations: (..., 3, 3), from hand space to figure space.
        targets: (..., 21, 2), where the joints are seen from the front.
        depths: The hand's estimated z.
        elbows: (..., 2).
        scale: The apparent palm length.
        fit_error: The mean landmark error, in palm lengths.
        rotation_spread: The median clip's mean angle from the result, in radians.
    """

    angles: FloatArray
    rotations: FloatArray
    targets: FloatArray
    depths: FloatArray
    elbows: FloatArray
    scale: float
    fit_error: float
    rotation_spread: float


def combine_hand(
    clips: Sequence[Observation],
    arm: int,
    prior: HandshapePrior,
    coding: SignCoding | None,
    *,
    is_repeated: bool,
    has_finger_movement: bool | None,
) -> HandMotion:
    """`clips` are aligned, the medoid first."""
    hands = np.array([clip.hands[:, arm] for clip in clips])
    shape = hands.shape[:2]
    prior_angles = np.tile(prior.angles, (len(clips), 1))
    fit = fit_hands(hands.reshape(-1, 21, 3), prior_angles, is_rigid=has_finger_movement is False)
    errors = fit.errors.reshape(shape)
    reliability = (np.array([clip.seen[:, arm] for clip in clips]) + 0.05) / (errors + 0.1)
    # The medoid weighs about as much as the others together, and so sets the movement's detail.
    reliability[0] *= max(0.8 * (len(clips) - 1), 1.5)
    weights = _limit_shares(smooth_rows(reliability.T, 2).T)
    clip_weights = _limit_shares(reliability.mean(axis=1))

    rotations, spread = _combine_rotations(
        fit.rotations.reshape(*shape, 3, 3), weights, is_repeated=is_repeated
    )
    targets = np.array([clip.targets[:, arm] for clip in clips])
    elbows = np.array([clip.elbows[:, arm] for clip in clips])
    flexions = prior.angles[:, 7::4].mean(axis=1)
    log_scales = np.log(fit.scales).reshape(shape) - _SCALE_BIAS_PER_RADIAN * flexions
    deviations = fit.angles.reshape(*shape, -1) - prior.angles
    return HandMotion(
        angles=combine_finger_angles(
            deviations,
            weights,
            prior,
            coding,
            has_finger_movement=has_finger_movement,
            is_arm_repeating=count_strokes(targets[0][:, PALM_JOINTS], min_extent=0.08) > 2,
        ),
        rotations=rotations,
        targets=_combine_targets(targets, clip_weights, is_repeated=is_repeated),
        depths=_estimate_depths(log_scales, hands[:, :, 0, :2], elbows),
        elbows=smooth_rows(elbows.mean(axis=0), 3),
        scale=float(np.exp(log_scales.mean())),
        fit_error=float(_average(errors, weights).mean()),
        rotation_spread=spread,
    )


def resample_motion(motion: HandMotion, positions: FloatArray) -> HandMotion:
    """Sample `motion` at the fractional frame indices `positions` (sample_count,)."""
    return replace(
        motion,
        angles=interpolate_at_indices(motion.angles, positions),
        rotations=project_to_rotations(interpolate_at_indices(motion.rotations, positions)),
        targets=interpolate_at_indices(motion.targets, positions),
        depths=interpolate_at_indices(motion.depths, positions),
        elbows=interpolate_at_indices(motion.elbows, positions),
    )


def damp_motion(motion: HandMotion, factor: float) -> HandMotion:
    """Scale the hand's movement about its most typical frame by `factor`. Fingers keep theirs."""
    rotations, targets = motion.rotations, motion.targets
    typical = np.einsum("fij,gij->f", rotations, rotations).argmax()
    rest = (
        targets[typical] - targets[typical].mean(axis=0) + np.median(targets.mean(axis=1), axis=0)
    )
    return replace(
        motion,
        targets=factor * targets + (1 - factor) * rest,
        rotations=project_to_rotations(factor * rotations + (1 - factor) * rotations[typical]),
        depths=factor * motion.depths + (1 - factor) * motion.depths.mean(),
    )


def _limit_shares(weights: FloatArray) -> FloatArray:
    """Normalise `weights` (clip_count, ...) over the clips, to at most MAX_CLIP_SHARE each."""
    if len(weights) > 1:
        others = weights.sum(axis=0) - weights
        weights = np.minimum(weights, others * MAX_CLIP_SHARE / (1 - MAX_CLIP_SHARE))
    shares: FloatArray = weights / weights.sum(axis=0)
    return shares


def _average(values: FloatArray, weights: FloatArray) -> FloatArray:
    average: FloatArray = np.einsum("cf,cf...->f...", weights, values)
    return average


def _filter_median(rows: FloatArray) -> FloatArray:
    """Remove glitches of one frame."""
    padded = np.concatenate([rows[:1], rows, rows[-1:]])
    medians: FloatArray = np.median([padded[:-2], rows, padded[2:]], axis=0)
    return medians


def measure_amplitude(rows: FloatArray) -> float:
    """Return the root mean square distance of `rows` (frame_count, n) from their mean."""
    return float(np.sqrt(rows.var(axis=0).sum())) + 1e-6


def _combine_targets(
    targets: FloatArray, clip_weights: FloatArray, *, is_repeated: bool
) -> FloatArray:
    centres = targets.mean(axis=2)
    path = smooth_rows(np.tensordot(clip_weights, centres, 1))
    amplitudes = [measure_amplitude(centre) for centre in centres]
    expected_amplitude = (amplitudes[0] + np.median(amplitudes)) / 2
    gain = np.clip(expected_amplitude / measure_amplitude(path), 1, _MAX_GAIN)
    location = (np.median(centres.mean(axis=1), axis=0) + centres.mean(axis=(0, 1))) / 2
    shapes = smooth_rows(np.tensordot(clip_weights, targets - centres[:, :, None], 1))
    path = gain * (path - path.mean(axis=0))
    if is_repeated:
        # A small oscillation must stand out from the drift that the arm's arrival leaves.
        drift = smooth_rows(path, _DRIFT_PASS_COUNT)
        oscillation = path - drift
        amplitude = measure_amplitude(oscillation[len(path) // 4 :])
        gain = np.clip(_MIN_REPEAT_AMPLITUDE / amplitude, 1, 2.6)
        path = gain * oscillation + drift * np.interp(
            measure_amplitude(drift), [0.05, 0.12], [0.4, 1]
        )
    combined: FloatArray = shapes + (location + path)[:, None]
    return combined


def _combine_rotations(
    rotations: FloatArray, weights: FloatArray, *, is_repeated: bool
) -> tuple[FloatArray, float]:
    """Take a robust mean of (clip_count, frame_count, 3, 3): a tracker's flip must not blend in."""
    shares = weights
    for _ in range(3):
        mean = project_to_rotations(smooth_rows(_average(rotations, shares)))
        angles = np.arccos(((np.einsum("cfij,fij->cf", rotations, mean) - 1) / 2).clip(-1, 1))
        shares = _limit_shares(weights / (1 + (smooth_rows(angles.T).T / 0.6) ** 4))
    mean = _average(rotations, shares)
    mean = project_to_rotations(smooth_rows((mean + _filter_median(mean)) / 2))
    # Restore the fast component, which holds repeated twists and is the one that averaging shrinks.
    slow = project_to_rotations(smooth_rows(mean, 16))
    fast = compute_rotation_vectors(mean @ slow.swapaxes(1, 2))
    gains = np.interp(compute_norms(fast), [0.9, 1.4], [1, 0])[:, None]
    noise_amplitudes = [0.03, 0.07] if is_repeated else [0.07, 0.16]
    gains *= np.interp(measure_amplitude(fast), noise_amplitudes, [-0.6, _MAX_GAIN - 1])
    return create_rotations(gains * fast) @ mean, float(np.median(angles.mean(axis=1)))


def _estimate_depths(log_scales: FloatArray, wrists: FloatArray, elbows: FloatArray) -> FloatArray:
    """Estimate z from the arm's foreshortening and the hand's apparent size."""
    bones = (elbows - [-0.5, 0], wrists - elbows)
    reaches = [
        np.sqrt((length**2 - compute_norms(bone) ** 2).clip(min=0.02))
        for bone, length in zip(bones, _TRACKED_BONE_LENGTHS, strict=True)
    ]
    arm_depths = -(0.7 * reaches[0] + reaches[1])
    changes = -0.85 * _CAMERA_DISTANCE * log_scales + 0.25 * arm_depths
    changes = smooth_rows(_filter_median((changes - changes.mean(axis=1, keepdims=True)).T), 2).T
    change = changes.mean(axis=0)
    # The apparent size is noisy, so keep a change in depth only as far as the clips agree on it.
    agreement = change.var() / (changes.var(axis=1).mean() + 1e-9)
    chance = 1 / max(len(changes), 2)
    change *= np.interp(agreement, [chance, chance + 0.3], [0.15, 1])
    change *= np.interp(np.ptp(change), [0.08, 0.25, 0.7, 1.4], [0.3, 1, 1, 0.55])
    # A raised hand is held nearer to the body than one in front of the chest.
    raised_shift = np.interp(wrists[..., 1].mean(), [-0.3, 0.05], [0.22, 0])
    depths: FloatArray = change + np.clip(0.5 * arm_depths.mean() - 0.42, -1, -0.65) + raised_shift
    return depths
