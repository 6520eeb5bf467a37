"""The hyperparameters of the sign network's training."""

from dataclasses import dataclass

from tools.training.subsets import Subset


@dataclass(frozen=True)
class Architecture:
    """`sign_stride` adjacent frames become one frame of the sign encoder."""

    input_width: int = 192
    hand_width: int = 128
    hand_block_count: int = 1
    sign_width: int = 192
    sign_dilations: tuple[int, ...] = (1, 2)
    pooling_head_count: int = 2
    sign_stride: int = 2


@dataclass(frozen=True)
class Schedule:
    epoch_count: int
    batch_size: int = 224
    learning_rate: float = 8e-3
    weight_decay: float = 0.1


# Augmented copies of each sign, at 15 kB each on disk.
AUGMENTED_COPY_COUNT = 20
INVENTED_SIGN_COUNT = 100_000

TEACHER_COUNT = 4
TEACHER_ARCHITECTURE = Architecture()
TEACHER_DROPOUT = 0.1  # the student has none
# Each subset contains the one before it, so its network continues from that one's.
TEACHER_SCHEDULES = {
    Subset.LEFT_OUT: Schedule(epoch_count=24),
    Subset.TRAIN: Schedule(epoch_count=9, learning_rate=5e-3),
    Subset.ALL: Schedule(epoch_count=14, learning_rate=5e-3),
}
STUDENT_ARCHITECTURE = Architecture(
    input_width=256, hand_width=160, sign_width=256, sign_dilations=(1, 2, 1)
)
STUDENT_SCHEDULES = {
    Subset.LEFT_OUT: Schedule(epoch_count=36, learning_rate=5e-3, weight_decay=0.02),
    Subset.TRAIN: Schedule(epoch_count=20, learning_rate=3e-3, weight_decay=0.02),
    Subset.ALL: Schedule(epoch_count=36, learning_rate=3e-3, weight_decay=0.02),
}
# A fully trained network embeds all of a gloss's clips together, whatever their form. Forms are
# therefore clustered with a separate network that is stopped early.
CLUSTERING_SCHEDULE = Schedule(epoch_count=6, batch_size=128, learning_rate=6e-3)
