"""A learner's stars and recent lookups."""

from alembic import op
from sqlalchemy import Column, Float, ForeignKey, Integer

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "stars",
        Column("entry_id", Integer, ForeignKey("entries.id", ondelete="CASCADE"), primary_key=True),
    )
    op.create_table(
        "lookups",
        Column("id", Integer, primary_key=True),
        Column("time", Float, nullable=False),
    )
    op.create_table(
        "lookup_results",
        Column(
            "lookup_id", Integer, ForeignKey("lookups.id", ondelete="CASCADE"), primary_key=True
        ),
        Column("rank", Integer, primary_key=True),
        Column("entry_id", Integer, ForeignKey("entries.id", ondelete="CASCADE"), nullable=False),
        Column("probability", Float, nullable=False),
    )
