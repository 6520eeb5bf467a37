"""Merging of a package into an existing or a new lexicon."""

from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection, select

from signseek_engine.lexicon.backups.store import create_backup
from signseek_engine.lexicon.database import (
    LANGUAGE_PROPERTY,
    Lexicon,
    WriteTransactionFactory,
    get_property,
    set_property,
)
from signseek_engine.lexicon.driver_sql import get_driver_connection
from signseek_engine.lexicon.lifecycle import create_lexicon
from signseek_engine.lexicon.schema import (
    BUILT_IN_KEY_PREFIX,
    SENDER_PROPERTY,
    STARTER_LESSON_KEY_PREFIX,
    lists,
)
from signseek_engine.lexicon.text_index import defer_text_indexing
from signseek_engine.lexicon_packages.format_upgrade import complete_record
from signseek_engine.lexicon_packages.key_adoption import assign_incoming_form_keys
from signseek_engine.lexicon_packages.key_collisions import resolve_collisions
from signseek_engine.lexicon_packages.manifest import PackageManifest
from signseek_engine.lexicon_packages.merge_plan import MergePlan
from signseek_engine.lexicon_packages.plan_writer import apply_merge_plan
from signseek_engine.lexicon_packages.reader import PackageReader, open_package
from signseek_engine.lexicon_packages.receipts import map_receipt_records, resolve_hashes
from signseek_engine.lexicon_packages.records import (
    EntryRecord,
    ExampleRecord,
    PackageRecord,
    RecordsByKey,
    WordListRecord,
    filter_records_by_type,
    get_parent_key,
)
from signseek_engine.lexicon_packages.snapshot import (
    LexiconSnapshot,
    read_snapshot,
)
from signseek_engine.lexicon_packages.withdrawal import plan_removals
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken
from signseek_resources import BUILT_IN_LEXICON_PATH


@dataclass(frozen=True)
class MergeResult:
    """A summary of one merge. The counts are by record kind: entry, example or list.

    Attributes:
        conflict_names: The entries and lists in which a local change took precedence.
        skipped_names: The entries and lists with a record skipped because of a local deletion.
        is_outdated: Whether changes were ignored because a later package was already merged.
        mismatched_language: The package's language if it differs from the lexicon's, else empty.
        lesson_list_id: The package's word list, or of several the newest one that it added.
    """

    added_counts: Counter[str]
    changed_counts: Counter[str]
    removed_counts: Counter[str]
    conflict_names: list[str]
    skipped_names: list[str]
    is_outdated: bool
    mismatched_language: str
    lesson_list_id: int | None = None


def merge_package(
    lexicon: Lexicon,
    package: PackageReader,
    cancellation_token: CancellationToken = NULL_TOKEN,
    begin_transaction: WriteTransactionFactory | None = None,
) -> MergeResult:
    """Back up `lexicon`, then merge `package` into it in one transaction."""
    create_backup(lexicon.path)
    incoming = package.manifest
    with (
        (begin_transaction or lexicon.begin_write_transaction)() as connection,
        Lexicon(BUILT_IN_LEXICON_PATH).begin_read_transaction() as built_in_connection,
    ):
        assign_incoming_form_keys(connection, incoming.records)
        local = read_snapshot(connection, get_property(connection, SENDER_PROPERTY) or "")
        incoming = resolve_collisions(local, incoming)
        delivered_keys = {key for key, receipt in local.receipts.items() if receipt.deliveries}
        has_built_in_keys = any(
            key.startswith(BUILT_IN_KEY_PREFIX) for key in (*incoming.records, *delivered_keys)
        )
        built_in_records = (
            read_snapshot(built_in_connection, "").records if has_built_in_keys else {}
        )
        for key in delivered_keys & local.records.keys():
            _prepare_receipt(local, key, incoming.records.get(key), built_in_records.get(key))
        plan = MergePlan(local, incoming, built_in_records)
        plan.merge_incoming_records()
        plan_removals(plan)
        # A merge that changes nothing must not write, and rebuilding the index is a write.
        with (
            defer_text_indexing(get_driver_connection(connection))
            if plan.records != local.records
            else nullcontext()
        ):
            apply_merge_plan(connection, built_in_connection, package, plan, cancellation_token)
        language = get_property(connection, LANGUAGE_PROPERTY) or ""
        if incoming.language and not (language or local.records):
            set_property(connection, LANGUAGE_PROPERTY, incoming.language)
        lesson_list_id = _find_lesson_list_id(connection, plan)
    result = _build_merge_result(
        plan, incoming.language if has_language_mismatch(incoming, language) else ""
    )
    return replace(result, lesson_list_id=lesson_list_id)


def _find_lesson_list_id(connection: Connection, plan: MergePlan) -> int | None:
    keys = [
        key
        for key in filter_records_by_type(plan.incoming.records, WordListRecord)
        if key in plan.records
        and not (plan.incoming.whole and key.startswith(STARTER_LESSON_KEY_PREFIX))
    ]
    if not (keys := [key for key in keys if key not in plan.local.records] or keys):
        return None
    list_id: int = connection.scalars(select(lists.c.id).filter_by(key=keys[-1])).one()
    return list_id


def _prepare_receipt(
    local: LexiconSnapshot, key: str, incoming: PackageRecord | None, built_in: PackageRecord | None
) -> None:
    """Make the receipt of `key` comparable with the local and incoming records.

    A format 1 record gets the built-in meaning or sense, as both lexicons did in their migration.
    """
    local.receipts[key] = map_receipt_records(
        local.receipts[key],
        lambda record: complete_record(
            resolve_hashes(record, local.records[key], incoming), built_in
        ),
    )


def has_language_mismatch(manifest: PackageManifest, language: str) -> bool:
    return bool(language and manifest.language) and (
        language.casefold() != manifest.language.casefold()
    )


def create_lexicon_from_package(
    package_path: Path, lexicon_path: Path, cancellation_token: CancellationToken = NULL_TOKEN
) -> MergeResult:
    """Create a lexicon from a package. Never overwrite a file, nor leave one after a failure."""
    with open_package(package_path) as package:
        lexicon = create_lexicon(lexicon_path, package.manifest.language)
        try:
            return merge_package(lexicon, package, cancellation_token)
        except BaseException:
            lexicon_path.unlink()
            raise


def _build_merge_result(plan: MergePlan, mismatched_language: str) -> MergeResult:
    old_records = plan.local.records
    new_records = plan.records
    changed_root_keys = {
        _find_root_key(key, records)
        for records, other_records in [(old_records, new_records), (new_records, old_records)]
        for key in records
        if records[key] != other_records.get(key)
    }
    return MergeResult(
        added_counts=_count_by_kind(new_records.keys() - old_records.keys(), new_records),
        changed_counts=_count_by_kind(
            changed_root_keys & old_records.keys() & new_records.keys(), new_records
        ),
        removed_counts=_count_by_kind(old_records.keys() - new_records.keys(), old_records),
        conflict_names=_list_root_names(plan.conflict_keys, new_records),
        skipped_names=_list_root_names(plan.skipped_keys, plan.incoming.records),
        is_outdated=plan.is_outdated,
        mismatched_language=mismatched_language,
    )


def _find_root_key(key: str, records: RecordsByKey) -> str:
    """Return the key of the entry or word list that is or contains the record `key`."""
    return (
        _find_root_key(parent_key, records) if (parent_key := get_parent_key(records[key])) else key
    )


def _count_by_kind(keys: Iterable[str], records: RecordsByKey) -> Counter[str]:
    counted_types = EntryRecord | ExampleRecord | WordListRecord
    return Counter(records[key].kind for key in keys if isinstance(records[key], counted_types))


def _list_root_names(keys: list[str], records: RecordsByKey) -> list[str]:
    roots = [records[key] for key in dict.fromkeys(_find_root_key(key, records) for key in keys)]
    glosses = [root.gloss for root in roots if isinstance(root, EntryRecord)]
    return glosses + [root.name for root in roots if isinstance(root, WordListRecord)]
