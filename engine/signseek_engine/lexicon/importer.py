"""The import pipeline: clips are tracked in parallel, and rows are stored in batches."""

import hashlib
import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from signseek_engine.clips.recording import create_recording_from_file
from signseek_engine.errors import LexiconError, SignSeekError, UnreadableFileError
from signseek_engine.import_formats.row import ImportRow
from signseek_engine.lexicon.database import Lexicon, WriteTransactionFactory
from signseek_engine.lexicon.edits.form_selection import group_descriptions_by_gloss
from signseek_engine.lexicon.edits.row_writer import (
    ImportState,
    ImportStatus,
    PreparedRow,
    RowWriter,
    StoredRow,
    find_imported_example,
)
from signseek_engine.lexicon.import_summary import ImportOutcome, ImportSummary
from signseek_engine.util.parallel import map_in_parallel

__all__ = ["ImportStatus", "ImportSummary", "import_rows"]

# Rows that need no tracking share a transaction, because each commit syncs to disk.
_MAX_BATCH_ROWS = 5000
_MAX_BATCH_SECONDS = 0.5  # for preparing a batch, and for each transaction that writes it


def import_rows(
    lexicon: Lexicon,
    rows: Iterable[ImportRow],
    begin_transaction: WriteTransactionFactory | None = None,
    summary: ImportSummary | None = None,
) -> Iterator[tuple[ImportRow, ImportOutcome]]:
    """Yield each row with its outcome, in order. A row is committed before it is yielded.

    `summary` receives every committed row, even if the caller stops iterating.
    """
    summary = summary or ImportSummary()
    with lexicon.begin_write_transaction():
        pass  # fail before tracking if the lexicon is not writable
    rows = list(rows)
    state = ImportState(group_descriptions_by_gloss(rows))
    for batch in _group_into_batches(_prepare_rows(lexicon, rows)):
        pending_rows = deque(batch)
        while pending_rows:
            with (begin_transaction or lexicon.begin_write_transaction)() as connection:
                results = _write_rows_until_timeout(RowWriter(connection, state), pending_rows)
            outcomes: list[tuple[ImportRow, ImportOutcome]] = []
            for row, result in results:
                if isinstance(result, StoredRow):
                    summary.add_stored_row(row, result)
                outcomes.append((row, result.status if isinstance(result, StoredRow) else result))
                summary.add_outcome(*outcomes[-1])
            yield from outcomes


def _write_rows_until_timeout(
    writer: RowWriter, pending_rows: deque[tuple[ImportRow, PreparedRow | SignSeekError]]
) -> list[tuple[ImportRow, StoredRow | SignSeekError]]:
    """Pop and write at least one row. The timeout bounds the write lock and a cancellation."""
    results: list[tuple[ImportRow, StoredRow | SignSeekError]] = []
    deadline = time.monotonic() + _MAX_BATCH_SECONDS
    while pending_rows and (not results or time.monotonic() < deadline):
        row, result = pending_rows.popleft()
        results.append(
            (row, writer.write_row(result) if isinstance(result, PreparedRow) else result)
        )
    return results


def _prepare_rows(
    lexicon: Lexicon, rows: list[ImportRow]
) -> Iterator[tuple[ImportRow, PreparedRow | SignSeekError]]:
    """Prepare `rows` in order. Only those with a clip take longer than dispatching to a thread."""
    # Hashes are cached, because many rows may refer to one long video.
    prepare_row = partial(_prepare_row, lexicon, hash_file=cache(_compute_file_hash))
    clip_results = map_in_parallel(prepare_row, (row for row in rows if row.path))
    for row in rows:
        try:
            yield next(clip_results) if row.path else (row, prepare_row(row))
        except SignSeekError as error:
            yield row, error


def _prepare_row(lexicon: Lexicon, row: ImportRow, hash_file: Callable[[Path], str]) -> PreparedRow:
    row.validate()
    if not row.path:
        return PreparedRow(row)
    origin = hash_file(row.path)
    (start, end) = row.compute_range_seconds()
    if (start, end) != (0, math.inf):
        origin = f"{origin}@{start:.3f}-{end:.3f}"
    with lexicon.begin_read_transaction() as connection:
        if find_imported_example(connection, row, origin):
            return PreparedRow(row, origin)
    return PreparedRow(
        row, origin, create_recording_from_file(row.path, row.view, start, end, origin)
    )


def _group_into_batches(
    results: Iterable[tuple[ImportRow, PreparedRow | SignSeekError]],
) -> Iterator[list[tuple[ImportRow, PreparedRow | SignSeekError]]]:
    batch = []
    start_time = time.monotonic()
    for row, result in results:
        if isinstance(result, LexiconError):
            raise result  # not specific to this row
        batch.append((row, result))
        has_recording = isinstance(result, PreparedRow) and result.recording
        if (
            has_recording
            or len(batch) == _MAX_BATCH_ROWS
            or time.monotonic() - start_time > _MAX_BATCH_SECONDS
        ):
            yield batch
            batch = []
            start_time = time.monotonic()
    if batch:
        yield batch


def _compute_file_hash(path: Path) -> str:
    """Return the same hash as `compute_content_hash`, without loading the file into memory."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UnreadableFileError(f"The file cannot be read: {error.strerror}.") from error
