"""A user's lexicon gains a newer release's entries, beside or inside its own."""

import pytest
from sqlalchemy import insert

from signseek_engine.lexicon import rebuild, schema
from signseek_engine.lexicon.database import set_property
from signseek_engine.lexicon.edits.entries import (
    add_entry,
    add_entry_without_form,
    delete_entries,
    update_entry_text,
)
from signseek_engine.lexicon.edits.examples import NewExample, add_example_to_entry, delete_example
from signseek_engine.lexicon.edits.forms import add_form, set_form_description
from signseek_engine.lexicon.form_models import read_form_model
from signseek_engine.lexicon.integrity_check import find_integrity_errors
from signseek_engine.lexicon.lifecycle import open_lexicon
from signseek_engine.lexicon_packages.snapshot import get_or_create_sender_id
from signseek_engine.metadata.description import Aspect
from signseek_engine.metadata.entry_text import EntryText
from tests.support.described import make_coding, write_described_lexicon
from tests.support.lexicons import (
    add_synthetic_sign,
    dump_all_tables,
    make_sign_recording,
    mark_models_outdated,
    read_entry_by_gloss,
    select_rows,
)

pytestmark = pytest.mark.slow

ELEVEN_KEY = "wlasl:eleven#asl-lex-A_01_001"


@pytest.fixture(scope="module")
def release_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("release") / "lexicon.db"
    return write_described_lexicon(path, {"book": "wave", "zebra": "circle"})


@pytest.fixture
def lexicon(empty_lexicon, release_path, monkeypatch):
    """A copy of an older built-in lexicon, which has only "book"."""
    monkeypatch.setattr(rebuild, "BUILT_IN_LEXICON_PATH", release_path)
    with empty_lexicon.begin_write_transaction() as connection:
        set_property(connection, schema.FOLLOWS_BUILT_IN_PROPERTY, "yes")
        entry_id = add_entry_without_form(connection, EntryText("book"), "wlasl:book")
        add_form(connection, entry_id, "wlasl:book#1")
        connection.execute(
            insert(schema.received), [{"key": "wlasl:book"}, {"key": "wlasl:book#1"}]
        )
    return empty_lexicon


def upgrade_lexicon(lexicon):
    mark_models_outdated(lexicon)
    open_lexicon(lexicon.path)
    assert find_integrity_errors(lexicon) == []


def count_entries(lexicon, gloss):
    return select_rows(lexicon, schema.entries.c.gloss).count((gloss,))


def import_coding(lexicon, gloss, code):
    with lexicon.begin_write_transaction() as connection:
        form_id = add_form(connection, add_entry_without_form(connection, EntryText(gloss)))
        set_form_description(connection, form_id, {Aspect.MOVEMENT: "Straight"}, make_coding(code))
    return form_id


def test_described_entry_is_added_once_and_stays_deleted(lexicon):
    upgrade_lexicon(lexicon)
    entry = read_entry_by_gloss(lexicon, "eleven")
    [form] = entry.forms
    assert (form.key, form.is_described, form.coding) == (ELEVEN_KEY, True, {"Code": "A_01_001"})
    assert form.description.stated_values[Aspect.LOCATION] == "Head or face"
    assert entry.meaning.definition.text
    with lexicon.begin_write_transaction() as connection:
        delete_entries(connection, [entry.id])
    original_forms = dump_all_tables(lexicon)["forms"]
    upgrade_lexicon(lexicon)
    assert dump_all_tables(lexicon)["forms"] == original_forms


def test_own_entry_keeps_its_text_and_gains_only_recorded_forms(lexicon):
    for gloss in ("Zebra", "eleven"):
        add_synthetic_sign(lexicon, gloss, "tap")
    own_text = EntryText("Zebra", ("stripes",), notes="Ours.")
    with lexicon.begin_write_transaction() as connection:
        update_entry_text(connection, read_entry_by_gloss(lexicon, "zebra").id, own_text)
    upgrade_lexicon(lexicon)
    zebra, eleven = (read_entry_by_gloss(lexicon, gloss) for gloss in ("zebra", "eleven"))
    assert (zebra.key, zebra.text, zebra.model_labelled) == ("wlasl:zebra", own_text, False)
    assert [len(form.examples) for form in zebra.forms] == [1, 0]
    assert [len(form.examples) for form in eleven.forms] == [1]
    assert eleven.text.topics
    assert (count_entries(lexicon, "zebra"), count_entries(lexicon, "eleven")) == (0, 1)


def test_imported_coding_becomes_the_built_in_form(lexicon):
    form_id = import_coding(lexicon, "dont know", "A_01_000")
    upgrade_lexicon(lexicon)
    [form] = read_entry_by_gloss(lexicon, "dont know").forms
    assert (form.id, form.key) == (form_id, "wlasl:don't know#asl-lex-A_01_000")
    assert form.coding == make_coding("A_01_000")
    assert count_entries(lexicon, "don't know") == 0


def test_entry_of_downloaded_video_is_not_duplicated(lexicon):
    with lexicon.begin_write_transaction() as connection:
        connection.execute(insert(schema.received), {"key": "archive:zebra"})
        entry_id = add_entry_without_form(connection, EntryText("zebra"), "archive:zebra")
        add_example_to_entry(connection, entry_id, NewExample(make_sign_recording("circle")))
    upgrade_lexicon(lexicon)
    assert count_entries(lexicon, "zebra") == 1
    assert [form.model_clip_count for form in read_entry_by_gloss(lexicon, "zebra").forms] == [1, 1]


def test_keys_are_unchanged_after_a_package_was_sent(lexicon):
    import_coding(lexicon, "eleven", "A_01_001")
    with lexicon.begin_write_transaction() as connection:
        add_entry(connection, EntryText("zebra"))
    get_or_create_sender_id(lexicon)
    original_keys = {*select_rows(lexicon, schema.entries.c.key)}
    upgrade_lexicon(lexicon)
    assert original_keys < {*select_rows(lexicon, schema.entries.c.key)}
    assert (count_entries(lexicon, "eleven"), count_entries(lexicon, "zebra")) == (1, 2)


def test_first_example_replaces_the_predicted_model_until_it_is_deleted(lexicon):
    upgrade_lexicon(lexicon)
    add_synthetic_sign(lexicon, "eleven", "tap")
    [form] = read_entry_by_gloss(lexicon, "eleven").forms
    model = read_form_model(lexicon, form.id)
    assert (form.key, form.is_described, model.two_handed[0]) == (ELEVEN_KEY, False, False)
    assert model.embeddings[0] @ make_sign_recording("tap").sign.embedding > 0.99
    with lexicon.begin_write_transaction() as connection:
        delete_example(connection, form.examples[0].id)
    assert read_entry_by_gloss(lexicon, "eleven").forms[0].is_described
