"""Rebuilding of a lexicon's models after the network or lexicon.db has changed.

Built-in forms are refreshed by key, even if the user moved them to another entry. The user's models
are recomputed from their tracks. The user's edits, moves and deletions are preserved.
"""

from sqlalchemy import Connection, delete, insert, select, update

from signseek_engine.lexicon.built_in_additions import BuiltInAdder
from signseek_engine.lexicon.database import Lexicon, get_property, set_property
from signseek_engine.lexicon.edits.forms import build_blank_form_condition, delete_form
from signseek_engine.lexicon.form_models import recompute_form_model, update_estimated_description
from signseek_engine.lexicon.queries.catalogue import encode_mei
from signseek_engine.lexicon.schema import (
    BUILT_IN_KEY_PREFIX,
    FOLLOWS_BUILT_IN_PROPERTY,
    examples,
    forms,
    list_items,
    models,
    received,
    sketches,
)
from signseek_engine.util.progress import CancellationToken
from signseek_resources import BUILT_IN_LEXICON_PATH


def rebuild_models(
    lexicon: Lexicon, version_property: str, version: str, cancellation_token: CancellationToken
) -> None:
    with lexicon.begin_write_transaction() as connection:
        if get_property(connection, version_property) == version:
            return  # another process rebuilt the models before the lock was acquired
        modelled_forms_query = select(models.c.form_id).where(models.c.built_in.is_not(None))
        modelled_form_ids = set(connection.scalars(modelled_forms_query))
        for table in (models, sketches):
            connection.execute(delete(table))
        if connection.scalar(select(forms.c.id).where(forms.c.key.startswith(BUILT_IN_KEY_PREFIX))):
            with Lexicon(BUILT_IN_LEXICON_PATH).begin_read_transaction() as built_in_connection:
                if get_property(connection, FOLLOWS_BUILT_IN_PROPERTY):
                    BuiltInAdder(connection, built_in_connection).add_new_records()
                _refresh_built_in_forms(connection, built_in_connection)
        form_ids = connection.scalars(select(forms.c.id)).all()
        # The built-in model of a form without examples needs no computation.
        finished_query = modelled_forms_query.except_(select(examples.c.form_id))
        finished_form_ids = set(connection.scalars(finished_query))
        for completed_count, form_id in enumerate(form_ids):
            cancellation_token.report_progress(completed_count, len(form_ids))
            if form_id in finished_form_ids:
                update_estimated_description(connection, form_id)
            else:
                rebuild_form(connection, form_id)
        _delete_obsolete_built_in_forms(connection, modelled_form_ids)
        set_property(connection, version_property, version)


def rebuild_form(connection: Connection, form_id: int) -> None:
    """Recompute all data that is derived from the tracks of a form's examples."""
    for example_id, sign in recompute_form_model(connection, form_id).items():
        statement = update(examples).filter_by(id=example_id)
        connection.execute(statement.values(figure_mei=encode_mei(sign.hand_meis)))


def copy_built_in_form(
    connection: Connection, built_in_connection: Connection, form_id: int, form_key: str
) -> None:
    """Copy the model and sketch of `form_key` in lexicon.db, if it exists, to `form_id`."""
    for table in (models, sketches):
        for row in built_in_connection.execute(
            select(table).join(forms).where(forms.c.key == form_key)
        ):
            connection.execute(insert(table), {**row._asdict(), "form_id": form_id})


def _refresh_built_in_forms(connection: Connection, built_in_connection: Connection) -> None:
    form_ids_by_key = dict(connection.execute(select(forms.c.key, forms.c.id)).all())
    for table in (models, sketches):
        statement = insert(table)
        for row in built_in_connection.execute(select(table, forms.c.key).join(forms)):
            values = row._asdict()
            if form_id := form_ids_by_key.get(values.pop("key")):
                connection.execute(statement, values | {"form_id": form_id})


def _delete_obsolete_built_in_forms(connection: Connection, modelled_form_ids: set[int]) -> None:
    """Delete the built-in forms that lexicon.db no longer has, unless they hold user data.

    `modelled_form_ids` had a built-in model before the rebuild. Any other built-in key came in
    a package, possibly from a newer release, and is kept.
    """
    listed_form_ids = select(list_items.c.form_id).where(list_items.c.form_id.is_not(None))
    is_obsolete = (
        forms.c.key.startswith(BUILT_IN_KEY_PREFIX)
        & build_blank_form_condition()
        & ((forms.c.sense == "") | forms.c.model_labelled_sense)
        & forms.c.id.not_in(listed_form_ids)
    )
    for form_id, key in connection.execute(select(*forms.c["id", "key"]).where(is_obsolete)).all():
        if form_id in modelled_form_ids:
            delete_form(connection, form_id)
            connection.execute(delete(received).filter_by(key=key))  # a package may still use it
