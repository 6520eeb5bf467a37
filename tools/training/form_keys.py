"""The registry that binds each built-in form's key to the clips that define its sign.

Users' lexicons and packages refer to forms by key. A row's key and clip IDs therefore never
change, and no row is deleted. To split, join or withdraw forms, set their status to `retired`:
the next build clusters their clips again, under other keys.
"""

import csv
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from pathlib import Path

from signseek_engine.lexicon.schema import BUILT_IN_KEY_PREFIX
from signseek_engine.matching.clustering import cluster_into_forms
from signseek_engine.util.arrays import FloatArray
from tools.training.wlasl import WlaslClip

REGISTRY_PATH = Path(__file__).with_name("form_keys.tsv")
# One clip has no second opinion, and may only be tracked badly. It makes a new form only if its
# mean cosine similarity to every registered form's clips is lower than this.
MIN_SINGLE_CLIP_SIMILARITY = 0.35

# A clip ID, a form key, and whether a review found that the clip shows that form.
ClipVerdict = tuple[str, str, bool]


class KeyStatus(StrEnum):
    ACTIVE = "active"
    RETIRED = "retired"


@dataclass(frozen=True)
class KeyRecord:
    """One row of the registry. `clip_ids` are the form's clips when its key was allocated."""

    gloss: str
    number: int
    clip_ids: tuple[str, ...]
    status: KeyStatus = KeyStatus.ACTIVE

    @property
    def key(self) -> str:
        return f"{BUILT_IN_KEY_PREFIX}{self.gloss}#{self.number}"


def read_registry(path: Path = REGISTRY_PATH) -> list[KeyRecord]:
    """Read the registry. Raise ValueError if a key has two rows or a clip two active keys."""
    registry: dict[str, KeyRecord] = {}
    key_by_clip_id: dict[str, str] = {}
    with path.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            gloss, _, number = row["key"].removeprefix(BUILT_IN_KEY_PREFIX).rpartition("#")
            clip_ids = tuple(row["clip_ids"].split(" "))
            record = KeyRecord(gloss, int(number), clip_ids, KeyStatus(row["status"]))
            if registry.setdefault(record.key, record) is not record:
                raise ValueError(f"{path.name}: key {record.key} has more than one row.")
            for clip_id in clip_ids if record.status is KeyStatus.ACTIVE else ():
                if (key := key_by_clip_id.setdefault(clip_id, record.key)) != record.key:
                    raise ValueError(f"{path.name}: {clip_id} is in both {key} and {record.key}.")
    return list(registry.values())


def write_registry(path: Path, registry: Sequence[KeyRecord]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(["key", "status", "clip_ids"])
        writer.writerows(
            [record.key, record.status, " ".join(record.clip_ids)] for record in registry
        )


def select_active_records(registry: Sequence[KeyRecord]) -> list[KeyRecord]:
    return [record for record in registry if record.status is KeyStatus.ACTIVE]


def validate_clips(clips: Collection[WlaslClip], registry: Sequence[KeyRecord]) -> None:
    """Raise ValueError unless `clips` has unique IDs and can rebuild every active key's form."""
    clip_by_id: dict[str, WlaslClip] = {}
    for clip in clips:
        if clip.id in clip_by_id:
            raise ValueError(f"Clip ID {clip.id} occurs more than once.")
        clip_by_id[clip.id] = clip
    invalid_keys = [
        record.key
        for record in select_active_records(registry)
        if {clip_by_id[clip_id].gloss for clip_id in record.clip_ids if clip_id in clip_by_id}
        != {record.gloss}
    ]
    if invalid_keys:
        raise ValueError(
            f"These keys have no usable registered clip, or one with another gloss: "
            f"{', '.join(invalid_keys)}. Restore the clips, or set the keys' status to "
            f"{KeyStatus.RETIRED} in {REGISTRY_PATH.name}."
        )


def assign_keys(
    clips: Sequence[WlaslClip],
    embeddings: FloatArray,
    registry: Sequence[KeyRecord],
    verdicts: Collection[ClipVerdict] = (),
) -> dict[KeyRecord, list[int]]:
    """Cluster each gloss's clips into forms, and return each form's indices into `clips`.

    Registered clips keep their key, whatever their embeddings. Any other clip joins a
    registered form or a new one, whose record is not in `registry` yet.

    Args:
        embeddings: Shape (clip_count, embedding_size).
        verdicts: These override the embeddings of unregistered clips.
    """
    validate_clips(clips, registry)
    indices_by_gloss = defaultdict(list)
    records_by_gloss = defaultdict(list)
    for index, clip in enumerate(clips):
        indices_by_gloss[clip.gloss].append(index)
    for record in registry:
        records_by_gloss[record.gloss].append(record)

    assignments = {}
    for gloss, indices in sorted(indices_by_gloss.items()):
        row_by_clip_id = {clips[index].id: row for row, index in enumerate(indices)}
        records = select_active_records(records_by_gloss[gloss])
        fixed_groups = [
            [row_by_clip_id[clip_id] for clip_id in record.clip_ids if clip_id in row_by_clip_id]
            for record in records
        ]
        groups = _cluster_clips(embeddings[indices], fixed_groups)
        index_by_key = {record.key: index for index, record in enumerate(records)}
        for clip_id, key, is_accepted in verdicts:
            row = row_by_clip_id.get(clip_id)
            if row is not None and key in index_by_key and row not in chain(*fixed_groups):
                groups = _apply_verdict(groups, row, index_by_key[key], is_accepted=is_accepted)
        last_number = max((record.number for record in records_by_gloss[gloss]), default=0)
        for number, group in enumerate(groups[len(records) :], start=last_number + 1):
            records.append(KeyRecord(gloss, number, tuple(clips[indices[row]].id for row in group)))
        for record, group in zip(records, groups, strict=True):
            assignments[record] = [indices[row] for row in group]
    return assignments


def _cluster_clips(embeddings: FloatArray, fixed_groups: Sequence[list[int]]) -> list[list[int]]:
    groups = cluster_into_forms(embeddings, fixed_groups=fixed_groups)
    for group in groups[len(fixed_groups) :]:
        similarities = [
            float((embeddings[rows] @ embeddings[group[0]]).mean()) for rows in fixed_groups
        ]
        if len(group) == 1 and max(similarities, default=-1) >= MIN_SINGLE_CLIP_SIMILARITY:
            groups[similarities.index(max(similarities))].append(group.pop())
    return [group for group in groups if group]


def _apply_verdict(
    groups: list[list[int]], row: int, group_index: int, *, is_accepted: bool
) -> list[list[int]]:
    """Move `row` into the group at `group_index`, or out of it into a new group."""
    if (row in groups[group_index]) == is_accepted:
        return groups
    groups = [[other for other in group if other != row] for group in groups]
    if is_accepted:
        groups[group_index].append(row)
    else:
        groups.append([row])
    return [group for group in groups if group]
