"""The labelled signs from which every sign network is trained."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from signseek_engine.util.arrays import BoolArray, IntArray
from tools.training.network.config import AUGMENTED_COPY_COUNT, INVENTED_SIGN_COUNT
from tools.training.network.sample_pool import Signs, write_sample_pool
from tools.training.subsets import Subset

_LABELS_FILE_NAME = "labels.pickle"
_POOL_FILE_NAME = "inputs.npy"


@dataclass(frozen=True)
class SignLabels:
    """The labels of right-handed signs, with each gloss's ASL-LEX variants.

    Attributes:
        gloss_indices: Each sign's gloss, shape (sign_count,).
        two_handed: Shape (sign_count,).
        subset_masks: The signs that each network may be trained on.
        variant_values: A value index for each ASL-LEX property, (variant_count, property_count).
        variant_gloss_indices: Each variant's gloss, shape (variant_count,).
    """

    gloss_indices: IntArray
    two_handed: BoolArray
    subset_masks: dict[Subset, BoolArray]
    variant_values: IntArray
    variant_gloss_indices: IntArray


class TrainingSet:
    """The output of `write_training_set`. `pool` is memory-mapped, so processes share it."""

    def __init__(self, directory: Path) -> None:
        self.labels: SignLabels = pickle.loads((directory / _LABELS_FILE_NAME).read_bytes())
        self.pool = torch.from_numpy(np.load(directory / _POOL_FILE_NAME, mmap_mode="c"))

    @property
    def augmented_inputs(self) -> Tensor:
        """Shape (AUGMENTED_COPY_COUNT, sign_count, frame_count, input_size)."""
        return self.pool[:-INVENTED_SIGN_COUNT].unflatten(0, (AUGMENTED_COPY_COUNT, -1))

    def list_pool_rows(self, subset: Subset) -> Tensor:
        """Return the indices in `pool` of the copies of `subset`, and of the invented signs."""
        copy_mask = np.tile(self.labels.subset_masks[subset], AUGMENTED_COPY_COUNT)
        row_mask = np.append(copy_mask, np.ones(INVENTED_SIGN_COUNT, bool))
        return torch.from_numpy(np.flatnonzero(row_mask))


def write_training_set(directory: Path, signs: Signs, labels: SignLabels) -> None:
    directory.mkdir(exist_ok=True)
    (directory / _LABELS_FILE_NAME).write_bytes(pickle.dumps(labels))
    # Every network may see an invented sign, so its parts come from the signs that all may see.
    shared_indices = np.flatnonzero(labels.subset_masks[Subset.LEFT_OUT])
    write_sample_pool(
        directory / _POOL_FILE_NAME,
        signs,
        sign_indices=np.tile(np.arange(len(signs)), AUGMENTED_COPY_COUNT),
        donor_indices=np.random.default_rng(0).choice(shared_indices, INVENTED_SIGN_COUNT),
    )
