"""Removal of the TFLite operators that only unused outputs depend on."""

import numpy as np
from ai_edge_litert.schema_py_generated import Model

# Offsets of SubGraph fields in the FlatBuffers vtable.
_OUTPUTS_VTABLE_OFFSET = 8
_OPERATORS_VTABLE_OFFSET = 10


def prune_tflite_model(model_data: bytes, output_count: int) -> bytes:
    """Return the model with only its first `output_count` outputs, whose values are unchanged."""
    pruned_data = bytearray(model_data)
    graph = Model.GetRootAs(model_data).Subgraphs(0)

    def get_vector_view(vtable_offset: int) -> np.ndarray:
        """Return a writable view of a FlatBuffers vector: its length, then its elements."""
        table = graph._tab
        field_offset = graph._tab.Offset(vtable_offset)
        return np.frombuffer(
            pruned_data, "<u4", 1 + table.VectorLen(field_offset), table.Vector(field_offset) - 4
        )

    required_tensors = set(graph.OutputsAsNumpy()[:output_count])
    retained_indices: list[int] = []
    for index in reversed(range(graph.OperatorsLength())):
        operator = graph.Operators(index)
        if required_tensors.intersection(operator.OutputsAsNumpy()):
            required_tensors.update(operator.InputsAsNumpy())
            retained_indices.insert(0, index)
    operator_offsets = get_vector_view(_OPERATORS_VTABLE_OFFSET)
    # Each element is a relative offset to its operator, so it grows when moved to a lower index.
    new_offsets = [
        operator_offsets[1 + old_index] + 4 * (old_index - new_index)
        for new_index, old_index in enumerate(retained_indices)
    ]
    operator_offsets[: 1 + len(retained_indices)] = [len(retained_indices), *new_offsets]
    get_vector_view(_OUTPUTS_VTABLE_OFFSET)[0] = output_count
    return bytes(pruned_data)
