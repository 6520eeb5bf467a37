"""Augmented network inputs, computed once by all cores and then sampled by every network."""

from collections.abc import Sequence
from multiprocessing import Pool
from pathlib import Path

import numpy as np

from signseek_engine.features.network_input import (
    HAND_INPUT_SIZE,
    PAIR_INPUT_SIZE,
    RESAMPLED_FRAME_COUNT,
    build_network_input,
)
from signseek_engine.features.poses import PoseSequence
from signseek_engine.features.segmentation import SignSpan
from signseek_engine.util.arrays import FloatArray, IntArray
from tools.training.network.invented_signs import invent_signs
from tools.training.sign_augmentation import build_augmented_batch

Signs = Sequence[tuple[PoseSequence, SignSpan]]

_BATCH_SIZE = 128
_worker_signs: list[tuple[PoseSequence, SignSpan]] = []


def pack_network_input(poses: PoseSequence) -> FloatArray:
    """Return both hands' inputs and then the pair's, shape (batch_size, frame_count, size)."""
    hands, pair = build_network_input(poses)
    return np.concatenate([hands.reshape(*pair.shape[:2], -1), pair], axis=-1, dtype=np.float16)


def write_sample_pool(
    path: Path, signs: Signs, sign_indices: IntArray, donor_indices: IntArray
) -> None:
    """Write a float16 array of inputs: one for each of `sign_indices`, then the invented signs.

    Each of `donor_indices` is recombined with others, and so loses its gloss.
    """
    tasks = [
        (start, indices[start : start + _BATCH_SIZE], invent)
        for indices, invent in [(sign_indices, False), (donor_indices, True)]
        for start in range(0, len(indices), _BATCH_SIZE)
    ]
    row_count = len(sign_indices) + len(donor_indices)
    shape = row_count, RESAMPLED_FRAME_COUNT, 2 * HAND_INPUT_SIZE + PAIR_INPUT_SIZE
    with path.open("wb") as file, Pool(initializer=_store_signs, initargs=(signs,)) as workers:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f2", "fortran_order": False, "shape": shape}
        )
        for inputs in workers.imap(_build_batch, tasks):
            inputs.tofile(file)


def _store_signs(signs: Signs) -> None:
    _worker_signs.extend(signs)


def _build_batch(task: tuple[int, IntArray, bool]) -> FloatArray:
    seed, sign_indices, invent = task
    rng = np.random.default_rng([seed, invent])
    poses = build_augmented_batch([_worker_signs[index] for index in sign_indices], rng)
    return pack_network_input(invent_signs(poses, rng) if invent else poses)
