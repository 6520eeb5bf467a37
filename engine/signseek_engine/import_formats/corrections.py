"""The user's corrections to the rows of an import preview."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from signseek_engine.import_formats.row import ImportRow


@dataclass(frozen=True)
class RowCorrection:
    """Overrides for one row. An empty `gloss` keeps the gloss that was parsed."""

    gloss: str = ""
    target_entry_id: int | None = None
    starts_new_entry: bool = False
    is_excluded: bool = False

    def apply_to_row(self, row: ImportRow) -> ImportRow:
        return replace(
            row,
            gloss=self.gloss or row.gloss,
            target_entry_id=self.target_entry_id,
            starts_new_entry=self.starts_new_entry,
        )


def make_row_key(row: ImportRow) -> Hashable:
    """Return a key that identifies `row` when its source is parsed again with other options."""
    return row.source_location, row.path, row.clip_range, row.gloss


def is_unlabelled_clip(row: ImportRow) -> bool:
    """Return whether `row` is a clip that has no gloss and no parse error."""
    return bool(row.path) and not (row.gloss or row.error_message)
