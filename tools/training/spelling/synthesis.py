"""Synthesis of spelled sequences with the jointed hand, in batches.

A sequence is a row of slots. Each has a transition from the previous slot, and then a hold.
Durations are in frames, lengths in palm lengths, and angles in radians.
"""

import math
from dataclasses import dataclass
from string import digits

import torch
from torch import Tensor

from signseek_engine.spelling.alphabet import BLANK, CLASS_COUNT, CLASS_INDICES, FIRST_SYMBOL
from tools.training.spelling.batch import (
    FRAME_COUNT,
    IGNORED,
    MAX_TEXT_LENGTH,
    SequenceBatch,
    compute_smoothstep,
    gather_rows,
    interpolate_rows,
    is_one_of,
    sample_mask,
    sample_smooth_noise,
    sample_uniform,
)
from tools.training.spelling.keyframes import J, KeyframeBank, Z
from tools.training.spelling.kinematics import (
    ANGLE_NOISE_SCALES,
    ANGLES,
    POSE_FINGERS,
    QUATERNION,
    RELAXED_ANGLES,
    RESIDUALS,
    compute_pose_joints,
    rotate_points,
)
from tools.training.spelling.stills import sample_sideways_rolls

_SLOT_COUNT = MAX_TEXT_LENGTH
_SLOW_FRACTION = 0.2  # of sequences, at a beginner's pace
_JUMP_CUT_RATE = 0.08  # of fluent transitions: the tracker lost their frames
# A long hold is labelled as a double letter only this near to the repetition.
_DOUBLE_MARGIN_FRAMES = 8
# The wrist's position and rotation at equal steps through a J and a Z, as (x, y, z, rx, ry, rz).
_J_PATH = [
    [0, 0, 0, 0, 0, 0],
    [0, 0.3, 0, 0.6, -0.3, 0.3],
    [0.15, 0.5, 0, 0.8, -1.3, 0.9],
    [0.3, 0.25, 0, 0.3, -2.3, 0.7],
]
_Z_PATH = [
    [0, 0, 0, 0, 0, 0.1],
    [-0.8, 0, 0, 0, 0, -0.25],
    [0, 0.6, 0, 0.25, 0, 0.15],
    [-0.8, 0.6, 0, 0.3, 0, -0.25],
]


@dataclass(frozen=True)
class _Slots:
    """Each tensor has shape (sequence_count, _SLOT_COUNT), or (sequence_count, 1) if noted.

    Attributes:
        is_slow: One for each sequence.
        is_double: Whether the slot repeats the previous letter.
        is_lowered: Whether the slot is a pause in which the hand drops.
        is_spliced: Whether the transition into the slot is a real one.
        entries, exits: Indices into the bank of the hold's first and last pose.
    """

    classes: Tensor
    is_slow: Tensor
    is_double: Tensor
    is_lowered: Tensor
    is_spliced: Tensor
    entries: Tensor
    exits: Tensor


@dataclass(frozen=True)
class _Timeline:
    """Each tensor has shape (sequence_count, FRAME_COUNT). Phases run from 0 to 1."""

    slot_indices: Tensor
    transition_phases: Tensor
    hold_phases: Tensor
    hold_durations: Tensor
    is_complete: Tensor


def synthesise_sequences(
    bank: KeyframeBank, class_stream: Tensor, count: int, splice_probability: float
) -> SequenceBatch:
    """Return `count` sequences that spell random excerpts of `class_stream`."""
    slots = _sample_slots(bank, class_stream, count, splice_probability)
    timeline = _sample_timeline(slots)
    hands = _move_hands(
        compute_pose_joints(_blend_poses(bank, slots, timeline)), bank, slots, timeline
    )
    classes = gather_rows(slots.classes, timeline.slot_indices)
    is_double = gather_rows(slots.is_double, timeline.slot_indices)
    is_held = (timeline.transition_phases >= 1) | is_double
    # The engine masks a lowered hand. The tracker may also miss it while it rises or falls.
    is_lowered = gather_rows(slots.is_lowered, timeline.slot_indices)
    was_lowered = gather_rows(_shift_to_previous(slots.is_lowered), timeline.slot_indices)
    phases = timeline.transition_phases
    drops = torch.where(is_lowered, phases.maximum(was_lowered), was_lowered * (1 - phases))
    presence = timeline.is_complete & (drops < sample_uniform(-0.3, 1, count, 1).clamp(min=0.01))
    # J and Z are labelled in the second half of their path, where they differ from I and 1.
    is_unknown = ~is_held | (((classes == J) | (classes == Z)) & (timeline.hold_phases < 0.5))
    last_slots = (timeline.slot_indices * timeline.is_complete).amax(1, keepdim=True)
    is_shown = torch.arange(_SLOT_COUNT) <= last_slots
    texts = slots.classes * (is_shown & ~slots.is_double)
    is_repeated = gather_rows((slots.is_double & is_shown).roll(-1, 1), timeline.slot_indices)
    double_distances = timeline.hold_durations * torch.where(
        is_double, timeline.hold_phases, 1 - timeline.hold_phases
    )
    double_labels = (is_double | is_repeated) * torch.where(
        double_distances <= _DOUBLE_MARGIN_FRAMES, 1, IGNORED
    )
    return SequenceBatch(
        hands,
        presence,
        torch.where(presence & ~is_unknown, classes, IGNORED),
        torch.where(presence & (classes != BLANK), 1, IGNORED),
        torch.where(presence & is_held & (classes != BLANK), double_labels, IGNORED),
        texts.gather(1, (texts == BLANK).int().argsort(dim=1, stable=True)),
    )


def _shift_to_previous(values: Tensor) -> Tensor:
    return torch.cat([values[:, :1], values[:, :-1]], 1)


def _sample_slots(
    bank: KeyframeBank, class_stream: Tensor, count: int, splice_probability: float
) -> _Slots:
    shape = count, _SLOT_COUNT
    is_slow = sample_mask(_SLOW_FRACTION, count, 1)
    pause_rates = is_slow * sample_mask(0.5, count, 1) * sample_uniform(0, 0.8, count, 1)
    is_inserted = sample_mask(pause_rates, *shape)
    is_inserted &= ~_shift_to_previous(is_inserted)
    is_inserted[:, 0] = sample_mask(0.25, count)
    offsets = torch.randint(len(class_stream) - _SLOT_COUNT - 1, (count, 1))
    classes = class_stream[offsets + (~is_inserted).cumsum(1)] * ~is_inserted
    # A symbol has no still, so it is a pause until it has been aligned. It is never held for long:
    # the engine reads a symbol as blank, and its handshape resembles 1, G, U or X.
    is_symbol_allowed = (bank.aligned_holds.counts[classes] > 0) & ~is_slow
    classes = classes * ((classes < FIRST_SYMBOL) | is_symbol_allowed)
    is_double = (classes == _shift_to_previous(classes)) & (classes != BLANK)
    is_double[:, 0] = False

    has_path = (classes == J) | (classes == Z)
    handshapes = torch.where(classes == J, CLASS_INDICES["i"], classes)
    handshapes = torch.where(classes == Z, CLASS_INDICES["1"], handshapes)
    # Between digits, some signers' hyphen is a G or an H.
    is_sideways_hyphen = (classes == CLASS_INDICES["-"]) & sample_mask(0.25, count, 1)
    is_sideways_hyphen &= is_one_of(classes.roll(1, 1), digits)
    is_sideways_hyphen &= is_one_of(classes.roll(-1, 1), digits)
    handshapes = torch.where(
        is_sideways_hyphen, CLASS_INDICES["g"] + sample_mask(0.3, count, 1), handshapes
    )
    # A letter with few aligned holds takes more stills.
    aligned_counts = bank.aligned_holds.counts[handshapes]
    aligned_rates = torch.where(is_slow, 0.35, 0.75) * aligned_counts / (aligned_counts + 6)
    holds = torch.where(
        (sample_mask(aligned_rates, *shape) | (handshapes >= FIRST_SYMBOL))[..., None],
        bank.aligned_holds.sample_rows(handshapes),
        bank.still_holds.sample_rows(handshapes),
    )
    holds = torch.where(is_double[..., None], _shift_to_previous(holds).flip(-1), holds)

    pairs = CLASS_COUNT * _shift_to_previous(classes) + classes
    pair_counts = bank.transitions.counts[pairs]
    splice_rates = sample_mask(splice_probability, count, 1) * pair_counts / (pair_counts + 0.5)
    is_spliced = sample_mask(splice_rates, *shape) & ~is_slow
    is_synthetic = has_path | is_sideways_hyphen
    is_spliced &= ~is_synthetic & ~_shift_to_previous(is_synthetic) & ~is_double
    is_spliced[:, 0] = False
    transitions = bank.transitions.sample_rows(pairs)
    precedes_splice = is_spliced.roll(-1, 1)
    starts = transitions[..., 0].roll(-1, 1)
    entries = torch.where(precedes_splice, starts, holds[..., 0])
    exits = torch.where(is_spliced, transitions[..., 1], holds[..., 1])
    return _Slots(
        classes,
        is_slow,
        is_double,
        (classes == BLANK) & sample_mask(torch.where(is_slow | is_inserted, 0.8, 0.15), *shape),
        is_spliced,
        torch.where(is_spliced, transitions[..., 1], entries),
        torch.where(precedes_splice, starts, exits),
    )


def _sample_timeline(slots: _Slots) -> _Timeline:
    shape = count, _ = slots.classes.shape
    slow_paces = sample_uniform(math.log(10), math.log(55), count, 1)
    fast_paces = sample_uniform(math.log(3), math.log(14), count, 1)
    paces = torch.where(slots.is_slow, slow_paces, fast_paces).exp()
    durations = (paces * (0.3 * torch.randn(shape)).exp()).clamp(min=2.2)
    durations *= torch.where(slots.is_double & ~slots.is_slow, sample_uniform(0.7, 2, *shape), 1)
    transitions = (durations * sample_uniform(0.45, 0.85, *shape)).minimum(
        sample_uniform(5, 14, count, 1) * sample_uniform(0.7, 1.4, *shape)
    )
    holds = (durations - transitions).clamp(min=1.01)
    is_drop = slots.is_lowered | _shift_to_previous(slots.is_lowered)
    transitions = torch.where(is_drop, sample_uniform(4, 12, *shape), transitions)
    is_cut = sample_mask(_JUMP_CUT_RATE, *shape) & ~(slots.is_slow | slots.is_double | is_drop)
    transitions = torch.where(is_cut, 0.3, transitions)
    transitions[:, 0] = 0.01
    is_prolonged = sample_mask(0.04, *shape) & (slots.classes < FIRST_SYMBOL)
    holds = holds + (slots.classes == J) * 4 + (slots.classes == Z) * 7
    holds = holds + is_prolonged * sample_uniform(0, 25, *shape)
    # A raised hand that is held for long is a letter, so such a pause is short.
    holds = torch.where((slots.classes == BLANK) & ~slots.is_lowered, holds.clamp(max=3), holds)
    # A long absence isolates a letter or a word from its context.
    holds = holds + (slots.is_lowered & sample_mask(0.3, *shape)) * sample_uniform(0, 24, *shape)
    ends = (transitions + holds).cumsum(1)
    times = torch.arange(FRAME_COUNT).expand(count, -1) + 0.01
    indices = torch.searchsorted(ends, times).clamp(max=_SLOT_COUNT - 1)
    hold_starts = gather_rows(ends - holds, indices)
    hold_durations = gather_rows(holds, indices)
    return _Timeline(
        indices,
        (1 + (times - hold_starts) / gather_rows(transitions, indices)).clamp(0, 1),
        ((times - hold_starts) / hold_durations).clamp(0, 1),
        hold_durations,
        (hold_starts + hold_durations.clamp(max=25) < FRAME_COUNT) & (times < ends[:, -1:]),
    )


def _sample_hold_poses(bank: KeyframeBank, slots: _Slots) -> tuple[Tensor, Tensor]:
    """Return the first and the last pose of each hold, with variation and coarticulation."""
    shape = count, _ = slots.classes.shape
    fingers = torch.tensor(POSE_FINGERS)
    entries, exits = bank.poses[slots.entries], bank.poses[slots.exits]
    has_path = (slots.classes == J) | (slots.classes == Z)
    is_letter = (slots.classes != BLANK)[..., None]

    # Each finger, and the palm, moves part of the way to another example of the same letter.
    others = bank.poses[bank.still_holds.sample_rows(slots.classes)[..., 0]]
    weights = (torch.rand(*shape, 6) ** 2 * sample_mask(0.5, *shape, 1))[..., fingers]
    offsets = (others - entries) * weights * (~has_path & (slots.classes < FIRST_SYMBOL))[..., None]
    # One signer's palm orientation varies less than the bank's.
    means = bank.mean_quaternions[torch.where(has_path, CLASS_INDICES["i"], slots.classes)]
    shrinkage = sample_uniform(0, 0.8, count, 1, 1) * is_letter
    offsets[..., QUATERNION] = torch.lerp(
        offsets[..., QUATERNION], means - entries[..., QUATERNION], shrinkage
    )
    offsets[..., ANGLES] += (
        0.07 * ANGLE_NOISE_SCALES * (torch.randn(*shape, 21) + torch.randn(count, 1, 21))
    )
    offsets = torch.where(slots.is_double[..., None], _shift_to_previous(offsets), offsets)
    # Coarticulation: in fluent spelling, a finger falls short of its target.
    strengths = ~slots.is_slow[..., None] * sample_uniform(0, 0.3, count, 1, 1)
    for neighbours in (_shift_to_previous(exits), entries.roll(-1, 1)):
        offsets += (neighbours - entries) * strengths * (torch.rand(*shape, 6) ** 2)[..., fingers]
    offsets *= ~(slots.is_spliced | slots.is_spliced.roll(-1, 1))[..., None]
    return entries + offsets, exits + offsets


def _blend_poses(bank: KeyframeBank, slots: _Slots, timeline: _Timeline) -> Tensor:
    shape = count, _ = slots.classes.shape
    indices = timeline.slot_indices
    phases = timeline.transition_phases[..., None]
    entries, exits = _sample_hold_poses(bank, slots)
    held = torch.lerp(
        gather_rows(entries, indices), gather_rows(exits, indices), timeline.hold_phases[..., None]
    )
    # The fingers start and finish a transition at different times.
    starts, margins = gather_rows(0.3 * torch.rand(*shape, 2, 6), indices).unbind(2)
    weights = compute_smoothstep((phases - starts) / (1 - margins - starts))
    poses = torch.lerp(
        gather_rows(_shift_to_previous(exits), indices),
        held,
        weights[..., torch.tensor(POSE_FINGERS)],
    )
    # The hand opens between two closed handshapes, and between double letters.
    is_closed = is_one_of(slots.classes, "aemnost0")
    opens = (is_closed & _shift_to_previous(is_closed)) | slots.is_double | slots.is_slow
    openings = torch.rand(shape) ** 2 * torch.where(opens, 0.8, 0.25)
    openings = gather_rows(openings, indices)[..., None] * torch.sin(math.pi * phases) ** 2
    poses[..., ANGLES] = torch.lerp(poses[..., ANGLES], poses.new_tensor(RELAXED_ANGLES), openings)
    is_spliced = gather_rows(slots.is_spliced, indices)[..., None] & (phases < 1)
    poses = torch.where(is_spliced, _read_spliced_rows(bank.poses, slots, timeline), poses)
    poses[..., ANGLES] += sample_smooth_noise(count, 9, 21) * sample_uniform(0, 0.06, count, 1, 1)
    poses[..., RESIDUALS] *= sample_uniform(0.4, 1.6, count, 1, 1).clamp(max=1)
    return poses


def _read_spliced_rows(rows: Tensor, slots: _Slots, timeline: _Timeline) -> Tensor:
    """Return the bank's `rows` along each frame's real transition. Other frames are arbitrary."""
    indices = torch.lerp(
        gather_rows(_shift_to_previous(slots.exits), timeline.slot_indices).float(),
        gather_rows(slots.entries, timeline.slot_indices).float(),
        timeline.transition_phases,
    )
    return interpolate_rows(rows[None], indices.reshape(1, -1)).reshape(*indices.shape, -1)


def _move_hands(joints: Tensor, bank: KeyframeBank, slots: _Slots, timeline: _Timeline) -> Tensor:
    """Add the wrist's translation and rotation to `joints` (count, FRAME_COUNT, 21, 3)."""
    shape = count, _ = slots.classes.shape
    indices = timeline.slot_indices
    phases = timeline.transition_phases[..., None]

    steps = torch.randn(*shape, 3) * sample_uniform(0, 0.15, count, 1, 1)
    slides = slots.is_double & sample_mask(0.65, *shape)
    steps[..., 0] -= slides * (0.2 * slots.is_slow + sample_uniform(0.1, 0.8, *shape))
    previous_positions = bank.positions[_shift_to_previous(slots.exits)]
    real_steps = bank.positions[slots.entries] - previous_positions
    steps = torch.where(slots.is_spliced[..., None], real_steps, steps)
    targets = torch.cat([steps.cumsum(1), torch.zeros(*shape, 3)], -1)
    targets[..., 0] += slots.is_lowered * torch.randn(shape)
    targets[..., 1] += slots.is_lowered * sample_uniform(1, 4, *shape)
    # A sideways letter may turn to the camera, and 1 to 5 may face the signer.
    is_synthetic = ~(slots.is_spliced | slots.is_spliced.roll(-1, 1))
    yaw_limits = 0.9 * is_one_of(slots.classes, "ghpq") + 0.5 * is_one_of(slots.classes, "co0pq")
    yaw_limits *= is_synthetic & sample_mask(0.6, *shape)
    targets[..., 4] += yaw_limits * sample_uniform(-0.2, 1, *shape)
    is_reversed = is_one_of(slots.classes, "12345") & slots.is_slow & sample_mask(0.3, count, 1)
    targets[..., 4] -= is_reversed * sample_uniform(2.2, 3.2, count, 1)
    targets[..., 5] += is_synthetic * sample_sideways_rolls(slots.classes)
    targets[..., 3] += (slots.classes == Z) * sample_uniform(0, 0.9, *shape)

    is_j, is_z = (slots.classes == J)[..., None], (slots.classes == Z)[..., None]
    scales = sample_uniform(0.4, 1.5, *shape, 6)
    scales[..., 4] = sample_uniform(0.55, 1.25, *shape)
    paths = torch.tensor(_J_PATH) * is_j[..., None] + torch.tensor(_Z_PATH) * is_z[..., None]
    paths = targets[:, :, None] + paths * scales[:, :, None]
    # The path is finished before the end of the hold.
    path_ends = gather_rows(torch.where(slots.is_slow, sample_uniform(0.5, 1, *shape), 1), indices)
    path_indices = 4 * indices + 3 * (timeline.hold_phases / path_ends).clamp(max=1)
    motion = torch.lerp(
        gather_rows(_shift_to_previous(paths[:, :, -1]), indices),
        interpolate_rows(paths.flatten(1, 2), path_indices),
        compute_smoothstep(phases),
    )
    # A double letter that does not slide bounces. Some signers bounce on every letter.
    bounces = sample_mask(0.25, count, 1) * sample_uniform(0, 0.25, *shape)
    bounces += (
        slots.is_double
        * (0.3 * slots.is_slow + sample_uniform(0.1, 0.9, *shape))
        * torch.where(slides, 0.15, 0.45)
    )
    directions = torch.tensor([0, -1.0, 0, -0.7, 0, 0]) * sample_uniform(0.3, 1.3, count, 1, 6)
    bounces = gather_rows(bounces * ~slots.is_spliced, indices)[..., None]
    motion += directions * bounces * torch.sin(math.pi * phases) ** 2
    motion += sample_smooth_noise(count, 16, 6) * sample_uniform(0, 0.1, count, 1, 1)
    return rotate_points(joints, motion[..., 3:]) + motion[..., None, :3] * torch.tensor([1, 1, 0])
