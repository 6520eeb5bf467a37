"""The real hand poses from which spelling is synthesised, indexed by letter and by letter pair."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from signseek_engine.features.hand_geometry import compute_palm_length
from signseek_engine.spelling.alphabet import BLANK, CLASS_COUNT, CLASS_INDICES
from signseek_engine.tracking.track import MIDDLE_KNUCKLE, WRIST
from signseek_engine.util.arrays import FloatArray, normalise_vectors
from tools.training.spelling.alignment import AlignedLetter
from tools.training.spelling.dataset import SpellingDataset, StillHand
from tools.training.spelling.kinematics import QUATERNION, compute_pose_joints, fit_poses

J, Z = CLASS_INDICES["j"], CLASS_INDICES["z"]
_MIN_ALIGNED_PROBABILITY = 0.3
_MAX_TRANSITION_FRAMES = 22
_REST_POSE_COUNT = 2000
_MIN_FLUENT_POSE_COUNT = 3
_SIGN_HANDSHAPE_WEIGHT = 2  # relative to a still hand, of which each signer has many
# ASLNow is small, but its variants, such as an upright G, are in no other source.
_STILL_WEIGHTS_BY_SOURCE = {"asl-now": 8}


class IndexTable:
    """Lists of integer rows by key, from which a batch is sampled."""

    def __init__(self, rows_by_key: dict[int, list[tuple[int, int]]], key_count: int) -> None:
        lists = [rows_by_key.get(key, []) for key in range(key_count)]
        self.counts = torch.tensor([len(rows) for rows in lists])
        self._starts = self.counts.cumsum(0) - self.counts
        self._rows = torch.tensor([*(row for rows in lists for row in rows), (0, 0)])

    def sample_rows(self, keys: Tensor) -> Tensor:
        """Return shape (*keys.shape, 2). The row of a key whose count is 0 is arbitrary."""
        return self._rows[self._starts[keys] + (torch.rand(keys.shape) * self.counts[keys]).long()]


class KeyframeBank:
    """Fitted poses, and tables of index pairs into them.

    Attributes:
        poses: One pose vector for each frame of the sequences, still hand and resting hand.
        positions: The wrist's position for each pose, in palm lengths.
        still_holds: By class, a hold's first and last pose. The blank's are resting hands.
        aligned_holds: The same, from sequences. It is empty before `index_sequences`.
        transitions: By `CLASS_COUNT * first_class + second_class`, the poses of the two letters.
    """

    def __init__(self, dataset: SpellingDataset) -> None:
        self.sequences = dataset.sequences + dataset.citation_forms
        stills = [still for still in dataset.stills if still.character not in "jz"]
        resting_hands = [sign[-(index % 2)] for index, sign in enumerate(dataset.signs)]
        single_hands = [*map(_orient_still, stills), *resting_hands[:_REST_POSE_COUNT]]
        groups = [sequence.points for sequence in self.sequences]
        groups.append(np.array(single_hands + [hand.points for hand in dataset.sign_handshapes]))
        self._starts = np.cumsum([0, *map(len, groups)]).tolist()
        self.poses = torch.tensor(fit_poses(np.concatenate(groups)))
        self.positions = torch.tensor(
            np.concatenate([g[:, WRIST] / np.median(compute_palm_length(g)) for g in groups])
        )
        holds = defaultdict(list)
        for index, still in enumerate(stills, self._starts[-2]):
            weight = _STILL_WEIGHTS_BY_SOURCE.get(still.source, 1)
            holds[CLASS_INDICES[still.character]] += [(index, index)] * weight
        self._sign_start = self._starts[-2] + len(single_hands)
        rest_indices = range(self._starts[-2] + len(stills), self._sign_start)
        holds[BLANK] = [(index, index) for index in rest_indices]
        self.still_holds = IndexTable(holds, CLASS_COUNT)
        self.aligned_holds = IndexTable({}, CLASS_COUNT)
        self.transitions = IndexTable({}, CLASS_COUNT**2)
        self.mean_quaternions = self._compute_mean_quaternions(holds)
        self._still_rows = holds
        self.sign_classes = torch.tensor(
            [CLASS_INDICES[hand.character] for hand in dataset.sign_handshapes]
        )
        still_indices = self.still_holds.sample_rows(self.sign_classes)[:, 0]
        self.poses[self._sign_start :, QUATERNION] = self.poses[still_indices, QUATERNION]

    def compute_sign_joints(self) -> Tensor:
        """Return the hand of each of `sign_classes`, in the orientation of that character."""
        return compute_pose_joints(self.poses[self._sign_start :])

    def select_sign_handshapes(self, indices: Iterable[int]) -> None:
        """Rebuild `still_holds` with the hands at `indices` into `sign_classes`."""
        holds = {class_index: rows.copy() for class_index, rows in self._still_rows.items()}
        classes = self.sign_classes.tolist()
        for index in indices:
            holds[classes[index]] += [(self._sign_start + index,) * 2] * _SIGN_HANDSHAPE_WEIGHT
        self.still_holds = IndexTable(holds, CLASS_COUNT)

    def index_sequences(
        self,
        alignments: Sequence[Sequence[AlignedLetter | None]],
        log_probabilities: Sequence[FloatArray],
    ) -> None:
        """Rebuild the tables, given (frame_count, CLASS_COUNT) for each of `self.sequences`."""
        holds, transitions = defaultdict(list), defaultdict(list)
        for alignment, start, scores in zip(
            alignments, self._starts, log_probabilities, strict=False
        ):
            is_probable = scores > np.log(_MIN_ALIGNED_PROBABILITY)
            letters = [
                (letter.class_index, letter.peak_frame)
                if letter and is_probable[letter.peak_frame, letter.class_index]
                else None
                for letter in alignment
            ]
            for class_index, frame in filter(None, letters):
                neighbours = np.clip([frame - 1, frame + 1], 0, len(scores) - 1)
                first, last = np.where(is_probable[neighbours, class_index], neighbours, frame)
                holds[class_index].append((start + int(first), start + int(last)))
            for left, right in pairwise(letters):
                if left and right and right[1] - left[1] <= _MAX_TRANSITION_FRAMES:
                    # A transition that is played backwards serves the reversed pair.
                    for source, target in ((left, right), (right, left)):
                        key = CLASS_COUNT * source[0] + target[0]
                        transitions[key].append((start + source[1], start + target[1]))
        self.aligned_holds = IndexTable(holds, CLASS_COUNT)
        self.transitions = IndexTable(transitions, CLASS_COUNT**2)
        self.mean_quaternions = torch.where(
            self.aligned_holds.counts[:, None] >= _MIN_FLUENT_POSE_COUNT,
            self._compute_mean_quaternions(holds),
            self.mean_quaternions,
        )

    def _compute_mean_quaternions(self, holds: dict[int, list[tuple[int, int]]]) -> Tensor:
        sums = [
            self.poses[[first for first, _ in holds[class_index]], QUATERNION].sum(0)
            for class_index in range(CLASS_COUNT)
        ]
        return torch.nn.functional.normalize(torch.stack(sums), dim=-1)


def _orient_still(still: StillHand) -> FloatArray:
    """Turn a G, H, P or Q that points away from the body's midline, as in two sources, inwards."""
    direction = normalise_vectors(still.points[MIDDLE_KNUCKLE] - still.points[WRIST])
    if still.character in "ghpq" and direction[0] < 0:
        return still.points * np.array([-1, 1, -1], np.float32)
    return still.points
