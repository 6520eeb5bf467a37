"""Statements that run once for each row of an import or a merge, on the sqlite3 connection.

SQLAlchemy takes several times as long to execute even a prepared statement as SQLite does.
"""

import json
import sqlite3
from collections.abc import Mapping
from functools import cache

from sqlalchemy import JSON, Connection, Table

from signseek_engine.lexicon.connection import LexiconConnection

serialise_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def get_driver_connection(connection: Connection) -> LexiconConnection:
    driver_connection = connection.connection.dbapi_connection
    assert isinstance(driver_connection, LexiconConnection)
    return driver_connection


def execute_sql(connection: Connection, sql: str, *parameters: object) -> sqlite3.Cursor:
    """Execute `sql` in the transaction of `connection`. JSON columns are not converted."""
    driver_connection = get_driver_connection(connection)
    try:
        return driver_connection.execute(sql, parameters)
    except sqlite3.Error as error:
        vars(error)["database_path"] = driver_connection.path  # as in `record_error_path`
        raise


def insert_row(connection: Connection, table: Table, row: Mapping[str, object]) -> int:
    """Insert `row`, and return its ID."""
    sql, json_indices = _compile_insert(table, tuple(row))
    values = list(row.values())
    for index in json_indices:
        values[index] = serialise_json(values[index])
    return execute_sql(connection, sql, *values).lastrowid or 0


@cache
def _compile_insert(table: Table, column_names: tuple[str, ...]) -> tuple[str, list[int]]:
    """Return the statement, and the indices of its JSON columns."""
    columns = [table.c[name] for name in column_names]
    column_list = ", ".join(f'"{column.name}"' for column in columns)
    sql = f"INSERT INTO {table.name} ({column_list}) VALUES ({', '.join('?' * len(columns))})"
    return sql, [index for index, column in enumerate(columns) if isinstance(column.type, JSON)]
