"""Handlers for `signseek search` and `signseek show`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from signseek.cli.output import print_error, print_table, replace_control_characters
from signseek_engine.errors import LexiconError
from signseek_engine.figure.fingerspelling import select_spellable_words, to_spellable_text
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.entries import Entry, read_entry
from signseek_engine.lexicon.queries.summaries import (
    EntrySummary,
    read_entry_summaries,
    read_topics,
    read_word_lists,
)
from signseek_engine.lexicon.queries.text_search import EntryFilter, match_entries, search_entries
from signseek_engine.lexicon.queries.word_matching import WordMatch, get_word_matcher
from signseek_engine.metadata.description import ASPECT_VALUES, Aspect, FormDescription
from signseek_engine.metadata.glosses import to_search_text
from signseek_engine.metadata.meaning import MODEL_LABELLED_SUFFIX, Meaning

_DIGIT_NAMES = {"1": "one", "2": "two"}


@dataclass(frozen=True)
class SearchArguments:
    """The raw arguments of `signseek search`. `aspect_values` is in `Aspect` order."""

    text: str
    aspect_values: list[str]
    topic: str
    list_name: str
    has_video: bool | None


def print_search_results(
    lexicon_path: Path | None, arguments: SearchArguments, max_results: int | None, *, as_json: bool
) -> None:
    lexicon = open_lexicon(lexicon_path)
    list_ids_by_name = {word_list.name: word_list.id for word_list in read_word_lists(lexicon)}
    entry_filter = EntryFilter(
        arguments.text,
        {
            aspect: _resolve_name(
                _DIGIT_NAMES.get(user_input, user_input), ASPECT_VALUES[aspect], aspect.column_name
            )
            for aspect, user_input in zip(Aspect, arguments.aspect_values, strict=True)
            if user_input
        },
        arguments.topic and _resolve_name(arguments.topic, read_topics(lexicon), "topic"),
        list_ids_by_name[_resolve_name(arguments.list_name, list_ids_by_name, "list")]
        if arguments.list_name
        else None,
        arguments.has_video,
    )
    matches = match_entries(lexicon, entry_filter)
    summaries = read_entry_summaries(lexicon, matches.form_ids[:max_results])
    summaries = _repeat_phrase_entries(summaries, matches.phrase_words)[:max_results]
    if as_json:
        for summary in summaries:
            record = {
                "entry": summary.entry_id,
                **asdict(summary.text),
                **_serialise_meaning(summary.meaning),
                "videos": summary.video_count,
            }
            print(json.dumps(record | _serialise_description(summary.description)))
    elif summaries:
        headings = ["gloss", *(aspect.column_name for aspect in Aspect), "videos", "words"]
        print_table(
            [headings, *map(_format_table_row, summaries)], text_columns=range(len(headings))
        )
        print("\n~ marks what is estimated.")
    if not summaries:
        print_error("No entry fits.")
    elif matches.phrase_words and matches.unmatched_words:
        print_error(f"No entry for: {', '.join(matches.unmatched_words)}.")
    if lexicon.is_asl and (words := select_spellable_words(matches.unmatched_words)):
        spellings = ", ".join("-".join(to_spellable_text(word).upper()) for word in words)
        print_error(f"It can be fingerspelled, as the window's Alphabet page shows: {spellings}.")


def print_named_entries(lexicon_path: Path | None, name: str, *, as_json: bool) -> None:
    lexicon = open_lexicon(lexicon_path)
    entry_ids = get_word_matcher(lexicon).match_word(name).entry_ids
    if not entry_ids:
        suggestions = read_entry_summaries(lexicon, search_entries(lexicon, EntryFilter(name))[:5])
        hint = ", ".join(summary.text.gloss for summary in suggestions)
        raise LexiconError(f"No entry is called “{name}”." + (f" Try: {hint}." if hint else ""))
    for index, entry_id in enumerate(entry_ids):
        entry = read_entry(lexicon, entry_id)
        if as_json:
            print(json.dumps(_serialise_entry(entry)))
        else:
            print(end="\n" if index else "")
            print("\n".join(map(replace_control_characters, _format_entry_lines(entry))))


def _repeat_phrase_entries(
    summaries: Sequence[EntrySummary], phrase_words: Sequence[WordMatch]
) -> list[EntrySummary]:
    """Return the entry of each word in turn, even if it recurs, and then the other `summaries`."""
    summaries_by_id = {summary.entry_id: summary for summary in summaries}
    phrase_ids = [word.entry_ids[0] for word in phrase_words if word.entry_ids]
    return [
        *(summaries_by_id[entry_id] for entry_id in phrase_ids if entry_id in summaries_by_id),
        *(summary for summary in summaries if summary.entry_id not in phrase_ids),
    ]


def _resolve_name(user_input: str, names: Iterable[str], kind: str) -> str:
    """Return the name equal to `user_input`, or else the only one with a word that it prefixes."""
    names = list(names)
    exact_matches = [name for name in names if to_search_text(name) == to_search_text(user_input)]
    partial_matches = [
        name for name in names if f" {to_search_text(user_input)}" in f" {to_search_text(name)}"
    ]
    if exact_matches or len(partial_matches) == 1:
        return (exact_matches or partial_matches)[0]
    choices = "; ".join(partial_matches or names) or "(there is none)"
    raise LexiconError(f"“{user_input}” does not name one {kind}. Choose from: {choices}.")


def _format_table_row(summary: EntrySummary) -> list[str]:
    values = summary.description.most_likely_values
    stated_aspects = summary.description.stated_aspects
    aspect_cells = [
        f"{'~' * (aspect not in stated_aspects)}{values[aspect]}" if aspect in values else ""
        for aspect in Aspect
    ]
    return [
        summary.text.gloss,
        *aspect_cells,
        str(summary.video_count),
        ", ".join(summary.text.words),
    ]


def _serialise_description(description: FormDescription) -> dict[str, object]:
    values = description.most_likely_values
    estimated = [
        aspect.column_name for aspect in values if aspect not in description.stated_aspects
    ]
    return {**{aspect.column_name: values.get(aspect) for aspect in Aspect}, "estimated": estimated}


def _serialise_meaning(meaning: Meaning) -> dict[str, object]:
    values_by_key = {
        "part_of_speech": meaning.part_of_speech,
        "meaning": meaning.definition,
        "example_sentence": meaning.example_sentence,
    }
    labelled_keys = [key for key, value in values_by_key.items() if value.model_labelled]
    return {
        **{key: value.text for key, value in values_by_key.items()},
        "model_labelled_keys": labelled_keys,
    }


def _serialise_entry(entry: Entry) -> dict[str, object]:
    forms = [
        {
            **_serialise_description(form.description),
            "sense": form.sense.text,
            "model_labelled_keys": ["sense"] * form.sense.model_labelled,
            "instruction": asdict(form.instruction) if form.instruction else None,
            "coding": form.coding,
            "clips": form.model_clip_count,
            "sketch": form.sketch is not None,
            "examples": [
                {
                    "file": example.file_name,
                    "view": example.view,
                    "video": example.video_hash,
                    **asdict(example.credit),
                }
                | {"handedness": example.handedness}
                for example in form.examples
            ],
        }
        for form in entry.forms
    ]
    text = {**asdict(entry.text), "model_labelled": entry.model_labelled}
    return {
        "entry": entry.id,
        **text,
        "heading": entry.heading,
        **_serialise_meaning(entry.meaning),
        "forms": forms,
    }


def _format_entry_lines(entry: Entry) -> list[str]:
    text = entry.text
    label_suffix = MODEL_LABELLED_SUFFIX * entry.model_labelled
    words_by_label = {"Words": text.words, "Topics": text.topics}
    lines = [entry.heading]
    lines += [
        f"{field.label}{MODEL_LABELLED_SUFFIX * value.model_labelled}: {value.text}"
        for field, value in entry.meaning.values_by_field.items()
        if value.text
    ]
    lines += [
        f"{name}{label_suffix}: {', '.join(words)}"
        for name, words in words_by_label.items()
        if words
    ]
    lines += text.notes.splitlines()
    for number, form in enumerate(entry.forms, start=1):
        figure_suffix = ""
        if figure := form.figure:
            figure_suffix = ", with an estimated pose" if figure.is_still else ", with a figure"
        details = [
            *(
                ["No example yet: it is known only by its description."]
                if form.is_described
                else []
            ),
            *([f"Sense: {form.sense.display_text}"] if form.sense.text else []),
            *([form.instruction.display_text] if form.instruction else []),
            *form.description.format_lines(),
            *(f"{key}: {value}" for key, value in form.coding.items()),
        ]
        details += [
            f"{example.display_name} ({example.credit.display_text})" for example in form.examples
        ]
        lines += [f"Form {number}{figure_suffix}", *(f"  {detail}" for detail in details)]
    return lines
