"""The current database schema. Every change to it requires a migration.

A `key` identifies the same entry, form or list in every lexicon that it is shared with. IDs are
never reused, so that undo can reinsert a row.
"""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    column,
    func,
    table,
)
from sqlalchemy.schema import SchemaItem

SCHEMA_REVISION = "0004"  # the latest migration; a constant, to avoid importing Alembic
APPLICATION_ID = 0x5369676E  # "Sign", in SQLite's file header
INITIAL_DATA_VERSION = -1  # of lexicon.db, and of a copy until its first edit
BUILT_IN_KEY_PREFIX = "wlasl:"  # of the keys in lexicon.db
STARTER_LESSON_KEY_PREFIX = "starter:"  # of the keys of the starter lessons' lists
FOLLOWS_BUILT_IN_PROPERTY = "follows_built_in"  # a property of lexicon.db, and so of its copies
SENDER_PROPERTY = "sender"  # set by the first export of a package

metadata = MetaData()


def _define_table_with_id(name: str, *columns: SchemaItem) -> Table:
    row_id = Column("id", Integer, primary_key=True)
    return Table(name, metadata, row_id, *columns, sqlite_autoincrement=True)


def _define_text_columns(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False, server_default="") for name in names]


properties = Table(
    "properties",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

entries = _define_table_with_id(
    "entries",
    Column("key", Text, nullable=False, unique=True),
    Column("gloss", Text, nullable=False),
    Column("gloss_key", Text, nullable=False, index=True),
    Column("words", JSON, nullable=False),
    Column("topics", JSON, nullable=False),
    Column("model_labelled", Boolean, nullable=False),  # applies to words and topics
    # The `plain_` columns are search text, without case or accents. `plain_words` has the gloss and
    # then each word, delimited by newlines.
    *_define_text_columns("notes", "plain_words", "plain_notes"),
    *_define_text_columns("part_of_speech", "definition", "example_sentence"),
    # The names of those of the three columns above that a model wrote.
    Column("model_labelled_meaning", JSON, nullable=False, server_default="[]"),
    *_define_text_columns("plain_definition", "plain_example"),
)

# FTS5 tables, which triggers keep up to date.
entry_text = table("entry_text", column("rowid"), column("entry_text"))
entry_terms = table("entry_terms", column("term"), column("col"))

# Every entry has at least one form.
forms = _define_table_with_id(
    "forms",
    Column("key", Text, nullable=False, unique=True),
    Column("entry_id", ForeignKey("entries.id", ondelete="CASCADE"), nullable=False, index=True),
    # `stated` lists the aspect columns that a person set. The others are estimated or blank.
    *_define_text_columns("hands", "location", "handshape", "movement"),
    Column("stated", JSON, nullable=False),
    Column("coding", JSON, nullable=False),  # the detailed description imported from a corpus
    *_define_text_columns("sense", "plain_sense"),
    Column("model_labelled_sense", Boolean, nullable=False, server_default="0"),
)

# `own` is `built_in` updated with the user's examples, and takes precedence unless NULL.
models = Table(
    "models",
    metadata,
    Column("form_id", ForeignKey("forms.id", ondelete="CASCADE"), primary_key=True),
    Column("own", LargeBinary),
    Column("built_in", LargeBinary),
)
ACTIVE_MODEL_COLUMN = func.coalesce(models.c.own, models.c.built_in)

sketches = Table(
    "sketches",
    metadata,
    Column("form_id", ForeignKey("forms.id", ondelete="CASCADE"), primary_key=True),
    Column("clips", Integer, nullable=False),
    Column("figure", LargeBinary, nullable=False),
)

# Media rows are immutable, and are keyed by the SHA-256 of their data.
videos, tracks = MEDIA_TABLES = [
    Table(
        name,
        metadata,
        Column("hash", Text, primary_key=True),
        Column("data", LargeBinary, nullable=False),
    )
    for name in ("videos", "tracks")
]

# An example from a pose file has no video. Only a front view has a track and motion-energy images.
examples = _define_table_with_id(
    "examples",
    Column("form_id", ForeignKey("forms.id"), nullable=False, index=True),
    Column("origin", Text, nullable=False, index=True),
    Column("video_hash", ForeignKey("videos.hash"), index=True),
    Column("track_hash", ForeignKey("tracks.hash"), index=True),
    *_define_text_columns("view", "file_name", "signer", "source", "licence", "handedness"),
    Column("figure_mei", LargeBinary),
    Column("pixel_mei", LargeBinary),
)

lists = _define_table_with_id(
    "lists",
    Column("key", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
)

# Items are ordered by `position`, then ID. Reordering assigns negative positions, so a new item is
# last. `entry_id` is NULL for a word that is not in the lexicon. `form_id` is the form selected for
# the item, if any.
list_items = _define_table_with_id(
    "list_items",
    Column("list_id", ForeignKey("lists.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("word", Text, nullable=False),
    Column("word_key", Text, nullable=False, index=True),
    Column("entry_id", ForeignKey("entries.id", ondelete="SET NULL"), index=True),
    Column("form_id", ForeignKey("forms.id", ondelete="SET NULL"), index=True),
    Column("position", Integer, nullable=False, server_default="0"),
)

# A receipt for each record from lexicon.db or a package, kept even after the record is deleted.
# `fields` holds the package's original values, so that the next merge can detect local edits.
received = _define_table_with_id(
    "received",
    Column("key", Text, nullable=False, unique=True),
    Column("fields", JSON(none_as_null=True)),
)

# The public-domain dictionary's items. `outcome` is blank until an item has been processed.
archive_items = Table(
    "archive_items",
    metadata,
    Column("identifier", Text, primary_key=True),
    *_define_text_columns("title", "outcome"),
)

stars = Table(
    "stars",
    metadata,
    Column("entry_id", ForeignKey("entries.id", ondelete="CASCADE"), primary_key=True),
)

# A card is an entry and a `kind`. Each review holds the FSRS state that it led to, so the latest
# one is the card's schedule. `form_id` is the form that was shown. Times are Unix timestamps.
reviews = _define_table_with_id(
    "reviews",
    Column("entry_id", ForeignKey("entries.id", ondelete="CASCADE"), nullable=False),
    Column("form_id", ForeignKey("forms.id", ondelete="SET NULL"), index=True),
    Column("kind", Text, nullable=False),
    Column("time", Float, nullable=False),
    Column("rating", Integer, nullable=False),
    Column("state", Integer, nullable=False),
    Column("step", Integer),
    Column("stability", Float, nullable=False),
    Column("difficulty", Float, nullable=False),
    Column("due", Float, nullable=False),
    Index("ix_reviews_card", "entry_id", "kind", "time"),
)

lookups = Table(
    "lookups",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Float, nullable=False),  # Unix timestamp
)

lookup_results = Table(
    "lookup_results",
    metadata,
    Column("lookup_id", ForeignKey("lookups.id", ondelete="CASCADE"), primary_key=True),
    Column("rank", Integer, primary_key=True),
    Column("entry_id", ForeignKey("entries.id", ondelete="CASCADE"), nullable=False),
    Column("probability", Float, nullable=False),
)
