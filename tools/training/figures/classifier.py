"""A per-frame handshape classifier, trained on tracks with ASL-LEX's labels.

It sees the palm's orientation too, and so learns the tracker's systematic errors, such as a
finger that points at the camera being tracked as bent.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from signseek_engine.features.hand_geometry import compute_palm_axes, to_palm_coordinates
from signseek_engine.tracking.track import RIGHT
from signseek_engine.util.arrays import FloatArray, IntArray
from tools.training.figures.handshapes import HANDSHAPE_NAMES

_HIDDEN_SIZE = 128
_BATCH_SIZE = 256
_STEP_COUNT = 3000
_LEARNING_RATE = 4e-3
_INPUT_NOISE = 0.12
# A label with less than this probability has little gradient: the clip shows another variant.
_LABEL_NOISE = 0.02


@dataclass(frozen=True)
class HandshapeClassifier:
    """A perceptron whose `layers` have shape (input_size + 1, output_size), the bias last."""

    layers: list[FloatArray]

    def predict_probabilities(self, hands: FloatArray) -> FloatArray:
        """Map tracked right `hands` (frame_count, 21, 3) to (frame_count, handshape_count)."""
        return _compute_activations(self.layers, _extract_features(hands))[-1]


def train_classifier(hands: FloatArray, labels: IntArray) -> HandshapeClassifier:
    """Train on right `hands` (frame_count, 21, 3) and handshape indices (frame_count,)."""
    random, features = np.random.default_rng(0), _extract_features(hands)
    sizes = [features.shape[1], _HIDDEN_SIZE, _HIDDEN_SIZE, len(HANDSHAPE_NAMES)]
    layers = [
        random.normal(0, rows**-0.5, (rows + 1, columns)).astype(np.float32)
        for rows, columns in pairwise(sizes)
    ]
    means, variances = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    weights = np.bincount(labels)[labels] ** -0.5
    batches = random.choice(len(labels), (_STEP_COUNT, _BATCH_SIZE), p=weights / weights.sum())
    rows = np.arange(_BATCH_SIZE)
    for step, batch in enumerate(batches):
        noise = _INPUT_NOISE * random.standard_normal((_BATCH_SIZE, sizes[0]), np.float32)
        *inputs, gradient = _compute_activations(layers, features[batch] + noise)
        label_probabilities = gradient[rows, labels[batch], None]
        gradient[rows, labels[batch]] -= 1
        if step > _STEP_COUNT // 3:
            gradient *= label_probabilities / (label_probabilities + _LABEL_NOISE)
        rate = _LEARNING_RATE * min(step / 100, 1 - step / _STEP_COUNT)
        for index in reversed(range(len(layers))):
            update = np.vstack([inputs[index].T @ gradient, gradient.sum(axis=0)])
            gradient = (gradient @ layers[index][:-1].T) * (inputs[index] > 0)
            means[index] += 0.1 * (update - means[index])
            variances[index] += 0.01 * (update**2 - variances[index])
            layers[index] -= rate * means[index] / (np.sqrt(variances[index]) + 1e-6)
    return HandshapeClassifier([*layers])


def _extract_features(hands: FloatArray) -> FloatArray:
    shapes = to_palm_coordinates(hands, RIGHT)[:, 1:].reshape(-1, 5, 4, 3)
    bones = 5 * np.diff(shapes, axis=2)
    parts = [bones, 2 * (shapes[:, :, 3] - [0, 1, 0]), compute_palm_axes(hands, RIGHT)]
    parts.append(2 * np.linalg.norm(shapes[:, 1:, 3] - shapes[:, :1, 3], axis=-1) - 1)
    parts.append(4 * np.linalg.norm(np.diff(shapes[:, 1:, 3], axis=1), axis=-1) - 1)
    return np.hstack([part.reshape(len(hands), -1) for part in parts]).astype(np.float32)


def _compute_activations(layers: list[FloatArray], features: FloatArray) -> list[FloatArray]:
    activations = [features]
    for layer in layers[:-1]:
        activations.append(np.maximum(activations[-1] @ layer[:-1] + layer[-1], 0))
    logits = activations[-1] @ layers[-1][:-1] + layers[-1][-1]
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    return [*activations, exponentials / exponentials.sum(axis=1, keepdims=True)]
