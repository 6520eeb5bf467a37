"""Batches of real sequences at a random pace."""

from collections.abc import Sequence

import numpy as np
import torch

from signseek_engine.features.hand_geometry import compute_palm_length
from signseek_engine.util.arrays import FloatArray
from tools.training.figures.hand_fit import DEPTH_GAIN
from tools.training.spelling.alignment import AlignedLetter
from tools.training.spelling.batch import (
    FRAME_COUNT,
    IGNORED,
    MAX_TEXT_LENGTH,
    SequenceBatch,
    interpolate_rows,
    sample_smooth_noise,
    sample_uniform,
)

_MIN_FRAMES_PER_LETTER = 2.2
# Short clips share a row, and are separated by absent frames.
_GAP_FRAME_COUNT = 12


class RealSequenceSampler:
    """A sampler of clips. A clip with no letters is an ordinary sign."""

    def __init__(self, clips: Sequence[FloatArray], clips_per_row: int) -> None:
        scaled_clips = [
            (clip - clip[:, 0].mean(axis=0)) / np.median(compute_palm_length(clip))
            for clip in clips
        ]
        self._frames = torch.tensor(np.concatenate(scaled_clips) * [1, 1, DEPTH_GAIN]).float()
        self._lengths = torch.tensor([len(clip) for clip in clips])
        self._starts = self._lengths.cumsum(0) - self._lengths
        self._clips_per_row = clips_per_row
        self.set_letters([[]] * len(clips))

    def set_letters(self, alignments: Sequence[Sequence[AlignedLetter]]) -> None:
        """Label each clip with the letters that are visible in it."""
        texts = np.zeros((len(alignments), MAX_TEXT_LENGTH), int)
        double_labels = np.full(len(self._frames), IGNORED)
        for text, start, letters in zip(texts, self._starts.tolist(), alignments, strict=True):
            for index, letter in enumerate(letters):
                text[index] = letter.class_index
                double_labels[start:][letter.frames] = letter.is_double
        self._texts, self._double_labels = torch.tensor(texts), torch.tensor(double_labels)

    def sample_batch(self, count: int) -> SequenceBatch:
        clip_count = count * self._clips_per_row
        span = FRAME_COUNT // self._clips_per_row
        max_length = span - _GAP_FRAME_COUNT * (self._clips_per_row > 1)
        indices = torch.randint(len(self._lengths), (clip_count,))
        texts, lengths = self._texts[indices], self._lengths[indices, None]
        letter_counts = (texts > 0).sum(1, keepdim=True)
        new_lengths = lengths * sample_uniform(-0.5, 0.5, clip_count, 1).exp()
        new_lengths = new_lengths.maximum(letter_counts * _MIN_FRAMES_PER_LETTER)
        # An ordinary sign is cropped, where a text has to be compressed.
        new_lengths = torch.where(letter_counts > 0, new_lengths.clamp(max=max_length), new_lengths)
        new_lengths = new_lengths.long()
        times = (0.3 * sample_smooth_noise(clip_count, 10)).exp().cumsum(1)
        times = times - times[:, :1]
        phases = times[:, :span] / times.gather(1, (new_lengths - 1).clamp(max=FRAME_COUNT - 1))
        offsets = torch.rand(clip_count, 1) * (1 - phases[:, max_length - 1, None]).clamp(min=0)
        frame_indices = self._starts[indices, None] + (phases + offsets).clamp(max=1).double() * (
            lengths - 1
        )
        hands = interpolate_rows(self._frames[None], frame_indices.reshape(1, -1).float())
        presence = (torch.arange(span) < new_lengths.clamp(max=max_length)).reshape(count, -1)
        is_spelled = (letter_counts > 0).expand(-1, span).reshape(count, -1)
        double_labels = self._double_labels[frame_indices.round().long()].reshape(count, -1)
        texts = texts.reshape(count, -1)
        return SequenceBatch(
            hands.reshape(count, FRAME_COUNT, -1, 3),
            presence,
            torch.full((count, FRAME_COUNT), IGNORED),
            torch.where(presence, is_spelled.long(), IGNORED),
            torch.where(presence, double_labels, IGNORED),
            texts.gather(1, (texts == 0).int().argsort(dim=1, stable=True))[:, :MAX_TEXT_LENGTH],
        )
