"""Reading of stored videos and tracks for export."""

from sqlalchemy import Table, select

from signseek_engine.clips.recording import compute_content_hash
from signseek_engine.errors import LexiconError, UnreadableFileError
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.media import read_media
from signseek_engine.lexicon.schema import entries, examples, forms, videos
from signseek_engine.lexicon.sqlite_errors import RESTORE_BACKUP_HINT
from signseek_engine.video.stripping import strip_stored_video


def read_exported_media(lexicon: Lexicon, table: Table, media_hash: str) -> bytes:
    """Return the media data, verified against `media_hash`.

    A video is stripped of audio and metadata, because version 0.1.0 stored videos unchanged.
    """
    with lexicon.begin_read_transaction() as connection:
        data = read_media(connection, table, media_hash)
    if compute_content_hash(data) != media_hash:
        raise LexiconError(f"One of the lexicon's {table.name} is damaged. {RESTORE_BACKUP_HINT}")
    try:
        return strip_stored_video(data) if table is videos else data
    except UnreadableFileError as error:
        query = select(entries.c.gloss).select_from(examples.join(forms).join(entries))
        with lexicon.begin_read_transaction() as connection:
            gloss = connection.scalar(query.where(examples.c.video_hash == media_hash))
        raise LexiconError(
            f"The sound and metadata cannot be removed from a video of “{gloss}”. "
            "Delete that example, and export again."
        ) from error
