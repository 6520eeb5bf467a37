"""Receipts: the stored merge history of each received record, kept after its deletion."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter
from sqlalchemy import Connection, select

from signseek_engine.lexicon.driver_sql import execute_sql, serialise_json
from signseek_engine.lexicon.receipt_redaction import HASH_PREFIX, create_tombstone, hash_text
from signseek_engine.lexicon.schema import received
from signseek_engine.lexicon_packages.records import EntryRecord, FormRecord, PackageRecord
from signseek_engine.metadata.meaning import LabelledText, Meaning


@dataclass(frozen=True, slots=True)
class ExportedVersion:
    """A record as one export contained it. `export_id` is empty if the package had no lineage.

    `record` is stored as None if it equals `ReceivedVersion.record`.
    """

    export_id: str = ""
    record: PackageRecord | None = None


@dataclass(frozen=True, slots=True)
class ReceivedVersion:
    """The state of one record as received from one sender.

    `record` combines the changes from all copies of the sender's lexicon. `exported` is the Unix
    time of the latest package. `versions` gains an element when a lineage first sends the record,
    and whenever it changes the record.
    """

    exported: float
    record: PackageRecord
    versions: tuple[ExportedVersion, ...] = (ExportedVersion(),)

    def get_versions(self) -> list[ExportedVersion]:
        return [
            ExportedVersion(version.export_id, version.record or self.record)
            for version in self.versions
        ]


@dataclass(frozen=True, slots=True)
class RecordReceipt:
    """The merge history of one record.

    Attributes:
        deliveries: The latest state from each sender, so that senders do not revert each other.
        brought_by: The sender whose package added the record. Only that sender can remove it.
        withdrawn: Whether a package, not the user, removed the record, so it may be added again.
        row_id: The row of an example or a list item, whose tables have no key column.
    """

    deliveries: dict[str, ReceivedVersion] = field(default_factory=dict)
    brought_by: str = ""
    withdrawn: bool = False
    row_id: int | None = None


EMPTY_RECEIPT = RecordReceipt()

_UPSERT_RECEIPT_SQL = (
    "INSERT INTO received (key, fields) VALUES (?, ?)"
    " ON CONFLICT (key) DO UPDATE SET fields = excluded.fields"
)
_RECEIPT_ADAPTER = TypeAdapter(RecordReceipt)
_RECORD_ADAPTER: TypeAdapter[PackageRecord] = TypeAdapter(PackageRecord)


def read_receipts(connection: Connection) -> dict[str, RecordReceipt]:
    """Return all receipts by key. A record that came only from lexicon.db has an empty one."""
    rows = connection.execute(select(received.c.key, received.c.fields))
    return {key: _RECEIPT_ADAPTER.validate_python(fields or {}) for key, fields in rows}


def write_receipts(connection: Connection, receipts: Mapping[str, RecordReceipt]) -> None:
    for key, receipt in receipts.items():
        fields = _RECEIPT_ADAPTER.serializer.to_python(receipt, mode="json")
        execute_sql(connection, _UPSERT_RECEIPT_SQL, key, serialise_json(fields))


def convert_to_tombstone(record: PackageRecord) -> PackageRecord:
    """Return `record` as a receipt stores it after its deletion."""
    fields = _RECORD_ADAPTER.dump_python(record, mode="json")
    return _RECORD_ADAPTER.validate_python(create_tombstone(fields))


def map_receipt_records(
    receipt: RecordReceipt, transform: Callable[[PackageRecord], PackageRecord]
) -> RecordReceipt:
    deliveries = {
        sender: ReceivedVersion(
            delivery.exported,
            transform(delivery.record),
            tuple(
                ExportedVersion(version.export_id, version.record and transform(version.record))
                for version in delivery.versions
            ),
        )
        for sender, delivery in receipt.deliveries.items()
    }
    return replace(receipt, deliveries=deliveries)


def resolve_hashes(record: PackageRecord, *sources: PackageRecord | None) -> PackageRecord:
    """Return `record` with each hashed line replaced by its text, if one of `sources` has it.

    A remaining hash equals no line of `sources`, so a merge treats it as a line that both removed.
    """
    if not any(line.startswith(HASH_PREFIX) for line in _list_redactable_lines(record)):
        return record
    lines_by_hash = {
        hash_text(line): line for source in sources for line in _list_redactable_lines(source)
    }

    def resolve_text(value: LabelledText) -> LabelledText:
        return replace(value, text=lines_by_hash.get(value.text, value.text))

    if isinstance(record, EntryRecord):
        lines = (lines_by_hash.get(line, line) for line in record.notes.split("\n"))
        meaning = record.meaning and Meaning(
            *map(resolve_text, record.meaning.values_by_field.values())
        )
        return replace(record, notes="\n".join(lines), meaning=meaning)
    if isinstance(record, FormRecord) and record.sense:
        return replace(record, sense=resolve_text(record.sense))
    return record


def _list_redactable_lines(record: PackageRecord | None) -> list[str]:
    if isinstance(record, EntryRecord):
        values = (record.meaning or Meaning()).values_by_field.values()
        return [*record.notes.split("\n"), *(value.text for value in values)]
    return [record.sense.text] if isinstance(record, FormRecord) and record.sense else []
