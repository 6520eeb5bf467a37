"""The slower matchers, PaHMM and MEI, which usually score only a shortlist of forms."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from signseek_engine.features.sign import SignFeatures
from signseek_engine.matching import pahmm
from signseek_engine.matching.form_model import FormModels
from signseek_engine.matching.mei import ExampleMeis, MeiScorer
from signseek_engine.util.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class DetailedScorer:
    """A scorer of `models`. Each part is built on first use, because few searches need them all."""

    models: FormModels
    example_hand_meis: ExampleMeis

    @cached_property
    def weak_hand_weights(self) -> FloatArray:
        return self.models.weak_hand_weights

    @cached_property
    def learned_channel(self) -> pahmm.ChannelScorer:
        return self._create_channel_scorer("learned", pahmm.LEARNED_STANDARD_DEVIATION)

    @cached_property
    def _trajectory_channel(self) -> pahmm.ChannelScorer:
        return self._create_channel_scorer("trajectory", pahmm.TRAJECTORY_STANDARD_DEVIATIONS)

    @cached_property
    def _hand_mei_scorer(self) -> MeiScorer:
        # The stored pixels are not rescaled, because a correlation does not depend on their scale.
        return MeiScorer(
            np.concatenate([self.models.get_field("hand_meis"), self.example_hand_meis.images]),
            np.concatenate([np.arange(len(self.models)), self.example_hand_meis.form_indices]),
            len(self.models),
        )

    def select_forms(self, form_indices: IntArray) -> DetailedScorer:
        """Return a scorer of only `form_indices`."""
        new_indices = np.full(len(self.models), -1)
        new_indices[form_indices] = np.arange(len(form_indices))
        example_form_indices = new_indices[self.example_hand_meis.form_indices]
        selected_mask = example_form_indices >= 0
        return DetailedScorer(
            self.models.select_forms(form_indices),
            ExampleMeis(
                example_form_indices[selected_mask], self.example_hand_meis.images[selected_mask]
            ),
        )

    def compute_scores(self, sign: SignFeatures) -> dict[str, FloatArray]:
        """Return the best variant's scores, shape (form_count,), by `MatchEvidence` field name."""
        variants = sign.get_dominance_variants()

        def compute_channel_scores(channel: pahmm.ChannelScorer, name: str) -> FloatArray:
            features = np.stack([getattr(variant, name) for variant in variants], axis=1)
            # If the query's weak hand is idle, even a two-handed form is scored by the strong hand.
            if not sign.two_handed:
                return channel.compute_scores(features[:, 0, :1]).ravel()
            hand_scores = channel.compute_scores(features).swapaxes(0, 1)
            variant_scores = pahmm.combine_hand_scores(hand_scores, self.weak_hand_weights)
            best_scores: FloatArray = variant_scores.max(axis=0)
            return best_scores

        return {
            "learned": compute_channel_scores(self.learned_channel, "learned"),
            "trajectory": compute_channel_scores(self._trajectory_channel, "trajectory"),
            "mei": self._hand_mei_scorer.compute_scores(
                np.stack([variant.hand_meis for variant in variants])
            ),
        }

    def _create_channel_scorer(
        self, name: str, deviation: FloatArray | float
    ) -> pahmm.ChannelScorer:
        read_means = partial(self.models.get_field, f"{name}_means")
        return pahmm.ChannelScorer(read_means, self.models.get_field(f"{name}_moves"), deviation)
