"""Fitting of the fusion weights on queries that were held out from the networks' training."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from signseek_engine.matching.fusion import FusionWeights
from tools.training.scored_queries import ScoredQueries

# The assumed fraction of lookups for a sign that is not in the lexicon.
UNKNOWN_SIGN_PRIOR = 0.25
# The forms with the highest embedding similarity. The others add almost nothing to a softmax.
_CANDIDATE_COUNT = 150
_DESCRIBED_CANDIDATE_COUNT = 100
_SIGNED_CUES = ("doubt", "doubt_embedding", "described")  # no other weight may be negative


@dataclass(frozen=True)
class Candidates:
    """The forms that compete for each query.

    Attributes:
        cues: Shape (query_count, candidate_count) each.
        entry_indices: The same shape. 0 is the expected entry, and -1 is padding.
        query_weights: Shape (query_count,). They sum to 1.
    """

    cues: dict[str, Tensor]
    entry_indices: Tensor
    query_weights: Tensor

    @classmethod
    def from_queries(cls, weighted_sets: Sequence[tuple[ScoredQueries, float]]) -> Candidates:
        """Collect the candidates of each set, whose queries share the weight that it is given."""
        cue_rows = []
        entry_rows = []
        weights = []
        for queries, set_weight in weighted_sets:
            entry_indices = queries.index.entry_indices
            for evidence, expected_index in queries.scored_queries:
                order = np.argsort(-(evidence.embedding + 2 * (entry_indices == expected_index)))
                is_described = evidence.described[order] > 0
                forms = np.append(
                    order[~is_described][:_CANDIDATE_COUNT],
                    order[is_described][:_DESCRIBED_CANDIDATE_COUNT],
                )
                padding = 0, _CANDIDATE_COUNT + _DESCRIBED_CANDIDATE_COUNT - len(forms)
                cues = evidence.build_cues()
                cue_rows.append(np.pad([cue[forms] for cue in cues.values()], [(0, 0), padding]))
                entries = np.where(entry_indices[forms] == expected_index, -1, entry_indices[forms])
                entry_rows.append(
                    np.pad(np.unique_inverse(entries).inverse_indices, padding, constant_values=-1)
                )
                weights.append(set_weight / len(queries.scored_queries))
        return cls(
            dict(zip(cues, torch.tensor(np.stack(cue_rows, axis=1)).float(), strict=True)),
            torch.tensor(np.stack(entry_rows)),
            torch.tensor(weights) / sum(weights),
        )

    def compute_entry_scores(self, form_scores: Tensor) -> Tensor:
        scores = torch.full_like(form_scores, -torch.inf)
        return scores.scatter_reduce(
            1,
            self.entry_indices.clamp(min=0),
            form_scores.masked_fill(self.entry_indices < 0, -torch.inf),
            "amax",
        )

    def compute_loss(self, scores: Tensor, expected_column: int = 0) -> Tensor:
        return -scores.log_softmax(dim=1)[:, expected_column] @ self.query_weights


def fit_fusion(candidates: Candidates, excluded_cues: Collection[str] = ()) -> FusionWeights:
    """Maximise the expected entries' likelihood, with weight 0 for each of `excluded_cues`."""
    names = list(candidates.cues)
    cues = torch.stack(list(candidates.cues.values()), dim=-1)
    is_included = torch.tensor(
        [name.removeprefix("described_") not in excluded_cues for name in names]
    )
    scales = is_included / cues.square().mean(dim=(0, 1)).sqrt().clamp(min=1e-3)
    is_signed = torch.tensor([name in _SIGNED_CUES for name in names])

    def get_weights(parameters: Tensor) -> Tensor:
        return torch.where(is_signed, parameters, parameters.square()) * scales

    def compute_scores(parameters: Tensor) -> Tensor:
        return candidates.compute_entry_scores(cues @ get_weights(parameters))

    parameters = _minimise_loss(
        lambda parameters: candidates.compute_loss(compute_scores(parameters)), [0.5] * len(names)
    )
    weights = [round(weight, 4) for weight in get_weights(parameters).tolist()]
    # Fitted separately: the PaHMM's offset varies by query, so a joint fit would underweight it.
    unknown_sign = _fit_unknown_sign_score(candidates, compute_scores(parameters))
    return FusionWeights(
        dict(zip(names, weights, strict=True)),
        trajectory_channel=round(_fit_trajectory_channel(candidates), 4),
        unknown_sign=round(unknown_sign, 4),
    )


def _fit_trajectory_channel(candidates: Candidates) -> float:
    learned, trajectory = (
        candidates.cues[name] + candidates.cues[f"described_{name}"]
        for name in ("learned", "trajectory")
    )

    def compute_loss(log_weights: Tensor) -> Tensor:
        scale, trajectory_weight = log_weights.exp()
        scores = scale * (learned + trajectory_weight * trajectory)
        return candidates.compute_loss(candidates.compute_entry_scores(scores))

    return float(_minimise_loss(compute_loss, [-1.0, -1.0])[1].exp())


def _fit_unknown_sign_score(candidates: Candidates, scores: Tensor) -> float:
    """Fit the unknown class's score, by repeating each query without its expected entry."""

    def compute_loss(unknown_score: Tensor) -> Tensor:
        extended_scores = torch.cat([scores, unknown_score.expand(len(scores), 1)], dim=1)
        known_loss = candidates.compute_loss(extended_scores)
        unknown_loss = candidates.compute_loss(extended_scores[:, 1:], expected_column=-1)
        return (1 - UNKNOWN_SIGN_PRIOR) * known_loss + UNKNOWN_SIGN_PRIOR * unknown_loss

    return float(_minimise_loss(compute_loss, [float(scores[:, 0].mean())]))


def _minimise_loss(compute_loss: Callable[[Tensor], Tensor], initial_values: list[float]) -> Tensor:
    weights = torch.tensor(initial_values, requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [weights], max_iter=200, tolerance_change=1e-6, line_search_fn="strong_wolfe"
    )

    def evaluate_loss() -> Tensor:
        optimiser.zero_grad()
        loss = compute_loss(weights)
        torch.autograd.backward(loss)
        return loss

    optimiser.step(evaluate_loss)  # type: ignore[no-untyped-call]
    return weights.detach()
