"""The three sets of clips on which a network is trained. Two exist only to measure the third."""

from collections.abc import Sequence
from enum import StrEnum

from tools.training.wlasl import WlaslClip

GLOSS_HOLDOUT_STRIDE = 5  # one WLASL gloss in this many is left out


class Subset(StrEnum):
    """Each contains its predecessor. A value is also the name of its network's directory."""

    LEFT_OUT = "left-out"  # TRAIN without some glosses, which then stand for a user's new signs
    TRAIN = "train"  # without the signers of `val`, `test` and asl5200-tracks
    ALL = "all"  # the released network

    def get_predecessor(self) -> Subset | None:
        return {Subset.TRAIN: Subset.LEFT_OUT, Subset.ALL: Subset.TRAIN}.get(self)


def select_left_out_glosses(clips: Sequence[WlaslClip]) -> set[str]:
    glosses = sorted({clip.gloss for clip in clips if clip.id.startswith("wlasl/")})
    return set(glosses[::GLOSS_HOLDOUT_STRIDE])


def select_subset_clips(clips: Sequence[WlaslClip], subset: Subset) -> list[WlaslClip]:
    if subset is Subset.ALL:
        return list(clips)
    left_out_glosses = select_left_out_glosses(clips) if subset is Subset.LEFT_OUT else set()
    # The letter videos are from a site of the `test` split.
    return [
        clip
        for clip in clips
        if clip.split == "train"
        and not clip.id.startswith("letters/")
        and clip.gloss not in left_out_glosses
    ]
