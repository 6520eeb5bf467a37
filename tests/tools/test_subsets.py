import pytest

from tools.training.subsets import Subset, select_left_out_glosses, select_subset_clips
from tools.training.wlasl import WlaslClip

CLIPS = [
    WlaslClip(f"{corpus}/{split}{number}", f"gloss{number}", corpus, split, track=None)
    for number in range(12)
    for corpus, split in [
        ("wlasl", "train"),
        ("wlasl", "val"),
        ("wlasl", "test"),
        ("asl5200", "asl5200"),
        ("popsign", "train"),
        ("letters", "train"),
    ]
]


def select_clip_ids(subset):
    return {clip.id for clip in select_subset_clips(CLIPS, subset)}


@pytest.mark.parametrize("subset", [Subset.TRAIN, Subset.ALL])
def test_network_continues_from_an_earlier_subset_of_its_own_clips(subset):
    predecessor = subset.get_predecessor()
    assert list(Subset).index(predecessor) == list(Subset).index(subset) - 1
    assert select_clip_ids(predecessor) < select_clip_ids(subset)


def test_left_out_glosses_are_excluded_from_every_corpus():
    glosses = {clip.gloss for clip in select_subset_clips(CLIPS, Subset.LEFT_OUT)}
    assert glosses == {clip.gloss for clip in CLIPS} - select_left_out_glosses(CLIPS)
    assert len(glosses) == 9
