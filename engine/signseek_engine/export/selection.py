"""The entries to export: a whole lexicon, one of its word lists, or a subset of its entries."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlalchemy import select

from signseek_engine.errors import LexiconError
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import Entry, Example, Form, query_entries
from signseek_engine.lexicon.queries.flagged_examples import query_flagged_examples
from signseek_engine.lexicon.queries.summaries import read_word_list_items, read_word_lists
from signseek_engine.lexicon.schema import entries
from signseek_engine.lexicon.user_data import read_starred_entries
from signseek_engine.metadata.credit import redact_source
from signseek_engine.util.progress import CancellationToken

# Entries per connection. Opening a connection is slower than reading an entry.
ENTRY_READ_BATCH_SIZE = 500


@dataclass(frozen=True)
class EntrySubset:
    entry_ids: tuple[int, ...]  # in export order
    title: str = ""


ExportScope = EntrySubset | int | None  # an int is a word list's id; None is the whole lexicon


@dataclass(frozen=True)
class ExportEntry:
    """An entry, and the id of the form that its word list selects, if any."""

    entry: Entry
    selected_form_id: int | None

    @property
    def forms(self) -> list[Form]:
        return [form for form in self.entry.forms if self.selected_form_id in (None, form.id)]

    @property
    def illustrated_forms(self) -> list[Form]:
        """The forms that have an example, or else a single form, which may have a figure."""
        forms_with_examples = [form for form in self.forms if form.examples]
        return forms_with_examples or [self.entry.get_form(self.selected_form_id)]


@dataclass(frozen=True)
class ExportSelection:
    """The entries to export, in the key order of `form_ids_by_entry_id`.

    `missing_words` are the words of the list that have no entry.
    """

    lexicon: Lexicon
    scope: ExportScope
    title: str
    form_ids_by_entry_id: dict[int, int | None]
    missing_words: list[str]

    def count_flagged_examples(self) -> int:
        """Return the number of these entries' examples that await confirmation, and are omitted."""
        with self.lexicon.begin_read_transaction() as connection:
            flagged_examples = query_flagged_examples(connection)
        return sum(flagged.entry_id in self.form_ids_by_entry_id for flagged in flagged_examples)

    def iter_entries(self, cancellation_token: CancellationToken) -> Iterator[ExportEntry]:
        entry_ids = list(self.form_ids_by_entry_id)
        for batch_start in range(0, len(entry_ids), ENTRY_READ_BATCH_SIZE):
            with self.lexicon.begin_read_transaction() as connection:
                batch_ids = entry_ids[batch_start : batch_start + ENTRY_READ_BATCH_SIZE]
                batch = query_entries(connection, batch_ids)
            for completed_count, entry in enumerate(batch, start=batch_start):
                cancellation_token.report_progress(completed_count, len(entry_ids))
                yield ExportEntry(_redact_entry(entry), self.form_ids_by_entry_id[entry.id])


def _redact_entry(entry: Entry) -> Entry:
    """Return `entry` without file names, which may name a child."""
    if not any(form.examples for form in entry.forms):
        return entry

    def redact_example(example: Example) -> Example:
        credit = replace(example.credit, source=redact_source(example.credit.source))
        return replace(example, file_name="", credit=credit)

    forms = [
        replace(form, examples=list(map(redact_example, form.examples))) for form in entry.forms
    ]
    return replace(entry, forms=forms)


def read_starred_subset(lexicon: Lexicon) -> EntrySubset:
    return EntrySubset(tuple(read_starred_entries(lexicon)), "Starred signs")


def select_export_entries(lexicon: Lexicon, scope: ExportScope) -> ExportSelection:
    """Select the entries of a list or subset in its order, or all entries alphabetically."""
    if isinstance(scope, EntrySubset):
        title = get_export_title(lexicon, scope)
        selection = ExportSelection(lexicon, scope, title, dict.fromkeys(scope.entry_ids), [])
    elif scope is None:
        with lexicon.begin_read_transaction() as connection:
            entry_ids = connection.scalars(
                select(entries.c.id).order_by(*entries.c["gloss_key", "id"])
            )
            selection = ExportSelection(
                lexicon, None, get_export_title(lexicon, None), dict.fromkeys(entry_ids), []
            )
    else:
        items = read_word_list_items(lexicon, scope)
        form_ids_by_entry_id = {item.entry_id: item.form_id for item in items if item.entry_id}
        missing_words = [item.word for item in items if not item.entry_id]
        selection = ExportSelection(
            lexicon,
            scope,
            get_export_title(lexicon, scope),
            form_ids_by_entry_id,
            missing_words,
        )
    if not selection.form_ids_by_entry_id:
        raise LexiconError(f"“{selection.title}” has no entries to export. Add some first.")
    return selection


def get_export_title(lexicon: Lexicon, scope: ExportScope) -> str:
    """Return the list's name, or a title from the language: the file name is private."""
    if isinstance(scope, EntrySubset) and scope.title:
        return scope.title
    if not isinstance(scope, int):
        return f"{lexicon.language} signs" if lexicon.language else "Signs"
    for word_list in read_word_lists(lexicon):
        if word_list.id == scope:
            return word_list.name
    raise LexiconError("That list is no longer in the lexicon.")
