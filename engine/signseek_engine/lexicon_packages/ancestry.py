"""Comparison of a package with earlier packages of its own lineage, excluding other copies."""

from signseek_engine.lexicon_packages.manifest import PackageManifest
from signseek_engine.lexicon_packages.receipts import (
    EMPTY_RECEIPT,
    ExportedVersion,
    ReceivedVersion,
    RecordReceipt,
    convert_to_tombstone,
)
from signseek_engine.lexicon_packages.records import PackageRecord
from signseek_engine.lexicon_packages.three_way_merge import merge_three_way


class Ancestry:
    """Relates the received versions in `receipts` to the package that `manifest` describes."""

    def __init__(self, receipts: dict[str, RecordReceipt], manifest: PackageManifest) -> None:
        self._receipts = receipts
        self._manifest = manifest
        export_ids = manifest.lineage.export_ids
        self._export_id = export_ids[-1] if export_ids else ""
        self._ancestor_ids = set(export_ids)
        self._own_ids = set(export_ids[manifest.lineage.inherited_count :])

    def get_received_version(self, key: str) -> ReceivedVersion | None:
        return self._receipts.get(key, EMPTY_RECEIPT).deliveries.get(self._manifest.sender)

    def get_versions(self, key: str) -> list[ExportedVersion]:
        received_version = self.get_received_version(key)
        return received_version.get_versions() if received_version else []

    def find_ancestor(self, key: str) -> ExportedVersion | None:
        """Return the latest version from this lineage, or else one from an unknown lineage."""
        versions = self.get_versions(key)[::-1]
        ancestors = (version for version in versions if version.export_id in self._ancestor_ids)
        unknown = (version for version in versions if not version.export_id)
        return next(ancestors, None) or next(unknown, None)

    def find_exported_record(self, key: str) -> PackageRecord | None:
        """Return the record as this lineage last sent it, which proves that the sender held it."""
        ancestor = self.find_ancestor(key)
        return ancestor.record if ancestor and ancestor.export_id else None

    def is_from_other_copy(self, key: str) -> bool:
        """Return whether the first package that held the record is known not to be an ancestor."""
        versions = self.get_versions(key)
        export_id = versions[0].export_id if versions else ""
        return bool(export_id) and export_id not in self._ancestor_ids

    def may_delete(self, key: str) -> bool:
        """Return whether this lineage may delete `key`. A known copy cannot if it inherited it."""
        if self.find_exported_record(key) is None:
            return False
        is_copy = self._manifest.lineage.inherited_count > 0
        return not is_copy or self.get_versions(key)[0].export_id in self._own_ids

    def create_received_version(
        self, key: str, *, reset: bool = False, is_deleted: bool = False
    ) -> ReceivedVersion:
        """Apply this lineage's changes to the received record.

        `reset` discards its versions. `is_deleted` stores only a tombstone.
        """
        record = self._manifest.records[key]
        record = combined = convert_to_tombstone(record) if is_deleted else record
        versions = [] if reset else self.get_versions(key)
        ancestor = None if reset else self.find_ancestor(key)
        if versions and (previous := self.get_received_version(key)):
            if ancestor:  # the later package wins a conflict
                combined, _ = merge_three_way(ancestor.record, record, previous.record)
            else:  # either value may be the stale one, so only additions apply
                combined, _ = merge_three_way(None, previous.record, record)
        if (
            not ancestor
            or ancestor.record != record
            or (self._export_id and not ancestor.export_id)
        ):
            versions.append(ExportedVersion(self._export_id, record))
        compacted_versions = [
            ExportedVersion(version.export_id) if version.record == combined else version
            for version in versions
        ]
        return ReceivedVersion(self._manifest.exported, combined, tuple(compacted_versions))
