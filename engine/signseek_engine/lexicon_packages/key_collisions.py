"""Mapping of incoming keys to local keys, for copies of a lexicon that were edited in parallel.

The key of an example or item is derived from its row id, which both copies allocate.
"""

from dataclasses import replace
from itertools import count

from signseek_engine.lexicon.receipt_redaction import hash_word
from signseek_engine.lexicon_packages.ancestry import Ancestry
from signseek_engine.lexicon_packages.manifest import PackageManifest
from signseek_engine.lexicon_packages.records import (
    ExampleRecord,
    FormRecord,
    ListItemRecord,
    PackageRecord,
    RecordsByKey,
    filter_records_by_type,
    get_parent_key,
)
from signseek_engine.lexicon_packages.snapshot import LexiconSnapshot


def resolve_collisions(local: LexiconSnapshot, incoming: PackageManifest) -> PackageManifest:
    """Return `incoming` with one key for each form, and distinct keys for distinct rows."""
    ancestry = Ancestry(local.receipts, incoming)
    form_keys = _match_forms(local, incoming.records, ancestry)
    records: RecordsByKey = {}
    for key, record in incoming.records.items():
        if isinstance(record, ExampleRecord | ListItemRecord):
            if record.form in form_keys:
                record = replace(record, form=form_keys[record.form])
            records[_resolve_key(key, record, local, incoming.records, ancestry)] = record
        else:
            records[form_keys.get(key, key)] = record
    return replace(incoming, records=records)


def _match_forms(
    local: LexiconSnapshot, incoming_records: RecordsByKey, ancestry: Ancestry
) -> dict[str, str]:
    """Map incoming to local keys for forms created from the same video in the same entry."""
    candidates = {
        (get_parent_key(local.records[example.form]), example.origin): example.form
        for example in filter_records_by_type(local.records, ExampleRecord).values()
        if example.form not in incoming_records and ancestry.is_from_other_copy(example.form)
    }
    matches: dict[str, str] = {}  # by local key, so that each is assigned once
    for example in filter_records_by_type(incoming_records, ExampleRecord).values():
        match = candidates.get((get_parent_key(incoming_records[example.form]), example.origin))
        if match and example.form not in local.records and example.form not in local.receipts:
            matches.setdefault(match, example.form)
    return {incoming_key: local_key for local_key, incoming_key in matches.items()}


def _resolve_key(
    key: str,
    record: PackageRecord,
    local: LexiconSnapshot,
    incoming_records: RecordsByKey,
    ancestry: Ancestry,
) -> str:
    """Probe `key`, `key+1`, ... for the record's own row, or else for an unused key."""
    probed_records: RecordsByKey = {}
    for index in count():
        candidate = f"{key}+{index}" if index else key
        if index and candidate in incoming_records:
            continue
        if ancestry.find_exported_record(candidate):
            return candidate
        received_version = ancestry.get_received_version(candidate)
        if not (
            existing := received_version.record
            if received_version
            else local.records.get(candidate)
        ):
            break
        probed_records[candidate] = existing
    matches = (
        probed_key
        for probed_key, other in probed_records.items()
        if _is_same_row(other, record, local, incoming_records)
    )
    return next(matches, candidate)


def _is_same_row(
    existing: PackageRecord,
    record: PackageRecord,
    local: LexiconSnapshot,
    incoming_records: RecordsByKey,
) -> bool:
    """Return whether one edit could have turned `existing` into `record`."""
    if isinstance(existing, ListItemRecord) and isinstance(record, ListItemRecord):
        is_same_entry = existing.entry is not None and existing.entry == record.entry
        return is_same_entry or hash_word(existing.word) == hash_word(record.word)
    if isinstance(existing, ExampleRecord) and isinstance(record, ExampleRecord):
        form = local.records.get(existing.form)
        return (
            existing.form in incoming_records
            or not isinstance(form, FormRecord)
            or form.entry in incoming_records
        )
    return True  # the merge rejects a key that is used for two record types
