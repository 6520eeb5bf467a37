"""Storage of an import row's meaning and sense. They never replace a person's text."""

from dataclasses import replace
from functools import cache

from sqlalchemy import Connection, bindparam, select

from signseek_engine.import_formats.row import ImportRow
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.forms import add_form
from signseek_engine.lexicon.edits.meanings import read_meaning, set_form_sense, set_meaning
from signseek_engine.lexicon.queries.entries import parse_meaning, parse_sense
from signseek_engine.lexicon.schema import entries, forms
from signseek_engine.metadata.glosses import to_search_text
from signseek_engine.metadata.meaning import LabelledText, Meaning, MeaningField
from signseek_resources import BUILT_IN_LEXICON_PATH

_SELECT_SENSE = select(*forms.c["sense", "model_labelled_sense"]).filter_by(id=bindparam("form_id"))


def get_row_meaning(row: ImportRow) -> Meaning | None:
    """Return the meaning to store for `row`, or None if it has none."""
    return None if row.meaning == Meaning() else _verify_meaning_labels(row.meaning.to_normalised())


def merge_row_meaning(connection: Connection, entry_id: int, row: ImportRow) -> None:
    if incoming_meaning := get_row_meaning(row):
        current_meaning = read_meaning(connection, entry_id)
        if (meaning := current_meaning.merge_with(incoming_meaning)) != current_meaning:
            set_meaning(connection, entry_id, meaning)


def merge_row_sense(connection: Connection, form_id: int, row: ImportRow) -> None:
    if not row.sense.text:
        return
    incoming_sense = _verify_label(row.sense.to_normalised(), "sense")
    current_sense = parse_sense(connection.execute(_SELECT_SENSE, {"form_id": form_id}).one())
    if (sense := current_sense.merge_with(incoming_sense)) != current_sense:
        set_form_sense(connection, form_id, sense)


def find_or_add_form_for_sense(connection: Connection, entry_ids: list[int], sense: str) -> int:
    """Return the form with `sense`, or the only form if it has none, or else a new form."""
    query = select(*forms.c["id", "plain_sense"]).where(forms.c.entry_id.in_(entry_ids))
    form_rows = connection.execute(query.order_by(forms.c.id)).all()
    for form_id, plain_sense in form_rows:
        if plain_sense == to_search_text(sense) or (len(form_rows) == 1 and not plain_sense):
            return int(form_id)
    return add_form(connection, entry_ids[0])


def _verify_meaning_labels(meaning: Meaning) -> Meaning:
    verified = Meaning(
        *(_verify_label(value, field) for field, value in meaning.values_by_field.items())
    )
    # Most parts of speech occur in lexicon.db, so one is compared with that of its definition.
    if verified.part_of_speech.model_labelled:
        expected = _read_built_in_meanings().get(meaning.definition.text)
        if expected and expected.part_of_speech != verified.part_of_speech:
            return replace(verified, part_of_speech=LabelledText(verified.part_of_speech.text))
    return verified


def _verify_label(value: LabelledText, field_name: str) -> LabelledText:
    """Unmark a text that lexicon.db lacks: a person edited the cell, and left its mark."""
    if value.model_labelled and value.text not in _read_built_in_texts()[field_name]:
        return LabelledText(value.text)
    return value


@cache
def _read_built_in_meanings() -> dict[str, Meaning]:
    with Lexicon(BUILT_IN_LEXICON_PATH).begin_read_transaction() as connection:
        return {row.definition: parse_meaning(row) for row in connection.execute(select(entries))}


@cache
def _read_built_in_texts() -> dict[str, set[str]]:
    columns = [*(entries.c[field] for field in MeaningField), forms.c.sense]
    with Lexicon(BUILT_IN_LEXICON_PATH).begin_read_transaction() as connection:
        return {column.name: set(connection.scalars(select(column))) for column in columns}
