"""Writer for packages of a whole lexicon, one word list or a subset of entries."""

import time
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from signseek_engine.clips.recording import compute_content_hash
from signseek_engine.export.exported_media import read_exported_media
from signseek_engine.export.selection import EntrySubset, ExportSelection
from signseek_engine.lexicon.queries.flagged_examples import query_flagged_examples
from signseek_engine.lexicon.schema import tracks, videos
from signseek_engine.lexicon_packages.lineage import record_export
from signseek_engine.lexicon_packages.manifest import (
    PACKAGE_FORMAT_VERSION,
    PackageManifest,
    serialise_manifest,
)
from signseek_engine.lexicon_packages.reader import MANIFEST_FILE_NAME, make_media_member_name
from signseek_engine.lexicon_packages.records import (
    EntryRecord,
    ExampleRecord,
    ListItemRecord,
    RecordsByKey,
    WordListRecord,
    filter_records_by_type,
    get_parent_key,
    sort_records_by_dependency,
)
from signseek_engine.lexicon_packages.snapshot import (
    LexiconSnapshot,
    get_or_create_sender_id,
    read_snapshot,
)
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken


def write_package(
    selection: ExportSelection,
    output_path: Path,
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> None:
    lexicon = selection.lexicon
    sender = get_or_create_sender_id(lexicon)
    is_whole_lexicon = selection.scope is None
    lineage = record_export(lexicon, sender)
    with lexicon.begin_read_transaction() as connection:
        snapshot = read_snapshot(connection, sender)
        flagged_ids = {flagged.example.id for flagged in query_flagged_examples(connection)}
    for key in filter_records_by_type(snapshot.records, ExampleRecord):
        if snapshot.row_ids[key] in flagged_ids:
            del snapshot.records[key]
    records = (
        snapshot.records if selection.scope is None else _select_records(snapshot, selection.scope)
    )
    media = dict.fromkeys(
        (table, media_hash)
        for example in filter_records_by_type(records, ExampleRecord).values()
        for table, media_hash in [(videos, example.video_hash), (tracks, example.track_hash)]
        if media_hash
    )
    manifest = PackageManifest(
        format=PACKAGE_FORMAT_VERSION,
        sender=sender,
        exported=time.time(),
        title=selection.title,
        language=lexicon.language,
        whole=is_whole_lexicon,
        records=records,
        lineage=lineage,
    )
    serialise_manifest(manifest)  # rejects an oversized manifest before any video is read
    exported_hashes: dict[str | None, str] = {}  # by stored hash; stripping may change a video
    member_names: set[str] = set()
    with ZipFile(output_path, "w") as archive:
        for completed_count, (table, media_hash) in enumerate(media):
            cancellation_token.report_progress(completed_count, len(media))
            data = read_exported_media(lexicon, table, media_hash)
            exported_hashes[media_hash] = compute_content_hash(data)
            member_name = make_media_member_name(table, exported_hashes[media_hash])
            if member_name not in member_names:
                member_names.add(member_name)
                archive.writestr(member_name, data)
        for key, example in filter_records_by_type(records, ExampleRecord).items():
            records[key] = replace(example, video_hash=exported_hashes.get(example.video_hash))
        archive.writestr(MANIFEST_FILE_NAME, serialise_manifest(manifest), ZIP_DEFLATED)


def _select_records(snapshot: LexiconSnapshot, scope: EntrySubset | int) -> RecordsByKey:
    """Return the records of a word list or subset, with its entries' forms and examples."""
    records = snapshot.records
    is_subset = isinstance(scope, EntrySubset)
    row_ids = set(scope.entry_ids) if isinstance(scope, EntrySubset) else {scope}
    selected_keys = {
        key
        for key, record in records.items()
        if isinstance(record, EntryRecord if is_subset else WordListRecord)
        and snapshot.row_ids[key] in row_ids
    }
    selected_keys |= {
        item.entry
        for item in filter_records_by_type(records, ListItemRecord).values()
        if item.list in selected_keys and item.entry
    }
    for key, record in sort_records_by_dependency(records):
        if get_parent_key(record) in selected_keys:
            selected_keys.add(key)
    return {key: record for key, record in records.items() if key in selected_keys}
