"""The features whose cost depends on a number of entries, cards or rows."""

import csv
import random
import time
from functools import partial
from pathlib import Path

from sqlalchemy import insert, select

from signseek.gui.import_export.import_actions import open_import_preview
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import delete_entries
from signseek_engine.lexicon.edits.word_lists import add_entries_to_list, add_word_list
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.search.service import SearchResult
from signseek_engine.study.scheduling import CardKind
from tools.benchmarks.large_lexicon import get_or_build_large_lexicon
from tools.benchmarks.scaling.trial import Trial
from tools.page_tour import run_event_loop

DAY_SECONDS = 86_400
REVIEWS_PER_CARD = 10
SEARCH_TERMS = ["s", "the", "running late", "neccessary", "zzz"]


def measure_figures(trial: Trial) -> None:
    lexicon = open_lexicon()
    entry_ids = _add_random_list(lexicon, "Unit", 15 * trial.scale)
    for suffix in ("pdf", "apkg"):
        name = f"{len(entry_ids)} figures as .{suffix}"
        trial.measure_command(name, "export", trial.directory / f"a.{suffix}", "--list", "Unit")
    with trial.open_window(lexicon) as window:
        hits = [SearchResult(entry_id, "", None) for entry_id in entry_ids[::5]]
        actions = [partial(window.browser.open_entry, hit) for hit in hits]
        trial.measure_actions(f"Opening {len(hits)} entries in turn", *actions)


def measure_study(trial: Trial) -> None:
    lexicon = open_lexicon()
    entry_ids = _add_random_list(lexicon, "Course", 250 * trial.scale)
    rng = random.Random(0)
    now = time.time()
    reviews = [
        {"entry_id": entry_id, "kind": kind, "time": now - day_count * DAY_SECONDS}
        | {"rating": 3, "state": 2, "stability": 20, "difficulty": 5}
        | {"due": now + rng.uniform(-20, 20) * DAY_SECONDS}
        for day_count in range(30 * REVIEWS_PER_CARD, 0, -30)
        for entry_id in entry_ids
        for kind in CardKind
    ]
    with lexicon.begin_write_transaction() as connection:
        connection.execute(insert(schema.reviews), reviews)
    with trial.open_window(lexicon) as window:
        study = window.study
        name = f"Study's page: {len(entry_ids):,} signs, {len(reviews):,} reviews"
        trial.measure_actions(name, study.show_home_page)
        trial.measure_actions("Starting a session", study.study_all_decks)
        card_view = study.session_page.card_view
        actions = [card_view.next_button.click, card_view.answer_buttons.buttons[2].click]
        trial.measure_actions("Answering ten cards", *actions * 10)
        trial.measure_actions("The session's summary", study.session_page.finish_button.click)


def measure_import(trial: Trial) -> None:
    lexicon = open_lexicon()
    row_count = 2000 * trial.scale
    path = trial.directory / "sheet.csv"
    _write_sheet(lexicon, path, row_count)
    trial.measure_command(f"previewing {row_count:,} rows", "import", path, "--preview")
    with trial.open_window(lexicon) as window:
        dialogs = []
        trial.measure_actions(
            f"Previewing {row_count:,} rows",
            lambda: dialogs.append(open_import_preview(window, window.services, path)),
        )
        trial.measure_actions("Importing them", dialogs[0].accept)
        window.editor.word_lists_page.select_list_on_reload(_read_last_list_id(lexicon))
        trial.measure_actions("Showing their list", window.editor.show_word_lists_page)
        trial.measure_actions("Two seconds with no input", partial(run_event_loop, 2000))
        page = window.editor.word_lists_page
        actions = [page.word_table.selectAll, page.remove_button.click]
        trial.measure_actions("Removing all of its words", *actions)
        trial.measure_actions("Undoing that", window.services.undo_edit)
        trial.measure_actions("Undoing the import", window.services.undo_edit)


def measure_browsing(trial: Trial) -> None:
    entry_count = 2500 * trial.scale
    path = get_or_build_large_lexicon(trial.work_directory, entry_count).path
    path = path.copy_into(trial.directory)
    trial.measure_command(f"a word among {entry_count:,}", "search", "house", "--lexicon", path)
    with trial.open_window(open_lexicon(path)) as window:
        page = window.editor.lexicon_page
        trial.measure_actions(f"Browsing {entry_count:,} entries", window.editor.show_lexicon_page)
        for name, search in [
            ("Filtering them by five texts", page.filter_bar.search_field.setText),
            ("Searching for those texts", window.browser.search_word),
        ]:
            trial.measure_actions(name, *(partial(search, text) for text in SEARCH_TERMS))
        page.filter_bar.search_field.clear()
        window.editor.show_lexicon_page()
        entry_ids = range(1, entry_count, 10)
        delete_tenth = partial(
            window.services.submit_long_edit,
            "Delete",
            lambda transaction, token: delete_entries(transaction, entry_ids, token),
        )
        trial.measure_actions("Deleting a tenth of them", delete_tenth)
        trial.measure_actions("Undoing that", window.services.undo_edit)


def _add_random_list(lexicon: Lexicon, name: str, entry_count: int) -> list[int]:
    with lexicon.begin_write_transaction() as connection:
        all_ids = connection.scalars(select(schema.entries.c.id).order_by("id")).all()
        entry_ids = random.Random(0).sample(all_ids, entry_count)
        add_entries_to_list(connection, add_word_list(connection, name), entry_ids)
    return entry_ids


def _read_last_list_id(lexicon: Lexicon) -> int:
    with lexicon.begin_read_transaction() as connection:
        return int(max(connection.scalars(select(schema.lists.c.id))))


def _write_sheet(lexicon: Lexicon, path: Path, row_count: int) -> None:
    """Write rows with accents and definitions. One in ten has the gloss of an entry."""
    with lexicon.begin_read_transaction() as connection:
        entries = connection.execute(select(schema.entries)).all()
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["gloss", "words", "definition", "notes", "list"])
        for index, entry in enumerate(random.Random(0).choices(entries, k=row_count)):
            gloss = f"{entry.gloss} à {index}" if index % 10 else entry.gloss
            words = ", ".join(entry.words)
            writer.writerow([gloss, words, entry.definition, entry.example_sentence, "Course"])
