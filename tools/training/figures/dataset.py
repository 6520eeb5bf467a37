"""Gather the inputs of the fit: each form's takes, and the classifier's training frames."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from signseek_engine.errors import NoSignError
from signseek_engine.tracking.track import HAND_SLICES, LEFT, RIGHT
from signseek_engine.util.arrays import FloatArray, IntArray
from tools.training.figures.coding import SignCoding
from tools.training.figures.takes import Take, extract_take
from tools.training.form_keys import KeyRecord
from tools.training.wlasl import WlaslClip


@dataclass(frozen=True)
class FormTakes:
    """`members` show the form. Of the other clips of `gloss`, `siblings` are in another form, and
    `candidates` in none.
    """

    gloss: str
    members: list[Take]
    candidates: list[Take]
    siblings: list[Take]


def collect_form_takes(
    records: Sequence[KeyRecord], clips: Iterable[WlaslClip]
) -> dict[str, FormTakes]:
    """Return the takes of each of `records`, by form key. Clips with no sign are omitted."""
    key_by_clip_id = {clip_id: record.key for record in records for clip_id in record.clip_ids}
    glosses = {record.gloss for record in records}
    members: defaultdict[str, list[Take]] = defaultdict(list)
    candidates: defaultdict[str, list[Take]] = defaultdict(list)
    for clip in clips:
        if clip.gloss in glosses:
            key = key_by_clip_id.get(clip.id)
            with suppress(NoSignError):
                take = extract_take(clip.id, clip.track)
                (members[key] if key else candidates[clip.gloss]).append(take)
    keys_by_gloss = defaultdict(list)
    for record in records:
        keys_by_gloss[record.gloss].append(record.key)
    return {
        key: FormTakes(
            gloss,
            members[key],
            candidates[gloss],
            [take for other in gloss_keys if other != key for take in members[other]],
        )
        for gloss, gloss_keys in keys_by_gloss.items()
        for key in gloss_keys
    }


def collect_labelled_hands(
    records: Sequence[KeyRecord],
    takes: Mapping[str, FormTakes],
    codings: Mapping[str, Sequence[SignCoding]],
) -> tuple[FloatArray, IntArray]:
    """Return right hands (frame_count, 21, 3) and their handshape indices (frame_count,).

    They are from the middle of the clips whose gloss has one constant coded handshape.
    """
    hands, labels = [], []
    for record in records:
        variants = codings.get(record.gloss, [])
        if len({variant.handshape for variant in variants}) != 1:
            continue
        coding = variants[0]
        if coding.handshape is None or any(
            v.has_finger_movement or v.is_compound for v in variants
        ):
            continue
        for take in takes[record.key].members:
            if take.two_handed != coding.is_two_handed:
                continue
            margin = (take.stop - take.start) // 4
            poses = take.poses[take.start + margin : take.stop - margin]
            for side, label in ((RIGHT, coding.handshape), (LEFT, coding.weak_handshape)):
                if label is not None:
                    seen = poses.points[poses.hand_visibility[:, side] > 0.9, HAND_SLICES[side]]
                    hands.append(seen * [1 if side == RIGHT else -1, 1, 1])
                    labels += [label] * len(seen)
    return np.concatenate(hands), np.array(labels)
