"""Writer for CSV files, with one row per form."""

import csv
import unicodedata
from pathlib import Path

from signseek_engine.export.selection import ExportSelection
from signseek_engine.lexicon.queries.entries import Entry, Form
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.meaning import MeaningField
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken

CSV_HEADER = [
    *("gloss", "words", "topics", "notes", *(aspect.column_name for aspect in Aspect)),
    *("unconfirmed", "videos", "credits", *(field.value for field in MeaningField), "sense"),
]
_ASPECTS = tuple(Aspect)  # iterating an enum is slow
_FORMULA_PREFIXES = ("=", "+", "-", "@")


def write_csv(
    selection: ExportSelection,
    output_path: Path,
    cancellation_token: CancellationToken = NULL_TOKEN,
) -> None:
    # Without a byte order mark, Excel decodes the file with the system's legacy code page.
    with output_path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(CSV_HEADER)
        for export_entry in selection.iter_entries(cancellation_token):
            writer.writerows(
                map(escape_formula, _build_csv_row(export_entry.entry, form))
                for form in export_entry.forms
            )


def escape_formula(cell: str) -> str:
    """Prefix `cell` with an apostrophe if a spreadsheet could evaluate it as a formula.

    Some spreadsheets ignore leading spaces, or accept full-width operators.
    """
    if not cell or (cell[0].isascii() and cell[0].isalnum()):
        return cell
    first_character = unicodedata.normalize("NFKC", cell.replace("\0", "").lstrip()[:1])
    return f"'{cell}" if first_character.startswith(_FORMULA_PREFIXES) else cell


def _build_csv_row(entry: Entry, form: Form) -> list[str]:
    text = entry.text
    values = form.description.most_likely_values
    labelled_texts = [*entry.meaning.values_by_field.items(), ("sense", form.sense)]
    unconfirmed = {
        "model-labelled": [
            *[name for name in ("words", "topics") if entry.model_labelled and getattr(text, name)],
            *[name for name, value in labelled_texts if value.model_labelled],
        ],
        "estimated": [
            aspect.column_name for aspect in values if aspect not in form.description.stated_aspects
        ],
    }
    return [
        text.gloss,
        ", ".join(text.words),
        ", ".join(text.topics),
        text.notes,
        *[values.get(aspect, "") for aspect in _ASPECTS],
        "; ".join(
            [f"{label}: {', '.join(names)}" for label, names in unconfirmed.items() if names]
        ),
        str(sum([bool(example.video_hash) for example in form.examples])),
        "; ".join({example.credit.display_text: None for example in form.examples}),
        *[value.text for _, value in labelled_texts],
    ]
