"""Meanings and senses: search, entry merges, and the CSV round trip."""

import csv

import pytest

from signseek_engine.export.csv_writer import write_csv
from signseek_engine.export.selection import select_export_entries
from signseek_engine.import_formats.dispatch import read_import_source
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import merge_entries
from signseek_engine.lexicon.importer import import_rows
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.queries.summaries import read_entry_summaries, read_word_list_items
from signseek_engine.lexicon.queries.text_search import EntryFilter, search_entries
from signseek_engine.metadata.meaning import LabelledText, Meaning
from signseek_engine.search.service import SearchService
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.lexicons import read_entry_by_gloss
from tests.support.meanings import read_definition, read_senses, write_meaning
from tests.support.package_helpers import (
    add_entry_with_signs,
    apply_edit,
    create_word_list,
    update_entry_fields,
)


def search_glosses(lexicon, text):
    summaries = read_entry_summaries(lexicon, search_entries(lexicon, EntryFilter(text)))
    return [summary.text.gloss for summary in summaries]


def import_sheet(lexicon, path):
    list(import_rows(lexicon, read_import_source(path).rows))


@pytest.mark.slow
def test_search_ranks_words_before_senses_and_definitions(empty_lexicon):
    texts = {
        "apple": {"definition": "A fruit."},
        "banana": {"example_sentence": "I peel the fruit."},
        "date": {"sense": "fruit, sweet"},
        "fruit": {},
    }
    for gloss, fields in texts.items():
        add_entry_with_signs(empty_lexicon, gloss)
        write_meaning(empty_lexicon, gloss, **fields)
    assert search_glosses(empty_lexicon, "fruit") == ["fruit", "date", "apple"]
    assert search_glosses(empty_lexicon, "friut") == ["fruit"]
    assert search_glosses(empty_lexicon, "peel") == ["banana"]


@pytest.mark.parametrize(
    ("text", "expected"), [("I", ["I / me", "I (letter)"]), ("he", ["he / she / it"])]
)
def test_pronoun_is_found_first_under_its_own_heading(text, expected):
    lexicon = Lexicon(BUILT_IN_LEXICON_PATH)
    glosses = search_glosses(lexicon, text)[: len(expected)]
    assert [read_entry_by_gloss(lexicon, gloss).heading for gloss in glosses] == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("Right", ["correct", "direction"]), ("direction", ["direction"])]
)
def test_typed_search_returns_one_result_for_each_selected_sense(text, expected):
    lexicon = Lexicon(BUILT_IN_LEXICON_PATH)
    entry = read_entry_by_gloss(lexicon, "right")
    results = SearchService(lexicon).search_by_text(text).hits
    form_ids = [result.form_id for result in results if result.entry_id == entry.id]
    assert [entry.get_form(form_id).sense.text for form_id in form_ids] == expected


def test_word_list_reads_i_as_letter_only_among_letters():
    lexicon = open_lexicon()
    for words, expected in [(["I", "you"], "me"), (["I", "J", "K"], "i")]:
        list_id = create_word_list(lexicon, expected, *words)
        assert read_word_list_items(lexicon, list_id)[0].gloss == expected


@pytest.mark.slow
def test_entry_merge_loses_no_text_that_a_person_wrote(empty_lexicon):
    ids = [add_entry_with_signs(empty_lexicon, gloss) for gloss in ("mother", "mom")]
    write_meaning(empty_lexicon, "mother", definition="A parent.")
    write_meaning(empty_lexicon, "mother", example_sentence="A model's.", model_labelled=True)
    write_meaning(
        empty_lexicon, "mom", definition="Informal.", example_sentence="Hi!", sense="casual"
    )
    apply_edit(empty_lexicon, merge_entries, ids[0], ids[1:])
    entry = read_entry_by_gloss(empty_lexicon, "mother")
    assert entry.meaning == Meaning(LabelledText(), LabelledText("A parent."), LabelledText("Hi!"))
    assert entry.text.notes == "Definition: Informal."
    assert read_senses(empty_lexicon, "mother") == ["casual"]


def test_import_replaces_only_model_labelled_text(tmp_path):
    lexicon = open_lexicon()
    write_meaning(lexicon, "dog", definition="Mine.")
    path = tmp_path / "sheet.csv"
    path.write_text(
        "gloss,meaning,Definition,sense\ncat,puss,A pet.,\ndog,,Theirs.,\nright,,,entitlement\n"
    )
    import_sheet(lexicon, path)
    cat = read_entry_by_gloss(lexicon, "cat")
    assert (cat.text.words[-1], cat.meaning.definition) == ("puss", LabelledText("A pet."))
    assert cat.meaning.example_sentence.model_labelled
    assert read_definition(lexicon, "dog") == LabelledText("Mine.")
    senses = list(filter(None, read_senses(lexicon, "right")))
    assert senses == ["correct", "direction", "entitlement"]


@pytest.mark.slow
def test_csv_round_trip_marks_only_unedited_text(empty_lexicon, tmp_path):
    source = open_lexicon()
    update_entry_fields(source, "right", words=("okay",))
    path = tmp_path / "list.csv"
    write_csv(select_export_entries(source, create_word_list(source, "List", "right", "cat")), path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert rows[0][-5:] == ["credits", "part_of_speech", "definition", "example_sentence", "sense"]
    for row in rows:
        if row[0] == "cat":
            row[-3] = "Edited in the spreadsheet."
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    import_sheet(empty_lexicon, path)
    expected, actual = (
        read_entry_by_gloss(lexicon, "right") for lexicon in (source, empty_lexicon)
    )
    assert (actual.meaning, actual.model_labelled) == (expected.meaning, False)
    assert [form.sense for form in actual.forms] == [
        form.sense for form in expected.forms if form.sense.text
    ]
    assert read_definition(empty_lexicon, "cat") == LabelledText("Edited in the spreadsheet.")
