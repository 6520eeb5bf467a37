"""Reading of a whole lexicon as package records, without its videos and tracks."""

from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import Connection, Table, select

from signseek_engine.clips.recording import compute_content_hash
from signseek_engine.errors import LexiconError
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon, get_property, set_property
from signseek_engine.lexicon.queries.entries import parse_meaning, parse_sense
from signseek_engine.lexicon.schema import SENDER_PROPERTY
from signseek_engine.lexicon_packages.receipts import RecordReceipt, read_receipts
from signseek_engine.lexicon_packages.records import (
    EntryRecord,
    ExampleRecord,
    FormRecord,
    ListItemRecord,
    PackageRecord,
    RecordsByKey,
    WordListRecord,
)
from signseek_engine.metadata.camera_angle import CameraAngle
from signseek_engine.metadata.credit import redact_source
from signseek_engine.metadata.description import Aspect

TABLES_BY_RECORD_TYPE: dict[type[PackageRecord], Table] = {
    EntryRecord: schema.entries,
    FormRecord: schema.forms,
    ExampleRecord: schema.examples,
    WordListRecord: schema.lists,
    ListItemRecord: schema.list_items,
}


@dataclass(frozen=True)
class LexiconSnapshot:
    records: RecordsByKey
    row_ids: dict[str, int]
    receipts: dict[str, RecordReceipt]
    starred_keys: set[str]


def get_or_create_sender_id(lexicon: Lexicon) -> str:
    """Return the random id by which receivers recognise packages from this lexicon."""
    with lexicon.begin_read_transaction() as connection:
        if sender := get_property(connection, SENDER_PROPERTY):
            return sender
    sender = uuid4().hex
    # A read-only lexicon gets a new sender id for each export, so it never withdraws records.
    with (
        suppress(LexiconError),
        lexicon.begin_write_transaction(update_data_version=False) as connection,
    ):
        set_property(connection, SENDER_PROPERTY, sender)
    return sender


def read_snapshot(connection: Connection, sender_id: str) -> LexiconSnapshot:
    """Read all records. The keys of local examples and list items derive from `sender_id`."""
    records: RecordsByKey = {}
    receipts = read_receipts(connection)
    row_ids = {}
    keys: dict[tuple[type[PackageRecord], int | None], str] = {
        (type(received_version.record), receipt.row_id): key
        for key, receipt in receipts.items()
        for received_version in receipt.deliveries.values()
        if receipt.row_id
    }

    def add_record(record: PackageRecord, row_id: int, key: str) -> None:
        key = keys.setdefault((type(record), row_id), key)
        records[key] = record
        row_ids[key] = row_id

    def derive_key(*parts: object) -> str:
        return compute_content_hash(repr((sender_id, *parts)).encode())[:32]

    queries = {
        record_type: select(table).order_by(table.c.id)
        for record_type, table in TABLES_BY_RECORD_TYPE.items()
    }
    for row in connection.execute(queries[EntryRecord]):
        words = tuple(row.words)
        topics = tuple(row.topics)
        add_record(
            EntryRecord(
                row.gloss, words, topics, row.notes, row.model_labelled, parse_meaning(row)
            ),
            row.id,
            row.key,
        )
    for row in connection.execute(queries[FormRecord]):
        stated = {
            aspect: getattr(row, aspect.column_name)
            for aspect in Aspect
            if aspect.column_name in row.stated
        }
        form = FormRecord(keys[EntryRecord, row.entry_id], stated, row.coding, parse_sense(row))
        add_record(form, row.id, row.key)
    for row in connection.execute(queries[ExampleRecord]):
        example = ExampleRecord(
            form=keys[FormRecord, row.form_id],
            origin=row.origin,
            video_hash=row.video_hash,
            track_hash=row.track_hash,
            view=CameraAngle(row.view),
            file_name="",
            signer=row.signer,
            source=redact_source(row.source),
            licence=row.licence,
            handedness=row.handedness,
            pixel_mei=row.pixel_mei and b64encode(row.pixel_mei).decode(),
        )
        add_record(example, row.id, derive_key(row.id, row.origin))
    for row in connection.execute(queries[WordListRecord]):
        add_record(WordListRecord(row.name), row.id, row.key)
    for row in connection.execute(queries[ListItemRecord]):
        entry_key = keys.get((EntryRecord, row.entry_id))
        form_key = keys.get((FormRecord, row.form_id))
        item = ListItemRecord(
            keys[WordListRecord, row.list_id], row.word, entry_key, form_key, row.position
        )
        add_record(item, row.id, derive_key(row.id, item.list))
    starred_keys = {
        keys[EntryRecord, entry_id] for entry_id in connection.scalars(select(schema.stars))
    }
    return LexiconSnapshot(records, row_ids, receipts, starred_keys)
