"""Fusion of the matchers' scores, and conversion of fused scores to probabilities."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from signseek_engine.util.arrays import FloatArray
from signseek_resources import FUSION_WEIGHTS_PATH


@dataclass(frozen=True)
class MatchEvidence:
    """The inputs to score fusion. Every array has shape (form_count,)."""

    embedding: FloatArray  # cosine similarity to the mean of the form's examples
    entry: FloatArray  # the same for all examples of the form's entry; a less noisy mean
    learned: FloatArray  # PaHMM log probability per frame, both hands combined
    trajectory: FloatArray
    mei: FloatArray  # correlation
    doubt: FloatArray  # 1 / the entry's example count; a mean of few is farther from any query
    common: FloatArray  # frequency prior; positive for an entry with unusually many examples
    described: FloatArray  # 1 for a model that was predicted from a description, otherwise 0

    def build_cues(self) -> dict[str, FloatArray]:
        """Return the terms of the fused score by name, with 0 where a term does not apply."""
        return {name: mask * cue for mask, cues in self.group_cues() for name, cue in cues.items()}

    def group_cues(self) -> list[tuple[FloatArray, dict[str, FloatArray]]]:
        """Return the terms of the fused score, each group with a 0 or 1 mask of its forms.

        A described form has terms of its own, because a prediction is farther from a query than
        an example is.
        """
        matcher_cues = {
            "embedding": self.embedding,
            "learned": self.learned,
            "trajectory": self.trajectory,
            "mei": self.mei,
        }
        example_cues = matcher_cues | {
            "entry": self.entry,
            "doubt": self.doubt,
            "doubt_embedding": self.doubt * self.embedding,
            "common": self.common,
        }
        described_cues = {f"described_{name}": cue for name, cue in matcher_cues.items()}
        return [
            (1 - self.described, example_cues),
            (self.described, described_cues | {"described": self.described}),
        ]


@dataclass(frozen=True)
class FusionWeights:
    """The weights of the fused score, fitted on signers excluded from the network's training."""

    cues: dict[str, float]  # by the names of `MatchEvidence.build_cues`
    trajectory_channel: float  # in the PaHMM alone, relative to the learned channel's weight of 1
    unknown_sign: float  # the score of a sign that is not in the lexicon

    @classmethod
    def load(cls, path: Path = FUSION_WEIGHTS_PATH) -> FusionWeights:
        return cls(**json.loads(path.read_text(encoding="utf-8")))

    def compute_pahmm_scores(self, evidence: MatchEvidence) -> FloatArray:
        """Return the weighted sum of the two PaHMM channels, shape (form_count,)."""
        return evidence.learned + self.trajectory_channel * evidence.trajectory

    def compute_fused_scores(self, evidence: MatchEvidence) -> FloatArray:
        """Return the weighted sum of all `evidence`, shape (form_count,)."""
        group_scores = (
            mask * (np.array([self.cues[name] for name in cues], np.float32) @ [*cues.values()])
            for mask, cues in evidence.group_cues()
        )
        return np.asarray(sum(group_scores))

    def compute_probabilities(self, entry_scores: FloatArray) -> FloatArray:
        """Return the softmax of `entry_scores`, shape (entry_count,), with an unknown-sign class.

        One minus their sum is the probability that the sign is not in the lexicon.
        """
        scores = np.append(entry_scores.astype(np.float64), self.unknown_sign)
        weights = np.exp(scores - scores.max())
        probabilities: FloatArray = weights[:-1] / weights.sum()
        return probabilities
