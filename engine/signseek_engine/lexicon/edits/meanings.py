"""Write operations on the meaning of an entry and the sense of a form."""

from sqlalchemy import Connection, bindparam, select, update

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.queries.entries import parse_meaning
from signseek_engine.lexicon.schema import entries, forms
from signseek_engine.metadata.glosses import to_search_text
from signseek_engine.metadata.meaning import LabelledText, Meaning, MeaningField

_SELECT_ENTRY = select(entries).where(entries.c.id == bindparam("entry_id"))
_UPDATE_ENTRY = update(entries).where(entries.c.id == bindparam("entry_id"))
_UPDATE_FORM = update(forms).where(forms.c.id == bindparam("form_id"))


def read_meaning(connection: Connection, entry_id: int) -> Meaning:
    if (row := connection.execute(_SELECT_ENTRY, {"entry_id": entry_id}).first()) is None:
        raise LexiconError("That entry is no longer in the lexicon.")
    return parse_meaning(row)


def set_meaning(connection: Connection, entry_id: int, meaning: Meaning) -> None:
    connection.execute(_UPDATE_ENTRY, {"entry_id": entry_id, **build_meaning_columns(meaning)})


def build_meaning_columns(meaning: Meaning) -> dict[str, object]:
    meaning = meaning.to_normalised()
    return {
        **{field.value: value.text for field, value in meaning.values_by_field.items()},
        "model_labelled_meaning": meaning.model_labelled_fields,
        "plain_definition": to_search_text(
            f"{meaning.part_of_speech.text} {meaning.definition.text}"
        ),
        "plain_example": to_search_text(meaning.example_sentence.text),
    }


def set_meaning_field(
    connection: Connection, entry_id: int, value: LabelledText, *, field: MeaningField
) -> None:
    set_meaning(
        connection, entry_id, read_meaning(connection, entry_id).replace_values({field: value})
    )


def set_form_sense(connection: Connection, form_id: int, sense: LabelledText) -> None:
    sense = sense.to_normalised()
    row = {
        "sense": sense.text,
        "plain_sense": to_search_text(sense.text),
        "model_labelled_sense": sense.model_labelled,
    }
    connection.execute(_UPDATE_FORM, {"form_id": form_id, **row})
