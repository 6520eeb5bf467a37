"""The PyTorch counterpart of `signseek_engine.spelling.network`."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from signseek_engine.spelling.alphabet import CLASS_COUNT
from signseek_engine.spelling.network import DILATIONS, KERNEL_SIZE, OUTPUT_COUNT
from signseek_engine.spelling.network_input import FEATURE_COUNT
from signseek_engine.util.atomic_file import write_atomically


class _Mlp(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.expansion = nn.Linear(width, 2 * width)
        self.projection = nn.Linear(2 * width, width)
        self._dropout = dropout

    def forward(self, rows: Tensor) -> Tensor:
        expanded = self.expansion(functional.layer_norm(rows, rows.shape[-1:]))
        return functional.dropout(self.projection(expanded.relu()), self._dropout, self.training)


class _Convolution(nn.Module):
    """A dilated depthwise convolution over time."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.rand(width, 1, KERNEL_SIZE) - 0.5)
        self._dilation = dilation

    def forward(self, rows: Tensor) -> Tensor:
        # An undilated channels-last 2D convolution is seven times as fast as `Conv1d`.
        image = rows.unflatten(1, (-1, self._dilation)).permute(0, 3, 1, 2)
        outputs = functional.conv2d(
            image, self.weight[..., None], padding=(KERNEL_SIZE // 2, 0), groups=len(self.weight)
        )
        return outputs.permute(0, 2, 3, 1).flatten(1, 2)

    def convolve_constant(self, rows: Tensor, extents: Tensor) -> Tensor:
        """Return one frame's output, if `rows` repeat for `extents` frames before and after it."""
        offsets = self._dilation * (torch.arange(KERNEL_SIZE) - KERNEL_SIZE // 2)
        is_present = (offsets >= -extents[:, :1]) & (offsets <= extents[:, 1:])
        return rows * (is_present.float() @ self.weight[:, 0].T)


class SpellingModel(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.stem = nn.Linear(FEATURE_COUNT, width)
        self.frame_mlp = _Mlp(width, dropout)
        self.convolutions = nn.ModuleList(_Convolution(width, dilation) for dilation in DILATIONS)
        self.mlps = nn.ModuleList(_Mlp(width, dropout) for _ in DILATIONS)
        self.head = nn.Linear(width, OUTPUT_COUNT)

    def forward(self, features: Tensor, presence: Tensor) -> Tensor:
        """Return the OUTPUT_COUNT logits of each frame.

        Args:
            features: Shape (count, frame_count, FEATURE_COUNT). Each of DILATIONS must divide
                `frame_count`.
            presence: Shape (count, frame_count), boolean.
        """
        hidden = self.stem(features)
        hidden = hidden + self.frame_mlp(hidden)
        for convolution, mlp in zip(self.convolutions, self.mlps, strict=True):
            hidden = hidden + mlp(convolution(hidden * presence[..., None]))
        return self.head(functional.layer_norm(hidden, hidden.shape[-1:]))

    def classify_stills(self, features: Tensor, extents: Tensor) -> Tensor:
        """Return the class logits for motionless hands, at the cost of one frame each.

        It equals `forward` in the interior of a long hold, and approximates it near the ends.

        Args:
            features: Shape (count, FEATURE_COUNT).
            extents: Shape (count, 2): the number of the hold's frames before and after this one.
        """
        hidden = self.stem(features)
        hidden = hidden + self.frame_mlp(hidden)
        for convolution, mlp in zip(self.convolutions, self.mlps, strict=True):
            hidden = hidden + mlp(convolution.convolve_constant(hidden, extents))
        return self.head(functional.layer_norm(hidden, hidden.shape[-1:]))[:, :CLASS_COUNT]

    def save_weights(self, path: Path) -> None:
        """Write the file that `SpellingNetwork` reads."""
        weights = {name: tensor.half().numpy() for name, tensor in self.state_dict().items()}
        with (
            write_atomically(path, overwrite=True) as temporary_path,
            temporary_path.open("wb") as file,
        ):
            np.savez_compressed(file, **weights)

    def load_weights(self, path: Path) -> None:
        with np.load(path) as arrays:
            self.load_state_dict({name: torch.tensor(arrays[name]) for name in arrays})
