"""A reader for the WLASL landmark tracks."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from signseek_engine.tracking.track import BODY_SLICE, Track
from signseek_engine.util.arrays import FloatArray

_MISSING_VALUE = -32768
_UNITS_PER_FRAME_HEIGHT = 768


@dataclass(frozen=True)
class WlaslClip:
    """One labelled track.

    `id` is the corpus name and its video ID, as in `wlasl/69241`. Form keys depend on it.
    """

    id: str
    gloss: str
    signer: str
    split: str
    track: Track


def read_wlasl_clips(directory: Path) -> list[WlaslClip]:
    with (directory / "index.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    parts = {
        part: _read_part(directory / f"part-{part}.npz") for part in {row["part"] for row in rows}
    }
    clips = []
    corpus_name = directory.name.removesuffix("-tracks")
    for row in rows:
        start = int(row["start"])
        frame_count = int(row["frames"])
        times = np.arange(frame_count) / float(row["fps"])
        track = Track(times, parts[row["part"]][start : start + frame_count])
        clip_id = f"{corpus_name}/{row['video_id']}"
        clips.append(WlaslClip(clip_id, row["gloss"], row["signer"], row["split"], track))
    return clips


def _read_part(path: Path) -> FloatArray:
    with np.load(path) as part:
        # The deltas rely on int16 wraparound.
        quantised_points = np.cumsum(part["steps"], axis=0, dtype=np.int16)
    points = np.where(
        quantised_points == _MISSING_VALUE, np.nan, quantised_points / _UNITS_PER_FRAME_HEIGHT
    )
    points[:, BODY_SLICE, 2] = 0
    return points.astype(np.float32)
