"""The inputs of a training run, which every stage receives."""

from dataclasses import dataclass
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from tools.training.asl_lex import AslLexCoding, read_asl_lex_coding
from tools.training.corpus import read_corpus_clips
from tools.training.wlasl import WlaslClip


@dataclass(frozen=True)
class TrainingJob:
    """The inputs of a training run."""

    data_directory: Path
    work_directory: Path

    @property
    def asl_lex_path(self) -> Path:
        return self.data_directory / "formats/asl-lex/signdata.csv"

    @property
    def network_directory(self) -> Path:
        """The network that is released."""
        return self.work_directory / "all"

    @property
    def training_set_directory(self) -> Path:
        return self.work_directory / "training-set"

    @property
    def track_directory(self) -> Path:
        return self.work_directory / "tracks"

    @property
    def registry_path(self) -> Path:
        """The registry, extended with this run's new keys."""
        return self.work_directory / "form_keys.tsv"

    @property
    def form_clips_path(self) -> Path:
        """A table in the registry's format, with all of each form's clips."""
        return self.work_directory / "form_clips.tsv"

    def load_clips(self) -> list[WlaslClip]:
        return read_corpus_clips(self.data_directory, self.track_directory)

    def load_coding(self) -> AslLexCoding:
        return read_asl_lex_coding(self.asl_lex_path)


def limit_to_one_thread() -> None:
    cv2.setNumThreads(0)
    threadpool_limits(1)
