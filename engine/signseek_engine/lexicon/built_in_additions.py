"""Addition of a newer lexicon.db's entries and forms to a user's lexicon.

A record without a receipt is new. A missing one with a receipt was deleted, and stays deleted.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, exists, insert, select, update

from signseek_engine.import_formats.row import ASL_LEX_CODE_KEY
from signseek_engine.lexicon.database import get_property
from signseek_engine.lexicon.edits.entries import (
    add_entry_without_form,
    read_entry_text,
    update_entry_text,
)
from signseek_engine.lexicon.edits.forms import build_built_in_key_condition
from signseek_engine.lexicon.edits.meanings import read_meaning, set_meaning
from signseek_engine.lexicon.queries.entries import parse_meaning
from signseek_engine.lexicon.schema import (
    BUILT_IN_KEY_PREFIX,
    SENDER_PROPERTY,
    entries,
    examples,
    forms,
    received,
)
from signseek_engine.metadata.description import DESCRIBED_KEY_MARKER
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.meaning import Meaning

_CODE_COLUMN = forms.c.coding[ASL_LEX_CODE_KEY].as_string()
_INSERT_FORM, _INSERT_RECEIPT = insert(forms), insert(received)


class BuiltInAdder:
    """Adds each new record, or gives its key to the user's own record of that word or sign.

    A record that may have been in a package keeps its key, by which other lexicons know it.
    """

    def __init__(self, connection: Connection, built_in_connection: Connection) -> None:
        self._connection = connection
        self._built_in_connection = built_in_connection
        self._received_keys = set(connection.scalars(select(received.c.key)))
        self._has_sent_packages = get_property(connection, SENDER_PROPERTY) is not None
        self._entry_ids_by_key: dict[str, int] = dict(
            connection.execute(select(entries.c.key, entries.c.id)).all()
        )
        self._entry_ids_by_gloss_key: dict[str, list[int]] = defaultdict(list)
        for entry in connection.execute(
            select(*entries.c["id", "gloss_key"]).order_by(entries.c.id)
        ):
            self._entry_ids_by_gloss_key[entry.gloss_key].append(entry.id)
        coded_forms_query = select(_CODE_COLUMN.label("code"), *forms.c["id", "entry_id"])
        self._forms_by_code = {
            form.code: form for form in connection.execute(coded_forms_query) if form.code
        }
        recorded_query = (
            select(forms.c.entry_id).join(examples).where(~build_built_in_key_condition())
        )
        self._recorded_entry_ids = set(connection.scalars(recorded_query))

    def add_new_records(self) -> None:
        new_forms_by_entry_id = defaultdict(list)
        for form in self._built_in_connection.execute(select(forms).order_by(forms.c.id)):
            if form.key not in self._received_keys:
                new_forms_by_entry_id[form.entry_id].append(form)
        for entry in self._built_in_connection.execute(select(entries).order_by(entries.c.id)):
            new_forms = new_forms_by_entry_id[entry.id]
            if new_forms and entry.key not in self._received_keys:
                self._add_entry(entry, new_forms)
            # A receipt for a form that was never added would make a merge treat it as deleted.
            if entry_id := self._entry_ids_by_key.get(entry.key):
                for form in new_forms:
                    self._add_form(entry_id, form)

    def _add_entry(self, entry: Row[Any], new_forms: list[Row[Any]]) -> None:
        text = EntryText(entry.gloss, tuple(entry.words), tuple(entry.topics))
        meaning = parse_meaning(entry)
        # An import of ASL-LEX spells some glosses otherwise, but has the same codes.
        own_entry_ids = [
            *self._entry_ids_by_gloss_key[entry.gloss_key],
            *(own_form.entry_id for own_form in map(self._find_coded_form, new_forms) if own_form),
        ]
        adopted_ids = (
            row_id for row_id in own_entry_ids if self._adopt_key(entries, row_id, entry.key)
        )
        if entry_id := next(adopted_ids, None):
            _fill_blank_text(self._connection, entry_id, text, meaning)
        elif own_entry_ids and all(map(_is_described, new_forms)):
            return
        else:
            entry_id = add_entry_without_form(
                self._connection, text, entry.key, model_labelled=True, meaning=meaning
            )
            self._add_receipt(entry.key)
        self._entry_ids_by_key[entry.key] = entry_id

    def _add_form(self, entry_id: int, form: Row[Any]) -> None:
        if own_form := self._find_coded_form(form):
            self._adopt_key(forms, own_form.id, form.key)
        # The user's example probably shows a described sign, and is the better model.
        elif not (_is_described(form) and entry_id in self._recorded_entry_ids):
            self._connection.execute(
                _INSERT_FORM, form._asdict() | {"id": None, "entry_id": entry_id}
            )
            self._add_receipt(form.key)

    def _find_coded_form(self, form: Row[Any]) -> Row[Any] | None:
        return self._forms_by_code.get(form.coding.get(ASL_LEX_CODE_KEY))

    def _adopt_key(self, table: Table, row_id: int, key: str) -> bool:
        """Give `key` to a row that only this lexicon has. Return whether it is such a row."""
        is_local: ColumnElement[bool] = ~table.c.key.startswith(
            BUILT_IN_KEY_PREFIX
        ) & ~exists().where(received.c.key == table.c.key, received.c.fields.is_not(None))
        statement = update(table).where(table.c.id == row_id, is_local).values(key=key)
        if self._has_sent_packages or not self._connection.execute(statement).rowcount:
            return False
        self._add_receipt(key)
        return True

    def _add_receipt(self, key: str) -> None:
        self._received_keys.add(key)
        self._connection.execute(_INSERT_RECEIPT, {"key": key})


def _fill_blank_text(
    connection: Connection, entry_id: int, text: EntryText, meaning: Meaning
) -> None:
    set_meaning(connection, entry_id, read_meaning(connection, entry_id).merge_with(meaning))
    own_text = read_entry_text(connection, entry_id)
    if not (own_text.words or own_text.topics):
        update_entry_text(
            connection, entry_id, replace(own_text, words=text.words, topics=text.topics)
        )
        connection.execute(update(entries).filter_by(id=entry_id).values(model_labelled=True))


def _is_described(form: Row[Any]) -> bool:
    return DESCRIBED_KEY_MARKER in form.key
