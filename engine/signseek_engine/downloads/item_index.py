"""The lexicon's copy of the archive listing, with each item's status and parsed title.

Typical titles are `curse,cuss,swear`, `police-verb` and `school,shoal-fish`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import (
    ColumnElement,
    Connection,
    LargeBinary,
    bindparam,
    delete,
    exists,
    func,
    select,
    true,
    update,
)
from sqlalchemy.dialects.sqlite import insert

from signseek_engine.lexicon.database import get_property, set_property
from signseek_engine.lexicon.schema import archive_items, examples
from signseek_engine.metadata.entry_text import MAX_GLOSS_LENGTH
from signseek_engine.metadata.glosses import split_gloss_into_words, to_search_text

_IGNORED_TITLE_TEXT_PATTERN = re.compile(r"\.mp4\s*$|\([^()]*\)", re.IGNORECASE)
_PART_OF_SPEECH_PATTERN = re.compile(r"\s*-\s*(noun|verb|adj|adjective|adv|adverb)$")
# A single hyphen in the last word starts a sense hint, unless the word is normally hyphenated.
_SENSE_HINT_PATTERN = re.compile(r"([^-]+?)\s*-[^-]+")
_HYPHENATED_WORD_PATTERN = re.compile(
    r"(^|\s)(\w|anti|co|ex|mid|multi|non|pre|re|self|semi|un|vice)-"  # t-shirt, self-control
    r"|-(by|bye|down|in|off|on|out|over|up)$"  # check-in
    r"|ty-(one|two|three|four|five|six|seven|eight|nine)$"
    r"|^(\w+)-\5$"  # so-so
)

# Prefix of a downloaded example's origin, and of the key of an entry created for it.
ARCHIVE_KEY_PREFIX = "archive:"
# Version 0.1.0 set "archive_listed" for foreign listings too, so that property is not read.
_COMPLETE_LISTING_PROPERTY = "archive_listing_verified"


@dataclass(frozen=True)
class ArchiveTitle:
    """A parsed item title. The first of `words` is the video's primary gloss.

    `word_with_hint` is the last word including its sense hint, if any. No rule distinguishes
    `ice-cream` from `landslide-rocks`, so both interpretations are searchable.
    """

    words: tuple[str, ...]
    word_with_hint: str = ""

    @classmethod
    def from_text(cls, text: str) -> ArchiveTitle:
        parts = split_gloss_into_words(
            _IGNORED_TITLE_TEXT_PATTERN.sub(" ", text[:MAX_GLOSS_LENGTH])
        )
        words = [_PART_OF_SPEECH_PATTERN.sub("", part) for part in parts]
        words = [word for word in words if re.search(r"[^\W_]", word)]
        word_with_hint = ""
        if words and words[-1] == parts[-1] and not _HYPHENATED_WORD_PATTERN.search(words[-1]):
            hint_match = _SENSE_HINT_PATTERN.fullmatch(words[-1])
            if hint_match and re.search(r"[^\W_]", hint_match[1]):
                word_with_hint = words[-1]
                words[-1] = hint_match[1]
        return cls(tuple(dict.fromkeys(words)), word_with_hint)

    @property
    def search_words(self) -> tuple[str, ...]:
        return (*self.words, self.word_with_hint) if self.word_with_hint else self.words

    @property
    def sense_gloss(self) -> str:
        """The first word with its context, such as `want (after)` or `school (shoal fish)`."""
        hint = self.word_with_hint.partition("-")[2].strip()
        context = " ".join(filter(None, [*self.words[1:2], hint]))
        return f"{self.words[0]} ({context})"[:MAX_GLOSS_LENGTH]

    def compute_match_rank(self, word: str) -> tuple[int, bool, int] | None:
        """Return a sort key, lowest for a title that is `word` alone, or None for no match."""
        search_texts = [to_search_text(search_word) for search_word in self.search_words]
        if to_search_text(word) not in search_texts:
            return None
        return (
            min(search_texts.index(to_search_text(word)), len(self.words) - 1),
            bool(self.word_with_hint),
            len(search_texts),
        )


class ArchiveItemStatus(StrEnum):
    NOT_TRIED = ""
    FAILED = "failed"  # retried in a later run
    ADDED = "added"  # unchanged if the user deletes the example
    SKIPPED = "left out"


@dataclass(frozen=True)
class ArchiveItem:
    identifier: str
    title: str
    status: ArchiveItemStatus

    @property
    def origin(self) -> str:
        return ARCHIVE_KEY_PREFIX + self.identifier

    @property
    def is_processed(self) -> bool:
        return self.status in (ArchiveItemStatus.ADDED, ArchiveItemStatus.SKIPPED)


def store_titles(connection: Connection, titles: Mapping[str, str]) -> None:
    """Insert `titles`, keyed by identifier. Existing items keep their status."""
    if rows := [{"identifier": identifier, "title": title} for identifier, title in titles.items()]:
        connection.execute(insert(archive_items).on_conflict_do_nothing(), rows)


def has_complete_listing(connection: Connection) -> bool:
    return bool(get_property(connection, _COMPLETE_LISTING_PROPERTY))


def store_listing(connection: Connection, titles: Mapping[str, str], *, is_complete: bool) -> None:
    """Store `titles`. If `is_complete`, delete the other items, except those already added."""
    store_titles(connection, titles)
    if not is_complete:
        return
    query = select(archive_items.c.identifier).where(
        archive_items.c.outcome != ArchiveItemStatus.ADDED
    )
    if unlisted_rows := [
        {"unlisted": identifier}
        for identifier in connection.scalars(query)
        if identifier not in titles
    ]:
        statement = delete(archive_items).filter_by(identifier=bindparam("unlisted"))
        connection.execute(statement, unlisted_rows)
    set_property(connection, _COMPLETE_LISTING_PROPERTY, str(len(titles)))


def set_item_status(connection: Connection, item: ArchiveItem, status: ArchiveItemStatus) -> None:
    statement = update(archive_items).filter_by(identifier=item.identifier)
    connection.execute(statement.values(outcome=status))


def read_archive_item(connection: Connection, identifier: str) -> ArchiveItem | None:
    return next(iter(_query_items(connection, archive_items.c.identifier == identifier)), None)


def read_unprocessed_items(connection: Connection) -> list[ArchiveItem]:
    return [item for item in _query_items(connection, true()) if not item.is_processed]


def find_items_by_word(connection: Connection, word: str) -> list[ArchiveItem]:
    """Return the items that name `word`, with the likeliest to show its usual sign first."""
    # Parsing every title takes a second, so SQLite prefilters by the word's longest token. That
    # filter misses accents and apostrophes, so titles with either are always included.
    longest_token = max(re.findall(r"[^\W_]+", to_search_text(word)), key=len, default="")
    title = archive_items.c.title
    matches_whole_token = func.glob(
        f"*[^a-z]{longest_token}[^a-z]*", func.lower(" " + title + " ")
    )  # slow
    contains_token = title.contains(longest_token) & matches_whole_token
    has_special_characters = title.contains("'") | (
        func.length(title) != func.length(title.cast(LargeBinary))
    )
    ranked_items = [
        (rank, item.identifier, item)
        for item in _query_items(connection, contains_token | has_special_characters)
        if (rank := ArchiveTitle.from_text(item.title).compute_match_rank(word))
    ]
    return [item for *_, item in sorted(ranked_items)]


def _query_items(connection: Connection, condition: ColumnElement[bool]) -> list[ArchiveItem]:
    """Return the matching items. A video imported from a package has the status `ADDED`."""
    has_example = exists().where(
        examples.c.origin == ARCHIVE_KEY_PREFIX + archive_items.c.identifier
    )
    rows = connection.execute(select(archive_items, has_example).where(condition))
    return [
        ArchiveItem(
            identifier,
            title,
            ArchiveItemStatus.ADDED if is_in_lexicon else ArchiveItemStatus(outcome),
        )
        for identifier, title, outcome, is_in_lexicon in rows
    ]
