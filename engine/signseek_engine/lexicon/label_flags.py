"""Storage of label flags, which mark the imported examples that await the user's confirmation.

A flagged example is stored with its form, but is not displayed, matched or exported. A flag is
a receipt of the import, keyed by example ID, so undo and backups include it.
"""

from dataclasses import asdict, dataclass

from sqlalchemy import ColumnElement, Connection, Text, cast, delete, exists, insert, literal

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.schema import examples, received

_FLAG_KEY_PREFIX = "label-flag:"

IS_FLAG_OF_EXAMPLE = received.c.key == literal(_FLAG_KEY_PREFIX) + cast(examples.c.id, Text)


@dataclass(frozen=True)
class LabelFlag:
    """The flag of one example.

    Attributes:
        lookalike_form_id: The form of another entry that the example resembles.
        is_form_provisional: Whether to select the example's form again on confirmation.
    """

    lookalike_form_id: int
    is_form_provisional: bool


def build_unflagged_condition() -> ColumnElement[bool]:
    """Return the SQL condition that the enclosing query's example has no flag."""
    return ~exists().where(IS_FLAG_OF_EXAMPLE).correlate_except(received)


def add_label_flag(connection: Connection, example_id: int, flag: LabelFlag) -> None:
    row = {"key": f"{_FLAG_KEY_PREFIX}{example_id}", "fields": asdict(flag)}
    connection.execute(insert(received), row)


def pop_label_flag(connection: Connection, example_id: int) -> LabelFlag:
    """Delete and return the flag of `example_id`. Raise LexiconError if it has none."""
    statement = delete(received).filter_by(key=f"{_FLAG_KEY_PREFIX}{example_id}")
    if (fields := connection.scalar(statement.returning(received.c.fields))) is None:
        raise LexiconError(f"Clip {example_id} is not waiting to be confirmed.")
    return LabelFlag(**fields)
