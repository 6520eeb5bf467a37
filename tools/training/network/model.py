"""The sign network: a shared trunk that outputs frame features and a sign embedding.

Attribute names and the parameter names of `forward` appear in the exported ONNX graphs.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from signseek_engine.features.network import EMBEDDING_SIZE, LEARNED_FEATURE_COUNT
from signseek_engine.features.network_input import (
    HAND_INPUT_SIZE,
    PAIR_INPUT_SIZE,
    RESAMPLED_FRAME_COUNT,
)
from tools.training.network.config import Architecture


class TemporalConvolutionBlock(nn.Module):
    """A residual temporal convolution, written as a matrix product for speed on a CPU."""

    def __init__(self, width: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Linear(3 * width, width)
        self.out = nn.Linear(width, width)
        self.dilation = dilation
        self.dropout = dropout

    def forward(self, frames: Tensor) -> Tensor:
        normalised = self.norm(frames)
        padding = self.dilation
        padded = functional.pad(normalised, (0, 0, padding, padding))
        window = torch.cat(
            [padded[:, : -2 * padding], normalised, padded[:, 2 * padding :]], dim=-1
        )
        residual: Tensor = self.out(functional.silu(self.mix(window)))
        if self.training:
            residual = residual * functional.dropout(torch.ones_like(residual[:, :1]), self.dropout)
        return frames + residual


class HandEncoder(nn.Module):
    """An encoder of one hand over any number of frames. Each block sees one more on each side."""

    def __init__(self, architecture: Architecture, dropout: float) -> None:
        super().__init__()
        width = architecture.hand_width
        self.layers = nn.Sequential(
            nn.Linear(HAND_INPUT_SIZE, architecture.input_width),
            nn.SiLU(),
            nn.Linear(architecture.input_width, width),
            *(
                TemporalConvolutionBlock(width, 1, dropout)
                for _ in range(architecture.hand_block_count)
            ),
            nn.LayerNorm(width),
        )
        self.features = nn.Linear(width, LEARNED_FEATURE_COUNT)

    def forward(self, hands: Tensor) -> tuple[Tensor, Tensor]:
        """Return the codes for the sign encoder, and the frame features.

        Args:
            hands: Shape (hand_count, frame_count, HAND_INPUT_SIZE).
        """
        codes = self.layers(hands)
        return codes, self.features(codes)


class SignEncoder(nn.Module):
    """An encoder of both hands' codes, resampled to RESAMPLED_FRAME_COUNT frames."""

    def __init__(self, architecture: Architecture, dropout: float) -> None:
        super().__init__()
        width = architecture.sign_width
        self.stride = architecture.sign_stride
        self.join = nn.Linear(self.stride * (2 * architecture.hand_width + PAIR_INPUT_SIZE), width)
        self.position = nn.Parameter(torch.zeros(1, RESAMPLED_FRAME_COUNT // self.stride, width))
        blocks = [
            TemporalConvolutionBlock(width, dilation, dropout)
            for dilation in architecture.sign_dilations
        ]
        self.layers = nn.Sequential(*blocks, nn.LayerNorm(width))
        self.attention = nn.Linear(width, architecture.pooling_head_count)
        self.embedding = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(architecture.pooling_head_count * width, EMBEDDING_SIZE),
            nn.BatchNorm1d(EMBEDDING_SIZE),
        )

    def forward(self, frames: Tensor) -> Tensor:
        """Return embeddings of shape (sign_count, EMBEDDING_SIZE).

        Args:
            frames: Shape (sign_count, RESAMPLED_FRAME_COUNT, feature_count). The last axis has the
                left hand's codes, the right hand's codes and the pair inputs.
        """
        frames = frames.unflatten(1, (-1, self.stride)).flatten(2)
        frames = self.layers(self.join(frames) + self.position)
        pooled = self.attention(frames).softmax(dim=1).transpose(1, 2) @ frames
        embeddings: Tensor = self.embedding(pooled.flatten(1))
        return embeddings


class SignModel(nn.Module):
    def __init__(self, architecture: Architecture, dropout: float = 0) -> None:
        super().__init__()
        self.hand = HandEncoder(architecture, dropout)
        self.sign = SignEncoder(architecture, dropout)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Encode rows of `sample_pool.pack_network_input`.

        Returns:
            Unit embeddings of shape (sign_count, EMBEDDING_SIZE), and unit frame features of shape
            (sign_count, 2, frame_count, LEARNED_FEATURE_COUNT), with the left hand first.
        """
        hands, pair = inputs.split([2 * HAND_INPUT_SIZE, PAIR_INPUT_SIZE], dim=-1)
        codes, features = self.hand(hands.unflatten(-1, (2, -1)).transpose(1, 2).flatten(0, 1))
        left, right = codes.unflatten(0, (-1, 2)).unbind(1)
        embeddings = self.sign(torch.cat([left, right, pair], dim=-1))
        return (
            functional.normalize(embeddings),
            functional.normalize(features, dim=-1).unflatten(0, (-1, 2)),
        )
