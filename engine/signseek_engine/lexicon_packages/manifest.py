"""The manifest of a package, which contains all of its text and is validated before use."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator, FailFast, FiniteFloat, TypeAdapter, ValidationError

from signseek_engine.errors import LexiconError, UnreadableFileError
from signseek_engine.lexicon_packages.lineage import Lineage
from signseek_engine.lexicon_packages.records import (
    EntryRecord,
    ExampleRecord,
    FormRecord,
    PackageRecord,
    RecordKey,
    filter_records_by_type,
    get_referenced_keys,
)

PACKAGE_FORMAT_VERSION = 2
# 25,000 entries with one video each need about 50 MB and 1,100,000 JSON values.
MAX_MANIFEST_MEGABYTES = 100
# Parsing allocates memory for every value, however short.
MAX_MANIFEST_VALUES = 4_000_000

NEWER_FORMAT_MESSAGE = "The package is from a newer SignSeek. Update SignSeek to open it."
MANIFEST_TOO_LARGE_MESSAGE = (
    f"A package may hold at most {MAX_MANIFEST_MEGABYTES} MB of text, and {MAX_MANIFEST_VALUES:,} "
    "values. Share the lexicon one list at a time."
)


def _validate_format_version(version: int) -> int:
    """Raise an error that ends the validation, as a newer format may have any other fields."""
    if version > PACKAGE_FORMAT_VERSION:
        raise UnreadableFileError(NEWER_FORMAT_MESSAGE)
    return version


@dataclass(frozen=True)
class PackageManifest:
    """A package's metadata and records.

    `exported` is a Unix time in seconds. `whole` is true if the package contains the entire
    lexicon. `lineage` ends with this export, and is empty in a package from version 0.1.0.
    """

    format: Annotated[int, AfterValidator(_validate_format_version)]
    sender: RecordKey
    exported: FiniteFloat
    title: str
    language: str
    whole: bool
    records: Annotated[dict[RecordKey, PackageRecord], FailFast()]
    lineage: Lineage = field(default_factory=Lineage)

    @property
    def entry_count(self) -> int:
        return len(filter_records_by_type(self.records, EntryRecord))

    @property
    def video_count(self) -> int:
        examples = filter_records_by_type(self.records, ExampleRecord).values()
        return sum(bool(example.video_hash) for example in examples)


_MANIFEST_ADAPTER = TypeAdapter(PackageManifest)


def make_damaged_package_error(cause: str) -> UnreadableFileError:
    return UnreadableFileError(f"The package is damaged: {cause}. Ask for a new copy.")


def serialise_manifest(manifest: PackageManifest) -> bytes:
    return _validate_manifest_size(_MANIFEST_ADAPTER.dump_json(manifest))


def parse_manifest(data: bytes) -> PackageManifest:
    try:
        manifest = _MANIFEST_ADAPTER.validate_json(_validate_manifest_size(data))
        for key, record in manifest.records.items():
            if isinstance(record, EntryRecord | FormRecord):
                manifest.records[key] = record.to_normalised()
    except (ValidationError, LexiconError) as error:
        raise make_damaged_package_error("its list of contents cannot be read") from error
    for record in manifest.records.values():
        for record_type, key in get_referenced_keys(record).items():
            if not isinstance(manifest.records.get(key), record_type):
                raise make_damaged_package_error("it refers to something that it does not hold")
        if isinstance(record, ExampleRecord) and not (record.video_hash or record.track_hash):
            raise make_damaged_package_error("an example has neither a video nor a track")
    return manifest


def _validate_manifest_size(data: bytes) -> bytes:
    value_count = sum(data.count(delimiter) for delimiter in (b",", b"[", b"{"))
    if len(data) > MAX_MANIFEST_MEGABYTES * 2**20 or value_count > MAX_MANIFEST_VALUES:
        raise UnreadableFileError(MANIFEST_TOO_LARGE_MESSAGE)
    return data
