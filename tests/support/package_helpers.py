"""Helpers that edit lexicons and transfer packages between them."""

import json
from dataclasses import replace
from functools import cache
from zipfile import ZipFile

from sqlalchemy import select

from signseek_engine.export.selection import select_export_entries
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.edits.entries import (
    add_entry,
    find_entry_ids_by_gloss,
    read_entry_text,
    update_entry_text,
)
from signseek_engine.lexicon.edits.examples import add_example_to_entry
from signseek_engine.lexicon.edits.word_lists import add_word_list, add_words_to_list
from signseek_engine.lexicon_packages.merge import merge_package
from signseek_engine.lexicon_packages.reader import open_package
from signseek_engine.lexicon_packages.writer import write_package
from signseek_engine.metadata.entry_text import EntryText
from tests.support.lexicons import make_example_from_track, read_entry_by_gloss, select_rows
from tests.support.signs import make_sign_track


@cache
def _get_cached_example(sign_name):
    return make_example_from_track(make_sign_track(sign_name))


def make_example_with_video(sign_name, video_bytes):
    """Return an example of a synthetic sign, identified by the placeholder `video_bytes`."""
    example = _get_cached_example(sign_name)
    origin = f"{sign_name} {video_bytes.hex()[:40]}"
    return replace(example, recording=replace(example.recording, video=video_bytes, origin=origin))


def add_entry_with_signs(lexicon, gloss, *sign_names, **text_fields):
    """Add an entry with one form per item of `sign_names`, and return its ID."""
    with lexicon.begin_write_transaction() as connection:
        entry_id = add_entry(connection, EntryText(gloss, **text_fields))
        for sign_name in sign_names:
            add_example_to_entry(
                connection,
                entry_id,
                make_example_with_video(sign_name, f"{gloss} {sign_name}".encode()),
            )
    return entry_id


def apply_edit(lexicon, edit, *arguments):
    with lexicon.begin_write_transaction() as connection:
        return edit(connection, *arguments)


def update_entry_fields(lexicon, current_gloss, **text_fields):
    with lexicon.begin_write_transaction() as connection:
        entry_id = find_entry_ids_by_gloss(connection, current_gloss)[0]
        update_entry_text(
            connection, entry_id, replace(read_entry_text(connection, entry_id), **text_fields)
        )


def create_word_list(lexicon, name, *words):
    list_id = apply_edit(lexicon, add_word_list, name)
    apply_edit(lexicon, add_words_to_list, list_id, words)
    return list_id


def read_sorted_glosses(lexicon):
    return sorted(gloss for (gloss,) in select_rows(lexicon, schema.entries.c.gloss))


def read_entry_examples(lexicon, gloss):
    return [
        example for form in read_entry_by_gloss(lexicon, gloss).forms for example in form.examples
    ]


def read_row_ids(connection, table):
    return connection.scalars(select(table.c.id).order_by(table.c.id)).all()


def export_test_package(lexicon, list_id=None, name="class"):
    path = lexicon.path.with_name(f"{name}.signseek")
    write_package(select_export_entries(lexicon, list_id), path)
    return path


def merge_package_file(lexicon, path, **options):
    with open_package(path) as package:
        return merge_package(lexicon, package, **options)


def transfer_package(source_lexicon, target_lexicon, list_id=None):
    return merge_package_file(target_lexicon, export_test_package(source_lexicon, list_id))


def rewrite_package(path, modify, **options):
    """Rewrite the package after `modify(manifest, members)` has changed either in place."""
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    modify(manifest, members)
    with ZipFile(path, "w", **options) as archive:
        for name, data in ({"manifest.json": json.dumps(manifest)} | members).items():
            archive.writestr(name, data)
    return path
