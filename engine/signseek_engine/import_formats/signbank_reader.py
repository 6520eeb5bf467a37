"""The CSV export of Global Signbank, whose columns depend on the dataset's languages."""

import re
from dataclasses import replace

from signseek_engine.import_formats.clip_locator import ClipLocator
from signseek_engine.import_formats.corpus_format import CellGetter, CorpusFormat
from signseek_engine.import_formats.row import ImportRow

# Notes are exported as `role: (published,count,text)`, joined by commas.
_NOTE_PATTERN = re.compile(
    r"([^:,]+): \((?:True|False),\d+,(.*?)\)(?:, (?=[^:,]+: \((?:True|False),)|$)", re.DOTALL
)


def _complete_signbank_row(row: ImportRow, get_cell: CellGetter, _: ClipLocator) -> ImportRow:
    notes = [f"{role}: {text}" for role, text in _NOTE_PATTERN.findall(row.notes)]
    return replace(
        row,
        gloss=row.gloss or get_cell("Annotation ID Gloss (English)"),
        notes="\n".join(notes) or row.notes,
    )


SIGNBANK_FORMAT = CorpusFormat("a Signbank export", {}, ["Signbank ID"], _complete_signbank_row)
