"""Every labelled clip that the built-in lexicon is built from."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from tools.training.built_in_text import read_tsv_rows
from tools.training.popsign import load_or_compute_track
from tools.training.wlasl import WlaslClip, read_wlasl_clips

VIDEO_LABELS_PATH = Path(__file__).with_name("model_labelled_clips.tsv")
# Relative to the data directory.
_VIDEO_DIRECTORIES_BY_CORPUS = {
    "popsign": "popsign/clips",
    "cats-archive": "cats-archive",
    "letters": "fingerspelling/letters",
}


@dataclass(frozen=True)
class VideoLabel:
    """A video's gloss, and the time range that contains its sign and no other."""

    corpus: str
    file_stem: str
    gloss: str
    start_seconds: float
    end_seconds: float

    @property
    def clip_id(self) -> str:
        return f"{self.corpus}/{self.file_stem}"

    def get_video_path(self, data_directory: Path) -> Path:
        return data_directory / _VIDEO_DIRECTORIES_BY_CORPUS[self.corpus] / f"{self.file_stem}.mp4"


def read_video_labels() -> list[VideoLabel]:
    """Return the label of each usable video. A row without a gloss excludes its video."""
    labels = []
    for row in read_tsv_rows(VIDEO_LABELS_PATH):
        if row["gloss"]:
            corpus, file_stem = row["clip"].split("/")
            start_seconds = float(row["start_seconds"] or 0)
            end_seconds = float(row["end_seconds"] or math.inf)
            labels.append(VideoLabel(corpus, file_stem, row["gloss"], start_seconds, end_seconds))
    return labels


def read_video_clip(label: VideoLabel, data_directory: Path, track_directory: Path) -> WlaslClip:
    """Return the labelled time range of a video. Its corpus name stands in for its signer."""
    corpus_track_directory = track_directory / label.corpus
    corpus_track_directory.mkdir(parents=True, exist_ok=True)
    track = load_or_compute_track(label.get_video_path(data_directory), corpus_track_directory)
    sign_track = track.slice_by_time(label.start_seconds, label.end_seconds)
    return WlaslClip(label.clip_id, label.gloss, label.corpus, "train", sign_track)


def read_corpus_clips(data_directory: Path, track_directory: Path) -> list[WlaslClip]:
    """Return the clips of WLASL in its splits, of split `asl5200`, and of the videos in `train`.

    Args:
        track_directory: Caches each video's whole track, as `<clip ID>.npz`.
    """
    asl5200_clips = read_wlasl_clips(data_directory / "asl5200-tracks")
    return [
        *read_wlasl_clips(data_directory / "wlasl-tracks"),
        *(replace(clip, split="asl5200") for clip in asl5200_clips),
        *(read_video_clip(label, data_directory, track_directory) for label in read_video_labels()),
    ]
