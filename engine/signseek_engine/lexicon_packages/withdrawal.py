"""Planning of the removal of records that a package's sender has merged or deleted."""

from dataclasses import replace

from signseek_engine.lexicon_packages.merge_plan import MergePlan
from signseek_engine.lexicon_packages.records import (
    EntryRecord,
    FormRecord,
    ListItemRecord,
    PackageRecord,
    filter_records_by_type,
    get_parent_key,
    get_referenced_keys,
    sort_records_by_dependency,
)
from signseek_engine.metadata.meaning import Meaning, format_surplus_notes


def plan_removals(plan: MergePlan) -> None:
    deleted_keys = plan.deleted_keys
    _apply_sender_entry_merges(plan, deleted_keys)
    for key in _find_removable_keys(plan, deleted_keys & plan.records.keys()):
        _remove_record(plan, key)
    for key, item in filter_records_by_type(plan.records, ListItemRecord).items():
        form = plan.records.get(item.form or "")
        if isinstance(form, FormRecord):
            plan.records[key] = replace(item, entry=form.entry)
        elif item.form or item.entry not in plan.records:
            entry_key = item.entry if item.entry in plan.records else None
            plan.records[key] = replace(item, entry=entry_key, form=None)


def _apply_sender_entry_merges(plan: MergePlan, deleted_keys: set[str]) -> None:
    """Repeat the sender's entry merges, moving local edits and stars to the target entry.

    An entry counts as merged if all of its forms have moved to other entries.
    """
    new_parent_keys = {
        form.entry: parent_key
        for key, form in filter_records_by_type(plan.local.records, FormRecord).items()
        if (parent_key := get_parent_key(plan.records[key])) != form.entry
    }
    child_keys = plan.group_keys_by_parent()
    target_keys = plan.merge_target_keys
    for old_key, new_key in new_parent_keys.items():
        base_forms = [
            plan.get_base_record(form) for form in child_keys[old_key] if form not in deleted_keys
        ]
        if old_key in plan.incoming.records or any(
            base and get_parent_key(base) == old_key for base in base_forms
        ):
            continue
        removed = plan.records[old_key]
        base = plan.get_base_record(old_key)
        target = plan.records.get(new_key)
        if (
            isinstance(removed, EntryRecord)
            and isinstance(target, EntryRecord)
            and isinstance(base, EntryRecord)
            and new_key in plan.incoming.records
        ):
            plan.records[new_key] = _merge_local_text(target, removed, base)
            target_keys[old_key] = new_key
    for key, record in plan.records.items():
        if isinstance(record, FormRecord | ListItemRecord) and record.entry in target_keys:
            plan.records[key] = replace(record, entry=target_keys[record.entry])
    plan.starred_keys = {target_keys.get(key, key) for key in plan.starred_keys}
    for key in target_keys:
        _remove_record(plan, key)


def _merge_local_text(target: EntryRecord, removed: EntryRecord, base: EntryRecord) -> EntryRecord:
    """Return `target` with the text that the user added to `removed` since `base`."""
    known_words = {base.gloss, target.gloss, *base.words}
    known_topics = set(base.topics)
    known_lines = {*base.notes.split("\n"), *target.notes.split("\n")}
    added_lines = [line for line in removed.notes.split("\n") if line not in known_lines]
    edited_meaning = Meaning().replace_values(
        {
            field: value
            for field, value in (removed.meaning or Meaning()).values_by_field.items()
            if value != getattr(base.meaning, field, None)
        }
    )
    meaning = (target.meaning or Meaning()).merge_with(edited_meaning)
    added_lines += format_surplus_notes(meaning, edited_meaning).splitlines()
    return replace(
        target,
        meaning=meaning,
        words=(
            *target.words,
            *(word for word in (removed.gloss, *removed.words) if word not in known_words),
        ),
        topics=(*target.topics, *(topic for topic in removed.topics if topic not in known_topics)),
        notes="\n".join([target.notes, *added_lines]),
    ).to_normalised()


def _find_removable_keys(plan: MergePlan, deleted_keys: set[str]) -> set[str]:
    """Return the subset of `deleted_keys` to remove.

    A record that the user has edited, starred, listed or added to is kept, with its descendants.
    """
    removable_keys = {
        key
        for key in deleted_keys - plan.starred_keys
        if not _is_locally_edited(plan.get_base_record(key), plan.local.records[key])
    }
    sorted_records = sort_records_by_dependency(plan.records)
    for key, record in reversed(sorted_records):
        if key not in removable_keys:
            removable_keys.difference_update(get_referenced_keys(record).values())
    for key, record in sorted_records:
        if get_parent_key(record) in deleted_keys and get_parent_key(record) not in removable_keys:
            removable_keys.discard(key)
    return removable_keys


def _is_locally_edited(base: PackageRecord | None, local: PackageRecord) -> bool:
    if isinstance(base, ListItemRecord) and isinstance(local, ListItemRecord):
        return local.form not in (None, base.form)  # `word` and `entry` change with other edits
    return local != base


def _remove_record(plan: MergePlan, key: str) -> None:
    plan.record_withdrawal(key)
    del plan.records[key]
