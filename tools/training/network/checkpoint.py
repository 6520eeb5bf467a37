"""A trained network's file: its architecture, and its weights in float16."""

from dataclasses import asdict
from pathlib import Path

import torch

from signseek_engine.util.atomic_file import write_atomically
from tools.training.network.config import Architecture
from tools.training.network.model import SignModel


def save_checkpoint(model: SignModel, architecture: Architecture, path: Path) -> None:
    weights = {name: tensor.half() for name, tensor in model.state_dict().items()}
    with write_atomically(path, overwrite=True) as temporary_path:
        torch.save({"architecture": asdict(architecture), "weights": weights}, temporary_path)


def load_checkpoint(path: Path) -> SignModel:
    checkpoint = torch.load(path)
    model = SignModel(Architecture(**checkpoint["architecture"]))
    model.load_state_dict(checkpoint["weights"])
    return model.eval()
