"""The text of an entry."""

from collections.abc import Iterable
from dataclasses import dataclass

from signseek_engine.errors import LexiconError
from signseek_engine.metadata.glosses import make_gloss_key, normalise_text, split_gloss_into_words

MAX_GLOSS_LENGTH = 500  # characters; also applies to a word or a topic
MAX_NOTES_LENGTH = 100_000


@dataclass(frozen=True)
class EntryText:
    """An entry's text fields. `words` are English words in addition to those in `gloss`."""

    gloss: str
    words: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    notes: str = ""

    @property
    def english_words(self) -> tuple[str, ...]:
        return _deduplicate_texts([*split_gloss_into_words(self.gloss), *self.words])

    def to_normalised(self) -> EntryText:
        """Return the text in its stored form.

        Raises:
            LexiconError: If `gloss` is empty or a field exceeds its maximum length.
        """
        if not (gloss := normalise_text(self.gloss)):
            raise LexiconError("An entry needs a gloss.")
        if max(map(len, (gloss, *self.words, *self.topics))) > MAX_GLOSS_LENGTH:
            raise LexiconError(
                f"A gloss, word or topic may have at most {MAX_GLOSS_LENGTH} letters."
            )
        if len(self.notes) > MAX_NOTES_LENGTH:
            raise LexiconError(f"An entry's notes may have at most {MAX_NOTES_LENGTH:,} letters.")
        return EntryText(
            gloss,
            _deduplicate_texts(self.words),
            _deduplicate_texts(self.topics),
            self.notes.strip(),
        )

    def merge_with(self, other: EntryText) -> EntryText:
        """Return the union of both texts under this gloss. A different gloss becomes a word."""
        aliases = [other.gloss] if make_gloss_key(other.gloss) != make_gloss_key(self.gloss) else []
        notes = self.notes if other.notes in self.notes else f"{self.notes}\n\n{other.notes}"
        words = (*self.words, *aliases, *other.words)
        topics = (*self.topics, *other.topics)
        return EntryText(self.gloss, words, topics, notes).to_normalised()


def _deduplicate_texts(texts: Iterable[str]) -> tuple[str, ...]:
    normalised_texts = tuple(filter(None, map(normalise_text, texts)))
    if len(normalised_texts) < 2:
        return normalised_texts
    texts_by_key: dict[str, str] = {}
    for text in normalised_texts:
        texts_by_key.setdefault(make_gloss_key(text), text)
    return tuple(texts_by_key.values())
