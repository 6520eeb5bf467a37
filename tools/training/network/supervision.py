"""The teachers' objective, on pairs of clips of one gloss."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from signseek_engine.features.network import EMBEDDING_SIZE
from tools.training.network.alignment import compute_alignment_scores
from tools.training.network.model import SignModel
from tools.training.network.optimisation import Objective
from tools.training.network.training_set import TrainingSet
from tools.training.subsets import Subset

_COSINE_SCALE = 16
_MARGIN = 0.1
_LABEL_SMOOTHING = 0.1
_CONTRASTIVE_WEIGHT = 0.5
_ALIGNMENT_SCALE = 20
_SHORTLIST_SIZE = 10
_CENTRE_SCALE = 0.05  # of each initial component
_CHUNK_SIZE = 512


class SupervisedObjective(Objective):
    """Classification of the gloss, matching of one example, and prediction of the ASL-LEX coding.

    The codings of glosses outside `subset` are not used.
    """

    def __init__(self, training_set: TrainingSet, subset: Subset) -> None:
        super().__init__()
        labels = training_set.labels
        self._inputs = training_set.augmented_inputs
        sign_indices = np.flatnonzero(labels.subset_masks[subset])
        sign_indices = sign_indices[np.argsort(labels.gloss_indices[sign_indices])]
        glosses, first_rows, classes, clip_counts = np.unique_all(
            labels.gloss_indices[sign_indices]
        )
        self.sign_count = len(sign_indices)
        self._sign_indices = torch.tensor(sign_indices)
        self._classes = torch.tensor(classes)
        self._first_rows = torch.tensor(first_rows[classes])
        self._clip_counts = torch.tensor(clip_counts[classes])
        self._two_handed = torch.tensor(labels.two_handed[sign_indices]).float()

        self._value_counts = (labels.variant_values.max(axis=0) + 1).tolist()
        columns = zip(torch.tensor(labels.variant_values).T, self._value_counts, strict=True)
        variants = torch.cat([functional.one_hot(*column) for column in columns], 1).float()
        has_variant = torch.tensor(glosses[:, None] == labels.variant_gloss_indices)
        self._phonology_targets = functional.normalize(has_variant.float(), p=1) @ variants

        self.gloss_centres = nn.Parameter(_CENTRE_SCALE * torch.randn(len(glosses), EMBEDDING_SIZE))
        self.phonology_head = nn.Linear(EMBEDDING_SIZE, variants.shape[1])

    @torch.no_grad()
    def initialise_centres(self, trained_model: SignModel) -> None:
        """Move each gloss's centre to its clips, so that training continues where it stopped."""
        chunks = self._sign_indices.split(_CHUNK_SIZE)
        embeddings = torch.cat([trained_model(self._inputs[0, rows].float())[0] for rows in chunks])
        sums = torch.zeros_like(self.gloss_centres).index_add_(0, self._classes, embeddings)
        self.gloss_centres.copy_(_CENTRE_SCALE * EMBEDDING_SIZE**0.5 * functional.normalize(sums))

    def sample_batch(self, batch_size: int) -> tuple[Tensor, ...]:
        """Return inputs, labels and hand counts. The two halves have the same labels."""
        rows = torch.randint(self.sign_count, (batch_size // 2,))
        first_rows, clip_counts = self._first_rows[rows], self._clip_counts[rows]
        offsets = 1 + (torch.rand(len(rows)) * (clip_counts - 1)).long()
        rows = torch.cat([rows, first_rows + (rows - first_rows + offsets) % clip_counts])
        copy_indices = torch.randint(len(self._inputs), (batch_size,))
        inputs = self._inputs[copy_indices, self._sign_indices[rows]].float()
        return inputs, self._classes[rows], self._two_handed[rows]

    def forward(
        self, model: SignModel, inputs: Tensor, labels: Tensor, two_handed: Tensor
    ) -> Tensor:
        embeddings, features = model(inputs)
        is_pair = labels.chunk(2)[0][:, None] == labels.chunk(2)[1]
        similarities = functional.linear(*embeddings.chunk(2))
        return (
            self._compute_gloss_loss(embeddings, labels)
            + _CONTRASTIVE_WEIGHT * _compute_pair_loss(_COSINE_SCALE * similarities, is_pair)
            + _compute_alignment_loss(features, two_handed, similarities, is_pair)
            + self._compute_phonology_loss(embeddings, labels)
        )

    def _compute_gloss_loss(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        cosines = embeddings @ functional.normalize(self.gloss_centres).T
        margins = torch.zeros_like(cosines).scatter_(1, labels[:, None], _MARGIN)
        return functional.cross_entropy(
            _COSINE_SCALE * (cosines - margins), labels, label_smoothing=_LABEL_SMOOTHING
        )

    def _compute_phonology_loss(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        logits = self.phonology_head(embeddings * EMBEDDING_SIZE**0.5)
        log_probabilities = torch.cat(
            [part.log_softmax(dim=1) for part in logits.split(self._value_counts, dim=1)], dim=1
        )
        log_likelihoods = (self._phonology_targets[labels] * log_probabilities).sum(dim=1)
        return -log_likelihoods.mean() / len(self._value_counts)


def _compute_alignment_loss(
    features: Tensor, two_handed: Tensor, similarities: Tensor, is_pair: Tensor
) -> Tensor:
    """Rerank a shortlist: a query's pair, and the signs that its embedding confuses it with."""
    candidate_indices = (similarities + 2 * is_pair).topk(_SHORTLIST_SIZE).indices
    queries, examples = features.chunk(2)
    query_two_handed, example_two_handed = two_handed.chunk(2)
    scores = compute_alignment_scores(
        queries, examples, query_two_handed, example_two_handed, candidate_indices
    )
    return _compute_retrieval_loss(_ALIGNMENT_SCALE * scores, is_pair.gather(1, candidate_indices))


def _compute_pair_loss(logits: Tensor, is_pair: Tensor) -> Tensor:
    return (
        _compute_retrieval_loss(logits, is_pair) + _compute_retrieval_loss(logits.T, is_pair.T)
    ) / 2


def _compute_retrieval_loss(logits: Tensor, is_relevant: Tensor) -> Tensor:
    """Return the mean negative log probability of each row's relevant columns."""
    log_probabilities = logits.log_softmax(dim=1).masked_fill(~is_relevant, -1e4).logsumexp(dim=1)
    return -log_probabilities.mean()
