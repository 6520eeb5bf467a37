"""The student's objective: the teachers' joint outputs, projected to the size of one teacher's."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from signseek_engine.tracking.track import RIGHT
from tools.training.network.model import SignModel
from tools.training.network.optimisation import Objective
from tools.training.network.training_set import TrainingSet
from tools.training.subsets import Subset

_CHUNK_SIZE = 256  # rows in one forward pass of the teachers
_PROJECTION_ROW_COUNT = 32 * _CHUNK_SIZE
# The mean number of times that a row is sampled. Its targets cost most of one training pass.
_SAMPLES_PER_ROW = 2.5
# 0.5 would equalise the variances. Partial whitening makes unrelated signs less similar.
_WHITENING_EXPONENT = 0.15


class DistillationObjective(Objective):
    """Cosine distance to the teachers' embeddings and frame features.

    The targets are rotated towards the outputs of `student`, which may be partly trained.
    """

    def __init__(
        self,
        teachers: Sequence[SignModel],
        student: SignModel,
        training_set: TrainingSet,
        subset: Subset,
        epoch_count: int,
    ) -> None:
        super().__init__()
        self.sign_count = int(training_set.labels.subset_masks[subset].sum())
        self._pool = training_set.pool
        rows = training_set.list_pool_rows(subset)
        row_count = int(epoch_count * self.sign_count / _SAMPLES_PER_ROW)
        self._row_indices = rows[torch.randperm(len(rows))[:row_count]]
        inputs = self._pool[self._row_indices[:_PROJECTION_ROW_COUNT]]
        embeddings, features = _run_models(teachers, inputs)
        student_embeddings, student_features = _run_models([student.eval()], inputs)
        project_embeddings = _fit_projection(embeddings, student_embeddings, _WHITENING_EXPONENT)
        # The left hand is often idle, and would dominate the mean.
        project_features = _fit_projection(features[:, RIGHT], student_features[:, RIGHT])
        embedding_targets, feature_targets = [], []
        for chunk in self._row_indices.split(_CHUNK_SIZE):
            embeddings, features = _run_models(teachers, self._pool[chunk])
            embedding_targets.append(project_embeddings(embeddings).half())
            feature_targets.append(project_features(features).half())
        self._embeddings = torch.cat(embedding_targets)
        self._features = torch.cat(feature_targets)

    def sample_batch(self, batch_size: int) -> tuple[Tensor, ...]:
        indices = torch.randint(len(self._row_indices), (batch_size,))
        inputs = self._pool[self._row_indices[indices]].float()
        return inputs, self._embeddings[indices], self._features[indices]

    def forward(
        self, model: SignModel, inputs: Tensor, embedding_targets: Tensor, feature_targets: Tensor
    ) -> Tensor:
        embeddings, features = model(inputs)
        embedding_loss = 1 - (embeddings * embedding_targets).sum(dim=-1).mean()
        feature_loss = 1 - (features * feature_targets).sum(dim=-1).mean()
        loss: Tensor = embedding_loss + feature_loss
        return loss


@torch.no_grad()
def _run_models(models: Sequence[SignModel], inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Return the concatenated embeddings of `models`, and their concatenated frame features."""
    inputs = inputs.float()
    embeddings, features = zip(*(model(inputs) for model in models), strict=True)
    return torch.cat(embeddings, dim=-1), torch.cat(features, dim=-1)


def _fit_projection(
    teacher_outputs: Tensor, student_outputs: Tensor, whitening_exponent: float = 0
) -> Callable[[Tensor], Tensor]:
    """Return a map of the teachers' outputs to unit vectors of their principal components.

    The components are rotated to be nearest to `student_outputs`.
    """
    teacher_rows, student_rows = teacher_outputs.flatten(0, -2), student_outputs.flatten(0, -2)
    mean = teacher_rows.mean(dim=0)
    variances, axes = torch.linalg.eigh(teacher_rows.T.cov())
    largest = slice(-student_rows.shape[1], None)
    axes = axes[:, largest] * variances[largest] ** -whitening_exponent
    left, _, right = torch.linalg.svd(((teacher_rows - mean) @ axes).T @ student_rows)
    matrix = axes @ left @ right
    return lambda outputs: functional.normalize((outputs - mean) @ matrix, dim=-1)
