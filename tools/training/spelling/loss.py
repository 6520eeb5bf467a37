"""The fingerspelling network's loss."""

import torch
from torch import Tensor
from torch.nn import functional

from signseek_engine.spelling.alphabet import BLANK, CLASS_COUNT
from signseek_engine.spelling.network import DOUBLE_OUTPUT, SPELLING_OUTPUT
from tools.training.spelling.batch import IGNORED, SequenceBatch

LABEL_SMOOTHING = 0.03
_IMPOSSIBLE_LOGIT = -30
# The cost of a blank frame in a CTC path. Without it, a real hold is blank after its first frame.
_BLANK_PENALTY = 0.3
_HOLD_MARGIN_FRAMES = 2
_REJECTION_WEIGHT = 0.2


def compute_loss(logits: Tensor, batch: SequenceBatch, frame_loss_weight: float) -> Tensor:
    """Return the sum of the CTC loss, the holds' cross-entropy and the two binary losses.

    Args:
        logits: Shape (count, FRAME_COUNT, OUTPUT_COUNT), from `SpellingModel`.
    """
    class_logits = logits[..., :CLASS_COUNT]
    frame_loss = functional.cross_entropy(
        class_logits.flatten(0, 1),
        batch.frame_classes.flatten(),
        ignore_index=IGNORED,
        label_smoothing=LABEL_SMOOTHING,
    )
    rejection_losses = functional.binary_cross_entropy_with_logits(
        logits[..., SPELLING_OUTPUT], (batch.spelling_labels == 1).float(), reduction="none"
    )
    rejection_loss = sum(
        (rejection_losses * mask).sum() / mask.sum().clamp(min=1)
        for mask in (batch.spelling_labels == 0, batch.spelling_labels == 1)
    )
    is_labelled = batch.double_labels != IGNORED
    double_loss = functional.binary_cross_entropy_with_logits(
        logits[..., DOUBLE_OUTPUT],
        (batch.double_labels == 1).float(),
        is_labelled.float(),
        reduction="sum",
    ) / is_labelled.sum().clamp(min=1)
    return (
        _compute_ctc_loss(class_logits, batch)
        + frame_loss_weight * frame_loss
        + _REJECTION_WEIGHT * rejection_loss
        + double_loss
    )


def _compute_ctc_loss(logits: Tensor, batch: SequenceBatch) -> Tensor:
    """Return the loss per letter. Absent frames and the interior of a known hold are given.

    CTC charges each frame of a hold for doubt, as between V and 2, so it would make the hold blank.
    """
    count, frame_count = batch.presence.shape
    classes = batch.frame_classes
    is_given = ~batch.presence | (
        (classes != IGNORED)
        & (classes == classes.roll(_HOLD_MARGIN_FRAMES, 1))
        & (classes == classes.roll(-_HOLD_MARGIN_FRAMES, 1))
    )
    class_indices = torch.arange(CLASS_COUNT)
    scores = torch.where(
        is_given[..., None],
        torch.where(class_indices == classes.clamp(min=BLANK)[..., None], 0, _IMPOSSIBLE_LOGIT),
        logits.log_softmax(-1) - _BLANK_PENALTY * (class_indices == BLANK),
    )
    text_lengths = (batch.texts != BLANK).sum(1)
    # The gradient of `ctc_loss` is correct only for normalised scores.
    losses = functional.ctc_loss(
        scores.log_softmax(-1).transpose(0, 1),
        batch.texts,
        [frame_count] * count,
        text_lengths.tolist(),
        reduction="none",
        zero_infinity=True,
    ) - scores.logsumexp(-1).sum(1)
    # An ordinary sign may use any letter's handshape, so its classes are not trained.
    return (losses * (text_lengths > 0)).sum() / text_lengths.sum()
