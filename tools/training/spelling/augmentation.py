"""Variation of the signer's hand, the viewpoint, the tracker's errors and the frame rate."""

from dataclasses import replace

import torch
from torch import Tensor

from signseek_engine.spelling.hand_sequence import SPELLING_FPS
from tools.training.figures.hand_fit import DEPTH_GAIN
from tools.training.spelling.batch import (
    FRAME_COUNT,
    SequenceBatch,
    gather_rows,
    sample_mask,
    sample_smooth_noise,
    sample_uniform,
)
from tools.training.spelling.kinematics import rotate_points

_VIEW_DEVIATIONS = [0.22, 0.33, 0.2]  # radians about x, y and z
_LOW_RATE_FRACTION = 0.3
_MIN_FPS = 8
_MIDDLE_FINGER_COUPLING = 0.85  # the fraction of its offsets that are the index finger's


def augment_batch(batch: SequenceBatch, strength: float) -> SequenceBatch:
    """Return `batch` as a tracker would see it. `strength` scales the geometric variation."""
    return replace(batch, hands=_drop_frames(augment_hands(batch.hands, strength), batch.presence))


def augment_hands(hands: Tensor, strength: float) -> Tensor:
    """As `augment_batch`, for `hands` (count, frame_count, 21, 3), and with no dropped frames."""
    count, frame_count = hands.shape[:2]
    wrists = hands[:, :, :1]
    joints = _vary_bones(_vary_articulation(hands - wrists), strength)
    drifts = sample_smooth_noise(count, 30, 3, frame_count=frame_count)
    angles = torch.randn(count, 1, 3) + 0.25 * drifts
    joints = rotate_points(joints, strength * angles * torch.tensor(_VIEW_DEVIATIONS))
    hands = joints + wrists * (0.3 * torch.randn(count, 1, 1, 1)).exp()
    scales = (strength * torch.randn(count, 1, 1, 3) * torch.tensor([0.1, 0.05, 0.2])).exp()
    return _add_tracker_noise(hands * scales / torch.tensor([1, 1, DEPTH_GAIN]))


def _vary_articulation(joints: Tensor) -> Tensor:
    """Make each finger lead or lag, and understate or exaggerate its quick movements."""
    count = len(joints)
    fingers = joints[:, :, 1:].unflatten(2, (5, 4))
    earlier = torch.cat([fingers[:, :1], fingers[:, :-1]], 1) - fingers
    later = torch.cat([fingers[:, 1:], fingers[:, -1:]], 1) - fingers
    smoothing = sample_uniform(-0.1, 0.3, count, 1, 1, 1, 1)
    leads = sample_uniform(-0.3, 0.3, count, 1, 5, 1, 1)
    fingers = fingers + (smoothing - leads) * earlier + (smoothing + leads) * later
    return torch.cat([joints[:, :, :1], fingers.flatten(2, 3)], 2)


def _vary_bones(joints: Tensor, strength: float) -> Tensor:
    count, frame_count = joints.shape[:2]
    fingers = joints[:, :, 1:].unflatten(2, (5, 4))
    bones = fingers.diff(dim=3, prepend=torch.zeros_like(fingers[:, :, :, :1]))
    log_scales = 0.05 * torch.randn(count, 1, 5, 4, 1)
    log_scales[:, :, :, 1:] += 0.08 * torch.randn(count, 1, 1, 1, 1)
    drifts = sample_smooth_noise(count, 12, 5, 4, 3, frame_count=frame_count)
    offsets = torch.randn(count, 1, 5, 4, 3) + 0.6 * drifts
    # A signer's habit shifts a whole finger, and the thumb most.
    habits = torch.randn(count, 1, 5, 1, 3) * torch.tensor([1.5, 1, 1, 1, 1])[:, None, None]
    offsets[:, :, :, 1:] += habits
    # Independent offsets would cross a U's fingers, or separate an R's.
    offsets[:, :, 2] = torch.lerp(offsets[:, :, 2], offsets[:, :, 1], _MIDDLE_FINGER_COUPLING)
    bones = bones * (strength * log_scales).exp() + 0.015 * strength * offsets
    return torch.cat([joints[:, :, :1], bones.cumsum(3).flatten(2, 3)], 2)


def _add_tracker_noise(hands: Tensor) -> Tensor:
    count, frame_count = hands.shape[:2]
    levels = torch.rand(count, 1, 1, 1) ** 2
    noise = 0.025 * torch.randn(hands.shape) + 0.03 * torch.randn(count, frame_count, 1, 3)
    # For a frame, a whole finger is misplaced, most at its tip.
    errors = sample_mask(0.03, count, frame_count, 5, 1, 1) * torch.randn(*hands.shape[:2], 5, 1, 3)
    noise[:, :, 1:] += (errors * torch.tensor([0, 0.1, 0.2, 0.3])[:, None]).flatten(2, 3)
    return hands + levels * noise


def _drop_frames(hands: Tensor, presence: Tensor) -> Tensor:
    """Replace frames by interpolation, as for a low frame rate or a briefly untracked hand."""
    count = len(hands)
    rates = torch.where(
        sample_mask(_LOW_RATE_FRACTION, count, 1), sample_uniform(_MIN_FPS, 26, count, 1), 30
    )
    frames = torch.arange(FRAME_COUNT)
    sample_indices = (frames * rates / SPELLING_FPS + torch.rand(count, 1)).floor()
    is_kept = sample_indices != sample_indices.roll(1, 1)
    is_kept &= ~sample_mask(0.15 * torch.rand(count, 1) ** 3, count, FRAME_COUNT)
    is_kept |= ~(presence.roll(1, 1) & presence.roll(-1, 1))
    is_kept[:, 0] = is_kept[:, -1] = True
    previous = torch.where(is_kept, frames, 0).cummax(1).values
    following = torch.where(is_kept, frames, FRAME_COUNT).flip(1).cummin(1).values.flip(1)
    weights = (frames - previous) / (following - previous).clamp(min=1)
    return torch.lerp(
        gather_rows(hands, previous), gather_rows(hands, following), weights[..., None, None]
    )
