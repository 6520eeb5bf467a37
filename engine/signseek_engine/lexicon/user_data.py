"""A user's starred entries and recent lookup results.

A lookup's recording and track are never stored.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.sqlite import insert

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.schema import entries, lookup_results, lookups, stars

MAX_SAVED_LOOKUPS = 50
MAX_SAVED_RESULTS = 12

# A Unix timestamp, and (entry ID, probability) pairs in rank order.
LookupRecord = tuple[float, Sequence[tuple[int, float]]]


@dataclass(frozen=True)
class SavedLookupResult:
    entry_id: int
    gloss: str
    probability: float


@dataclass(frozen=True)
class SavedLookup:
    created_at: datetime
    results: list[SavedLookupResult]


def set_starred(lexicon: Lexicon, entry_id: int, *, starred: bool) -> None:
    with lexicon.begin_write_transaction() as connection:
        if starred:
            connection.execute(insert(stars).on_conflict_do_nothing(), {"entry_id": entry_id})
        else:
            connection.execute(delete(stars).where(stars.c.entry_id == entry_id))


def read_starred_entries(lexicon: Lexicon) -> dict[int, str]:
    """Return the gloss of each starred entry by entry ID, in alphabetical order."""
    query = select(entries.c.id, entries.c.gloss).join(stars).order_by(entries.c.gloss_key)
    with lexicon.begin_read_transaction() as connection:
        return {row.id: row.gloss for row in connection.execute(query)}


def store_lookups(
    lexicon: Lexicon, records: Sequence[LookupRecord], *, timeout_seconds: float | None = None
) -> None:
    """Append `records`, omitting results whose entries have been deleted since."""
    with lexicon.begin_write_transaction(
        update_data_version=False, timeout_seconds=timeout_seconds
    ) as connection:
        for timestamp, results in records:
            lookup_id = connection.execute(insert(lookups), {"time": timestamp}).lastrowid
            for rank, result in enumerate(_resolve_results(connection, results)):
                row = {"entry_id": result.entry_id, "probability": result.probability}
                connection.execute(
                    insert(lookup_results).values(lookup_id=lookup_id, rank=rank), row
                )
            connection.execute(delete(lookups).where(lookups.c.id <= lookup_id - MAX_SAVED_LOOKUPS))


def read_recent_lookups(
    lexicon: Lexicon, pending: Sequence[LookupRecord] = ()
) -> list[SavedLookup]:
    """Return the stored and the `pending` lookups, newest first."""
    query = (
        select(lookups, *lookup_results.c["entry_id", "probability"], entries.c.gloss)
        .select_from(lookups.join(lookup_results).join(entries))
        .order_by(lookups.c.id.desc(), lookup_results.c.rank)
    )
    with lexicon.begin_read_transaction() as connection:
        rows = connection.execute(query).all()
        pending_lookups = [
            SavedLookup(datetime.fromtimestamp(timestamp), saved_results)
            for timestamp, results in reversed(pending)
            if (saved_results := _resolve_results(connection, results))
        ]
    stored_lookups = [
        SavedLookup(
            datetime.fromtimestamp(timestamp),
            [SavedLookupResult(row.entry_id, row.gloss, row.probability) for row in results],
        )
        for (_, timestamp), results in groupby(rows, lambda row: (row.id, row.time))
    ]
    return [*pending_lookups, *stored_lookups][:MAX_SAVED_LOOKUPS]


def _resolve_results(
    connection: Connection, results: Sequence[tuple[int, float]]
) -> list[SavedLookupResult]:
    probabilities = dict(results[:MAX_SAVED_RESULTS])
    query = select(entries.c.id, entries.c.gloss).where(entries.c.id.in_(probabilities))
    glosses = {row.id: row.gloss for row in connection.execute(query)}
    return [
        SavedLookupResult(entry_id, glosses[entry_id], probability)
        for entry_id, probability in probabilities.items()
        if entry_id in glosses
    ]


def clear_recent_lookups(lexicon: Lexicon) -> None:
    with lexicon.begin_write_transaction(update_data_version=False) as connection:
        connection.execute(delete(lookups))
