"""Separate a sign from the arms' arrival, preparation, relaxation and return to rest.

`targets` is (frame_count, hand_count, 21, 2) throughout, in shoulder widths.
"""

import numpy as np

from signseek_engine.figure.arrows import find_reversals, project_on_principal_axes
from signseek_engine.figure.geometry import smooth_rows
from signseek_engine.figure.hand import FINGERTIPS
from signseek_engine.figure.skeleton import STRONG, WEAK
from signseek_engine.util.arrays import FloatArray, compute_norms
from tools.training.figures.coding import SignCoding

# Speeds are in shoulder widths a frame.
_TRAVEL_SPEED = 0.03
_HOLD_SPEED = 0.011
_REST_HEIGHT = 0.7
_CONTACT_GAP = 0.07
_MIN_FRAME_COUNT = 6
_MIN_HOLD_FRAME_COUNT = 4
_MAX_TRANSITION_FRAME_COUNT = 8


def find_sign_positions(
    targets: FloatArray, sizes: FloatArray, start: int, stop: int
) -> FloatArray:
    """Return the fractional frame indices that sample the sign within the span `start:stop`.

    Args:
        sizes: Shape (frame_count,), the strong hand's apparent size, which shows movement in depth.
    """
    frame_count, centres = len(targets), smooth_rows(targets.mean(axis=2))
    depth_speeds = 0.8 * np.abs(np.diff(smooth_rows(np.log(sizes), 8)))
    speeds = np.maximum(_measure_speeds(targets), depth_speeds)
    arrival_count = _count_travel_frames(centres[start:stop], centres[0], is_cut=start > 0)
    start += min(arrival_count, _count_frames_before_parting(targets[start:stop]))
    stop -= _count_travel_frames(centres[start:stop][::-1], centres[-1], is_cut=stop < frame_count)
    moving = np.flatnonzero(speeds[start : stop - 1] > _HOLD_SPEED)
    if len(moving):
        start, stop = max(start, start + moving[0] - 1), min(stop, start + moving[-1] + 3)
    if stop - start > _MIN_FRAME_COUNT:
        first, last = _trim_at_holds(speeds[start : stop - 1], centres[start:stop, STRONG, 1])
        start, stop = start + first, start + last + 1
    shortfall = max(_MIN_FRAME_COUNT - (stop - start), 0)
    start, stop = max(start - (shortfall + 1) // 2, 0), min(stop + shortfall // 2, frame_count)

    # Frames in which nothing moves are played three times as fast.
    durations = np.interp(smooth_rows(speeds, 2)[start : stop - 1], [0.005, 0.012], [0.3, 1])
    times = np.append(0, np.cumsum(durations))
    samples = np.linspace(0, times[-1], max(round(times[-1]) + 1, _MIN_FRAME_COUNT))
    positions: FloatArray = np.interp(samples, times, np.arange(start, start + len(times)))
    return positions


def find_stroke_frames(targets: FloatArray, coding: SignCoding | None) -> tuple[int, int]:
    """Return the start and stop of a trimmed sign's own strokes.

    This cuts the approach to a repeated movement, and the wind-up before a single one.
    """
    tips = smooth_rows(targets[:, STRONG, FINGERTIPS]).reshape(len(targets), -1) / np.sqrt(5)
    start, stop = 0, len(targets)
    if coding and coding.is_compound:
        return start, stop
    margin = round(0.22 * len(tips))
    middle = tips[margin : stop - margin]
    values = project_on_principal_axes(middle)[0][:, 0]
    stroke_count = len(find_reversals(values, max(0.45 * float(np.ptp(values)), 0.02))) - 1
    is_travelling = compute_norms(middle[-1] - middle[0]) > 0.2 or (
        coding and coding.has_finger_movement and coding.has_path
    )
    if stroke_count >= (2 if coding and coding.is_repeated else 3) and not is_travelling:
        distances = compute_norms(tips - (middle.min(axis=0) + middle.max(axis=0)) / 2)
        inside = np.flatnonzero(distances < 1.4 * distances[margin : stop - margin].max())
        start, stop = int(inside[0]), int(inside[-1]) + 1
    elif coding and coding.is_straight and not (coding.is_repeated or coding.has_finger_movement):
        heights = -tips[:, 1::2].sum(axis=1) / np.sqrt(5)
        peak = int(heights.argmax())
        rise, fall = heights[peak] - heights[0], heights[peak] - heights[peak:].min()
        if rise > 0.04 and fall > 0.7 * rise and peak < 0.55 * stop:
            start = peak
    return (start, stop) if stop - start >= _MIN_FRAME_COUNT else (0, len(targets))


def _count_frames_before_parting(targets: FloatArray) -> int:
    """Count the frames before two raised hands first part: by then the sign has begun."""
    if targets.shape[1] == 1:
        return len(targets)
    offsets = targets[:, STRONG, :, None] - targets[:, WEAK, None] * [-1, 1]
    is_touching = compute_norms(offsets).min(axis=(1, 2)) < _CONTACT_GAP
    is_touching &= targets[..., 1].mean(axis=(1, 2)) < 0.6 * _REST_HEIGHT
    partings = np.flatnonzero(is_touching[:-1] & ~is_touching[1:])
    return max(int(partings[0]) - 1, 0) if len(partings) else len(targets)


def _measure_speeds(targets: FloatArray) -> FloatArray:
    """Return (frame_count - 1,): the speed of the fastest fingertip."""
    steps = np.diff(smooth_rows(targets[:, :, FINGERTIPS]), axis=0)
    speeds: FloatArray = compute_norms(steps).max(axis=(1, 2), initial=0)
    return speeds


def _trim_at_holds(speeds: FloatArray, ys: FloatArray) -> tuple[int, int]:
    """Return the first and last frame without what precedes the first hold or follows the last."""
    is_held = speeds < np.clip(0.2 * np.quantile(speeds, 0.9), _HOLD_SPEED, 2 * _HOLD_SPEED)
    holds = np.flatnonzero(np.diff(is_held, prepend=False, append=False)).reshape(-1, 2)
    first, last = 0, len(speeds)
    for start, stop in holds[::-1]:
        if stop - start >= _MIN_HOLD_FRAME_COUNT:
            is_short_tail = 0 < last - stop <= _MAX_TRANSITION_FRAME_COUNT
            if is_short_tail and speeds[:start].sum() > 0.7 * speeds[stop:].sum():
                last = start + 2
            break
    for start, stop in holds:
        is_initial = 0 < start <= _MAX_TRANSITION_FRAME_COUNT and stop - start > 2
        is_arrival = ys[start] < ys[0] + 0.04
        if is_initial and is_arrival and speeds[stop:last].sum() > 1.3 * speeds[:start].sum():
            first = stop - 1
            break
    return first, last


def _count_travel_frames(centres: FloatArray, rest: FloatArray, *, is_cut: bool) -> int:
    """Count the first frames of `centres` (frame_count, hand_count, 2) in which a hand arrives."""
    counts = []
    for path, rest_position in zip(centres.swapaxes(0, 1), rest, strict=True):
        if not is_cut and rest_position[1] < _REST_HEIGHT:
            counts.append(0)
            continue
        steps = np.diff(path, axis=0)
        speeds, count = compute_norms(steps), 0
        is_rising = -steps[:, 1] > np.maximum(_TRAVEL_SPEED, 0.4 * speeds)
        while count < 0.45 * len(steps) and is_rising[count]:
            # A dip in speed separates the arrival from a sign that goes on upwards.
            if 0 < count < len(steps) - 1 and speeds[count - 1] > speeds[count] < speeds[count + 1]:
                break
            count += 1
        counts.append(count)
    # The weak hand may still be arriving when the strong one has begun its stroke.
    return min(max(counts), counts[STRONG] + 2)
