"""User-facing summaries of a package merge, and helpers for formatting names."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from signseek_engine.util.text import format_count

if TYPE_CHECKING:
    from signseek_engine.lexicon_packages.merge import MergeResult

MAX_LISTED_NAMES = 5
MAX_NAME_CHARACTERS = 40
_PLURALS = {"entry": "entries", "example": "examples", "list": "lists"}


def format_merge_summary(result: MergeResult) -> str:
    counts_by_verb = {
        "Added": result.added_counts,
        "Updated": result.changed_counts,
        "Removed": result.removed_counts,
    }
    sentences = [
        f"{verb} {_format_counts(counts)}." for verb, counts in counts_by_verb.items() if counts
    ]
    sentences = sentences or ["The package holds nothing new."]
    if result.conflict_names:
        names = format_quoted_names(result.conflict_names)
        sentences.append(f"Where you both changed {names}, your change was kept.")
    if result.skipped_names:
        names = format_quoted_names(result.skipped_names)
        sentences.append(f"What you deleted of {names} stays deleted.")
    if result.is_outdated:
        sentences.append("What a later package has brought already was left as it is.")
    if result.mismatched_language:
        language = format_quoted_names([result.mismatched_language])
        sentences.append(f"Its language, {language}, is not this lexicon's.")
    return " ".join(sentences)


def format_quoted_names(names: Sequence[str]) -> str:
    quoted = [f"“{truncate_text(name, MAX_NAME_CHARACTERS)}”" for name in names[:MAX_LISTED_NAMES]]
    return _join_with_and(
        [*quoted, f"{len(names) - len(quoted):,} more"] if names[MAX_LISTED_NAMES:] else quoted
    )


def truncate_text(text: str, max_characters: int) -> str:
    return text if len(text) <= max_characters else f"{text[: max_characters - 1]}…"


def _format_counts(counts: Counter[str]) -> str:
    return _join_with_and(
        [
            format_count(counts[kind], kind, plural)
            for kind, plural in _PLURALS.items()
            if counts[kind]
        ]
    )


def _join_with_and(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
