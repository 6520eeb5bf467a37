"""Assignment of a downloaded video to entries and forms."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import Connection, exists, insert, select

from signseek_engine.downloads.errors import UnusableItemError
from signseek_engine.downloads.item_index import ARCHIVE_KEY_PREFIX, ArchiveTitle
from signseek_engine.lexicon.edits.entries import (
    add_entry_without_form,
    find_entry_ids_by_gloss,
    read_entry_text,
)
from signseek_engine.lexicon.edits.examples import (
    NewExample,
    add_example_to_entry,
    add_example_to_form,
)
from signseek_engine.lexicon.edits.forms import ensure_entry_has_form
from signseek_engine.lexicon.form_models import find_matching_form_id
from signseek_engine.lexicon.queries.text_search import find_entry_ids_by_word
from signseek_engine.lexicon.schema import BUILT_IN_KEY_PREFIX, entries, forms, models, received
from signseek_engine.metadata.entry_text import MAX_GLOSS_LENGTH, EntryText
from signseek_engine.metadata.glosses import make_gloss_key, split_gloss_into_words, to_search_text

UNMATCHED_GLOSS_SUFFIX = " (unmatched video)"


def find_named_entry_ids(connection: Connection, title: ArchiveTitle) -> list[int]:
    entry_ids = (
        entry_id
        for word in title.search_words
        for entry_id in find_entry_ids_by_word(connection, word)
    )
    return list(dict.fromkeys(entry_ids))


def assign_example_to_entries(
    connection: Connection, title: ArchiveTitle, example: NewExample, requested_word: str = ""
) -> list[int]:
    """Add `example` to the lexicon and return the ids of the entries that received it.

    It is added to the matching form of each entry that `title` names, because synonyms often share
    a sign. If no form matches, see `_find_or_add_entry`. A `requested_word` that is not in the
    lexicon always gets an entry.
    """
    sign = example.recording.sign
    matched_entry_ids = []
    for entry_id in find_named_entry_ids(connection, title):
        if sign and (form_id := find_matching_form_id(connection, [entry_id], sign)):
            add_example_to_form(connection, form_id, example)
            matched_entry_ids.append(entry_id)
    if requested_word and not find_entry_ids_by_word(connection, requested_word):
        target_entry_id = _add_archive_entry(connection, requested_word, title)
    elif matched_entry_ids:
        return matched_entry_ids
    else:
        target_entry_id = _find_or_add_entry(connection, title, has_sign=sign is not None)
    if sign is None:
        ensure_entry_has_form(connection, target_entry_id)
        example = replace(example, file_name=f"{example.file_name} (not matched)")
    add_example_to_entry(connection, target_entry_id, example)
    return [*matched_entry_ids, target_entry_id]


def _find_or_add_entry(connection: Connection, title: ArchiveTitle, *, has_sign: bool) -> int:
    """Return the entry for a video that matches no form.

    That is the entry of the title's first word, unless the video may show another sense of that
    word, or has no isolated sign. Then it gets a separate entry, so that no form is misrepresented.
    """
    # `ice-cream` maps to "ice cream" if that entry exists, and otherwise to "ice".
    compound_entry_ids = (
        find_entry_ids_by_word(connection, title.word_with_hint) if len(title.words) == 1 else []
    )
    entry_id = next(iter(compound_entry_ids), None) or _find_entry(connection, title.words[0])
    if entry_id is None:
        return _add_archive_entry(connection, title.words[0], title)
    has_model = connection.scalar(
        select(exists().where(forms.c.entry_id == entry_id, models.c.form_id == forms.c.id))
    )
    if not has_sign and has_model:
        gloss = title.words[0][: MAX_GLOSS_LENGTH // 2] + UNMATCHED_GLOSS_SUFFIX
    elif not compound_entry_ids and (
        title.word_with_hint
        or (has_model and not _has_words(connection, entry_id, title.words[1:]))
    ):
        gloss = title.sense_gloss
    else:
        return entry_id
    return _find_entry(connection, gloss) or _add_archive_entry(connection, gloss, title)


def _has_words(connection: Connection, entry_id: int, words: Iterable[str]) -> bool:
    text = read_entry_text(connection, entry_id)
    entry_words = [*split_gloss_into_words(text.gloss), *text.words]
    return set(map(to_search_text, words)) <= set(map(to_search_text, entry_words))


def _find_entry(connection: Connection, gloss: str) -> int | None:
    """Return the entry that has or had `gloss`. Raise `UnusableItemError` if it was deleted."""
    keys = _list_entry_keys(gloss)
    renamed_entry_ids = connection.scalars(select(entries.c.id).where(entries.c.key.in_(keys)))
    if entry_ids := [*find_entry_ids_by_gloss(connection, gloss), *renamed_entry_ids]:
        return entry_ids[0]
    if not connection.scalar(select(received.c.id).where(received.c.key.in_(keys))):
        return None
    if merged_entry_ids := find_entry_ids_by_word(connection, gloss):
        return merged_entry_ids[0]
    raise UnusableItemError(f"You deleted the entry “{gloss}”.")


def _add_archive_entry(connection: Connection, gloss: str, title: ArchiveTitle) -> int:
    """Add an entry and record its key, so that it is not recreated after the user deletes it."""
    key = ARCHIVE_KEY_PREFIX + make_gloss_key(gloss)
    is_new = connection.execute(insert(received).prefix_with("OR IGNORE"), {"key": key}).rowcount
    other_words = tuple(word for word in title.words if word not in split_gloss_into_words(gloss))
    return add_entry_without_form(connection, EntryText(gloss, other_words), key if is_new else "")


def _list_entry_keys(word: str) -> list[str]:
    return [prefix + make_gloss_key(word) for prefix in (BUILT_IN_KEY_PREFIX, ARCHIVE_KEY_PREFIX)]
