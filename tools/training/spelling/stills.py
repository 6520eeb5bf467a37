"""Synthesis of motionless letters. Each costs the network one frame, so a step has hundreds."""

import math

import torch
from torch import Tensor

from signseek_engine.spelling.alphabet import CLASS_INDICES, FIRST_SYMBOL
from tools.training.spelling.batch import is_one_of, sample_mask, sample_uniform
from tools.training.spelling.keyframes import KeyframeBank
from tools.training.spelling.kinematics import (
    ANGLE_NOISE_SCALES,
    ANGLES,
    POSE_FINGERS,
    compute_pose_joints,
    rotate_points,
)

_DIGIT_WEIGHT = 0.5  # a digit's frequency relative to a letter's
_MAX_ALIGNED_FRACTION = 0.4
_MAX_COARTICULATION = 0.5  # the fraction of the way to another letter's pose
_MIRRORED_FRACTION = 0.06  # without a body in view, the tracker may mistake the hand's side
# As POSE_FINGERS, but the middle finger moves with the index finger, so that R and U stay distinct.
_POSE_GROUPS = torch.tensor([0, 1, 1, 3, 4, 5])[POSE_FINGERS]


def synthesise_stills(bank: KeyframeBank, count: int) -> tuple[Tensor, Tensor]:
    """Return hands, shape (count, 21, 3), and their classes, which exclude J, Z and symbols."""
    class_indices = torch.arange(1, FIRST_SYMBOL)
    class_weights = torch.where(class_indices >= CLASS_INDICES["0"], _DIGIT_WEIGHT, 1)
    class_weights *= bank.still_holds.counts[class_indices] > 0
    classes = class_indices[torch.multinomial(class_weights, count, replacement=True)]
    # Each finger, and the palm, moves part of the way to another example of the same letter.
    weights = torch.rand(count, 6) * sample_mask(0.6, count, 1)
    poses = torch.lerp(
        _sample_poses(bank, classes), _sample_poses(bank, classes), weights[:, _POSE_GROUPS]
    )
    weights = _MAX_COARTICULATION * torch.rand(count, 6) ** 2 * torch.rand(count, 1)
    poses = torch.lerp(poses, poses.roll(1, 0), weights[:, _POSE_GROUPS])
    poses[:, ANGLES] += (
        sample_uniform(0, 0.14, count, 1) * ANGLE_NOISE_SCALES * torch.randn(count, 21)
    )
    angles = torch.zeros(count, 3)
    angles[:, 2] = sample_sideways_rolls(classes)
    joints = rotate_points(compute_pose_joints(poses), angles)
    # A sideways letter may point anywhere from inwards to outwards. Another may turn inwards.
    angles = torch.zeros(count, 3)
    angles[:, 1] = sample_mask(0.4, count) * torch.where(
        is_one_of(classes, "ghpq"),
        math.pi * torch.rand(count) ** 1.5,
        sample_uniform(-0.9, 0.5, count),
    )
    joints = rotate_points(joints, angles)
    joints[..., 0] *= torch.where(sample_mask(_MIRRORED_FRACTION, count, 1), -1, 1)
    return joints, classes


def sample_sideways_rolls(classes: Tensor) -> Tensor:
    """Return angles about z in radians, which raise G, H, P and Q towards the upright."""
    limits = 1.0 * is_one_of(classes, "gq") + 0.45 * is_one_of(classes, "hp")
    return -limits * torch.rand(classes.shape) * sample_mask(0.5, *classes.shape)


def _sample_poses(bank: KeyframeBank, classes: Tensor) -> Tensor:
    aligned_counts = bank.aligned_holds.counts[classes]
    aligned_rates = _MAX_ALIGNED_FRACTION * aligned_counts / (aligned_counts + 6)
    indices = torch.where(
        sample_mask(aligned_rates, len(classes)),
        bank.aligned_holds.sample_rows(classes)[:, 0],
        bank.still_holds.sample_rows(classes)[:, 0],
    )
    return bank.poses[indices]
