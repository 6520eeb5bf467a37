"""Integrity checks of a lexicon's tables, models and media."""

from collections.abc import Iterator

from sqlalchemy import Column, Connection, func, select, text

from signseek_engine.clips.recording import compute_content_hash
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.schema import (
    ACTIVE_MODEL_COLUMN,
    MEDIA_TABLES,
    entries,
    examples,
    forms,
    models,
)
from signseek_engine.matching.form_model import MODEL_SIZE_BYTES
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken


def find_integrity_errors(
    lexicon: Lexicon, cancellation_token: CancellationToken = NULL_TOKEN
) -> list[str]:
    """Return one message for each integrity error.

    Raises:
        LexiconError: If the file cannot be read.
    """
    return [*_find_table_errors(lexicon), *_find_corrupt_media(lexicon, cancellation_token)]


def _find_table_errors(lexicon: Lexicon) -> Iterator[str]:
    with lexicon.begin_read_transaction() as connection:
        for message in connection.scalars(text("PRAGMA integrity_check(10)")):
            if message != "ok":
                yield f"SQLite reports: {' '.join(message.split())}."
        violations = connection.execute(text("PRAGMA foreign_key_check")).all()
        for child_table, parent_table in sorted({(row[0], row[2]) for row in violations}):
            yield f"Some {child_table} refer to {parent_table} that are not there."
        glosses_query = select(entries.c.gloss).select_from(entries.join(forms).join(models))
        for gloss in connection.scalars(
            glosses_query.where(func.length(ACTIVE_MODEL_COLUMN) != MODEL_SIZE_BYTES)
        ):
            yield f"A model of “{gloss}” is damaged."


def _find_corrupt_media(lexicon: Lexicon, cancellation_token: CancellationToken) -> Iterator[str]:
    with lexicon.begin_read_transaction() as connection:
        media_keys = [
            (table, media_hash)
            for table in MEDIA_TABLES
            for media_hash in connection.scalars(select(table.c.hash))
        ]
    for checked_count, (table, media_hash) in enumerate(media_keys):
        cancellation_token.report_progress(checked_count, len(media_keys))
        # One transaction per item, so that edits can commit between them.
        with lexicon.begin_read_transaction() as connection:
            data = connection.scalar(select(table.c.data).filter_by(hash=media_hash))
            # `data` is None if the item was deleted after `media_keys` was read.
            if data is not None and compute_content_hash(data) != media_hash:
                media_type = table.name.removesuffix("s")
                for gloss in _find_glosses_using_media(
                    connection, examples.c[f"{media_type}_hash"], media_hash
                ):
                    yield f"A {media_type} of “{gloss}” is damaged."


def _find_glosses_using_media(
    connection: Connection, hash_column: Column[str], media_hash: str
) -> list[str]:
    query = select(entries.c.gloss).select_from(entries.join(forms).join(examples))
    return list(connection.scalars(query.where(hash_column == media_hash).distinct()))
