"""The in-memory index of a lexicon's forms, which scores them against a sign.

The embedding selects a shortlist of forms for the slower matchers.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, starmap

import numpy as np

from signseek_engine.features.hand_motion_energy import HAND_MEI_SHAPE
from signseek_engine.features.motion_energy import MEI_SIDE_PIXELS
from signseek_engine.features.sign import SignFeatures
from signseek_engine.matching.detailed_scorer import DetailedScorer
from signseek_engine.matching.form_model import FormModels
from signseek_engine.matching.fusion import FusionWeights, MatchEvidence
from signseek_engine.matching.mei import ExampleMeis, MeiScorer
from signseek_engine.util.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_norms,
    normalise_vectors,
)

# A sign recorded by many dictionaries is common, and is looked up more often. The prior is capped,
# and does not penalise few examples, because every newly added sign has few.
TYPICAL_EXAMPLE_COUNT = 5
MAX_COUNTED_EXAMPLES = 12

SHORTLIST_SIZE = 100  # forms; the slower matchers seldom change a rank by more than a few dozen
DESCRIBED_SHORTLIST_SIZE = 20  # further forms; their scores have another scale until reranked
_BLOCK_ENTRY_COUNT = 1000  # bounds the temporary arrays while an index is built


EMPTY_HAND_MEIS = ExampleMeis(np.zeros(0, np.intp), np.zeros((0, *HAND_MEI_SHAPE), np.float32))
EMPTY_PIXEL_MEIS = ExampleMeis(
    np.zeros(0, np.intp), np.zeros((0, MEI_SIDE_PIXELS, MEI_SIDE_PIXELS), np.float32)
)


class FormIndex:
    """The models of a set of forms, prepared for scoring. It is thread-safe.

    `entry_indices` has shape (form_count,): each form's entry index, ascending from 0.
    """

    def __init__(
        self,
        models: FormModels,
        entry_indices: IntArray,
        example_hand_meis: ExampleMeis = EMPTY_HAND_MEIS,
        example_pixel_meis: ExampleMeis = EMPTY_PIXEL_MEIS,
    ) -> None:
        self.entry_indices = entry_indices
        self.two_handed = models.two_handed
        self._first_form_indices = np.flatnonzero(np.diff(entry_indices, prepend=-1))
        self.detailed_scorer = DetailedScorer(models, example_hand_meis)
        self._pixel_mei_scorer = MeiScorer(
            example_pixel_meis.images, example_pixel_meis.form_indices, len(models)
        )
        # An entry's mean is a sum over its forms, so its cosine is a weighted sum of theirs.
        self.embeddings = models.embeddings
        self._entry_mean_weights = np.empty(len(models), np.float32)
        example_counts = models.example_counts
        boundaries = np.append(self._first_form_indices[::_BLOCK_ENTRY_COUNT], len(models))
        for block in starmap(slice, pairwise(boundaries)):
            self._entry_mean_weights[block] = _compute_entry_mean_weights(
                self.embeddings[block] * example_counts[block, None], entry_indices[block]
            )
            self.embeddings[block] = normalise_vectors(self.embeddings[block])
        self.description_only_mask = models.example_counts == 0  # synthesised from phonemes
        entry_example_counts = np.add.reduceat(models.example_counts, self._first_form_indices)[
            entry_indices
        ]
        self._inverse_example_counts = 1 / entry_example_counts.clip(min=1)
        self._frequency_priors = np.log(
            entry_example_counts.clip(TYPICAL_EXAMPLE_COUNT, MAX_COUNTED_EXAMPLES)
            / TYPICAL_EXAMPLE_COUNT
        )

    def select_forms(self, form_indices: IntArray) -> FormIndex:
        """Return an index of only `form_indices` (ascending), with each form as its own entry."""
        selected = self.detailed_scorer.select_forms(form_indices)
        return FormIndex(selected.models, np.arange(len(form_indices)), selected.example_hand_meis)

    def compute_embedding_evidence(self, sign: SignFeatures) -> MatchEvidence:
        """Return the embedding's evidence for `sign`, with zeros for the slower matchers."""
        zeros = np.zeros(len(self.entry_indices), np.float32)
        form_similarities = self.embeddings @ sign.embedding
        entry_similarities = np.add.reduceat(
            form_similarities * self._entry_mean_weights, self._first_form_indices
        )[self.entry_indices]
        return MatchEvidence(
            embedding=form_similarities,
            entry=entry_similarities,
            learned=zeros,
            trajectory=zeros,
            mei=zeros,
            doubt=self._inverse_example_counts,
            common=self._frequency_priors,
            described=self.description_only_mask.astype(np.float32),
        )

    def compute_evidence(self, sign: SignFeatures) -> MatchEvidence:
        scores = self.detailed_scorer.compute_scores(sign)
        return replace(self.compute_embedding_evidence(sign), **scores)

    def compute_pixel_mei_scores(self, image: FloatArray) -> FloatArray:
        """Return each form's best correlation with `image` or its mirror image.

        Pixels do not identify the strong hand, so both orientations are scored.

        Args:
            image: Shape (MEI_SIDE_PIXELS, MEI_SIDE_PIXELS).

        Returns:
            Shape (form_count,). The score of a form with no pixel MEI is -inf.
        """
        return self._pixel_mei_scorer.compute_scores(np.stack([image, image[:, ::-1]]))

    def compute_entry_scores(self, form_scores: FloatArray) -> FloatArray:
        """Reduce `form_scores`, shape (form_count,), to each entry's maximum, (entry_count,)."""
        return np.maximum.reduceat(form_scores, self._first_form_indices)

    def find_best_form_index(self, entry_index: int, form_scores: FloatArray) -> int:
        """Return the entry's form with the highest of `form_scores`, shape (form_count,)."""
        start, stop = self.entry_indices.searchsorted((entry_index, entry_index + 1)).tolist()
        return int(start + form_scores[start:stop].argmax())


def compute_shortlist_evidence(
    index: FormIndex, fusion: FusionWeights, signs: Sequence[SignFeatures], allowed_mask: BoolArray
) -> tuple[list[MatchEvidence], BoolArray]:
    """Score `signs` against all forms, running the slower matchers only on a shortlist.

    The other forms receive the shortlist's lowest PaHMM and MEI scores, so they follow in embedding
    order.

    Args:
        allowed_mask: Shape (form_count,). Allowed forms are shortlisted before any others.

    Returns:
        Each sign's evidence, and the shortlist mask, shape (form_count,).
    """
    embedding_evidence = [index.compute_embedding_evidence(sign) for sign in signs]
    preliminary_scores = np.where(
        allowed_mask,
        np.sum([fusion.compute_fused_scores(coarse) for coarse in embedding_evidence], axis=0),
        -np.inf,
    )
    shortlist_mask = np.zeros(len(preliminary_scores), bool)
    groups = [
        (~index.description_only_mask, SHORTLIST_SIZE),
        (index.description_only_mask, DESCRIBED_SHORTLIST_SIZE),
    ]
    free_count = 0
    for group_mask, size in groups:
        form_indices = np.flatnonzero(group_mask)
        selected_indices = _select_largest(preliminary_scores[form_indices], size + free_count)
        shortlist_mask[form_indices[selected_indices]] = True
        free_count = size - len(selected_indices)
    shortlist = index.detailed_scorer.select_forms(np.flatnonzero(shortlist_mask))

    def expand_scores(scores: FloatArray) -> FloatArray:
        all_scores = np.full(len(shortlist_mask), scores.min())
        all_scores[shortlist_mask] = scores
        return all_scores

    evidence = [
        replace(coarse, **{name: expand_scores(scores) for name, scores in detailed.items()})
        for coarse, detailed in zip(
            embedding_evidence, map(shortlist.compute_scores, signs), strict=True
        )
    ]
    return evidence, shortlist_mask


def _compute_entry_mean_weights(embedding_sums: FloatArray, entry_indices: IntArray) -> FloatArray:
    """Return each form's weight, shape (form_count,), for consecutive whole entries."""
    first_form_indices = np.flatnonzero(np.diff(entry_indices, prepend=-1))
    entry_norms = compute_norms(np.add.reduceat(embedding_sums, first_form_indices)).clip(min=1e-6)
    norms: FloatArray = entry_norms[entry_indices - entry_indices[0]]
    return np.divide(compute_norms(embedding_sums), norms, out=norms)


def _select_largest(scores: FloatArray, count: int) -> IntArray:
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores, -count)[-count:]
