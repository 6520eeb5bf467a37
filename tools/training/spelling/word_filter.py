"""The filter that removes obscenities and slurs, in every inflection, from the word list."""

import re
from collections.abc import Iterable

from signseek_engine.metadata.english import list_word_variants

_ADDITIONAL_BLOCKED_WORDS = [
    *("arse", "bitchy", "chickenshit", "chink", "dickhead", "dyke", "fag", "gook", "horseshit"),
    *("masturbation", "motherfucking", "niggaz", "piss", "shitload", "slutty", "wanker", "whore"),
    *("whorehouse", "wop"),
]
# The blocklist has these or their stems, but their usual sense is inoffensive.
_ALLOWED_WORDS = {
    *("bustier", "butted", "butting", "cocked", "cocking", "cummings", "escort", "sexes"),
    *("snatch", "suck"),
}


def find_blocked_words(words: Iterable[str], blocklist: Iterable[str]) -> set[str]:
    """Return those `words` that are in `blocklist`, or are an inflection of a word in it.

    Whole words are compared, so "class" and "assess" do not match "ass".
    """
    stems = {*blocklist, *_ADDITIONAL_BLOCKED_WORDS} - _ALLOWED_WORDS
    # The lemma dictionary has irregular forms and comparatives, but lacks some regular forms.
    forms = stems.union(*map(_list_regular_inflections, stems))
    return {
        word
        for word in words
        if word not in _ALLOWED_WORDS
        and (word in forms or not stems.isdisjoint(list_word_variants(word)))
    }


def _list_regular_inflections(stem: str) -> list[str]:
    """Return the forms of `stem` in -s, -ed and -ing, by the rules of English spelling."""
    if re.search("[^aeiou]y$", stem):
        return [f"{stem[:-1]}ies", f"{stem[:-1]}ied", f"{stem}s", f"{stem}ing"]
    plural = f"{stem}es" if stem.endswith(("s", "x", "z", "ch", "sh")) else f"{stem}s"
    # A monosyllable doubles its final consonant, so "spiced" is not a form of "spic".
    is_doubled = re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", stem)
    base = stem + stem[-1] if is_doubled else stem.removesuffix("e")
    return [plural, f"{base}ed", f"{base}ing"]
