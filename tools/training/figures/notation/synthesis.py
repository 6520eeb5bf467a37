"""Generate an animation from a form's notation alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from signseek_engine.figure.animation import Animation, Stroke
from signseek_engine.figure.geometry import (
    convert_to_matrices,
    convert_to_quaternions,
)
from signseek_engine.figure.skeleton import (
    FINGER_ANGLES,
    HAND_ROTATION,
    REFLECTIONS,
    SHOULDER,
    STRONG,
    WEAK,
    WRIST_POSITION,
    compute_elbows,
    compute_skeleton,
)
from signseek_engine.util.arrays import BoolArray, FloatArray, compute_norms, normalise_vectors
from tools.training.figures.notation.contacts import (
    compute_body_shifts,
    compute_hand_shifts,
    find_contact_points,
)
from tools.training.figures.notation.key_poses import (
    find_anchor_joints,
    is_tap,
    is_touching,
    place_key_poses,
)
from tools.training.figures.notation.oscillations import HandFrames, add_oscillation, anchor_joints
from tools.training.figures.notation.parser import (
    HandScore,
    KeyPose,
    Morpheme,
    Notation,
    Symmetry,
)
from tools.training.figures.notation.placement import (
    IDLE_HAND,
    PlacedHand,
    compute_surface_points,
    solve_notated_arm,
)
from tools.training.figures.notation.vocabulary import GRID_STEP, get_direction

_CYCLE_FRAME_COUNT, _CIRCLE_FRAME_COUNT = 10, 16
_HOLD_FRAME_COUNT, _DWELL_FRAME_COUNT = 2, 2
_FINGER_CENTRE = np.array([0, 0.4, 0.06])  # in hand space, in shoulder widths
_MAX_SHORTEST_TURN = np.cos(np.radians(140 / 2))  # as the dot product of two quaternions


@dataclass(frozen=True)
class _Segment:
    """One morpheme's frames for each hand. Frame indices are from its start."""

    hands: list[HandFrames]
    stroke: Stroke
    key_frame_index: int
    is_interlocked: bool


def synthesise_animation(notation: Notation) -> Animation:
    segments = [_synthesise_morpheme(morpheme) for morpheme in notation]
    hand_count = max(len(segment.hands) for segment in segments)
    parts: list[list[HandFrames]] = []
    strokes, frame_ranges = [], []
    for segment in segments:
        hands = segment.hands
        if len(hands) < hand_count:
            hands = [*hands, _hold_pose(IDLE_HAND, len(hands[STRONG].wrists))]
        if parts:
            ends = [
                (_get_pose(a, -1), _get_pose(b, 0)) for a, b in zip(parts[-1], hands, strict=True)
            ]
            count = max(_count_frames(*pair) for pair in ends)
            parts.append([_interpolate_poses(*pair, count) for pair in ends])
        start = sum(len(part[STRONG].wrists) for part in parts)
        stroke = segment.stroke
        strokes.append(replace(stroke, start=start + stroke.start, stop=start + stroke.stop))
        frame_ranges.append(range(start, start + len(hands[STRONG].wrists)))
        parts.append(hands)
    hands = [_concatenate_frames(frames) for frames in zip(*parts, strict=True)]
    is_interlocked = np.zeros(len(hands[STRONG].wrists), bool)
    weak_fractions = np.zeros(len(is_interlocked))
    for morpheme, segment, frame_range in zip(notation, segments, frame_ranges, strict=True):
        is_interlocked[frame_range] = segment.is_interlocked
        is_on_body = any(pose.is_on_body for pose in morpheme.strong.poses)
        weak_fractions[frame_range] = 0.5 * bool(morpheme.symmetry and not is_on_body)
    channels = _complete_arms(hands, is_interlocked, weak_fractions)
    animation = Animation(channels, segments[0].key_frame_index, tuple(strokes))
    posed = compute_skeleton(animation.get_poses())
    contact_points = [
        contact_point
        for morpheme, frame_range in zip(notation, frame_ranges, strict=True)
        for contact_point in find_contact_points(morpheme, posed, frame_range)
    ]
    return replace(animation, contact_points=tuple(contact_points))


def synthesise_still(morpheme: Morpheme) -> Animation:
    """Return the last key pose of `morpheme`."""
    arms = [_complete_arm(_hold_pose(poses[-1], 1)) for poses in place_key_poses(morpheme)]
    return Animation(np.stack(arms, axis=1))


def _synthesise_morpheme(morpheme: Morpheme) -> _Segment:
    key_poses = place_key_poses(morpheme)
    scores = [morpheme.strong, morpheme.weak or morpheme.strong][: len(key_poses)]
    kinds = {oscillation.kind for score in scores for oscillation in score.oscillations}
    cycle_frame_count = _CIRCLE_FRAME_COUNT if "circle" in kinds else _CYCLE_FRAME_COUNT
    cycle_count = morpheme.repeat_count or 2
    if len(key_poses[STRONG]) > 1:
        # A local movement along a path needs time for its cycles.
        min_frame_count = cycle_count * cycle_frame_count if kinds else 0
        hands, stroke, key_frame_index = _follow_path(morpheme, key_poses, scores, min_frame_count)
    else:
        frame_count = cycle_count * cycle_frame_count + 1 if kinds else 2 * _HOLD_FRAME_COUNT
        hands = [_hold_pose(poses[0], frame_count) for poses in key_poses]
        stop = cycle_frame_count - 2 if "circle" in kinds else cycle_frame_count // 2
        stop = frame_count - 1 if "wiggle" in kinds and len(kinds) == 1 else stop
        repeat_count = 1 if kinds == {"wiggle"} else cycle_count
        stroke = Stroke(0, stop, repeat_count, "circle" not in kinds) if kinds else Stroke(0, 0)
        key_frame_index = 0 if "flex" in kinds else 2
    phases = np.linspace(0, 2 * np.pi * cycle_count, len(hands[STRONG].wrists))
    start_wrist = hands[STRONG].wrists[0]
    for arm, score in enumerate(scores):
        lag = np.pi * (arm == WEAK and morpheme.symmetry is Symmetry.ALTERNATING)
        for oscillation in score.oscillations:
            hands[arm] = add_oscillation(hands[arm], oscillation, phases + lag, key_poses[arm][0])
        # A twist and a wave already pivot on their contact.
        is_free = {o.kind for o in score.oscillations}.isdisjoint({"twist", "wave"})
        joints = find_anchor_joints(score, key_poses[arm][0])
        if joints and is_free and kinds & {"flex", "nod"}:
            hands[arm] = anchor_joints(hands[arm], joints, key_poses[arm][0])
    if morpheme.symmetry is Symmetry.PARALLEL or scores[-1].is_carried:
        shifts = (hands[STRONG].wrists - start_wrist) * REFLECTIONS[WEAK]
        hands[WEAK] = replace(hands[WEAK], wrists=key_poses[WEAK][0].wrist + shifts)
    is_interlocked = any(hand.is_interlocked for hand in key_poses[STRONG])
    return _Segment(hands, stroke, key_frame_index, is_interlocked)


def _follow_path(
    morpheme: Morpheme,
    key_poses: list[list[PlacedHand]],
    scores: list[HandScore],
    min_frame_count: int,
) -> tuple[list[HandFrames], Stroke, int]:
    """Return each hand's frames, the first stroke and the key frame index."""
    pose_count = len(key_poses[STRONG])
    repeat_count = 1 if min_frame_count else morpheme.repeat_count or 1
    order = [*range(pose_count)] * repeat_count + [0] * morpheme.is_two_way
    counts = [
        max(
            min_frame_count // (pose_count - 1),
            *(_count_frames(poses[first], poses[second]) for poses in key_poses),
        )
        for first, second in pairwise(order)
    ]
    # The hands dwell at a contact, so that a viewer sees it.
    is_contact = [False] * is_tap(morpheme) + [is_touching(p) for p in morpheme.strong.poses]
    dwells = [_DWELL_FRAME_COUNT * (is_contact[i] and not min_frame_count) for i in order[1:]]
    hands = []
    for poses, score in zip(key_poses, scores, strict=True):
        arcs: list[KeyPose | None] = [*score.poses, *[None] * pose_count]
        if morpheme.is_two_way and not score.poses[0].arc:
            arcs[0] = arcs[1]
        parts = [_hold_pose(poses[0], _HOLD_FRAME_COUNT)]
        for (first, second), count, dwell in zip(pairwise(order), counts, dwells, strict=True):
            parts.append(_interpolate_poses(poses[first], poses[second], count, arcs[second]))
            parts.append(_hold_pose(poses[second], dwell))
        hands.append(_concatenate_frames([*parts, _hold_pose(poses[order[-1]], 1)]))
    stop = _HOLD_FRAME_COUNT + sum(counts[: pose_count - 1]) + sum(dwells[: pose_count - 2]) - 1
    first_pose, last_pose = morpheme.strong.poses[0], morpheme.strong.poses[-1]
    ends_in_contact = is_tap(morpheme) or (is_touching(last_pose) and not is_touching(first_pose))
    stroke = Stroke(_HOLD_FRAME_COUNT - 1, stop, repeat_count, morpheme.is_two_way)
    if morpheme.is_spelled:
        stroke = replace(stroke, stop=stroke.start)  # letters get no arrow
    return hands, stroke, stop if ends_in_contact else 0


def _count_frames(first: PlacedHand, second: PlacedHand) -> int:
    distance = compute_norms(first.compute_points() - second.compute_points()).max()
    return round(np.interp(distance, [0.1, 0.4, 1.2], [5, 8, 14]))


def _interpolate_poses(
    first: PlacedHand, second: PlacedHand, count: int, pose: KeyPose | None = None
) -> HandFrames:
    """Return `count` frames after `first`, of which the last is `second`. `pose` gives the arc."""
    times = np.linspace(0, 1, count + 1)[1:, None]
    fractions = 0.5 * times + 0.25 * (1 - np.cos(np.pi * times))
    wrists = first.wrist + fractions * (second.wrist - first.wrist)
    if pose and pose.arc:
        height = np.clip(0.3 * compute_norms(second.wrist - first.wrist), 0.1, 0.3)
        height = GRID_STEP * pose.arc_size or height
        wrists += height * 4 * fractions * (1 - fractions) * get_direction(pose.arc)
    rotations = np.array([first.rotation, second.rotation, _compute_neutral_rotation(first.wrist)])
    start, end, neutral = convert_to_quaternions(rotations)
    if start @ end < _MAX_SHORTEST_TURN:
        # Of the two ways round, a forearm can take only the one through its neutral rotation.
        start, end = start * np.copysign(1, start @ neutral), end * np.copysign(1, end @ neutral)
    angle = np.arccos(np.clip(start @ end, -0.999, 0.999))
    quaternions = np.sin((1 - fractions) * angle) * start + np.sin(fractions * angle) * end
    angles = first.angles + fractions * (second.angles - first.angles)
    return HandFrames(wrists, convert_to_matrices(quaternions), angles)


def _compute_neutral_rotation(wrist: FloatArray) -> FloatArray:
    """Return the rotation with a straight wrist and the thumb towards the shoulder."""
    elbow = compute_elbows(wrist, np.array(0.3))
    fingers = normalise_vectors(wrist - elbow)
    palm = normalise_vectors(np.cross(SHOULDER - elbow, fingers))
    return np.column_stack([np.cross(fingers, palm), fingers, palm])


def _hold_pose(hand: PlacedHand, count: int) -> HandFrames:
    arrays = (hand.wrist, hand.rotation, hand.angles)
    return HandFrames(*(np.repeat(array[None], count, axis=0) for array in arrays))


def _get_pose(frames: HandFrames, index: int) -> PlacedHand:
    return PlacedHand(frames.angles[index], frames.rotations[index], frames.wrists[index])


def _concatenate_frames(parts: Sequence[HandFrames]) -> HandFrames:
    columns = zip(*((part.wrists, part.rotations, part.angles) for part in parts), strict=True)
    return HandFrames(*map(np.concatenate, columns))


def _complete_arms(
    hands: list[HandFrames], is_interlocked: BoolArray, weak_fractions: FloatArray
) -> FloatArray:
    """Return the channels. Where the hands collide, the weak one yields by `weak_shares`."""
    channels = np.stack([_complete_arm(frames) for frames in hands], axis=1)
    if len(hands) == 2:
        shifts = compute_hand_shifts(compute_skeleton(channels), is_interlocked)
        weak_shifts = weak_fractions[:, None] * shifts
        channels[:, STRONG, WRIST_POSITION] += shifts - weak_shifts
        channels[:, WEAK, WRIST_POSITION] -= weak_shifts * REFLECTIONS[WEAK]
        if shifts.any():
            for arm in channels.swapaxes(0, 1):
                rotations = convert_to_matrices(arm[:, HAND_ROTATION])
                arm[:] = solve_notated_arm(arm[:, WRIST_POSITION], rotations, arm[:, FINGER_ANGLES])
    return channels


def _complete_arm(frames: HandFrames) -> FloatArray:
    """Solve the arm, and move the hand where its path crosses the body."""
    channels = solve_notated_arm(frames.wrists, frames.rotations, frames.angles)
    # Where the wrist's limit turns the hand, the fingers keep their position and the wrist moves.
    rotations = convert_to_matrices(channels[:, HAND_ROTATION])
    wrists = frames.wrists + (frames.rotations - rotations) @ _FINGER_CENTRE
    points = wrists[:, None] + compute_surface_points(frames.angles) @ rotations.swapaxes(1, 2)
    return solve_notated_arm(wrists + compute_body_shifts(points), rotations, frames.angles)
