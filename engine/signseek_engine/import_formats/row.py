"""The row type that every reader returns: one row per clip or entry."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from signseek_engine.clips.clip import is_pose_file
from signseek_engine.errors import LexiconError, UnreadableFileError
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.metadata.credit import Credit
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.meaning import LabelledText, Meaning
from signseek_engine.util.filesystem import open_for_reading
from signseek_engine.video import read_frame_rate

# The key in `ImportRow.coding` of the ASL-LEX sign identifier, which ASL Citizen also uses.
ASL_LEX_CODE_KEY = "Code"
# Annotators mark shorter ranges, but those have too few frames to track.
MIN_CLIP_RANGE_SECONDS = 0.4


class TimeUnit(StrEnum):
    SECONDS = "seconds"
    MILLISECONDS = "ms"
    FRAMES = "frames"


@dataclass(frozen=True)
class ClipRange:
    """The interval of a sign within a longer recording, in the source's own time unit."""

    start: float
    end: float
    unit: TimeUnit = TimeUnit.SECONDS

    def __str__(self) -> str:
        end = "the end" if self.end == math.inf else f"{self.end:.10g}"
        return f"{self.start:.10g} to {end} ({self.unit})"


@dataclass(frozen=True)
class ImportRow:
    """One clip or entry to import.

    A row without `path` only creates or extends an entry. An empty `gloss` marks an unlabelled
    clip. `source_location` identifies the row in its source. A row with an `error_message` could
    not be parsed, and is skipped.
    """

    path: Path | None
    gloss: str
    credit: Credit = field(default_factory=Credit)
    words: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    notes: str = ""
    list_names: tuple[str, ...] = ()
    view: CameraAngle = CameraAngle.FRONT
    clip_range: ClipRange | None = None
    handedness: str = ""
    stated: Mapping[Aspect, str] = field(default_factory=dict)
    coding: Mapping[str, str] = field(default_factory=dict)
    model_labelled: bool = False  # applies to `words` and `topics`
    meaning: Meaning = field(default_factory=Meaning)
    sense: LabelledText = field(default_factory=LabelledText)
    source_location: str = field(default="", compare=False)
    error_message: str = ""
    is_case_sensitive: bool = False  # the source has both `US` and `us`, as different signs
    # The user's choice in the preview. By default, a row joins an entry that has its gloss.
    target_entry_id: int | None = None
    starts_new_entry: bool = False

    @property
    def text(self) -> EntryText:
        return EntryText(self.gloss, self.words, self.topics, self.notes)

    def validate(self) -> None:
        """Raise UnreadableFileError for any error that is detectable without decoding the clip."""
        if self.error_message or not self.gloss:
            raise UnreadableFileError(self.error_message or "It has no gloss. Give it one.")
        try:
            self.text.to_normalised()
            self.meaning.to_normalised()
            self.sense.to_normalised()
        except LexiconError as error:
            raise UnreadableFileError(str(error)) from error
        if self.path:
            open_for_reading(self.path).close()

    def compute_range_seconds(self) -> tuple[float, float]:
        """Return the start and end times to read, padded to `MIN_CLIP_RANGE_SECONDS`."""
        if not (self.clip_range and self.path):
            return 0, math.inf
        start = self.clip_range.start
        end = self.clip_range.end
        unit = self.clip_range.unit
        if unit is TimeUnit.FRAMES:
            if is_pose_file(self.path):
                raise UnreadableFileError("Give a pose file's start and end in seconds.")
            fps = read_frame_rate(self.path)
            # The range includes both end frames.
            start = (start - 0.25) / fps
            end = (end + 0.25) / fps
        elif unit is TimeUnit.MILLISECONDS:
            start = start / 1000
            end = end / 1000
        start = max(0, start - max(0, MIN_CLIP_RANGE_SECONDS - (end - start)) / 2)
        return start, max(end, start + MIN_CLIP_RANGE_SECONDS)


@dataclass(frozen=True)
class ClipRow(ImportRow):
    """A row whose `path` is never None."""

    path: Path
