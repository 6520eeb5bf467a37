"""Prediction of a sign's embedding from its notation.

The network embeds the figure's performance of the sign. A regression on that embedding and the
notation's tokens then corrects for the differences between the figure and tracked people.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from signseek_engine.features.network import EMBEDDING_SIZE, SignNetwork
from signseek_engine.util.arrays import FloatArray, normalise_vectors
from tools.training.figures.embedding import compute_animation_embedding
from tools.training.figures.notation.parser import Contact, HandScore, Notation
from tools.training.figures.notation.synthesis import synthesise_animation
from tools.training.form_keys import KeyRecord, select_active_records
from tools.training.lexicon_builder import BuiltForm
from tools.training.trait_regression import (
    compute_shrinkage_matrix,
    encode_traits,
    index_shared_traits,
    solve_ridge_regression,
)

_EMBEDDING_INPUT_SCALE = 4  # relative to a trait's 1; it lowers the embedding's ridge penalty
_IDENTITY_WEIGHT = 0.3  # the penalty shrinks the prediction towards this much of the embedding

# Synonyms share a notation, and the `fusion` stage fits an encoder for each of two networks.
_synthesise_animation_once = cache(synthesise_animation)


@dataclass(frozen=True)
class NotatedExample:
    """A notation, and the embeddings of its clips, shape (clip_count, EMBEDDING_SIZE)."""

    gloss: str
    notation: Notation
    embeddings: FloatArray


@dataclass(frozen=True)
class NotationEncoder:
    """`weights` has EMBEDDING_SIZE rows for the figure's embedding, and then one for each trait."""

    network: SignNetwork
    trait_indices: dict[str, int]
    weights: FloatArray

    @classmethod
    def fit(cls, examples: Sequence[NotatedExample], network: SignNetwork) -> Self:
        trait_indices = index_shared_traits(
            (example.gloss, list_notation_traits(example.notation)) for example in examples
        )
        inputs = _build_inputs([example.notation for example in examples], trait_indices, network)
        targets = np.stack([example.embeddings.mean(axis=0) for example in examples])
        row_scales = np.array([[len(example.embeddings) / 4] for example in examples]) ** 0.25
        weights = (
            np.eye(inputs.shape[1], EMBEDDING_SIZE) * _IDENTITY_WEIGHT / _EMBEDDING_INPUT_SCALE
        )
        weights += solve_ridge_regression(
            row_scales * inputs, row_scales * (targets - inputs @ weights)
        )
        return cls(
            network, trait_indices, weights @ compute_shrinkage_matrix(targets - inputs @ weights)
        )

    def predict_embeddings(self, notations: Sequence[Notation]) -> FloatArray:
        """Return unit vectors, shape (len(notations), EMBEDDING_SIZE)."""
        inputs = _build_inputs(notations, self.trait_indices, self.network)
        return normalise_vectors(inputs @ self.weights)


def collect_notated_examples(
    forms: Mapping[str, Sequence[BuiltForm]],
    registry: Sequence[KeyRecord],
    notations: Mapping[str, Notation],
) -> list[NotatedExample]:
    """Pair each registered form's notation with those of its clips that `forms` contains."""
    embeddings_by_clip_id = {
        clip_id: sign.embedding
        for gloss_forms in forms.values()
        for form in gloss_forms
        for clip_id, sign in zip(form.clip_ids, form.signs, strict=True)
    }
    examples = []
    for record in select_active_records(registry):
        clip_ids = [clip_id for clip_id in record.clip_ids if clip_id in embeddings_by_clip_id]
        if clip_ids and record.key in notations:
            embeddings = np.stack([embeddings_by_clip_id[clip_id] for clip_id in clip_ids])
            examples.append(NotatedExample(record.gloss, notations[record.key], embeddings))
    return examples


def list_notation_traits(notation: Notation) -> set[str]:
    traits = {"intercept"}
    for morpheme in notation:
        traits |= {
            f"symmetry {morpheme.symmetry}, weak hand {bool(morpheme.weak)}",
            f"repeated {(morpheme.repeat_count or 1) > 1}, two-way {morpheme.is_two_way}",
        }
        for hand_name, score in [("strong", morpheme.strong), ("weak", morpheme.weak)]:
            if score:
                traits |= {f"{hand_name} {trait}" for trait in _list_hand_traits(score)}
    return traits


def _list_hand_traits(score: HandScore) -> list[str]:
    traits = [f"{oscillation.kind} {oscillation.argument}" for oscillation in score.oscillations]
    for index, pose in enumerate(score.poses):
        phase = "later" if index else "first"
        traits += [
            f"handshape {pose.handshape}",
            f"{phase} handshape {pose.handshape}",
            f"orientation {pose.fingers}/{pose.palm}",
            f"palm {pose.palm}",
            f"arc {pose.arc}",
            *(f"{phase} offset {direction}" for direction, _ in pose.offset),
        ]
        if isinstance(pose.location, Contact):
            traits += [f"site {pose.location.site}", f"part {pose.location.part}"]
    return traits


def _build_inputs(
    notations: Sequence[Notation], trait_indices: Mapping[str, int], network: SignNetwork
) -> FloatArray:
    animations = map(_synthesise_animation_once, notations)
    embeddings = np.stack(
        [compute_animation_embedding(animation, network) for animation in animations]
    )
    traits = encode_traits([*map(list_notation_traits, notations)], trait_indices)
    return np.hstack([_EMBEDDING_INPUT_SCALE * embeddings, traits])
