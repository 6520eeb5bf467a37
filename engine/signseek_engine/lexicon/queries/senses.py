"""Selection of the forms to show for a typed word, by their senses."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import select

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.schema import entries, forms
from signseek_engine.metadata.glosses import to_search_text


def find_form_ids_by_sense(
    lexicon: Lexicon, entry_ids: Collection[int], text: str
) -> dict[int, list[int]]:
    """Return the first form of each sense that `text` selects, by entry ID.

    A gloss selects all senses of its entry, if there are several. Other text selects those that
    contain it. An entry without a selected sense is omitted.
    """
    search_text = to_search_text(text)
    query = (
        select(forms.c.id, forms.c.entry_id, forms.c.plain_sense, entries.c.gloss)
        .join(entries)
        .where(forms.c.entry_id.in_(entry_ids), forms.c.plain_sense != "")
        .order_by(forms.c.id)
    )
    form_ids_by_sense: dict[int, dict[str, int]] = defaultdict(dict)  # by entry ID
    named_entry_ids = set()
    with lexicon.begin_read_transaction() as connection:
        for form_id, entry_id, sense, gloss in connection.execute(query):
            if to_search_text(gloss) == search_text:
                named_entry_ids.add(entry_id)
            elif f" {search_text} " not in f" {sense.replace(',', '')} ":
                continue
            form_ids_by_sense[entry_id].setdefault(sense, form_id)
    return {
        entry_id: list(form_ids.values())
        for entry_id, form_ids in form_ids_by_sense.items()
        if len(form_ids) > 1 or entry_id not in named_entry_ids
    }
