"""A learner's reviews of study cards."""

from alembic import op
from sqlalchemy import Column, Float, ForeignKey, Integer, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "reviews",
        Column("id", Integer, primary_key=True),
        Column("entry_id", Integer, ForeignKey("entries.id", ondelete="CASCADE"), nullable=False),
        Column("form_id", Integer, ForeignKey("forms.id", ondelete="SET NULL"), index=True),
        Column("kind", Text, nullable=False),
        Column("time", Float, nullable=False),
        Column("rating", Integer, nullable=False),
        Column("state", Integer, nullable=False),
        Column("step", Integer),
        Column("stability", Float, nullable=False),
        Column("difficulty", Float, nullable=False),
        Column("due", Float, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_reviews_card", "reviews", ["entry_id", "kind", "time"])
