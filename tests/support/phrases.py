"""Phrases that are spliced from the built-in lexicon's sketches and from synthetic signs."""

from functools import cache

import numpy as np

from signseek_engine.features.sign import extract_right_handed_poses
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.util.arrays import interpolate_at_times
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.lexicons import read_entry_by_gloss
from tests.support.signs import (
    REST_SECONDS,
    SYNTHETIC_SIGNS,
    generate_sign_points,
    make_sign_track,
    make_track_from_points,
)
from tools.training.sample_query import POSE_FILE_FRAME_RATE, write_pose_file
from tools.training.synthetic_phrases import SpliceSource, splice_phrase

ASL_GLOSSES = ["mother", "book", "apple", "dance"]


@cache
def make_track_from_sketch(gloss):
    """Return the built-in sketch of `gloss` as a track, with rest frames at both ends."""
    rest = generate_sign_points(SYNTHETIC_SIGNS["wave"])[: round(REST_SECONDS * 15)]
    sketch = read_entry_by_gloss(Lexicon(BUILT_IN_LEXICON_PATH), gloss).get_form(None).sketch
    return make_track_from_points(np.concatenate([rest, sketch.points, rest]))


def make_splice_source(gloss):
    return SpliceSource(
        gloss,
        *extract_right_handed_poses(
            make_sign_track(gloss) if gloss in SYNTHETIC_SIGNS else make_track_from_sketch(gloss)
        ),
    )


def make_phrase_track(glosses, seed=0):
    return splice_phrase(
        [make_splice_source(gloss) for gloss in glosses], np.random.default_rng(seed)
    ).track


def write_phrase_pose_file(glosses, path):
    track = make_phrase_track(glosses)
    times = np.arange(0, track.times[-1], 1 / POSE_FILE_FRAME_RATE)
    write_pose_file(path, interpolate_at_times(track.points, track.times, times))
    return path
