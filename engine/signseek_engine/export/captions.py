"""Captions shown beside a sign on an Anki card or in a PDF."""

from dataclasses import replace

from signseek_engine.lexicon.queries.entries import Entry, Form
from signseek_engine.metadata.meaning import Meaning


def format_words_caption(entry: Entry) -> str:
    words = ", ".join(entry.text.words)
    return f"{words} (model-labelled)" if words and entry.model_labelled else words


def format_meaning_lines(meaning: Meaning) -> list[str]:
    """Return the definition and the example sentence, with each model's text marked."""
    part_of_speech, definition, example = meaning.values_by_field.values()
    if (
        part_of_speech.text
        and definition.text
        and part_of_speech.model_labelled == definition.model_labelled
    ):
        values = [replace(definition, text=f"{part_of_speech.text}: {definition.text}")]
    else:
        values = [part_of_speech, definition]
    values.append(replace(example, text=example.text and f"“{example.text}”"))
    return [value.display_text for value in values if value.text]


def format_sense_caption(form: Form) -> str:
    return f"Sense: {form.sense.display_text}" if form.sense.text else ""
