import numpy as np
from ai_edge_litert.interpreter import Interpreter
from ai_edge_litert.schema_py_generated import Model

from signseek_engine.tracking.tflite_pruning import prune_tflite_model
from signseek_resources import MEDIAPIPE_DIRECTORY


def compute_outputs(model_data):
    interpreter = Interpreter(model_content=model_data, num_threads=1)
    interpreter.allocate_tensors()
    [input_details] = interpreter.get_input_details()
    noise = np.random.default_rng(0).random(input_details["shape"], np.float32)
    interpreter.set_tensor(input_details["index"], noise)
    interpreter.invoke()
    return [
        interpreter.get_tensor(output["index"]).tobytes()
        for output in interpreter.get_output_details()
    ]


def test_pruned_model_has_fewer_operators_and_identical_outputs():
    original = (MEDIAPIPE_DIRECTORY / "pose_landmark_full.tflite").read_bytes()
    pruned = prune_tflite_model(original, 2)
    operator_counts = [
        Model.GetRootAs(model_data).Subgraphs(0).OperatorsLength()
        for model_data in (pruned, original)
    ]
    assert operator_counts[0] < operator_counts[1]
    assert compute_outputs(pruned) == compute_outputs(original)[:2]
