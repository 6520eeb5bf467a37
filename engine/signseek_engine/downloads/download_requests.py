"""Download requests for a word, an entry, a word list, the lexicon or one archive item."""

from dataclasses import dataclass

from sqlalchemy import Connection, exists, select

from signseek_engine.downloads.item_index import (
    ArchiveItem,
    ArchiveTitle,
    find_items_by_word,
    read_archive_item,
)
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.label_flags import build_unflagged_condition
from signseek_engine.lexicon.queries.summaries import read_word_list_items
from signseek_engine.lexicon.queries.text_search import (
    build_video_count_subquery,
    find_entry_ids_by_word,
)
from signseek_engine.lexicon.schema import entries, examples, forms
from signseek_engine.metadata.glosses import split_gloss_into_words

# Lower-ranked titles for a word are usually other senses or idioms.
MAX_ITEMS_PER_WORD = 3


@dataclass(frozen=True)
class DownloadRequest:
    """A request for one video of `word`, optionally for a specific entry or form.

    `all_videos` requests every video of the word. `identifier` requests exactly one archive item.
    """

    word: str
    entry_id: int | None = None
    form_id: int | None = None
    all_videos: bool = False
    identifier: str = ""

    @property
    def requested_word(self) -> str:
        """The user-supplied word, which may not be in the lexicon. Empty for an entry or item."""
        return "" if self.entry_id or self.identifier else self.word


def build_word_list_requests(lexicon: Lexicon, list_id: int) -> list[DownloadRequest]:
    items_without_video = (
        item for item in read_word_list_items(lexicon, list_id) if not item.has_video
    )
    return [
        DownloadRequest(item.gloss or item.word, item.entry_id, item.form_id)
        for item in items_without_video
    ]


def build_lexicon_requests(lexicon: Lexicon) -> list[DownloadRequest]:
    query = select(entries.c.gloss, entries.c.id).where(build_video_count_subquery() == 0)
    with lexicon.begin_read_transaction() as connection:
        return [DownloadRequest(*row) for row in connection.execute(query.order_by(entries.c.id))]


def is_request_satisfied(connection: Connection, request: DownloadRequest) -> bool:
    if request.all_videos or request.identifier:
        return False
    if request.form_id:
        form_condition = forms.c.id == request.form_id
    else:
        entry_ids = (
            [request.entry_id]
            if request.entry_id
            else find_entry_ids_by_word(connection, request.word)
        )
        form_condition = forms.c.entry_id.in_(entry_ids)
    has_video = exists().where(
        form_condition,
        examples.c.form_id == forms.c.id,
        examples.c.video_hash != "",
        build_unflagged_condition(),
    )
    return bool(connection.scalar(select(has_video)))


def find_items_for_request(connection: Connection, request: DownloadRequest) -> list[ArchiveItem]:
    """Return the matching items of any status, best match first."""
    if request.identifier:
        item = read_archive_item(connection, request.identifier)
        return [item] if item and ArchiveTitle.from_text(item.title).words else []
    limit = None if request.all_videos else MAX_ITEMS_PER_WORD
    words = split_gloss_into_words(request.word)
    return [item for word in words for item in find_items_by_word(connection, word)[:limit]]
