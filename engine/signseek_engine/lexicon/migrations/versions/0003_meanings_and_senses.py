"""An entry's part of speech, definition and example sentence, a form's sense, and list order."""

import sqlite3
from contextlib import closing
from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Integer, Text

from signseek_engine.lexicon.connection import build_database_uri
from signseek_resources import BUILT_IN_LEXICON_PATH

revision = "0003"
down_revision = "0002"

_INDEXED_COLUMNS = ["plain_words", "plain_notes", "plain_definition", "plain_example"]
_TRIGGER_EVENTS = ["insert", "delete", "update"]


def upgrade() -> None:
    columns_by_table: dict[str, list[Column[Any]]] = {
        "entries": [
            *_define_text_columns("part_of_speech", "definition", "example_sentence"),
            Column("model_labelled_meaning", JSON, nullable=False, server_default="[]"),
            *_define_text_columns("plain_definition", "plain_example"),
        ],
        "forms": [
            *_define_text_columns("sense", "plain_sense"),
            Column("model_labelled_sense", Boolean, nullable=False, server_default="0"),
        ],
    }
    for event in _TRIGGER_EVENTS:
        op.execute(f"DROP TRIGGER entries_{event}")
    op.execute("DROP TABLE entry_terms")
    op.execute("DROP TABLE entry_text")
    for table_name, columns in columns_by_table.items():
        for column in columns:
            op.add_column(table_name, column)
        _copy_built_in_values(table_name, [column.name for column in columns])
    _create_text_index()
    op.add_column("list_items", Column("position", Integer, nullable=False, server_default="0"))


def _define_text_columns(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False, server_default="") for name in names]


def _copy_built_in_values(table_name: str, column_names: list[str]) -> None:
    """Fill `column_names` in the rows whose key lexicon.db has."""
    column_list = ", ".join(column_names)
    with closing(
        sqlite3.connect(build_database_uri(BUILT_IN_LEXICON_PATH, "ro"), uri=True)
    ) as source:
        if source.execute("SELECT version_num FROM alembic_version").fetchone()[0] < revision:
            return  # lexicon.db itself is being migrated
        rows = source.execute(f"SELECT {column_list}, key FROM {table_name}").fetchall()
    placeholders = ", ".join("?" * len(column_names))
    statement = f"UPDATE {table_name} SET ({column_list}) = ({placeholders}) WHERE key = ?"
    op.get_bind().exec_driver_sql(statement, rows)


def _create_text_index() -> None:
    column_list = ", ".join(_INDEXED_COLUMNS)
    new_values, old_values = (
        ", ".join(f"{row}.{name}" for name in ["id", *_INDEXED_COLUMNS]) for row in ("new", "old")
    )
    add_row = f"INSERT INTO entry_text (rowid, {column_list}) VALUES ({new_values});"
    remove_row = (
        f"INSERT INTO entry_text (entry_text, rowid, {column_list}) "
        f"VALUES ('delete', {old_values});"
    )
    op.execute(
        "CREATE VIRTUAL TABLE entry_text USING "
        f"fts5({column_list}, content=entries, content_rowid=id, columnsize=0)"
    )
    op.execute("CREATE VIRTUAL TABLE entry_terms USING fts5vocab(entry_text, col)")
    op.execute("INSERT INTO entry_text (entry_text) VALUES ('rebuild')")
    for event, body in zip(
        _TRIGGER_EVENTS, [add_row, remove_row, remove_row + add_row], strict=True
    ):
        op.execute(f"CREATE TRIGGER entries_{event} AFTER {event} ON entries BEGIN {body} END")
