"""ASL-LEX's coding of handshape, location and movement, as extra training targets."""

import csv
from pathlib import Path

from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.import_formats.row import ASL_LEX_CODE_KEY
from signseek_engine.phonemes.sign_properties import SUPPLEMENTARY_PROPERTIES
from tools.training.built_in_text import read_tsv_rows

# Has a row only where an entry ID is not a readable gloss, or the sign has a known sense.
ASL_LEX_LABELS_PATH = Path(__file__).with_name("model_labelled_asl_lex.tsv")
SENSE_KEY = "Sense"

# Maps each gloss to its variants. A variant maps each property name to its value.
AslLexCoding = dict[str, list[dict[str, str]]]


def read_asl_lex_coding(table_path: Path) -> AslLexCoding:
    """Return the variants of each built-in gloss that ASL-LEX codes.

    A variant also has its `ASL_LEX_CODE_KEY`, a `SENSE_KEY` whose value may be empty, and those
    of `SUPPLEMENTARY_PROPERTIES` that apply to it.
    """
    labels_by_entry_id = {row["entry_id"]: row for row in read_tsv_rows(ASL_LEX_LABELS_PATH)}
    cells_by_code = read_cells_by_code(table_path)
    coding: AslLexCoding = {}
    for row in read_import_source(table_path).rows:
        cells = cells_by_code[row.coding[ASL_LEX_CODE_KEY]]
        # `EntryID` has the variant suffix, which the importer strips.
        label = labels_by_entry_id.get(
            cells["EntryID"].strip(), {"gloss": row.gloss.lower(), "sense": ""}
        )
        supplement = {
            name: value
            for name in SUPPLEMENTARY_PROPERTIES
            if (value := cells[f"{name}.2.0"]) not in ("", "NA", "0")
        }
        variant = {**row.coding, **supplement, SENSE_KEY: label["sense"]}
        coding.setdefault(label["gloss"], []).append(variant)
    return coding


def read_cells_by_code(table_path: Path) -> dict[str, dict[str, str]]:
    with table_path.open(newline="", encoding="latin-1") as file:
        return {row[ASL_LEX_CODE_KEY]: row for row in csv.DictReader(file)}
