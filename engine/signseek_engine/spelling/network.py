"""Inference with the spelling network: residual blocks of a temporal convolution and an MLP."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from signseek_engine.errors import SignSeekError
from signseek_engine.spelling.alphabet import BLANK, CLASS_COUNT, FIRST_SYMBOL
from signseek_engine.spelling.hand_sequence import HandSequence
from signseek_engine.spelling.network_input import compute_input_features
from signseek_engine.util.arrays import FloatArray
from signseek_resources import SPELLING_NETWORK_PATH

KERNEL_SIZE = 5
DILATIONS = (1, 2, 4, 1, 8, 2)  # one for each block
# An output depends on this many frames on each side. The velocity features add one.
CONTEXT_FRAME_COUNT = sum(DILATIONS) * (KERNEL_SIZE // 2) + 1
# The logits of the classes precede these two outputs.
SPELLING_OUTPUT, DOUBLE_OUTPUT, OUTPUT_COUNT = range(CLASS_COUNT, CLASS_COUNT + 3)


@dataclass(frozen=True)
class FramePredictions:
    """The network's output for each frame of a hand sequence.

    Attributes:
        times: Shape (frame_count,), in seconds.
        class_probabilities: Shape (frame_count, CLASS_COUNT). Symbols count as blank.
        spelling_probabilities: Shape (frame_count,): that the frame is not of an ordinary sign.
        double_probabilities: Shape (frame_count,): that the frame's letter is a double one.
    """

    times: FloatArray
    class_probabilities: FloatArray
    spelling_probabilities: FloatArray
    double_probabilities: FloatArray

    def __getitem__(self, frames: slice) -> FramePredictions:
        return FramePredictions(
            self.times[frames],
            self.class_probabilities[frames],
            self.spelling_probabilities[frames],
            self.double_probabilities[frames],
        )


class SpellingNetwork:
    """The NumPy counterpart of `tools.training.spelling.model`. An instance is thread-safe."""

    def __init__(self, path: Path = SPELLING_NETWORK_PATH) -> None:
        try:
            with np.load(path) as arrays:
                self._weights = {name: arrays[name].astype(np.float32) for name in arrays}
        except OSError as error:
            raise SignSeekError(
                "The fingerspelling network is missing. Install SignSeek again."
            ) from error

    def predict_frames(self, hand: HandSequence) -> FramePredictions:
        """Return the predictions for `hand`. A frame in which it is absent is blank."""
        presence = hand.presence.astype(np.float32)
        hidden = compute_input_features(hand.points, presence, np)
        hidden = self._apply_linear("stem", hidden)
        hidden = hidden + self._apply_mlp("frame_mlp", hidden)
        for index, dilation in enumerate(DILATIONS):
            # Masking makes an absent hand equivalent to the convolution's zero padding.
            mixed = self._apply_convolution(
                f"convolutions.{index}", hidden * presence[:, None], dilation
            )
            hidden = hidden + self._apply_mlp(f"mlps.{index}", mixed)
        logits = self._apply_linear("head", _normalise_layer(hidden))
        probabilities = np.exp(logits[:, :CLASS_COUNT] - logits[:, :CLASS_COUNT].max(1)[:, None])
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        probabilities[:, BLANK] += probabilities[:, FIRST_SYMBOL:].sum(axis=1)
        probabilities[:, FIRST_SYMBOL:] = 0
        probabilities[~hand.presence] = np.arange(CLASS_COUNT) == BLANK
        sigmoids = (1 + np.tanh(logits[:, [SPELLING_OUTPUT, DOUBLE_OUTPUT]].T / 2)) / 2
        return FramePredictions(hand.times, probabilities, *(sigmoids * presence))

    def _apply_linear(self, name: str, rows: FloatArray) -> FloatArray:
        outputs: FloatArray = rows @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _apply_mlp(self, name: str, rows: FloatArray) -> FloatArray:
        expanded = self._apply_linear(f"{name}.expansion", _normalise_layer(rows))
        return self._apply_linear(f"{name}.projection", np.maximum(expanded, 0))

    def _apply_convolution(self, name: str, rows: FloatArray, dilation: int) -> FloatArray:
        padded = np.pad(rows, [(dilation * (KERNEL_SIZE // 2),) * 2, (0, 0)])
        outputs = np.zeros_like(rows)
        for tap, weights in enumerate(self._weights[f"{name}.weight"][:, 0].T):
            outputs += padded[tap * dilation :][: len(rows)] * weights
        return outputs


@cache
def get_spelling_network() -> SpellingNetwork:
    return SpellingNetwork()


def _normalise_layer(rows: FloatArray) -> FloatArray:
    centred = rows - rows.mean(axis=1, keepdims=True)
    normalised: FloatArray = centred / np.sqrt((centred * centred).mean(1, keepdims=True) + 1e-5)
    return normalised
