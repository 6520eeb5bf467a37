"""Completion of format 1 records, which have no meaning or sense."""

from dataclasses import replace

from signseek_engine.lexicon_packages.records import EntryRecord, FormRecord, PackageRecord
from signseek_engine.metadata.meaning import LabelledText, Meaning


def complete_record(record: PackageRecord, *sources: PackageRecord | None) -> PackageRecord:
    """Fill an absent meaning or sense from the first of `sources` that has one, or with a blank."""
    if isinstance(record, EntryRecord) and record.meaning is None:
        meanings = (source.meaning for source in sources if isinstance(source, EntryRecord))
        return replace(record, meaning=next(filter(None, meanings), Meaning()))
    if isinstance(record, FormRecord) and record.sense is None:
        senses = (source.sense for source in sources if isinstance(source, FormRecord))
        return replace(record, sense=next(filter(None, senses), LabelledText()))
    return record
