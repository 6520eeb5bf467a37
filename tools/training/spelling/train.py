"""The training loop of the fingerspelling network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from signseek_engine.spelling.alphabet import CLASS_COUNT
from signseek_engine.spelling.network_input import FEATURE_COUNT, compute_input_features
from signseek_engine.spelling.word_list import WordList
from signseek_engine.tracking.track import HAND_JOINT_COUNT
from signseek_engine.util.arrays import FloatArray
from tools.training.figures.hand_fit import DEPTH_GAIN
from tools.training.network.muon import MuonOptimiser
from tools.training.spelling.alignment import align_text
from tools.training.spelling.augmentation import augment_batch, augment_hands
from tools.training.spelling.batch import FRAME_COUNT, SequenceBatch, concatenate_batches
from tools.training.spelling.dataset import SpelledSequence, SpellingDataset
from tools.training.spelling.keyframes import KeyframeBank
from tools.training.spelling.loss import LABEL_SMOOTHING, compute_loss
from tools.training.spelling.model import SpellingModel
from tools.training.spelling.real_sequences import RealSequenceSampler
from tools.training.spelling.stills import synthesise_stills
from tools.training.spelling.synthesis import synthesise_sequences
from tools.training.spelling.texts import generate_class_stream

# The real data is labelled again after each of these fractions of the training. Before the first,
# training uses only still hands and synthesis from them.
_LABELLING_FRACTIONS = (0.04, 0.1, 0.2, 0.35, 0.55)
_MIN_SIGN_HANDSHAPE_PROBABILITY = 0.03
_WARM_UP_FRACTION = 0.02
_AVERAGED_FRACTION = 0.06  # of the rounds: the time constant of the weights' moving average
_MAX_STILL_EXTENT_FRAMES = 24


@dataclass(frozen=True)
class SpellingConfig:
    """The hyperparameters. The fractions are of a batch, whose remainder is synthetic."""

    round_count: int = 800
    steps_per_round: int = 5  # their batches are generated together
    batch_size: int = 10
    stills_per_step: int = 224
    width: int = 96
    dropout: float = 0.0
    input_dropout: float = 0.1
    learning_rate: float = 5e-3
    weight_decay: float = 0.1
    sequence_fraction: float = 0.2
    citation_form_fraction: float = 0.02
    sign_fraction: float = 0.06
    splice_probability: float = 0.8
    augmentation_strength: float = 1.2
    frame_loss_weight: float = 1.0
    still_loss_weight: float = 0.7
    seed: int = 0


class SpellingTrainer:
    """A model, its optimisers and its data."""

    def __init__(self, dataset: SpellingDataset, word_list: WordList, config: SpellingConfig):
        torch.manual_seed(config.seed)
        self._config = config
        self.model = SpellingModel(config.width, config.dropout)
        decay = 1 - 1 / max(_AVERAGED_FRACTION * config.round_count, 1)
        self._average = AveragedModel(self.model, multi_avg_fn=get_ema_multi_avg_fn(decay))
        parameters = dict(self.model.named_parameters())
        matrix_names = [n for n, p in parameters.items() if p.ndim == 2 and "head" not in n]
        self._muon = MuonOptimiser(
            [parameters.pop(name) for name in matrix_names], config.weight_decay
        )
        self._adam = torch.optim.AdamW(parameters.values(), betas=(0.9, 0.98), fused=True)
        self._bank = KeyframeBank(dataset)
        self._labelling_count = 0
        rng = np.random.default_rng(config.seed)
        self._class_stream = torch.tensor(generate_class_stream(word_list, rng))
        self._sequence_count = len(dataset.sequences)
        clips = [sequence.points for sequence in self._bank.sequences]
        self._sequence_sampler = RealSequenceSampler(clips[: self._sequence_count], 1)
        self._citation_form_sampler = RealSequenceSampler(clips[self._sequence_count :], 3)
        self._sampler_fractions = {RealSequenceSampler(dataset.signs, 3): config.sign_fraction}

    def train_round(self, progress: float) -> float:
        """Take one round's steps at `progress`, from 0 to 1, and return the mean loss."""
        labelling_count = sum(progress >= fraction for fraction in _LABELLING_FRACTIONS)
        if labelling_count > self._labelling_count:
            self._labelling_count = labelling_count
            self.label_real_data()
        learning_rate = self._config.learning_rate * min(
            0.2 + progress / _WARM_UP_FRACTION, 1, (1 - progress) / 0.7
        )
        self._adam.param_groups[0]["lr"] = learning_rate
        self.model.train()
        losses = []
        for (batch, features), (still_features, still_classes) in zip(
            self._generate_batches(), self._generate_still_batches(), strict=True
        ):
            extents = torch.randint(_MAX_STILL_EXTENT_FRAMES, (len(still_classes), 2))
            logits = self.model(features, batch.presence)
            still_logits = self.model.classify_stills(still_features, extents)
            loss = compute_loss(logits, batch, self._config.frame_loss_weight)
            loss = loss + self._config.still_loss_weight * functional.cross_entropy(
                still_logits, still_classes, label_smoothing=LABEL_SMOOTHING
            )
            self.model.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            self._muon.step(learning_rate)
            self._adam.step()
            losses.append(loss.detach())
        self._average.update_parameters(self.model)
        return float(torch.stack(losses).mean())

    def save_averaged_weights(self, path: Path) -> None:
        """Write the exponential moving average of the weights after each round."""
        self._average.module.save_weights(path)

    def label_real_data(self) -> None:
        """Align the real sequences and filter the signs' handshapes with the current model."""
        sequences = self._bank.sequences
        scores = self.predict_sequences(sequences)
        alignments = [align_text(rows, s.text) for rows, s in zip(scores, sequences, strict=True)]
        self._bank.index_sequences(alignments, scores)
        letters = [list(filter(None, alignment)) for alignment in alignments]
        self._sequence_sampler.set_letters(letters[: self._sequence_count])
        self._citation_form_sampler.set_letters(letters[self._sequence_count :])
        self._sampler_fractions[self._sequence_sampler] = self._config.sequence_fraction
        self._sampler_fractions[self._citation_form_sampler] = self._config.citation_form_fraction
        self._filter_sign_handshapes()

    @torch.no_grad()
    def _filter_sign_handshapes(self) -> None:
        hands = self._bank.compute_sign_joints() / torch.tensor([1, 1, DEPTH_GAIN])
        features = compute_input_features(hands[:, None], torch.ones(len(hands), 1), torch)[:, 0]
        extents = torch.full((len(hands), 2), _MAX_STILL_EXTENT_FRAMES)
        probabilities = self.model.classify_stills(features, extents).softmax(-1)
        is_plausible = (
            probabilities.gather(1, self._bank.sign_classes[:, None])[:, 0]
            > _MIN_SIGN_HANDSHAPE_PROBABILITY
        )
        self._bank.select_sign_handshapes(is_plausible.nonzero()[:, 0].tolist())

    @torch.no_grad()
    def predict_sequences(self, sequences: Sequence[SpelledSequence]) -> list[FloatArray]:
        """Return each sequence's log probabilities, shape (frame_count, CLASS_COUNT)."""
        self.model.eval()
        lengths = [len(sequence.points) for sequence in sequences]
        padded_hands = np.zeros((len(sequences), FRAME_COUNT, HAND_JOINT_COUNT, 3), np.float32)
        for row, sequence in zip(padded_hands, sequences, strict=True):
            row[: len(sequence.points)] = sequence.points
        hands = torch.tensor(padded_hands)
        presence = torch.arange(FRAME_COUNT) < torch.tensor(lengths)[:, None]
        logits = self.model(compute_input_features(hands, presence.float(), torch), presence)
        rows = logits[..., :CLASS_COUNT].log_softmax(-1).numpy()
        return [row[:length] for row, length in zip(rows, lengths, strict=True)]

    def _generate_batches(self) -> Iterator[tuple[SequenceBatch, Tensor]]:
        config = self._config
        count = config.batch_size * config.steps_per_round
        parts = [
            sampler.sample_batch(round(count * fraction))
            for sampler, fraction in self._sampler_fractions.items()
        ]
        synthetic_count = count - sum(len(part.hands) for part in parts)
        parts.append(
            synthesise_sequences(
                self._bank, self._class_stream, synthetic_count, config.splice_probability
            )
        )
        batch = concatenate_batches(parts)[torch.randperm(count)]
        batch = augment_batch(batch, config.augmentation_strength)
        features = compute_input_features(batch.hands, batch.presence.float(), torch)
        # A feature is dropped for a whole sequence, as other frames would reveal it.
        features = features * self._sample_dropout_mask(count)[:, None]
        for start in range(0, count, config.batch_size):
            rows = slice(start, start + config.batch_size)
            yield batch[rows], features[rows]

    def _generate_still_batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        """Return the features and the classes of each step's motionless hands."""
        config = self._config
        hands, classes = synthesise_stills(
            self._bank, config.stills_per_step * config.steps_per_round
        )
        # The first of two frames gives the velocity features the tracker's jitter.
        hands = augment_hands(hands[:, None].expand(-1, 2, -1, -1), config.augmentation_strength)
        features = compute_input_features(hands, torch.ones(hands.shape[:2]), torch)[:, 1]
        features = features * self._sample_dropout_mask(len(features))
        return zip(
            features.split(config.stills_per_step),
            classes.split(config.stills_per_step),
            strict=True,
        )

    def _sample_dropout_mask(self, count: int) -> Tensor:
        return functional.dropout(torch.ones(count, FEATURE_COUNT), self._config.input_dropout)
