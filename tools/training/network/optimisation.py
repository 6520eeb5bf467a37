"""The training loop of one network."""

import torch
from torch import Tensor, nn

from tools.training.network.config import Schedule
from tools.training.network.model import SignModel
from tools.training.network.muon import MuonOptimiser

WARM_UP_FRACTION = 0.05


class Objective(nn.Module):
    """A training task. Calling it with a model and a batch returns the loss."""

    sign_count: int  # the length of an epoch

    def sample_batch(self, batch_size: int) -> tuple[Tensor, ...]:
        raise NotImplementedError


def train_model(model: SignModel, objective: Objective, schedule: Schedule) -> None:
    """Optimise `model` in place, and leave it in evaluation mode."""
    # In equal time, Muon gains several points over AdamW on the weight matrices.
    matrices = [parameter for parameter in model.parameters() if _is_matrix(parameter)]
    muon = MuonOptimiser(matrices, schedule.weight_decay)
    adamw = torch.optim.AdamW(
        [
            *(parameter for parameter in model.parameters() if not _is_matrix(parameter)),
            *objective.parameters(),
        ],
        weight_decay=schedule.weight_decay,
        fused=True,
    )
    step_count = schedule.epoch_count * objective.sign_count // schedule.batch_size
    model.train()
    for progress in torch.linspace(0, 1, step_count + 2)[1:-1].tolist():
        model.zero_grad()
        objective.zero_grad()
        objective(model, *objective.sample_batch(schedule.batch_size)).backward()
        learning_rate = schedule.learning_rate * min(
            progress / WARM_UP_FRACTION, (1 - progress) / (1 - WARM_UP_FRACTION)
        )
        adamw.param_groups[0]["lr"] = learning_rate
        muon.step(learning_rate)
        adamw.step()
    model.eval()


def _is_matrix(parameter: Tensor) -> bool:
    return parameter.ndim == 2 and min(parameter.shape) > 16
