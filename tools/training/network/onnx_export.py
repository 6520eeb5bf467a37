"""Export of a trained network as the two ONNX files that the engine runs."""

import warnings
from pathlib import Path

import torch
from torch import nn

from signseek_engine.features.network_input import (
    HAND_INPUT_SIZE,
    PAIR_INPUT_SIZE,
    RESAMPLED_FRAME_COUNT,
)
from signseek_engine.util.atomic_file import write_atomically
from tools.training.network.model import SignModel


def export_network(model: SignModel, output_directory: Path) -> None:
    """Write hand.onnx and sign.onnx in `output_directory`."""
    batch_dimension = torch.export.Dim("count")
    time_dimension = torch.export.Dim("time", min=3)
    frame_width = 2 * model.hand.features.in_features + PAIR_INPUT_SIZE
    output_directory.mkdir(parents=True, exist_ok=True)
    exports: list[tuple[str, nn.Module, int, dict[int, object], list[str]]] = [
        (
            "hand",
            model.hand,
            HAND_INPUT_SIZE,
            {0: batch_dimension, 1: time_dimension},
            ["codes", "features"],
        ),
        ("sign", model.sign, frame_width, {0: batch_dimension}, ["embeddings"]),
    ]
    for name, module, input_size, dynamic_axes, output_names in exports:
        example_inputs = (torch.zeros(2, RESAMPLED_FRAME_COUNT, input_size),)
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                module.eval(),
                example_inputs,
                dynamic_shapes=[dynamic_axes],
                output_names=output_names,
                verbose=False,
            )
        assert program is not None
        for node in program.model.graph:
            node.metadata_props.clear()  # stack traces, with the paths of this checkout
        with write_atomically(output_directory / f"{name}.onnx", overwrite=True) as path:
            path.write_bytes(program.model_proto.SerializeToString())
