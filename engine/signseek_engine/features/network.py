"""Inference with the trained sign network."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from signseek_engine.errors import SignSeekError
from signseek_engine.features.network_input import (
    RESAMPLED_FRAME_COUNT,
    build_network_input,
    mirror_pair_input,
    resample_by_progress,
)
from signseek_engine.features.poses import PoseSequence
from signseek_engine.util.arrays import FloatArray, normalise_vectors
from signseek_resources import SIGN_NETWORK_DIRECTORY

EMBEDDING_SIZE = 256
LEARNED_FEATURE_COUNT = 48

# Signs are resampled by time and movement alike. Averaging over other windows adds little.
_MOVEMENT_WEIGHT = 0.5


def compute_network_id(directory: Path = SIGN_NETWORK_DIRECTORY) -> str:
    """Return a hash of the weight files in `directory`."""
    digest = hashlib.sha256()
    for data in _map_weight_files(directory):
        digest.update(data.data)
    return digest.hexdigest()[:16]


def _map_weight_files(directory: Path) -> list[NDArray[np.uint8]]:
    """Memory-map the weight files. The allocator would not fully release a temporary copy."""
    try:
        return [
            np.memmap(directory / f"{model_name}.onnx", np.uint8, "r")
            for model_name in ("hand", "sign")
        ]
    except (OSError, ValueError) as error:
        raise SignSeekError("The sign network is missing. Install SignSeek again.") from error


def _resample_sign(poses: PoseSequence) -> PoseSequence:
    return resample_by_progress(poses, np.linspace(0, 1, RESAMPLED_FRAME_COUNT), _MOVEMENT_WEIGHT)


def _stack_poses(pose_sequences: Sequence[PoseSequence]) -> PoseSequence:
    return PoseSequence(
        np.array([poses.points for poses in pose_sequences]),
        np.array([poses.hand_visibility for poses in pose_sequences]),
    )


class SignNetwork:
    """The hand encoder and the sign encoder. An instance is not thread-safe."""

    def __init__(self, directory: Path = SIGN_NETWORK_DIRECTORY) -> None:
        self._hand_model, self._sign_model = (
            cv2.dnn.readNetFromONNX(data) for data in _map_weight_files(directory)
        )

    def compute_frame_features(self, poses: PoseSequence) -> FloatArray:
        """Return a unit vector for each hand, from its frame and up to three on each side.

        Returns:
            Shape (frame_count, 2, LEARNED_FEATURE_COUNT), with the left hand first.
        """
        hand_input, _ = build_network_input(_stack_poses([poses]))
        return self._infer_frame_features(hand_input)

    def compute_embedding(self, poses: PoseSequence, *, include_mirrored: bool) -> FloatArray:
        """Return the unit embedding, shape (EMBEDDING_SIZE,), of a right-handed sign.

        With `include_mirrored`, it is averaged over `poses` and their mirror image.
        """
        network_input = build_network_input(_stack_poses([_resample_sign(poses)]))
        return self._infer_embedding(*network_input, include_mirrored=include_mirrored)

    def compute_embeddings(self, pose_sequences: Sequence[PoseSequence]) -> FloatArray:
        """Return the embeddings of right-handed signs, without their mirror images.

        Returns:
            Unit vectors, shape (len(pose_sequences), EMBEDDING_SIZE).
        """
        hand_input, pair_input = build_network_input(
            _stack_poses([_resample_sign(poses) for poses in pose_sequences])
        )
        return self._encode_signs(self._encode_hands(hand_input)[0], pair_input)

    def compute_frame_features_and_embedding(
        self, context_poses: PoseSequence, sign_poses: PoseSequence, *, include_mirrored: bool
    ) -> tuple[FloatArray, FloatArray]:
        """Return the frame features of `context_poses` and the embedding of `sign_poses`.

        Their inputs are built in one call, whose cost hardly depends on the frame count.
        """
        resampled = _resample_sign(sign_poses)
        poses = PoseSequence(
            np.concatenate([context_poses.points, resampled.points]),
            np.concatenate([context_poses.hand_visibility, resampled.hand_visibility]),
        )
        split_index = len(context_poses)
        hand_input, pair_input = build_network_input(_stack_poses([poses]), [split_index])
        return self._infer_frame_features(hand_input[:, :split_index]), self._infer_embedding(
            hand_input[:, split_index:],
            pair_input[:, split_index:],
            include_mirrored=include_mirrored,
        )

    def _infer_frame_features(self, hand_input: FloatArray) -> FloatArray:
        return normalise_vectors(self._encode_hands(hand_input)[1][0])

    def _infer_embedding(
        self, hand_input: FloatArray, pair_input: FloatArray, *, include_mirrored: bool
    ) -> FloatArray:
        hand_codes = self._encode_hands(hand_input)[0]
        if include_mirrored:
            # The left hand's input is already mirrored, so a mirror image only swaps the codes.
            hand_codes = np.concatenate([hand_codes, hand_codes[:, :, ::-1]])
            pair_input = np.concatenate([pair_input, mirror_pair_input(pair_input)])
        return normalise_vectors(self._encode_signs(hand_codes, pair_input).sum(axis=0))

    def _encode_signs(self, hand_codes: FloatArray, pair_input: FloatArray) -> FloatArray:
        self._sign_model.setInput(
            np.concatenate([hand_codes.reshape(*pair_input.shape[:2], -1), pair_input], axis=-1)
        )
        return normalise_vectors(np.asarray(self._sign_model.forward(), np.float32))

    def _encode_hands(self, hands: FloatArray) -> list[FloatArray]:
        batch_size, frame_count = hands.shape[:2]
        self._hand_model.setInput(
            np.ascontiguousarray(hands.swapaxes(1, 2).reshape(2 * batch_size, frame_count, -1))
        )
        return [
            np.array(output, np.float32).reshape(batch_size, 2, frame_count, -1).swapaxes(1, 2)
            for output in self._hand_model.forward(["codes", "features"])
        ]
