"""Matching of typed words and phrases to entries, for searches and word lists."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from sqlalchemy import Connection, select

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.schema import entries
from signseek_engine.metadata import english
from signseek_engine.metadata.glosses import make_gloss_key, to_search_text
from signseek_engine.metadata.meaning import LETTER_PART_OF_SPEECH

_MAX_PHRASE_WORDS = 8
_LANGUAGE_SAMPLE_SIZE = 200  # glosses
# Not #, + or %, which distinguish glosses. A point or a comma between digits is part of a number.
_PUNCTUATION_PATTERN = re.compile(
    r'[!?"()\[\]¡¿«»“”„…\u2013\u2014\u3002\uff01\uff0c\uff1f;]|(?<!\d)[.,:]|[.,:](?!\d)'
)
_APOSTROPHE_TABLE = str.maketrans("\u2019\u2018\u02bc", "'''")


@dataclass(frozen=True)
class WordMatch:
    """A word or phrase as it was typed, and its entries, best first.

    Attributes:
        term: The search text that the entries have, such as "brother" for `Brothers?`.
        entry_ids: Empty if the lexicon has no entry for `text`.
    """

    text: str
    term: str = ""
    entry_ids: tuple[int, ...] = ()


class WordMatcher:
    """An in-memory index of all glosses and words, as they were when it was created."""

    def __init__(self, connection: Connection) -> None:
        self._ids_by_gloss_key: dict[str, list[int]] = {}
        self._ids_by_gloss_term: dict[str, list[int]] = {}
        self._ids_by_word_term: dict[str, list[int]] = {}
        self._letter_ids: set[int] = set()
        query = select(*entries.c["id", "gloss_key", "plain_words", "part_of_speech"])
        for entry_id, gloss_key, plain_words, part_of_speech in connection.execute(
            query.order_by(entries.c.id)
        ):
            gloss, *words = dict.fromkeys(plain_words.split("\n")[1:-1])
            self._ids_by_gloss_key.setdefault(gloss_key, []).append(entry_id)
            self._ids_by_gloss_term.setdefault(_strip_punctuation(gloss), []).append(entry_id)
            for word in words:
                self._ids_by_word_term.setdefault(_strip_punctuation(word), []).append(entry_id)
            if part_of_speech == LETTER_PART_OF_SPEECH:
                self._letter_ids.add(entry_id)

    @cached_property
    def is_english(self) -> bool:
        """Whether most glosses are English words. The lexicon stores only its sign language."""
        gloss_keys = list(self._ids_by_gloss_key)
        sample = " ".join(gloss_keys[:: len(gloss_keys) // _LANGUAGE_SAMPLE_SIZE + 1])
        return english.is_english(re.findall(r"[^\W\d_]{2,}", sample))

    def match_word(self, text: str) -> WordMatch:
        """Return the entries with `text` as their gloss, or else as a word.

        Case, accents, apostrophes and punctuation are ignored. If no entry fits, an English
        lexicon is searched for other spellings and for the uninflected word.
        """
        term = _make_term(text)
        gloss_key = _normalise_apostrophes(text)
        gloss_ids = self._ids_by_gloss_key.get(make_gloss_key(text)) or self._ids_by_gloss_key.get(
            gloss_key, []
        )
        if not self._letter_ids.issuperset(gloss_ids):
            return WordMatch(text, term, tuple(gloss_ids))
        if english.needs_apostrophe(_strip_punctuation(gloss_key)):
            return WordMatch(text)
        for variant in self._iterate_variants(term):
            entry_ids = self._ids_by_gloss_term.get(variant, [])
            if self._letter_ids.issuperset(entry_ids):  # "I" is usually the pronoun
                entry_ids = [*self._ids_by_word_term.get(variant, []), *entry_ids]
            if entry_ids:
                return WordMatch(text, variant, tuple(dict.fromkeys(entry_ids)))
        return WordMatch(text)

    def match_phrase(self, text: str) -> list[WordMatch]:
        """Split `text` into the longest phrases that have entries, and the words that have none."""
        if (whole_match := self.match_word(text.strip())).entry_ids:
            return [whole_match]
        words = _strip_punctuation(re.sub(r"(?<=\w)[-_](?=\w)", " ", text)).split()
        return self._match_words([word for word in words if any(map(str.isalnum, word))])

    def list_related_entry_ids(self, text: str) -> list[int]:
        """Return the entries of every variant of `text`, best first: "saw" also gives see."""
        entry_ids = list(self.match_word(text).entry_ids)
        for variant in self._iterate_variants(_make_term(text)):
            entry_ids += self._ids_by_gloss_term.get(variant, [])
            entry_ids += self._ids_by_word_term.get(variant, [])
        return list(dict.fromkeys(entry_ids))

    def _match_words(self, words: Sequence[str]) -> list[WordMatch]:
        matches = []
        start = 0
        while start < len(words):
            for end in range(min(len(words), start + _MAX_PHRASE_WORDS), start, -1):
                if (match := self.match_word(" ".join(words[start:end]))).entry_ids:
                    break
            parts = english.expand_contraction(_normalise_apostrophes(match.text))
            if parts and not match.entry_ids and self.is_english:
                matches += self._match_words(parts)
            else:
                matches.append(match)
            start = end
        return matches

    def _iterate_variants(self, term: str) -> Iterator[str]:
        """Yield `term`, then its variants that differ in one word."""
        yield term
        words = term.split()
        if len(words) <= _MAX_PHRASE_WORDS and self.is_english:
            for index, word in enumerate(words):
                for variant in english.list_word_variants(word):
                    yield " ".join([*words[:index], variant, *words[index + 1 :]])


def get_word_matcher(lexicon: Lexicon) -> WordMatcher:
    """Return a matcher of the committed entries. It is cached, as every keystroke needs one."""
    return _read_word_matcher(lexicon, lexicon.data_version)


@lru_cache(maxsize=1)
def _read_word_matcher(lexicon: Lexicon, _data_version: int) -> WordMatcher:
    with lexicon.begin_read_transaction() as connection:
        return WordMatcher(connection)


def _normalise_apostrophes(text: str) -> str:
    return make_gloss_key(text).translate(_APOSTROPHE_TABLE)


def _make_term(text: str) -> str:
    return _strip_punctuation(to_search_text(_normalise_apostrophes(text)))


def _strip_punctuation(text: str) -> str:
    """Return `text` without sentence punctuation, unless it has nothing else."""
    if text.isalnum():
        return text
    return " ".join(_PUNCTUATION_PATTERN.sub(" ", text).split()) or text
