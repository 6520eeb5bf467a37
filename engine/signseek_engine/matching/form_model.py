"""Form models: the matchers' parameters, estimated from examples without network training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signseek_engine.features.hand_motion_energy import HAND_MEI_SHAPE
from signseek_engine.features.motion_energy import MEI_SIDE_PIXELS
from signseek_engine.features.network import EMBEDDING_SIZE, LEARNED_FEATURE_COUNT
from signseek_engine.features.sign import SignFeatures
from signseek_engine.features.trajectory import TRAJECTORY_FEATURE_COUNT
from signseek_engine.matching import pahmm
from signseek_engine.matching.pahmm import STATE_COUNT, HmmChains
from signseek_engine.matching.viterbi import TRANSITION_COUNT
from signseek_engine.util.arrays import FloatArray, IntArray

# Increment when the computation of features or models changes, so that stored ones are rebuilt.
MODEL_VERSION = 3

_MODEL_DTYPE = np.dtype(
    [
        ("examples", "<u4"),
        ("two_handed_examples", "<u4"),
        ("weak_weight", "<f2"),
        ("embedding", "<f2", EMBEDDING_SIZE),
        ("trajectory_means", "<f2", (2, STATE_COUNT, TRAJECTORY_FEATURE_COUNT)),
        ("trajectory_moves", "<f2", (2, STATE_COUNT, TRANSITION_COUNT)),
        ("learned_means", "<f2", (2, STATE_COUNT, LEARNED_FEATURE_COUNT)),
        ("learned_moves", "<f2", (2, STATE_COUNT, TRANSITION_COUNT)),
        ("figure_mei", "u1", (MEI_SIDE_PIXELS, MEI_SIDE_PIXELS)),
        ("hand_meis", "u1", HAND_MEI_SHAPE),
    ]
)
MODEL_SIZE_BYTES = _MODEL_DTYPE.itemsize
_ALL_FORMS = slice(None)


@dataclass(frozen=True)
class FormModels:
    """The models of any number of forms, as fixed-size records that load without parsing."""

    records: np.ndarray

    @classmethod
    def from_bytes(cls, data: bytes | bytearray) -> FormModels:
        return cls(np.frombuffer(data, _MODEL_DTYPE))

    def to_bytes(self) -> bytes:
        return self.records.tobytes()

    def __len__(self) -> int:
        return len(self.records)

    @property
    def example_counts(self) -> FloatArray:
        return self._get_float_field("examples")

    @property
    def two_handed(self) -> np.ndarray:
        return 2 * self._get_float_field("two_handed_examples") >= np.maximum(
            self.example_counts, 1
        )

    @property
    def weak_hand_weights(self) -> FloatArray:
        weights: FloatArray = self._get_float_field("weak_weight") * self.two_handed
        return weights

    @property
    def embeddings(self) -> FloatArray:
        """Mean example embeddings, shape (form_count, EMBEDDING_SIZE).

        A norm falls below 1 as the form's examples differ.
        """
        return self._get_float_field("embedding")

    @property
    def trajectory_chains(self) -> HmmChains:
        return HmmChains(
            self._get_float_field("trajectory_means"), self._get_float_field("trajectory_moves")
        )

    @property
    def learned_chains(self) -> HmmChains:
        return HmmChains(
            self._get_float_field("learned_means"), self._get_float_field("learned_moves")
        )

    @property
    def figure_meis(self) -> FloatArray:
        return self._get_float_field("figure_mei") / 255

    @property
    def hand_meis(self) -> FloatArray:
        return self._get_float_field("hand_meis") / 255

    def get_field(self, field_name: str, forms: slice = _ALL_FORMS) -> np.ndarray:
        """Return a field of the records of `forms`, in its stored type."""
        return self.records[field_name][forms]

    def select_forms(self, form_indices: IntArray) -> FormModels:
        return FormModels(self.records[form_indices])

    def _get_float_field(self, field_name: str) -> FloatArray:
        return self.get_field(field_name).astype(np.float32)


@dataclass(frozen=True)
class FormModelView(FormModels):
    """A selection of models that shares `records`, which can take 100 MB.

    `indices` has shape (form_count,), and indexes `records` followed by `added_records`.
    """

    added_records: np.ndarray
    indices: IntArray

    @classmethod
    def create(
        cls, models: FormModels, indices: IntArray, added: FormModels | None = None
    ) -> FormModelView:
        """Select `indices` of `models` followed by `added`, which must not be a view."""
        added_records = models.records[:0] if added is None else added.records
        if isinstance(models, FormModelView):
            first_index = len(models.records) + len(models.added_records)
            indices = np.append(models.indices, first_index + np.arange(len(added_records)))[
                indices
            ]
            added_records = np.concatenate([models.added_records, added_records])
        return cls(models.records, added_records, indices)

    def to_bytes(self) -> bytes:
        return self.select_forms(np.arange(len(self))).to_bytes()

    def __len__(self) -> int:
        return len(self.indices)

    def get_field(self, field_name: str, forms: slice = _ALL_FORMS) -> np.ndarray:
        return _gather_rows(
            self.records[field_name], self.added_records[field_name], self.indices[forms]
        )

    def select_forms(self, form_indices: IntArray) -> FormModels:
        indices = self.indices[form_indices]
        return FormModels(_gather_rows(self.records, self.added_records, indices))


def _gather_rows(first: np.ndarray, second: np.ndarray, indices: IntArray) -> np.ndarray:
    """Return `concatenate([first, second])[indices]`, without the intermediate copy."""
    is_in_second = indices >= len(first)
    rows: np.ndarray = first[np.where(is_in_second, 0, indices)]
    rows[is_in_second] = second[indices[is_in_second] - len(first)]
    return rows


def estimate_form_model(
    signs: Sequence[SignFeatures], prior: FormModels | None = None
) -> FormModels:
    """Estimate one form's model from `signs`.

    `prior` is the form's model from earlier examples whose tracks are not stored.
    """
    prior = prior or FormModels(np.zeros(1, _MODEL_DTYPE))
    prior_count = int(prior.example_counts[0])
    prior_two_handed_count = int(prior.records["two_handed_examples"][0])
    signs = align_hand_dominance(
        signs, prior.learned_chains.means[0].mean(axis=1) if prior_count else None
    )
    weak_hand_weights = [pahmm.compute_weak_hand_weight(sign) for sign in signs if sign.two_handed]

    def update_mean(
        values: Sequence[FloatArray | float], previous: FloatArray, count: int
    ) -> FloatArray:
        return np.asarray(sum(values, previous * count) / max(len(values) + count, 1))

    record = np.zeros(1, _MODEL_DTYPE)
    record["examples"] = prior_count + len(signs)
    record["two_handed_examples"] = prior_two_handed_count + len(weak_hand_weights)
    record["weak_weight"] = update_mean(
        weak_hand_weights, prior.records["weak_weight"], prior_two_handed_count
    )
    record["embedding"] = update_mean(
        [sign.embedding for sign in signs], prior.embeddings, prior_count
    )
    for field_name, images in [("figure_mei", prior.figure_meis), ("hand_meis", prior.hand_meis)]:
        record[field_name] = (
            update_mean([getattr(sign, field_name) for sign in signs], images, prior_count) * 255
        ).round()
    channels: list[tuple[str, HmmChains, FloatArray | float]] = [
        ("trajectory", prior.trajectory_chains, pahmm.TRAJECTORY_STANDARD_DEVIATIONS),
        ("learned", prior.learned_chains, pahmm.LEARNED_STANDARD_DEVIATION),
    ]
    for field_name, previous, deviation in channels:
        prior_chains = (
            HmmChains(previous.means[0], previous.transitions[0]) if prior_count else None
        )
        chains = pahmm.train_chains(
            [getattr(sign, field_name) for sign in signs], deviation, prior_chains, prior_count
        )
        record[f"{field_name}_means"] = chains.means
        record[f"{field_name}_moves"] = chains.transitions
    return FormModels(record)


def align_hand_dominance(
    signs: Sequence[SignFeatures], reference_features: FloatArray | None = None
) -> list[SignFeatures]:
    """Select each sign's dominance variant so that all agree on the strong hand.

    Args:
        reference_features: Mean learned features to align with, shape (2, LEARNED_FEATURE_COUNT).
            Defaults to the mean of `signs`, in which the first is counted twice to break ties.
    """
    if reference_features is None:
        reference_features = np.mean(
            [sign.learned.mean(axis=0) for sign in [signs[0], *signs]], axis=0
        )
    return [
        max(
            sign.get_dominance_variants(),
            key=lambda variant: float((variant.learned.mean(axis=0) * reference_features).sum()),
        )
        for sign in signs
    ]
