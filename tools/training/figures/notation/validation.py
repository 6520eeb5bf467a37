"""Check a generated animation against its form's clips."""

from collections.abc import Mapping, Sequence

import numpy as np

from signseek_engine.features.network import SignNetwork
from signseek_engine.figure.animation import Animation
from signseek_engine.figure.skeleton import REFLECTIONS, compute_skeleton
from signseek_engine.util.arrays import FloatArray, compute_norms
from tools.training.figures.embedding import compute_animation_embedding
from tools.training.figures.observations import Observation, create_observation
from tools.training.figures.takes import Take

# This rejects 96% of the rows that are paired with a random form, and few that match a video.
_MAX_CLOSER_FORM_FRACTION = 0.04
_MAX_CLIP_COUNT = 8
_MAX_PATH_DISTANCE = 0.38  # shoulder widths
_PERSPECTIVE_GAIN = 1.2  # hands are nearer to the camera than the shoulders that scale a track


class FormMatcher:
    """A lookup of animations. `embeddings_by_key` has each form's unit embedding."""

    def __init__(self, embeddings_by_key: Mapping[str, FloatArray], network: SignNetwork) -> None:
        self._indices_by_key = {key: index for index, key in enumerate(embeddings_by_key)}
        self._embeddings = np.stack([*embeddings_by_key.values()])
        self._network = network

    def matches_form(self, animation: Animation, key: str) -> bool:
        """Return whether few forms resemble `animation` more than the form of `key` does."""
        similarities = self._embeddings @ compute_animation_embedding(animation, self._network)
        closer_mask = similarities > similarities[self._indices_by_key[key]]
        return bool(closer_mask.mean() <= _MAX_CLOSER_FORM_FRACTION)


def matches_tracked_path(animation: Animation, takes: Sequence[Take]) -> bool:
    """Return whether any usable take comes near the hands' paths, or none is usable.

    `FormMatcher` accepts a rare handshape at any location. A wrong location contradicts every
    clip, whereas a tracking error affects only some.
    """
    centres = compute_skeleton(animation.get_poses()).hands.mean(axis=2) * REFLECTIONS
    paths = centres[:, : animation.hand_count, :2]
    paths = paths * np.where(paths[..., 1:] > 0, _PERSPECTIVE_GAIN, 1)
    distances = (
        _measure_path_distance(paths, clip)
        for take in takes[:_MAX_CLIP_COUNT]
        if (clip := create_observation(take, 1 + take.two_handed)) and len(clip) > 2
    )
    return min(distances, default=0) <= _MAX_PATH_DISTANCE


def _measure_path_distance(paths: FloatArray, clip: Observation) -> float:
    """Return the mean distance from the clip's hands to the nearest of `paths` (n, hands, 2).

    A track often lacks a low part of the sign or a base hand, so the converse is not measured.
    """
    tracked = clip.targets.mean(axis=2)
    # The tracker confuses left and right where the hands cross or the sign moves sideways.
    points = np.concatenate([paths, paths * [-1, 1]]).reshape(-1, 2)
    return float(compute_norms(tracked[:, :, None] - points).min(axis=-1).mean())
