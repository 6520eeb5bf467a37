"""Writing of a `MergePlan` to a lexicon, inside the caller's transaction."""

from base64 import b64decode
from dataclasses import asdict, replace
from functools import cache

from sqlalchemy import Connection, delete, exists, select, update
from sqlalchemy.dialects.sqlite import insert

from signseek_engine.lexicon import schema
from signseek_engine.lexicon.changes import record_unknown_change
from signseek_engine.lexicon.driver_sql import insert_row
from signseek_engine.lexicon.edits.entries import add_entry_without_form, update_entry_text
from signseek_engine.lexicon.edits.forms import (
    add_form,
    ensure_entry_has_form,
    store_form_description,
)
from signseek_engine.lexicon.edits.meanings import set_form_sense, set_meaning
from signseek_engine.lexicon.media import store_media
from signseek_engine.lexicon.rebuild import copy_built_in_form, rebuild_form
from signseek_engine.lexicon_packages.merge_plan import MergePlan
from signseek_engine.lexicon_packages.reader import PackageReader
from signseek_engine.lexicon_packages.receipts import write_receipts
from signseek_engine.lexicon_packages.records import (
    EntryRecord,
    ExampleRecord,
    FormRecord,
    ListItemRecord,
    PackageRecord,
    WordListRecord,
    filter_records_by_type,
    get_parent_key,
    sort_records_by_dependency,
)
from signseek_engine.lexicon_packages.snapshot import TABLES_BY_RECORD_TYPE
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.util.progress import CancellationToken
from signseek_engine.video.stripping import strip_stored_video

_MAX_TRACKED_RECORDS = 1000  # after more, a search reloads everything anyway


def apply_merge_plan(
    connection: Connection,
    built_in_connection: Connection,
    package: PackageReader,
    plan: MergePlan,
    cancellation_token: CancellationToken,
) -> None:
    old_records = plan.local.records
    new_records = plan.records
    row_ids = dict(plan.local.row_ids)
    records_to_write = [
        (key, record)
        for key, record in sort_records_by_dependency(new_records)
        if record != old_records.get(key)
    ]
    records_to_remove = [
        (key, record)
        for key, record in sort_records_by_dependency(old_records)
        if key not in new_records
    ]
    if len(records_to_write) > _MAX_TRACKED_RECORDS:
        record_unknown_change(connection)
    changed_keys = {key for key, _ in records_to_write + records_to_remove}
    parent_keys = {
        get_parent_key(records[key])
        for records in (old_records, new_records)
        for key in changed_keys & records.keys()
    }
    stale_form_keys = [
        key
        for key, form in filter_records_by_type(new_records, FormRecord).items()
        if key in parent_keys
        or (key in changed_keys and (key in old_records or _may_have_model(key, form)))
    ]
    total_count = len(records_to_write) + len(stale_form_keys)

    @cache
    def store_video(package_hash: str) -> str:
        video = strip_stored_video(package.read_media(schema.videos, package_hash))
        return store_media(connection, schema.videos, video)

    for completed_count, (key, record) in enumerate(records_to_write):
        cancellation_token.report_progress(completed_count, total_count)
        previous = old_records.get(key)
        if isinstance(record, ExampleRecord):
            _store_track(connection, package, record.track_hash)
            if isinstance(previous, ExampleRecord):
                video_hash = previous.video_hash
            else:
                video_hash = record.video_hash and store_video(record.video_hash)
            record = replace(record, video_hash=video_hash, file_name="")
        row_ids[key] = _write_record(connection, key, record, previous, row_ids)
        if isinstance(record, FormRecord):
            if record.sense and (previous or record.sense.text):
                set_form_sense(connection, row_ids[key], record.sense)
            if previous or record.stated or record.coding:
                store_form_description(connection, row_ids[key], record.stated, record.coding)
            if not previous and key.startswith(schema.BUILT_IN_KEY_PREFIX):
                copy_built_in_form(connection, built_in_connection, row_ids[key], key)
    for key in plan.starred_keys - plan.local.starred_keys:
        connection.execute(insert(schema.stars), {"entry_id": row_ids[key]})
    _move_reviews(connection, plan, row_ids)
    for key, record in reversed(records_to_remove):
        connection.execute(delete(TABLES_BY_RECORD_TYPE[type(record)]).filter_by(id=row_ids[key]))

    for completed_count, key in enumerate(stale_form_keys, start=len(records_to_write)):
        cancellation_token.report_progress(completed_count, total_count)
        rebuild_form(connection, row_ids[key])
    for key in filter_records_by_type(old_records, EntryRecord).keys() & parent_keys:
        if key in new_records:  # the plan has a form for each new entry
            ensure_entry_has_form(connection, row_ids[key])
    changed_receipts = {}
    for key, receipt in plan.receipts.items():
        if isinstance(new_records.get(key), ExampleRecord | ListItemRecord):
            receipt = replace(receipt, row_id=row_ids[key])
        if receipt != plan.local.receipts.get(key):
            changed_receipts[key] = receipt
    write_receipts(connection, changed_receipts)


def _may_have_model(key: str, form: FormRecord) -> bool:
    """Return whether a form without examples may have a built-in or described model."""
    return bool(form.stated or form.coding) or key.startswith(schema.BUILT_IN_KEY_PREFIX)


def _move_reviews(connection: Connection, plan: MergePlan, row_ids: dict[str, int]) -> None:
    """Move reviews to the entry that now has their sign, after the sender's merges and splits."""
    reviews, forms = schema.reviews, schema.forms
    for source_key, target_key in plan.merge_target_keys.items():
        statement = update(reviews).filter_by(entry_id=row_ids[source_key])
        connection.execute(statement.values(entry_id=row_ids[target_key]))
    statement = update(reviews).where(
        reviews.c.form_id == forms.c.id, reviews.c.entry_id != forms.c.entry_id
    )
    connection.execute(statement.values(entry_id=forms.c.entry_id))


def _store_track(connection: Connection, package: PackageReader, track_hash: str | None) -> None:
    table = schema.tracks
    if track_hash and not connection.scalar(select(exists().where(table.c.hash == track_hash))):
        store_media(connection, table, package.read_media(table, track_hash))


def _write_record(
    connection: Connection,
    key: str,
    record: PackageRecord,
    previous: PackageRecord | None,
    row_ids: dict[str, int],
) -> int:
    """Update the row for `key` if it is in `row_ids`, or else insert one. Return the row id."""
    table = TABLES_BY_RECORD_TYPE[type(record)]
    row_id = row_ids.get(key)
    if isinstance(record, EntryRecord):
        if row_id is None:
            return add_entry_without_form(
                connection,
                record.text,
                key,
                model_labelled=record.model_labelled,
                meaning=record.meaning,
            )
        update_entry_text(connection, row_id, record.text)
        if record.meaning:
            set_meaning(connection, row_id, record.meaning)
    if isinstance(record, FormRecord) and row_id is None:
        return add_form(connection, row_ids[record.entry], key)
    columns = _build_record_columns(key, record, row_ids)
    if row_id is None:
        return insert_row(connection, table, columns)
    if isinstance(previous, ExampleRecord):  # a record omits the file names that its row keeps
        columns = dict(columns.items() - _build_record_columns(key, previous, row_ids).items())
    connection.execute(update(table).filter_by(id=row_id).values(columns))
    return row_id


def _build_record_columns(
    key: str, record: PackageRecord, row_ids: dict[str, int]
) -> dict[str, object]:
    match record:
        case EntryRecord():
            return {"model_labelled": record.model_labelled}
        case FormRecord():
            return {"entry_id": row_ids[record.entry]}
        case ExampleRecord():
            columns = {
                name: value for name, value in asdict(record).items() if name in schema.examples.c
            }
            pixel_mei = b64decode(record.pixel_mei) if record.pixel_mei else None
            return columns | {"form_id": row_ids[record.form], "pixel_mei": pixel_mei}
        case WordListRecord():
            return {"key": key, "name": record.name}
        case ListItemRecord():
            return {
                "list_id": row_ids[record.list],
                "word": record.word,
                "word_key": make_gloss_key(record.word),
                "entry_id": row_ids.get(record.entry or ""),
                "form_id": row_ids.get(record.form or ""),
                "position": record.position,
            }
