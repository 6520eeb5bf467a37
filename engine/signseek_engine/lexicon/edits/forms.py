"""Write operations on forms: add, describe and delete."""

from collections.abc import Mapping
from uuid import uuid4

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    delete,
    exists,
    func,
    select,
    update,
)

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.driver_sql import insert_row
from signseek_engine.lexicon.form_models import recompute_form_model
from signseek_engine.lexicon.schema import BUILT_IN_KEY_PREFIX, examples, forms, models
from signseek_engine.metadata.description import ASPECT_VALUES, Aspect

_UPDATE_FORM = update(forms).filter_by(id=bindparam("form_id"))
_SELECT_HAS_FORM = select(exists().where(forms.c.entry_id == bindparam("entry_id")))


def add_form(connection: Connection, entry_id: int, key: str = "") -> int:
    row = {"key": key or uuid4().hex, "entry_id": entry_id, "stated": [], "coding": {}}
    return insert_row(connection, forms, row)


def set_form_description(
    connection: Connection,
    form_id: int,
    stated_values: Mapping[Aspect, str],
    coding: Mapping[str, str] | None = None,
) -> None:
    """Store the `stated_values` of a form, and re-estimate the aspects that they omit."""
    if store_form_description(connection, form_id, stated_values, coding):
        recompute_form_model(connection, form_id)


def store_form_description(
    connection: Connection,
    form_id: int,
    stated_values: Mapping[Aspect, str],
    coding: Mapping[str, str] | None,
) -> bool:
    """Return whether the form exists. The caller must then recompute its model."""
    for aspect, value in stated_values.items():
        if value not in ASPECT_VALUES[aspect]:
            raise LexiconError(f"{aspect} must be one of: {', '.join(ASPECT_VALUES[aspect])}.")
    row: dict[str, object] = {aspect.column_name: value for aspect, value in stated_values.items()}
    row["stated"] = [aspect.column_name for aspect in Aspect if aspect in stated_values]
    if coding is not None:
        row["coding"] = dict(coding)
    return bool(connection.execute(_UPDATE_FORM, {"form_id": form_id, **row}).rowcount)


def delete_form(connection: Connection, form_id: int) -> None:
    """Delete a form and its examples."""
    connection.execute(delete(examples).filter_by(form_id=form_id))
    statement = delete(forms).filter_by(id=form_id).returning(forms.c.entry_id)
    for entry_id in connection.scalars(statement).all():
        ensure_entry_has_form(connection, entry_id)


def ensure_entry_has_form(connection: Connection, entry_id: int) -> None:
    if not connection.scalar(_SELECT_HAS_FORM, {"entry_id": entry_id}):
        add_form(connection, entry_id)


def build_built_in_key_condition() -> ColumnElement[bool]:
    """Return the SQL condition that a form has a built-in key.

    Such a form identifies a sign even if this release's lexicon.db has no model for it.
    """
    return forms.c.key.startswith(BUILT_IN_KEY_PREFIX)


def build_blank_form_condition() -> ColumnElement[bool]:
    """Return the SQL condition that a form has no model, example, stated value or coding."""
    return (
        ~exists().where(models.c.form_id == forms.c.id)
        & ~exists().where(examples.c.form_id == forms.c.id)
        & (func.json_array_length(forms.c.stated) == 0)
        & (forms.c.coding == {})
    )
