"""Parsing of a sheet's meaning and sense columns, with their marks in `unconfirmed`."""

import re
from collections.abc import Mapping
from dataclasses import replace

from signseek_engine.import_formats.column_mapping import ImportField
from signseek_engine.import_formats.row import ImportRow
from signseek_engine.metadata.meaning import LabelledText, Meaning, MeaningField

_MEANING_NAMES = {*MeaningField, "sense"}
_RELEVANT_FIELDS = [*map(ImportField, _MEANING_NAMES), ImportField.UNCONFIRMED]


def parse_meaning_cells(row: ImportRow, cells_by_field: Mapping[ImportField, str]) -> ImportRow:
    """Return `row` with its meaning and sense."""
    if not any(map(cells_by_field.get, _RELEVANT_FIELDS)):
        return row
    match = re.search("model-labelled:([^;]*)", cells_by_field[ImportField.UNCONFIRMED].lower())
    labelled_names = set(re.findall(r"\w+", match[1])) if match else set()

    def parse_cell(name: str) -> LabelledText:
        text = cells_by_field[ImportField(name)]
        return LabelledText(text.strip(), model_labelled=name in labelled_names)

    marks_only_meaning = bool(labelled_names) and labelled_names <= _MEANING_NAMES
    return replace(
        row,
        meaning=Meaning(*map(parse_cell, MeaningField)),
        sense=parse_cell("sense"),
        model_labelled=row.model_labelled and not marks_only_meaning,
    )
