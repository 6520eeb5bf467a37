"""Queries for the examples that await confirmation of their label."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.label_flags import IS_FLAG_OF_EXAMPLE
from signseek_engine.lexicon.queries.entries import Example, build_example
from signseek_engine.lexicon.schema import entries, examples, forms, received


@dataclass(frozen=True)
class FlaggedExample:
    """An example, its entry, and the entry that it resembles, which is None if since deleted."""

    example: Example
    entry_id: int
    gloss: str
    lookalike_entry_id: int | None
    lookalike_gloss: str | None
    lookalike_form_id: int | None

    @property
    def display_text(self) -> str:
        lookalike = f"“{self.lookalike_gloss}”" if self.lookalike_gloss else "a deleted sign"
        return f"{self.example.display_name}: labelled “{self.gloss}”, looks like {lookalike}"


def read_flagged_examples(lexicon: Lexicon) -> list[FlaggedExample]:
    with lexicon.begin_read_transaction() as connection:
        return query_flagged_examples(connection)


def query_flagged_examples(connection: Connection) -> list[FlaggedExample]:
    lookalike_forms = forms.alias()
    lookalike_entries = entries.alias()
    lookalike_form_id = received.c.fields["lookalike_form_id"].as_integer()
    query = (
        select(
            examples,
            forms.c.entry_id,
            entries.c.gloss,
            lookalike_entries.c.id.label("lookalike_id"),
            lookalike_entries.c.gloss.label("lookalike_gloss"),
            lookalike_forms.c.id.label("lookalike_form_id"),
        )
        .select_from(examples.join(forms).join(entries).join(received, IS_FLAG_OF_EXAMPLE))
        .outerjoin(lookalike_forms, lookalike_forms.c.id == lookalike_form_id)
        .outerjoin(lookalike_entries, lookalike_entries.c.id == lookalike_forms.c.entry_id)
        .order_by(examples.c.id)
    )
    return [
        FlaggedExample(
            build_example(row),
            row.entry_id,
            row.gloss,
            row.lookalike_id,
            row.lookalike_gloss,
            row.lookalike_form_id,
        )
        for row in connection.execute(query)
    ]
