"""The Muon optimiser (Jordan et al., 2024), in float32.

PyTorch's implementation always uses bfloat16, which takes seconds per step on a CPU without it.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

MOMENTUM = 0.95
ITERATION_COUNT = 4
# The Newton-Schulz polynomial, which moves each singular value towards 1.
LINEAR_COEFFICIENT = 3.4445
CUBIC_COEFFICIENT = -4.775
QUINTIC_COEFFICIENT = 2.0315
# The root mean square of AdamW's updates, so that one learning rate suits both optimisers.
ADAMW_UPDATE_RMS = 0.2


class MuonOptimiser:
    def __init__(self, matrices: Sequence[Tensor], weight_decay: float) -> None:
        self._momentum_buffers = {matrix: torch.zeros_like(matrix) for matrix in matrices}
        self._weight_decay = weight_decay

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        for matrix, momentum_buffer in self._momentum_buffers.items():
            assert matrix.grad is not None
            momentum_buffer.lerp_(matrix.grad, 1 - MOMENTUM)
            nesterov_update = torch.lerp(matrix.grad, momentum_buffer, MOMENTUM)
            scale = ADAMW_UPDATE_RMS * max(matrix.shape) ** 0.5
            matrix -= learning_rate * (
                self._weight_decay * matrix + scale * _orthogonalise_matrix(nesterov_update)
            )


def _orthogonalise_matrix(matrix: Tensor) -> Tensor:
    # The Gram matrix of the shorter side is cheaper.
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise_matrix(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(ITERATION_COUNT):
        gram_matrix = matrix @ matrix.T
        factor = gram_matrix.addmm(
            gram_matrix, gram_matrix, beta=CUBIC_COEFFICIENT, alpha=QUINTIC_COEFFICIENT
        )
        matrix = matrix.addmm(factor, matrix, beta=LINEAR_COEFFICIENT)
    return matrix
