"""The summary of an import: row counts, the entries that it added or extended, and its flags."""

from dataclasses import dataclass, field

from signseek_engine.errors import SignSeekError
from signseek_engine.import_formats.preview import SkippedRow
from signseek_engine.import_formats.row import ImportRow
from signseek_engine.lexicon.edits.row_writer import ImportStatus, StoredRow

ImportOutcome = ImportStatus | SignSeekError


@dataclass
class ImportedEntry:
    """An entry that an import added or extended. Its first clip may resemble another entry."""

    gloss: str
    is_new: bool
    clip_count: int = 0
    lookalike_gloss: str = ""


@dataclass
class ImportSummary:
    """The outcomes of the rows imported so far.

    Attributes:
        entries_by_id: In row order. A flagged clip does not count as extending its entry.
        flagged: The rows whose clip looks much more like another entry, with that as the reason.
    """

    counts: dict[ImportStatus, int] = field(default_factory=lambda: dict.fromkeys(ImportStatus, 0))
    skipped: list[SkippedRow] = field(default_factory=list)
    entries_by_id: dict[int, ImportedEntry] = field(default_factory=dict)
    flagged: list[SkippedRow] = field(default_factory=list)

    def add_outcome(self, row: ImportRow, outcome: ImportOutcome) -> None:
        if isinstance(outcome, ImportStatus):
            self.counts[outcome] += 1
        else:
            self.skipped.append(SkippedRow(row, str(outcome)))

    def add_stored_row(self, row: ImportRow, stored_row: StoredRow) -> None:
        lookalike = stored_row.lookalike
        if lookalike and lookalike.contradicts_label:
            reason = f"It looks much more like “{lookalike.gloss}” than “{stored_row.gloss}”."
            self.flagged.append(SkippedRow(row, reason))
        elif stored_row.status is not ImportStatus.UNCHANGED:
            entry = self.entries_by_id.setdefault(
                stored_row.entry_id, ImportedEntry(stored_row.gloss, stored_row.is_new_entry)
            )
            entry.clip_count += stored_row.status is ImportStatus.EXAMPLE_ADDED
            if lookalike:
                entry.lookalike_gloss = lookalike.gloss

    @property
    def new_entries(self) -> list[ImportedEntry]:
        return [entry for entry in self.entries_by_id.values() if entry.is_new]

    @property
    def joined_entries(self) -> list[ImportedEntry]:
        return [entry for entry in self.entries_by_id.values() if not entry.is_new]

    def format_entry_lines(self) -> list[str]:
        """Return lines that name every new and joined entry, and the lookalikes among them."""
        groups = {"New entries": self.new_entries, "Joined an entry": self.joined_entries}
        return [
            f"{label} ({len(entries):,}): {', '.join(entry.gloss for entry in entries)}"
            for label, entries in groups.items()
            if entries
        ] + [
            f"“{entry.gloss}” is signed much like “{entry.lookalike_gloss}”."
            for entry in self.entries_by_id.values()
            if entry.lookalike_gloss
        ]

    @property
    def summary_text(self) -> str:
        counts = [(status.value, count) for status, count in self.counts.items() if count]
        return " ".join(
            f"{label}: {row_count:,}."
            for label, row_count in [*counts, ("Skipped", len(self.skipped))]
        )
