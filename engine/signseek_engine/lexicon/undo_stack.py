"""Undo and redo for any edit, by restoring snapshots of the rows that it changed."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import batched
from typing import Any

from sqlalchemy import (
    Boolean,
    Connection,
    ForeignKey,
    Select,
    Table,
    exists,
    func,
    literal_column,
    select,
    text,
)

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.driver_sql import execute_sql
from signseek_engine.lexicon.media import MEDIA_REFERENCES
from signseek_engine.lexicon.receipt_redaction import redact_receipts
from signseek_engine.lexicon.undo_media import MediaKey, UndoMediaCache
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken

MAX_UNDO_STEPS = 100
_RESTORE_BATCH_SIZE = 1000

# A step holds no videos or tracks: those are in `UndoMediaCache`.
_UNDOABLE_TABLES = [
    *(schema.entries, schema.forms, schema.models, schema.sketches, schema.examples),
    *(schema.lists, schema.list_items, schema.received, schema.stars, schema.reviews),
]
_FOREIGN_KEYS = [key for table in _UNDOABLE_TABLES for key in table.foreign_keys]
# These receipts are redacted in the step, or a later `erase_deleted_data` would conflict with its
# undo.
_IS_RECEIPT_IN_STEP = literal_column(
    "received.id IN (SELECT id FROM change_log_received"
    " UNION SELECT id FROM received WHERE key IN (SELECT key FROM change_log_entries"
    " UNION SELECT key FROM change_log_forms UNION SELECT key FROM change_log_lists)"
    " UNION SELECT id FROM received WHERE EXISTS (SELECT 1 FROM change_log_examples WHERE existed"
    " UNION ALL SELECT 1 FROM change_log_list_items WHERE existed)"
    " AND json_extract(fields, '$.row_id') IN (SELECT id FROM change_log_examples"
    " UNION SELECT id FROM change_log_list_items))",
    Boolean,
)

# Rows by table and ID. None denotes an absent row.
_RowSnapshot = dict[tuple[Table, int], tuple[object, ...] | None]


@dataclass(eq=False)
class UndoStep:
    """One user action, made of one transaction or, like an import, of several."""

    name: str
    rows_before: _RowSnapshot = field(default_factory=dict)
    rows_after: _RowSnapshot = field(default_factory=dict)


class UndoStack:
    """The undo history of one window. Thread-safe."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._lock = threading.Lock()
        self._undo_steps: list[UndoStep] = []
        self._redo_steps: list[UndoStep] = []
        self._media_cache = UndoMediaCache()

    def close(self) -> None:
        """Discard every step and the copies of deleted media."""
        with self._lock:
            self._undo_steps = []
            self._redo_steps = []
            self._media_cache.close()

    @property
    def undo_redo_names(self) -> tuple[str, str]:
        """The names of the next steps to undo and to redo. A name is empty if there is no step."""
        undo_name, redo_name = (
            "".join(step.name for step in steps[-1:])
            for steps in (self._undo_steps, self._redo_steps)
        )
        return undo_name, redo_name

    @contextmanager
    def begin_undoable_transaction(self, step: UndoStep) -> Iterator[Connection]:
        """Yield a connection in a write transaction, and record its changes in `step`."""
        with self._lock:
            with self._lexicon.begin_write_transaction() as connection:
                _create_change_log_triggers(connection)
                yield connection
                redact_receipts(connection, _IS_RECEIPT_IN_STEP)
                rows_before = _read_original_rows(connection)
                rows_after = _read_current_rows(connection, rows_before)
                self._media_cache.save_media(
                    connection, _find_released_media(rows_before, rows_after)
                )
            if rows_before == rows_after:
                return
            step.rows_after |= rows_after
            for row_key, row in rows_before.items():
                step.rows_before.setdefault(row_key, row)
            other_steps = [other for other in self._undo_steps if other is not step]
            self._undo_steps = [*other_steps, step][-MAX_UNDO_STEPS:]
            self._redo_steps.clear()

    def undo(self, cancellation_token: CancellationToken = NULL_TOKEN) -> str:
        return self._revert_last_step(self._undo_steps, self._redo_steps, cancellation_token)

    def redo(self, cancellation_token: CancellationToken = NULL_TOKEN) -> str:
        return self._revert_last_step(self._redo_steps, self._undo_steps, cancellation_token)

    def _revert_last_step(
        self,
        source_steps: list[UndoStep],
        target_steps: list[UndoStep],
        cancellation_token: CancellationToken,
    ) -> str:
        with self._lock:
            if not source_steps:
                return ""
            step = source_steps[-1]
            with self._lexicon.begin_write_transaction() as connection:
                is_unchanged = _read_current_rows(connection, step.rows_after) == step.rows_after
                _create_change_log_triggers(connection)
                if is_unchanged:
                    required_media = _find_released_media(step.rows_before, step.rows_after)
                    self._media_cache.restore_media(connection, required_media)
                    _restore_rows(connection, step.rows_before, cancellation_token)
                original_rows = _read_original_rows(connection)
                inverse_step = UndoStep(
                    step.name, original_rows, _read_current_rows(connection, original_rows)
                )
                if not is_unchanged or any(
                    _has_dangling_reference(connection, foreign_key, inverse_step.rows_after)
                    for foreign_key in _FOREIGN_KEYS
                ):
                    source_steps.pop()
                    raise LexiconError(
                        f"“{step.name}” cannot be reverted, as an import, a download or another "
                        "window has changed the same signs since. A backup may hold them."
                    )
                self._media_cache.save_media(
                    connection, _find_released_media(original_rows, inverse_step.rows_after)
                )
            source_steps.pop()
            target_steps.append(inverse_step)
            return step.name


def _find_released_media(before: _RowSnapshot, after: _RowSnapshot) -> Iterator[MediaKey]:
    """Yield the media that an example references in `before` but not in `after`."""
    for media_table, column in MEDIA_REFERENCES.items():
        column_index = schema.examples.c.keys().index(column.name)
        for (table, row_id), old_row in before.items():
            if table is schema.examples and old_row and old_row[column_index]:
                new_row = after[table, row_id]
                if not new_row or new_row[column_index] != old_row[column_index]:
                    yield media_table, str(old_row[column_index])


@cache
def _get_primary_key_name(table: Table) -> str:
    return table.primary_key.columns[0].name


@cache
def _format_column_list(table: Table, prefix: str = "") -> str:
    return ", ".join(f'{prefix}"{column.name}"' for column in table.c)


def _create_change_log_triggers(connection: Connection) -> None:
    """Create temporary triggers that log each row's previous state until the connection closes."""
    for table in _UNDOABLE_TABLES:
        log_table = f"change_log_{table.name}"
        connection.exec_driver_sql(
            f"CREATE TEMP TABLE {log_table} (existed, {_format_column_list(table)})"
        )
        key_name = _get_primary_key_name(table)
        log_new_row = f"INSERT INTO {log_table} (existed, {key_name}) VALUES (0, new.{key_name})"
        log_old_row = f"INSERT INTO {log_table} VALUES (1, {_format_column_list(table, 'old.')})"
        for event, statement in [
            ("insert", log_new_row),
            ("update", log_old_row),
            ("delete", log_old_row),
        ]:
            connection.exec_driver_sql(
                f"CREATE TEMP TRIGGER {log_table}_{event} AFTER {event} ON main.{table.name} "
                f"BEGIN {statement}; END"
            )


def _read_original_rows(connection: Connection) -> _RowSnapshot:
    rows: _RowSnapshot = {}
    for table in _UNDOABLE_TABLES:
        log_rows = execute_sql(connection, f"SELECT * FROM change_log_{table.name} ORDER BY rowid")
        for existed, *row in log_rows:
            rows.setdefault((table, row[0]), tuple(row) if existed else None)
    return rows


def _read_current_rows(connection: Connection, row_keys: _RowSnapshot) -> _RowSnapshot:
    rows: _RowSnapshot = dict.fromkeys(row_keys)
    for table, row_ids in _group_ids_by_table(row_keys).items():
        query = f"SELECT {_format_column_list(table)} {_format_id_filter(table)}"
        for row in execute_sql(connection, query, str(row_ids)):
            rows[table, row[0]] = row
    return rows


def _group_ids_by_table(row_keys: Iterable[tuple[Table, int]]) -> dict[Table, list[int]]:
    ids_by_table = defaultdict(list)
    for table, row_id in row_keys:
        ids_by_table[table].append(row_id)
    return ids_by_table


def _format_id_filter(table: Table) -> str:
    """Return FROM and WHERE clauses whose parameter is a JSON array of row IDs."""
    key_name = _get_primary_key_name(table)
    return f"FROM {table.name} WHERE {key_name} IN (SELECT value FROM json_each(?))"


def _restore_rows(
    connection: Connection, rows: _RowSnapshot, cancellation_token: CancellationToken
) -> None:
    """Write `rows` to their tables. Deletions run last, because they cascade to child rows."""
    connection.execute(text("PRAGMA defer_foreign_keys = ON"))
    sorted_items = sorted(rows.items(), key=lambda item: item[1] is None)
    for index, batch in enumerate(batched(sorted_items, _RESTORE_BATCH_SIZE, strict=False)):
        cancellation_token.report_progress(index * _RESTORE_BATCH_SIZE, len(rows))
        for (table, _), row in batch:
            if row:
                execute_sql(connection, _format_upsert(table), *row)
        for table, row_ids in _group_ids_by_table(key for key, row in batch if not row).items():
            execute_sql(connection, f"DELETE {_format_id_filter(table)}", str(row_ids))


@cache
def _format_upsert(table: Table) -> str:
    columns = _format_column_list(table)
    return (
        f"INSERT INTO {table.name} ({columns}) VALUES ({', '.join('?' * len(table.c))})"
        f" ON CONFLICT ({_get_primary_key_name(table)})"
        f" DO UPDATE SET ({columns}) = ({_format_column_list(table, 'excluded.')})"
    )


def _has_dangling_reference(
    connection: Connection, foreign_key: ForeignKey, rows: _RowSnapshot
) -> bool:
    """Return whether a restored row has no parent, or a deleted row left an orphan.

    SQLite's `foreign_key_check` would scan the whole file.
    """
    child = foreign_key.parent
    parent = foreign_key.column
    restored_ids = [row_id for (table, row_id), row in rows.items() if table is child.table and row]
    deleted_ids = [
        row_id for (table, row_id), row in rows.items() if table is parent.table and not row
    ]
    orphans = select(child).where(child.is_not(None), ~exists().where(parent == child))
    return any(
        connection.execute(orphans.where(column.in_(_build_id_subquery(ids))).limit(1)).first()
        for column, ids in [
            (child.table.c[_get_primary_key_name(child.table)], restored_ids),
            (child, deleted_ids),
        ]
        if ids
    )


def _build_id_subquery(ids: list[int]) -> Select[Any]:
    """Select `ids` from one JSON array, because SQLite limits the number of parameters."""
    return select(func.json_each(str(ids)).table_valued("value"))
