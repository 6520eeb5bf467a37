"""In-memory computation of a lexicon's contents after a merge. Nothing is written here."""

from collections import defaultdict
from dataclasses import replace
from operator import attrgetter

from signseek_engine.lexicon_packages.ancestry import Ancestry
from signseek_engine.lexicon_packages.format_upgrade import complete_record
from signseek_engine.lexicon_packages.manifest import PackageManifest, make_damaged_package_error
from signseek_engine.lexicon_packages.receipts import (
    EMPTY_RECEIPT,
    ReceivedVersion,
    RecordReceipt,
    convert_to_tombstone,
)
from signseek_engine.lexicon_packages.records import (
    EntryRecord,
    ExampleRecord,
    FormRecord,
    ListItemRecord,
    PackageRecord,
    RecordsByKey,
    filter_records_by_type,
    get_parent_key,
    sort_records_by_dependency,
)
from signseek_engine.lexicon_packages.snapshot import LexiconSnapshot
from signseek_engine.lexicon_packages.three_way_merge import merge_three_way
from signseek_engine.metadata.glosses import make_gloss_key


class MergePlan:
    """The target state of a merge.

    `records`, `receipts` and `starred_keys` start as copies of the local state, and are updated to
    the merged state. `conflict_keys` are the records in which a local change took precedence.
    `skipped_keys` are those not added because of a local deletion.
    """

    def __init__(
        self, local: LexiconSnapshot, incoming: PackageManifest, built_in_records: RecordsByKey
    ) -> None:
        self.local = local
        self.incoming = incoming
        self._built_in_records = built_in_records
        # A format 1 package changes no meaning or sense, so it gets those of the base record.
        completed_records = {
            key: complete_record(record, self.get_base_record(key), built_in_records.get(key))
            for key, record in incoming.records.items()
        }
        self.incoming = incoming = replace(incoming, records=completed_records)
        self.records = dict(local.records)
        self.receipts = dict(local.receipts)
        self.starred_keys = set(local.starred_keys)
        self.merge_target_keys: dict[str, str] = {}  # by the key of an entry that the sender merged
        self.conflict_keys: list[str] = []
        self.skipped_keys: list[str] = []
        self.is_outdated = False
        self._ancestry = Ancestry(local.receipts, incoming)
        self.deleted_keys = self._find_deleted_keys()
        self._local_duplicate_keys = {
            _make_duplicate_key(record)
            for key, record in local.records.items()
            if local.receipts.get(key, EMPTY_RECEIPT).brought_by != incoming.sender
            or not (key in incoming.records or key in self.deleted_keys)
        } - {None}
        # Maps an entry's key to the current parent of its forms, to follow local entry merges.
        self._current_entry_keys = {
            get_parent_key(self.get_base_record(key) or form): form.entry
            for key, form in filter_records_by_type(local.records, FormRecord).items()
        }

    def get_base_record(self, key: str) -> PackageRecord | None:
        """Return the record as it was before either side changed it, or None if unknown."""
        deliveries = self.local.receipts.get(key, EMPTY_RECEIPT).deliveries
        if self.incoming.sender in deliveries:
            return deliveries[self.incoming.sender].record
        if key in self._built_in_records or not deliveries:
            return self._built_in_records.get(key)
        return max(deliveries.values(), key=attrgetter("exported")).record

    def has_newer_version(self, key: str) -> bool:
        """Return whether a later package from the same sender has already delivered `key`."""
        received_version = self.local.receipts.get(key, EMPTY_RECEIPT).deliveries.get(
            self.incoming.sender
        )
        return received_version is not None and received_version.exported > self.incoming.exported

    def _find_deleted_keys(self) -> set[str]:
        """Return the keys that this lineage exported earlier and the incoming package lacks.

        A word list package can delete only descendants of the records that it contains.
        """
        incoming = self.incoming
        missing_records = {
            key: record
            for key, receipt in self.local.receipts.items()
            if receipt.brought_by == incoming.sender
            and key not in incoming.records
            and not self.has_newer_version(key)
            and self._ancestry.may_delete(key)
            and (record := self._ancestry.find_exported_record(key))
        }
        deleted_keys: set[str] = set()
        for key, record in sort_records_by_dependency(missing_records):
            parent_key = get_parent_key(record)
            if incoming.whole or parent_key in incoming.records or parent_key in deleted_keys:
                deleted_keys.add(key)
        return deleted_keys

    def record_received_version(self, key: str, received_version: ReceivedVersion) -> None:
        receipt = self.receipts.get(key, EMPTY_RECEIPT)
        deliveries = receipt.deliveries | {self.incoming.sender: received_version}
        self.receipts[key] = RecordReceipt(
            deliveries, receipt.brought_by, receipt.withdrawn, receipt.row_id
        )

    def record_withdrawal(self, key: str) -> None:
        exported = self.incoming.exported
        previous = self._ancestry.get_received_version(key)
        received_version = previous or ReceivedVersion(
            exported, self.get_base_record(key) or self.records[key]
        )
        self.record_received_version(key, replace(received_version, exported=exported))
        self.receipts[key] = replace(self.receipts[key], withdrawn=True)

    def merge_incoming_records(self) -> None:
        for key, record in sort_records_by_dependency(self.incoming.records):
            base = self.get_base_record(key)
            local = self.local.records.get(key)
            if any(existing and type(existing) is not type(record) for existing in (base, local)):
                raise make_damaged_package_error("it uses one key for two things")
            receipt = self.local.receipts.get(key)
            if self.has_newer_version(key):
                self.is_outdated |= base != (record if local else convert_to_tombstone(record))
            elif local:
                self._update_record(key, base, local)
            elif receipt and not receipt.withdrawn:
                tombstone = self._ancestry.create_received_version(key, is_deleted=True)
                self.record_received_version(key, tombstone)
                if (
                    key not in self._current_entry_keys
                    and _make_duplicate_key(record) not in self._local_duplicate_keys
                ):
                    self.skipped_keys.append(key)
            else:
                self._add_record(key, record)
        self._drop_new_entries_without_forms()

    def _update_record(self, key: str, base: PackageRecord | None, local: PackageRecord) -> None:
        received_version = self._ancestry.create_received_version(key)
        merged, has_conflict = merge_three_way(base, local, received_version.record)
        resolved = self._resolve_parent(merged)
        self.records[key] = resolved or _replace_parent(merged, get_parent_key(local))
        self.record_received_version(key, received_version)
        if has_conflict:
            self.conflict_keys.append(key)

    def _add_record(self, key: str, incoming: PackageRecord) -> None:
        if (record := self._resolve_parent(incoming)) is None:
            self.skipped_keys.append(key)
            return
        # Reset the versions, so that the copy that deleted a re-added record does not delete it.
        received_version = self._ancestry.create_received_version(key, reset=True)
        receipt = self.receipts.get(key, EMPTY_RECEIPT)
        if _make_duplicate_key(record) not in self._local_duplicate_keys:
            self.records[key] = record
            self.receipts[key] = RecordReceipt(
                receipt.deliveries, brought_by=self.incoming.sender, row_id=receipt.row_id
            )
        self.record_received_version(key, received_version)

    def _resolve_parent(self, record: PackageRecord) -> PackageRecord | None:
        """Return `record` with its current parent, or None if the user deleted the parent."""
        if isinstance(record, ListItemRecord) and record.entry and record.entry not in self.records:
            record = replace(record, entry=self._current_entry_keys.get(record.entry))
        parent_key = get_parent_key(record)
        if not parent_key or parent_key in self.records:
            return record
        return (
            _replace_parent(record, self._current_entry_keys[parent_key])
            if parent_key in self._current_entry_keys
            else None
        )

    def _drop_new_entries_without_forms(self) -> None:
        """Skip new entries with no form, such as one split from a locally deleted entry."""
        parent_keys = {
            form.entry for form in filter_records_by_type(self.records, FormRecord).values()
        }
        entry_keys = filter_records_by_type(self.records, EntryRecord).keys()
        for key in entry_keys - parent_keys - self.local.records.keys():
            del self.records[key], self.receipts[key]
            if key in self.local.receipts:
                self.receipts[key] = self.local.receipts[key]
            self.skipped_keys.append(key)

    def group_keys_by_parent(self) -> dict[str, list[str]]:
        """Return the keys of each record's children in the current plan, by parent key."""
        child_keys = defaultdict(list)
        for key, record in self.records.items():
            child_keys[get_parent_key(record)].append(key)
        return child_keys


def _replace_parent(record: PackageRecord, parent_key: str) -> PackageRecord:
    if isinstance(record, FormRecord):
        return replace(record, entry=parent_key)
    if isinstance(record, ExampleRecord):
        return replace(record, form=parent_key)
    return replace(record, list=parent_key) if isinstance(record, ListItemRecord) else record


def _make_duplicate_key(record: PackageRecord) -> tuple[str | None, ...] | None:
    """Return a key that is equal for the same video in a form, or the same word in a list."""
    if isinstance(record, ExampleRecord):
        return record.form, record.origin
    if isinstance(record, ListItemRecord):
        return record.list, make_gloss_key(record.word), record.entry
    return None
