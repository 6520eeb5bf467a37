"""Three-way merge of one record. In a conflict, the local value takes precedence."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from signseek_engine.lexicon_packages.records import EntryRecord, PackageRecord
from signseek_engine.metadata.meaning import LabelledText, Meaning, MeaningField


def merge_three_way[RecordT: PackageRecord](
    base: RecordT | None, local: RecordT, incoming: RecordT
) -> tuple[RecordT, bool]:
    """Return the merged record, and whether any field had a conflict.

    If `base` is None, `incoming` only adds to `local`.
    """
    if local in (base, incoming):
        return incoming, False
    values: dict[str, Any] = {}
    has_conflict = False
    for name in (field.name for field in fields(local) if field.compare):
        base_value = getattr(base, name, None)
        local_value = getattr(local, name)
        incoming_value = getattr(incoming, name)
        if name == "notes":
            values[name] = "\n".join(
                _merge_sequences(*map(_split_lines, (base_value, local_value, incoming_value)))
            )
        elif name == "sense":
            values[name], is_conflict = _merge_labelled_text(
                base_value, local_value, incoming_value
            )
            has_conflict |= is_conflict
        elif name == "meaning":
            values[name], is_conflict = _merge_meaning(base_value, local_value, incoming_value)
            has_conflict |= is_conflict
        elif isinstance(local_value, tuple):
            values[name] = _merge_sequences(base_value or (), local_value, incoming_value)
        elif isinstance(local_value, dict):
            triples = {
                key: [
                    mapping.get(key) for mapping in (base_value or {}, local_value, incoming_value)
                ]
                for key in local_value | incoming_value
            }
            merged = {key: _merge_value(*triple) for key, triple in triples.items()}
            values[name] = {key: value for key, value in merged.items() if value is not None}
            has_conflict |= any(_is_conflict(*triple) for triple in triples.values())
        else:
            base_value = "" if base is None and local_value == "" else base_value
            values[name] = _merge_value(base_value, local_value, incoming_value)
            has_conflict |= _is_conflict(base_value, local_value, incoming_value)
    if isinstance(local, EntryRecord):
        values |= vars(replace(local, **values).text.to_normalised())
    return replace(local, **values), has_conflict


def _merge_meaning(
    base: Meaning | None, local: Meaning | None, incoming: Meaning | None
) -> tuple[Meaning | None, bool]:
    if local is None or incoming is None:
        return local or incoming, False
    results = [
        _merge_labelled_text(
            *(getattr(meaning, field, None) for meaning in (base, local, incoming))
        )
        for field in MeaningField
    ]
    merged = Meaning(*(value or LabelledText() for value, _ in results))
    return merged, any(is_conflict for _, is_conflict in results)


def _merge_labelled_text(
    base: LabelledText | None, local: LabelledText | None, incoming: LabelledText | None
) -> tuple[LabelledText | None, bool]:
    """Merge a text together with its provenance. A model's text never conflicts with a person's."""
    if local is None or incoming is None:
        return local or incoming, False
    if incoming in (base or LabelledText(), local):
        return local, False
    if local == (base or LabelledText()) or local.model_labelled:
        return incoming, False
    return local, not incoming.model_labelled


def _split_lines(text: str | None) -> list[str]:
    return text.split("\n") if text else []


def _merge_value(base: object, local: object, incoming: object) -> object:
    return incoming if local == base else local


def _is_conflict(base: object, local: object, incoming: object) -> bool:
    return base != local != incoming != base


def _merge_sequences(
    base: Sequence[str], local: Sequence[str], incoming: Sequence[str]
) -> tuple[str, ...]:
    """Merge words, topics or lines, applying the additions and removals of both sides."""
    if local == base:
        return tuple(incoming)
    removed = set(base) - set(incoming)
    known = {*base, *local}
    return (
        *(item for item in local if item not in removed),
        *(item for item in incoming if item not in known),
    )
