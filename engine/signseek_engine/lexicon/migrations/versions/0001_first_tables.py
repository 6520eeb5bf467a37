"""Entries with their forms, examples and videos, lists, and the text index."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, LargeBinary, Text
from sqlalchemy.schema import SchemaItem

revision = "0001"
down_revision = None

_INDEX = (
    "INSERT INTO entry_text (rowid, plain_words, plain_notes) "
    "VALUES (new.id, new.plain_words, new.plain_notes);"
)
_FORGET = (
    "INSERT INTO entry_text (entry_text, rowid, plain_words, plain_notes) "
    "VALUES ('delete', old.id, old.plain_words, old.plain_notes);"
)


def upgrade() -> None:
    op.create_table("properties", _primary("name"), Column("value", Text, nullable=False))
    op.create_table("archive_items", _primary("identifier"), *_texts("title", "outcome"))
    for name in ("videos", "tracks"):
        op.create_table(name, _primary("hash"), Column("data", LargeBinary, nullable=False))
    _numbered("received", _key(), Column("fields", JSON))
    _entries()
    _forms()
    _numbered(
        "examples",
        Column("form_id", Integer, ForeignKey("forms.id"), nullable=False, index=True),
        Column("origin", Text, nullable=False, index=True),
        Column("video_hash", Text, ForeignKey("videos.hash"), index=True),
        Column("track_hash", Text, ForeignKey("tracks.hash"), index=True),
        *_texts("view", "file_name", "signer", "source", "licence", "handedness"),
        *(Column(name, LargeBinary) for name in ("figure_mei", "pixel_mei")),
    )
    _numbered("lists", _key(), Column("name", Text, nullable=False))
    _numbered(
        "list_items",
        Column("list_id", Integer, _part_of("lists"), nullable=False, index=True),
        Column("word", Text, nullable=False),
        Column("word_key", Text, nullable=False, index=True),
        Column("entry_id", Integer, ForeignKey("entries.id", ondelete="SET NULL"), index=True),
        Column("form_id", Integer, ForeignKey("forms.id", ondelete="SET NULL"), index=True),
    )


def _entries() -> None:
    _numbered(
        "entries",
        _key(),
        Column("gloss", Text, nullable=False),
        Column("gloss_key", Text, nullable=False, index=True),
        *(Column(name, JSON, nullable=False) for name in ("words", "topics")),
        Column("model_labelled", Boolean, nullable=False),
        *_texts("notes", "plain_words", "plain_notes"),
    )
    op.execute(
        "CREATE VIRTUAL TABLE entry_text USING "
        "fts5(plain_words, plain_notes, content=entries, content_rowid=id, columnsize=0)"
    )
    op.execute("CREATE VIRTUAL TABLE entry_terms USING fts5vocab(entry_text, row)")
    for event, body in [("insert", _INDEX), ("delete", _FORGET), ("update", _FORGET + _INDEX)]:
        op.execute(f"CREATE TRIGGER entries_{event} AFTER {event} ON entries BEGIN {body} END")


def _forms() -> None:
    _numbered(
        "forms",
        _key(),
        Column("entry_id", Integer, _part_of("entries"), nullable=False, index=True),
        *_texts("hands", "location", "handshape", "movement"),
        *(Column(name, JSON, nullable=False) for name in ("stated", "coding")),
    )
    op.create_table(
        "models",
        Column("form_id", Integer, _part_of("forms"), primary_key=True),
        *(Column(name, LargeBinary) for name in ("own", "built_in")),
    )
    op.create_table(
        "sketches",
        Column("form_id", Integer, _part_of("forms"), primary_key=True),
        Column("clips", Integer, nullable=False),
        Column("figure", LargeBinary, nullable=False),
    )


def _numbered(name: str, *columns: SchemaItem) -> None:
    row_id = Column("id", Integer, primary_key=True)
    op.create_table(name, row_id, *columns, sqlite_autoincrement=True)


def _texts(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False, server_default="") for name in names]


def _primary(name: str) -> Column[str]:
    return Column(name, Text, primary_key=True)


def _key() -> Column[str]:
    return Column("key", Text, nullable=False, unique=True)


def _part_of(table: str) -> ForeignKey:
    return ForeignKey(f"{table}.id", ondelete="CASCADE")
