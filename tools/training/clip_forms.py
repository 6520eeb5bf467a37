"""Grouping of a corpus's clips into forms, each with its model."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from signseek_engine.features.network import SignNetwork
from tools.training.clip_signs import load_clip_signs
from tools.training.form_keys import ClipVerdict, KeyRecord
from tools.training.lexicon_builder import BuiltForm, build_keyed_forms
from tools.training.wlasl import WlaslClip


def get_clustering_directory(network_directory: Path) -> Path:
    """Return the directory of the network that clusters forms for `network_directory`.

    It is stopped early. A fully trained network embeds all of a gloss's clips together.
    """
    return network_directory.with_name(f"{network_directory.name}-clustering")


def build_clip_forms(
    network_directory: Path,
    clips: Sequence[WlaslClip],
    registry: Sequence[KeyRecord] = (),
    verdicts: Collection[ClipVerdict] = (),
) -> dict[str, list[BuiltForm]]:
    """Return each gloss's forms, without the clips that have no sign.

    A held-out build passes no `registry`, whose clusters were computed from every split. See
    `assign_keys` for `verdicts`.
    """
    all_signs = load_clip_signs(clips, network_directory)
    usable_clips = [clip for clip, sign in zip(clips, all_signs, strict=True) if sign]
    signs = [sign for sign in all_signs if sign]
    network = SignNetwork(get_clustering_directory(network_directory))
    embeddings = np.stack(
        [network.compute_embedding(sign.poses, include_mirrored=sign.two_handed) for sign in signs]
    )
    return build_keyed_forms(usable_clips, signs, embeddings, registry, verdicts)
