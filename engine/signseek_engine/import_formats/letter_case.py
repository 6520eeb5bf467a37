"""Detection of glosses that differ only in case, and yet name different signs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from signseek_engine.import_formats.row import ImportRow
from signseek_engine.metadata.glosses import make_gloss_key

# English words with another meaning when capitalised.
_CAPITONYMS = {
    *("us", "it", "who", "aids", "am", "id", "act", "sat", "may", "march", "august", "polish"),
    *("turkey", "china", "chile", "jersey", "deaf", "god", "earth", "lent", "mass", "job", "nice"),
    *("stem", "swat", "wasp"),
}
_MAX_ACRONYM_LENGTH = 3


def mark_case_sensitive_rows(rows: Sequence[ImportRow]) -> list[ImportRow]:
    """Set `is_case_sensitive` on the rows whose source uses case to tell two glosses apart.

    That is so if it has two spellings of a capitonym, or describes two spellings differently.
    Otherwise `Book` and `book` are inconsistent typing of one gloss.
    """
    rows_by_key: dict[str, dict[str, list[ImportRow]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        rows_by_key[make_gloss_key(row.gloss)][row.gloss.replace("_", " ")].append(row)
    initials = [
        spelling[:1]
        for spellings in rows_by_key.values()
        for spelling in spellings
        if len(spellings) == 1
    ]
    is_capitalised_source = sum(map(str.isupper, initials)) > sum(map(str.islower, initials))
    sensitive_keys = {
        key
        for key, rows_by_spelling in rows_by_key.items()
        for first, second in combinations(list(rows_by_spelling.values())[:3], 2)
        if key in _CAPITONYMS
        or (
            _is_case_deliberate(
                first[0].gloss, second[0].gloss, is_capitalised_source=is_capitalised_source
            )
            and _are_different_signs(first, second)
        )
    }
    if not sensitive_keys:
        return list(rows)
    return [
        replace(row, is_case_sensitive=True) if make_gloss_key(row.gloss) in sensitive_keys else row
        for row in rows
    ]


def _is_case_deliberate(first: str, second: str, *, is_capitalised_source: bool) -> bool:
    """Return whether one spelling is an acronym or a proper noun, rather than a convention."""
    if first.isupper() or second.isupper():
        return len(first) <= _MAX_ACRONYM_LENGTH
    return not is_capitalised_source


def _are_different_signs(first_rows: list[ImportRow], second_rows: list[ImportRow]) -> bool:
    """Compare the words of two spellings if both have some, and otherwise their notes."""
    groups = (first_rows, second_rows)
    words = [{make_gloss_key(word) for row in rows for word in row.words} for rows in groups]
    notes = [{make_gloss_key(row.notes) for row in rows if row.notes} for rows in groups]
    first, second = words if all(words) else notes
    return bool(first and second) and first.isdisjoint(second)
