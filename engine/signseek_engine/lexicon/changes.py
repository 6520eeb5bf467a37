"""Change tracking: which parts of a lexicon each write transaction modified."""

import threading
from dataclasses import dataclass
from enum import Flag, auto
from itertools import product

from sqlalchemy import Connection

from signseek_engine.lexicon import schema

_MAX_RECORDED_VERSIONS = 1000
_MAX_RECORDED_IDS = 200  # of one transaction


class LexiconChange(Flag):
    """The parts of a lexicon that one or more writes modified."""

    NONE = 0
    ENTRIES = auto()  # glosses, words, topics, notes and meanings
    FORMS = auto()  # forms, with their models, sketches and examples
    WORD_LISTS = auto()
    STARS = auto()
    PROPERTIES = auto()  # also written to publish downloaded examples to searches
    REVIEWS = auto()
    ALL = ENTRIES | FORMS | WORD_LISTS | STARS | PROPERTIES | REVIEWS


_TABLES_BY_CHANGE = {
    LexiconChange.ENTRIES: [schema.entries],
    LexiconChange.FORMS: [schema.forms, schema.models, schema.sketches, schema.examples],
    LexiconChange.WORD_LISTS: [schema.lists, schema.list_items],
    LexiconChange.STARS: [schema.stars],
    LexiconChange.PROPERTIES: [schema.properties],
    LexiconChange.REVIEWS: [schema.reviews],
}
# The columns whose values are recorded, with the field of `ChangeScope` that receives them.
_ID_COLUMNS = {
    "entry_ids": [schema.entries.c.id],
    "form_ids": [schema.forms.c.id, schema.models.c.form_id, schema.examples.c.form_id],
}
_ROWS_BY_EVENT = {"insert": ["new"], "update": ["old", "new"], "delete": ["old"]}


@dataclass(frozen=True)
class ChangeScope:
    """A change, with the IDs of the entries and forms that it touched. None means any of them."""

    change: LexiconChange = LexiconChange.NONE
    entry_ids: frozenset[int] | None = frozenset()
    form_ids: frozenset[int] | None = frozenset()

    def __or__(self, other: ChangeScope) -> ChangeScope:
        entry_ids, form_ids = (
            None if first is None or second is None else first | second
            for first, second in [
                (self.entry_ids, other.entry_ids),
                (self.form_ids, other.form_ids),
            ]
        )
        return ChangeScope(self.change | other.change, entry_ids, form_ids)


UNKNOWN_SCOPE = ChangeScope(LexiconChange.ALL, None, None)


def create_change_triggers(connection: Connection) -> None:
    """Create the temporary triggers for `read_change_scope`. They also fire on cascades."""
    statements = ["CREATE TEMP TABLE change_flags AS SELECT 0 AS flags"]
    statements += [f"CREATE TEMP TABLE changed_{name} (id)" for name in _ID_COLUMNS]
    for change, tables in _TABLES_BY_CHANGE.items():
        for table, (event, rows) in product(tables, _ROWS_BY_EVENT.items()):
            id_statements = "".join(
                f"INSERT INTO changed_{name} VALUES ({row}.{column.name});"
                for name, columns in _ID_COLUMNS.items()
                for column, row in product(columns, rows)
                if column.table is table
            )
            statements.append(
                f"CREATE TEMP TRIGGER change_flags_{table.name}_{event}"
                f" AFTER {event} ON main.{table.name} BEGIN"
                f" UPDATE change_flags SET flags = flags | {change.value}; {id_statements} END"
            )
    for statement in statements:
        connection.exec_driver_sql(statement)


def record_unknown_change(connection: Connection) -> None:
    """Count this transaction as a change to everything, and stop tracking its rows.

    A trigger makes SQLite journal each statement, which doubles the cost of an INSERT.
    """
    query = "SELECT name FROM sqlite_temp_master WHERE name GLOB 'change_flags_*'"
    for name in connection.exec_driver_sql(query).scalars().all():
        connection.exec_driver_sql(f"DROP TRIGGER {name}")
    connection.exec_driver_sql(f"UPDATE change_flags SET flags = {LexiconChange.ALL.value}")


def read_change_scope(connection: Connection) -> ChangeScope:
    def read_ids(name: str) -> frozenset[int] | None:
        query = f"SELECT DISTINCT id FROM changed_{name} LIMIT {_MAX_RECORDED_IDS + 1}"
        ids = frozenset(connection.exec_driver_sql(query).scalars())
        return ids if len(ids) <= _MAX_RECORDED_IDS else None

    flags = connection.exec_driver_sql("SELECT flags FROM change_flags").scalar_one()
    if flags == LexiconChange.ALL.value:
        return UNKNOWN_SCOPE
    return ChangeScope(LexiconChange(flags), read_ids("entry_ids"), read_ids("form_ids"))


class ChangeJournal:
    """The recent writes through one `Lexicon` object, in memory. Thread-safe.

    A data version that it did not record is from another writer, and counts as `ALL`.
    """

    def __init__(self, data_version: int) -> None:
        self._lock = threading.Lock()
        self._latest_version = data_version
        self._transitions: dict[int, tuple[int, ChangeScope]] = {}  # by new data version
        self._unreported_change = LexiconChange.NONE

    def record_transition(self, old_version: int, new_version: int, scope: ChangeScope) -> None:
        """Call this before the commit, so that no reader finds `new_version` unrecorded."""
        with self._lock:
            if old_version != self._latest_version:
                self._unreported_change = LexiconChange.ALL
            self._latest_version = new_version
            if new_version != old_version:
                self._transitions[new_version] = old_version, scope
            if len(self._transitions) > _MAX_RECORDED_VERSIONS:
                del self._transitions[next(iter(self._transitions))]

    def record_commit(self, change: LexiconChange) -> None:
        with self._lock:
            self._unreported_change |= change

    def pop_unreported_change(self) -> LexiconChange:
        """Return the union of the changes that were committed since the previous call."""
        with self._lock:
            change, self._unreported_change = self._unreported_change, LexiconChange.NONE
        return change

    def get_change_between(self, old_version: int, new_version: int) -> ChangeScope:
        """Return the union of the changes that led from `old_version` to `new_version`."""
        with self._lock:
            transitions = dict(self._transitions)
        total_scope = ChangeScope()
        while new_version != old_version:
            if new_version not in transitions:
                return UNKNOWN_SCOPE
            new_version, scope = transitions.pop(new_version)
            total_scope |= scope
        return total_scope
