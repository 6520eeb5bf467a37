"""A batch of training sequences, and random tensors for the code that generates one."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor

from signseek_engine.spelling.alphabet import encode_text

FRAME_COUNT = 192
MAX_TEXT_LENGTH = 56
IGNORED = -1


@dataclass(frozen=True)
class SequenceBatch:
    """Each tensor has a leading axis of sequences.

    Attributes:
        hands: (..., FRAME_COUNT, 21, 3), in palm lengths, at true depth until it is augmented.
        presence: (..., FRAME_COUNT), boolean.
        frame_classes: (..., FRAME_COUNT): a class index, or IGNORED where it is unknown.
        spelling_labels: (..., FRAME_COUNT): 1 for spelling, 0 for an ordinary sign, or IGNORED.
        double_labels: (..., FRAME_COUNT): 1 in a double letter, 0 in a single one, or IGNORED.
        texts: (..., MAX_TEXT_LENGTH) class indices, padded with blanks. Empty for ordinary signs.
            A double letter has one index.
    """

    hands: Tensor
    presence: Tensor
    frame_classes: Tensor
    spelling_labels: Tensor
    double_labels: Tensor
    texts: Tensor

    def __getitem__(self, indices: Tensor | slice) -> SequenceBatch:
        return SequenceBatch(*(getattr(self, field.name)[indices] for field in fields(self)))


def concatenate_batches(batches: list[SequenceBatch]) -> SequenceBatch:
    names = [field.name for field in fields(SequenceBatch)]
    return SequenceBatch(*(torch.cat([getattr(b, name) for b in batches]) for name in names))


def is_one_of(classes: Tensor, characters: str) -> Tensor:
    return torch.isin(classes, torch.tensor(encode_text(characters)))


def gather_rows(rows: Tensor, indices: Tensor) -> Tensor:
    """Index the second axis of `rows` (count, n, ...) with `indices` (count, m)."""
    return rows[torch.arange(len(rows))[:, None], indices]


def interpolate_rows(rows: Tensor, indices: Tensor) -> Tensor:
    """As `gather_rows`, at fractional `indices`, which are clamped."""
    indices = indices.clamp(0, rows.shape[1] - 1)
    weights = indices.frac().reshape(*indices.shape, *[1] * (rows.ndim - 2))
    return torch.lerp(
        gather_rows(rows, indices.long()), gather_rows(rows, indices.ceil().long()), weights
    )


def sample_uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape)


def sample_mask(probability: float | Tensor, *shape: int) -> Tensor:
    return torch.rand(shape) < probability


def sample_smooth_noise(
    count: int, period_frames: int, *shape: int, frame_count: int = FRAME_COUNT
) -> Tensor:
    """Return piecewise linear Gaussian noise, shape (count, frame_count, *shape)."""
    knots = torch.randn(count, frame_count // period_frames + 3, *shape)
    return interpolate_rows(knots, torch.arange(frame_count) / period_frames + torch.rand(count, 1))


def compute_smoothstep(phases: Tensor) -> Tensor:
    phases = phases.clamp(0, 1)
    return phases * phases * (3 - 2 * phases)
