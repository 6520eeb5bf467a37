"""Detection of forms that both sender and receiver created from the same video."""

from sqlalchemy import Connection, select, union, update

from signseek_engine.lexicon.schema import entries, examples, forms, received
from signseek_engine.lexicon_packages.records import (
    ExampleRecord,
    FormRecord,
    RecordsByKey,
    filter_records_by_type,
)


def assign_incoming_form_keys(connection: Connection, incoming_records: RecordsByKey) -> None:
    """Give each matching local form the incoming key, so that the merge does not duplicate it."""
    known_keys = set(connection.scalars(union(select(forms.c.key), select(received.c.key))))
    incoming_forms = filter_records_by_type(incoming_records, FormRecord)
    incoming_form_keys = {
        (incoming_forms[example.form].entry, example.origin): example.form
        for example in filter_records_by_type(incoming_records, ExampleRecord).values()
    }
    local_forms_query = (
        select(forms.c.key, entries.c.key, examples.c.origin)
        .select_from(examples.join(forms).join(entries))
        .where(forms.c.key.not_in(select(received.c.key)))
    )
    for local_key, entry_key, origin in connection.execute(local_forms_query).all():
        incoming_key = incoming_form_keys.get((entry_key, origin))
        if incoming_key and incoming_key not in known_keys and local_key not in incoming_records:
            connection.execute(update(forms).filter_by(key=local_key).values(key=incoming_key))
            known_keys.add(incoming_key)
