"""Helpers that populate a lexicon without tracking video, and read its contents."""

from dataclasses import replace
from functools import cache

import numpy as np
from sqlalchemy import select, update

from signseek_engine.clips.recording import create_recording_from_track
from signseek_engine.lexicon import schema
from signseek_engine.lexicon.backups.identity import IDENTITY_PROPERTY
from signseek_engine.lexicon.database import Lexicon, set_property
from signseek_engine.lexicon.edits.entries import find_entry_ids_by_gloss
from signseek_engine.lexicon.edits.examples import NewExample, add_example_to_gloss
from signseek_engine.lexicon.erasure import ERASED_DATA_VERSION_PROPERTY, VACUUMED_PROPERTY
from signseek_engine.lexicon.lifecycle import MODELS_ID_PROPERTY
from signseek_engine.lexicon.queries.entries import read_entry
from signseek_engine.metadata.credit import Credit
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.signs import (
    SYNTHETIC_SIGNS,
    SyntheticSign,
    generate_sign_points,
    make_track_from_points,
)

TEST_CREDIT = Credit("Signer 1", "class", "CC0")
# The network matches "open" as a form of "wave". This sign matches none of SYNTHETIC_SIGNS.
TAP_SIGN = SyntheticSign(
    lambda t: (-0.15, -0.35 + 0.08 * np.sin(4 * np.pi * t)), finger_curls=(1, 0, 1, 1, 1)
)


def select_rows(lexicon, *columns):
    with lexicon.begin_read_transaction() as connection:
        return connection.execute(select(*columns)).all()


def count_built_in_entries():
    return len(select_rows(Lexicon(BUILT_IN_LEXICON_PATH), schema.entries.c.id))


def dump_all_tables(lexicon):
    """Return the rows of every table, except properties that backups or erasure set."""
    tables = {name: select_rows(lexicon, table) for name, table in schema.metadata.tables.items()}
    excluded_names = {IDENTITY_PROPERTY, ERASED_DATA_VERSION_PROPERTY, VACUUMED_PROPERTY}
    tables["properties"] = [row for row in tables["properties"] if row.name not in excluded_names]
    return tables


def read_entry_by_gloss(lexicon, gloss):
    with lexicon.begin_read_transaction() as connection:
        entry_id = find_entry_ids_by_gloss(connection, gloss)[0]
    return read_entry(lexicon, entry_id)


def make_example_from_track(track, video=b""):
    """Return an example for `track` whose video is placeholder bytes that cannot be decoded."""
    recording = replace(create_recording_from_track(track), video=video or track.to_bytes())
    return NewExample(recording, "a.mp4", TEST_CREDIT)


def add_track_example(lexicon, gloss, track):
    """Add `track` as an example of `gloss`, and return the ID of its form."""
    with lexicon.begin_write_transaction() as connection:
        return add_example_to_gloss(connection, gloss, make_example_from_track(track))


@cache
def make_sign_recording(sign_name):
    return create_recording_from_track(
        make_track_from_points(
            generate_sign_points({**SYNTHETIC_SIGNS, "tap": TAP_SIGN}[sign_name])
        )
    )


def add_synthetic_sign(lexicon, gloss, sign_name):
    """Add the synthetic sign `sign_name` as an example of `gloss`, without a video."""
    with lexicon.begin_write_transaction() as connection:
        add_example_to_gloss(connection, gloss, NewExample(make_sign_recording(sign_name)))


def mark_models_outdated(lexicon):
    with lexicon.begin_write_transaction() as connection:
        set_property(connection, MODELS_ID_PROPERTY, "older")
        connection.execute(update(schema.models).values(own=b"older", built_in=b"older"))


def read_database_bytes(path):
    """Return the file without its two change counters, which a journal mode switch advances."""
    data = path.read_bytes()
    return data[:24] + data[28:92] + data[96:]
