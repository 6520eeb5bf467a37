"""Storage of import rows. An import only adds data and fills blank fields.

A receipt is stored for each row and clip, so that a repeated import restores neither the old gloss
of a renamed entry nor a removed word.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update
from sqlalchemy import Row as Record

from signseek_engine.clips.recording import Recording, compute_content_hash
from signseek_engine.errors import LexiconError, SignSeekError, UnreadableFileError
from signseek_engine.import_formats.row import ASL_LEX_CODE_KEY, ImportRow
from signseek_engine.lexicon.driver_sql import (
    execute_sql,
    get_driver_connection,
    insert_row,
    serialise_json,
)
from signseek_engine.lexicon.edits.entries import (
    add_entry_without_form,
    find_entry_ids_by_gloss,
    read_entry_text,
    update_entry_text,
)
from signseek_engine.lexicon.edits.examples import (
    NewExample,
    add_example_to_form,
    add_flagged_example,
    find_or_add_form_for_entries,
)
from signseek_engine.lexicon.edits.form_selection import (
    DescriptionsByGloss,
    find_form_by_description,
)
from signseek_engine.lexicon.edits.forms import add_form, set_form_description
from signseek_engine.lexicon.edits.imported_meanings import (
    find_or_add_form_for_sense,
    get_row_meaning,
    merge_row_meaning,
    merge_row_sense,
)
from signseek_engine.lexicon.edits.word_lists import add_list_item, add_word_list
from signseek_engine.lexicon.label_check import LabelChecker, Lookalike
from signseek_engine.lexicon.label_flags import LabelFlag
from signseek_engine.lexicon.schema import entries, examples, forms, lists, received
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.metadata.glosses import make_gloss_key
from signseek_engine.util.filesystem import sanitise_file_name

_RECEIPT_KEY_PREFIX = "import:"

_serialise_receipt_parts = json.JSONEncoder(sort_keys=True, default=vars).encode

_SELECT_FORM = select(forms).filter_by(id=bindparam("form_id"))
_SELECT_FIRST_FORM_ID = select(func.min(forms.c.id)).filter_by(entry_id=bindparam("entry_id"))


class ImportStatus(Enum):
    EXAMPLE_ADDED = "Examples added"
    EXAMPLE_FLAGGED = "Clips to confirm"
    ENTRY_ADDED = "Entries added without a video"
    ENTRY_UPDATED = "Entries added to"
    UNCHANGED = "Already there"


@dataclass(frozen=True)
class PreparedRow:
    """A validated row. `origin` is set if it has a clip, and `recording` if that clip is new."""

    row: ImportRow
    origin: str = ""
    recording: Recording | None = None


@dataclass(frozen=True)
class StoredRow:
    """The result of writing a row: its status, its entry, and a form that its clip resembles."""

    status: ImportStatus
    form_id: int
    entry_id: int
    gloss: str
    is_new_entry: bool = False
    lookalike: Lookalike | None = None


@dataclass(frozen=True)
class ImportState:
    """The state that the transactions of one import share."""

    descriptions_by_gloss: DescriptionsByGloss
    label_checker: LabelChecker = field(default_factory=LabelChecker)
    new_entry_ids_by_gloss_key: dict[str, int] = field(default_factory=dict)


class _FormReference(NamedTuple):
    id: int
    key: str
    entry_id: int
    gloss: str


def find_imported_example(
    connection: Connection, row: ImportRow, origin: str
) -> Record[Any, Any] | None:
    """Return the example imported from `origin` under `row.gloss`, even if since renamed."""
    receipt = _read_import_receipt(connection, _make_clip_receipt_key(row, origin))
    is_same_gloss: ColumnElement[bool] = (entries.c.gloss_key == make_gloss_key(row.gloss)) | (
        examples.c.id == receipt.get("example")
    )
    if row.target_entry_id:
        is_same_gloss = entries.c.id == row.target_entry_id
    elif row.starts_new_entry:
        is_same_gloss = examples.c.id == receipt.get("example")
    query = select(examples.c.id, examples.c.form_id).select_from(
        examples.join(forms).join(entries)
    )
    # A stored video differs from its original, and may itself be imported from a deck.
    is_same_clip = (examples.c.origin == origin) | (examples.c.video_hash == origin)
    return connection.execute(query.where(is_same_clip, is_same_gloss)).first()


class RowWriter:
    """A writer of import rows, valid for one transaction."""

    def __init__(self, connection: Connection, state: ImportState) -> None:
        self._connection = connection
        self._state = state

    def write_row(self, prepared: PreparedRow) -> StoredRow | SignSeekError:
        """Write a row and return the result, or roll it back and return the error."""
        # `begin_nested` would compile two new statements for every row.
        execute_sql(self._connection, "SAVEPOINT import_row")
        try:
            stored_row = self._apply_row(prepared)
        except (LexiconError, UnreadableFileError) as error:
            execute_sql(self._connection, "ROLLBACK TO import_row")
            execute_sql(self._connection, "RELEASE import_row")
            self.__dict__.pop("_list_ids_by_name", None)
            return error
        execute_sql(self._connection, "RELEASE import_row")
        if stored_row.is_new_entry:
            gloss_key = make_gloss_key(prepared.row.gloss)
            self._state.new_entry_ids_by_gloss_key[gloss_key] = stored_row.entry_id
        if stored_row.status is ImportStatus.EXAMPLE_ADDED:
            self._state.label_checker.reload_form(self._connection, stored_row.form_id)
        return stored_row

    def _apply_row(self, prepared: PreparedRow) -> StoredRow:
        connection = self._connection
        row = prepared.row
        receipt_key = _make_row_receipt_key(prepared)
        # Query again, because one source can contain the same clip twice.
        example = (
            find_imported_example(connection, row, prepared.origin) if prepared.origin else None
        )
        imported_form_key = _read_import_receipt(connection, receipt_key).get("form")
        if (
            imported_form_key
            and (example or not prepared.origin)
            and (form := self._find_form("key", imported_form_key))
        ):
            return StoredRow(ImportStatus.UNCHANGED, form.id, form.entry_id, form.gloss)
        initial_change_count = self._read_total_changes()
        status = ImportStatus.ENTRY_UPDATED
        lookalike = None
        is_new_entry = False
        if example:
            form_id = example.form_id
            self._merge_credit_fields(example.id, row)
        else:
            entry_ids = self._find_entry_ids(row)
            if is_new_entry := not entry_ids:
                entry_ids = [self._add_entry(row)]
                form_id = add_form(connection, entry_ids[0])
                status = ImportStatus.ENTRY_ADDED
            if prepared.origin:
                form_id, lookalike = self._add_example(prepared, entry_ids)
                is_flagged = lookalike and lookalike.contradicts_label
                status = ImportStatus.EXAMPLE_FLAGGED if is_flagged else ImportStatus.EXAMPLE_ADDED
            elif not is_new_entry or row.stated or row.coding:
                form_id = self._find_form_by_code(row) or self._find_or_add_described_form(
                    entry_ids, row
                )
        form = self._find_form("id", form_id)
        assert form
        if not is_new_entry:
            self._merge_entry_text(form.entry_id, row)
            merge_row_meaning(connection, form.entry_id, row)
        self._add_to_lists(form.entry_id, form.gloss, row)
        self._merge_form_fields(form.id, row)
        merge_row_sense(connection, form.id, row)
        if self._read_total_changes() == initial_change_count:
            status = ImportStatus.UNCHANGED
        else:
            _write_import_receipt(connection, receipt_key, {"form": form.key})
        return StoredRow(status, form.id, form.entry_id, form.gloss, is_new_entry, lookalike)

    def _find_form(self, column_name: Literal["id", "key"], value: object) -> _FormReference | None:
        query = (
            "SELECT forms.id, forms.key, entry_id, gloss"
            f" FROM forms JOIN entries ON entries.id = entry_id WHERE forms.{column_name} = ?"
        )
        rows = execute_sql(self._connection, query, value).fetchall()
        return _FormReference(*rows[0]) if rows else None

    def _add_entry(self, row: ImportRow) -> int:
        """Add the entry with all of its text, because every update rewrites the full-text index."""
        has_labelled_text = row.model_labelled and (
            row.text.to_normalised() != EntryText(row.gloss).to_normalised()
        )
        return add_entry_without_form(
            self._connection,
            row.text,
            model_labelled=has_labelled_text,
            meaning=get_row_meaning(row),
        )

    def _find_entry_ids(self, row: ImportRow) -> list[int]:
        """Return the entries that `row` may join. If there are none, it needs a new entry."""
        if row.target_entry_id:
            read_entry_text(self._connection, row.target_entry_id)  # raises if it was deleted
            return [row.target_entry_id]
        if row.starts_new_entry:
            entry_id = self._state.new_entry_ids_by_gloss_key.get(make_gloss_key(row.gloss))
            return [entry_id] if entry_id else []
        if form_id := self._find_form_by_code(row):
            return list(self._connection.scalars(select(forms.c.entry_id).filter_by(id=form_id)))
        entry_ids = find_entry_ids_by_gloss(self._connection, row.gloss)
        if len(entry_ids) < 2 and not row.is_case_sensitive:
            return entry_ids
        same_case_query = select(entries.c.id).where(
            entries.c.id.in_(entry_ids), entries.c.gloss == row.gloss
        )
        same_case_ids = list(self._connection.scalars(same_case_query.order_by(entries.c.id)))
        return same_case_ids if same_case_ids or row.is_case_sensitive else entry_ids

    def _add_example(
        self, prepared: PreparedRow, entry_ids: list[int]
    ) -> tuple[int, Lookalike | None]:
        connection = self._connection
        row = prepared.row
        recording = prepared.recording
        if not (recording and row.path):
            raise UnreadableFileError("Its example was deleted meanwhile. Import it again.")
        sign = recording.sign
        checker = self._state.label_checker
        lookalike = checker.find_lookalike(connection, sign.embedding, entry_ids) if sign else None
        flag = None
        if lookalike and lookalike.contradicts_label:
            # A description needs its final form. Otherwise, no form is added until confirmation.
            flag = LabelFlag(
                lookalike.form_id,
                is_form_provisional=not (row.stated or row.coding or row.sense.text),
            )
        if flag and flag.is_form_provisional:
            form_id = self._find_or_add_described_form(entry_ids, row)
        elif not (form_id := self._find_form_by_code(row) or 0):
            form_id = find_or_add_form_for_entries(connection, entry_ids, sign)
            form = connection.execute(_SELECT_FORM, {"form_id": form_id}).one()
            if row.coding.get(ASL_LEX_CODE_KEY) and form.coding.get(ASL_LEX_CODE_KEY):
                # A different ASL-LEX code denotes a different sign, however similar.
                form_id = add_form(connection, form.entry_id)
        example = NewExample(
            recording, sanitise_file_name(row.path.name), row.credit, row.handedness
        )
        if flag:
            add_flagged_example(connection, form_id, example, flag)
        else:
            add_example_to_form(connection, form_id, example)
        example_id = connection.scalar(select(func.max(examples.c.id)))
        _write_import_receipt(
            connection, _make_clip_receipt_key(row, prepared.origin), {"example": example_id}
        )
        return form_id, lookalike

    def _find_or_add_described_form(self, entry_ids: list[int], row: ImportRow) -> int:
        if not (row.stated or row.coding):
            if row.sense.text:
                return find_or_add_form_for_sense(self._connection, entry_ids, row.sense.text)
            parameters = {"entry_id": entry_ids[0]}
            return int(self._connection.scalars(_SELECT_FIRST_FORM_ID, parameters).one())
        form_id = find_form_by_description(
            self._connection, entry_ids, row, self._state.descriptions_by_gloss
        )
        return form_id or add_form(self._connection, entry_ids[0])

    def _merge_entry_text(self, entry_id: int, row: ImportRow) -> None:
        current_text = read_entry_text(self._connection, entry_id)
        if (
            merged_text := current_text.merge_with(replace(row.text, gloss=current_text.gloss))
        ) != current_text:
            was_model_labelled = self._connection.scalar(
                select(entries.c.model_labelled).filter_by(id=entry_id)
            )
            update_entry_text(self._connection, entry_id, merged_text)
            # An import does not imply that a person has reviewed the words and topics.
            if was_model_labelled or row.model_labelled:
                statement = update(entries).filter_by(id=entry_id).values(model_labelled=True)
                self._connection.execute(statement)

    def _add_to_lists(self, entry_id: int, gloss: str, row: ImportRow) -> None:
        for name in row.list_names:
            if make_gloss_key(name) not in self._list_ids_by_name:
                self._list_ids_by_name[make_gloss_key(name)] = add_word_list(self._connection, name)
            add_list_item(
                self._connection, self._list_ids_by_name[make_gloss_key(name)], gloss, entry_id
            )

    def _merge_form_fields(self, form_id: int, row: ImportRow) -> None:
        """Fill blank fields. A coding is applied in full or not at all, so two are never mixed."""
        if not (row.stated or row.coding):
            return
        form = self._connection.execute(_SELECT_FORM, {"form_id": form_id}).one()
        current_values = {
            aspect: getattr(form, aspect.column_name)
            for aspect in Aspect
            if aspect.column_name in form.stated
        }
        stated = {**row.stated, **current_values}
        coding = form.coding
        if (
            not (row.coding.keys() & coding.keys()) - {ASL_LEX_CODE_KEY}
            or ASL_LEX_CODE_KEY in row.coding
        ):
            coding = {**row.coding, **coding}
        if (stated, coding) != (current_values, form.coding):
            set_form_description(self._connection, form.id, stated, coding)
        if code := row.coding.get(ASL_LEX_CODE_KEY):
            self._form_ids_by_code[code] = form.id

    def _merge_credit_fields(self, example_id: int, row: ImportRow) -> None:
        for name, value in {**asdict(row.credit), "handedness": row.handedness}.items():
            if value:
                update_if_blank = update(examples).filter_by(id=example_id, **{name: ""})
                self._connection.execute(update_if_blank.values({name: value}))

    def _find_form_by_code(self, row: ImportRow) -> int | None:
        if row.target_entry_id or row.starts_new_entry:
            return None
        return (
            self._form_ids_by_code.get(code) if (code := row.coding.get(ASL_LEX_CODE_KEY)) else None
        )

    @cached_property
    def _form_ids_by_code(self) -> dict[str, int]:
        code = forms.c.coding[ASL_LEX_CODE_KEY].as_string()
        query = select(code, forms.c.id).where(code.is_not(None)).order_by(forms.c.id.desc())
        return dict(self._connection.execute(query).all())

    @cached_property
    def _list_ids_by_name(self) -> dict[str, int]:
        list_rows = self._connection.execute(select(lists).order_by(lists.c.id.desc()))
        return {make_gloss_key(row.name): row.id for row in list_rows}

    def _read_total_changes(self) -> int:
        return get_driver_connection(self._connection).total_changes


def _make_clip_receipt_key(row: ImportRow, origin: str) -> str:
    return _make_receipt_key(make_gloss_key(row.gloss), origin, *_get_entry_choice(row))


def _make_row_receipt_key(prepared: PreparedRow) -> str:
    row = prepared.row
    row_fields = [row.text, row.credit, row.handedness, row.list_names]
    # Omitted if blank, so that a receipt from version 0.1.0 still matches its row.
    if any(value.text for value in (row.sense, *row.meaning.values_by_field.values())):
        row_fields += [row.meaning, row.sense]
    return _make_receipt_key(
        prepared.origin, *row_fields, dict(row.stated), dict(row.coding), *_get_entry_choice(row)
    )


def _get_entry_choice(row: ImportRow) -> list[int | None]:
    """Return the receipt key parts for the entry that the user chose, or none by default."""
    return [row.target_entry_id] if row.target_entry_id or row.starts_new_entry else []


def _make_receipt_key(*parts: object) -> str:
    return _RECEIPT_KEY_PREFIX + compute_content_hash(_serialise_receipt_parts(parts).encode())[:32]


def _read_import_receipt(connection: Connection, key: str) -> dict[str, Any]:
    query = "SELECT fields FROM received WHERE key = ? AND fields IS NOT NULL"
    rows = execute_sql(connection, query, key).fetchall()
    return json.loads(rows[0][0]) if rows else {}


def _write_import_receipt(connection: Connection, key: str, fields: dict[str, Any]) -> None:
    statement = "UPDATE received SET fields = ? WHERE key = ?"
    if not execute_sql(connection, statement, serialise_json(fields), key).rowcount:
        insert_row(connection, received, {"key": key, "fields": fields})
