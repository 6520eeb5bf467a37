"""The record types of a package. Records refer to each other by key, never by row id."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import AfterValidator, FailFast, Field

from signseek_engine.features.motion_energy import MEI_SIDE_PIXELS
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.metadata.credit import redact_source
from signseek_engine.metadata.description import ASPECT_VALUES, Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.glosses import normalise_text
from signseek_engine.metadata.meaning import LabelledText, Meaning


def _validate_list_name(name: str) -> str:
    if not (name := normalise_text(name)):
        raise ValueError("the list name is blank")
    return name


def _validate_stated_values(stated: dict[Aspect, str]) -> dict[Aspect, str]:
    if any(value not in ASPECT_VALUES[aspect] for aspect, value in stated.items()):
        raise ValueError("a stated value is not valid for its aspect")
    return stated


RecordKey = Annotated[str, Field(min_length=1, max_length=1000)]
ContentHash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Base64Image = Annotated[str, Field(pattern=f"^[A-Za-z0-9+/]{{{MEI_SIDE_PIXELS**2 * 4 // 3}}}$")]


@dataclass(frozen=True, slots=True)
class EntryRecord:
    gloss: str
    words: Annotated[tuple[str, ...], FailFast()]
    topics: Annotated[tuple[str, ...], FailFast()]
    notes: str
    model_labelled: bool
    meaning: Meaning | None = None  # None in format 1 and in a tombstone
    kind: Literal["entry"] = "entry"

    @property
    def text(self) -> EntryText:
        return EntryText(self.gloss, self.words, self.topics, self.notes)

    def to_normalised(self) -> EntryRecord:
        """Return the record as it would be stored. Raise LexiconError if its text is invalid."""
        meaning = self.meaning and self.meaning.to_normalised()
        return replace(self, **vars(self.text.to_normalised()), meaning=meaning)


@dataclass(frozen=True, slots=True)
class FormRecord:
    """A form with only its stated values. The receiver estimates the other aspects again."""

    entry: RecordKey
    stated: Annotated[dict[Aspect, str], FailFast(), AfterValidator(_validate_stated_values)]
    coding: Annotated[dict[str, str], FailFast()]
    sense: LabelledText | None = None  # None in format 1 and in a tombstone
    kind: Literal["form"] = "form"

    def to_normalised(self) -> FormRecord:
        return replace(self, sense=self.sense and self.sense.to_normalised())


@dataclass(frozen=True, slots=True)
class ExampleRecord:
    """An example. `pixel_mei` is included because recomputing it requires decoding the video.

    `origin` identifies the clip. `video_hash` is not compared, as it changes when the video is
    stripped of its metadata. `file_name` is always blank in an export, and ignored in a merge.
    """

    form: RecordKey
    origin: str
    video_hash: ContentHash | None = field(compare=False)
    track_hash: ContentHash | None
    view: CameraAngle
    file_name: str = field(compare=False)
    signer: str
    source: Annotated[str, AfterValidator(redact_source)]
    licence: str
    handedness: str
    pixel_mei: Base64Image | None
    kind: Literal["example"] = "example"


@dataclass(frozen=True, slots=True)
class WordListRecord:
    name: Annotated[str, AfterValidator(_validate_list_name)]
    kind: Literal["list"] = "list"


@dataclass(frozen=True, slots=True)
class ListItemRecord:
    """A list item. `entry` is None for a missing word; `form` is the form that the list selects."""

    list: RecordKey
    word: str
    entry: RecordKey | None
    form: RecordKey | None
    position: Annotated[int, Field(ge=-(2**31), le=0)] = 0  # as in `schema.list_items`
    kind: Literal["item"] = "item"


PackageRecord = Annotated[
    EntryRecord | FormRecord | ExampleRecord | WordListRecord | ListItemRecord,
    Field(discriminator="kind"),
]
RecordsByKey = dict[str, PackageRecord]

# In dependency order: each type refers only to earlier types.
RECORD_TYPES = (EntryRecord, FormRecord, ExampleRecord, WordListRecord, ListItemRecord)


def filter_records_by_type[RecordT: PackageRecord](
    records: RecordsByKey, record_type: type[RecordT]
) -> dict[str, RecordT]:
    return {key: record for key, record in records.items() if isinstance(record, record_type)}


def sort_records_by_dependency(records: RecordsByKey) -> list[tuple[str, PackageRecord]]:
    """Return (key, record) pairs in which each record follows those that it refers to."""
    return sorted(records.items(), key=lambda pair: RECORD_TYPES.index(type(pair[1])))


def get_referenced_keys(record: PackageRecord) -> dict[type[PackageRecord], str]:
    """Return the keys that `record` refers to, by record type."""
    keys_by_type: dict[type[PackageRecord], str | None] = {}
    if isinstance(record, FormRecord):
        keys_by_type = {EntryRecord: record.entry}
    elif isinstance(record, ExampleRecord):
        keys_by_type = {FormRecord: record.form}
    elif isinstance(record, ListItemRecord):
        keys_by_type = {
            WordListRecord: record.list,
            EntryRecord: record.entry,
            FormRecord: record.form,
        }
    return {record_type: key for record_type, key in keys_by_type.items() if key}


def get_parent_key(record: PackageRecord) -> str:
    """Return the key of the record's parent, or "" for an entry or a word list."""
    if isinstance(record, FormRecord):
        return record.entry
    if isinstance(record, ExampleRecord):
        return record.form
    return record.list if isinstance(record, ListItemRecord) else ""
