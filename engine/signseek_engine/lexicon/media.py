"""Content-addressed storage of videos and tracks, which are read on demand."""

from sqlalchemy import CompoundSelect, Connection, Table, delete, select
from sqlalchemy.dialects.sqlite import insert

from signseek_engine.clips.recording import compute_content_hash
from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.database import Lexicon, get_property
from signseek_engine.lexicon.erasure import (
    ERASED_DATA_VERSION_PROPERTY,
    VACUUMED_PROPERTY,
    rewrite_text_tables,
    vacuum_file,
)
from signseek_engine.lexicon.receipt_redaction import redact_receipts
from signseek_engine.lexicon.schema import (
    INITIAL_DATA_VERSION,
    examples,
    properties,
    tracks,
    videos,
)
from signseek_engine.tracking.track import Track

MEDIA_REFERENCES = {videos: examples.c.video_hash, tracks: examples.c.track_hash}


def store_media(connection: Connection, table: Table, data: bytes) -> str:
    media_hash = compute_content_hash(data)
    connection.execute(insert(table).on_conflict_do_nothing(), {"hash": media_hash, "data": data})
    return media_hash


def read_media(connection: Connection, table: Table, media_hash: str) -> bytes:
    data: bytes | None = connection.scalar(select(table.c.data).where(table.c.hash == media_hash))
    if data is None:
        raise LexiconError("That example is no longer in the lexicon. Open the entry again.")
    return data


def read_video(lexicon: Lexicon, video_hash: str) -> bytes:
    with lexicon.begin_read_transaction() as connection:
        return read_media(connection, videos, video_hash)


def read_track(lexicon: Lexicon, track_hash: str) -> Track:
    with lexicon.begin_read_transaction() as connection:
        return Track.from_bytes(read_media(connection, tracks, track_hash))


def delete_unreferenced_media(lexicon: Lexicon) -> None:
    """Erase deleted media and text from the file. `UndoStack` keeps its own copies for undo.

    The whole file is rewritten only on the first call and after media were deleted.
    """
    erase_deleted_data(lexicon)
    with lexicon.begin_read_transaction() as connection:
        is_vacuumed = get_property(connection, VACUUMED_PROPERTY)
    if not is_vacuumed and lexicon.data_version != INITIAL_DATA_VERSION:
        with lexicon.open_raw_writer() as raw_connection:
            vacuum_file(raw_connection)


def erase_deleted_data(lexicon: Lexicon) -> None:
    """Erase deleted media and text, without VACUUM. Take no write lock if nothing was edited."""
    with lexicon.begin_read_transaction() as connection:
        erased_version = get_property(connection, ERASED_DATA_VERSION_PROPERTY)
        has_unused_media = any(
            connection.scalar(_select_unused_hashes(table).limit(1)) for table in MEDIA_REFERENCES
        )
    if has_unused_media:
        with lexicon.begin_write_transaction(update_data_version=False) as connection:
            for table in MEDIA_REFERENCES:
                # One statement each, because a statement's journal holds what it deletes in memory.
                for media_hash in connection.scalars(_select_unused_hashes(table)).all():
                    connection.execute(delete(table).filter_by(hash=media_hash))
            connection.execute(delete(properties).filter_by(name=VACUUMED_PROPERTY))
    data_version = lexicon.data_version
    if data_version != INITIAL_DATA_VERSION and str(data_version) != erased_version:
        with lexicon.begin_write_transaction(update_data_version=False) as connection:
            redact_receipts(connection)
        with lexicon.open_raw_writer() as raw_connection:
            raw_connection.execute("PRAGMA foreign_keys = OFF")
            raw_connection.execute("BEGIN IMMEDIATE")
            rewrite_text_tables(raw_connection, data_version)
            raw_connection.check_checkpoint_space()
            raw_connection.execute("COMMIT")


def _select_unused_hashes(table: Table) -> CompoundSelect[str]:
    return select(table.c.hash).except_(select(MEDIA_REFERENCES[table]))
