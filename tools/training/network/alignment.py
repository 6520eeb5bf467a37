"""The PaHMM's learned channels in differentiable form: gradients follow the Viterbi path."""

import torch
from torch import Tensor
from torch.nn import functional

from signseek_engine.matching.pahmm import STATE_COUNT
from signseek_engine.tracking.track import LEFT, RIGHT

_WEAK_HAND_WEIGHT = 0.4
_SKIP_PENALTY = 0.02  # the transition prior, in units of cosine similarity
_IMPOSSIBLE_SCORE = -99.0


def compute_alignment_scores(
    queries: Tensor,
    examples: Tensor,
    query_two_handed: Tensor,
    example_two_handed: Tensor,
    candidate_indices: Tensor,
) -> Tensor:
    """Score each query against its candidates, each a chain that is made from one example.

    Args:
        queries: Unit frame features, shape (query_count, 2, frame_count, feature_count).
        examples: The same, for `example_count` signs.
        query_two_handed: 0 or 1, shape (query_count,).
        example_two_handed: 0 or 1, shape (example_count,).
        candidate_indices: Indices of `examples`, shape (query_count, candidate_count).

    Returns:
        The mean cosine similarity along the best paths, in the shape of `candidate_indices`.
    """
    states = functional.normalize(examples.unflatten(2, (STATE_COUNT, -1)).mean(3), dim=-1)
    states = states.index_select(0, candidate_indices.flatten())
    states = states.unflatten(0, candidate_indices.shape)
    first_emissions, *emissions = torch.einsum("qatd,qebsd->tsabqe", queries, states).contiguous()
    impossible = torch.full_like(first_emissions, _IMPOSSIBLE_SCORE)
    scores = torch.cat([first_emissions[:2], impossible[2:]])
    for frame_emissions in emissions:
        padded = torch.cat([impossible[:2], scores])
        scores = scores.maximum(padded[1:-1]).maximum(padded[:-2] - _SKIP_PENALTY) + frame_emissions
    hand_scores = scores[-2:].amax(0) / queries.shape[2]
    weak_weight = (
        _WEAK_HAND_WEIGHT * query_two_handed[:, None] * example_two_handed[candidate_indices]
    )
    direct = hand_scores[RIGHT, RIGHT].lerp(hand_scores[LEFT, LEFT], weak_weight)
    # The strong hand of a two-handed query may be either.
    swapped = hand_scores[LEFT, RIGHT].lerp(hand_scores[RIGHT, LEFT], weak_weight)
    return direct.maximum(swapped + _IMPOSSIBLE_SCORE * (1 - query_two_handed[:, None]))
