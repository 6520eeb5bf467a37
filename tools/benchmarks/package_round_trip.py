"""Edit a copy of a lexicon, export it, open the package as a new lexicon, and compare the two.

    python -m tools.benchmarks.package_round_trip LEXICON

The exit status is 1 unless every field, and every byte of every video and track, is equal. File
names, audio and video metadata are not exported, and so are not compared.
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, select

from signseek_engine.export.selection import select_export_entries
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.edits.entries import (
    delete_entries,
    merge_entries,
    split_entry,
    update_entry_text,
)
from signseek_engine.lexicon.edits.examples import set_example_credit
from signseek_engine.lexicon.edits.forms import set_form_description
from signseek_engine.lexicon.edits.word_lists import (
    add_entries_to_list,
    add_list_item,
    add_word_list,
    set_list_item_form,
)
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon.media import read_media
from signseek_engine.lexicon.schema import entries, examples, forms, list_items, lists
from signseek_engine.lexicon_packages.merge import create_lexicon_from_package
from signseek_engine.lexicon_packages.writer import write_package
from signseek_engine.metadata.credit import Credit, redact_source
from signseek_engine.metadata.description import TWO_HANDS, Aspect
from signseek_engine.metadata.entry_text import EntryText
from signseek_engine.video.stripping import strip_stored_video

SPECIAL_CHARACTER_GLOSSES = ["TRUE", "#BACK", "this/it", "=A1", "<b>", '"', "שלום", "안녕하세요"]
COMPARED_TABLES = [entries, forms, examples, lists, list_items, schema.sketches, schema.tracks]
_NO_ROW: dict[str, Any] = {}


def apply_sample_edits(lexicon: Lexicon) -> None:
    """Apply one edit of each kind. `lexicon` needs at least 12 entries and one example."""
    with lexicon.begin_write_transaction() as connection:
        entry_ids = connection.scalars(select(entries.c.id).order_by(entries.c.id)).all()
        target_id, second_id, third_id, deleted_id, *other_ids = entry_ids
        for entry_id, gloss in zip(
            other_ids[: len(SPECIAL_CHARACTER_GLOSSES)], SPECIAL_CHARACTER_GLOSSES, strict=True
        ):
            update_entry_text(
                connection, entry_id, EntryText(gloss, ("a, b", "é"), (gloss,), f"{gloss}\n\n2")
            )
        merge_entries(connection, target_id, [second_id, third_id])
        form_query = select(forms.c.id).filter_by(entry_id=target_id).order_by(forms.c.id)
        *_, listed_form_id, last_form_id = connection.scalars(form_query).all()
        split_entry(connection, last_form_id, "split off")
        delete_entries(connection, [deleted_id])
        set_form_description(
            connection, listed_form_id, {Aspect.HANDS: TWO_HANDS}, {"Sign type": "Symmetrical"}
        )
        example_id = connection.scalars(select(examples.c.id).limit(1)).one()
        set_example_credit(connection, example_id, Credit("Signer 2", "<class>", "CC BY 4.0"))
        list_id = add_word_list(connection, "Unit 1")
        add_entries_to_list(connection, list_id, [other_ids[0], target_id])
        add_list_item(connection, list_id, "not yet filmed", None)
        item_query = select(list_items.c.id).filter_by(list_id=list_id, entry_id=target_id)
        set_list_item_form(connection, connection.scalars(item_query).one(), listed_form_id)


def find_lexicon_differences(first: Lexicon, second: Lexicon) -> list[str]:
    """Compare the tables directly, so that a column missing from the package is detected."""
    differences = [] if first.language == second.language else ["the language"]
    with (
        first.begin_read_transaction() as first_connection,
        second.begin_read_transaction() as second_connection,
    ):
        for table in COMPARED_TABLES:
            pairs = zip_longest(
                _read_comparable_rows(first_connection, table),
                _read_comparable_rows(second_connection, table),
                fillvalue=_NO_ROW,
            )
            for row_number, (first_row, second_row) in enumerate(pairs, start=1):
                if column_names := [
                    name
                    for name in first_row | second_row
                    if first_row.get(name) != second_row.get(name)
                ]:
                    differences.append(f"{table.name}, row {row_number}: {', '.join(column_names)}")
    return differences


def _read_comparable_rows(connection: Connection, table: Table) -> Iterator[dict[str, Any]]:
    """Yield the rows in primary key order, with keys instead of IDs, and no unreferenced media."""
    query = select(table).order_by(*table.primary_key)
    if table in schema.MEDIA_TABLES:
        query = query.where(table.c.hash.in_(select(examples.c[f"{table.name[:-1]}_hash"])))
    key_maps = {
        name: {row.id: row.key for row in connection.execute(select(*parent.c["id", "key"]))}
        for name, parent in [("entry_id", entries), ("form_id", forms), ("list_id", lists)]
    }
    for row in connection.execute(query).mappings():
        values = {
            name: key_maps[name].get(value) if name in key_maps else value
            for name, value in row.items()
            if name != "id"
        }
        if table is examples:
            del values["file_name"]
            values["source"] = redact_source(row["source"])
            if video_hash := values.pop("video_hash"):
                video = read_media(connection, schema.videos, video_hash)
                values["video"] = strip_stored_video(video)
        yield values


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lexicon", type=Path, help="it is only read")
    source_path = parser.parse_args().lexicon
    with tempfile.TemporaryDirectory() as temporary_directory:
        package_path = Path(temporary_directory, "class.signseek")
        student_path = Path(temporary_directory, "student.db")
        teacher_lexicon = open_lexicon(
            shutil.copyfile(source_path, Path(temporary_directory, "teacher.db"))
        )
        apply_sample_edits(teacher_lexicon)
        start_time = time.perf_counter()
        write_package(select_export_entries(teacher_lexicon, None), package_path)
        export_end_time = time.perf_counter()
        added_counts = create_lexicon_from_package(package_path, student_path).added_counts
        open_end_time = time.perf_counter()
        differences = find_lexicon_differences(teacher_lexicon, Lexicon(student_path))
        megabytes = package_path.stat().st_size / 2**20
    print(
        f"{added_counts['entry']:,} entries and {added_counts['example']:,} examples "
        f"in {megabytes:.1f} MB"
    )
    print(
        f"Exported in {export_end_time - start_time:.1f} s, "
        f"and opened in {open_end_time - export_end_time:.1f} s"
    )
    print(
        "\n".join(differences)
        or "Every field, and every byte of every video and track, is the same."
    )
    return int(bool(differences))


if __name__ == "__main__":
    sys.exit(main())
